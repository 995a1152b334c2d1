"""Cuts a transcript into sentence-sized segments that know their speaker and time."""

import re
from collections import Counter
from collections.abc import Iterator

from clinjudge.text.headings import BODY_SYSTEMS, known_section
from clinjudge.text.segment import Segment
from clinjudge.text.sentences import Span, bounded_spans, line_spans, sentence_spans

_MAX_WORDS = 45
_MIN_WORDS = 5

_ROLE = (
    r"(?:doctor|dr|physician|clinician|provider|gp|nurse|therapist|counsell?or|patient|pt|client|guest|"
    r"interpreter|caregiver|speaker)(?:[_ ]?(?:guest|family|clinician|\d{1,2})){0,2}"
)
_TIME = re.compile(r"\s*+[\[(]?(?:(\d{1,2}):)?(\d{1,3}):(\d\d(?:[.,]\d{1,3})?)(?:[\])]|(?=\s*+\S{1,20}:))\s*+")
_ROLE_TAG = re.compile(rf"\[({_ROLE})\]:?|(?:^|(?<=[.?!] ))\s{{0,4}}\*{{0,2}}({_ROLE})\*{{0,2}}[:：]\*{{0,2}}", re.I)
_SURE_TAG = re.compile(r"\s*+\[([^\[\]]{1,60})\]:(?= |$)")
_LABEL = re.compile(
    r"(?i)(?:left|right|both)(?: \w+)?|bp|blood pressure|pulse|heart rate|temp(?:erature)?|weight|height|dose|note"
)
_TAG_MARK = re.compile(r"[\[:：]")
_NAME_TAG = re.compile(r"\s*+(?:\[([^\W\d][\w .'-]{0,24})\]:?|([^\W\d][\w.'-]{0,19}(?: [\w.'-]{1,20}){0,2})[:：])")


def is_role(name: str) -> bool:
    return re.fullmatch(_ROLE, name, re.I) is not None


def is_label(name: str) -> bool:
    """Whether it opens something that was dictated, however often it recurs."""
    is_heading = len(name) > 2 and (known_section(name) or BODY_SYSTEMS.fullmatch(name))
    return bool(is_heading or _LABEL.fullmatch(name))


def transcript_segments(text: str) -> list[Segment]:
    return [
        Segment("transcript", start, end, text[start:end], speaker, time)
        for turn, speaker, time in _turns(text)
        for start, end in _pieces(text, turn)
    ]


def context_segments(text: str) -> list[Segment]:
    """Chart data has labels, such as "Allergies:", and no speakers."""
    return [Segment("context", *span, text[slice(*span)]) for line in line_spans(text) for span in _pieces(text, line)]


def _turns(text: str) -> Iterator[tuple[Span, str | None, float | None]]:
    lines = [(_TIME.match(text, start, end), start, end) for start, end in line_spans(text)]
    tags = [_NAME_TAG.match(text, stamp.end() if stamp else start, end) for stamp, start, end in lines]
    # "Maria:" is a speaker if it recurs.
    recurring = Counter(tag[1] or tag[2] for tag in tags if tag and not is_label(tag[1] or tag[2]))
    speaker: str | None = None
    for (stamp, start, end), tag in zip(lines, tags, strict=True):
        time = None
        if stamp:
            time = round(int(stamp[1] or 0) * 3600 + int(stamp[2]) * 60 + float(stamp[3].replace(",", ".")), 3)
            start = stamp.end()
        if sure := _SURE_TAG.match(text, start, end):
            speaker, start = sure[1], sure.end()
        elif tag and recurring[tag[1] or tag[2]] > 1:
            speaker, start = tag[1] or tag[2], tag.end()
        position = start
        line = text[start:end]
        for role in _ROLE_TAG.finditer(line) if _TAG_MARK.search(line) else ():
            if sure and role[2]:
                continue  # the line has named its speaker, who can dictate "Patient: 54, male."
            yield (position, start + role.start()), speaker, time
            speaker, position = role[1] or role[2], start + role.end()
        yield (position, end), speaker, time


def _pieces(text: str, turn: Span) -> list[Span]:
    """A turn's sentences. "Okay." proves nothing alone and costs a number, so it joins the next one."""
    pieces: list[Span] = []
    for sentence in sentence_spans(text, *turn):
        for start, end in bounded_spans(text, sentence, _MAX_WORDS):
            if pieces and _is_slight(text[slice(*pieces[-1])]):
                start = pieces.pop()[0]
            pieces.append((start, end))
    return pieces


def _is_slight(piece: str) -> bool:
    return len(piece) < 40 and piece.isascii() and len(re.findall(r"[\w']+", piece)) < _MIN_WORDS
