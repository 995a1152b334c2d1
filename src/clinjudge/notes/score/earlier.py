"""A run can take items over: another judge's under `--facts-from`, and its own that raters have answered."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from html import unescape
from pathlib import Path
from typing import cast

from clinjudge.core.case import Notice
from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.hashing import digest
from clinjudge.core.items import Origin
from clinjudge.core.measure import Measure
from clinjudge.core.questions import Category, Fact, Importance
from clinjudge.core.records import Evidence, JudgedNote, NoteRecord, VerdictRecord
from clinjudge.files.documents.bookkeeping import key_words
from clinjudge.files.documents.cells import Converted
from clinjudge.measures.cases import Note
from clinjudge.measures.recall import recall_source
from clinjudge.results.files import NOTES_FILE, RunFiles
from clinjudge.results.ratings import RATINGS_FILE, RatingStore
from clinjudge.results.run import read_note_records
from clinjudge.results.scored import ScoredRun
from clinjudge.rubrics.checklists import ChecklistItem
from clinjudge.text.segment import Segment


def with_facts_from(notes: Sequence[Note], run: ScoredRun, *, needs_facts: bool) -> tuple[list[Note], list[Notice]]:
    """Return the notes, with any warning. A note is known by its id and its text, so a renamed file still matches."""
    positions = {(note.id, note.text): note.position for note in run.notes}
    positions_by_system = {(note.id, note.text, note.system): note.position for note in run.notes}
    carried = []
    for note in notes:
        key = note.id, digest(note.text)
        position = positions_by_system.get((*key, note.system), positions.get(key))
        carried.append(note if position is None else _carried(note, run.load(position), run.measures))

    wanting = [note for note in carried if note.facts is None and note.text and needs_facts]
    lacking = [note for note in wanting if note.carried_facts is None]
    if len(lacking) == len(wanting) and not any(note.carried_recall for note in carried):
        raise ClinjudgeError(
            f"--facts-from: {run.folder} holds no facts that this run could take over. "
            "Name a run of the same notes, with the same ids, in which a judge extracted them."
        )
    warning = Notice("without facts in the run given to --facts-from. This judge extracts those itself.", lacking)
    return carried, [warning] if lacking else []


def carried_digest(notes: Sequence[Note]) -> str:
    return digest(sorted(([f.text for f in n.carried_facts or ()], [i.text for i in n.carried_recall]) for n in notes))


def _carried(note: Note, earlier: JudgedNote, measures: Mapping[str, Measure]) -> Note:
    by_measure, source = earlier.by_measure(), recall_source(note)
    for name, facts in by_measure.items():
        are_extracted = all(record.origin == Origin.EXTRACTED for record in facts)
        if measures[name].checks_claims and name not in earlier.note.errors and are_extracted:
            note = replace(note, carried_facts=tuple(_fact(record, note.text) for record in facts))
    is_same_source = {
        Origin.REFERENCE: note.reference.split() == earlier.note.reference.split(),
        Origin.DRAFTED: note.transcript.split() == earlier.note.transcript.split(),
    }.get(source)
    recalled = (record for record in earlier.verdicts if record.origin == source and is_same_source)
    return replace(note, carried_recall=tuple(map(_recall_item, recalled)))


def _recall_item(record: VerdictRecord) -> ChecklistItem:
    said = tuple(Segment(**own.model_dump(include=set(Evidence.model_fields))) for own in record.evidence)
    return ChecklistItem(
        record.item,
        importance=cast("Importance | None", record.importance),
        section=record.section,
        category=cast("Category | None", record.category),
        evidence=said if record.origin == Origin.DRAFTED else (),
    )


def _fact(record: VerdictRecord, note: str) -> Fact:
    span = record.note_span
    return Fact(record.item, Segment("note", *span, note[slice(*span)], section=record.section) if span else None)


def with_rated_items(notes: Sequence[Note], folder: Path) -> Sequence[Note]:
    """Give each note the items that raters have answered in this folder, so that their answers go on counting."""
    if not (folder / RATINGS_FILE).is_file():
        return notes
    rated: dict[tuple[str, str], dict[tuple[str, str], None]] = defaultdict(dict)
    for answer in (store := RatingStore(folder)).history():
        rated[answer.id, answer.system][answer.subject, answer.question] = None
    for mark in store.marks():
        rated.setdefault((mark.id, mark.system), {})
    files = RunFiles(folder)
    stored = read_note_records(files) if files.has(NOTES_FILE) and rated else ()
    earlier = {(own.id, own.system): own for own in stored if (own.id, own.system) in rated}
    return [
        replace(note, rated=tuple(rated[key]), earlier_text=_first_reading(note, earlier.get(key)))
        if (key := (note.id, note.system)) in rated
        else note
        for note in notes
    ]


def _first_reading(note: Note, earlier: NoteRecord | None) -> str | None:
    if not earlier or not (earlier.note == note.text or _was_read_from(earlier.note, note.text)):
        return None
    return first if (first := earlier.earlier_note or earlier.note) != note.text else None


def _was_read_from(stored: str, text: str) -> bool:
    """Tell whether the stored text is another reading of the same JSON, HTML or RTF: it has just the new words."""
    if not isinstance(text, Converted):
        return False
    given = _words(unescape(re.sub(r"\\[nrt]", " ", text.given)).replace("true", "yes").replace("false", "no"))
    return stored == text.given or (_words(text) <= _words(stored) and _words(stored) <= given | _words(text))


def _words(text: str) -> Counter[str]:
    return Counter(key_words(re.sub(r"(?m)^ *\d+\. ", "", text)).split())
