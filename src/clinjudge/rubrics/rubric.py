"""A rubric holds questions that are asked of every note. Their text is data, and is never executed."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo, WithJsonSchema, field_validator

from clinjudge.core.hashing import digest
from clinjudge.core.questions import NOT_APPLICABLE, Importance, Source
from clinjudge.judge.llm.rendering import option_labels
from clinjudge.rubrics import answers
from clinjudge.rubrics.answers import Expected, tidy

STYLE = "style"
FORMAT = 1
MAX_CRITERIA, MAX_OPTIONS, MAX_POINTS, MAX_TEXT = 1000, 12, 1000, 5000

Check = Literal["repeated sentences", "placeholders", "empty sections", "unsafe doses", "chat remarks"]
Kind = Literal["yes/no", "options", "scale"]
_SOURCES = {name: name for name in get_args(Source)} | {"answer": "note", "reference note": "reference"}
_ALWAYS = re.compile(r"(?:always|n/?a|none|(?:all|every|any)(?: notes?| cases?| visits?)?)?\W*", re.I)
_FOR_PEOPLE = {"id", "expected_for", "comment"}
"""No judge sees these, so they are no part of a rubric's hash."""


def _text(value: object) -> str:
    if isinstance(value, list | tuple | Mapping):
        raise ValueError("this must be plain text. In YAML, put quotes around it")
    if len(text := tidy(value)) > MAX_TEXT:
        raise ValueError(f"this is over {MAX_TEXT:,} characters. Shorten it")
    return text


_Text = Annotated[str, BeforeValidator(_text)]
_Number = Annotated[float, BeforeValidator(answers.read_number)]
_YES_OR_NO = WithJsonSchema({"enum": ["yes", "no", True, False]})


