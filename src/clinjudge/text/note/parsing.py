"""Parses a note, and accounts for every character of it."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from clinjudge.text.note.claims import SectionReader
from clinjudge.text.note.frame import frame_parts
from clinjudge.text.note.lines import read_lines
from clinjudge.text.note.markup import blanked, has_words, visible
from clinjudge.text.note.sections import find_sections
from clinjudge.text.note.structure import ParsedNote, Part
from clinjudge.text.segment import Segment
from clinjudge.text.sentences import line_spans, trim

_READ_BY_A_RUBRIC = ("letterhead", "greeting", "signature", "stock phrase")


@lru_cache(maxsize=256)  # well over the notes that are judged at once, at a concurrency of 64
def parse_note(note: str, source: str = "note") -> ParsedNote:
    text, hidden = visible(note)
    frame = list(frame_parts(text))
    text = blanked(text, frame)
    sections = find_sections(text, read_lines(text))
    found = [own for section in sections for own in SectionReader(note, text, source, section).read()]
    marks = [
        Part(block.mark_start, block.mark_start + len(block.mark), "markup")
        for section in sections
        for block in section.blocks
        if block.mark and block.mark_start < block.start
    ]
    claims = [own for own in found if isinstance(own, Segment)]
    known = [*(Part(c.start, c.end, "claim") for c in claims), *(own for own in found if isinstance(own, Part))]
    parts = list(_covering_parts(text, [*known, *marks, *frame, *hidden]))
    # When in doubt it is a claim: words that nothing above has accounted for are judged.
    starts = {claim.start for claim in claims}
    others = []
    for start, end, kind in parts:
        if kind == "claim" and start not in starts:
            claims.append(Segment(source, start, end, note[start:end]))
        elif kind in _READ_BY_A_RUBRIC:
            others.append(Segment(source, start, end, note[start:end]))
    return ParsedNote(tuple(sections), _in_order(claims), _in_order(claims + others), tuple(parts))


def _in_order(segments: Sequence[Segment]) -> tuple[Segment, ...]:
    return tuple(sorted(segments, key=lambda segment: segment.start))


def _covering_parts(text: str, parts: Sequence[Part]) -> Iterator[Part]:
    """Yield parts that cover the text exactly once. A part within another, such as a tag in a claim, joins it."""
    at = 0
    for part in sorted(parts, key=lambda own: (own.start, own.kind != "claim")):
        if part.end > max(at, part.start):
            yield from _gap_parts(text, at, part.start)
            yield part._replace(start=max(at, part.start))
            at = part.end
    yield from _gap_parts(text, at, len(text))


def _gap_parts(text: str, start: int, end: int) -> Iterator[Part]:
    for line in line_spans(text, start, end) if has_words(text, start, end) else ():
        if has_words(text, *line):
            left, right = trim(text, *line)
            yield from [Part(start, left, "markup")] * (start < left)
            yield Part(left, right, "claim")
            start = right
    if start < end:
        yield Part(start, end, "markup")
