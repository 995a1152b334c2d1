"""A rubric that is being edited is checked and saved here. Its rows of text need not be valid yet."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from clinjudge.app.authoring.workbooks import RubricDraft, RubricWorkbook, workbook_of
from clinjudge.app.storage import Upload, file_name, next_version, put_uploads, scratch_folder, versions_in
from clinjudge.core.errors import ClinjudgeError
from clinjudge.files.columns import Row
from clinjudge.files.decoding import read_bytes
from clinjudge.files.writing import replace_together
from clinjudge.measures.catalog import is_reserved
from clinjudge.rubrics.answers import full_stop, number_text, tidy
from clinjudge.rubrics.checking import check_rubric
from clinjudge.rubrics.fields import Mistake, RubricFile, read_about
from clinjudge.rubrics.reading import builtin_names, builtin_rubric, check_whole, read_rubric_file
from clinjudge.rubrics.rubric import Criterion, Rubric
from clinjudge.rubrics.sheets import EXPECTED_FOR, HEADERS, is_no_question, read_criteria
from clinjudge.text.phrases import capitalised

_SUFFIX = ".xlsx"


@dataclass
class Remarks:
    reading: str = ""
    """This says how the row is scored."""
    errors: list[str] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)
    faulty: set[str] = field(default_factory=set)
    """The errors are in these cells."""


@dataclass(frozen=True)
class CheckedDraft:
    rubric: Rubric | None
    """This is None until every error is mended."""
    whole: Remarks
    rows: list[Remarks]


def check_draft(draft: RubricDraft, workbook: RubricWorkbook) -> CheckedDraft:
    """Read the rows just as those of a file are read."""
    found, remarks = RubricFile("rubric"), defaultdict[str, Remarks](Remarks)
    read_about({"name": draft.name, "description": workbook.about["description"]}, lambda _: "rubric", found)
    rows = [_as_row(f"row {at}", row.cells) for at, row in enumerate(draft.rows, start=1) if not row.is_deleted]
    read_criteria(rows, found)
    if not (found.criteria or found.errors):
        found.errors.append(Mistake("rubric", "write a question"))
    check_whole(found, "rubric")
    if not tidy(draft.name) or is_reserved(tidy(draft.name)):
        found.errors.append(Mistake("rubric", "give the rubric a name of its own, which no score of clinjudge has"))
    for error in found.errors:
        place, _, column = error.place.partition(", ")
        cause = f"for your own answers, {error.cause}" if EXPECTED_FOR in column else error.cause
        remarks[place].errors.append(capitalised(full_stop(cause)))
        remarks[place].faulty.add(column.removeprefix("column "))
    for advice in check_rubric(found).advice:
        remarks[advice.place].advice.append(advice.text)
    for row in filter(is_no_question, rows):
        remarks[row.place].reading = "This is taken for a heading or a total. If it is a question, add '?'."
    for place, criterion in found.criteria:
        remarks[place].reading = "" if remarks[place].errors else _reading(criterion)
    by_row = [remarks[f"row {at + 1}"] for at in range(len(draft.rows))]
    return CheckedDraft(None if found.errors else found.rubric(), remarks["rubric"], by_row)


class NameTakenError(ClinjudgeError):
    """The latest rubric of this name may be someone else's."""


class RubricStore:
    """Saved rubrics have a folder for each name, with a workbook for each version."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def sources(self) -> dict[str, Path | str]:
        """Return files and built-in names by their titles. The latest version of each comes first."""
        saved: dict[str, Path | str] = {
            _title(path): path
            for folder in sorted(self._folder.glob("*/"))
            for path in reversed(versions_in(folder, _SUFFIX))
        }
        return saved | {f"Ready-made: {name}": name for name in builtin_names()}

    def source(self, title: str) -> Path | str:
        if (found := self.sources().get(title)) is None:
            raise ClinjudgeError("That rubric is no longer there. Choose another.")
        return found

    def workbook(self, title: str) -> bytes:
        source = self.source(title)
        return read_bytes(source) if isinstance(source, Path) else workbook_of(builtin_rubric(source))

    def save(self, rubric: Rubric, workbook: bytes, after: str | None = None) -> str:
        """Return the new version's title. With `after`, any latest version must have that title."""
        with scratch_folder() as scratch:
            [copy] = put_uploads(scratch, [Upload(f"v{_SUFFIX}", workbook)])
            if read_rubric_file(copy).rubric() != rubric:
                raise ClinjudgeError("The workbook would not read as these rows do. Download it, and check its sheets.")
        with next_version(self._folder / (file_name(rubric.name) or "rubric"), _SUFFIX) as path:
            latest = [_title(own) for own in versions_in(path.parent, _SUFFIX)[-1:]]
            if after is not None and latest not in ([], [after]):
                raise NameTakenError(
                    f"Not saved yet. There is already '{latest[0]}', which this draft did not start from."
                )
            replace_together({path: [workbook]})
            return _title(path)


def _title(version: Path) -> str:
    return f"{version.parent.name}, version {version.stem[1:]}"


def _as_row(place: str, cells: dict[str, str]) -> Row:
    known = {name: cells.get(name, "") for name in HEADERS}
    return Row(place, known, {name: cell for name, cell in cells.items() if name not in known}, {n: n for n in known})


def _reading(criterion: Criterion) -> str:
    points = f"{number_text(abs(criterion.points))} point{'s' * (abs(criterion.points) != 1)}"
    if criterion.kind != "yes/no":
        scored = (
            f"The highest {'option' if criterion.options else 'number'} {'earns' if criterion.points > 0 else 'costs'}"
        )
    else:
        scored = f"A {criterion.expected} earns" if criterion.points > 0 else "A yes costs"
    by_code = f" Code answers it, whatever it asks: yes if the note has {criterion.check}." if criterion.check else ""
    return f"{scored} {points}.{by_code}"
