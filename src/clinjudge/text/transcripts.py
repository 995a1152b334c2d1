"""Cuts a transcript into sentence-sized segments that know their speaker and time."""

import re
from collections import Counter
from collections.abc import Iterator

from clinjudge.text.segment import Segment
from clinjudge.text.sentences import Span, bounded_spans, line_spans, sentence_spans
from clinjudge.text.turn_heads import STAMP, is_label, stamp_seconds, turn_heads

_MAX_WORDS, _MOST_SPEAKERS = 45, 100
_MIN_WORDS = 5

_ROLE = (
    r"(?:doctor|dr|physician|clinician|provider|gp|nurse|therapist|counsell?or|patient|pt|client|guest|"
    r"interpreter|caregiver|speaker)(?:[_ ]?(?:guest|family|clinician|\d{1,2})){0,2}"
)
_ROLE_TAG = re.compile(rf"\[({_ROLE})\]:?|(?:^|(?<=[.?!] ))\s{{0,4}}\*{{0,2}}({_ROLE})\*{{0,2}}[:：]\*{{0,2}}", re.I)
_SURE_TAG = re.compile(r"\s*+\[([^\[\]]{1,60})\]:(?= |$)")
_TABLE_RULE = re.compile(r"\|(?: ?:?-++:? ?\|)++")
_TAG_MARK = re.compile(r"[\[:：<]")
_NAME_TAG = re.compile(
    r"[\s|*]*+(?:\[([^\W\d][\w .'-]{0,24})\]:?|([^\W\d][\w.'-]{0,19}(?: [\w.'-]{1,20}){0,2})"
    r"\**+(?:[:：]\**+(?: \|)?| \||\t))"
)


def is_role(name: str) -> bool:
    return re.fullmatch(_ROLE, name, re.I) is not None


def transcript_segments(text: str) -> list[Segment]:
    return [
        Segment("transcript", start, end, text[start:end], speaker, time)
        for turn, speaker, time in _turns(text)
        for start, end in _pieces(text, turn)
    ]


def context_segments(text: str) -> list[Segment]:
    """Cut chart data into segments. It has labels, such as "Allergies:", and no speakers."""
    return [Segment("context", *span, text[slice(*span)]) for line in line_spans(text) for span in _pieces(text, line)]


def _turns(text: str) -> Iterator[tuple[Span, str | None, float | None]]:
    lines = [line for line in line_spans(text) if not _TABLE_RULE.fullmatch(text, *line)]
    heads = turn_heads(text, lines)
    starts = [head.end if head else start for head, (start, _) in zip(heads, lines, strict=True)]
    tags = [_NAME_TAG.match(text, start, end) for start, (_, end) in zip(starts, lines, strict=True)]
    # "Maria:" is a speaker if it recurs, or follows a time stamp.
    recurring = Counter(tag[1] or tag[2] for tag in tags if tag and not is_label(tag[1] or tag[2]))
    recurring = Counter(dict(recurring.most_common(_MOST_SPEAKERS)))
    # A list of drugs has a new name on every line.
    is_a_dialogue = recurring.total() == sum(map(bool, heads)) and (len(recurring) < 3 or max(recurring.values()) > 1)
    speaker: str | None = None
    held: float | None = None
    for head, tag, start, (_, end) in zip(heads, tags, starts, lines, strict=True):
        time, sure = head.seconds if head else held, None
        if head and head.speaker:
            speaker = head.speaker
        elif sure := _SURE_TAG.match(text, start, end):
            speaker, start = sure[1], sure.end()
        elif tag and (
            recurring[name := tag[1] or tag[2]] > (time is None or not is_a_dialogue)
            or _is_one_time_speaker(tag, recurring)
        ):
            speaker, start = name, tag.end()
        elif is_role(name := text[start:end].strip("*# ")) and name[-1].isdigit():
            speaker, start = name, end
        line = text[start:end]
        marks = [*_ROLE_TAG.finditer(line), *STAMP.finditer(line)] if _TAG_MARK.search(line) else []
        position = start
        for mark in sorted(marks, key=re.Match.start):
            if mark.re is not STAMP and mark[2] and (sure or (head and head.speaker)):
                continue  # the line has named its speaker, who can dictate "Patient: 54, male."
            yield (position, max(position, start + mark.start())), speaker, time
            position = start + mark.end()
            if mark.re is not STAMP:
                speaker = mark[1] or mark[2]
            elif not sure:
                time = stamp_seconds(mark[0])
        yield (position, end - (line.endswith(" |") and position < end)), speaker, time
        held = None if text[position:end].strip() else time  # a head on a line of its own is the next line's


def _is_one_time_speaker(tag: re.Match[str], recurring: Counter[str]) -> bool:
    """Tell whether a tag names someone who speaks just once: a full name among full names, or a role in a table."""
    name = tag[1] or tag[2]
    is_a_full_name = " " in name and name.istitle() and name in recurring
    is_among_such = any(" " in own and own.istitle() and count > 1 for own, count in recurring.most_common(2))
    return (is_a_full_name and is_among_such) or (is_role(name) and tag[0].endswith(("|", "\t")))


def _pieces(text: str, turn: Span) -> list[Span]:
    """Return a turn's sentences. "Okay." proves nothing alone and costs a number, so it joins the next one."""
    pieces: list[Span] = []
    for sentence in sentence_spans(text, *turn):
        for start, end in bounded_spans(text, sentence, _MAX_WORDS):
            if pieces and _is_too_short(text[slice(*pieces[-1])]):
                start = pieces.pop()[0]
            pieces.append((start, end))
    return pieces


def _is_too_short(piece: str) -> bool:
    return len(piece) < 40 and piece.isascii() and len(re.findall(r"[\w']+", piece)) < _MIN_WORDS
