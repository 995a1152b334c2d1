"""Write a rubric as YAML, JSON, CSV or a workbook. Each reads back as the same rubric."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

import yaml

from clinjudge.core.questions import Importance
from clinjudge.files.sheets import Form, write_csv, write_forms
from clinjudge.files.writing import check_new_file, make_private_folder, write_atomically
from clinjudge.rubrics.answers import Expected, number_text
from clinjudge.rubrics.instructions import COLUMN_HELP, RUBRIC_INSTRUCTIONS
from clinjudge.rubrics.rubric import Criterion, Kind, Rubric
from clinjudge.rubrics.sheets import ABOUT_HEADERS, ABOUT_SHEET, CRITERIA_SHEET, EXPECTED_FOR, HEADERS

NOTES_SHEET = "Notes"
IMPORTANCES: tuple[Importance, ...] = get_args(Importance)
_SUFFIXES = (".xlsx", ".csv", ".tsv", ".yaml", ".yml", ".json")
_ONLY_IF_USED = ("check", "id")
CHOICES = {
    "type": get_args(Kind),
    "expected": get_args(Expected),
    "importance": IMPORTANCES,
    "judge sees": ("note", "note + transcript", "note + reference", "note + transcript + reference"),
}


def write_rubric(
    rubric: Rubric, path: Path, notes: Sequence[Mapping[str, str]] = (), *, inputs: Sequence[Path], overwrite: bool
) -> None:
    """Write it in the format that the suffix names. `notes` are to try it on, and only a workbook holds them."""
    check_new_file(path, "The new file", _SUFFIXES, inputs, overwrite=overwrite)
    make_private_folder(path.parent)
    about: dict[str, Any] = {"name": rubric.name, "description": rubric.description, "format": rubric.format}
    header, *rows = _grid(rubric, [note["id"] for note in notes])
    match path.suffix.lower():
        case ".xlsx":
            note_header = ["id", "note", "transcript", "reference", "context"]
            forms = [
                Form(CRITERIA_SHEET, header, rows, CHOICES, COLUMN_HELP),
                Form(NOTES_SHEET, note_header, [[note.get(name, "") for name in note_header] for note in notes]),
                Form(ABOUT_SHEET, ["setting", "value"], [[name, str(value)] for name, value in about.items()]),
            ]
            write_forms(path, forms, RUBRIC_INSTRUCTIONS)
        case ".csv" | ".tsv":
            header = [*header, *(ABOUT_HEADERS[name][0] for name in about)]
            write_csv(path, [header, [*rows[0], *about.values()], *([*row, *[""] * len(about)] for row in rows[1:])])
        case suffix:
            document = {"format": rubric.format, **{name: value for name, value in about.items() if value}}
            document["criteria"] = [_plain(criterion.written()) for criterion in rubric.criteria]
            if suffix == ".json":
                write_atomically(path, json.dumps(document, indent=2, ensure_ascii=False) + "\n")
            else:
                write_atomically(path, yaml.safe_dump(document, sort_keys=False, allow_unicode=True, width=116))


def rubric_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **Rubric.model_json_schema()}


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(inner) for key, inner in value.items()}
    if isinstance(value, tuple):
        return [_plain(inner) for inner in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _grid(rubric: Rubric, note_ids: Sequence[str]) -> list[list[Any]]:
    rows = [criterion_cells(criterion) for criterion in rubric.criteria]
    names = [name for name in rows[0] if name not in _ONLY_IF_USED or any(row[name] for row in rows)]
    ids = list(dict.fromkeys([*note_ids, *(id for criterion in rubric.criteria for id in criterion.expected_for)]))
    return [
        [*(HEADERS[name][0] for name in names), *(f"{EXPECTED_FOR} {id}" for id in ids)],
        *(
            [*(row[name] for name in names), *(criterion.expected_for.get(id, "") for id in ids)]
            for row, criterion in zip(rows, rubric.criteria, strict=True)
        ),
    ]


def criterion_cells(criterion: Criterion) -> dict[str, object]:
    options = (f"{label} = {number_text(value)}" for label, value in criterion.options.items())
    anchors = (f"{number} = {meaning}" if meaning else str(number) for number, meaning in criterion.scale.items())
    return {
        "id": criterion.id,
        "question": criterion.question,
        "type": criterion.kind,
        "expected": criterion.expected if criterion.kind == "yes/no" else "",
        "answers": "\n".join([*options, *anchors]),
        "points": _plain(criterion.points),
        "importance": criterion.importance,
        "applies_when": criterion.applies_when,
        "sees": " + ".join(criterion.sees),
        "section": criterion.section,
        "tags": ", ".join(criterion.tags),
        "examples": "\n".join(f"{example.answer}: {example.text}" for example in criterion.examples),
        "check": criterion.check or "",
        "comment": criterion.comment,
    }
