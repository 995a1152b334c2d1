"""Reads the time and the speaker that open a line of a transcript."""

import re
from typing import NamedTuple

_CLOCK = r"(?:\d{1,2}:)?\d{1,3}:\d\d(?:[.,]\d{1,3})?"
_SECONDS = r"\d{1,5}(?:\.\d{1,6})? ?s"
_UNTIL = r" {0,2}(?:--?>|[-–—→,]|to) {0,2}"
_DECIMAL = r"\d{1,5}\.\d{1,6}"
_SPAN = rf"(?:{_CLOCK}|{_SECONDS})(?:{_UNTIL}(?:{_CLOCK}|{_SECONDS}))?"
STAMP = re.compile(rf"\[ ?(?:{_SPAN}|{_DECIMAL}{_UNTIL}{_DECIMAL} ?s?|{_CLOCK} ?[AP]M) ?\]")
"""In square brackets it is a time stamp wherever it stands."""
_BRACKETED = rf"(?:{STAMP.pattern}|\((?:{_SPAN}|{_DECIMAL}{_UNTIL}{_DECIMAL})\))"
_BARE = rf"{_SPAN}(?: ?[AP]M)?"
_NAME = r"[^\W\d_a-z][\w.'’-]{0,24}+(?:,? [^\Wa-z][\w.'’-]{0,24}+){0,3}?(?: \([^()\d]{1,30}\))?|[a-z]{2,12}_?\d{0,2}"
_BETWEEN = r"[ *]{0,2}[|\t] {0,2}"
_TIME_FIRST = re.compile(
    rf"[\s|*]*+(?:\d{{1,5}}[.)]\s++)?(?:(?P<time>{_BRACKETED})|"
    # Without brackets, "10:30 works for me" is speech.
    rf"(?P<bare>{_BARE})(?:(?:{_BETWEEN}{_BARE})?{_BETWEEN}(?P<name>{_NAME}):?{_BETWEEN}|"
    rf"(?=\s*+(?:[-–|] )?(?:\S{{1,20}}|{_NAME}):(?!\d)|\s*+\[|\s*+$|\t)|(?<=:\d\d:\d\d)\s|(?<=\d\ds)\s))"
    r"\*{0,2}\s*+(?:[-–|:] )?"
)
_NAME_FIRST = re.compile(
    rf"[\s|*#]*+(?:\[(?P<tag>[^\[\]\d][^\[\]]{{0,59}})\]|(?P<name>{_NAME}))[*:]{{0,3}}"
    rf"(?:\s*+(?P<time>{_BRACKETED})|(?:\s++(?:[-–|•] )?|{_BETWEEN})(?P<bare>{_BARE})(?=[*\s]*+$|:\s|{_BETWEEN}))"
    rf"[*:]{{0,3}}(?:{_BETWEEN})?\s*+"
)
_FIRST_TIME = re.compile(rf"{_CLOCK}|\d+(?:\.\d+)?")


class Head(NamedTuple):
    end: int
    seconds: float
    speaker: str | None
    is_sure: bool
    """Otherwise it is a head only if other lines have one too: "Monday 10:30" may be an answer."""


def turn_head(text: str, start: int, end: int) -> Head | None:
    if not (found := _TIME_FIRST.match(text, start, end) or _NAME_FIRST.match(text, start, end)):
        return None
    stamp, fields = found["time"] or found["bare"], found.groupdict()
    first = _FIRST_TIME.search(stamp)
    parts = first[0].replace(",", ".").split(":") if first else []
    seconds = sum(float(part) * 60**place for place, part in enumerate(reversed(parts)))
    is_alone = not text[found.end() : end].strip()
    is_sure = bool(fields.get("tag") or (found["time"] and not fields["name"]) or not (is_alone or fields["name"]))
    return Head(found.end(), round(seconds, 3), fields.get("tag") or fields["name"], is_sure)
