"""For a dry run: guesses the replies that later requests are built from."""

from collections.abc import Sequence

from clinjudge.core.questions import Answer, Brief, DraftedItem, Fact, Judge, Unjudged
from clinjudge.judge.embedded.facts import split_facts
from clinjudge.models.forecast import RESTS_ON_STAND_INS
from clinjudge.text.segment import Segment

_DRAFTED_ITEMS, _ITEM_WORDS = 13, 12
_NOT_RUN = Unjudged("this is a dry run", "pending")


class Rehearsal:
    """Wraps any judge. Its answers stay pending, and are never scored."""

    notes_at_once = 1

    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self.name = judge.name

    def identity(self) -> dict[str, object]:
        return self._judge.identity()

    async def answer(self, brief: Brief) -> list[Answer]:
        try:
            return await self._judge.answer(brief)
        finally:
            RESTS_ON_STAND_INS.set(False)

    async def split_facts(self, sentences: Sequence[Segment]) -> list[Fact] | Unjudged:
        RESTS_ON_STAND_INS.set(False)
        facts = await self._judge.split_facts(sentences)
        if isinstance(facts, Unjudged) and facts.kind == "pending":
            RESTS_ON_STAND_INS.set(True)
            return split_facts(sentences)
        return facts

    async def draft_checklist(self, transcript: Sequence[Segment]) -> list[DraftedItem] | Unjudged:
        RESTS_ON_STAND_INS.set(False)
        draft = await self._judge.draft_checklist(transcript)
        if isinstance(draft, Unjudged) and draft.kind == "pending":
            RESTS_ON_STAND_INS.set(True)
            spread = transcript[:: max(1, len(transcript) // _DRAFTED_ITEMS)][:_DRAFTED_ITEMS]
            return [DraftedItem(" ".join(segment.text.split()[:_ITEM_WORDS]), "important") for segment in spread]
        return draft

    async def close(self) -> None:
        await self._judge.close()


class NoJudge:
    """Where code marks everything against a key. In a dry run it stands for the embedded judge, which costs nothing."""

    notes_at_once = 1

    def __init__(self, name: str = "code") -> None:
        self.name = name

    def identity(self) -> dict[str, object]:
        return {"model": self.name}

    async def answer(self, brief: Brief) -> list[Answer]:
        return [_NOT_RUN] * len(brief.questions)

    async def split_facts(self, sentences: Sequence[Segment]) -> Unjudged:
        return _NOT_RUN

    async def draft_checklist(self, transcript: Sequence[Segment]) -> Unjudged:
        return _NOT_RUN

    async def close(self) -> None:
        """It holds nothing."""
