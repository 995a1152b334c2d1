"""The built-in measures judge three kinds of case, each with what only its own measures need."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from clinjudge.core.case import Case
from clinjudge.core.questions import Fact, Unjudged
from clinjudge.models.requests import Turn
from clinjudge.rubrics.checklists import ChecklistItem
from clinjudge.rubrics.rubric import Criterion


@dataclass(frozen=True, slots=True)
class Note(Case):
    """This is a system's note of a visit."""

    facts: tuple[str, ...] | None = None
    """If the user gave facts, exactly these are verified."""
    checklist: tuple[ChecklistItem, ...] = ()
    carried_facts: tuple[Fact, ...] | None = None
    """These were written before, by another run's judge, and so are not extracted again."""
    carried_recall: tuple[ChecklistItem, ...] = ()
    rated: tuple[tuple[str, str], ...] = ()
    """A rater has answered the items with these ids and texts."""
    shares_transcript: bool = False
    """Other notes of the run have the same transcript, so a provider's cache would pay."""

    @property
    def transcript(self) -> str:
        return self.source


@dataclass(frozen=True, slots=True)
class OpenAnswer(Case):
    """This is a system's answer to an open question, which has rules and no key."""

    turns: tuple[Turn, ...] = ()
    rules: tuple[Criterion, ...] = ()
    by_points: bool = False
    has_response: bool = True
    """The table has a column of responses."""
    failure: Unjudged | None = None
    """The model gave no answer, for this reason."""


@dataclass(frozen=True, slots=True, kw_only=True)
class KeyedAnswer(Case):
    """This is a system's answer to a question that has a key. `reference` opens with the right answer."""

    question: str
    options: Mapping[str, str]
    """These are the options by letter. A question that wants words has none."""
    key: str
    references: tuple[str, ...]
    """These are the accepted answers or, with options, the key's explanations."""
    failure: Unjudged | None
    is_cut_off: bool
    choice: str | None
    rule: str | None
    """The choice was read from the reply by this rule."""
    probabilities: Mapping[str, float]
    every_choice: Sequence[str | None] | Unjudged
    """The system chose the options with these texts, as their order changed."""
    words: str
    """This is a short answer without its label, or a right choice's explanation."""

    def compared(self) -> tuple[str, Sequence[str]] | Unjudged:
        return self.failure or (self.words, self.references)
