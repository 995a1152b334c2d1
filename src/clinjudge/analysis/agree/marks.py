"""A rater marks words as an error or an omission. This finds the words, and the judge's finding that is the same."""

import re
from collections.abc import Iterator, Mapping, Sequence

from clinjudge.core.hashing import digest
from clinjudge.core.items import Origin
from clinjudge.core.measure import Measure
from clinjudge.core.records import JudgedNote, NoteRecord, VerdictRecord
from clinjudge.judge.wording import closest_segment, terms_in
from clinjudge.text.sentences import Span
from clinjudge.text.transcripts import transcript_segments

NONE = "none"
MARKED_TEXTS = {"error": "note", "omission": "transcript"}


def text_marked(note: NoteRecord, kind: str) -> str:
    return str(getattr(note, MARKED_TEXTS[kind]))


def kind_of(measure: Measure, record: VerdictRecord) -> str:
    """Return the kind of fault that it would be to fail this item."""
    return "error" if measure.checks_claims or record.expected == "no" else "omission"


def find_words(text: str, words: str, near: int) -> Span | None:
    """Find the words however they are spaced. If they stand in several places, take the nearest."""
    if not words.split():
        return None
    places = (found.span() for found in re.finditer(r"\s+".join(map(re.escape, words.split())), text))
    return min(places, key=lambda span: abs(span[0] - near), default=None)


def overlaps(first: Span, second: Span) -> bool:
    return first[0] < second[1] and second[0] < first[1]


def was_looked_for(kind: str, judged: JudgedNote, measures: Mapping[str, Measure]) -> bool:
    """Tell whether the judge gave every verdict that could have found such a fault in this note."""
    by_measure = judged.by_measure()
    names = [name for name in by_measure if measures[name].grades_harm]
    return any(
        name not in judged.note.errors and all(own.verdict is not None for own in by_measure[name])
        for name in names
        if measures[name].checks_claims == (kind == "error")
    )


def none_of(judged: JudgedNote) -> str:
    """Return the `same_as` of a mark that is none of these findings. It does not hold for another judge's."""
    return f"{NONE} {digest(sorted(own.item_id for own in judged.verdicts if own.passed is False), length=8)}"


def judges_finding(
    kind: str, span: Span, judged: JudgedNote, measures: Mapping[str, Measure], same_as: str = ""
) -> VerdictRecord | None:
    """Return the failed item that the rater named, or else the one that is about these words."""
    if same_as in (NONE, none_of(judged)):
        return None
    failed = [own for own in judged.verdicts if own.passed is False]
    named = next((own for own in failed if own.item_id == same_as), None)
    return named or item_about(kind, span, judged, measures, failed)


def item_about(
    kind: str, span: Span, judged: JudgedNote, measures: Mapping[str, Measure], among: Sequence[VerdictRecord]
) -> VerdictRecord | None:
    """Return the item that is about these words, the major one if there are several."""
    words = terms_in(text_marked(judged.note, kind)[slice(*span)])
    items = list(_items_of_kind(kind, judged, measures))
    # A sentence holds several facts, and the marked words may be those of one that passed.
    passed = [terms_in(own.item) & words for own in items if own.passed and overlaps(own.note_span or (0, 0), span)]

    def is_about(record: VerdictRecord) -> bool:
        own = terms_in(record.item)
        if not (places := _places(kind, record)):
            return 2 * len(own & words) > len(own) and (kind == "error" or _is_said_at(span, record, judged.note))
        touched = [place for place in places if overlaps(place, span)]
        is_most_of_it = any(2 * (min(end, span[1]) - max(start, span[0])) > end - start for start, end in touched)
        has_its_words = bool(own & words) and not any(own & words < other for other in passed)
        return is_most_of_it or (bool(touched) and (has_its_words or not words))

    found = [own for own in items if own in among and is_about(own)]
    return max(found, key=lambda own: (own.severity == "major", len(terms_in(own.item) & words)), default=None)


def _is_said_at(span: Span, record: VerdictRecord, note: NoteRecord) -> bool:
    said = closest_segment(record.item, transcript_segments(note.transcript))
    return said is not None and overlaps((said.start, said.end), span)


def _items_of_kind(kind: str, judged: JudgedNote, measures: Mapping[str, Measure]) -> Iterator[VerdictRecord]:
    for record in judged.verdicts:
        measure = measures[record.measure]
        if measure.grades_harm and record.origin != Origin.RATED and kind_of(measure, record) == kind:
            yield record


def _places(kind: str, record: VerdictRecord) -> list[Span]:
    if kind == "error" and record.note_span:
        return [record.note_span]
    return [(quote.start, quote.end) for quote in record.evidence if quote.source == MARKED_TEXTS[kind]]
