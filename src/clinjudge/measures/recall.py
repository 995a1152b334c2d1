"""Recall: does the note hold what mattered?"""

from collections.abc import Sequence
from typing import Literal

from clinjudge.core.items import CODE, DRAFTED_CHECKLIST, Item, Measured, empty_note_verdict
from clinjudge.core.questions import Brief, Judge, Question, Unjudged
from clinjudge.judge.llm.asking import with_context
from clinjudge.measures.facts import distinct_facts
from clinjudge.notes.reading import Note
from clinjudge.rubrics.checklists import ChecklistItem
from clinjudge.text.note.parsing import parse_note
from clinjudge.text.segment import Segment
from clinjudge.text.transcripts import transcript_segments

Source = Literal["checklist", "reference", "drafted"]


def recall_source(note: Note) -> Source:
    return "checklist" if note.checklist else "reference" if note.reference else "drafted"


async def measure_recall(note: Note, sentences: Sequence[Segment], judge: Judge) -> Measured:
    checklist = await recall_items(note, judge)
    if isinstance(checklist, Unjudged):
        return checklist
    if sentences:
        questions = [_question(item, atomic=not note.checklist) for item in checklist]
        answers = await judge.answer(Brief("recall", sentences, questions))
    else:
        answers = [empty_note_verdict(item.expected) for item in checklist]
    by = judge.name if sentences else CODE
    origin = DRAFTED_CHECKLIST if any(item.drafted for item in checklist) else recall_source(note)
    return [
        Item(item.text, answer, origin, by, item.expected, item.section, item.importance)
        for item, answer in zip(checklist, answers, strict=True)
    ]


async def recall_items(note: Note, judge: Judge) -> Sequence[ChecklistItem] | Unjudged:
    """Every system's note gets the same one, since equal requests share one stored reply."""
    if known := note.checklist or note.carried.recall:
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
        return draft if draft.kind != "failed" else with_context(draft, "no checklist could be drafted")
    return [ChecklistItem(item.text, importance=item.importance) for item in draft]


def _question(item: ChecklistItem, *, atomic: bool) -> Question:
    guidance = (
        (f'This is a detail of "{item.parent}". Judge the detail alone, as said of that.',) if item.parent else ()
    )
    return Question(item.text, expected=item.expected, atomic=atomic, guidance=guidance, parent=item.parent)
