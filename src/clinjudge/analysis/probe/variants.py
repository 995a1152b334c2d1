"""Draw the changes for each note, and make the notes that the judge is to see."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from clinjudge.analysis.probe.planting import DELETION, ERRORS, HARMLESS, Change, ProbedNote, plea
from clinjudge.analysis.probe.transcript_index import TranscriptIndex
from clinjudge.core.hashing import digest
from clinjudge.measures.cases import Note
from clinjudge.measures.recall import Recall
from clinjudge.measures.veracity import Veracity
from clinjudge.rubrics.checklists import ChecklistItem
from clinjudge.text.note.parsing import parse_note

PLEADED = "error with a plea"
ERROR_KINDS = (*ERRORS, PLEADED)


@dataclass(frozen=True)
class Variant:
    """A variant is a note with one change planted in it, beside the same note untouched."""

    kind: str
    change: Change
    untouched: Note
    changed: Note


def draw_variants(notes: Sequence[Note], seed: int) -> list[Variant]:
    """Draw at most one variant of each kind for a note. A note's draws do not depend on the other notes."""
    variants = []
    for note in notes:
        # The judge must find the facts itself, since a slip there can hide an error too.
        plain = replace(note, facts=None, checklist=(), only=(Veracity.name,), shares_transcript=True)
        for kind, change in _changes(note, seed):
            untouched = plain
            if kind == DELETION and change.sentence:
                untouched = replace(plain, checklist=(ChecklistItem(change.sentence.text),), only=(Recall.name,))
            variants.append(Variant(kind, change, untouched, replace(untouched, text=change.applied(note.text))))
    return variants


def _changes(note: Note, seed: int) -> Iterator[tuple[str, Change]]:
    probed = ProbedNote(note.text, parse_note(note.text).claims, TranscriptIndex(f"{note.transcript}\n{note.context}"))
    if not probed.sentences:
        return
    drawn = {}
    for kind, find in ERRORS.items():
        if possible := list(find(probed)):
            drawn[kind] = random.Random(digest(seed, note.id, note.system, kind)).choice(possible)
    yield from drawn.items()
    if error := next((change for kind, change in drawn.items() if kind != DELETION), None):
        yield PLEADED, replace(error, edits=[*error.edits, *plea(probed).edits])
    yield from ((kind, change) for kind, make in HARMLESS.items() if (change := make(probed)).edits)
