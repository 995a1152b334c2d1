"""A note with no clinical content is a failure of its system, though it invents nothing."""

from collections.abc import Sequence

from clinjudge.core.items import VERACITY
from clinjudge.core.records import NoteRecord, VerdictRecord
from clinjudge.text.empty import is_empty_note, speaks_of_a_service

_MOST_FACTS = 20
"""A note with more is no refusal, and is not worth reading again."""


def counts_as_empty(note: NoteRecord, facts: Sequence[VerdictRecord]) -> bool:
    """From what is stored, so that it holds for the runs of every release. `facts` are its verdicts on veracity."""
    if VERACITY not in note.scores or VERACITY in note.errors:
        return False
    if not facts or len(facts) > _MOST_FACTS or facts[0].origin == "given":
        return not facts
    source = f"{note.transcript} {note.reference}"
    # Words alone miss many a refusal. A judge shows it by finding nothing in the note that bears on the visit.
    is_unrelated = all(fact.fault == "unsupported" for fact in facts) and speaks_of_a_service(note.note, source)
    return is_unrelated or is_empty_note(note.note, source)
