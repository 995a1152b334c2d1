"""The demo's input is fictional visits, with three faults planted in one system's notes."""

import csv
import io
from collections.abc import Iterable, Sequence
from importlib import resources
from pathlib import Path
from typing import Any

import yaml

from clinjudge.files.writing import write_unless_edited
from clinjudge.rubrics.rubric import Rubric


def write_inputs(folder: Path) -> tuple[Path, Path]:
    """Write the notes and the checklist, and return their paths."""
    visits = _load("visits.yaml")
    notes = ((v["id"], system, v["transcript"], note) for v in visits for system, note in v["notes"].items())
    items = ((v["id"], text, "yes", importance) for v in visits for text, importance in v["checklist"].items())
    tables = {
        "notes.csv": _as_csv(("id", "system", "transcript", "note"), notes),
        "checklist.csv": _as_csv(("id", "question", "expected", "importance"), items),
    }
    write_unless_edited(folder, tables)
    return folder / "notes.csv", folder / "checklist.csv"


def example_notes() -> list[dict[str, str]]:
    """Return three notes to try a rubric on."""
    chosen = zip("ABC", _load("visits.yaml"), ("careful", "careful", "hasty"), strict=True)
    return [
        {"id": id, "note": visit["notes"][by].strip(), "transcript": visit["transcript"].strip()}
        for id, visit, by in chosen
    ]


def example_rubric() -> Rubric:
    return Rubric.model_validate(_load("rubric.yaml"))


def _load(name: str) -> Any:
    return yaml.load((resources.files(__name__) / name).read_text(encoding="utf-8"), yaml.BaseLoader)


def _as_csv(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header, *rows])
    return text.getvalue()
