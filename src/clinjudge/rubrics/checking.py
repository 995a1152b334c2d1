"""Find all that is wrong with a rubric or a checklist, and what could be better."""

from dataclasses import dataclass, field
from pathlib import Path

from clinjudge.core.errors import ClinjudgeError
from clinjudge.files.columns import header_key
from clinjudge.files.tables import is_workbook, read_table
from clinjudge.rubrics import checklists
from clinjudge.rubrics.advice import Advice, advise
from clinjudge.rubrics.checklists import Checklist
from clinjudge.rubrics.fields import RubricFile
from clinjudge.rubrics.reading import read_rubric_file
from clinjudge.rubrics.rubric import Criterion

_ONLY_IN_RUBRICS = {"type", "points", "answers", "options", "scale", "applieswhen", "judgesees", "sees"}
_NEED_OTHER_CELLS = ("open question", "unseen text")


@dataclass(frozen=True)
class Checked:
    errors: list[str]
    advice: list[Advice] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    name: str = ""
    criteria: list[Criterion] = field(default_factory=list)
    checklist: Checklist | None = None


def check_file(source: str, *, as_checklist: bool) -> Checked:
    try:
        if as_checklist or _is_a_checklist(Path(source).expanduser()):
            return Checked([], checklist=checklists.read_checklist(source, None))
        return check_rubric(read_rubric_file(source))
    except ClinjudgeError as error:
        return Checked(str(error).split("\n"))


def check_rubric(found: RubricFile) -> Checked:
    # A row with errors is advised on by its question alone, and what its other cells say is not known.
    advice = [a for a in advise(found.criteria) if a.place not in found.incomplete or a.kind not in _NEED_OTHER_CELLS]
    errors, criteria = list(map(str, found.errors)), [criterion for _, criterion in found.criteria]
    return Checked(errors, advice, found.warnings, str(found.about.get("name")), criteria)


def _is_a_checklist(path: Path) -> bool:
    if not path.is_file() or not (is_workbook(path) or path.suffix.lower() in (".csv", ".tsv")):
        return False
    try:
        rows = read_table(path, checklists.COLUMNS)
    except ClinjudgeError:
        return False
    ids, first = [row.name("id") for row in rows if row.name("id")], rows[0]
    named = header_key(first.headers.get("question", "").partition("(")[2]) in ("checklist", "fact")
    is_like = named or "origin" in first.cells or len(set(ids)) < len(ids)
    return is_like and not _ONLY_IN_RUBRICS & set(map(header_key, first.others))
