"""Where things go in the SVG charts of the pages without scripts. Each is drawn in a box of 600 by 300."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from clinjudge.core.summary import Figure

_LEFT, _RIGHT, _TOP, _BOTTOM = 60, 580, 12, 262
_APART = 8


@dataclass(frozen=True)
class Curve:
    name: str
    style: str
    figures: Sequence[Figure]


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    low: float
    high: float


@dataclass(frozen=True)
class LineChart:
    curves: list[tuple[Curve, list[Point]]]
    across: list[tuple[int, float]]
    up: list[tuple[str, float]]
    reference: float | None


def line_chart(curves: Sequence[Curve], reference: float | None) -> LineChart:
    """Of shares with their intervals, by round."""
    ends = [end for curve in curves for found in curve.figures for end in found.interval or ()]
    ends += [reference] if reference else []
    lowest, highest = math.floor(10 * min(ends)), math.ceil(10 * max(ends))
    steps = len(curves[0].figures) - 1

    def up(share: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * (10 * share - lowest) / (highest - lowest), 1)

    def across(step: int) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * step / steps, 1)

    def points(curve: Curve, aside: float) -> list[Point]:
        drawn = ((n, own.value or 0, own.interval or (0, 0)) for n, own in enumerate(curve.figures))
        return [Point(across(n) + aside, up(value), up(low), up(high)) for n, value, (low, high) in drawn]

    return LineChart(
        [(curve, points(curve, _APART * (n - (len(curves) - 1) / 2))) for n, curve in enumerate(curves)],
        [(step, across(step)) for step in range(0, steps + 1, steps // 11 + 1)],
        [(f"{tenth / 10:.1f}", up(tenth / 10)) for tenth in range(lowest, highest + 1)],
        up(reference) if reference else None,
    )
