"""Every measure is a list of questions about a text, answered by a judge."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from clinjudge.core.summary import Gap
from clinjudge.text.segment import Segment

Fault = Literal["contradicted", "unsupported"]
Importance = Literal["critical", "important", "optional"]
Task = Literal["veracity", "recall", "rubric", "criteria", "answer", "rewrite"]


@dataclass(frozen=True, slots=True)
class Option:
    value: str
    labels: tuple[str, ...]
    """What a reply may call it. Prompts offer the first."""
    worth: float | None = None
    """Among a rubric's own options, higher is better for the text."""


@dataclass(frozen=True, slots=True)
class Scale:
    low: float
    high: float


YES = Option("yes", ("Yes", "Definitely", "Definitely yes", "Yes definitely"))
UNCLEAR = Option("unclear", ("Unclear", "It's unclear", "It is unclear"))
NO = Option("no", ("No", "Definitely not"))
YES_NO = (YES, NO)
YES_UNCLEAR_NO = (YES, UNCLEAR, NO)


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    answers: tuple[Option, ...] | Scale = YES_NO
    """Options take the letters A, B, C in order."""
    expected: str = "yes"
    """The answer that passes. No model is shown it."""
    atomic: bool = True
    """False for a user's own sentence, which may hold several claims."""
    section: str | None = None
    guidance: tuple[str, ...] = ()
    """Lines that explain it to an LLM judge."""
    parent: str = ""
    """For a checklist's detail, the words that `text` opens with to say what it is a detail of."""
    lookup: bool = False
    """For a rubric's question: it only asks what the note contains."""


@dataclass(frozen=True, slots=True)
class Brief:
    """One text and all that is asked about it."""

    task: Task
    segments: Sequence[Segment]
    questions: Sequence[Question]
    reused: bool = False
    """Other briefs have the same text, so a provider's cache would pay."""
    background: str = ""
    """What the text answers, already fit for a prompt."""


@dataclass(frozen=True, slots=True)
class Verdict:
    value: str | float
    explanation: str
    evidence: tuple[Segment, ...] = ()
    fault: Fault | None = None
    support: float | None = None
    votes: tuple["Vote", ...] = ()
    """The single answers of a panel, or of a judge and its second opinion."""
    tie: bool = False
    review: bool = False
    """The second opinion disagrees."""


@dataclass(frozen=True, slots=True)
class Unjudged:
    """Stands where a verdict is missing, so that a failure can never be mistaken for a score."""

    reason: str
    kind: Literal["failed", "too long", "skipped", "pending"] = "failed"
    """`skipped`: this judge cannot answer it. `pending`: left for a later run."""
    votes: tuple["Vote", ...] = ()

    def as_gap(self, measure: str, notes: int) -> Gap:
        """For whole notes that are missing for this reason."""
        kind: Literal["pending", "failed"] = "pending" if self.kind == "pending" else "failed"
        return Gap(measure=measure, kind=kind, reason=self.reason, items=0, notes=notes)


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
    """Where in the note it comes from."""


@dataclass(frozen=True, slots=True)
class DraftedItem:
    text: str
    importance: Importance


class Judge(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def notes_at_once(self) -> int:
        """How many notes in progress keep this judge busy."""

    def identity(self) -> dict[str, object]:
        """All about this judge that can change a verdict."""

    async def answer(self, brief: Brief) -> list[Answer]:
        """An answer for each question, in order."""

    async def split_facts(self, sentences: Sequence[Segment]) -> list[Fact] | Unjudged:
        """All of a note's atomic facts, or none: a partial list would flatter the note."""

    async def draft_checklist(self, transcript: Sequence[Segment]) -> list[DraftedItem] | Unjudged: ...

    async def close(self) -> None: ...
