"""Cuts a note into sentences that know their section and topic."""

import re
from collections.abc import Iterator
from itertools import pairwise

from clinjudge.text.headings import ASSESSMENT_SECTIONS, BODY_SYSTEMS, PLAN_SECTIONS, UNTITLED, claims_nothing
from clinjudge.text.numerals import DOSE_UNITS
from clinjudge.text.sections import Section, find_sections, has_words
from clinjudge.text.segment import Segment
from clinjudge.text.sentences import Span, bounded_spans, line_spans, sentence_spans, trim

_MAX_WORDS = 90
_WRAPPED_LINE_LENGTH = 55

_BULLET = re.compile(r"\s*+(?:[-–—•●▪◦·*+](?=\s)|[•●▪]|\(?\d{1,2}[.)](?=\s)|#\d{0,2}[.)]?(?=\s)|#{2,6})")
# Generators that lose their line breaks leave "... daily. - Asthma: ..." and "... clear Heart: ...".
_INLINE_ITEM = re.compile(
    r"(?<=[.:;] )[-*] |(?<=  )[-*] |(?<= )[•●] ?|(?:(?<=[.:;] )|(?<=  ))\d{1,2}[.)] {1,3}(?=[A-Z][A-Za-z])"
    rf"|(?<=[\w%)] )(?=\**[A-Z])(?=\**(?i:{BODY_SYSTEMS.pattern}):)"
)
_DASHED_ITEM = re.compile(r"(?<= )- (?=[A-Z])")
_LEADING_MARKUP = re.compile(r"(?:[\s:#]|>(?!=?\s?\d)|\*{2,}(?=\s|:)|`{3}\w*)*+")
_TITLE_TEXT = re.compile(r"[^\W_](?:.*[\w)])?")
_TABLE_RULE = re.compile(r"[ \t]*+\r?\n[ \t]*+\|?[ :]*+-{2}")
LABEL = re.compile(r"[*_]{0,2}([^\W\d_][^:.!?\n]{0,60}?)[*_]{0,2}:[*_]{0,2}(?=\s|$)")

HIGH_RISK = re.compile(rf"allerg|\d\s?{DOSE_UNITS}\b|\b(?:left|right)\b", re.I)
"""An allergy, a dose or a side: where a mistake does the most harm."""

_DOCUMENT = r"(?:(?:clinical|soap|medical|progress|visit|consultation) )*(?:note|summary|documentation)"
_CHATTER = re.compile(
    r"[\W_]{0,6}(?:"
    r"(?:sure|certainly|of course|absolutely)(?: thing)?(?:, i(?: can|['’]d be (?:happy|glad) to) help.{0,30})?[!.]$"
    r"|would you like me to\b.{0,120}\?$|i['’]m sorry, but i (?:can['’]t|cannot) (?:help|assist)\b.{0,80}$"
    rf"|(?:(?:sure|certainly|of course|okay)\W+)?(?:here(?:['’]s| is)|below is|the following is)\b[^:]{{0,60}}?"
    rf"\b{_DOCUMENT}\b[^:]{{0,120}}(?::|$)"
    rf"|(?:based on the (?:\w+ ){{0,2}}(?:transcript|conversation|dialogue)\b[^:]{{0,60}}?\b{_DOCUMENT})[^:]{{0,40}}:"
    rf"|(?:an? )?(?:possible|sample|draft|suggested) {_DOCUMENT}(?: is| could be| would be)?[*_]{{0,2}}:"
    r"|(?:please )?let me know if you(?: need| would like|['’]d like| want)\b.{0,60}"
    r"\b(?:changes?|edits?|revisions?|adjust\w*|modif\w+|version|anything else|format\w*)\b.{0,40}$"
    r"|i hope (?:this|that) helps.{0,40}$|as an ai\b.{0,200}$"
    r")[*_]{0,2}",
    re.I,
)
_TITLE = re.compile(rf"[\W_]{{0,6}}(?:{_DOCUMENT}[\s#*_:.]*+(?:$|(?<=: )))", re.I)


def note_segments(note: str, source: str = "note") -> list[Segment]:
    """The sentences that say something, without headings, list marks or a chat model's remarks."""
    segments = []
    for section in find_sections(note):
        block_topic = columns = None
        if section.level and not claims_nothing(section.name):
            title = _TITLE_TEXT.search(note, section.heading_start, section.start)
            segments += [Segment(source, *title.span(), title.group(), section=section.name)] if title else []
        for item, listed, after_gap in _items(note, section):
            spans = [span for sentence in _sentences(note, item) if (span := _without_chatter(note, sentence, section))]
            if note.startswith("|", item[0]):
                if _TABLE_RULE.match(note, item[1]):
                    columns = note[slice(*item)].strip("| ")
                else:
                    segments += [
                        Segment(source, *s, note[slice(*s)], section=section.name, topic=columns) for s in spans
                    ]
                continue
            label = LABEL.match(note, *spans[0]) if spans else None
            if (label and not has_words(note, label.end(), item[1])) or _is_subheading(note, item):
                # "Left knee:" on a line of its own holds for the lines below it.
                block_topic = note[slice(*item)].strip("*_:# ")
                if section.name not in ASSESSMENT_SECTIONS and _is_mere_label(block_topic):
                    continue
                segments += [Segment(source, *span, note[slice(*span)], section=section.name) for span in spans]
                continue
            if after_gap and not listed and segments and segments[-1].topic == block_topic:
                block_topic = None
            topic = block_topic
            for start, end in spans:
                own_label = LABEL.match(note, start, end)
                inherited = block_topic if own_label else topic
                segments.append(Segment(source, start, end, note[start:end], section=section.name, topic=inherited))
                topic = (own_label[1] if _is_name(own_label[1]) else block_topic) if own_label else topic
    return segments


