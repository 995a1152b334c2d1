"""A dry run asks no judge, so it guesses the replies from which later requests are built."""

from collections.abc import Sequence

from clinjudge.core.items import CODE
from clinjudge.core.judge import Judge
from clinjudge.core.questions import Answer, Brief, DraftedItem, Fact, Unjudged
from clinjudge.judge.embedded.facts import split_facts
from clinjudge.models.forecast import RESTS_ON_STAND_INS
from clinjudge.text.segment import Segment

_DRAFTED_ITEMS, _ITEM_WORDS = 20, 12
NOT_RUN = Unjudged("this is a dry run", "pending")


class DryRunJudge(Judge):
    """This wraps any judge. Its answers stay pending, and are never scored."""

    def __init__(self, judge: Judge) -> None:
        self._judge, self.name = judge, judge.name

    def identity(self) -> dict[str, object]:
        return self._judge.identity()

    async def answer(self, brief: Brief) -> Sequence[Answer]:
        return await self._judge.answer(brief)

    async def split_facts(self, sentences: Sequence[Segment]) -> list[Fact] | Unjudged:
        facts = await self._judge.split_facts(sentences)
        if isinstance(facts, Unjudged) and facts.kind == "pending":
            RESTS_ON_STAND_INS.set(True)
            return split_facts(sentences)
        return facts

    async def draft_checklist(self, transcript: Sequence[Segment]) -> list[DraftedItem] | Unjudged:
        draft = await self._judge.draft_checklist(transcript)
        if isinstance(draft, Unjudged) and draft.kind == "pending":
            RESTS_ON_STAND_INS.set(True)
            spread = transcript[:: max(1, len(transcript) // _DRAFTED_ITEMS)][:_DRAFTED_ITEMS]
            return [DraftedItem(" ".join(segment.text.split()[:_ITEM_WORDS]), "important") for segment in spread]
        return draft

    async def close(self) -> None:
        await self._judge.close()


class NoJudge(Judge):
    """This serves where code marks everything, and in a dry run for a judge whose requests are not ours to count."""

    def __init__(self, name: str = CODE) -> None:
        self.name = name

    async def answer(self, brief: Brief) -> list[Answer]:
        return [NOT_RUN] * len(brief.questions)

    async def split_facts(self, sentences: Sequence[Segment]) -> Unjudged:
        return NOT_RUN

    async def draft_checklist(self, transcript: Sequence[Segment]) -> Unjudged:
        return NOT_RUN
