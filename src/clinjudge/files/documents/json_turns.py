"""Finds the turns in a scribe's or a speech recogniser's JSON, which can hold the same speech several times over."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import median

from clinjudge.core.errors import ClinjudgeError
from clinjudge.files.columns import header_key
from clinjudge.files.documents.json_fields import (
    ALTERNATIVES,
    Fields,
    fields_of,
    pieces_of,
    speaker_of,
    speech_of,
    start_of,
    turn_of,
)
from clinjudge.files.documents.turns import Turn, are_words
from clinjudge.text.transcripts import is_role

_SPEECH_KEYS = "dialogue dialog conversation transcript transcription turns lines utterances sentences segments".split()
_NOT_SPEECH = re.compile(r"\w*(?:notes?|summary|summaries|translations?|entities)|additionalformats|facts|soap")
_LEAST_COVER = 0.8
"""Of two versions of the same speech, the shorter has at least this share of the other's size."""
_NOT_PEOPLE = ("system", "developer", "tool")
_SPEAKER = "*"
"""In a path, this stands for any key that names a speaker."""
_DEEPEST = 8
_PUNCTUATION = re.compile(r"[.?!。？！]")
_SLOWEST_WORD = 60
"""Times without a unit are milliseconds if a word would otherwise take more seconds than this."""
_DATES_FROM = 10**9
_EXAMPLE = '[{"speaker": "Doctor", "text": "..."}]'

_Path = tuple[str, ...]


@dataclass
class _Version:
    """One version of the speech consists of the lists at one path, such as the `segments` of every recording."""

    turns: list[Turn] = field(default_factory=list)
    size: int = 0
    fields: set[str] = field(default_factory=set)
    without_text: list[tuple[int, Fields]] = field(default_factory=list)


def json_turns(value: object, place: str) -> list[Turn]:
    """Return the whole of the speech, from the version of it that has the most detail."""
    versions = defaultdict[_Path, _Version](_Version)
    _gather(value, (), None, versions)
    # At the top, a "message" is the service's own.
    whole = speech_of(fields_of(value) | {"message": []}) or ""
    speech = {path: own for path, own in versions.items() if own.turns and _is_speech(path, own)}
    speech = speech if speech or whole else versions
    least = _LEAST_COVER * max([_size(whole), *(version.size for version in speech.values())])
    complete = [path for path, version in speech.items() if version.turns and version.size >= least]
    if complete := [path for path in complete if not _lacks_punctuation(speech[path].turns, whole)]:
        best = max(complete, key=lambda path: _detail(speech[path].turns))
        _check_texts(speech[best], place, is_all=not best)
        if not whole:
            _check_siblings(best, versions, place)
        return _in_seconds(_with_listed_speakers(speech[best].turns, versions.values()))
    if whole or not value:
        return [Turn(line) for line in whole.split("\n")]
    raise ClinjudgeError(f"{place}: no turns are found in the transcript. Write them as {_EXAMPLE}.")


def _gather(value: object, path: _Path, speaker: str | None, versions: dict[_Path, _Version]) -> None:
    """Add every list in a value to `versions`. `speaker` is the speaker of whatever holds the value."""
    if len(path) > _DEEPEST or (path and _NOT_SPEECH.fullmatch(path[-1])):
        return
    if isinstance(value, Mapping):
        speaker = (speaker_of(fields_of(value)) if path else None) or speaker
        for name, part in value.items():
            if isinstance(part, list | Mapping):
                key, is_speaker = header_key(str(name)), is_role(str(name))
                step = _SPEAKER if is_speaker else re.sub(r"\d+", "", key)  # "part1" goes on in "part2"
                if key == "tokens" and "text" in value:
                    continue  # pieces of its words
                best = part[:1] if key in ALTERNATIVES and isinstance(part, list) else part
                _gather(best, (*path, step), str(name) if is_speaker else speaker, versions)
    elif isinstance(value, list):
        are_channels = path[-1:] == ("channels",) and len(value) > 1
        for number, entry in _spoken_entries(value):
            own = f"Channel {number}" if are_channels else speaker
            _add(versions[path], entry, number, own, takes_text=_takes_text(path))
            _gather(entry, (*path, "[]"), own, versions)


def _spoken_entries(entries: Sequence[object]) -> Iterator[tuple[int, object]]:
    """Yield a list's entries with their numbers, without what nobody said or what it holds a second time."""
    fields = list(map(fields_of, entries))
    if repeated := _repeated_words(fields):
        yield len(entries), {"words": repeated}
        return
    for number, (entry, own) in enumerate(zip(entries, fields, strict=True), start=1):
        is_interim = own.get("isfinal") is False or own.get("ispartial") is True
        if own.get("role") in _NOT_PEOPLE or (is_interim and number < len(entries)):
            continue
        if isinstance(entry, Mapping) and entry and all(_is_turn(*pair) for pair in entry.items()):
            yield from ((number, {name: said}) for name, said in entry.items())
        else:
            yield number, entry


def _bare_words(text: str | None) -> list[str]:
    return re.findall(r"\w+", (text or "").casefold())


def _is_turn(name: object, said: object) -> bool:
    return isinstance(name, str) and isinstance(said, str) and is_role(name) and name.lower() != "speaker"


