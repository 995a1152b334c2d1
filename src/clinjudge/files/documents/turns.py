"""Holds who said what and when, and writes that as a transcript."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from clinjudge.text.words import CJK

UNKNOWN = "Unknown"
_LONGEST_PAUSE_SECONDS = 1.5
_LONGEST_JOINED = 300
_LONGEST_NAME = 60
_LATEST_SECONDS = 100 * 3600
_ENDS_A_SENTENCE = re.compile(r"[.?!。？！][\"'”’)]?$")
_SENTENCE_END = re.compile(r"(?<!\bDr)(?<!\bMr)(?<!\bMrs)[.?!][\"'”’)]? |[。？！]")
_DANGLES = re.compile(r"(?i)(?:\b(?:no|not|never|any|a|an|the|and|or|of|to|with|my|your|left|right)|n't|\d)$")
_NEEDS_NO_SPACE = re.compile(rf"[,.;:?!%，。？！](?!\d)|[{CJK}]")


@dataclass(frozen=True, slots=True)
class Turn:
    text: str
    speaker: str | None = None
    start: float | None = None
    """Times are in seconds."""
    end: float | None = None
    is_new_voice: bool = False
    """The speaker changes here, though the new one may not be named."""


def transcript_text(turns: Sequence[Turn]) -> str:
    """Write a line for each turn, as `text.transcripts` reads them."""
    said = [replace(turn, text=text) for turn in turns if (text := " ".join(turn.text.split()))]
    # Two channels' words overlap in time, and would cut each other's sentences to pieces.
    lines = _in_order(list(_in_sentences(said))) if are_words(said) else _in_sentences(_in_order(said))
    has_speakers = any(turn.speaker for turn in said)
    return "\n".join(
        f"{_stamp(turn.start)}{f'[{_name(turn.speaker)}]: ' if has_speakers else ''}{turn.text}" for turn in lines
    )


def are_words(turns: Sequence[Turn]) -> bool:
    """Tell whether the turns are single words, to which recognisers and aligners can give their own times."""
    return len(turns) > 3 and all(len(turn.text.split()) < 2 and len(turn.text) < 40 for turn in turns)


def _in_order(turns: Sequence[Turn]) -> Sequence[Turn]:
    """Sort turns by time, since they can come speaker by speaker. If a clock restarts, leave the recordings unmixed."""
    latest: dict[str | None, float] = {}
    for turn in turns:
        if turn.start is None or turn.start < latest.get(turn.speaker, 0):
            return turns
        latest[turn.speaker] = turn.start
    return sorted(turns, key=lambda turn: turn.start or 0)


def _in_sentences(turns: Sequence[Turn]) -> Iterator[Turn]:
    """Join broken sentences: subtitles break anywhere, and "I have had no" must not lose its "fever"."""
    by_word = are_words(turns)
    is_punctuated = by_word or any(_ENDS_A_SENTENCE.search(turn.text[-2:]) for turn in turns)
    held: Turn | None = None
    for turn in turns:
        if held and _continues(held, turn, by_word=by_word) and (is_punctuated or _DANGLES.search(held.text[-8:])):
            cut = found.end() if (found := _SENTENCE_END.search(turn.text)) else len(turn.text)
            space = "" if _NEEDS_NO_SPACE.match(turn.text) else " "
            held = replace(held, text=f"{held.text}{space}{turn.text[:cut].rstrip()}", end=turn.end or held.end)
            if not turn.text[cut:]:
                continue
            turn = replace(turn, text=turn.text[cut:])
        if held:
            yield held
        held = turn
    if held:
        yield held


def _continues(held: Turn, turn: Turn, *, by_word: bool) -> bool:
    if turn.is_new_voice or held.speaker != turn.speaker or len(held.text) > _LONGEST_JOINED:
        return False
    is_near = by_word if held.end is None else (turn.start or held.end) - held.end <= _LONGEST_PAUSE_SECONDS
    return is_near and not _ENDS_A_SENTENCE.search(held.text[-2:])


def _name(speaker: str | None) -> str:
    return " ".join(re.sub(r"[\[\]]", " ", speaker or "").split())[:_LONGEST_NAME] or UNKNOWN


def _stamp(seconds: float | None) -> str:
    if seconds is None or not 0 <= seconds < _LATEST_SECONDS - 1:
        return ""
    whole, thousandths = divmod(round(seconds * 1000), 1000)
    fraction = f".{thousandths:03}".rstrip("0").rstrip(".")
    return f"[{whole // 3600}:{whole // 60 % 60:02}:{whole % 60:02}{fraction}] "
