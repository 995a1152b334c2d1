"""Small files that unfold past the stated limits."""

import io
import json
import zipfile
from pathlib import Path

import openpyxl
import pyarrow
import pyarrow.parquet
import pypdf
from PIL import Image

from tests.samples import word_file


def _sparse(name, size):
    with Path(name).open("wb") as file:
        file.truncate(size)


def _workbook(name, old, pieces):
    book = openpyxl.Workbook()
    book.active.append(["id", "note"])
    book.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as plain, zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as changed:
        for member in plain.namelist():
            before, found, after = plain.read(member).partition(old)
            with changed.open(member, "w") as part:
                part.writelines([before, *(pieces if found else ()), found, after])


def _pdf(name, content, pages=1):
    writer, stream = pypdf.PdfWriter(), pypdf.generic.DecodedStreamObject()
    stream.set_data(content)
    for _ in range(pages):
        writer.add_blank_page(600, 800).replace_contents(stream.flate_encode(level=1))
    writer.write(name)


def _parquet(name):
    column = pyarrow.DictionaryArray.from_arrays([0] * 100_000, ["x" * 1_000_000])
    pyarrow.parquet.write_table(
        pyarrow.table({"note": column}), name, store_schema=False, dictionary_pagesize_limit=2**21
    )


def _image(name):
    Image.new("1", (30_000, 30_000)).save("big.png")
    Path(name).write_text(json.dumps([{"question": "What?", "answer": "x", "image": "big.png"}]))


def _text(text):
    return lambda name: Path(name).write_text(text)


_ALIASES = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12))
_FAR_RIGHT = [b'<row r="%d"><c r="XFD%d"><v>1</v></c></row>' % (n, n) for n in range(2, 5000)]
_END_OF_CELLS, _AFTER_THE_CELLS = b"</sheetData>", b"<pageMargins"

OVERSIZED = {
    "file.csv": (lambda name: _sparse(name, 2**31 + 1), "2 GiB"),
    "cell.csv": (_text("note\n" + "x" * 2_000_001), "2,000,000 characters"),
    "wide.csv": (_text("note" + "," * 100_000 + "\nx" * 1000), "50,000,000 cells"),
    "deep.json": (_text("[" * 100_000), "not valid JSON"),
    "unpacked.xlsx": (lambda name: _workbook(name, _END_OF_CELLS, [b" " * 2**20] * 257), "256 MiB"),
    "cells.xlsx": (
        lambda name: _workbook(name, _END_OF_CELLS, [b"<row>" + b"<c/>" * 1000 + b"</row>"] * 2001),
        "2,000,000 cells",
    ),
    "merged.xlsx": (
        lambda name: _workbook(name, _AFTER_THE_CELLS, [b'<mergeCells><mergeCell ref="A2:XFD1048576"/></mergeCells>']),
        "2,000,000 cells",
    ),
    "stray.xlsx": (lambda name: _workbook(name, _END_OF_CELLS, _FAR_RIGHT), "stray cell"),
    "unpacked.docx": (lambda name: Path(name).write_bytes(word_file(" " * 2**25)), "32 MiB"),
    "tags.docx": (lambda name: Path(name).write_bytes(word_file("<w:p/>" * 500_001)), "500,000 tags"),
    "tags.html": (_text("<p>a</p>" * 250_001), "500,000 tags"),
    "long.rtf": (_text("{\\rtf1 " + "{}" * 2**22 + "}"), "8 MiB"),
    "pages.pdf": (lambda name: _pdf(name, b"", pages=501), "500 pages"),
    "unpacked.pdf": (lambda name: _pdf(name, b" " * 2**28), "32 MiB"),
    "crowded.pdf": (lambda name: _pdf(name, b"BT (" + b"a" * 10**6 + b") Tj ET"), "characters on one"),
    "drawn.pdf": (lambda name: _pdf(name, b"0 0 9 9 re S " * 2 * 10**6), "drawn"),
    "repeats.parquet": (_parquet, "unpacks to over"),
    "file.yaml": (lambda name: _sparse(name, 2**30), "5 MiB"),
    "aliases.yaml": (_text(_ALIASES), "limits for YAML"),
    "long-alias.yaml": (_text(f"a: &a {'x' * 100_000}\ncriteria: [{'*a, ' * 50_000}]"), "limits for YAML"),
    "values.yaml": (_text(f"[{'a,' * 2_000_000}]"), "limits for YAML"),
    "deep.yaml": (_text("[" * 1_000_000), "limits for YAML"),
    "image.json": (_image, "50 million pixels"),
}
"""By file name: what writes it, and what the refusal says."""


def command_for(name):
    if name == "image.json":
        return ["qa", "vqa", name, "--model", "gpt-4o", "--metrics", "none", "--dry-run"]
    if name.endswith((".docx", ".html", ".rtf", ".pdf")):
        Path("notes.csv").write_text(f"note\n{name}")
        return ["score", "notes.csv", "--dry-run"]
    return ["rubric", "check", name] if name.endswith(".yaml") else ["score", name, "--dry-run"]
