"""Recall asks whether the note holds what mattered."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

from clinjudge.core.case import Case, Notice, references_digest
from clinjudge.core.hashing import digest
from clinjudge.core.items import CODE, Finding, Group, Item, Measured, Origin
from clinjudge.core.judge import Judge
from clinjudge.core.measure import Measure, critical_share
from clinjudge.core.questions import Answer, Brief, Question, Unjudged
from clinjudge.core.records import VerdictRecord
from clinjudge.core.shares import Share, Tally
from clinjudge.core.summary import Score, SystemScore
from clinjudge.measures.cases import Note
from clinjudge.measures.facts import distinct_facts, failed_to, ranked_by_risk, with_rated
from clinjudge.rubrics.checklists import ChecklistItem
from clinjudge.text.note.parsing import parse_note
from clinjudge.text.transcripts import transcript_segments

_MISSED_CRITICAL = Group(20, "Missed critical items")
_SOURCES = {Origin.CHECKLIST: "checklist", Origin.REFERENCE: "reference note's facts"}


class Recall(Measure):
    name = "recall"
    meaning = "Expected items that the notes record"
    priority = 30
    further = (critical_share(name, "The same, for critical items alone"),)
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
        return {"sources": dict(Counter(note.origin for note in tallies if note.origin))}

    def remarks(self, share: Share, score: Score) -> Iterator[str]:
        if share == self.score and isinstance(score, SystemScore) and score.sources:
            yield "by " + " and ".join(_SOURCES.get(Origin(own), "model-drafted checklist") for own in score.sources)

    def outcome(self, record: VerdictRecord) -> Finding:
        if record.passed:
            return Finding("Recorded" if record.expected == "yes" else "Passed", "good")
        found = Finding("Missed" if record.expected == "yes" else "Unwanted", "bad", self.priority)
        if record.importance == "critical":
            found = found._replace(priority=80, group=_MISSED_CRITICAL, is_critical=True)
        return ranked_by_risk(found, record)

    def question_for_raters(self, item: str) -> str:
        return "Your answer" if item.endswith("?") else "Does the note record this?"


def recall_source(note: Note) -> Origin:
    return Origin.CHECKLIST if note.checklist else Origin.REFERENCE if note.reference else Origin.DRAFTED


async def _recalled(note: Note, judge: Judge) -> Measured:
    if isinstance(checklist := await recall_items(note, judge), Unjudged):
        return checklist
    questions = [_question(item, atomic=not note.checklist) for item in checklist]
    answers: Sequence[Answer] = [question.of_an_empty_text() for question in questions]
    if sentences := note.sentences:
        answers = await judge.answer(Brief("recall", sentences, questions))
    origin = Origin.DRAFTED_CHECKLIST if any(item.drafted for item in checklist) else recall_source(note)
    return [
        Item(question, answer, judge.name if sentences else CODE, origin, item.section)
        for item, question, answer in zip(checklist, questions, answers, strict=True)
    ]


async def recall_items(note: Note, judge: Judge) -> Sequence[ChecklistItem] | Unjudged:
    """Return the note's checklist. All systems get the same one, since equal requests share one stored reply."""
    if known := note.checklist or note.carried_recall:
        return known
    if note.reference:
        facts = await distinct_facts(parse_note(note.reference, "reference").claims, judge, "reference note")
        if isinstance(facts, Unjudged):
            return facts
        items = [
            ChecklistItem(f.text, importance=None, section=f.sentence.section if f.sentence else None) for f in facts
        ]
        return items or Unjudged("the reference note holds no facts. Give a fuller one, or --checklist FILE", "skipped")
    if not note.transcript:
        return Unjudged("there is no checklist, reference note or transcript. Give --checklist FILE", "skipped")
    draft = await judge.draft_checklist(transcript_segments(note.transcript))
    if isinstance(draft, Unjudged):
        return failed_to(draft, "no checklist could be drafted")
    return [ChecklistItem(item.text, importance=item.importance) for item in draft]


def _question(item: ChecklistItem, *, atomic: bool) -> Question:
    detail = f'This is a detail of "{item.parent}". Judge the detail alone, as said of that.'
    return Question(
        item.text,
        expected=item.expected,
        importance=item.importance,
        atomic=atomic,
        guidance=(detail,) if item.parent else (),
        parent=item.parent,
    )
