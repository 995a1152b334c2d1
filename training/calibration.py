"""Fits `support` and the cut-offs on the development split's whole notes."""

from collections import defaultdict

import numpy as np
from scipy import optimize, special

from clinjudge.judge.embedded.calibration import Calibration, log_odds
from clinjudge.models.local.encoders import Inference
from training.cases import SUPPORTED

FALSE_SHARE = 0.12
"""About the share of generated notes' facts that are false. The data has far more, so it is weighted to this."""
REFUSED, DOUBTED, CALLED_CONTRADICTED = 0.025, 0.12, 0.005
"""The shares of true lines that may get `no`, get `no` or `unclear`, and be called contradicted."""
_SHARES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7)


def calibrated(pairs, inferences):
    penalties = {name: _penalty(name, pairs, inferences) for name in ("other_quantity", "other_drug")}
    inferences = _checked(pairs, inferences, penalties)
    facts = _facts(pairs, inferences)
    slope, bias = _logistic(facts, FALSE_SHARE).x
    scale, lines = Calibration(slope, bias), defaultdict(list)
    for pair, own in facts:
        if pair["label"] == SUPPORTED:
            lines[pair["twins"]].append(own)
    least = [min(map(scale.support, line)) for line in lines.values()]
    most = [max(map(scale.contradiction, line)) for line in lines.values()]
    recall = _logistic([own for own in zip(pairs, inferences, strict=True) if own[0]["task"] == "recall"], 0.5).x
    fitted = {
        "slope": slope,
        "bias": bias,
        "yes_from": np.quantile(least, DOUBTED),
        "no_below": np.quantile(least, REFUSED),
        "contradicted_from": np.quantile(most, 1 - CALLED_CONTRADICTED),
        "recalled_from": -recall[1] / recall[0],
    }
    return {name: round(float(value), 3) for name, value in (fitted | penalties).items()}


def calibrated_together(pairs, tuned, large):
    """For --thorough, with the share for the large model that gives the least loss."""

    def mixed(share):
        return list(map(Calibration(large_share=share).mixed, tuned, large))

    share = min(_SHARES, key=lambda own: _logistic(_facts(pairs, mixed(own)), FALSE_SHARE).fun)
    return calibrated(pairs, mixed(share)) | {"large_share": share}


def _checked(pairs, inferences, penalties):
    check = Calibration(**penalties).checked
    return [check(own, pair["premise"], pair["claim"]) for pair, own in zip(pairs, inferences, strict=True)]


def _penalty(name, pairs, inferences):
    """It is 0 unless it lowers the loss."""
    change = np.array(_checked(pairs, inferences, {name: 1})) - inferences

    def loss(weight):
        return _logistic(_facts(pairs, map(Inference._make, inferences + weight * change)), FALSE_SHARE).fun

    return min(np.arange(0, 4, 0.25), key=loss)


def _facts(pairs, inferences):
    return [(pair, own) for pair, own in zip(pairs, inferences, strict=True) if pair["task"] == "veracity"]


def _logistic(labelled, false_share):
    odds = np.array([log_odds(own) for _, own in labelled])
    is_true = np.array([pair["label"] == SUPPORTED for pair, _ in labelled])
    weights = np.where(is_true, (1 - false_share) / is_true.sum(), false_share / (~is_true).sum())

    def loss(line):
        return -(weights * special.log_expit(np.where(is_true, 1, -1) * (line[0] * odds + line[1]))).sum()

    return optimize.minimize(loss, [1.0, 0.0])
