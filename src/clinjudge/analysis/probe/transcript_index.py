"""Tell by plain word matching what a transcript supports, so that no judge picks its own test."""

import functools
import re

from clinjudge.text.numerals import with_digits
from clinjudge.text.transcripts import transcript_segments
from clinjudge.text.words import stem_of

_WINDOW_SEGMENTS = 4
_SHARE_NEARBY = 0.6
_WORD = re.compile(r"\d+(?:\.\d+)?|[a-z]+")
_UNIT_NAMES = {"milligram": "mg", "microgram": "mcg", "milliliter": "ml", "millilitre": "ml", "lbs": "pound"}
_DENIAL = re.compile(r"\b(?:no|not|never|nope|none|nothing|without|den(?:y|ies))\b|n['’]t\b", re.I)
_REFUSAL = re.compile(r"\W*(?:(?:u[hm]|oh|well)\W+)?(?:no|nope|never)\b(?!.*\b(?:but|just|except|only)\b)", re.I)
_ASKING = re.compile(r"\?|\b(?:any|if|do you|have you|are you)\b", re.I)
_STOP_WORDS = frozenset(
    """a about also an and any are as at be been but by continue currently denied denies endorses experiencing for from
    had has have he her his history in is it no not noted of on or patient present reported reports she states that the
    their there they this to was were which who will with""".split()
)


def content_words(text: str) -> set[str]:
    return {_stem(word) for word in _WORD.findall(with_digits(text).lower()) if word not in _STOP_WORDS}


class TranscriptIndex:
    def __init__(self, transcript: str) -> None:
        self.segments = transcript_segments(transcript)
        self.lines = [segment.text for segment in self.segments]
        self._words = [content_words(line) for line in self.lines]
        self._all = set().union(*self._words)
        self._in_order = " ".join(map(_stem, _WORD.findall(with_digits(" ".join(self.lines)).lower())))

    def mentions(self, text: str) -> bool:
        """Tell whether any word of the text stands anywhere in the transcript."""
        return bool(content_words(text) & self._all)

    def says(self, phrase: str) -> bool:
        """Tell whether the transcript has these words in a row."""
        return f" {' '.join(map(_stem, _WORD.findall(phrase.lower())))} " in f" {self._in_order} "

    def supports(self, clause: str, key: str = "") -> bool:
        """Tell whether a few lines in a row hold all of `key`, and most of the clause."""
        wanted, needed = content_words(clause), content_words(key)
        windows = (set().union(*self._words[at : at + _WINDOW_SEGMENTS]) for at in range(len(self._words)))
        return len(wanted) > 1 and any(needed <= w and len(wanted & w) >= _SHARE_NEARBY * len(wanted) for w in windows)

    def denies(self, finding: str) -> bool:
        """Tell whether every line that names it has a denial before it, or asks about it and is told no."""
        places = self.lines_with(finding)
        return bool(places) and all(
            _REFUSAL.match(" ".join(self.lines[at + 1 : at + 2]))
            if _ASKING.search(self.lines[at]) and not _DENIAL.search(self.lines[at])
            else any(content_words(finding) <= content_words(rest) for rest in _DENIAL.split(self.lines[at])[1:])
            for at in places
        )

    def affirms(self, finding: str) -> bool:
        """Tell whether a line states it, and none that names it has a denial in or after it."""
        places = self.lines_with(finding)
        stated = any(not _ASKING.search(self.lines[at]) for at in places)
        return stated and not any(_DENIAL.search(" ".join(self.lines[at : at + 2])) for at in places)

    def lines_with(self, text: str) -> list[int]:
        """Return the index of each line that has all its content words."""
        words = content_words(text)
        return [at for at, held in enumerate(self._words) if words and words <= held]


@functools.lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    return _UNIT_NAMES.get(word, _UNIT_NAMES.get(word.removesuffix("s"))) or stem_of(word)
