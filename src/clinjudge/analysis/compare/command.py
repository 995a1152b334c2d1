"""A comparison says which system is better, where it is worse, and how far two judges agree."""

from collections.abc import Sequence
from itertools import chain, combinations
from typing import Any, TypedDict, cast

from clinjudge.analysis.compare.changes import with_changes
from clinjudge.analysis.compare.judges import compare_judges
from clinjudge.analysis.compare.regression import regression_gates
from clinjudge.analysis.options import CompareOptions
from clinjudge.core.dicts import GateDict
from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.messages import log
from clinjudge.core.options import one_or_more
from clinjudge.core.signature import judge_differences
from clinjudge.core.summary import FORMAT
from clinjudge.files.tables import PathLike
from clinjudge.files.writing import make_private_folder, replace_together
from clinjudge.measures.catalog import open_run
from clinjudge.report.contents import Contents
from clinjudge.report.outputs import check_outputs, write_outputs
from clinjudge.report.page.render import render_page
from clinjudge.results.files import REPORT_FILE, SUMMARY_FILE
from clinjudge.results.pairs.comparison import COMPARISON_FILE, ComparedRun, Comparison, JudgePair
from clinjudge.results.pairs.differences import compare_pairs
from clinjudge.results.pairs.pairing import pair_up
from clinjudge.results.pairs.systems import MOST_FOR_EVERY_PAIR, by_judge, choose_pairs, run_names, systems_of
from clinjudge.results.run import Run, run_files
from clinjudge.results.scored import ScoredRun
from clinjudge.results.slices import Slicer, make_slicers


class ComparisonDict(TypedDict):
    format: int
    runs: list[dict[str, Any]]
    pairs: list[dict[str, Any]]
    judges: list[dict[str, Any]]
    gates: list[GateDict]
    warnings: list[str]


# No type can put `*runs` before a class's fields, so this one function spells out the keywords of its options.
def compare(
    *runs: Run | PathLike | Sequence[Run | PathLike],
    baseline: str | None = None,
    by: str | Sequence[str] = (),
    fail_on_regression: bool = False,
    margin: float | None = None,
    out: PathLike | None = None,
    no_text: bool = False,
    markdown: PathLike | None = None,
    export: PathLike | Sequence[PathLike] = (),
    seed: int = 0,
) -> ComparisonDict:
    """Compare the systems of one run or of several, or their judges, as `clinjudge compare --json` prints it.

    No model is called. With `out`, that folder gets comparison.json and report.html.
    """
    options = CompareOptions.read(locals() | {"runs": list(chain(*map(one_or_more, runs)))})
    return cast("ComparisonDict", run_comparison(options).model_dump(mode="json"))


def run_comparison(options: CompareOptions) -> Comparison:
    named, out = list(map(run_files, options.runs)), options.out
    check_outputs(options)
    options.check_needed("fail_on_regression", "margin")
    if not named:
        raise ClinjudgeError("Name at least one run.")
    if any(first.is_same(second) for first, second in combinations(named, 2)):
        raise ClinjudgeError("The same run is named twice. Name it once to compare its systems.")
    if out and (out / SUMMARY_FILE).exists():
        raise ClinjudgeError(f"--out: {out} is a run's folder, and its report would be replaced. Name another.")
    if out and out.suffix.lower() == ".html":
        raise ClinjudgeError("--out names a folder here, for report.html and comparison.json. Leave '.html' off.")
    runs = list(map(open_run, named))
    slicers = make_slicers(options.by, [note.columns for run in runs for note in run.notes])
    comparison = _compare_runs(runs, slicers, options)
    comparison = comparison.without_text() if options.no_text else comparison
    for warning in comparison.warnings:
        log.warning("%s", warning)
    contents = Contents.of_comparison(comparison, runs, slicers, options.seed, with_text=not options.no_text)
    if out:
        make_private_folder(out)
        stored = [comparison.model_dump_json(indent=2), "\n"]
        replace_together({out / REPORT_FILE: render_page(contents), out / COMPARISON_FILE: stored})
    write_outputs(options, contents)
    return comparison


def _compare_runs(runs: Sequence[ScoredRun], slicers: Sequence[Slicer], options: CompareOptions) -> Comparison:
    baseline, seed, gated = options.baseline, options.seed, options.fail_on_regression
    systems, named = systems_of(runs), dict(zip(run_names(runs), runs, strict=True))
    if len(systems) < 2:
        raise ClinjudgeError(f"{runs[0].folder} holds one system, so there is nothing to compare. Name a second run.")
    if len({run.summary.kind for run in runs}) > 1:
        raise ClinjudgeError("Some of these runs score notes, and others answers. Compare runs of one kind.")
    pairings = [pair_up(*pair) for pair in choose_pairs(systems, baseline, gated=gated)]
    pairs = [with_changes(*both) for both in zip(compare_pairs(pairings, slicers, seed), pairings, strict=True)]
    judges, warnings = _across_judges(named, seed)
    if not judges and not any(pair.differences for pair in pairs):
        raise ClinjudgeError("\n".join([*warnings, *(pair.conclusion for pair in pairs)]))

    if baseline is None and max(map(len, by_judge(systems))) > MOST_FOR_EVERY_PAIR:
        warnings.append(f"With over {MOST_FOR_EVERY_PAIR} systems, not every pair is compared. --baseline chooses.")
    for name, run in named.items():
        if run.summary.status != "complete":
            warnings.append(f"The run {name} is {run.summary.status}. To judge the rest, run its command again.")
    return Comparison(
        format=FORMAT,
        runs=[
            ComparedRun(name=name, **run.summary.model_dump(include={"judge", "signature", "status"}))
            for name, run in named.items()
        ],
        pairs=pairs,
        judges=judges,
        gates=list(regression_gates(pairs, pairings, systems, baseline, options.margin)) if gated else [],
        warnings=warnings,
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
