"""Read a rubric from a file or by its name, and find all that is wrong with it at once."""

from functools import partial
from importlib import resources
from pathlib import Path

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.messages import log
from clinjudge.files.decoding import read_document
from clinjudge.files.limits import SETTINGS_FILE
from clinjudge.files.tables import PathLike, is_workbook
from clinjudge.files.yaml_text import YamlDocument, parse_yaml
from clinjudge.rubrics.answers import did_you_mean, tidy
from clinjudge.rubrics.fields import Mistake, RubricFile, add_criterion, read_about, unknown_key
from clinjudge.rubrics.rubric import MAX_CRITERIA, Rubric
from clinjudge.rubrics.sheets import ABOUT_HEADERS, read_sheet

_BUILTIN = resources.files("clinjudge.rubrics") / "builtin"


def builtin_names() -> list[str]:
    return sorted(file.name.removesuffix(".yaml") for file in _BUILTIN.iterdir())


def builtin_rubric(name: str) -> Rubric:
    return _builtin(name).rubric()


def load_rubric(file_or_name: PathLike) -> Rubric:
    found = read_rubric_file(file_or_name)
    for warning in found.warnings:
        log.warning("%s", warning)
    return found.rubric()


def read_rubric_file(file_or_name: PathLike) -> RubricFile:
    path, names = Path(file_or_name).expanduser(), builtin_names()
    if str(file_or_name) in names and not path.is_file():
        return _builtin(str(file_or_name))
    if not path.exists():
        hint = did_you_mean(str(file_or_name), names) or "."
        raise ClinjudgeError(
            f"{path}: no such file or built-in rubric{hint} The built-in ones are: {', '.join(names)}."
        )
    found = RubricFile(str(path))
    if is_workbook(path) or path.suffix.lower() in (".csv", ".tsv", ".xls", ".xlsx"):
        read_sheet(path, found)
    else:
        _read_yaml(parse_yaml(read_document(path, SETTINGS_FILE), str(path)), found)
    check_whole(found, path.stem)
    return found


def _builtin(name: str) -> RubricFile:
    found = RubricFile(name)
    _read_yaml(parse_yaml((_BUILTIN / f"{name}.yaml").read_text(encoding="utf-8"), name), found)
    return found


def _read_yaml(document: YamlDocument, found: RubricFile) -> None:
    value = document.value
    if not isinstance(value, dict):
        raise ClinjudgeError(
            f"{found.source}: this is not a rubric. Write YAML with 'criteria', each with a 'question'."
        )
    read_about({key: cell for key, cell in value.items() if key in ABOUT_HEADERS}, document.place, found)
    for key in value.keys() - {*Rubric.model_fields, "$schema"}:
        found.errors.append(Mistake(document.place(key), unknown_key(key, Rubric.model_fields)))
    entries = value.get("criteria")
    if not isinstance(entries, list) or not entries:
        cause = "'criteria' must be a list, with '- question:' before each"
        found.errors.append(Mistake(document.place("criteria"), cause))
        return
    for index, entry in enumerate(entries):
        fields = entry if isinstance(entry, dict) else {"question": entry}
        add_criterion(fields, partial(document.place, "criteria", index), found)


def check_whole(found: RubricFile, file_name: str) -> None:
    found.about["name"] = found.about.get("name") or tidy(file_name) or "rubric"
    first: dict[str, int] = {}
    for number, (place, criterion) in enumerate(found.criteria):
        if (at := first.setdefault(criterion.question.casefold(), number)) != number:
            earlier = found.criteria[at][0].rpartition(", ")[2]
            cause = f"this question is asked twice, first in {earlier}. Delete one"
            found.errors.append(Mistake(place, cause, in_criterion=True))
    if not 0 < len(found.criteria) <= MAX_CRITERIA and not found.errors:
        found.errors.append(Mistake(found.source, f"a rubric needs from 1 to {MAX_CRITERIA:,} criteria"))
    elif found.criteria and all(criterion.points < 0 for _, criterion in found.criteria):
        cause = (
            "all points are negative, so none can be earned. Add a criterion with positive points, "
            "or give these positive points and 'no' as the expected answer"
        )
        found.errors.append(Mistake(found.source, cause))
