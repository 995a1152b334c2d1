"""From runs to their comparison."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from clinjudge.analysis.compare.changes import with_changes
from clinjudge.analysis.compare.judges import compare_judges
from clinjudge.analysis.compare.regression import regression_gates
from clinjudge.analysis.options import CompareOptions
from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.signature import judge_differences
from clinjudge.core.summary import FORMAT
from clinjudge.results.pairs.comparison import ComparedRun, Comparison, JudgePair
from clinjudge.results.pairs.differences import compare_pairs
from clinjudge.results.pairs.entrants import MOST_FOR_EVERY_PAIR, by_judge, choose_pairs, entrants_of, run_names
from clinjudge.results.pairs.pairing import pair_up
from clinjudge.results.scored import ScoredRun
from clinjudge.results.slices import Slicer


def compare_runs(runs: Sequence[ScoredRun], slicers: Sequence[Slicer], options: CompareOptions) -> Comparison:
    baseline, seed, gated = options.baseline, options.seed, options.fail_on_regression
    entrants, named = entrants_of(runs), dict(zip(run_names(runs), runs, strict=True))
    if len(entrants) < 2:
        raise ClinjudgeError(f"{runs[0].folder} holds one system, so there is nothing to compare. Name a second run.")
    if len({run.summary.kind for run in runs}) > 1:
        raise ClinjudgeError("Some of these runs score notes, and others answers. Compare runs of one kind.")
    pairings = [pair_up(*pair) for pair in choose_pairs(entrants, baseline, gated=gated)]
    pairs = [with_changes(*both) for both in zip(compare_pairs(pairings, slicers, seed), pairings, strict=True)]
    judges, warnings = _across_judges(named, seed)
    if not judges and not any(pair.differences for pair in pairs):
        raise ClinjudgeError("\n".join([*warnings, *(pair.conclusion for pair in pairs)]))

    groups = by_judge(entrants)
    if baseline is None and max(map(len, groups)) > MOST_FOR_EVERY_PAIR:
        warnings.append(f"With over {MOST_FOR_EVERY_PAIR} systems, not every pair is compared. --baseline chooses.")
    return Comparison(
        format=FORMAT,
        runs=[
            ComparedRun(name=name, **run.summary.model_dump(include={"judge", "signature", "status"}))
            for name, run in named.items()
        ],
        pairs=pairs,
        judges=judges,
        gates=list(regression_gates(pairs, pairings, entrants, baseline, options.margin)) if gated else [],
        warnings=[*warnings, *_unfinished(named)],
    )


def _across_judges(runs: dict[str, ScoredRun], seed: int) -> tuple[list[JudgePair], list[str]]:
    judges, warnings = [], []
    for (first_name, first), (second_name, second) in combinations(runs.items(), 2):
        if not (changed := judge_differences(first.summary.judge_identity, second.summary.judge_identity)):
            continue
        found = compare_judges(first, second, (first_name, second_name), seed)
        judges += [found] if found else []
        warnings.append(
            f"{first_name} and {second_name} have different judges ({first.summary.judge} and {second.summary.judge}; "
            f"what differs: {changed}), so no system of one is compared with a system of the other."
            + ("" if found else " They share no note either. Score both with the same judge.")
        )
    return judges, warnings


def _unfinished(runs: dict[str, ScoredRun]) -> Iterator[str]:
    for name, run in runs.items():
        if run.summary.status != "complete":
            yield f"The run {name} is {run.summary.status}. To judge the rest, run its command again."
