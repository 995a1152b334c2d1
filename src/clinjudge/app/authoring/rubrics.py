"""A rubric that is being edited is checked and saved here. Its rows of text need not be valid yet."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from clinjudge.app.authoring.storage import file_name, next_version, put_upload, scratch_folder, versions_in
from clinjudge.core.errors import ClinjudgeError
from clinjudge.measures.catalog import is_reserved
from clinjudge.rubrics.answers import full_stop, looks_like_a_scale, number_text
from clinjudge.rubrics.checking import check_rubric
from clinjudge.rubrics.fields import Mistake, RubricFile, add_criterion, read_about
from clinjudge.rubrics.reading import builtin_names, check_whole, load_rubric, read_rubric_file
from clinjudge.rubrics.rubric import Rubric
from clinjudge.rubrics.writing import criterion_cells, write_rubric
from clinjudge.text.phrases import capitalised

Cells = dict[str, Any]
"""These are a criterion's fields, as a workbook's cells have them."""
_SUFFIX = ".xlsx"


@dataclass
class Draft:
    about: Cells = field(default_factory=lambda: {"name": "my rubric"})
    rows: list[Cells] = field(default_factory=lambda: [{}])
    notices: list[str] = field(default_factory=list)
    """These say what was left out of an uploaded file."""

    @classmethod
    def of(cls, rubric: Rubric) -> "Draft":
        rows = [
            criterion_cells(c) | {"expected_for": c.expected_for, "points": number_text(c.points)}
            for c in rubric.criteria
        ]
        return cls({"name": rubric.name, "description": rubric.description}, rows)


@dataclass(frozen=True)
class CheckedDraft:
    rubric: Rubric | None
    """This is None until every error is mended."""
    errors: dict[int | None, list[str]]
    """Errors and advice are keyed by the row's index, or by None for the whole rubric."""
    advice: dict[int | None, list[str]]


def check_draft(draft: Draft) -> CheckedDraft:
    found = RubricFile("rubric")
    read_about(draft.about, lambda _: "rubric", found)
    row_at = {f"row {at + 1}": at for at in range(len(draft.rows))}
    for place, row in zip(row_at, draft.rows, strict=True):
        if any(str(row.get(name, "")).strip() for name in ("question", "answers", "applies_when", "examples")):
            add_criterion(_in_use(row), lambda _, place=place: place, found)  # type: ignore[misc]
    check_whole(found, "rubric")
    if is_reserved(str(found.about["name"])):
        found.errors.append(Mistake("rubric", "clinjudge has a score of this name already. Choose another name"))
    errors = _by_row(((error.place, full_stop(error.cause)) for error in found.errors), row_at)
    advice = _by_row(((advice.place, advice.text) for advice in check_rubric(found).advice), row_at)
    return CheckedDraft(None if errors else found.rubric(), errors, advice)


def uploaded_draft(name: str, content: bytes) -> Draft:
    """Read an uploaded rubric. Rows with errors come along, to be mended."""
    with scratch_folder() as folder:
        found = read_rubric_file(put_upload(folder, name, content))
        if not found.errors:
            draft = Draft.of(found.rubric())
        elif found.rows and all(error.in_criterion for error in found.errors):
            draft = Draft(found.about, [_in_the_tables_columns(row) for row in found.rows])
        else:
            raise ClinjudgeError("\n".join(map(str, found.errors)))
        draft.notices = [warning.replace(f"{folder}/", "") for warning in found.warnings]
        return draft


def workbook_of(rubric: Rubric) -> bytes:
    with scratch_folder() as folder:
        write_rubric(rubric, path := folder / f"rubric{_SUFFIX}", inputs=[], overwrite=False)
        return path.read_bytes()


class RubricStore:
    """Saved rubrics have a folder for each name, with a workbook for each version."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def sources(self) -> dict[str, str]:
        """Return files and built-in names by their titles. The latest version of each comes first."""
        saved = {
            f"{folder.name}, version {path.stem[1:]}": str(path)
            for folder in sorted(self._folder.glob("*/"))
            for path in reversed(versions_in(folder, _SUFFIX))
        }
        return saved | {f"Ready-made: {name}": name for name in builtin_names()}

    def save(self, rubric: Rubric) -> Path:
        folder = self._folder / (file_name(rubric.name) or "rubric")
        with next_version(folder, _SUFFIX) as path:
            write_rubric(rubric, path, inputs=[], overwrite=False)
            return path

    def load(self, title: str) -> Rubric:
        return load_rubric(self.sources()[title])


def is_yes_no(row: Cells) -> bool:
    return row.get("type") in (None, "", "yes/no")


def is_penalty(row: Cells) -> bool:
    return str(row.get("points", "")).strip().startswith(("-", "−", "–"))


def _in_use(row: Cells) -> Cells:
    """The table shows either the good answer or the list of answers, and what it hides does not count."""
    hidden = {"answers": ""} if is_yes_no(row) else {"expected": ""}
    return row | hidden | ({"expected": ""} if is_penalty(row) else {})


def _in_the_tables_columns(row: Cells) -> Cells:
    listed = row["answers"] or row["options"] or row["scale"]
    kind = row["type"].strip().lower() or (listed and ("scale" if looks_like_a_scale(listed) else "options"))
    return row | {"type": kind, "answers": listed, "options": "", "scale": ""}


def _by_row(messages: Iterable[tuple[str, str]], row_at: Mapping[str, int]) -> dict[int | None, list[str]]:
    found: dict[int | None, list[str]] = {}
    for place, text in messages:
        found.setdefault(row_at.get(place), []).append(capitalised(text))
    return found
