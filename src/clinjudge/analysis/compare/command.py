"""Says which system is better, where it is worse, and how far two judges agree."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

from clinjudge.analysis.compare.building import compare_runs
from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.messages import log
from clinjudge.core.options import check_seed
from clinjudge.files.tables import PathLike
from clinjudge.files.writing import make_private_folder, replace_together
from clinjudge.report.contents import Contents
from clinjudge.report.outputs import Outputs, Paths
from clinjudge.report.page.render import render_page
from clinjudge.results.files import REPORT_FILE, SUMMARY_FILE, RunFiles
from clinjudge.results.pairs.comparison import COMPARISON_FILE, Comparison
from clinjudge.results.run import Run, run_files
from clinjudge.results.scored import read_scored_run
from clinjudge.results.slices import make_slicers


def compare(
    *runs: Run | PathLike | Sequence[Run | PathLike],
    baseline: str | None = None,
    by: str | Sequence[str] = (),
    fail_on_regression: bool = False,
    margin: float | None = None,
    out: PathLike | None = None,
    no_text: bool = False,
    markdown: PathLike | None = None,
    export: Paths = (),
    seed: int = 0,
) -> dict[str, Any]:
    """Compare the systems of one run or of several, or their judges, as `clinjudge compare --json` prints it.

    No model is called. With `out`, that folder gets comparison.json and report.html.
    """
    named = [run_files(run) for given in runs for run in (given if isinstance(given, list | tuple) else [given])]  # type: ignore[arg-type]
    outputs, folder = Outputs.read(no_text, markdown, export), None if out is None else Path(out).expanduser()
    comparison = run_comparison(named, baseline, by, fail_on_regression, margin, folder, outputs, seed)
    return comparison.model_dump(mode="json")


def run_comparison(
    named: Sequence[RunFiles],
    baseline: str | None,
    by: str | Sequence[str],
    gated: bool,
    margin: float | None,
    out: Path | None,
    outputs: Outputs,
    seed: int,
) -> Comparison:
    if not named:
        raise ClinjudgeError("Name at least one run.")
    if any(first.is_same(second) for first, second in combinations(named, 2)):
        raise ClinjudgeError("The same run is named twice. Name it once to compare its systems.")
    check_seed(seed)
    if margin is not None and not (gated and 0 <= margin <= 1):
        raise ClinjudgeError("--margin takes a share from 0 to 1, such as 0.05, and needs --fail-on-regression.")
    if out and (out / SUMMARY_FILE).exists():
        raise ClinjudgeError(f"--out: {out} is a run's folder, and its report would be replaced. Name another.")
    if out and out.suffix.lower() == ".html":
        raise ClinjudgeError("--out names a folder here, for report.html and comparison.json. Leave '.html' off.")
    runs = [read_scored_run(files) for files in named]
    slicers = make_slicers(by, [note.columns for run in runs for note in run.notes])
    comparison = compare_runs(runs, slicers, baseline, seed, gated=gated, margin=margin)
    comparison = comparison if outputs.with_text else comparison.without_text()
    for warning in comparison.warnings:
        log.warning("%s", warning)
    contents = Contents.of_comparison(comparison, runs, slicers, seed, with_text=outputs.with_text)
    if out:
        make_private_folder(out)
        stored = [comparison.model_dump_json(indent=2), "\n"]
        replace_together({out / REPORT_FILE: render_page(contents), out / COMPARISON_FILE: stored})
    outputs.write(contents)
    return comparison
