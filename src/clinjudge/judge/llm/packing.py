"""Fit texts and questions to a model's limits."""

import math
from collections.abc import Sequence

_OVERLAP = 0.15
_MIN_OVERLAP_SEGMENTS = 2


def even_batches(costs: Sequence[int], room: int, most: int) -> list[range]:
    """Return as few runs of items as will fit, of about equal length. An item too large for `room` goes alone."""

    def fill(size: int) -> list[range]:
        batches, first, used = [], 0, 0
        for index, cost in enumerate(costs):
            if index > first and (used + cost > room or index - first >= size):
                batches.append(range(first, index))
                first, used = index, 0
            used += cost
        return [*batches, range(first, len(costs))] if costs else []

    fewest = fill(max(1, most))
    even = fill(math.ceil(len(costs) / len(fewest))) if fewest else []
    return even if len(even) == len(fewest) else fewest


def overlapping_parts(costs: Sequence[int], room: int) -> list[range]:
    """Return runs of segments that cover the text, and overlap so that a question stays with its answer."""
    parts: list[range] = []
    first = 0
    while not parts or parts[-1].stop < len(costs):
        last, used = first, 0
        must_reach = parts[-1].stop + 1 if parts else 1
        while last < len(costs) and (last < must_reach or used + costs[last] <= room):
            used += costs[last]
            last += 1
        parts.append(range(first, last))
        start, shared = last, 0
        while start - 1 > first and shared + costs[start - 1] <= room * (
            0.5 if last - start < _MIN_OVERLAP_SEGMENTS else _OVERLAP
        ):
            start -= 1
            shared += costs[start]
        first = start
    return parts
