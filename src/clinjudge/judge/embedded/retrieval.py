"""Find the passages that decide a claim. A small trained network ranks them from their words and their neighbours."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz import fuzz, process

from clinjudge.judge.embedded.facts import whole_statement
from clinjudge.judge.wording import plain, readable, terms
from clinjudge.models.local.encoders import Vectors
from clinjudge.text.segment import Segment

PREMISE_WORDS = 120
_ALWAYS_READ_WORDS, _WORTH_READING, _SHOWN_FROM = 30, 0.02, 0.3
_MISSPELLING_RATIO, _FOREIGN_BELOW = 84, 0.3
_ASKS = re.compile(r"(?i)\?|\b(?:any|do you|did you|have you|are you|how|what about)\b")
_ANSWERS = re.compile(r"(?i)\W*(?:(?:oh|well|so)\W+)?(?:no|nope|not|never|none|nothing|yes|yeah|yep|mm|i do|i have)\b")
TAKES_BACK = re.compile(
    r"(?i)\b(?:actually|sorry|instead|rather|wait|hang on|hold (?:on|off)|scra(?:p|tch)|cancel|forget|never ?mind|"
    r"i meant?|make (?:that|it)|second thoughts?|in that case|change[ds]? (?:of|my|that)|correct\w+|mistake|wrong|"
    r"not that|let's not|won't|after all|take that back|ignore)\b"
)
_FADING = 0.85
"""This share of a passage's relevance is left a passage later."""


@dataclass(frozen=True)
class Finding:
    """Holds what the search found in a text for one claim."""

    positions: list[int]
    """These passages are to be read, in the text's order."""
    evidence: list[int]
    """These are the ones among them that most likely decide the claim."""
    best: int
    chance: float
    """This is the chance that the best passage decides the claim."""
    similarity: float
    overlap: float
    """The evidence holds this share of the claim's terms, by weight."""
    absent: list[str]
    """The text has these terms of the claim nowhere."""
    is_foreign: bool
    """The claim shares no term with the text, and resembles none of the passages."""


def passage_texts(segments: Sequence[Segment]) -> list[str]:
    """Return each segment's text with its headings, since a note's "Penicillin" means little without them."""
    return [readable(whole_statement(own) if own.section else own.text) for own in segments]


class Index:
    def __init__(self, segments: Sequence[Segment], texts: Sequence[str], vectors: Vectors) -> None:
        self.segments, self._texts, self._vectors = segments, texts, vectors
        self._sizes = [len(text.split()) for text in texts]
        self._postings: dict[str, list[int]] = {}
        for position, text in enumerate(texts):
            for stem in terms(plain(text)):
                self._postings.setdefault(stem, []).append(position)
        self._long_terms = [stem for stem in self._postings if len(stem) > 4 and stem.isalpha()]
        speakers = Counter(own.speaker for own in segments)
        self._passage_features = np.array(
            [
                (
                    math.log1p(size) / 3,
                    bool(_ASKS.search(text)),
                    bool(_ANSWERS.match(text)),
                    bool(TAKES_BACK.search(text)),
                    at > 0 and own.speaker != segments[at - 1].speaker,
                    speakers[own.speaker] / len(segments),
                    own.section is not None,
                    at / len(segments),
                )
                for at, (own, text, size) in enumerate(zip(segments, texts, self._sizes, strict=True))
            ],
            dtype=np.float32,
        ).T

    def features(self, claim: str, vector: Vectors) -> Vectors:
        """Return the ranker's input: a row for each feature, and a column for each passage."""
        weights, size = self._weights(claim), len(self.segments)
        similarity = np.einsum("pd,d->p", self._vectors, vector)  # `@` wakes threads that then compete with torch's
        overlap, numbers, alone = np.zeros((3, size), dtype=np.float32)
        for stem, weight in weights.items():
            overlap[self._postings.get(stem, [])] += weight
            numbers[self._postings.get(stem, [])] += stem[0].isdigit()
        relevance = similarity + overlap
        for stem, weight in weights.items():
            # A passage that is the best one for some term may decide a part of the claim that no other does.
            if postings := self._postings.get(stem):
                alone[postings[int(relevance[postings].argmax())]] += weight
        nearness, before = np.exp(5 * (relevance - relevance.max())), np.zeros(size, dtype=np.float32)
        for at in range(1, size):
            before[at] = max(nearness[at - 1], _FADING * before[at - 1])
        whole = np.full(size, math.log1p(len(weights)) / 2), np.full(size, math.log(size) / 5)
        rows = (similarity, similarity - similarity.max(), overlap, overlap - overlap.max(), numbers, alone, nearness)
        return np.vstack([*rows, before, *whole, self._passage_features]).astype(np.float32)

    def select(
        self, claim: str, vector: Vectors, chances: Vectors, given: Iterable[int] = (), least: float = _WORTH_READING
    ) -> Finding:
        """Choose the likeliest passages that fit, down to a chance of `least`. `given` ones are taken first."""
        order = [int(at) for at in np.argsort(-chances, kind="stable")]
        chosen = list(given) or order[:1]
        words = sum(self._sizes[at] for at in chosen)
        for at in order:
            if chances[at] < least and words >= _ALWAYS_READ_WORDS:
                break
            if at not in chosen and words + self._sizes[at] <= PREMISE_WORDS:
                chosen.append(at)
                words += self._sizes[at]
        weights, evidence = self._weights(claim), {at for at in chosen if at == chosen[0] or chances[at] >= _SHOWN_FROM}
        similarity = float(np.einsum("pd,d->p", self._vectors[chosen], vector).max())
        absent = [stem for stem in weights if stem not in self._postings]
        return Finding(
            sorted(chosen),
            sorted(evidence),
            order[0],
            float(chances[order[0]]),
            similarity,
            sum(weight for stem, weight in weights.items() if evidence.intersection(self._postings.get(stem, ()))),
            absent,
            0 < len(absent) == len(weights) and similarity < _FOREIGN_BELOW,
        )

    def has(self, term: str) -> bool:
        return self._spelling(term) in self._postings

    def texts(self, positions: Sequence[int]) -> list[str]:
        return [self._texts[at] for at in positions]

    def premise(self, positions: Sequence[int]) -> str:
        pieces, speaker, last = [], None, None
        for at in positions:
            own = self.segments[at]
            named = "chart" if own.source == "context" else own.speaker
            pieces += ["..."] * (last is not None and at > last + 1)
            pieces += [f"{named.capitalize()}:"] if named and named != speaker else []
            is_open = own.source != "transcript" and self._texts[at][-1:].isalnum()
            pieces.append(self._texts[at] + "." * bool(is_open))
            speaker, last = named, at
        return " ".join(pieces)

    def _weights(self, claim: str) -> dict[str, float]:
        """Weigh the claim's terms, to a sum of 1. Rare terms say more about where a claim comes from."""
        stems = map(self._spelling, terms(plain(claim)))
        size = max(len(self.segments), 30)
        rarities = {stem: math.log(1 + size / len(self._postings.get(stem) or "1")) for stem in stems}
        return {stem: rarity / sum(rarities.values()) for stem, rarity in rarities.items()}

    def _spelling(self, stem: str) -> str:
        """Return the text's own form of a term, which a speech recogniser or the note may have misspelt."""
        if stem in self._postings or len(stem) <= 5 or not stem.isalpha():
            return stem
        match = process.extractOne(stem, self._long_terms, scorer=fuzz.ratio, score_cutoff=_MISSPELLING_RATIO)
        return match[0] if match else stem
