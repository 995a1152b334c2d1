"""Veracity: does the transcript support each atomic fact of the note?"""

from collections.abc import Sequence

from clinjudge.core.items import Item, Measured
from clinjudge.core.questions import YES_UNCLEAR_NO, Brief, Fact, Judge, Question, Unjudged
from clinjudge.measures.facts import distinct_facts, fact_key
from clinjudge.notes.reading import Note
from clinjudge.text.labels import says_nothing
from clinjudge.text.segment import Segment
from clinjudge.text.transcripts import context_segments, transcript_segments


async def measure_veracity(note: Note, sentences: Sequence[Segment], judge: Judge, *, shared: bool) -> Measured:
    """`shared`: other notes have the same transcript."""
    facts = await _facts(note, sentences, judge)
    if isinstance(facts, Unjudged):
        return facts
    if not facts:
        return []

    first: dict[str, int] = {}
    for index, fact in enumerate(facts):
        first.setdefault(fact_key(fact.text), index)
    source = transcript_segments(note.transcript) + context_segments(note.context)
    questions = [
        Question(fact.text, YES_UNCLEAR_NO, atomic=note.facts is None, section=_section(fact))
        for fact in (facts[index] for index in first.values())
    ]
    answers = dict(zip(first, await judge.answer(Brief("veracity", source, questions, shared)), strict=True))
    return [
        Item(
            fact.text,
            answers[fact_key(fact.text)],
            "extracted" if note.facts is None else "given",
            judge.name,
            section=_section(fact),
            span=(fact.sentence.start, fact.sentence.end) if fact.sentence else None,
            repeat=first[fact_key(fact.text)] != index,
        )
        for index, fact in enumerate(facts)
    ]


async def _facts(note: Note, sentences: Sequence[Segment], judge: Judge) -> Sequence[Fact] | Unjudged:
    if note.facts is not None:
        return [Fact(text, _sentence_holding(text, sentences)) for text in note.facts]
    facts = await distinct_facts(sentences, judge, "note") if note.carried.facts is None else note.carried.facts
    # A note that says something is never passed for having no facts.
    return facts or [Fact(own.statement, own) for own in sentences if not says_nothing(own.statement)]


def _section(fact: Fact) -> str | None:
    return fact.sentence.section if fact.sentence else None


def _sentence_holding(fact: str, sentences: Sequence[Segment]) -> Segment | None:
    key = fact_key(fact)
    return next((sentence for sentence in sentences if key in fact_key(sentence.text)), None)
