"""A judge answers questions about a text."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from clinjudge.core.fingerprint import Versioned
from clinjudge.core.questions import Answer, Brief, DraftedItem, Fact, Unjudged
from clinjudge.text.segment import Segment


class Judge(Versioned, ABC):
    """Subclass this, set `name` and write `answer`. Then pass an instance as `judge`, or name it in an entry point.

    Its answers are stored, so that a rerun asks only for those that are missing.
    """

    name: str

    @property
    def notes_at_once(self) -> int:
        """Return how many notes in progress keep this judge busy."""
        return 1

    def identity(self) -> dict[str, object]:
        """Return what can change a verdict, beside the code's fingerprint. It is stored, so it must hold no key."""
        return {"model": self.name}

    @abstractmethod
    async def answer(self, brief: Brief) -> Sequence[Answer]:
        """Return a `Verdict` or an `Unjudged` for each of the brief's questions, in order."""

    async def split_facts(self, sentences: Sequence[Segment]) -> list[Fact] | Unjudged:
        """Return all of a note's atomic facts, or none: a partial list would flatter the note."""
        return NO_SPLITTER

    async def draft_checklist(self, transcript: Sequence[Segment]) -> list[DraftedItem] | Unjudged:
        """Return what a note of this visit should record."""
        return Unjudged(
            "there is no checklist and no reference note, and this judge cannot draft a checklist. "
            "Give --checklist FILE, add a 'reference' column, or name another judge",
            "skipped",
        )

    async def close(self) -> None:
        """Free what the judge holds. It is called when a run has no more questions."""


NO_SPLITTER = Unjudged("this judge does not split a note into facts", "skipped")
