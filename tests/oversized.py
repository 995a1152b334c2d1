"""Small files that unfold past the stated limits."""

import io
import json
import zipfile
from pathlib import Path

import openpyxl
import pyarrow
import pyarrow.parquet
from PIL import Image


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
    return ["rubric", "check", name] if name.endswith(".yaml") else ["score", name, "--dry-run"]
