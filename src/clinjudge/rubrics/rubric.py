"""Rubrics: questions that are asked of every note."""

from importlib import resources
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, ValidationError

from clinjudge.errors import ClinjudgeError, raise_problems
from clinjudge.files.decoding import read_document
from clinjudge.files.tables import PathLike
from clinjudge.files.yaml_text import parse_yaml
from clinjudge.hashing import digest
from clinjudge.judge.questions import Importance
from clinjudge.rubrics.answers import Expected, read_expected, read_importance

STYLE = "style"
Check = Literal["repeated sentences", "placeholders", "empty sections", "unsafe doses", "chat remarks"]
_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_FORMAT = 1
_BUILTIN = resources.files("clinjudge.rubrics") / "builtin"


class Criterion(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    question: _Text
    expected: Annotated[Expected, BeforeValidator(read_expected)] = "yes"
    importance: Annotated[Importance, BeforeValidator(read_importance)] = "important"
    check: Check | None = None
    """Code answers the question, under every judge: yes if it finds the fault."""


class Rubric(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Annotated[int, Field(ge=1, le=_FORMAT)] = _FORMAT
    name: _Text
    description: str = ""
    criteria: Annotated[tuple[Criterion, ...], Field(min_length=1)]

    @property
    def digest(self) -> str:
        # Defaults are left out, so that a field added later does not change the hash of an old rubric.
        return digest([criterion.model_dump(exclude_defaults=True) for criterion in self.criteria])


def builtin_rubric(name: str) -> Rubric:
    return _parse((_BUILTIN / f"{name}.yaml").read_text(encoding="utf-8"), Path(name))


def load_rubric(file_or_name: PathLike) -> Rubric:
    path = Path(file_or_name).expanduser()
    builtin = sorted(file.name.removesuffix(".yaml") for file in _BUILTIN.iterdir())
    if str(file_or_name) in builtin and not path.is_file():
        return builtin_rubric(str(file_or_name))
    if not path.exists():
        raise ClinjudgeError(f"{path}: no such file or built-in rubric. The built-in ones are: {', '.join(builtin)}.")
    return _parse(read_document(path), path)


def _parse(text: str, path: Path) -> Rubric:
    document = parse_yaml(text, str(path))
    if not isinstance(document.value, dict):
        raise ClinjudgeError(f"{path}: this is not a rubric. Write YAML with 'criteria', each with a 'question'.")
    if str(document.value.get("format")).isdecimal() and int(document.value["format"][:9]) > _FORMAT:
        raise ClinjudgeError(f"{path} was written for a newer clinjudge. Upgrade to use it.")
    try:
        rubric = Rubric.model_validate({"name": path.stem, **document.value})
    except ValidationError as error:
        raise_problems(document.problems(error))
        raise
    questions = [criterion.question.casefold() for criterion in rubric.criteria]
    raise_problems(
        [
            f"{document.place('criteria', index)}: this question is asked twice. Delete one."
            for index, question in enumerate(questions)
            if question in questions[:index]
        ]
    )
    return rubric
