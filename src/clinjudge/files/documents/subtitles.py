"""Reads WebVTT and SRT."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from clinjudge.core.errors import ClinjudgeError
from clinjudge.files.documents.turns import UNKNOWN, Turn
from clinjudge.text.transcripts import is_role
from clinjudge.text.turn_heads import is_label

_CLOCK = r"(?:(\d{1,3}):)?(\d{1,2}):(\d{1,2})(?:[.,:](\d{1,7}))?"
_TIMING = re.compile(rf"{_CLOCK} {{0,4}}(?:--?|[–—])> {{0,4}}{_CLOCK}")
_OPENING = re.compile(rf"\s*+(?:WEBVTT\b|(?:\d{{1,7}}[ \t]*+\n\s*+)?{_TIMING.pattern})")
_NOT_A_CUE = re.compile(r"(?:NOTE|STYLE|REGION|WEBVTT)\b")
_VOICE = re.compile(r"<v(?:\.[\w.-]{1,60})?(?:[ \t]([^<>\n]{0,100}))?>")
_MARKUP = re.compile(
    r"</?(?:[biuvc]|ruby|rt|lang|font)(?:[. ][^<>\n]{0,200})?>|<\d[\d:.]{4,14}>|\{\\[^{}\n]{0,60}\}", re.I
)
_NAMED_CUE = re.compile(r'\d{1,7} "([^"]{1,100})"')
_SETTINGS = re.compile(r"(?<!\S)(?:align|position|line|size|vertical|region|[XY][12]|[ALTSD]):\S{1,60}")
_TAG = re.compile(
    r"(?:[\[(](?P<bracketed>[^\[\]()]{1,60})[\])](?P<colon>:)?|(?P<name>[^:：?!\[\]]{1,60})(?::(?!\d|/)|：)) *+"
)
_NAME = re.compile(
    r"[^\W\d_a-z][\w.'’-]{0,24}(?:,? [^\Wa-z][\w.'’-]{0,24}){0,3}(?: \([^()]{1,30}\))?|[a-z_]{2,15}\d{0,2}"
)
_BARE_NAME = re.compile(r"[^?!？！。]{0,99}[\w)\]]|.{1,90} (?:[JS]r|[A-Z](?:\.[A-Z])?)\.")
_NEW_SPEAKER = re.compile(r">>+ *+|[-–] ?(?=[^\W\d]|\[)")
_NEARLY_ALL = 0.8
_MOST_REPEATED_LINES = 3

_Cues = list[list[Turn]]
"""Each cue is a list of its lines."""


def is_subtitles(text: str) -> bool:
    return _OPENING.match(text) is not None


def subtitle_turns(text: str, place: str) -> list[Turn]:
    """Return the turns. A speaker holds until the next is named, or a dash says that another speaks."""
    cues = [[line for line in cue if line.text] for cue in _cues(text, place)]
    cues = _with_bare_names(_without_repeats([cue for cue in cues if cue], marks_words="<u>" in text))
    tags = _speaker_tags(cues)
    turns: list[Turn] = []
    speaker = None
    for number, cue in enumerate(cues):
        lines = []
        for at, line in enumerate(cue):
            said, tag = _without_dash(line.text), tags.get((number, at))
            is_new_voice = said != line.text and not (tag or line.speaker)
            if tag:
                speaker, said = tag["name"] or tag["bracketed"], said[tag.end() :]
            elif line.speaker or is_new_voice:
                speaker = line.speaker
            lines.append(replace(line, text=said, speaker=speaker, is_new_voice=is_new_voice))
        turns += _by_voice(lines)
    return turns


def _with_bare_names(cues: _Cues) -> _Cues:
    """Take for the speaker a name that stands alone on each cue's first line, as in Teams' older exports."""
    counts = Counter(cue[0].text for cue in cues if cue[1:] and _may_be_a_bare_name(cue[0]))
    likely = {name for name in counts if is_role(name) or (" " in name and _NAME.fullmatch(name))}
    names = {name for name, count in counts.items() if count > 1 or name in likely}
    # "No" can open many cues of a dictation, and a list of drugs has a new name in each.
    recur = 2 * len(names) <= counts.total() or all(map(is_role, names))
    if not (likely and recur and sum(cue[0].text in names for cue in cues) > _NEARLY_ALL * len(cues)):
        return cues
    return [[replace(cue[0], text=" ", speaker=cue[0].text), *cue[1:]] if cue[0].text in names else cue for cue in cues]


def _may_be_a_bare_name(line: Turn) -> bool:
    is_marked = line.speaker or _TAG.match(line.text) or _NEW_SPEAKER.match(line.text)
    return not is_marked and _BARE_NAME.fullmatch(line.text) is not None and not is_label(line.text)


def _speaker_tags(cues: _Cues) -> dict[tuple[int, int], re.Match[str]]:
    """Return the tags that name a speaker, by cue and line. "Allergies:" was said, and "[coughs]" is nobody."""
    tags = {
        (number, at): tag
        for number, cue in enumerate(cues)
        for at, line in enumerate(cue)
        if not line.speaker and (tag := _TAG.match(_without_dash(line.text)))
        if not is_label(tag["name"] or tag["bracketed"])
    }
    counts = Counter(tag["name"] for tag in tags.values() if tag["name"])
    share = sum(bool(tag["name"]) for (_, at), tag in tags.items() if not at) / (len(cues) or 1)
    recurs = any(count > 1 or is_role(name) for name, count in counts.items())
    share *= recurs or len(counts) < 3  # a list of drugs has a new name on every line
    has_voices = any(line.speaker for cue in cues for line in cue)

    def names_a_speaker(tag: re.Match[str], at: int) -> bool:
        if not (name := tag["name"]):
            stands_alone = tag.end() == len(tag.string) and _is_full_name(tag["bracketed"])
            return bool(tag["colon"]) or is_role(tag["bracketed"]) or stands_alone
        is_likely = share > 0.5 or counts[name] > 1 or (recurs and _is_full_name(name))
        if _NAME.fullmatch(name) and (is_role(name) or (is_likely and not has_voices)):
            return True
        # A meeting's export opens its cues with whatever people logged in as.
        return not at and (share > _NEARLY_ALL or (share > 0.5 and counts[name] > 1))

    return {(number, at): tag for (number, at), tag in tags.items() if names_a_speaker(tag, at)}


def _is_full_name(name: str) -> bool:
    """Tell a full name from a sound such as "Patient Coughs"."""
    return " " in name and name.istitle() and not name.split()[-1].endswith(("ghs", "ing"))


def _without_repeats(cues: _Cues, *, marks_words: bool) -> _Cues:
    """Drop the lines that a cue repeats from the last, as captions do that scroll or mark each word as it is said."""
    texts = [[line.text for line in cue] for cue in cues]
    repeats = [
        max(size for size in range(min(len(own), _MOST_REPEATED_LINES) + 1) if not size or own[:size] == before[-size:])
        for before, own in pairwise([[], *texts])
    ]
    if not (marks_words or (2 * sum(map(bool, repeats)) >= len(cues) and any(cue[1:] for cue in cues))):
        return cues
    kept: _Cues = []
    for cue, repeated in zip(cues, repeats, strict=True):
        if cue[repeated:]:
            kept.append(cue[repeated:])
        else:
            kept[-1] = [replace(line, end=cue[0].end) for line in kept[-1]]
    return kept


def _without_dash(line: str) -> str:
    return line[found.end() :] if (found := _NEW_SPEAKER.match(line)) else line


def _by_voice(lines: list[Turn]) -> Iterator[Turn]:
    first = 0
    for at, line in enumerate(lines, start=1):
        if at == len(lines) or lines[at].is_new_voice or lines[at].speaker != line.speaker:
            yield replace(lines[first], text=" ".join(own.text for own in lines[first:at]))
            first = at


def _cues(text: str, place: str) -> _Cues:
    lines = [line.strip() for line in text.replace("\xa0", " ").split("\n")]
    cues: _Cues = []
    times: tuple[float, float] | None = None
    for at, line in enumerate(lines):
        opens_a_block = not at or not lines[at - 1]
        if timing := _TIMING.match(line):
            times = _seconds(*timing.groups()[:4]), _seconds(*timing.groups()[4:])
            cues.append(_voice_turns(_SETTINGS.sub("", line[timing.end() :]), times))
            if at and (named := _NAMED_CUE.match(lines[at - 1])):
                cues[-1].insert(0, Turn(" ", named[1], *times))
        elif "-->" in line and line[0].isdigit() and (opens_a_block or lines[at - 1].isdigit()):
            raise ClinjudgeError(
                f"{place}, line {at + 1}: the cue's times cannot be read. Write them as 00:01:02.500 --> 00:01:04.000."
            )
        elif opens_a_block and _NOT_A_CUE.match(line):
            times = None
        elif times and not _is_cue_id(lines, at):
            cues[-1] += _voice_turns(line, times)
    return cues


def _voice_turns(line: str, times: tuple[float, float]) -> list[Turn]:
    before, *voiced = _VOICE.split(line)
    names = [html.unescape(name or "").strip() or UNKNOWN for name in voiced[::2]]
    return [
        # A voice's name can stand on a line of its own.
        Turn(html.unescape(_MARKUP.sub("", said)).strip() or " " * bool(speaker), speaker, *times)
        for speaker, said in zip([None, *names], [before, *voiced[1::2]], strict=True)
    ]


def _is_cue_id(lines: list[str], at: int) -> bool:
    """Tell whether a line is a cue's name or number. Where blank lines are missing, it follows the last cue's text."""
    if at + 1 == len(lines) or not _TIMING.match(lines[at + 1]):
        return False
    return not lines[at - 1] or (lines[at].isdigit() and not _TIMING.match(lines[at - 1]))


def _seconds(hours: str | None, minutes: str, seconds: str, fraction: str | None) -> float:
    return int(hours or 0) * 3600 + int(minutes) * 60 + float(f"{seconds}.{fraction or 0}")
