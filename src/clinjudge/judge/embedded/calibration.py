"""Turn the inference model's logits into a probability, with the values that training fitted."""

import functools
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from clinjudge.judge.embedded.mismatches import has_another_drug, other_quantities
from clinjudge.models.local.encoders import Inference

TRAINED = Path(__file__).with_name("trained")
"""`python -m training` writes this folder. The model card in it says from what data."""
_MOST_ODDS = 6


@dataclass(frozen=True)
class Calibration:
    """Holds the weights and thresholds for verdicts. The defaults take a model's own probabilities as they are."""

    slope: float = 1
    bias: float = 0
    yes_from: float = 0.6
    no_below: float = 0.35
    contradicted_from: float = 0.8
    recalled_from: float = 0
    """An item counts as recalled from these log odds of support upwards."""
    large_share: float = 0.5
    """The large model's logits get this weight, where it reads too."""
    other_quantity: float = 0
    other_drug: float = 0
    """A mismatched quantity or drug lowers the logit of support by this much."""
    major_error_from: float = 0.4
    """An error is major from this chance that the fact is both wrong and harmful."""
    major_omission_from: float = 0.5
    listed_from: float = 0.5
    critical_from: float = 0.85
    """Speech is drafted as an item, and as a critical one, from these chances that leaving it out could harm."""
    withdrawn_from: float = 0.5
    coverage: Sequence[float] = ()
    """These weigh the model's support, each sign of the search, and 1. A sum over 0 means that speech was missed."""

    def missed(self, signs: Sequence[float], found: Inference | None) -> bool:
        weighed = zip(self.coverage, [bounded_odds(found), *signs, 1], strict=True)
        return sum(weight * own for weight, own in weighed) > 0

    def checked(self, found: Inference, premise: str, claim: str) -> Inference:
        quantity = self.other_quantity * bool(other_quantities(premise, claim))
        drug = self.other_drug * has_another_drug(premise, claim)
        # Another quantity is no silence.
        return Inference(found.supports - quantity - drug, found.is_silent - quantity, found.contradicts)

    def mixed(self, found: Inference, large: Inference | None = None) -> Inference:
        pairs = zip(found, large or found, strict=True)
        return Inference(*(own + self.large_share * (other - own) for own, other in pairs))

    def support(self, found: Inference) -> float:
        return _sigmoid(self.slope * log_odds(found) + self.bias)

    def contradiction(self, found: Inference) -> float:
        return (1 - self.support(found)) * _sigmoid(found.contradicts - found.is_silent)


@functools.cache
def fitted() -> Mapping[str, Any]:
    return dict(json.loads((TRAINED / "calibration.json").read_text(encoding="utf-8")))


def log_odds(found: Inference) -> float:
    low, high = sorted((found.is_silent, found.contradicts))
    return found.supports - high - math.log1p(math.exp(low - high))


def bounded_odds(found: Inference | None) -> float:
    """Return the log odds of support within bounds, or the lower bound for what was not read."""
    return min(max(log_odds(found), -_MOST_ODDS), _MOST_ODDS) if found else -_MOST_ODDS


def _sigmoid(odds: float) -> float:
    return (1 + math.tanh(odds / 2)) / 2
