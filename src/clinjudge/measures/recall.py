"""Recall asks whether the note holds what mattered."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

from clinjudge.core.case import Case, Notice, references_digest
from clinjudge.core.hashing import digest
from clinjudge.core.items import CODE, Finding, Group, Item, Measured, Origin
from clinjudge.core.judge import Judge
from clinjudge.core.measure import critical_share
from clinjudge.core.questions import Answer, Brief, Question, Severity, Unjudged, Verdict
from clinjudge.core.records import VerdictRecord
from clinjudge.core.risk import MajorShare
from clinjudge.core.shares import Share, Tally
from clinjudge.core.summary import Score, SystemScore
from clinjudge.judge.wording import closest_segment
from clinjudge.measures.cases import Note
from clinjudge.measures.facts import distinct_facts, failed_to, with_rated
from clinjudge.measures.harm import HarmMeasure, ranked_by_harm
from clinjudge.rubrics.checklists import ChecklistItem
from clinjudge.text.note.parsing import parse_note
from clinjudge.text.segment import Segment
from clinjudge.text.transcripts import transcript_segments

_MISSED_CRITICAL = Group(20, "Missed critical items")
_SOURCES = {Origin.CHECKLIST: "checklist", Origin.REFERENCE: "reference note's facts"}


class Recall(HarmMeasure):
    name = "recall"
    meaning = "Expected items that the notes record"
    priority = 30
    further = (
        critical_share(name, "The same, for critical items alone"),
        MajorShare(label="notes with a major omission", meaning="Something that could change care is left out"),
    )
    other_basis = "the checklists or references differ"
    heading = "Missed items"
    title_for_raters = "Checklist items"

    async def items(self, case: Case, judge: Judge) -> Measured:
        assert isinstance(case, Note)
        found = await _recalled(case, judge)
        if recall_source(case) != Origin.REFERENCE:
            return found
        return await with_rated(
            case,
            self.name,
            found,
            lambda texts: _recalled(replace(case, carried_recall=tuple(map(ChecklistItem, texts))), judge),
        )

    def signed(self, cases: Sequence[Case]) -> dict[str, object]:
        notes = cast("Sequence[Note]", cases)
        checklists = {(n.id, i.text, i.expected, str(i.importance)) for n in notes for i in n.checklist}
        return {
            "recall": sorted(set(map(recall_source, notes))),
            "checklists": digest(sorted(checklists)) if checklists else None,
            "references": references_digest([note for note in notes if recall_source(note) == Origin.REFERENCE]),
        }

    def check(self, cases: Sequence[Case]) -> Iterator[Notice]:
        if len(sources := Counter(map(recall_source, cast("Sequence[Note]", cases)))) > 1:
            counts = ", ".join(f"{source} for {count}" for source, count in sources.items())
            yield Notice(f"Recall pools items of different sources ({counts} of the notes).")

    def system_figures(self, tallies: Sequence[Tally]) -> dict[str, object]:
        sources = dict(Counter(note.origin for note in tallies if note.origin))
        return super().system_figures(tallies) | {"sources": sources}

    def remarks(self, share: Share, score: Score) -> Iterator[str]:
        yield from super().remarks(share, score)
        if share == self.score and isinstance(score, SystemScore) and score.sources:
            yield "by " + " and ".join(_SOURCES.get(Origin(own), "model-drafted checklist") for own in score.sources)

    def outcome(self, record: VerdictRecord) -> Finding:
        if record.passed:
            return Finding("Recorded" if record.expected == "yes" else "Passed", "good")
        found = Finding("Missed" if record.expected == "yes" else "Unwanted", "bad", self.priority)
        if record.importance == "critical":
            found = found._replace(priority=80, group=_MISSED_CRITICAL, is_critical=True)
        return ranked_by_harm(found, record)

    def question_for_raters(self, item: str) -> str:
        return "Your answer" if item.endswith("?") else "Does the note record this?"


def recall_source(note: Note) -> Origin:
    return Origin.CHECKLIST if note.checklist else Origin.REFERENCE if note.reference else Origin.DRAFTED


async def _recalled(note: Note, judge: Judge) -> Measured:
    if isinstance(checklist := await recall_items(note, judge), Unjudged):
        return checklist
    questions = [_question(item, is_given=bool(note.checklist)) for item in checklist]
    answers: Sequence[Answer] = [question.of_an_empty_text() for question in questions]
    if (sentences := note.sentences) and questions:
        answers = await judge.answer(Brief("recall", sentences, questions))
    answers = list(map(_graded, checklist, answers))
    if not sentences and not any(item.importance == "critical" for item in checklist):
        # A note that says nothing is at major risk, whatever the checklist thinks of each item.
        answers = [replace(own, severity="major") if isinstance(own, Verdict) else own for own in answers]
    origin = Origin.DRAFTED_CHECKLIST if any(item.drafted for item in checklist) else recall_source(note)
    return [
        Item(
            question,
            answer,
            judge.name if sentences else CODE,
            origin,
            item.section,
            importance_assumed=item.importance != question.importance,
        )
        for item, question, answer in zip(checklist, questions, answers, strict=True)
    ]


def _graded(item: ChecklistItem, answer: Answer) -> Answer:
    """The checklist's own importance and category win. What a note lacks is shown where it was said."""
    if isinstance(answer, Unjudged) or answer.value == item.expected:
        return answer
    own: Severity = "major" if item.importance == "critical" else "minor"
    return replace(
        answer,
        severity=own if item.importance else answer.severity,
        category=item.category or answer.category,
        evidence=item.evidence or answer.evidence,
    )


async def recall_items(note: Note, judge: Judge) -> Sequence[ChecklistItem] | Unjudged:
    """Return the note's checklist. All systems get the same one, since equal requests share one stored reply."""
    if known := note.checklist or (note.reference and note.carried_recall):
        return known
    if note.reference:
        facts = await distinct_facts(parse_note(note.reference, "reference").claims, judge, "reference note")
        if isinstance(facts, Unjudged):
            return facts
        items = [ChecklistItem(f.text, section=f.sentence.section if f.sentence else None) for f in facts]
        return items or Unjudged("the reference note holds no facts. Give a fuller one, or --checklist FILE", "skipped")
    if not note.transcript:
        return Unjudged("there is no checklist, reference note or transcript. Give --checklist FILE", "skipped")
    transcript, items = transcript_segments(note.transcript), list(note.carried_recall)
    if not items:
        if isinstance(draft := await judge.draft_checklist(transcript), Unjudged):
            return failed_to(draft, "no checklist could be drafted")
        items = [
            ChecklistItem(d.text, importance=d.importance, category=d.category, evidence=d.evidence) for d in draft
        ]
    return [replace(item, evidence=_where_said(item, transcript)) for item in items]


def _where_said(item: ChecklistItem, transcript: Sequence[Segment]) -> tuple[Segment, ...]:
    """An item that cites no segment of the transcript gets the one that shares most words with it, if any does."""
    if cited := tuple(own for own in item.evidence if own in transcript):
        return cited
    return tuple(filter(None, [closest_segment(item.text, transcript)]))


def _question(item: ChecklistItem, *, is_given: bool) -> Question:
    detail = f'This is a detail of "{item.parent}". Judge the detail alone, as said of that.'
    return Question(
        item.text,
        expected=item.expected,
        importance=item.importance or ("important" if is_given else None),
        atomic=not is_given,
        guidance=(detail,) if item.parent else (),
        parent=item.parent,
    )
