"""Find copies among images: a Vision Transformer names the candidates, and laying them over each other decides."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clinjudge.core.hashing import reply_key
from clinjudge.models.local.encoders import ImageEncoder, Vectors
from clinjudge.models.pictures import Picture
from clinjudge.qa.audit.vectors import VectorCache, nearest
from clinjudge.report.console import progress_bar

Grey = NDArray[np.uint8]
_Box = NDArray[np.float64]
"""A box holds its left, top, right and bottom, as shares of the image."""

SIDE = 128
_COARSE, _FINE = 12, 48
_STEPS, _SMALLEST_STEPS = 20, 10
_WORTH_REFINING = 0.9
_REFINEMENTS = 8
_BLUR = 2.0
_WHOLE = np.array([0.0, 0, 1, 1])
_MARGINS = (0, 0.125)
"""Each image is seen whole and closer, since a crop lies far from the whole."""
_CANDIDATES = 6
_IMAGES_AT_ONCE = 8
_GREYS_KEPT = 20_000


def grey(image: Any) -> Grey:
    from PIL import Image

    return np.asarray(image.convert("L").resize((SIDE, SIDE), Image.Resampling.LANCZOS))


def distance(first: Grey, second: Grey) -> float:
    """Return 1 less the correlation of their detail, where one fits best within the other. Mirror images count."""
    fits = [
        (likeness, box, whole, shown)
        for whole, part in ((first, second), (second, first))
        for likeness, box, shown in _coarse_fits(whole, [part, part[:, ::-1]])
    ]
    fits.sort(key=lambda fit: -fit[0])
    best = 0.0
    for rank, (likeness, box, whole, part) in enumerate(fits[:2]):
        if likeness >= _WORTH_REFINING or not rank:
            best = max(best, _refined(whole, part, box, _REFINEMENTS * (likeness >= _WORTH_REFINING)))
    return round(1 - best, 4)


@cache
def _ranges() -> tuple[list[tuple[float, float]], NDArray[np.float32]]:
    """Return each range that a crop may keep along one side, and the matrix that shrinks it."""
    steps = [(start, start + size) for size in range(_SMALLEST_STEPS, _STEPS + 1) for start in range(_STEPS - size + 1)]
    ranges = [(start / _STEPS, end / _STEPS) for start, end in steps]
    return ranges, np.concatenate([_shrinking(*own, _COARSE) for own in ranges])


def _shrinking(start: float, end: float, cells: int) -> NDArray[np.float32]:
    centres = SIDE * (start + (end - start) * (np.arange(cells) + 0.5) / cells) - 0.5
    width = max(SIDE * (end - start) / cells, 1)
    weights = np.maximum(1 - np.abs(np.arange(SIDE) - np.clip(centres, 0, SIDE - 1)[:, None]) / width, 0)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), dtype=np.float32)


def _cropped(image: Grey, box: _Box, cells: int) -> NDArray[np.float32]:
    left, top, right, bottom = box
    return _shrinking(top, bottom, cells) @ image.astype(np.float32) @ _shrinking(left, right, cells).T


def _coarse_fits(whole: Grey, parts: Sequence[Grey]) -> Iterator[tuple[float, _Box, Grey]]:
    ranges, shrinking = _ranges()
    count = len(ranges)
    grid = (shrinking @ (whole - np.float32(whole.mean())) @ shrinking.T).reshape(count, _COARSE, count, _COARSE)
    crops = grid.transpose(0, 2, 1, 3).reshape(count**2, _COARSE**2)
    spread = np.einsum("ij,ij->i", crops, crops) - crops.sum(axis=1) ** 2 / _COARSE**2
    for part in parts:
        likeness = crops @ _unit(_cropped(part, _WHOLE, _COARSE)) / np.sqrt(np.maximum(spread, 1))
        (top, bottom), (left, right) = (ranges[at] for at in divmod(int(likeness.argmax()), count))
        yield float(likeness.max()), np.array([left, top, right, bottom]), part


def _refined(whole: Grey, part: Grey, box: _Box, steps: int) -> float:
    """Refine the box by Gauss-Newton steps, and return the correlation of the detail there."""
    from scipy.ndimage import gaussian_filter

    def detail(image: Grey, box: _Box) -> NDArray[np.float32]:
        cropped = _cropped(image, box, _FINE)
        found = cropped - gaussian_filter(cropped, _BLUR)
        # Without this, the outline of a skull would outweigh all that is inside it.
        return _unit(found / np.sqrt(gaussian_filter(found**2, _BLUR) + 4))

    target, now, nudge = detail(part, _WHOLE), detail(whole, box), 0.25 / _FINE
    for _ in range(steps):
        slopes = np.stack([(detail(whole, box + nudge * side) - now) / nudge for side in np.eye(4)], axis=1)
        move = np.linalg.lstsq(slopes, target - now * (now @ target), rcond=None)[0] / max(now @ target, 0.4)
        moved = box + np.clip(move, -1 / _STEPS, 1 / _STEPS)
        if (after := detail(whole, moved)) @ target <= now @ target + 1e-3:
            break
        box, now = moved, after
    return float(now @ target)


def _unit(image: NDArray[Any]) -> NDArray[np.float32]:
    centred = image.ravel() - image.mean()
    return np.asarray(centred / max(float(np.linalg.norm(centred)), 1e-6))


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
