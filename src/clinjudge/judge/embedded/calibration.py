"""Weighs the models' outputs and word overlap into one probability."""

import functools
import json
import math
from collections.abc import Mapping
from importlib import resources
from typing import NamedTuple

from clinjudge.judge.embedded.retrieval import Finding
from clinjudge.models.encoders import Inference


class Signals(NamedTuple):
    entailment: float
    similarity: float
    near_overlap: float
    whole_overlap: float

    @classmethod
    def of(cls, finding: Finding, inference: Inference) -> "Signals":
        clipped = min(max(inference.entailment, 0.001), 0.999)
        log_odds = math.log(clipped / (1 - clipped))
        return cls(log_odds / 5, finding.similarity, finding.near_overlap, finding.whole_overlap)


@functools.cache
def fitted_weights() -> dict[str, float]:
    """Written by benchmarks/fit_embedded.py."""
    stored = json.loads((resources.files(__package__) / "weights.json").read_text(encoding="utf-8"))
    return dict(stored["weights"])


def support(signals: Signals, weights: Mapping[str, float]) -> float:
    total = weights["bias"] + sum(weights[name] * value for name, value in signals._asdict().items())
    return 1 / (1 + math.exp(-total))
