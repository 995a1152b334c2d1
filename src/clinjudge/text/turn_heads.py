"""Finds the time and the speaker that open the lines of a transcript, in the layouts of meeting and dictation tools."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from clinjudge.text.headings import BODY_SYSTEMS, known_section
from clinjudge.text.sentences import Span

_CLOCK = (
    r"(?:\d{1,4}[-/]\d\d?[-/]\d{1,4}(?:T|,? ))?(?:\d{1,2}:)?\d{1,3}:\d\d(?::\d\d|[.,]\d{1,6})?"
    r"(?:Z| ?[AP]M| [ap]\.m\.)?"
)
_SECONDS = r"\d{1,5}(?:\.\d{1,6})? ?s\b"
_IN_WORDS = r"(?:\d+ hours?,? )?(?:\d+ minutes?,? )?\d+ seconds?"
_UNTIL = r" {0,2}(?:--?>|[-–—→,]|to) {0,2}"
_DECIMAL = r"\d{1,5}\.\d{1,6}"
_SPAN = rf"(?:{_CLOCK}|{_SECONDS})(?:{_UNTIL}(?:{_CLOCK}|{_SECONDS}))?"
STAMP = re.compile(
    rf"\[ ?(?:(?:inaudible |crosstalk )?{_SPAN}|{_DECIMAL}{_UNTIL}{_DECIMAL} ?s?) ?\]|<\|{_DECIMAL}\|>|#{_CLOCK}-\d#"
)
"""This is a time stamp wherever it stands."""
_TIME = rf"(?P<sure>{STAMP.pattern})|(?P<likely>\((?:{_SPAN}|{_DECIMAL}{_UNTIL}{_DECIMAL})\)|@?{_SPAN}|{_IN_WORDS})"
_GAP = r"(?: *+[|\t] *+| ++[-–•] | {2,}+)"
_TIME_FIRST = re.compile(rf"[\s|*]*+(?:\d{{1,5}}[.)]\s++)?(?:{_TIME})\**+(?:{_GAP}{_CLOCK})?(?P<gap>{_GAP}|:?\s++|:?$)")
_NAME = r"(?!\d+[hm] )[^\s|*\[(][^\t|?!:*\[]{0,59}?"
_NAME_FIRST = re.compile(
    rf"[\s|*#]*+(?:\[(?P<tag>[^\[\]\d][^\[\]]{{0,59}})\]|(?P<name>{_NAME}))(?P<colon>\**+:)?\**+(?:{_GAP}|\s?)\*?(?<![\d:])"
    rf"(?:{_TIME})\**+(?P<gap>:\**+\s*+|{_GAP}|\s++|$)"
)
_NAME_THEN = re.compile(
    rf"\(((?i:speaker) \w{{1,2}})\)|From ({_NAME}) to [^:]{{1,60}}:|\**+({_NAME})\**+:?(?: *+[|\t]| ++[-–] )"
)
_NAME_ALONE = re.compile(r"[\s*#]*+([^\s*][^?!:*]{0,59}?(?<![.,]))[\s*:]*+")
_FIRST_TIME = re.compile(r"(?:\d{1,2}:)?\d{1,3}:\d\d(?:[.,]\d+)?|(?<![\d/-])\d++(?:\.\d+)?(?![/-]\d\d?[/-])")
_LABEL = re.compile(
    r"(?i)(?:left|right|both)(?: \w+)?|bp|blood pressure|pulse|heart rate|temp(?:erature)?|weight|height|dose|note"
)
_MINUTE, _HOUR, _LONGEST_NAME_WORDS = 60, 3600, 8


class Head(NamedTuple):
    """A head is the time stamp and any speaker's name that open a line. The speech begins at `end`."""

    end: int
    seconds: float
    speaker: str | None
    is_sure: bool = False
    may_be_said: bool = False
    """Its time may be a part of the speech, as in "8:30 in the morning"."""


def is_label(name: str) -> bool:
    """Tell whether a name opens something that was dictated, and so is no speaker however often it recurs."""
    is_heading = len(name) > 2 and (known_section(name) or BODY_SYSTEMS.fullmatch(name))
    return bool(is_heading or _LABEL.fullmatch(name))


def stamp_seconds(stamp: str) -> float:
    if words := re.findall(r"(\d+) (hour|minute|second)", stamp):
        return sum(int(count) * {"hour": _HOUR, "minute": _MINUTE, "second": 1}[unit] for count, unit in words)
    first = _FIRST_TIME.search(stamp)
    parts = first[0].replace(",", ".").split(":") if first else []
    if half := re.search(r"([AP])\.?M", stamp.upper()):
        parts = [str(int(parts[0]) % 12 + 12 * (half[1] == "P")), *parts[1:], "0"][:3]
    return round(sum(float(part) * 60**place for place, part in enumerate(reversed(parts))), 3)


