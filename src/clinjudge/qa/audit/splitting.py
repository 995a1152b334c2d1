"""Draw a training set and a test set that share no image and no question."""

import random
from collections.abc import Collection, Sequence

from clinjudge.qa.audit.entries import Entry
from clinjudge.qa.audit.overlap import Comparer


def leak_free(
    entries: Sequence[Entry], tested: Collection[Entry], share: float, comparer: Comparer, seed: int
) -> tuple[list[Entry], list[Entry]]:
    """Return training and test rows. Those now `tested` stay so where they can, and what would leak is left out."""
    groups = _by_image(entries)
    random.Random(seed).shuffle(groups)
    groups.sort(key=lambda group: -sum(entry in tested for entry in group) / len(group))
    chosen: set[Entry] = set()
    for group in groups[:-1]:
        if len(chosen) < max(round(share * len(entries)), 1):
            chosen.update(group)
    test, train = [e for e in entries if e in chosen], [e for e in entries if e not in chosen]
    # A search names only the nearest few, so it is repeated until it finds nothing.
    while leaking := {other for match in comparer.between(test, train).matches for other in match.others}:
        train = [entry for entry in train if entry not in leaking]
    return train, test


def _by_image(entries: Sequence[Entry]) -> list[list[Entry]]:
    from scipy.cluster.hierarchy import DisjointSet

    joined, first = DisjointSet(range(len(entries))), dict[str, int]()
    for at, entry in enumerate(entries):
        for image in entry.images:
            joined.merge(first.setdefault(image, at), at)
    return [[entries[at] for at in sorted(group)] for group in joined.subsets()]
