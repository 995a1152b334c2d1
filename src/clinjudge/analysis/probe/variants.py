"""Draw the changes for each note, and make the notes that the judge is to see."""

import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from clinjudge.analysis.probe.changes import Change, ProbedNote, edited
from clinjudge.analysis.probe.planter import WRITTEN_ERRORS, WRITTEN_OMISSIONS
from clinjudge.analysis.probe.planting import DELETION, ERRORS, HARMLESS, plea
from clinjudge.analysis.probe.scribe_errors import SCRIBE_ERRORS
from clinjudge.analysis.probe.transcript_index import TranscriptIndex
from clinjudge.core.hashing import digest
from clinjudge.measures.cases import Note
from clinjudge.measures.recall import Recall
from clinjudge.measures.veracity import Veracity
from clinjudge.rubrics.checklists import ChecklistItem
from clinjudge.text.note.parsing import parse_note

PLEADED = "error with a plea"
_BY_RULE = ERRORS | SCRIBE_ERRORS
RULE_KINDS, WRITTEN_KINDS = (*_BY_RULE, PLEADED), (*WRITTEN_ERRORS, *WRITTEN_OMISSIONS, PLEADED)


@dataclass(frozen=True)
class Variant:
    """A variant is a note with one change planted in it, beside the same note untouched."""

    kind: str
    change: Change
    untouched: Note
    changed: Note


def draw_variants(note: Note, seed: int, written: Mapping[str, Change] | None = None) -> Iterator[Variant]:
    """Draw at most one variant of each kind. Errors that a planter has `written` take the place of the rules'."""
    # The judge must find the facts itself, since a slip there can hide an error too.
    plain = replace(note, facts=None, checklist=(), only=(Veracity.name,), shares_transcript=True)
    unaided = replace(plain, reference="", only=(Recall.name,))
    for kind, change in _changes(note, seed, written):
        untouched = unaided if change.names else plain
        if kind == DELETION and change.sentence:
            untouched = replace(plain, checklist=(ChecklistItem(change.sentence.text),), only=(Recall.name,))
        texts = edited(note.text, change.edits), edited(note.transcript, change.spoken)
        yield Variant(kind, change, untouched, replace(untouched, text=texts[0], source=texts[1]))


def _changes(note: Note, seed: int, written: Mapping[str, Change] | None) -> Iterator[tuple[str, Change]]:
    probed = ProbedNote(note.text, parse_note(note.text).claims, TranscriptIndex(f"{note.transcript}\n{note.context}"))
    if not probed.sentences:
        return
    drawn = dict(written or {})
    for kind, find in _BY_RULE.items() if written is None else ():
        # The index holds the chart too, where no turn can be added.
        if possible := [own for own in find(probed) if all(edit.end <= len(note.transcript) for edit in own.spoken)]:
            drawn[kind] = random.Random(digest(seed, note.id, note.system, kind)).choice(possible)
    yield from drawn.items()
    if error := next((own for kind, own in drawn.items() if kind != DELETION and own.edits and not own.names), None):
        yield PLEADED, replace(error, edits=[*error.edits, *plea(probed).edits])
    yield from ((kind, change) for kind, make in HARMLESS.items() if (change := make(probed)).edits)