def _repeated_words(entries: Sequence[Fields]) -> list[Fields] | None:
    """Return the words of Google's last result, which gives every word again with its speaker, or else None."""
    if len(entries) < 2 or speaker_of(entries[-1] | {"channeltag": None}) or not (last := pieces_of(entries[-1])):
        return None
    if not (last[0].get("speakertag") or last[0].get("speakerlabel")):
        return None
    again, before = _bare_words(speech_of({"words": last})), [_bare_words(speech_of(entry)) for entry in entries[:-1]]
    return last if again[: len(before[0])] == before[0] and len(again) >= _LEAST_COVER * sum(map(len, before)) else None


def _add(version: _Version, entry: object, number: int, speaker: str | None, *, takes_text: bool) -> None:
    fields = fields_of(entry)
    if not (turn := turn_of(entry, fields) if fields or takes_text else None):
        version.without_text.append((number, fields))
        return
    if speaker and turn.speaker and speaker.startswith("Channel "):
        turn = replace(turn, speaker=f"{turn.speaker}, {speaker.lower()}")  # each counts its speakers anew
    version.turns.append(replace(turn, speaker=turn.speaker or speaker))
    version.size += _size(turn.text)
    version.fields.update(fields)


def _is_speech(path: _Path, version: _Version) -> bool:
    return _takes_text(path) or any(turn.speaker or turn.start is not None for turn in version.turns)


def _takes_text(path: _Path) -> bool:
    """Tell whether a bare text at this path is a turn. In other lists it is a name or a tag."""
    return not path or path[-1] in (*_SPEECH_KEYS, _SPEAKER)


def _lacks_punctuation(turns: Sequence[Turn], whole: str) -> bool:
    """Tell whether timed words lack the punctuation by which `whole` tells "No. Chest pain" from "no chest pain"."""
    is_bare = are_words(turns) and not any(turn.speaker or _PUNCTUATION.search(turn.text[-1:]) for turn in turns)
    return is_bare and _PUNCTUATION.search(whole) is not None


def _size(text: str) -> int:
    return len(text.replace(" ", ""))


def _detail(turns: Sequence[Turn]) -> tuple[int, bool, bool, int]:
    speakers = len({turn.speaker for turn in turns} - {None})
    # One turn for each speaker can be all that was said on a channel, which has lost the order of the talk.
    is_in_turns = len(turns) > speakers and not are_words(turns)
    return min(speakers, 2), any(turn.start is not None for turn in turns), is_in_turns, len(turns)


def _check_texts(version: _Version, place: str, *, is_all: bool) -> None:
    """Refuse a turn without text. Within other data a list can also hold events, such as a pause, with no speaker."""
    for number, fields in version.without_text:
        has_other_text = any(isinstance(fields[name], str) for name in fields.keys() - version.fields)
        if is_all or (speaker_of(fields) and has_other_text):
            raise ClinjudgeError(f"{place}: turn {number} of the transcript has no 'text'. Add it.")


def _check_siblings(best: _Path, versions: Mapping[_Path, _Version], place: str) -> None:
    """Refuse a similar list beside the one that is read, since it may be more speech or a translation."""

    def words(path: _Path) -> Counter[str]:
        return Counter(word for turn in versions[path].turns for word in _bare_words(turn.text))

    read = words(best)
    for path, other in versions.items():
        is_alike = path != best and len(path) == len(best) and other.fields == versions[best].fields
        if is_alike and ((own := words(path)) & read).total() < _LEAST_COVER * own.total():
            raise ClinjudgeError(f"{place}: the transcript has several lists of turns. Join them in one: {_EXAMPLE}.")


def _with_listed_speakers(turns: list[Turn], versions: Iterable[_Version]) -> list[Turn]:
    """Add the speakers that Amazon Transcribe can list apart, by each word's time. Punctuation has no time."""
    if any(turn.speaker for turn in turns):
        return turns
    listed = {start_of(fields): speaker_of(fields) for own in versions for _, fields in own.without_text}
    named, speaker = [], None
    for turn in turns:
        speaker = speaker if turn.start is None else listed.get(turn.start)
        named.append(replace(turn, speaker=speaker))
    return named


def _in_seconds(turns: list[Turn]) -> list[Turn]:
    """Convert the turns' times to seconds from the recording's start."""
    starts = [turn.start for turn in turns if turn.start is not None]
    unit = _unit([turn for turn in turns if turn.start is not None], starts)
    origin = min(starts) if starts and min(starts) * unit > _DATES_FROM else 0

    def seconds(time: float | None) -> float | None:
        return None if time is None else (time - origin) * unit

    return [replace(turn, start=seconds(turn.start), end=seconds(turn.end)) for turn in turns]


def _unit(timed: Sequence[Turn], starts: Sequence[float]) -> float:
    ends = (turn.end or following for turn, following in zip(timed, [*starts[1:], math.nan], strict=False))
    paces = [(end - at) / (len(turn.text.split()) or 1) for turn, at, end in zip(timed, starts, ends, strict=False)]
    pace = median([pace for pace in paces if pace > 0] or [0])
    if not (starts and all(float(start).is_integer() for start in starts)):
        return 1
    if min(starts) > 1000 * _DATES_FROM:
        return 1e-3
    if pace > 10**5:
        return 1e-7
    return 1e-3 if pace > _SLOWEST_WORD and min(starts) < _DATES_FROM else 1  # a chat can be as slow as it likes
