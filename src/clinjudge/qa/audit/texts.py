"""Find the questions that are nearest to each other, in their wording and in their meaning."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz import fuzz

from clinjudge.core.tasks import run_blocking
from clinjudge.models.local.encoders import Embedder, Vectors
from clinjudge.qa.audit.vectors import VectorCache, nearest
from clinjudge.text.words import EMPTY_WORDS, words_of

_NEIGHBOURS = 5
_HASHED_SIZE = 256
_TEXTS_AT_ONCE = 1024
_LONGEST_COMPARED = 5000
_FAR = 0.35


@dataclass(frozen=True, slots=True)
class TextPair:
    first: str
    second: str
    wording: float
    """This is 1 less rapidfuzz's ratio."""
    meaning: float | None
    """This is 1 less the cosine of their sentence embeddings."""


class TextSearch:
    def __init__(self, texts: Sequence[str], embedder: Embedder | None, cache: VectorCache) -> None:
        self._rows = {text: at for at, text in enumerate(dict.fromkeys(texts))}
        self._plain = [" ".join(words_of(text[:_LONGEST_COMPARED])) for text in self._rows]
        self._spaces = [_hashed(self._plain)]
        if embedder:

            def embed(own: Sequence[str]) -> Vectors:
                return run_blocking(embedder.embed(own))

            model, named = embedder.checkpoint.label, {text: text for text in self._rows}
            self._spaces.append(cache.vectors("Embedding questions", model, named, embed, _TEXTS_AT_ONCE))

    def vectors(self, texts: Sequence[str]) -> Vectors:
        """Return vectors of the texts' meaning or, without a model, of their words."""
        return self._spaces[-1][[self._rows[text] for text in texts]]

    def pairs(self, texts: Sequence[str], others: Sequence[str] | None = None) -> list[TextPair]:
        """Pair each text with its nearest among the others, or among the texts themselves, but never with itself."""
        names = list(self._rows)
        queries, base = (sorted({self._rows[text] for text in own}) for own in (texts, others or texts))
        candidates = {
            (first, second) if others or first < second else (second, first)
            for space in self._spaces
            for at, other in nearest(space[queries], space[base], _NEIGHBOURS + 1)
            if (first := queries[at]) != (second := base[other])
        }
        measured = (
            TextPair(names[a], names[b], self._wording(a, b), self._meaning(a, b)) for a, b in sorted(candidates)
        )
        return [pair for pair in measured if min(pair.wording, 1 if pair.meaning is None else pair.meaning) < _FAR]

    def _wording(self, first: int, second: int) -> float:
        return round(1 - fuzz.ratio(self._plain[first], self._plain[second]) / 100, 4)

    def _meaning(self, first: int, second: int) -> float | None:
        if len(self._spaces) == 1:
            return None
        return round(max(1 - float(self._spaces[1][first] @ self._spaces[1][second]), 0), 4)


def _hashed(texts: Sequence[str]) -> Vectors:
    """Signed hashing keeps the cosine between two bags of words, in few dimensions and without a model."""
    from sklearn.feature_extraction.text import HashingVectorizer

    def features(text: str) -> list[str]:
        words = [word for word in text.split() if word not in EMPTY_WORDS] or text.split()
        return list({*words, *(f"{word[:4]}-" for word in words), *(f"-{word[-4:]}" for word in words)})

    hasher = HashingVectorizer(analyzer=features, n_features=_HASHED_SIZE, dtype=np.float32)
    return np.asarray(hasher.transform(texts).toarray())
