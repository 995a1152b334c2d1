"""Raters' answers stay with their items when a run is scored again, and an unchanged note is now read differently."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from html import unescape
from pathlib import Path

from clinjudge.core.records import NoteRecord
from clinjudge.files.documents.bookkeeping import key_words
from clinjudge.files.documents.cells import Converted
from clinjudge.measures.cases import Note
from clinjudge.results.files import NOTES_FILE, RunFiles
from clinjudge.results.ratings import RATINGS_FILE, RatingStore
from clinjudge.results.run import read_note_records


def with_rated_items(notes: Sequence[Note], folder: Path) -> Sequence[Note]:
    if not (folder / RATINGS_FILE).is_file():
        return notes
    rated: dict[tuple[str, str], dict[tuple[str, str], None]] = defaultdict(dict)
    for answer in RatingStore(folder).history():
        rated[answer.id, answer.system][answer.subject, answer.question] = None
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
