"""Turn the fields of any rubric file into criteria, and keep every error beside its place."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from pydantic import ValidationError

from clinjudge.core.errors import ClinjudgeError, raise_problems
from clinjudge.rubrics import answers
from clinjudge.rubrics.answers import did_you_mean, full_stop, tidy
from clinjudge.rubrics.rubric import FORMAT, MAX_TEXT, Criterion, Kind, Rubric

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("yes no", "yes or no", "y n", "binary"), "yes/no"),
    **dict.fromkeys(("options", "option", "choice", "multiple choice"), "options"),
    **dict.fromkeys(("scale", "rating", "likert"), "scale"),
}
_Place = Callable[[str], str]
"""It says where the named field stands. Given no name, it says where the whole entry does."""


@dataclass(frozen=True)
class Mistake:
    place: str
    cause: str
    in_criterion: bool = False

    def __str__(self) -> str:
        return f"{self.place}: {full_stop(self.cause)}"


@dataclass
class RubricFile:
    """This holds what could be read of a file, so that advice can be given beside the errors."""

    source: str
    about: dict[str, object] = field(default_factory=dict)
    criteria: list[tuple[str, Criterion]] = field(default_factory=list)
    """Each criterion comes with its place."""
    incomplete: set[str] = field(default_factory=set)
    """These places have a criterion with errors, of which only the question is kept."""
    errors: list[Mistake] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def rubric(self) -> Rubric:
        raise_problems(list(map(str, self.errors)))
        return Rubric(**self.about, criteria=tuple(criterion for _, criterion in self.criteria))


def read_about(given: Mapping[str, object], place: _Place, found: RubricFile) -> None:
    version = str(given.get("format") or FORMAT).strip()
    if version.isdecimal() and int(version[:9]) > FORMAT:
        raise ClinjudgeError(f"{found.source} was written for a newer clinjudge. Upgrade to use it.")
    if version != str(FORMAT):
        found.errors.append(Mistake(place("format"), f"'format' must be {FORMAT}, or blank"))
    for name in ("name", "description"):
        try:
            rubric = Rubric(criteria=(Criterion(question="?"),), **{name: given.get(name, "")})
            found.about[name] = getattr(rubric, name)
        except ValidationError as error:
            found.errors += _mistakes(error, place, in_criterion=False)


def add_criterion(given: Mapping[str, object], place: _Place, found: RubricFile) -> None:
    fields = {name: value for name, value in given.items() if (value.strip() if isinstance(value, str) else value)}
    try:
        _assign_answers(fields)
    except ValueError as error:
        found.errors.append(Mistake(place("type"), str(error), in_criterion=True))
    try:
        found.criteria.append((place(""), Criterion.model_validate(fields)))
    except ValidationError as error:
        found.errors += _mistakes(error, place, in_criterion=True)
        if isinstance(question := fields.get("question"), str) and 0 < len(tidy(question)) <= MAX_TEXT:
            found.criteria.append((place(""), Criterion(question=question)))
            found.incomplete.add(place(""))


def _assign_answers(fields: dict[str, object]) -> None:
    """A sheet has one column for options and scales, and 'type' says which it holds."""
    word, listed = tidy(fields.pop("type", "")), fields.pop("answers", None)
    ends = re.fullmatch(r"(?i)(?:(?:scale|rating|likert) )?\(?(\d+ ?(?:-|–|to) ?\d+)\)?(?: scale)?", word)
    guess: Kind = "yes/no" if listed is None else "scale" if answers.looks_like_a_scale(listed) else "options"
    if listed is not None:
        fields.setdefault(guess, listed)  # so that the row's other cells can be checked, should 'type' be wrong
    if not word:
        return
    if re.fullmatch(r"(?i)y(?:es)?\W+no?\W+n/?a", word):
        raise ValueError("choose yes/no, and write under 'applies when' where the question is to be asked")
    kind = "scale" if ends else answers.read_word(word, _KINDS, "'type' must be yes/no, options or scale")
    if listed is not None and kind not in ("yes/no", guess):
        fields[kind] = fields.pop(guess)
    if ends:
        fields["scale"] = _within_ends(ends[1], fields.get("scale"))
    if kind == "yes/no" and fields.keys() & {"options", "scale"}:
        raise ValueError("a yes/no question has no options or scale. Choose another type, or delete its answers")
    if kind != "yes/no" and kind not in fields:
        example = "'Complete = 1' and 'Absent = 0'" if kind == "options" else "'1 = unusable' and '5 = flawless'"
        raise ValueError(f"this type needs its answers. Write them in 'answers', a line each, as in {example}")


def _within_ends(ends: str, anchors: object) -> dict[int, str]:
    bare, described = answers.read_scale(ends), answers.read_scale(anchors) if anchors else {}
    if any(not min(bare) <= number <= max(bare) for number in described):
        raise ValueError("a number in 'answers' lies outside this scale. Correct one or the other")
    return bare | described


def _mistakes(error: ValidationError, place: _Place, *, in_criterion: bool) -> Iterator[Mistake]:
    for detail in error.errors():
        name = str(detail["loc"][0])
        cause = {
            "missing": f"'{name}' is missing. Write it, or delete the criterion",
            "extra_forbidden": unknown_key(name, Criterion.model_fields),
            "value_error": detail["msg"].removeprefix("Value error, "),
        }.get(detail["type"], f"'{name}': {detail['msg'].lower()}")
        yield Mistake(place(name), cause, in_criterion)


def unknown_key(key: str, known: Mapping[str, object]) -> str:
    return f"'{key[:40]}' is not a known key{did_you_mean(key, known) or '. Correct or delete it'}"
