"""Measures how far several judges agree on the same items."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from clinjudge.core.summary import Agreement


@dataclass
class AgreementTally:
    _patterns: Counter[tuple[int, ...]] = field(default_factory=Counter)
    """It counts how often the votes on an item split each way, such as (2, 1)."""
    _values: Counter[Hashable] = field(default_factory=Counter)

    def add(self, votes: Sequence[Hashable]) -> None:
        if len(votes) > 1:
            self._patterns[tuple(sorted(Counter(votes).values(), reverse=True))] += 1
            self._values.update(votes)

    def result(self) -> Agreement | None:
        """Return the agreement, or None if no item had two votes."""
        if not (items := self._patterns.total()):
            return None
        splits = sorted(self._patterns.items())
        observed = (
            sum(n * sum(c * (c - 1) for c in split) / (sum(split) * (sum(split) - 1)) for split, n in splits) / items
        )
        chance = sum(count**2 for count in self._values.values()) / self._values.total() ** 2
        return Agreement(
            items=items,
            unanimous=sum(n for split, n in splits if len(split) == 1) / items,
            pairwise=observed,
            # If all votes are the same there is nothing to agree about, and kappa is undefined.
            kappa=(observed - chance) / (1 - chance) if chance < 1 else None,
            ties=sum(n for split, n in splits if len(split) > 1 and split[0] == split[1]),
        )
