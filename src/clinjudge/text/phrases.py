"""Numbers and lists are worded here for our own sentences."""

from collections.abc import Iterable
from typing import NamedTuple


class Nouns(NamedTuple):
    """These words name what is judged, what it was written from, and the two together."""

    note: str
    transcript: str
    encounter: str


NOUNS = {"notes": Nouns("note", "transcript", "encounter"), "answers": Nouns("answer", "question", "question")}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def capitalised(text: str) -> str:
    """Raise the first letter. `str.capitalize` would lower the others too."""
    return text[:1].upper() + text[1:]


def listed(parts: Iterable[str]) -> str:
    *first, last = parts
    return f"{', '.join(first)} and {last}" if first else last


def signed(difference: float) -> str:
    """A difference too small for two decimals gets a third, so that it does not read as none."""
    if not difference:
        return "0.00"
    return f"{difference:+.{2 if abs(difference) >= 0.0095 else 3}f}"
