"""Finds the few passages that bear on a claim."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz import fuzz, process

from clinjudge.judge.embedded.passages import Claim, Passage
from clinjudge.judge.embedded.wording import stand_ins, writing_up
from clinjudge.models.encoders import Vectors

_PREMISE_WORDS = 50
_PARTNER_WORDS = 12
_MOST_PICKS = 4
_WORTH_ADDING = 0.12
"""The share of a claim's weight that a further passage must bring."""
_RUNNER_UP = 0.85
_MISSPELLING_RATIO = 86
_WRITING_UP_WEIGHT = 0.25


@dataclass(frozen=True)
class Finding:
    positions: list[int]
    """The passages to read, in the text's order."""
    best: int
    similarity: float
    near_overlap: float
    """The share of the claim's terms, by weight, that these passages hold."""
    absent: list[str]
    """The claim's terms that the text has nowhere."""


class Index:
    def __init__(self, passages: Sequence[Passage], vectors: Vectors) -> None:
        self.passages = passages
        self._vectors = vectors
        self._counts = Counter(stem for passage in passages for stem in passage.stances)
        self._holders: dict[str, set[int]] = {}
        for position in range(len(passages)):
            for stem in self._terms(self.with_partner(position)):
                self._holders.setdefault(stem, set()).add(position)
        self._long_terms = [stem for stem in self._counts if len(stem) > 4 and stem.isalpha()]

    def weight(self, stem: str) -> float:
        """Rare terms say more about where a claim comes from."""
        rarity = math.log(1 + max(len(self.passages), 30) / max(self._counts[stem], 1))
        return rarity * (_WRITING_UP_WEIGHT if stem in writing_up() else 1)

    def spelling(self, stem: str) -> str:
        """The text's own form of a term: a lay word for it, or a speech recogniser's misspelling."""
        if stem in self._counts:
            return stem
        if stand_in := next((other for other in stand_ins().get(stem, ()) if other in self._counts), None):
            return stand_in
        if len(stem) <= 5 or not stem.isalpha():
            return stem
        match = process.extractOne(stem, self._long_terms, scorer=fuzz.ratio, score_cutoff=_MISSPELLING_RATIO)
        # "hyper-" and "hypo-", "in-" and "de-": a different opening is a different word.
        opposed = match and (match[0][:2] != stem[:2] or stem.startswith("hyp"))
        return match[0] if match and not opposed else stem

    def has(self, stem: str) -> bool:
        return self.spelling(stem) in self._counts

    def with_partner(self, position: int) -> list[int]:
        partner = self.passages[position].partner
        return [position] if partner is None else [position, partner]

    def search(self, claim: Claim, vector: Vectors) -> Finding:
        weights = {stem: self.weight(stem) for stem in map(self.spelling, claim.stances)}
        total = sum(weights.values()) or 1.0
        similarity = np.einsum("pd,d->p", self._vectors, vector)  # `@` wakes threads that then compete with torch's

        def coverage(stems: Iterable[str]) -> Vectors:
            shares = np.zeros(len(self.passages), dtype=np.float32)
            for stem in stems:
                shares[list(self._holders.get(stem, ()))] += weights[stem] / total
            return shares

        relevance = similarity + coverage(weights)
        best = int(relevance.argmax())
        chosen = set(self.with_partner(best))
        for _ in range(_MOST_PICKS - 1):
            gain = coverage(weights.keys() - self._terms(chosen))
            distance = np.abs(np.arange(len(self.passages)) - best)
            merit = np.where(gain >= _WORTH_ADDING, gain + similarity / 2 + 0.2 * (distance <= 2), 0)
            # Failing that, a close second may hold the answer that the best only asks for.
            merit = merit if merit.any() else np.where(relevance >= _RUNNER_UP * relevance[best], relevance, 0)
            merit[list(chosen)] = 0
            wider = chosen | set(self.with_partner(int(merit.argmax())))
            if merit.max() <= 0 or sum(len(self.passages[at].text.split()) for at in wider) > _PREMISE_WORDS:
                break
            chosen = wider
        near = self._terms(chosen)
        absent = [stem for stem in weights if stem not in self._counts]
        return Finding(
            sorted(chosen),
            best,
            float(similarity[list(chosen)].max()),
            sum(weight for stem, weight in weights.items() if stem in near) / total,
            absent,
        )

    def premise(self, claim: Claim, finding: Finding) -> str:
        wanted = set(map(self.spelling, claim.stances))
        lines, speaker = [], None
        for position in finding.positions:
            passage = self.passages[position]
            named, words = passage.segment.speaker, passage.text.split()
            if (
                position != finding.best
                and passage.partner in finding.positions
                and not wanted & passage.stances.keys()
            ):
                # It is here only as the other half of an exchange: the end of a question, or the start of a reply.
                words = words[:_PARTNER_WORDS] if position > (passage.partner or 0) else words[-_PARTNER_WORDS:]
            lines += [f"{named.capitalize()}:", *words] if named and named != speaker else words
            speaker = named
        return " ".join(lines)

    def _terms(self, positions: Iterable[int]) -> set[str]:
        return {stem for position in positions for stem in self.passages[position].stances}
