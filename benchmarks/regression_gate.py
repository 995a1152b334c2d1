"""How often `--fail-on-regression` fails an equally good system, and one with new contradictions, by simulation.

python -m benchmarks.regression_gate

The two systems' errors fall in different notes, as when a scribe samples anew. That is the hardest case for the gate.
"""

from itertools import product

import numpy as np

from benchmarks.comparisons import FIGURES, OF_NOTES, simulate
from clinjudge.analysis.compare.regression import passed_margin
from clinjudge.stats.paired import ALPHA, Paired, permutation_tests

RUNS = 1000
CONTRADICTED = FIGURES.index("notes contradicted")


def figures(random, encounters, share, added):
    """`share` of each system's notes are contradicted, and the second has `added` more."""
    tests = simulate(random, encounters)
    sides = [random.random(encounters) < own for own in (share, share + added)]
    counts = [np.column_stack([side, np.ones(encounters)]) for side in sides]
    tests[CONTRADICTED] = Paired(*counts, np.arange(encounters))
    return tests


def outcome(tests):
    """Whether the gate fails, and whether it would on significance alone."""
    is_clear = is_large = False
    for at, (test, (_, corrected)) in enumerate(zip(tests, permutation_tests(tests, seed=0), strict=True)):
        is_clear |= corrected < ALPHA and (test.difference > 0) == (FIGURES[at] in OF_NOTES)
        is_large |= passed_margin(test, None, lower_is_better=FIGURES[at] in OF_NOTES) is not None
    return is_clear or is_large, is_clear


def main():
    random = np.random.default_rng(0)
    for share, added, encounters in product((0, 0.02, 0.15), (0, 1 / 6), (30, 100, 500)):
        failed, clear = np.mean([outcome(figures(random, encounters, share, added)) for _ in range(RUNS)], axis=0)
        case = f"{share:.0%} contradicted, {added:.0%} more, {encounters} encounters"
        print(f"{case}: fails {failed:.1%}, on significance alone {clear:.1%}", flush=True)


if __name__ == "__main__":
    main()
