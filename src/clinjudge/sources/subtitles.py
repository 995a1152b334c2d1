"""Reads WebVTT and SRT."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from clinjudge.errors import ClinjudgeError
from clinjudge.sources.turns import Turn
from clinjudge.text.transcripts import is_role

_CLOCK = r"(?:(\d{1,3}):)?(\d{1,2}):(\d{1,2})(?:[.,:](\d{1,7}))?"
_TIMING = re.compile(rf"{_CLOCK} {{0,4}}(?:--?|[–—])> {{0,4}}{_CLOCK}")
_OPENING = re.compile(rf"\s*+(?:WEBVTT\b|(?:\d{{1,7}}[ \t]*+\n\s*+)?{_TIMING.pattern})")
_NOT_A_CUE = re.compile(r"(?:NOTE|STYLE|REGION|WEBVTT)\b")
_VOICE = re.compile(r"<v(?:\.[\w.-]{1,60})?[ \t]([^<>\n]{1,100})>")
_MARKUP = re.compile(
    r"</?(?:[biuvc]|ruby|rt|lang|font)(?:[. ][^<>\n]{0,200})?>|<\d[\d:.]{4,14}>|\{\\[^{}\n]{0,60}\}", re.I
)
_NAMED = re.compile(
    r"(?:[\[(](?P<bracketed>[^\[\]()]{1,60})[\])](?P<colon>:)?|"
    r"(?P<name>[^\W\d_a-z][\w.'’-]{0,24}(?:,? [^\Wa-z][\w.'’-]{0,24}){0,3}(?: \([^()]{1,30}\))?|"
    r"[a-z_]{2,15}\d{0,2})[:：]) *+"
)
_NEW_SPEAKER = re.compile(r">>+ *+|[-–] ?(?=[^\W\d]|\[)")


def is_subtitles(text: str) -> bool:
    return _OPENING.match(text) is not None


def subtitle_turns(text: str, place: str) -> list[Turn]:
    """A speaker holds until the next is named, or a dash says that another speaks."""
    lines = [turn for turn in _lines(text, place) if turn.text]
    tags = [None if line.speaker else _NAMED.match(_without_dash(line.text)) for line in lines]
    counts = Counter(tag["name"] for tag in tags if tag and tag["name"])
    is_habit = 2 * counts.total() > len({line.start for line in lines})
    turns, speaker = [], None
    for line, tag in zip(lines, tags, strict=True):
        said, name = _without_dash(line.text), tag and (tag["name"] or tag["bracketed"])
        # "Allergies:" is something that was said, and "[coughs]" is nobody.
        if tag and name and (is_role(name) or tag["colon"] or (tag["name"] and (is_habit or counts[name] > 1))):
            speaker, said = name, said[tag.end() :]
        elif line.speaker or said != line.text:
            speaker = line.speaker
        turns.append(replace(line, text=said, speaker=speaker))
    return list(_by_cue(turns))


def _without_dash(line: str) -> str:
    return line[found.end() :] if (found := _NEW_SPEAKER.match(line)) else line


def _by_cue(lines: list[Turn]) -> Iterator[Turn]:
    first = 0
    for at, line in enumerate(lines, start=1):
        if at == len(lines) or (lines[at].start, lines[at].speaker) != (line.start, line.speaker):
            yield replace(line, text=" ".join(own.text for own in lines[first:at]))
            first = at


def _lines(text: str, place: str) -> Iterator[Turn]:
    lines = [line.strip() for line in text.split("\n")]
    times: tuple[float, float] | None = None
    for at, line in enumerate(lines):
        opens_a_block = not at or not lines[at - 1]
        if timing := _TIMING.match(line):
            times = _seconds(*timing.groups()[:4]), _seconds(*timing.groups()[4:])
        elif "-->" in line and line[0].isdigit() and (opens_a_block or lines[at - 1].isdigit()):
            raise ClinjudgeError(
                f"{place}, line {at + 1}: the cue's times cannot be read. Write them as 00:01:02.500 --> 00:01:04.000."
            )
        elif opens_a_block and _NOT_A_CUE.match(line):
            times = None
        elif times and not _names_a_cue(lines, at):
            before, *voiced = _VOICE.split(line)
            for speaker, said in [(None, before), *zip(voiced[::2], voiced[1::2], strict=True)]:
                # A voice's name can stand on a line of its own.
                plain = html.unescape(_MARKUP.sub("", said)).strip() or (" " if speaker else "")
                yield Turn(plain, speaker and html.unescape(speaker), *times)


def _names_a_cue(lines: list[str], at: int) -> bool:
    """Where the blank lines are missing, a cue's number follows the last cue's text."""
    if at + 1 == len(lines) or not _TIMING.match(lines[at + 1]):
        return False
    return not lines[at - 1] or (lines[at].isdigit() and not _TIMING.match(lines[at - 1]))


def _seconds(hours: str | None, minutes: str, seconds: str, fraction: str | None) -> float:
    return int(hours or 0) * 3600 + int(minutes) * 60 + float(f"{seconds}.{fraction or 0}")
