"""Whether the intervals and tests of `compare` keep their word, by simulation.

python -m benchmarks.comparisons

Encounters differ in how hard they are, and each system has good and bad notes. The two systems are judged on the eight
figures of a default run. In one case the second system writes three times as many facts.
"""

from itertools import product

import numpy as np

from clinjudge.stats.intervals import clustered_interval
from clinjudge.stats.paired import ALPHA, Paired, permutation_tests

RUNS = 2000
OF_NOTES = ("notes contradicted", "major error", "major omission")
"""Lower is better for these."""
FIGURES = ("recall", "critical", "style", "veracity", "strict", *OF_NOTES)


def simulate(random, encounters, gain=0.0, wordier=1):
    """A `Paired` for each figure. `gain` is the second system's lead, in log odds."""
    hardness = random.normal(0, 0.6, encounters)
    items, critical = 1 + random.poisson(9, encounters), random.poisson(3, encounters)
    length = random.gamma(6, 5, encounters)

    def system(lead, words):
        def chance(log_odds):
            return 1 / (1 + np.exp(-(log_odds + lead - hardness + random.normal(0, 0.5, encounters))))

        recalls, facts = chance(1.0), 1 + random.poisson(length * words)
        found, found_critical = random.binomial(items, recalls), random.binomial(critical, recalls)
        strict = random.binomial(facts, chance(2.2))
        refuted = random.binomial(facts - strict, 0.4)
        counts = [
            (found + found_critical, items + critical),
            (found_critical, critical),
            (random.binomial(15, chance(2.5)), np.full(encounters, 15)),
            (facts - refuted, facts),
            (strict, facts),
            *((random.random(encounters) > chance(1.7), np.ones(encounters)) for _ in OF_NOTES),
        ]
        return [np.column_stack(pair).astype(float) for pair in counts]

    return [Paired(*sides, np.arange(encounters)) for sides in zip(system(0, 1), system(gain, wordier), strict=True)]


def called_different(tests):
    return np.array([corrected < ALPHA for _, corrected in permutation_tests(tests, seed=0)])


def coverage(random, encounters, gain, wordier, runs):
    """By figure: how often a difference's interval, and a score's, holds the truth."""
    truths = simulate(random, 1_000_000, gain, wordier)
    held = np.zeros((2, len(FIGURES)))
    for _ in range(runs):
        for at, (test, truth) in enumerate(zip(simulate(random, encounters, gain, wordier), truths, strict=True)):
            low, high = test.interval()
            held[0, at] += low <= truth.difference <= high
            low, high = clustered_interval([tuple(row) for row in test.candidate.astype(int).tolist()], seed=0)
            held[1, at] += low <= truth.shares[1] <= high
    return held / runs


def main():
    random = np.random.default_rng(0)
    print(f"Figures, in order: {', '.join(FIGURES)}")
    for encounters, wordier in product((10, 40, 200), (1, 3)):
        case = f"{encounters} encounters, {wordier}x the facts"
        alarms = np.mean([called_different(simulate(random, encounters, 0, wordier)).any() for _ in range(RUNS)])
        print(f"{case}: equal systems called different {alarms:.1%}")
        for name, held in zip(("differences", "scores"), coverage(random, encounters, 0.3, wordier, RUNS), strict=True):
            print(f"  intervals of {name} hold the truth: {' '.join(f'{share:.1%}' for share in held)}")
    for gain in (0.15, 0.3):
        truth = simulate(random, 1_000_000, gain)[0].difference
        needed = [simulate(random, 20, gain)[0].encounters_needed(truth, len(FIGURES)) for _ in range(RUNS // 2)]
        power = np.mean([called_different(simulate(random, size, gain))[0] for size in needed])
        print(f"A recall gain of {truth:.3f}: 20 encounters advise {np.median(needed):.0f}, which show it {power:.0%}")


if __name__ == "__main__":
    main()
