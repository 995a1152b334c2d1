"""Read checklists as clinicians write them, with headings, and details that are starred or indented under an item."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from clinjudge.rubrics.answers import tidy
from clinjudge.text.headings import BODY_SYSTEMS, SOAP_LETTERS, known_section
from clinjudge.text.titles import is_generic_heading

# "> 3 days" and "- ve" open with a sign, and not with a bullet.
_LEAD = re.compile(r"([ \t\xa0\u3000]*+)((?:\*++|[•◦·▪↳→]|(?:[-–—]++|>++(?!\s*\d))(?=\s|[^\W\d]{3})(?! ?ve\b))?)\s*+")
_LIST_MARK = re.compile(r"(?:\(?\d{1,3}[.)] |\d{1,3}、|\(?[a-z]\) |\[[ xX]?\] ?|[☐☑☒□] ?)+(?=\S)")
_LETTER_MARK = re.compile(r"[a-z]\. (?=\S)")
_MARKDOWN_HEADING = re.compile(r"#++ (.+)|\*\*([^*]+)\*\*:?")
_NUMBER_AND_UNIT = re.compile(r"(?<=\d)(?=(?:min(?:ute)?|hour|day|week|month|year|time)s?\b)", re.I)
_INTRODUCTION = re.compile(r"\bintro(?:duction)?$", re.I)
_DENYING = re.compile(
    r"(?:(?:the )?(?:patient|pt) )?(?:denies|denied)|no|nil|absent|negative(?: for)?|"
    r"(?:(?:pertinent|relevant|important|key) )?negatives",
    re.I,
)
_FORBIDDING = re.compile(r"(?:(?:the )?note )?(?:must|should|do|does) ?(?:not|n['’]t)(?: \w+)?", re.I)
_IS_A_DENIAL = re.compile(r"(?:no|nil|not|non|never|denies|negative|absent)\b", re.I)
_MAIN_PARTS = {*SOAP_LETTERS.values(), "Assessment and plan", "Physical exam", "History of present illness"}
_MOST_ARE_MARKED = 0.6


@dataclass(frozen=True)
class Line:
    text: str
    marked: bool
    """It has an importance or an expected answer."""


@dataclass(frozen=True)
class Entry:
    index: int
    text: str
    parents: tuple["Entry", ...]
    section: str | None
    left_out: bool = False
    """It is unmarked where that means a heading, though it does not look like one."""
    forbidden: bool = False
    """It stands under a heading such as "Must not mention"."""


class _ParsedLine(NamedTuple):
    depth: int
    text: str
    markdown: bool
    """Markdown sets it as a heading."""

    @property
    def title(self) -> str:
        return self.text.rstrip(":： ")

    @property
    def is_generic(self) -> bool:
        title = self.title
        return (is_generic_heading(title) and not BODY_SYSTEMS.fullmatch(title)) or bool(_INTRODUCTION.search(title))


def read_outline(lines: Sequence[Line], *, unmarked_are_headings: bool) -> Iterator[Entry]:
    """Yield the items among one encounter's lines."""
    lettered = any(line.text.lstrip().startswith("a. ") for line in lines)  # or else "e. coli" would lose its "e"
    parsed = [_parse(line.text, lettered) for line in lines]
    marks_most = sum(line.marked for line in lines) >= _MOST_ARE_MARKED * len(lines)
    section, above = None, list[tuple[int, Entry]]()
    negating, negated_depth = "", 0  # a heading that turns its items round, and how deep they stand
    for index, (line, own) in enumerate(zip(lines, parsed, strict=True)):
        if not re.search(r"[^\W_]", own.text):
            continue
        following = parsed[index + 1] if index + 1 < len(lines) else None
        has_details = following is not None and following.depth > own.depth
        unmarked = not line.marked and (marks_most or (unmarked_are_headings and not own.depth))
        in_capitals = own.title.isupper() and (own.is_generic or (marks_most and " " in own.title))
        leads_on = has_details or (unmarked and not own.depth) or _opens_a_part(own, following)
        stands_out = own.markdown or own.title != own.text or in_capitals or (own.is_generic and leads_on)
        is_heading = not line.marked and following is not None and not own.text.endswith("?") and stands_out
        above = [(level, entry) for level, entry in above if level < own.depth]
        negating = negating if own.depth >= negated_depth else ""
        if following and not line.marked and not above and _negates_its_items(own):
            negating, negated_depth = own.title, following.depth
        elif is_heading and (own.is_generic or in_capitals or not has_details):
            section = known_section(own.title) or (own.title.capitalize() if own.title.isupper() else own.title)
            above, negating = [], ""
        else:
            text = own.title if has_details else own.text
            text = f"No {text}" if _DENYING.fullmatch(negating) and not (above or _IS_A_DENIAL.match(text)) else text
            left_out = unmarked_are_headings and unmarked and not is_heading
            negating = "" if left_out else negating
            forbidden = _FORBIDDING.fullmatch(negating) is not None
            above.append((own.depth, Entry(index, text, tuple(e for _, e in above), section, left_out, forbidden)))
            if not is_heading:
                yield above[-1][1]


def depth_of(line: str) -> int:
    """A line is a detail of the nearest one above it that is less deep."""
    return _parse(line, False).depth


def _opens_a_part(own: _ParsedLine, following: _ParsedLine | None) -> bool:
    """A bare "Plan" heads the item after it. Among other titles, it asks for a plan."""
    return known_section(own.title) in _MAIN_PARTS and following is not None and not following.is_generic


def _negates_its_items(own: _ParsedLine) -> bool:
    is_set_apart = own.title != own.text or own.title.casefold() not in ("no", "nil", "absent", "negative")
    return is_set_apart and bool(_DENYING.fullmatch(own.title) or _FORBIDDING.fullmatch(own.title))


def _parse(line: str, lettered: bool) -> _ParsedLine:
    if markdown := _MARKDOWN_HEADING.fullmatch(line.strip()):
        return _ParsedLine(0, tidy(markdown[1] or markdown[2]), True)
    lead = _LEAD.match(line)
    assert lead is not None
    indent = len(lead[1].replace("\u3000", "  ").expandtabs(4)) // 2  # one space is a slip of the hand
    text = tidy(line[lead.end() :])
    if mark := _LIST_MARK.match(text) or (_LETTER_MARK.match(text) if lettered else None):
        text = text[mark.end() :]
    depth = 2 * indent + len(lead[2])
    return _ParsedLine(depth, _NUMBER_AND_UNIT.sub(" ", text) if depth else text, False)
