"""`--facts-from`: a second judge is asked about the very items that the first one wrote."""

from collections.abc import Sequence
from dataclasses import replace

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.hashing import digest
from clinjudge.core.items import RECALL, VERACITY
from clinjudge.core.questions import Fact
from clinjudge.core.records import VerdictRecord
from clinjudge.measures.recall import recall_source
from clinjudge.notes.reading import Carried, Note
from clinjudge.results.files import RunFiles
from clinjudge.results.index import JudgedNote
from clinjudge.results.scored import read_scored_run
from clinjudge.rubrics.checklists import ChecklistItem
from clinjudge.runs.plan import Plan
from clinjudge.text.segment import Segment


def with_facts_from(plan: Plan, files: RunFiles) -> tuple[Plan, list[str]]:
    """Also gives any warnings. A note is known by its id and its text, so a renamed file still matches."""
    run = read_scored_run(files)
    positions = {(note.id, note.text): note.position for note in run.notes}
    positions_by_system = {(note.id, note.text, note.system): note.position for note in run.notes}
    notes = []
    for note in plan.notes:
        key = note.id, digest(note.text)
        position = positions_by_system.get((*key, note.system), positions.get(key))
        notes.append(note if position is None else replace(note, carried=_carried(note, run.load(position))))

    wanting = [note for note in notes if note.facts is None and note.text and VERACITY in plan.measures]
    lacking = [note for note in wanting if note.carried.facts is None]
    if len(lacking) == len(wanting) and not any(note.carried.recall for note in notes):
        raise ClinjudgeError(
            f"--facts-from: {files.folder} holds no facts that this run could take over. "
            "Name a run of the same notes, with the same ids, in which a judge extracted them."
        )
    warning = (
        f"The run given to --facts-from has no facts of {len(lacking):,} of the notes, from {lacking[0].place}. "
        "This judge extracts those itself."
        if lacking
        else None
    )
    return replace(plan, notes=notes, facts_from=run.summary.facts_from or run.summary.judge), [
        warning
    ] if warning else []


def _carried(note: Note, earlier: JudgedNote) -> Carried:
    records, source = earlier.by_measure(), recall_source(note)
    facts = records.get(VERACITY)
    extracted = facts is not None and VERACITY not in earlier.note.errors and _all_of("extracted", facts)
    same_source = {
        "reference": note.reference.split() == earlier.note.reference.split(),
        "drafted": note.transcript.split() == earlier.note.transcript.split(),
    }.get(source)
    listed = records.get(RECALL, []) if same_source and _all_of(source, records.get(RECALL, [])) else []
    return Carried(
        tuple(_fact(record, note.text) for record in facts or ()) if extracted else None,
        tuple(ChecklistItem(r.item, importance=r.importance, section=r.section) for r in listed),  # type: ignore[arg-type]
    )


def _all_of(origin: str, records: Sequence[VerdictRecord]) -> bool:
    return all(record.origin == origin for record in records)


def _fact(record: VerdictRecord, note: str) -> Fact:
    span = record.note_span
    return Fact(record.item, Segment("note", *span, note[slice(*span)], section=record.section) if span else None)
