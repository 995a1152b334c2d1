"""Finds a note's sections.

A line taken for a heading is never checked as a fact, so doubtful lines ("NKDA", "LISINOPRIL") stay text.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from clinjudge.text.headings import (
    BODY_SYSTEMS,
    PLAN_SECTIONS,
    SOAP_LETTERS,
    SUBSECTIONS,
    UNTITLED,
    claims_nothing,
    known_section,
)
from clinjudge.text.sentences import line_spans

_TITLE = r"[^\W\d_][\w /&,'’()-]{0,59}?"
_LINE_HEADING = re.compile(
    rf"[ \t]{{0,8}}(?P<hashes>#{{1,6}})?[ \t]{{0,4}}(?P<bold>\*\*|__|[\[<])?"
    rf"(?:(?:\d{{1,2}}|[IVX]{{1,4}})[.)] )?\*{{0,2}}"
    rf"(?P<title>{_TITLE})[*_\]>]{{0,2}}"
    r"(?:[ \t]{0,4}(?P<colon>[:：]|(?<= )[-–—](?= )|(?<=[A-Z][CHx])\.(?= ))[*_]{0,2}|[ \t#]*+$)"
)
_INLINE_HEADING = re.compile(r"(?<![\w/&-])(?:#{1,6} )?\*{0,2}([A-Z][A-Za-z /&-]{0,40})\*{0,2}:\*{0,2}")
# "P: 72" is a pulse, and "hepatitis A: negative" is no assessment.
_SOAP_LETTER = re.compile(
    r"(?:^[ \t]{0,8}(?:#{1,6} )?|(?<=[.;!?] )|(?<=  ))[*(\[]{0,2}(?P<letter>[SOAP])\*{0,2}"
    r"(?:[:)\]]|\.(?= )| [-–—](?= )|[ \t\r]*+$)[*:]{0,3}(?! ?\d{2,3}\b(?![- ](?:y|mg|hour|hr|day|week)))",
    re.M,
)
_WORD_CHARACTER = re.compile(r"[^\W_]")


@dataclass(frozen=True, slots=True)
class Section:
    name: str
    heading_start: int
    start: int
    """Where the heading ends and the body begins."""
    end: int
    level: int = 0
    """The depth of a Markdown heading."""


@dataclass(frozen=True, slots=True)
class _Heading:
    title: str
    known: str | None
    start: int
    end: int
    level: int = 0
    alone: bool = False
    marked: bool = False

    @property
    def style(self) -> tuple[int, bool, bool]:
        return self.level, self.title.isupper(), self.alone


def find_sections(note: str) -> list[Section]:
    """Sections that cover the note in order. Text before the first heading, or without any, is `Note`."""
    candidates = sorted([*_soap_letters(note), *_candidates(note)], key=lambda h: (h.start, h.known is None))
    headings: list[_Heading] = []
    for heading in candidates:
        current = headings[-1] if headings else None
        if (current is None or heading.start >= current.end) and _opens_section(heading, current):
            headings.append(heading)
    ends = [*(heading.start for heading in headings), len(note)]
    sections = [Section(UNTITLED, 0, 0, ends[0])] if not headings or note[: ends[0]].strip() else []
    for heading, end in zip(headings, ends[1:], strict=True):
        name = heading.known or (heading.title.capitalize() if heading.title.isupper() else heading.title)
        sections.append(Section(name, heading.start, heading.end, end, heading.level))
    return sections


def has_words(note: str, start: int, end: int) -> bool:
    return _WORD_CHARACTER.search(note, start, end) is not None


def _candidates(note: str) -> Iterator[_Heading]:
    for start, end in line_spans(note):
        if line := _LINE_HEADING.match(note, start, end):
            title, alone = line["title"].strip(), not has_words(note, line.end(), end)
            underlined = alone and re.match(r"\r?\n(?:={3}|-{3})", note[end : end + 5]) is not None
            marked = bool(line["hashes"]) or underlined or (alone and line["bold"] in ("**", "__"))
            known = known_section(title)
            # Alone and in lower case, a word such as "history" is more likely the end of a wrapped line.
            if (known and (line["colon"] or not title.islower())) or marked or title.isupper() or alone:
                known = known if line["colon"] or marked or not title.islower() else None
                yield _Heading(title, known, start, line.end(), len(line["hashes"] or ""), alone, marked)
        for inline in _INLINE_HEADING.finditer(note, start, end) if ":" in note[start:end] else ():
            if heading := _inline_heading(note, inline, start):
                yield heading


def _inline_heading(note: str, match: re.Match[str], line_start: int) -> _Heading | None:
    """A known heading in the middle of a line: in capitals anywhere, otherwise only after a sentence."""
    for word in re.finditer(r"\b[A-Z]", match[1]):
        title = match[1][word.start() :]
        start = match.start(1) + word.start() if word.start() else match.start()
        before = note[max(line_start, start - 12) : start]
        after_sentence = re.search(r"\w\w[.!?:] +$|\w  +$", before) is not None
        shouted = title.isupper() and len(title) > 2 and re.search(r"\w", before) is not None
        # In "NO KNOWN ALLERGIES:" and "NSAID ALLERGY:" the words before are a part of the label.
        shouted = shouted and not re.search(r"\b[A-Z]{2,} $", before)
        if (known := known_section(title)) and (after_sentence or shouted):
            return _Heading(title, known, start, match.end())
    return None


def _soap_letters(note: str) -> list[_Heading]:
    """Single letters count only when they come in SOAP order, since "A." and "P:" have other uses."""
    found: list[re.Match[str]] = []
    for match in _SOAP_LETTER.finditer(note):
        if not found or "SOAP".index(match["letter"]) > "SOAP".index(found[-1]["letter"]):
            found.append(match)
    dotted = any(match.group().endswith(".") for match in found)  # "S. aureus", "P. aeruginosa"
    if len(found) < (3 if dotted else 2) and not (found and found[0].group().strip() == "S:"):
        return []
    return [_Heading(m["letter"], SOAP_LETTERS[m["letter"]], m.start(), m.end()) for m in found]


def _opens_section(heading: _Heading, current: _Heading | None) -> bool:
    parent = current.known if current else None
    if heading.known:
        # "Medications:" inside a plan is a part of the plan, unless it is set like the plan's own heading.
        inside = parent in PLAN_SECTIONS | {"Physical exam"} and heading.known in SUBSECTIONS.get(parent or "", ())
        return not (current and inside and heading.known != "Plan" and heading.style != current.style)
    if BODY_SYSTEMS.fullmatch(heading.title):
        return False
    if heading.level and (current is None or heading.level <= current.level):
        return True  # its title is checked too, if it claims anything
    if not claims_nothing(heading.title) or not (heading.marked or heading.title.isupper()):
        return False
    return heading.alone or parent not in PLAN_SECTIONS or (current is not None and heading.style == current.style)
