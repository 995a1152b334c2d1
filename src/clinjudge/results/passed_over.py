"""The words of a note that no fact was made of, for showing them in another style."""

from bisect import bisect_left

from clinjudge.core.items import VERACITY
from clinjudge.results.index import JudgedNote
from clinjudge.text.note.markup import has_words
from clinjudge.text.note.parsing import parse_note


def passed_over(judged: JudgedNote) -> list[tuple[int, int, str]]:
    """Each with its kind. The stored facts have the last word, since another release may have read the note."""
    facts, note = judged.by_measure().get(VERACITY, []), judged.note.note
    if VERACITY not in judged.note.scores or VERACITY in judged.note.errors or any(f.origin == "given" for f in facts):
        return []
    spans = sorted(fact.note_span for fact in facts if fact.note_span)
    starts, texts = [start for start, _ in spans], " ".join(fact.item for fact in facts).casefold()
    found: list[tuple[int, int, str]] = []
    for start, end, kind in parse_note(note).parts:
        before = bisect_left(starts, end)
        is_judged = (before and spans[before - 1][1] > start) or (
            kind == "table header" and note[start:end].strip("*_: ").casefold() in texts
        )
        if not is_judged and has_words(note, start, end):
            found.append((start, end, "no fact of its own" if kind == "claim" else kind))
    return found
