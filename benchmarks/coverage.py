"""How often the interval of a corrected score holds the truth, by simulation.

python -m benchmarks.coverage

Encounters differ in how faithful their notes are, and in how lenient the judge is with them. The truth is the share
of faithful facts among all such notes, so an interval must allow for the draw of encounters and of labels.
"""

from itertools import product

import numpy as np

from clinjudge.stats.correction import corrected_mean
from clinjudge.stats.intervals import clustered_interval

RUNS, FACTS_PER_NOTE = 2000, 25
ENCOUNTERS, LABELS, TRUTHS = (20, 200), (30, 100, 300), (0.75, 0.95)


def simulate(random, encounters, labelled, truth):
    """The judge passes 4 in 10 of the wrong facts, and fails 3 in 100 of the right ones."""
    encounter = np.repeat(np.arange(encounters), 1 + random.poisson(FACTS_PER_NOTE, encounters))
    faithful = random.random(len(encounter)) < random.beta(10 * truth, 10 * (1 - truth), encounters)[encounter]
    judged = random.random(len(encounter)) < np.where(faithful, 0.97, random.beta(2, 3, encounters)[encounter])
    labels = np.full(len(encounter), np.nan)
    drawn = random.choice(len(encounter), labelled, replace=False)
    labels[drawn] = faithful[drawn]
    return judged.astype(float), labels, encounter


def interval_by_encounter(marks, encounter):
    counts = zip(np.bincount(encounter, marks).astype(int), np.bincount(encounter), strict=True)
    return clustered_interval(list(counts), seed=0)


def main():
    random = np.random.default_rng(0)
    for truth, encounters, labelled in product(TRUTHS, ENCOUNTERS, LABELS):
        intervals = {"corrected": [], "labels alone": [], "judge alone": []}
        for _ in range(RUNS):
            judged, labels, encounter = simulate(random, encounters, labelled, truth)
            known = ~np.isnan(labels)
            intervals["corrected"].append(corrected_mean(judged, labels, encounter).interval)
            intervals["labels alone"].append(interval_by_encounter(labels[known], encounter[known]))
            intervals["judge alone"].append(interval_by_encounter(judged, encounter))
        figures = (
            f"{name} {np.mean([low <= truth <= high for low, high in found]):.1%} (width {np.diff(found).mean():.3f})"
            for name, found in intervals.items()
        )
        print(f"truth {truth}, {encounters} encounters, {labelled} labels: {', '.join(figures)}")


if __name__ == "__main__":
    main()
