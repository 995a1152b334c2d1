"""Find the words of a note that no fact was made of, so that they can be shown in another style."""

from bisect import bisect_left
from collections.abc import Mapping

from clinjudge.core.items import Origin
from clinjudge.core.measure import Measure
from clinjudge.core.records import JudgedNote
from clinjudge.text.note.markup import has_words
from clinjudge.text.note.parsing import parse_note


def passed_over(judged: JudgedNote, measures: Mapping[str, Measure]) -> list[tuple[int, int, str]]:
    """Return each span with its kind. The stored facts decide, since another release may have read the note."""
    if judged.passed_over is not None:
        return judged.passed_over
    name = next((name for name in judged.note.scores if measures[name].checks_claims), None)
    facts, note = judged.by_measure().get(name or "", []), judged.note.note
    if name is None or name in judged.note.errors or any(fact.origin == Origin.GIVEN for fact in facts):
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
