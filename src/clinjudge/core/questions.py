"""Every measure is a list of questions about a text, answered by a judge."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

from clinjudge.core.summary import Gap
from clinjudge.text.segment import Segment

Fault = Literal["contradicted", "unsupported"]
Importance = Literal["critical", "important", "optional"]
Severity = Literal["major", "minor"]
Category = Literal[
    "medication", "allergy", "diagnosis", "safety net", "plan", "finding", "history", "identity", "other"
]
CATEGORIES: tuple[Category, ...] = get_args(Category)
"""Major findings are shown in this order."""
Source = Literal["note", "transcript", "reference"]
NOT_APPLICABLE = "not applicable"
UnjudgedKind = Literal["failed", "too long", "skipped", "pending"]
Task = Literal["veracity", "recall", "rubric", "criteria", "answer", "rewrite"]


@dataclass(frozen=True, slots=True)
class Option:
    """An option is one of the answers that a question offers."""

    value: str
    labels: tuple[str, ...]
    """A reply may call it any of these. Prompts offer the first."""
    worth: float | None = None
    """A rubric's own option has a value, and the highest earns all of the question's points."""


@dataclass(frozen=True, slots=True)
class Scale:
    """The answer is a number between these ends, and higher is better."""

    low: int
    high: int


YES = Option("yes", ("Yes", "Definitely", "Definitely yes", "Yes definitely"))
UNCLEAR = Option("unclear", ("Unclear", "It's unclear", "It is unclear"))
NO = Option("no", ("No", "Definitely not"))
YES_NO = (YES, NO)
YES_UNCLEAR_NO = (YES, UNCLEAR, NO)


@dataclass(frozen=True, slots=True)
class Question:
    """A question is one thing that a judge is asked about a text. It also says how its answer counts."""

    text: str
    answers: tuple[Option, ...] | Scale = YES_NO
    """Options take the letters A, B, C in order."""
    expected: str = "yes"
    """This answer passes. No model is shown it."""
    importance: Importance | None = None
    points: float = 1
    """Negative points are taken off."""
    tags: tuple[str, ...] = ()
    section: str | None = None
    sees: tuple[Source, ...] = ("note",)
    """The judge is shown these texts."""
    guidance: tuple[str, ...] = ()
    """These lines explain the question to an LLM judge."""
    atomic: bool = False
    """It is known to hold one claim alone, so no judge need split it."""
    parent: str = ""
    """A checklist's detail opens with these words, which say what it is a detail of."""
    needs_llm: bool = False
    """The embedded judge must skip it, even if it could look the answer up."""

    @property
    def worths(self) -> dict[str, float]:
        """Return the value of each option that has one."""
        options = () if isinstance(self.answers, Scale) else self.answers
        return {option.value: option.worth for option in options if option.worth is not None}

    def of_an_empty_text(self) -> "Verdict":
        """Return the verdict for a text that says nothing: it earns no score and no penalty, and never passes."""
        value: str | float = "no" if self.expected == "yes" else "unclear"
        if isinstance(self.answers, Scale):
            value = float(self.answers.low)
        elif worths := self.worths:
            value = min(worths, key=lambda option: abs(worths[option]))
        return Verdict(value, "The note is empty.")


@dataclass(frozen=True, slots=True)
class Brief:
    """A brief holds one text and all that a judge is asked about it."""

    task: Task
    segments: Sequence[Segment]
    questions: Sequence[Question]
    reused: bool = False
    """Other briefs have the same text, so a provider's cache would pay."""
    background: str = ""
    """This says what the text answers, in a form that is fit for a prompt."""


@dataclass(frozen=True, slots=True)
class Verdict:
    """A verdict is a judge's answer to one question, with its reason and the segments that it rests on."""

    value: str | float
    explanation: str
    evidence: tuple[Segment, ...] = ()
    fault: Fault | None = None
    support: float | None = None
    votes: tuple["Vote", ...] = ()
    """These are the single answers of a panel, or of a judge and its second opinion."""
    tie: bool = False
    review: bool = False
    """The second opinion disagrees."""
    severity: Severity | None = None
    """A failed fact or recall item is major if it could change diagnosis or treatment, or harm the patient."""
    category: Category | None = None


@dataclass(frozen=True, slots=True)
class Unjudged:
    """This stands where a verdict is missing, so that a failure can never be mistaken for a score."""

    reason: str
    kind: UnjudgedKind = "failed"
    """A judge skips what it can never answer. What is pending is left for a later run."""
    votes: tuple["Vote", ...] = ()

    def as_gap(self, measure: str, notes: int, items: int = 0, *, may_skip: bool = False) -> Gap:
        """Record that so many notes, or so many of their items, are missing for this reason."""
        return Gap(
            measure=measure,
            kind="failed" if self.kind == "too long" else self.kind,
            reason=self.reason,
            items=items,
            notes=notes,
            leaves_work=not (may_skip and self.kind == "skipped"),
            is_too_long=self.kind == "too long",
        )

    def within(self, context: str) -> "Unjudged":
        return replace(self, reason=f"{context}: {self.reason}")


Answer = Verdict | Unjudged


@dataclass(frozen=True, slots=True)
class Vote:
    judge: str
    answer: Answer
    second_opinion: bool = False


@dataclass(frozen=True, slots=True)
class Fact:
    text: str
    sentence: Segment | None
    """The fact comes from this sentence of the note."""


@dataclass(frozen=True, slots=True)
class DraftedItem:
    text: str
    importance: Importance
    category: Category | None = None
    evidence: tuple[Segment, ...] = ()
    """It was said in these segments of the transcript."""
