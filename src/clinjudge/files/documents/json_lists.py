"""Takes out of a list of turns what nobody said, or what it holds a second time."""

import re
from collections.abc import Iterator, Mapping, Sequence

from clinjudge.files.documents.json_fields import Fields, fields_of, pieces_of, speaker_of, text_of
from clinjudge.text.transcripts import is_role

LEAST_COVER = 0.8
"""Two readings of the same speech differ by no more than this in size."""
_NOT_PEOPLE = ("system", "developer", "tool")


def spoken_entries(entries: Sequence[object]) -> Iterator[tuple[int, object]]:
    """With their numbers in the list."""
    fields = [fields_of(entry) if isinstance(entry, Mapping) else {} for entry in entries]
    if recap := _recap(fields):
        yield len(entries), {"words": recap}
        return
    for number, (entry, own) in enumerate(zip(entries, fields, strict=True), start=1):
        is_interim = own.get("isfinal") is False or own.get("ispartial") is True
        if own.get("role") in _NOT_PEOPLE or (is_interim and number < len(entries)):
            continue
        if isinstance(entry, Mapping) and entry and all(_is_turn(*pair) for pair in entry.items()):
            yield from ((number, {name: said}) for name, said in entry.items())
        else:
            yield number, entry


def bare_words(text: str | None) -> list[str]:
    return re.findall(r"\w+", (text or "").casefold())


def _is_turn(name: object, said: object) -> bool:
    return isinstance(name, str) and isinstance(said, str) and is_role(name) and name.lower() != "speaker"


def _recap(entries: Sequence[Fields]) -> list[Fields] | None:
    """Google's last result has every word again, now with its speaker."""
    if len(entries) < 2 or speaker_of(entries[-1] | {"channeltag": None}) or not (last := pieces_of(entries[-1])):
        return None
    if not (last[0].get("speakertag") or last[0].get("speakerlabel")):
        return None
    again, before = bare_words(text_of({"words": last})), [bare_words(text_of(entry)) for entry in entries[:-1]]
    return last if again[: len(before[0])] == before[0] and len(again) >= LEAST_COVER * sum(map(len, before)) else None
