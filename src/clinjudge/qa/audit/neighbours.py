"""Nearest neighbours by FAISS, in memory that grows with the vectors and not with their pairs."""

import math
from collections.abc import Iterator
from typing import Any

from clinjudge.models.local.encoders import Vectors

_MOST_COMPARED_IN_FULL = 2_500_000_000
_CELLS_SEARCHED = 24
_QUERIES_AT_ONCE = 4096


def nearest(queries: Vectors, base: Vectors, count: int) -> Iterator[tuple[int, int]]:
    """Pairs of a query's row and the base's, the nearest first for each query. The vectors have length 1."""
    import faiss

    if not (len(queries) and len(base)):
        return
    index: Any = faiss.IndexFlatIP(base.shape[1])
    if len(queries) * len(base) > _MOST_COMPARED_IN_FULL:
        index = faiss.IndexIVFFlat(index, base.shape[1], int(math.sqrt(len(base))), faiss.METRIC_INNER_PRODUCT)
        index.cp.min_points_per_centroid, index.cp.max_points_per_centroid = 1, 64
        index.train(base)
        index.nprobe = _CELLS_SEARCHED
    index.add(base)
    for start in range(0, len(queries), _QUERIES_AT_ONCE):
        _, found = index.search(queries[start : start + _QUERIES_AT_ONCE], min(count, len(base)))
        for at, row in enumerate(found.tolist(), start):
            yield from ((at, other) for other in row if other >= 0)
