"""Measures a workbook before openpyxl, which makes an object for every cell, unpacks it."""

import io
import re
import zipfile
from collections.abc import Iterator

from clinjudge.core.errors import ClinjudgeError
from clinjudge.files.limits import WORKBOOK_BYTES, WORKBOOK_CELLS

_TAGS_FOR_A_CELL = 12
_CHUNK_BYTES = 2**22
_CELL_OPENINGS = (b"<c ", b"<c>", b"<c/", b":c r=")
_RANGE = re.compile(rb"""(?:mergeCell|hyperlink)\s[^<>]{0,500}?\bref\s?=\s?["']([\w$:]{3,30})""")


def check_unpacked(raw: bytes, source: str) -> None:
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        # No more than its stated size is ever read of a member.
        if sum(member.file_size for member in archive.infolist()) > WORKBOOK_BYTES:
            raise ClinjudgeError(
                f"{source}: the workbook unpacks to over {WORKBOOK_BYTES >> 20} MiB. Save it as CSV, or split it."
            )
        cells = tags = 0
        for chunk in _chunks(archive):
            cells += sum(map(chunk.count, _CELL_OPENINGS)) + sum(map(_area, _RANGE.findall(chunk)))
            if cells > WORKBOOK_CELLS or (tags := tags + chunk.count(b"<")) > _TAGS_FOR_A_CELL * WORKBOOK_CELLS:
                raise ClinjudgeError(
                    f"{source}: the workbook has over {WORKBOOK_CELLS:,} cells, with the merged and formatted ones. "
                    "Save it as CSV, or split it."
                )


def _chunks(archive: zipfile.ZipFile) -> Iterator[bytes]:
    """Each ends before a tag."""
    for member in archive.infolist():
        with archive.open(member) as part:
            rest = b""
            while chunk := part.read(_CHUNK_BYTES):
                whole, mark, after = (rest + chunk).rpartition(b"<")
                rest = (mark + after)[:1000]
                yield whole
            yield rest


def _area(reference: bytes) -> int:
    from openpyxl.utils import range_boundaries

    left, top, right, bottom = range_boundaries(reference.decode())
    return ((right or 2**14) - (left or 1) + 1) * ((bottom or 2**20) - (top or 1) + 1)
