"""Veracity asks whether the transcript supports each atomic fact of the note."""

import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from clinjudge.core.case import Case, Notice
from clinjudge.core.errors import ClinjudgeError, raise_problems
from clinjudge.core.items import Finding, Group, Item, Measured, Origin, fact_key
from clinjudge.core.judge import Judge
from clinjudge.core.questions import YES_UNCLEAR_NO, Brief, Fact, Fault, Question, Unjudged, Verdict
from clinjudge.core.records import NoteRecord, VerdictRecord
from clinjudge.core.risk import MINOR_ERROR, MajorShare
from clinjudge.core.shares import EMPTY, EMPTY_NOTES, Share, Tally, pooled
from clinjudge.core.summary import Score, Summary, SystemScore
from clinjudge.measures.cases import Note
from clinjudge.measures.facts import distinct_facts, with_rated
from clinjudge.measures.harm import HarmMeasure, ranked_by_harm
from clinjudge.text.empty import is_empty_note, speaks_of_a_service
from clinjudge.text.labels import says_nothing
from clinjudge.text.numerals import HIGH_RISK
from clinjudge.text.phrases import counted
from clinjudge.text.segment import Segment
from clinjudge.text.transcripts import context_segments, transcript_segments
from clinjudge.text.words import content_stems

_LOW = 0.6
_MOST_FACTS_OF_A_REFUSAL = 20
_RISKY, _CONTRADICTED = Group(10, "Contradicted doses, allergies and sides"), Group(30, "Other contradictions")
_UNSUPPORTED = Group(50, "Facts with no basis in the transcript")
_NOT_REFUTED = "not refuted"
_NO_FACTS_GIVEN = Unjudged("its list of 'facts' is empty. Fill it in, or leave the cell blank to have them extracted")
_MOST_EXAMINED, _NEAREST_ENCOUNTERS = 200, 500
_LONGEST_PLACEHOLDER_WORDS = 12
_LITTLE, _MUCH, _FEWEST_SHARED = 0.15, 0.5, 3


class Veracity(HarmMeasure):
    name = "veracity"
    score = Share("score", name, "Facts that the transcript supports or leaves unclear", _NOT_REFUTED)
    strict = Share("strict", "strict veracity", "Facts that the transcript clearly supports", short_label="strict")
    further = (
        strict,
        Share(
            "notes_contradicted",
            "notes with a contradiction",
            "The transcript says otherwise",
            "contradicted",
            per_note=True,
            lower_is_better=True,
            short_label="notes contradicted",
        ),
        MajorShare(label="notes with a major error", meaning="A fact is wrong in a way that could harm"),
        EMPTY_NOTES,
    )
    may_be_skipped = False
    checks_claims = True
    has_shared_items = False
    counted = ("contradicted", "unsupported", "review")
    other_basis = "the facts were given for one note and extracted from the other"
    heading = "Facts to check"
    title_for_raters = "Facts in the notes"

    def __init__(self, alternatives: Sequence[str] = ()) -> None:
        """An error offers the `alternatives` as the measures that need no transcript."""
        self._alternatives = alternatives

    async def items(self, case: Case, judge: Judge) -> Measured:
        assert isinstance(case, Note)
        found = await _verified(case, judge)
        if case.facts is not None:
            return found
        return await with_rated(
            case,
            self.name,
            found,
            lambda texts: _verified(replace(case, carried_facts=tuple(Fact(text, None) for text in texts)), judge),
        )

    def check(self, cases: Sequence[Case]) -> Iterable[Notice]:
        lacking = [case for case in cases if not case.source]
        without = f"or leave veracity out with --only {shlex.quote(','.join(self._alternatives))}"
        if len(lacking) == len(cases):
            raise ClinjudgeError(
                f"{lacking[0].place}: there is no 'transcript' column, or it is blank, and veracity needs it. "
                f"Add it, name yours with --column transcript=NAME, {without}."
            )
        raise_problems([f"{case.place}: the transcript is missing. Add it, {without}." for case in lacking])
        return ()

    def warnings(self, cases: Sequence[Case], tallies: Sequence[Tally]) -> Iterator[Notice]:
        counts = [tally.counts for tally in tallies]
        yield from super().warnings(cases, tallies)
        low = [at for at, own in enumerate(counts) if own[_NOT_REFUTED] < _LOW * own["judged"] and not own[EMPTY]]
        yield from _transcript_warnings(cases, low)
        if unnamed := sum(own["fault unnamed"] for own in counts):
            yield Notice(
                f"The judge named no fault for {unnamed} of the facts that it refused. The scores count them as "
                "unsupported, and gates as contradicted."
            )

    def fault(self, verdict: Verdict) -> Fault | None:
        """A judge that names no fault has shown no contradiction."""
        return (verdict.fault or "unsupported") if verdict.value == "no" else None

    def marks(self, record: VerdictRecord) -> list[str]:
        return [_NOT_REFUTED] * (record.verdict in ("yes", "unclear")) + [MINOR_ERROR] * (record.severity == "minor")

    def finds_empty(self, note: NoteRecord, records: Sequence[VerdictRecord]) -> bool:
        """Such a note invents nothing, and is still a failure. Only stored fields decide, so that old runs agree."""
        if self.name in note.errors:
            return False
        if note.no_content or not records:
            return True
        if len(records) > _MOST_FACTS_OF_A_REFUSAL or records[0].origin == Origin.GIVEN:
            return False
        source = f"{note.transcript} {note.reference}"
        # Words alone miss many a refusal. A judge shows it by finding nothing in the note that bears on the visit.
        is_unrelated = all(fact.fault == "unsupported" for fact in records) and speaks_of_a_service(note.note, source)
        return is_unrelated or is_empty_note(note.note, source)

    def system_figures(self, tallies: Sequence[Tally]) -> dict[str, object]:
        per_note = pooled((note.counts["total"], 1) for note in tallies if note.judged)
        return super().system_figures(tallies) | {"facts_per_note": per_note}

    def remarks(self, share: Share, score: Score) -> Iterator[str]:
        yield from super().remarks(share, score)
        if share == self.strict:
            yield f"{score.contradicted} contradicted, {score.unsupported} unsupported"
        if share == self.score and isinstance(score, SystemScore):
            if score.notes_empty:
                yield counted(round(score.notes_empty * score.notes_total), "empty note")
            if score.facts_per_note is not None:
                yield f"{score.facts_per_note:.1f} facts a note"

    def credit(self, answer: str | float, expected: str) -> dict[str, float]:
        return {"score": answer != "no", "strict": answer == expected}

    def obstacle(self, first: Summary, second: Summary) -> str | None:
        extractors = {None if run.facts_from == run.judge else run.facts_from for run in (first, second)}
        return "different judges extracted the facts" if len(extractors) > 1 else None

    def outcome(self, record: VerdictRecord) -> Finding:
        if record.fault == "contradicted":
            found = Finding("Contradicted", "bad", 90, _RISKY if HIGH_RISK.search(record.item) else _CONTRADICTED)
        elif record.fault:
            found = Finding("Unsupported", "bad", 60, _UNSUPPORTED)
        elif record.review:
            found = Finding("To review", "doubt", 40)
        elif not record.passed:
            found = Finding("Unclear", "doubt", 10)
        else:
            return Finding("Supported", "good")
        return ranked_by_harm(found, record)

    def question_for_raters(self, item: str) -> str:
        return "Does the transcript support this?"


