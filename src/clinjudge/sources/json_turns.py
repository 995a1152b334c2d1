"""Reads the turns in a scribe's or a speech recogniser's JSON, by the names that their fields have."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from statistics import median

from clinjudge.errors import ClinjudgeError
from clinjudge.files.columns import cell_text, header_key
from clinjudge.sources.turns import Turn, are_words

_TEXTS = "punctuatedword text transcript utterance content display message speech sentence line word value".split()
_SPEAKERS = (
    "speakername speaker speakerlabel speakertype speakerrole participantrole role speakerid speakertag who name "
    "author channellabel channeltag channel"
).split()
_BEST_READINGS, _PIECES = ("alternatives", "nbest"), ("words", "elements", "content")
_STARTS = "start starttime startoffset begin begintime beginoffset beginaudiotime offset from ts time timestamp".split()
_ENDS = "end endtime endoffset endaudiotime stop to endts".split()
_UNITS = {"inticks": 1e-7, "ms": 1e-3, "millis": 1e-3, "milliseconds": 1e-3, "s": 1, "sec": 1, "seconds": 1, "": 1}
_CLOCK = re.compile(r"(?:(\d{1,3}):)?(\d{1,3}):(\d\d(?:[.,]\d{1,9})?)")
_DURATION = re.compile(r"(?:PT)?(?:(\d{1,3})H)?(?:(\d{1,3})M)?(?:(\d{1,15}(?:\.\d{1,20})?)[Ss]?)?")
_DEEPEST = 8
_LEAST_COVER = 0.8
_SLOWEST_WORD = 60
"""In seconds. Bare times that would make speech slower than this are milliseconds."""
_DATES_FROM = 10**9

_Fields = dict[str, object]


def json_turns(value: object, place: str) -> list[Turn]:
    """Such files hold the same speech several times over. This takes the whole of it, with the most detail."""
    lists = [turns for entries in _lists(value, 0) if (turns := _read(entries, place, strict=entries is value))]
    whole = _text(_fields(value)) or "" if isinstance(value, Mapping) else ""
    sizes = [sum(len(turn.text.replace(" ", "")) for turn in turns) for turns in lists]
    least = _LEAST_COVER * max([*sizes, len(whole.replace(" ", ""))])
    if complete := [turns for turns, size in zip(lists, sizes, strict=True) if size >= least]:
        return _in_seconds(max(complete, key=_detail))
    if whole or not value:
        return [Turn(line) for line in whole.split("\n")]
    raise ClinjudgeError(
        f'{place}: no turns are found in the transcript. Write them as [{{"speaker": "Doctor", "text": "..."}}].'
    )


def _detail(turns: Sequence[Turn]) -> tuple[int, bool, bool]:
    speakers = len({turn.speaker for turn in turns} - {None})
    return min(speakers, 2), any(turn.start is not None for turn in turns), not are_words(turns)


def _lists(value: object, depth: int) -> Iterator[Sequence[object]]:
    if isinstance(value, list) and value:
        yield value
    if depth < _DEEPEST and isinstance(value, list | Mapping):
        for part in value if isinstance(value, list) else value.values():
            yield from _lists(part, depth + 1)


def _read(entries: Sequence[object], place: str, *, strict: bool) -> list[Turn]:
    """`strict`: this list is all there is. Otherwise it may be one of names or numbers."""
    found = [_turn(entry) if strict or isinstance(entry, Mapping) else None for entry in entries]
    turns = [turn for turn in found if turn]
    if strict and turns and None in found:
        raise ClinjudgeError(f"{place}: turn {found.index(None) + 1} of the transcript has no 'text'. Add it.")
    return turns


def _turn(entry: object) -> Turn | None:
    match entry:
        case str():
            return Turn(cell_text(entry))
        case [str(speaker), str(text)]:
            return Turn(cell_text(text), cell_text(speaker))
        case Mapping():
            fields = _fields(entry)
        case _:
            return None
    if (said := _text(fields)) is None:
        [(name, only), *others] = entry.items() or [(None, None)]
        is_named_by_speaker = isinstance(only, str) and not others and header_key(str(name)) not in _SPEAKERS
        return Turn(cell_text(only), cell_text(name)) if is_named_by_speaker else None
    pieces = [_fields(piece) for piece in _pieces(fields)] or [{}]
    start, end = _time(fields, _STARTS), _time(fields, _ENDS)
    if isinstance(span := fields.get("timestamp"), list) and len(span) == 2:
        start, end = map(_number, span)
    start = _time(pieces[0], _STARTS) if start is None else start
    return Turn(said, _speaker(fields), start, _time(pieces[-1], _ENDS) if end is None else end)


def _fields(entry: Mapping[str, object]) -> _Fields:
    """With those of its best reading, and of its participant."""
    fields = {header_key(str(name)): value for name, value in entry.items()}
    inner = [own[0] for name in _BEST_READINGS if isinstance(own := fields.get(name), list) and own]
    for part in (*inner, fields.get("participantdetails")):
        if isinstance(part, Mapping):
            fields = {header_key(str(name)): value for name, value in part.items()} | fields
    return fields


def _pieces(fields: _Fields) -> list[Mapping[str, object]]:
    pieces = next((own for name in _PIECES if isinstance(own := fields.get(name), list)), [])
    return [piece for piece in pieces if isinstance(piece, Mapping)]


def _text(fields: _Fields, *, of_pieces: bool = True) -> str | None:
    for name in _TEXTS:
        if name in fields and not isinstance(fields[name], list | Mapping):
            return cell_text(fields[name])
    said = [_text(_fields(piece), of_pieces=False) or "" for piece in _pieces(fields) if of_pieces]
    return re.sub(r" ++(?=[,.?!](?: |$))", "", " ".join(filter(str.strip, said))) or None


def _speaker(fields: _Fields) -> str | None:
    for value in (fields.get(name) for name in _SPEAKERS):
        if isinstance(value, Mapping):
            value = value.get("name") or value.get("role") or value.get("id")
        if name := cell_text(value).strip():
            return f"Speaker {name}" if name.isdigit() else name
    return None


def _time(fields: _Fields, names: Sequence[str]) -> float | None:
    given = {key: value for key, value in fields.items() if key.startswith(tuple(names))}
    for name in names if given else ():
        for suffix, unit in _UNITS.items():
            if name + suffix in given and (number := _number(given[name + suffix])) is not None:
                return number * unit
    return None


def _number(value: object) -> float | None:
    text = cell_text(value).strip()[:40]
    if text and (found := _CLOCK.fullmatch(text) or _DURATION.fullmatch(text)):
        hours, minutes, seconds = (float((part or "0").replace(",", ".")) for part in found.groups())
        return 3600 * hours + 60 * minutes + seconds
    with suppress(ValueError, OverflowError, OSError):
        return datetime.fromisoformat(text).timestamp()
    return None


def _in_seconds(turns: list[Turn]) -> list[Turn]:
    """From the recording's start."""
    timed = [turn for turn in turns if turn.start is not None]
    starts = [turn.start or 0 for turn in timed]
    ends = (turn.end or following for turn, following in zip(timed, [*starts[1:], math.nan], strict=False))
    paces = [(end - (turn.start or 0)) / (len(turn.text.split()) or 1) for turn, end in zip(timed, ends, strict=False)]
    paces = [pace for pace in paces if pace > 0]
    is_fine = all(start.is_integer() for start in map(float, starts)) and paces and median(paces) > _SLOWEST_WORD
    unit = (1e-7 if median(paces) > 10**5 else 1e-3) if is_fine else 1
    origin = min(starts) if starts and min(starts) * unit > _DATES_FROM else 0

    def seconds(time: float | None) -> float | None:
        return None if time is None else (time - origin) * unit

    return [replace(turn, start=seconds(turn.start), end=seconds(turn.end)) for turn in turns]
