"""Find copies among images: a Vision Transformer names the candidates, and laying them over each other decides."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from clinjudge.core.hashing import reply_key
from clinjudge.models.local.encoders import Vectors
from clinjudge.models.local.image_encoder import ImageEncoder
from clinjudge.models.pictures import Picture
from clinjudge.qa.audit.alignment import distance, grey
from clinjudge.qa.audit.vectors import VectorCache, nearest
from clinjudge.report.progress import progress_bar

_MARGINS = (0, 0.125)
"""Each image is seen whole and closer, since a crop lies far from the whole."""
_CANDIDATES = 6
_IMAGES_AT_ONCE = 8
_GREYS_KEPT = 20_000


@dataclass(frozen=True, slots=True)
class ImagePair:
    first: Picture
    second: Picture
    distance: float
    embedding: float
    """This is 1 less the cosine of their nearest views."""


class ImageSearch:
    def __init__(self, pictures: Iterable[Picture], encoder: ImageEncoder, cache: VectorCache) -> None:
        self._pictures, self._cache = {picture.digest: picture for picture in pictures}, cache
        self._grey = lru_cache(_GREYS_KEPT)(lambda name: grey(self._pictures[name].image()))

        def embed(own: Sequence[Picture]) -> Vectors:
            views = [view for picture in own for view in _views(picture.image())]
            return encoder.embed(views).reshape(len(own), -1)

        found = cache.vectors("Embedding images", encoder.checkpoint.label, self._pictures, embed, _IMAGES_AT_ONCE)
        self._views = dict(zip(self._pictures, found.reshape(len(found), len(_MARGINS), -1), strict=True))

    def pairs(self, pictures: Iterable[Picture], others: Iterable[Picture] | None = None) -> list[ImagePair]:
        """Pair each picture with its nearest among the others, or among the pictures themselves."""
        queries = sorted({picture.digest for picture in pictures})
        base = queries if others is None else sorted({picture.digest for picture in others})
        near: dict[str, set[str]] = {}
        views = len(_MARGINS)
        for at, other in nearest(self._stacked(queries), self._stacked(base), views * (_CANDIDATES + 1)):
            near.setdefault(queries[at // views], set()).add(base[other // views])
        candidates = {
            (name, other) if others is not None or name < other else (other, name)
            for name, own in near.items()
            for _, other in sorted((self._embedding_distance(name, other), other) for other in own - {name})[
                :_CANDIDATES
            ]
        }
        found = []
        with progress_bar("Comparing images", len(candidates), shown=self._cache.shows_progress) as advance:
            for first, second in sorted(candidates):
                measures = self._distance(first, second), self._embedding_distance(first, second)
                found.append(ImagePair(self._pictures[first], self._pictures[second], *measures))
                advance()
        return found

    def _stacked(self, names: Sequence[str]) -> Vectors:
        return np.concatenate([self._views[name] for name in names]) if names else np.zeros((0, 1), np.float32)

    def _embedding_distance(self, first: str, second: str) -> float:
        return round(max(1 - float((self._views[first] @ self._views[second].T).max()), 0), 4)

    def _distance(self, *names: str) -> float:
        key = reply_key("aligned", sorted(names))
        if (known := self._cache.store.get(key)) is None:
            self._cache.store.put({key: (known := distance(*map(self._grey, sorted(names))))})
        return float(known)


def _views(image: Any) -> list[Any]:
    width, height = image.size
    boxes = ((round(m * width), round(m * height), round((1 - m) * width), round((1 - m) * height)) for m in _MARGINS)
    return [image.crop(box) for box in boxes]