def chatter_spans(note: str) -> list[Span]:
    """Where a chat model speaks to its user: "Sure! Here is the note:"."""
    sentences = (
        s for section in find_sections(note) for item in _items(note, section) for s in _sentences(note, item[0])
    )
    return [match.span() for sentence in sentences if (match := _CHATTER.match(note, *sentence))]


def _is_name(label: str) -> bool:
    """ "Left knee:" names what follows, while "Her vital signs are:" only opens its own sentence."""
    return len(label.split()) <= 5 and not re.search(
        r"\b(?:is|are|was|were|has|have|includes?|shows?|reports)\b", label
    )


def _is_mere_label(title: str) -> bool:
    """ "Left knee exam:" and "Denies:" say nothing until the lines below them."""
    return claims_nothing(title) or bool(
        re.search(r"(?i)(?:exam|examination|denies|reports|(?:positive|negative) for)$", title)
    )


def _is_subheading(note: str, item: Span) -> bool:
    text = note[slice(*item)]
    return bool(BODY_SYSTEMS.fullmatch(text) or re.fullmatch(r"\*\*[^*.]{1,60}\*\*", text))


def _items(note: str, section: Section) -> Iterator[tuple[Span, bool, bool]]:
    """Each paragraph or list item: its span, whether it has a list mark, and whether a blank line precedes it."""
    previous_end = section.start
    # Beside "+ cough", "- fever" is a denial and no list mark. A plan lists no findings.
    signed = section.name not in PLAN_SECTIONS and all(
        re.compile(rf"^{sign} ", re.M).search(note, section.start, section.end) for sign in (r"\+", "-")
    )
    for start, end in _unwrapped_lines(note, section):
        after_gap, previous_end = note.count("\n", previous_end, start) > 1, end
        lead = _LEADING_MARKUP.match(note, start, end)
        start = lead.end() if lead else start
        marks = list(_INLINE_ITEM.finditer(note, start, end))
        if note.startswith("- ", start):
            marks += _DASHED_ITEM.finditer(note, start, end)
        cuts = sorted({start, *(mark.start() for mark in marks if not _is_value(note, mark, start)), end})
        for left, right in pairwise(cuts):
            bullet = None if signed and note[left : left + 2] in ("+ ", "- ") else _BULLET.match(note, left, right)
            span = trim(note, bullet.end() if bullet else left, right)
            if has_words(note, *span):
                yield span, bullet is not None, after_gap
                after_gap = False


def _is_value(note: str, mark: re.Match[str], line_start: int) -> bool:
    """In "Pain score: 7. Sleeps well" the number is a finding, and in "Left Ear:" the side belongs to the label."""
    before = note[max(line_start, mark.start() - 12) : mark.start()]
    if mark.group()[:1].isdigit():
        return before.endswith(": ") and not re.match(
            r"1[.)] .{0,400}? 2[.)] ", note[mark.start() : mark.start() + 420]
        )
    return not mark.group() and re.search(r"(?i:\b(?:left|right|both|and|the|of|upper|lower)) $", before) is not None


def _unwrapped_lines(note: str, section: Section) -> list[Span]:
    """Lines, with those that a fixed page width broke in mid-sentence joined again."""
    lines: list[Span] = []
    last = ""
    for start, end in line_spans(note, section.start, section.end):
        line = note[start:end].strip()
        adjacent = bool(lines) and note.count("\n", lines[-1][1], start) == 1
        dangling = re.search(r"(?:,|\b(?:and|or|of|the|to|with|for|an?|no|denies|any))$", last[-10:]) is not None
        wrapped = (
            len(last) >= _WRAPPED_LINE_LENGTH and last[-1] not in ".!?:" and (line[0].islower() or line[0].isdigit())
        )
        listed = _BULLET.match(line) and not (last.endswith((" to", " of")) and line[0].isdigit() and line[:2] != "1.")
        if adjacent and (dangling or wrapped) and not listed and not LABEL.match(line):
            start = lines.pop()[0]
        lines.append((start, end))
        last = line
    return lines


def _sentences(note: str, item: Span) -> list[Span]:
    return [span for sentence in sentence_spans(note, *item) for span in bounded_spans(note, sentence, _MAX_WORDS)]


def _without_chatter(note: str, span: Span, section: Section) -> Span | None:
    remark = _CHATTER.match(note, *span) or (_TITLE.match(note, *span) if section.name == UNTITLED else None)
    start, end = trim(note, remark.end() if remark else span[0], span[1])
    return (start, end) if has_words(note, start, end) else None