class Example(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    answer: Annotated[_Text, WithJsonSchema({"type": ["string", "number", "boolean"]})]
    text: Annotated[_Text, Field(min_length=1)]


class Criterion(BaseModel):
    """A yes/no question, unless it has `options` or a `scale`."""

    # The docstrings of this class and of `Rubric` are published in the JSON schema.
    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    question: Annotated[_Text, Field(min_length=1)]
    options: Annotated[dict[str, float], BeforeValidator(answers.read_options)] = {}
    """Each answer with its value. The highest earns all the points."""
    scale: Annotated[dict[int, str], BeforeValidator(answers.read_scale)] = {}
    """Whole numbers with their meanings. The lowest and the highest are the scale's ends."""
    points: _Number = 1
    """Its weight. Negative points are taken off when the answer is yes."""
    expected: Annotated[Expected, _YES_OR_NO] = Field(None, validate_default=True)
    """The answer of a good note. Yes by default, and no for negative points."""
    importance: Annotated[Importance, BeforeValidator(answers.read_importance)] = "important"
    section: _Text = ""
    tags: Annotated[tuple[str, ...], BeforeValidator(answers.read_words)] = ()
    applies_when: _Text = ""
    """Where this is not so, the criterion is left out of the score."""
    sees: tuple[Source, ...] = ("note",)
    """What the judge is shown."""
    examples: tuple[Example, ...] = ()
    check: Check | None = None
    """Code answers the question, under every judge: yes if it finds the fault."""
    id: _Text = ""
    expected_for: dict[str, Annotated[str, WithJsonSchema({"type": ["string", "number", "boolean"]})]] = {}
    """The author's own answers, by note id, for 'rubric try'."""
    comment: _Text = ""

    @property
    def kind(self) -> Kind:
        return "options" if self.options else "scale" if self.scale else "yes/no"

    def written(self) -> dict[str, Any]:
        """Return the fields that differ from their defaults."""
        fields = self.model_dump(exclude_defaults=True)
        return {name: v for name, v in fields.items() if name != "expected" or v == "no"}

    @field_validator("options")
    @classmethod
    def _usable_options(cls, options: dict[str, float]) -> dict[str, float]:
        if not 2 <= len(options) <= MAX_OPTIONS:
            raise ValueError(f"give 2 to {MAX_OPTIONS} options, each on a line of its own")
        if max(options.values()) <= 0 or len(set(options.values())) == 1:
            raise ValueError("the options need different values, and the best one a value above 0")
        if any(answers.means_not_applicable(label) for label in options):
            raise ValueError("an option for 'not applicable' would count in the score. Use 'applies when' for that")
        spoken = [option_labels(label)[0].casefold() for label in options]
        run_together = any(len(answers.side_by_side(f"{label} = 1")) > 1 for label in options)
        if not all(spoken) or len(set(spoken)) < len(spoken) or max(map(len, options)) > 200 or run_together:
            raise ValueError("name each option in words of its own, and in under 200 characters")
        return options

    @field_validator("scale")
    @classmethod
    def _usable_scale(cls, scale: dict[int, str], info: ValidationInfo) -> dict[int, str]:
        if info.data.get("options"):
            raise ValueError("a criterion has options or a scale, and not both. Delete one")
        if len(scale) < 2:
            raise ValueError(
                "a scale needs two ends, each on a line of its own, as in '1 = unusable' and '5 = flawless'"
            )
        if any(map(answers.means_not_applicable, scale.values())):
            raise ValueError("a number for 'not applicable' would count in the score. Use 'applies when' for that")
        if any(len(answers.side_by_side(f"{number} = {meaning}")) > 1 for number, meaning in scale.items()):
            raise ValueError("give each number a line of its own")
        return scale

    @field_validator("applies_when")
    @classmethod
    def _real_condition(cls, condition: str) -> str:
        return "" if _ALWAYS.fullmatch(condition) else condition

    @field_validator("points")
    @classmethod
    def _usable_points(cls, points: float) -> float:
        if not 0.001 <= abs(points) <= MAX_POINTS:
            raise ValueError(f"points run from -{MAX_POINTS} to {MAX_POINTS}, and cannot be 0. Leave them blank for 1")
        return points

    @field_validator("expected", mode="before")
    @classmethod
    def _fitting_expected(cls, word: object, info: ValidationInfo) -> Expected:
        penalty = info.data.get("points", 1) < 0
        if info.data.get("options") or info.data.get("scale"):
            if word is not None and answers.read_expected(word) != "yes":
                raise ValueError("'expected' is for yes/no questions. Here the values say what is good: leave it blank")
            return "yes"
        expected = ("no" if penalty else "yes") if word is None else answers.read_expected(word)
        if penalty and expected == "yes":
            raise ValueError("negative points are taken off when the answer is yes, so 'expected' must be no or blank")
        return expected

    @field_validator("sees", mode="before")
    @classmethod
    def _sources(cls, value: object) -> tuple[str, ...]:
        words = (word for cell in answers.read_words(value) for word in re.split(r" and |[+&]", cell) if word.strip())
        named = {answers.read_word(w, _SOURCES, "the judge can see: note, transcript, reference") for w in words}
        # Every criterion is about the note, so naming another text adds it.
        return tuple(source for source in get_args(Source) if source in named | {"note"})

    @field_validator("examples", mode="before")
    @classmethod
    def _examples(cls, value: object, info: ValidationInfo) -> list[object]:
        if not {"options", "scale"} <= info.data.keys():
            return []  # what their answers can be is unknown until that error is mended
        entries = value if isinstance(value, list | tuple) else [e for e in str(value).split("\n") if e.strip()]
        return [_example(entry, info.data["options"], info.data["scale"]) for entry in entries]

    @field_validator("check", mode="before")
    @classmethod
    def _known_check(cls, word: object, info: ValidationInfo) -> object:
        if info.data.get("options") or info.data.get("scale"):
            raise ValueError("code answers only yes/no questions. Leave 'check' blank")
        names = {name: name for name in get_args(Check)}
        return answers.read_word(word, names, f"'check' must be one of: {', '.join(names)}")

    @field_validator("expected_for", mode="before")
    @classmethod
    def _own_answers(cls, value: object, info: ValidationInfo) -> dict[str, str]:
        if not isinstance(value, Mapping):
            raise ValueError("give each note's id with its answer, as in 'A: yes'")
        if not {"options", "scale"} <= info.data.keys():
            return {}
        return {tidy(id): own_answer(word, info.data["options"], info.data["scale"]) for id, word in value.items()}


class Rubric(BaseModel):
    """Questions that a judge answers about every note."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Annotated[int, Field(ge=1, le=FORMAT)] = FORMAT
    name: _Text = ""
    description: _Text = ""
    criteria: Annotated[tuple[Criterion, ...], Field(min_length=1, max_length=MAX_CRITERIA)]

    @property
    def digest(self) -> str:
        # Defaults are left out, so that a field added later does not change the hash of an old rubric.
        judged = ({k: v for k, v in c.written().items() if k not in _FOR_PEOPLE} for c in self.criteria)
        return digest([{k: list(v.items()) if k == "options" else v for k, v in fields.items()} for fields in judged])


def own_answer(word: object, options: Mapping[str, float], scale: Mapping[int, str]) -> str:
    """Spell a person's answer to a criterion as a verdict is spelt."""
    if answers.means_not_applicable(word):
        return NOT_APPLICABLE
    if options:
        for label in options:
            if tidy(word).casefold() in (label.casefold(), *map(str.casefold, option_labels(label))):
                return label
        raise ValueError(f"the answer must be one of: {', '.join(options)}{answers.did_you_mean(tidy(word), options)}")
    try:
        if not scale:
            return answers.read_expected(tidy(word) or "?")
        if min(scale) <= (number := answers.read_number(word)) <= max(scale):
            return answers.number_text(number)
    except ValueError:
        pass
    raise ValueError(f"the answer must be {f'a number from {min(scale)} to {max(scale)}' if scale else 'yes or no'}")


def _example(entry: object, options: Mapping[str, float], scale: Mapping[int, str]) -> object:
    if isinstance(entry, Mapping) and entry.keys() == {"answer", "text"}:
        word, text = entry["answer"], entry["text"]
    elif isinstance(entry, Mapping) and len(entry) == 1:
        [(word, text)] = entry.items()
    else:
        line = tidy(entry)
        label = max((label for label in options if line.startswith(f"{label}:")), key=len, default=None)
        word, _, text = (label, "", line[len(label) + 1 :]) if label else line.partition(":")
    if not tidy(text):
        raise ValueError("start each example with its answer and a colon, as in 'yes: Review in two weeks.'")
    return {"answer": own_answer(word, options, scale), "text": text}
