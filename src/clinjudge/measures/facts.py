"""A note's atomic facts, from any judge."""

import re
from collections.abc import Sequence

from clinjudge.core.questions import Fact, Judge, Unjudged
from clinjudge.judge.llm.asking import with_context
from clinjudge.text.segment import Segment


def fact_key(text: str) -> str:
    """Equal for facts that differ only in case, spacing or the final stop. Signs count: HIV+ is not HIV-."""
    return re.sub(r"\s+", " ", text.casefold()).strip(" .")


async def distinct_facts(sentences: Sequence[Segment], judge: Judge, of: str) -> list[Fact] | Unjudged:
    if not sentences:
        return []
    facts = await judge.split_facts(sentences)
    if isinstance(facts, Unjudged):
        return facts if facts.kind != "failed" else with_context(facts, f"the {of}'s facts could not be extracted")
    distinct: dict[str, Fact] = {}
    for fact in facts:
        distinct.setdefault(fact_key(fact.text), fact)
    return list(distinct.values())
