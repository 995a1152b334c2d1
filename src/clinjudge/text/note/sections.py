"""Finds a note's sections.

A line taken for a heading is never checked as a fact, so doubtful lines ("NKDA", "LISINOPRIL") stay text.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from clinjudge.text.headings import (
    ASSESSMENT_SECTIONS,
    BODY_SYSTEMS,
    PLAN_SECTIONS,
    SOAP_LETTERS,
    SUBSECTIONS,
    UNTITLED,
    known_section,
)
from clinjudge.text.note.blocks import section_blocks
from clinjudge.text.note.marks import BOX
from clinjudge.text.note.markup import has_words
from clinjudge.text.note.structure import Block, Section
from clinjudge.text.sentences import trim
from clinjudge.text.titles import names_a_category, names_a_part

_TITLE = r"[^\W\d_][\w /&,'’()-]{0,59}?"
_ORNAMENT = r"(?:[=~*_-]{2,}+ ?|[\U0001f300-\U0001faff⚕⚠]\ufe0f? ?)"
_LINE_HEADING = re.compile(
    rf"(?:#{{1,6}}[ \t]{{0,4}})?(?P<bold>{_ORNAMENT}{{1,2}}|[\[<])?(?:(?:\d{{1,2}}|[IVX]{{1,4}})[.)] )?\*{{0,2}}"
    rf"(?P<title>{_TITLE})[*_\]>]{{0,3}}"
    r"(?:[ \t]{0,4}(?P<colon>[:：]|(?<= )[-–—](?= )|(?<=[A-Z][CHx])\.(?= ))[*_]{0,2}|[ \t#]*+(?:[=~*-]{2,}+)?$)"
)
_INLINE_HEADING = re.compile(r"(?<![\w/&-])(?:#{1,6} )?\*{0,2}([A-Z][A-Za-z /&-]{0,40})\*{0,2}:\*{0,2}")
# "P: 72" is a pulse, and "hepatitis A: negative" is no assessment.
_SOAP_LETTER = re.compile(
    r"(?:^[ \t]{0,8}(?:#{1,6} )?|(?<=[.;!?] )|(?<=  ))[*(\[]{0,2}(?P<letter>[SOAP])\*{0,2}"
    r"(?:[:)\]]|\.(?= )| [-–—](?= )|[ \t\r]*+$)[*:]{0,3}(?! ?\d{2,3}\b(?![- ](?:y|mg|hour|hr|day|week)))",
    re.M,
)
_UNDERLINE = re.compile(r" *+\n[ \t]*+([-=~]{3,}+) *+$", re.M)
_ONE_LINERS = ("Allergies", "Medications")
_VALUE_THEN_PROSE = re.compile(r"[^\n\w]*+\w[^\n]*+(?<![:,])\n *+\n\s*+(?=[^\W\d])")
_YES = re.compile(r"(?i)\byes\b")
_LISTS = {"Chief complaint", "Past medical history", "Social history"}
"""In these sections a bare line, such as "Travel" or "Medication review", is often an item."""
_MAY_BE_ORDERED = {"Results", "Procedures", "Immunizations", "Follow-up", "Physical exam", "Instructions"}


@dataclass(frozen=True, slots=True)
class _Heading:
    title: str
    known: str | None
    start: int
    end: int
    level: int = 0
    alone: bool = False
    marked: bool = False
    is_bare: bool = False
    """It is set as a line of text would be."""
    is_listed: bool = False

    @property
    def style(self) -> tuple[int, bool, bool]:
        return self.level, self.title.isupper(), self.alone


def find_sections(text: str, lines: Sequence[Block]) -> list[Section]:
    """Return sections that cover the note in order. Text before the first heading, or without any, is `Note`."""
    headings = _headings(text, lines)
    ends = [*(heading.start for heading in headings), len(text)]
    sections = [Section(UNTITLED, 0, 0, ends[0])] if not headings or text[: ends[0]].strip() else []
    for heading, end in zip(headings, ends[1:], strict=True):
        name = heading.known or (heading.title.capitalize() if heading.title.isupper() else heading.title)
        sections.append(Section(name, heading.start, heading.end, end, heading.level))
    names_before = [UNTITLED, *(section.name for section in sections)]
    sections = [
        own for pair in zip(sections, names_before, strict=False) for own in _split_after_one_liner(text, *pair)
    ]
    line_ends = [line.end for line in lines]
    for at, section in enumerate(sections):
        own = lines[bisect_right(line_ends, section.start) : bisect_right(line_ends, section.end) + 1]
        within = [cut for line in own if (cut := _clip_to_section(text, line, section))]
        blocks = section_blocks(text, within, lists_findings=section.name not in PLAN_SECTIONS)
        sections[at] = replace(section, blocks=tuple(block for block in blocks if block.start < block.end))
    return sections


def _split_after_one_liner(text: str, section: Section, name_before: str) -> Iterator[Section]:
    """End a section such as "Allergies: none" at the blank line below it, or all that follows would be an allergy."""
    line = _VALUE_THEN_PROSE.match(text, section.start, section.end) if section.name in _ONE_LINERS else None
    if line and not section.level:
        yield replace(section, end=line.end())
        yield Section(UNTITLED if name_before in _ONE_LINERS else name_before, line.end(), line.end(), section.end)
    else:
        yield section


def _clip_to_section(text: str, line: Block, section: Section) -> Block | None:
    if line.rows:
        return line if section.start <= line.start < section.end else None
    start, end = trim(text, max(line.start, section.start), min(line.end, section.end))
    if start >= end or not text[start:end].strip("-=~_*#:─━═ "):
        return None
    return replace(line, end=end) if start == line.start else Block(start, end)


def _headings(text: str, lines: Sequence[Block]) -> list[_Heading]:
    candidates = _soap_letters(text, [line for line in lines if not line.rows])
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        candidates += [] if line.rows else _candidates(text, line, following)
    candidates.sort(key=lambda own: (own.start, own.known is None))
    headings: list[_Heading] = []
    for at, heading in enumerate(candidates):
        current = headings[-1] if headings else None
        if current and heading.start < current.end:
            continue
        if heading.is_bare:
            # A bare line heads nothing if it is all that stands under a heading, as "Follow-up" under "CC:" is.
            below = next((own for own in candidates[at + 1 : at + 4] if own.start >= heading.end), None)
            is_empty = not has_words(text, heading.end, below.start if below else None)
            is_first_line = current is not None and not has_words(text, current.end, heading.start)
            if is_empty and (not heading.known or (is_first_line and current and current.known == "Chief complaint")):
                continue
        if _opens_section(heading, current):
            headings.append(heading)
    return headings


def _candidates(text: str, line: Block, following: Block | None) -> Iterator[_Heading]:
    may_head = (line.is_numbered or not line.mark) and line.depth <= bool(line.mark)
    if found := may_head and _LINE_HEADING.match(text, line.start, line.end):
        title, alone = found["title"].strip(), not has_words(text, found.end(), line.end)
        underline = _UNDERLINE.match(text, line.end) if alone else None
        marked = bool(line.level or underline) or (alone and found["bold"] not in (None, "[", "<"))
        level = line.level or (2 if underline and abs(len(underline[1]) - len(title)) < 3 else 0)
        is_bare = not (found["colon"] or marked or title.isupper()) or (bool(line.mark) and alone and not marked)
        # In lower case, a bare word such as "history" is more likely the end of a wrapped line.
        is_set_off = not is_bare or not title.islower()
        # In "1. Imaging" above "2. Labs" nothing stands under the word, so it is an item.
        is_an_item = line.mark and alone and (following is None or _style(following) == _style(line))
        # In "Allergies: ☐ Yes ☒ No" the word is a question's label.
        is_asked = not alone and BOX.search(text, found.end(), line.end) and _YES.search(text, found.end(), line.end)
        if is_set_off and not is_an_item and not is_asked:
            start, known = line.mark_start, known_section(title)
            yield _Heading(title, known, start, found.end(), level, alone, marked, is_bare, bool(line.mark))
    for inline in _INLINE_HEADING.finditer(text, line.start, line.end) if ":" in text[line.start : line.end] else ():
        if heading := _inline_heading(text, inline, line.start):
            yield heading


def _style(line: Block) -> str:
    return re.sub(r"\w+", "1", line.mark)


def _inline_heading(note: str, match: re.Match[str], line_start: int) -> _Heading | None:
    """Find a known heading in the middle of a line: in capitals anywhere, otherwise only after a sentence."""
    for word in re.finditer(r"\b[A-Z]", match[1]):
        title = match[1][word.start() :]
        start = match.start(1) + word.start() if word.start() else match.start()
        before = note[max(line_start, start - 12) : start]
        after_sentence = re.search(r"\w\w[.!?:] +$|\w  +$", before) is not None
        is_in_capitals = title.isupper() and len(title) > 2 and re.search(r"\w", before) is not None
        # In "NO KNOWN ALLERGIES:" and "NSAID ALLERGY:" the words before are a part of the label.
        is_in_capitals = is_in_capitals and not re.search(r"\b[A-Z]{2,} $", before)
        if (known := known_section(title)) and (after_sentence or is_in_capitals):
            return _Heading(title, known, start, match.end())
    return None


def _soap_letters(note: str, lines: Sequence[Block]) -> list[_Heading]:
    """Find single letters that head sections. They count only in SOAP order, since "A." and "P:" have other uses."""
    found: list[re.Match[str]] = []
    starts = [line.mark_start for line in lines]
    for match in _SOAP_LETTER.finditer(note):
        line = lines[bisect_right(starts, match.start("letter")) - 1] if lines else None
        if line is None or not line.start <= match.start("letter") < line.end:
            continue  # it is in a table, or it marks a list's item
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
        if parent in PLAN_SECTIONS and heading.known in _MAY_BE_ORDERED and current and not current.is_listed:
            is_like_the_plan = current.is_bare and heading.known == "Instructions"
            if heading.is_listed or (heading.is_bare and not is_like_the_plan):
                return False
        return not (current and inside and heading.known != "Plan" and heading.style != current.style)
    if BODY_SYSTEMS.fullmatch(heading.title):
        return False
    if heading.level and (current is None or heading.level <= current.level):
        return True  # its title is checked too, if it claims anything
    if not names_a_part(heading.title) or not (heading.marked or heading.title.isupper() or heading.is_bare):
        return False
    if heading.is_bare and (heading.is_listed or parent in PLAN_SECTIONS | ASSESSMENT_SECTIONS | _LISTS):
        return names_a_category(heading.title) and not heading.is_listed and current is not None and current.is_bare
    return parent not in PLAN_SECTIONS or (current is not None and heading.style == current.style)
