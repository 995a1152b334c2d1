"""Find where each row's key stands, with a hidden Markov chain over offsets."""

import math
from collections.abc import Sequence
from itertools import groupby

import numpy as np

OFFSETS = (0, 1, -1, 2, -2, 3, -3)
# In log odds: a shift from the first row needs 22,000 to 1, and one that starts or ends later needs more.
_FROM_THE_START, _MIDWAY = 10.0, 14.0
_CHANGE = 0.002
"""In a file that is known to have a shift, this is the chance that a row's offset is not the last row's."""

LogOdds = Sequence[dict[int, float]]
"""Each row and offset has the log odds that the key there is this row's own, against one drawn by chance."""


def shifted_runs(log_odds: LogOdds) -> list[tuple[range, int]]:
    """Return each shifted run with its offset. Where none fits, as with a weak model's answers, the key stands."""
    runs, start = [], 0
    for offset, run in groupby(_likeliest_path(log_odds)):
        rows = range(start, start := start + len(list(run)))
        if offset and sum(log_odds[at][offset] for at in rows) >= _FROM_THE_START:
            runs.append((rows, offset))
    return runs


def offset_chances(log_odds: LogOdds) -> list[dict[int, float]]:
    """Weigh each row's offsets by forward-backward. The chances spread out at a shift's edges, and far from clues."""
    likelihoods = np.array([[math.exp(own[offset]) for offset in OFFSETS] for own in log_odds])

    def from_earlier(rows: np.ndarray) -> np.ndarray:
        beliefs, belief = [], np.full(len(OFFSETS), 1 / len(OFFSETS))
        for row in rows:
            beliefs.append(belief)
            belief = (1 - _CHANGE) * belief * row / (belief @ row) + _CHANGE / len(OFFSETS)
        return np.array(beliefs)

    joint = from_earlier(likelihoods) * likelihoods * from_earlier(likelihoods[::-1])[::-1]
    return [dict(zip(OFFSETS, row / row.sum(), strict=True)) for row in joint]


def _likeliest_path(log_odds: LogOdds) -> list[int]:
    """Return each row's offset on the likeliest path, by the Viterbi algorithm."""
    scores, steps = {offset: -_FROM_THE_START * bool(offset) for offset in OFFSETS}, []
    for own in log_odds:
        best = max(scores, key=scores.__getitem__)
        steps.append({to: to if scores[to] >= scores[best] - _MIDWAY else best for to in OFFSETS})
        scores = {to: scores[came] - _MIDWAY * (came != to) + own[to] for to, came in steps[-1].items()}
    path = [max(scores, key=scores.__getitem__)]
    for step in reversed(steps[1:]):
        path.append(step[path[-1]])
    return path[::-1]
