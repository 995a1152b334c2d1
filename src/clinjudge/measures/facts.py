"""Recall and veracity both judge facts, which a judge may have made from a note or its reference."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from clinjudge.core.items import Measured, Origin, fact_key, item_ids
from clinjudge.core.judge import Judge
from clinjudge.core.questions import Fact, Unjudged
from clinjudge.measures.cases import Note
from clinjudge.text.segment import Segment


async def distinct_facts(sentences: Sequence[Segment], judge: Judge, of: str) -> list[Fact] | Unjudged:
    if not sentences:
        return []
    facts = await judge.split_facts(sentences)
    if isinstance(facts, Unjudged):
        return failed_to(facts, f"the {of}'s facts could not be extracted")
    distinct: dict[str, Fact] = {}
    for fact in facts:
        distinct.setdefault(fact_key(fact.text), fact)
    return list(distinct.values())


def failed_to(why: Unjudged, step: str) -> Unjudged:
    return why if why.kind in ("skipped", "pending") else why.within(step)


async def with_rated(
    note: Note, measure: str, found: Measured, judge_again: Callable[[list[str]], Awaitable[Measured]]
) -> Measured:
    """Add each rated item that is no longer among the note's own, in its old words. It counts in no score."""
    if isinstance(found, Unjudged):
        return found
    own = {item.question.text for item in found}
    lost = [text for id, text in note.rated if text not in own and id == next(item_ids(note, measure, [text]))]
    if not lost or isinstance(further := await judge_again(lost), Unjudged):
        return found
    return [*found, *(replace(item, origin=Origin.RATED, repeat=True) for item in further)]
