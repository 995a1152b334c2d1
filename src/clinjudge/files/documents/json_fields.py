"""Reads one turn in a scribe's or a speech recogniser's JSON, by the names that its fields have."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime

from clinjudge.files.columns import cell_text, header_key
from clinjudge.files.documents.turns import Turn

ALTERNATIVES = ("alternatives", "nbest")
_TEXTS = """punctuatedword text transcript utterance content displaytext display message speech sentence dialogue line
    word value""".split()
_CHANNELS = ("channellabel", "channeltag", "channel")
_SPEAKERS = (
    *"speakername speaker speakerlabel speakertype speakerrole participantrole role speakerid speakertag who".split(),
    *("participant", "interlocutor", "sender", "name", "author", "from", *_CHANNELS),
)
_NOBODY = ("", "-1", "UU")
_PIECES = ("words", "elements", "content", "parts")
_STARTS = "start starttime startoffset begin begintime beginoffset beginaudiotime offset from ts time timestamp".split()
_ENDS = "end endtime endoffset endaudiotime stop to endts".split()
_UNITS = {"inticks": 1e-7, "ms": 1e-3, "millis": 1e-3, "milliseconds": 1e-3, "s": 1, "sec": 1, "seconds": 1, "": 1}
_CLOCK = re.compile(r"(?:(\d{1,3}):)?(\d{1,3}):(\d\d(?:[.,]\d{1,9})?)")
_DURATION = re.compile(r"(?:PT)?(?:(\d{1,3})H)?(?:(\d{1,3})M)?(?:(\d{1,15}(?:\.\d{1,20})?)[Ss]?)?")

Fields = dict[str, object]


def turn_of(entry: object, fields: Fields) -> Turn | None:
    """Return the turn in a list's entry, or None if it has no text. `fields` is `fields_of(entry)`."""
    match entry:
        case str():
            return Turn(cell_text(entry))
        case [str(speaker), str(text)]:
            return Turn(cell_text(text), cell_text(speaker))
    if not isinstance(entry, Mapping):
        return None
    if (said := speech_of(fields)) is None:
        [(name, only), *others] = entry.items() or [(None, None)]
        is_named_by_speaker = isinstance(only, str) and not others and header_key(str(name)) not in _SPEAKERS
        return Turn(cell_text(only), cell_text(name)) if is_named_by_speaker else None
    pieces = pieces_of(fields) or [{}]
    start, end = start_of(fields), _time(fields, _ENDS)
    if isinstance(span := fields.get("timestamp"), list) and len(span) == 2:
        start, end = map(_number, span)
    start = start_of(pieces[0]) if start is None else start
    return Turn(said, speaker_of(fields), start, _time(pieces[-1], _ENDS) if end is None else end)


def by_header_key(value: object) -> Fields:
    """Return an object's fields whatever their case and punctuation, and none for any other value."""
    return {header_key(str(name)): part for name, part in value.items()} if isinstance(value, Mapping) else {}


def fields_of(entry: object) -> Fields:
    """Return an entry's fields, with those of its best alternative, its participant and its times."""
    fields = by_header_key(entry)
    inner = [own[0] for name in ALTERNATIVES if isinstance(own := fields.get(name), list) and own]
    for part in (*inner, fields.get("participantdetails"), fields.get("timestamps")):
        if isinstance(part, Mapping):
            fields = by_header_key(part) | fields
    return fields


def pieces_of(fields: Fields) -> list[Fields]:
    pieces = next((own for name in _PIECES if isinstance(own := fields.get(name), list)), [])
    return [fields_of(piece) if isinstance(piece, Mapping) else {"text": piece} for piece in pieces]


def speech_of(fields: Fields) -> str | None:
    if (own := _own_text(fields)) is not None:
        return own
    said = [_own_text(piece) or "" for piece in pieces_of(fields)]
    return re.sub(r" ++(?=[,.?!](?: |$))", "", " ".join(filter(str.strip, said))) or None


def speaker_of(fields: Fields) -> str | None:
    for field in _SPEAKERS:
        value = fields.get(field)
        if isinstance(value, Mapping):
            value = value.get("name") or value.get("role") or value.get("id")
        name = cell_text(value).strip()
        is_unset = name in _NOBODY or (name == "0" and field.endswith("tag"))  # Google counts from 1
        if not is_unset and not (field == "from" and _number(name) is not None):
            channel = None if field in _CHANNELS else next(filter(None, map(fields.get, _CHANNELS)), None)
            # Each channel counts its speakers anew.
            return f"Speaker {name}" + f", channel {cell_text(channel)}" * bool(channel) if name.isdigit() else name
    return None


def start_of(fields: Fields) -> float | None:
    return _time(fields, _STARTS)


def _own_text(fields: Fields) -> str | None:
    given = [name for name in _TEXTS if name in fields and not isinstance(fields[name], list | Mapping)]
    # A patient can say "120", but a "line" of 120 only counts the lines.
    texts = [name for name in given if isinstance(fields[name], str)] or [name for name in given if name != "line"]
    return cell_text(fields[texts[0]]) if texts else None


def _time(fields: Fields, names: Sequence[str]) -> float | None:
    given = {key: value for key, value in fields.items() if key.startswith(tuple(names))}
    for name in names if given else ():
        for suffix, unit in _UNITS.items():
            if name + suffix in given and (number := _number(given[name + suffix])) is not None:
                return number * unit
    return None


def _number(value: object) -> float | None:
    if isinstance(value, Mapping) and value.keys() <= {"seconds", "nanos"}:
        return (_number(cell_text(value.get("seconds"))) or 0) + (_number(cell_text(value.get("nanos"))) or 0) / 1e9
    text = cell_text(value).strip()[:40]
    if text and (found := _CLOCK.fullmatch(text) or _DURATION.fullmatch(text)):
        hours, minutes, seconds = (float((part or "0").replace(",", ".")) for part in found.groups())
        return 3600 * hours + 60 * minutes + seconds
    with suppress(ValueError, OverflowError, OSError):
        return datetime.fromisoformat(text).timestamp()
    return None
