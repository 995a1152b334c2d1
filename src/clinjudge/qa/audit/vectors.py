"""Store embeddings, and find their nearest neighbours."""

import base64
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from clinjudge.core.hashing import reply_key
from clinjudge.models.local.encoders import Vectors
from clinjudge.models.store import ReplyStore
from clinjudge.report.console import progress_bar

T = TypeVar("T")
_MOST_COMPARED_IN_FULL = 2_500_000_000
_CELLS_SEARCHED = 24
_QUERIES_AT_ONCE = 4096


@dataclass(frozen=True)
class VectorCache:
    """The run folder keeps vectors, so that an audit resumes, and another threshold costs no model time."""

    store: ReplyStore
    shows_progress: bool

    def vectors(
        self, label: str, model: str, subjects: Mapping[str, T], embed: Callable[[Sequence[T]], Vectors], at_once: int
    ) -> Vectors:
        """Return a row for each subject, and embed only the new ones. A subject's name must tell its content."""
        keys = {name: reply_key(model, name) for name in subjects}
        new = [name for name, key in keys.items() if self.store.get(key) is None]
        with progress_bar(label, len(new), shown=self.shows_progress) as advance:
            for start in range(0, len(new), at_once):
                names = new[start : start + at_once]
                packed = (base64.b64encode(row.tobytes()) for row in embed([subjects[n] for n in names]).astype("<f2"))
                self.store.put({keys[name]: row.decode() for name, row in zip(names, packed, strict=True)})
                for _ in names:
                    advance()
        rows = [np.frombuffer(base64.b64decode(self.store.get(key)), "<f2") for key in keys.values()]
        return np.array(rows, np.float32)


def nearest(queries: Vectors, base: Vectors, count: int) -> Iterator[tuple[int, int]]:
    """Yield pairs of a query's row and the base's, the nearest first for each query. The vectors have length 1.

    FAISS does it in memory that grows with the vectors and not with their pairs.
    """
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
