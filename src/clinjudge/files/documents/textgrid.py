"""Reads Praat's TextGrid, in its long or its short form."""

import re
from collections.abc import Iterator
from typing import TypeVar

from clinjudge.core.errors import ClinjudgeError
from clinjudge.files.documents.turns import Turn

_OPENING = re.compile(r'\s*+File type ?= ?"ooTextFile')
# Like Praat, this reads the texts and numbers and passes over the labels.
_VALUE = re.compile(
    r'"((?:[^"]|"")*+)"|![^\n]*+|\[[^\]\n]{0,12}\]|(?<!\S)=?(-?\d[\d.]{0,30}+(?:e[-+]?\d{1,3})?)(?!\S)|(?<==)(\d[\d.]{0,30}+)'
)
_NOT_SPEECH = re.compile(
    r"(?i)(?:\b|_)(?:phones|phonemes?|syllables?|noises?|comments?|events?|translation|gloss|ft|(?<!ort-)mau|kan)$|"
    r"(?:^|- ?)phone$"
)
_WORD_TIER = re.compile(r"(?i)(?:^|[ _-]{1,3})words?$")
_SPEECH_TIER = re.compile(r"(?i)(?:^|[ _-]{1,3})(?:words?|utterances?|sentences?)$")
_NAMES_NOBODY = re.compile(r"(?i)(?:transcript(?:ion)?|text|speech|speaker|ort(?:ho\w*|-mau)?|tier ?\d*|)")
_ANNOTATION = re.compile(r"</?[A-Z_]{1,30}/?>|^(?:<\w{1,9}>|sil|sp|spn)$")

_Value = TypeVar("_Value", str, float)


def is_textgrid(text: str) -> bool:
    return _OPENING.match(text) is not None


def textgrid_turns(text: str, place: str) -> list[Turn]:
    """Return the turns of all tiers of speech. A tier's name is its speaker."""
    try:
        given = [(name, turns) for name, turns in _tiers(text) if turns]
    except (StopIteration, TypeError, ValueError, OverflowError):
        raise ClinjudgeError(
            f"{place}: the TextGrid is damaged or cut off. Open it in Praat, and save it again as a text file."
        ) from None
    tiers = [(name, turns) for name, turns in given if not _NOT_SPEECH.search(name.partition("@")[0])]
    if given and not tiers:
        raise ClinjudgeError(f"{place}: the TextGrid has only tiers of sounds or comments. Name one after its speaker.")
    # A tier of single words says the same again, unless it is all that its speaker has.
    in_sentences = {_speaker(name) for name, turns in tiers if not _is_word_tier(name)}
    return [
        Turn(said, _speaker(name), start, end)
        for name, turns in tiers
        if not (_is_word_tier(name) and in_sentences and _speaker(name) in {*in_sentences, None})
        for start, end, said in turns
    ]


def _is_word_tier(tier: str) -> bool:
    return _WORD_TIER.search(tier.partition("@")[0]) is not None


def _speaker(tier: str) -> str | None:
    """Return the speaker in a tier's name, if any. ELAN names a tier KIND@SPEAKER."""
    name = _SPEECH_TIER.sub("", tier.rpartition("@")[2]).strip()
    return None if _NAMES_NOBODY.fullmatch(name) else name


def _tiers(text: str) -> list[tuple[str, list[tuple[float, float, str]]]]:
    values, tiers = _values(text), []

    def take(kind: type[_Value]) -> _Value:
        if not isinstance(value := next(values), kind):
            raise TypeError
        return value

    _, _, _, _, count = take(str), take(str), take(float), take(float), take(float)
    for _ in range(int(count)):
        kind, name, _, _, size = take(str), take(str), take(float), take(float), take(float)
        intervals = []
        for _ in range(int(size)):
            start, end = take(float), take(float) if kind == "IntervalTier" else None
            if (said := " ".join(_ANNOTATION.sub("", take(str).strip()).split())) and end is not None:
                intervals.append((start, end, said))
        tiers.append((name, intervals))
    if next(values, None) is not None:
        raise ValueError  # the counts are wrong, and what follows would be lost
    return tiers


def _values(text: str) -> Iterator[str | float]:
    for found in _VALUE.finditer(text):
        if found[1] is not None:
            yield found[1].replace('""', '"')
        elif number := found[2] or found[3]:
            yield float(number)
