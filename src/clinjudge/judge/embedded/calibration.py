"""Weighs signals into a probability."""

import functools
import json
import math
from collections.abc import Mapping
from importlib import resources

Weights = Mapping[str, Mapping[str, float]]
"""By model, such as "medical quick", each signal's weight and the bias."""


@functools.cache
def fitted_weights() -> Weights:
    """Written by benchmarks/fit_embedded.py."""
    stored = json.loads((resources.files(__package__) / "weights.json").read_text(encoding="utf-8"))
    return dict(stored["weights"])


def probability(signals: Mapping[str, float], weights: Mapping[str, float]) -> float:
    total = sum(weight * (1 if name == "bias" else signals[name]) for name, weight in weights.items())
    return 1 / (1 + math.exp(-total))
