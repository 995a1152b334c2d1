"""Tell a copy of an image from a lookalike, by laying one over the other.

Two people's chest films can lie closer in a Vision Transformer's space than a film and its own crop. Their fine
detail does not line up, and a copy's does.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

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