async def _verified(note: Note, judge: Judge) -> Measured:
    facts = await _facts(note, judge)
    if isinstance(facts, Unjudged):
        return facts
    if not facts:
        return []
    questions = [Question(f.text, YES_UNCLEAR_NO, atomic=note.facts is None, section=_section(f)) for f in facts]
    first: dict[str, int] = {}
    for index, fact in enumerate(facts):
        first.setdefault(fact_key(fact.text), index)
    source = transcript_segments(note.transcript) + context_segments(note.context)
    brief = Brief("veracity", source, [questions[index] for index in first.values()], note.shares_transcript)
    answers = dict(zip(first, await judge.answer(brief), strict=True))
    return [
        Item(
            question,
            answers[fact_key(fact.text)],
            judge.name,
            Origin.EXTRACTED if note.facts is None else Origin.GIVEN,
            question.section,
            span=(fact.sentence.start, fact.sentence.end) if fact.sentence else None,
            repeat=first[fact_key(fact.text)] != index,
        )
        for index, (fact, question) in enumerate(zip(facts, questions, strict=True))
    ]


async def _facts(note: Note, judge: Judge) -> Sequence[Fact] | Unjudged:
    sentences = note.claims
    if note.facts == () and sentences:
        return _NO_FACTS_GIVEN
    if note.facts is not None:
        return [Fact(text, _sentence_holding(text, sentences)) for text in note.facts]
    facts = await distinct_facts(sentences, judge, "note") if note.carried_facts is None else note.carried_facts
    # A note that says something is never passed for having no facts.
    return facts or [Fact(own.statement, own) for own in sentences if not says_nothing(own.statement)]


def _section(fact: Fact) -> str | None:
    return fact.sentence.section if fact.sentence else None


def _sentence_holding(fact: str, sentences: Sequence[Segment]) -> Segment | None:
    key = fact_key(fact)
    return next((sentence for sentence in sentences if key in fact_key(sentence.text)), None)


def _transcript_warnings(notes: Sequence[Case], low: Sequence[int]) -> Iterator[Notice]:
    """Examine the notes at the positions in `low`, whose veracity is low."""
    stems = cache(content_stems)
    encounters: dict[str, set[str]] = defaultdict(set)
    for note in notes if low else ():
        encounters[note.source].add(note.id)
    places = {transcript: at for at, transcript in enumerate(encounters)}
    transcripts = list(places)
    placeholders, misplaced = [], []
    for note in (notes[position] for position in low[:_MOST_EXAMINED]):
        words = stems(note.text)
        own = len(words & stems(note.source))
        is_brief = len(note.source.split(maxsplit=_LONGEST_PLACEHOLDER_WORDS)) <= _LONGEST_PLACEHOLDER_WORDS
        is_a_stand_in = (is_brief and ":" not in note.source) or len(encounters[note.source]) > 2
        if is_a_stand_in and own <= _LITTLE * len(words):
            placeholders.append(note)
            continue
        at = places[note.source]
        others = transcripts[max(0, at - _NEAREST_ENCOUNTERS) : at + _NEAREST_ENCOUNTERS]
        best = max(len(words & stems(other)) for other in others)
        if best >= max(_MUCH * len(words), 1.5 * own, own + _FEWEST_SHARED):
            misplaced.append(note)
    more = ", and there may be more" * (len(low) > _MOST_EXAMINED)
    if placeholders:
        yield Notice(
            f"beside a transcript that looks like a placeholder. That is the likely cause of the low veracity{more}. "
            "Check the 'transcript' column.",
            placeholders,
        )
    if misplaced:
        yield Notice(
            "much closer to another row's transcript. Transcripts in the wrong rows are the likely cause of the low "
            f"veracity{more}. Check how the table was joined.",
            misplaced,
        )
