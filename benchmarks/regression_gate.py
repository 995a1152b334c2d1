"""How often `--fail-on-regression` fails an equally good system, and one with new contradictions, by simulation.

python -m benchmarks.regression_gate

The two systems' errors fall in different notes, as when a scribe samples anew. That is the hardest case for the gate.
"""

from itertools import product

import numpy as np

from benchmarks.comparisons import FIGURES, simulate
from clinjudge.comparison.regression import passed_margin
from clinjudge.metrics.paired import ALPHA, Paired, permutation_tests

RUNS = 1000
CONTRADICTED = FIGURES.index("notes contradicted")


def figures(random, encounters, share, added):
    """`share` of each system's notes are contradicted, and the second has `added` more."""
    tests = simulate(random, encounters)
    sides = [random.random(encounters) < own for own in (share, share + added)]
    counts = [np.column_stack([side, np.ones(encounters)]) for side in sides]
    tests[CONTRADICTED] = Paired(*counts, np.arange(encounters))
    return tests


def fails(tests, margin):
    for at, (test, (_, corrected)) in enumerate(zip(tests, permutation_tests(tests, seed=0), strict=True)):
        lower_is_better = at == CONTRADICTED
        is_clear = corrected < ALPHA and (test.difference > 0) == lower_is_better
        if is_clear or passed_margin(test, margin, lower_is_better=lower_is_better) is not None:
            return True
    return False


def main():
    random = np.random.default_rng(0)
    for share, added, margin in product((0.02, 0.15), (0, 1 / 6), (None, 0.04, 1)):
        rates = [
            np.mean([fails(figures(random, encounters, share, added), margin) for _ in range(RUNS)])
            for encounters in (30, 100, 500)
        ]
        case = f"{share:.0%} contradicted, {added:.0%} more, margin {margin or 'default'}"
        print(f"{case}: fails at 30, 100 and 500 encounters {' '.join(f'{rate:.1%}' for rate in rates)}", flush=True)


if __name__ == "__main__":
    main()