def turn_heads(text: str, lines: Sequence[Span]) -> list[Head | None]:
    """Return each line's head. A time without square brackets is one only in a series: "About 10:30" may be said."""
    heads = [_head(text, *line) for line in lines]
    heads = [None if head and head.speaker and is_label(head.speaker) else head for head in heads]
    heads = _with_names_on_their_own_lines(text, lines, _in_a_series(text, lines, heads))
    # A meeting's saved captions give the time of day.
    first = next(filter(None, heads), None)
    if first and first.speaker and first.seconds >= _HOUR:
        return [
            head and head._replace(seconds=round((head.seconds - first.seconds) % (24 * _HOUR), 3)) for head in heads
        ]
    return heads


def _head(text: str, start: int, end: int) -> Head | None:
    if found := _TIME_FIRST.match(text, start, end):
        seconds, rest = stamp_seconds(found["sure"] or found["likely"]), found.end()
        if named := _NAME_THEN.match(text, rest, end):
            name = next(filter(None, named.groups()))
            if named[3] is None or (len(name.split()) < 4 and found["gap"].strip(" ")):
                return Head(named.end(), seconds, name, bool(found["sure"]))
        is_before_a_tag = re.compile(r"(?:\[|\S{1,20}:(?!\d))").match(text, rest, end) and found["gap"] == " "
        is_sure = bool(found["sure"] or is_before_a_tag or found["likely"][0] == "(")
        return Head(rest, seconds, None, is_sure, _is_a_time_of_day(found["likely"]))
    if (found := _NAME_FIRST.match(text, start, min(end, start + 150))) is None:
        return None
    name, is_alone = found["tag"] or found["name"].strip(), not text[found.end() : end].strip()
    is_bare = found["likely"] and found["likely"][0] != "("
    # "Patient: 10:30" is an answer, and "See you at 10:30 then" a sentence.
    is_speech = is_alone if found["colon"] else not (is_alone or found["gap"] != " " or found["tag"])
    if (
        (is_bare and is_speech)
        or len(name.split()) > _LONGEST_NAME_WORDS
        or (found["sure"] and is_speech and not found["colon"])
    ):
        return None
    is_sure = not is_bare if found["colon"] else bool(found["tag"]) or (not is_bare and found["gap"].startswith(":"))
    may_be_said = bool(found["colon"]) and _is_a_time_of_day(found["likely"])
    return Head(found.end(), stamp_seconds(found["sure"] or found["likely"]), name, is_sure, may_be_said)


def _is_a_time_of_day(time: str | None) -> bool:
    return re.fullmatch(r"\d\d?:\d\d(?: ?[AP]M| [ap]\.m\.)?", time or "") is not None


def _in_a_series(text: str, lines: Sequence[Span], heads: list[Head | None]) -> list[Head | None]:
    """Keep the heads that have the usual shape, and a time that lies between their neighbours'."""
    found = [(at, head) for at, head in enumerate(heads) if head]
    are_named = 2 * sum(bool(head.speaker) for _, head in found) > len(found)
    is_a_series = len(found) > 1 and 8 * len(found) > len(lines)
    # A recording's stamps begin near zero, and the times that people say do not.
    is_a_series = is_a_series and not (found[0][1].may_be_said and found[0][1].seconds >= _MINUTE)
    kept: list[Head | None] = [None] * len(heads)
    latest = 0.0
    for place, (at, head) in enumerate(found):
        later = [own.seconds for _, own in found[place + 1 : place + 3]]
        is_in_order = head.seconds >= latest and (not later or head.seconds <= max(later) or max(later) < latest)
        has_words = at + 1 < len(lines) or text[head.end : lines[at][1]].strip()
        is_a_restart = head.seconds < latest and all(head.seconds <= own < latest for own in later) and bool(later)
        is_usual = is_a_series and bool(head.speaker) == are_named and has_words and (is_in_order or is_a_restart)
        if head.is_sure or is_usual:
            kept[at], latest = head, head.seconds
    return kept if sum(map(bool, kept)) > 1 else [head if head and head.is_sure else None for head in kept]


def _with_names_on_their_own_lines(text: str, lines: Sequence[Span], heads: list[Head | None]) -> list[Head | None]:
    """Add speakers whose names, in every turn alike, follow the time on its line or stand alone below or above it."""
    stamped = [(at, head) for at, head in enumerate(heads) if head and not head.speaker]
    are_alone = not any(text[head.end : lines[at][1]].strip() for at, head in stamped)
    for offset, speech in ((1, 2), (-1, 1)) if are_alone else ((0, 1),):
        names = [
            _NAME_ALONE.fullmatch(text, head.end if not offset else lines[at + offset][0], lines[at + offset][1])
            for at, head in stamped
            if 0 <= at + offset < len(lines) and at + speech < len(lines) and not heads[at + speech]
        ]
        found = [name[1] for name in names if name and len(name[1].split()) < 5 and not is_label(name[1])]
        if len(found) == len(stamped) > 1 and (len(set(found)) < 3 or 2 * len(set(found)) <= len(found)):
            for (at, head), name in zip(stamped, found, strict=True):
                heads[at + offset] = Head(lines[at + offset][1], head.seconds, name)
                heads[at] = head._replace(end=lines[at][1], speaker=name)
            break
    return heads
