"""Writes a finished run's report anew, with other slices or gates, or without patient text."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from clinjudge.analysis.compare.building import systems_within
from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.signature import seed_of
from clinjudge.core.summary import Summary
from clinjudge.files.tables import PathLike
from clinjudge.files.writing import check_target, make_private_folder, replace_together
from clinjudge.report.contents import Contents, with_slices
from clinjudge.report.outputs import Outputs, Paths
from clinjudge.report.page.render import render_page
from clinjudge.results.files import REPORT_FILE, SUMMARY_FILE, RunFiles
from clinjudge.results.gates.checking import check_gates
from clinjudge.results.gates.naming import Limits, read_gates
from clinjudge.results.run import Run, run_files
from clinjudge.results.scored import read_scored_run
from clinjudge.results.slices import make_slicers


def write_report(
    run: Run | PathLike,
    *,
    by: str | Sequence[str] = (),
    fail_under: Limits = (),
    fail_over: Limits = (),
    out: PathLike | None = None,
    no_text: bool = False,
    markdown: PathLike | None = None,
    export: Paths = (),
) -> dict[str, Any]:
    """Write a run's report.html again, as `clinjudge report` does. No model is called, and its results do not change.

    Returns the run's summary, with these slices and gates.
    """
    files, outputs = run_files(run), Outputs.read(no_text, markdown, export)
    summary = rewrite_report(files, report_path(files, out), by, fail_under, fail_over, outputs)
    return summary.model_dump(mode="json", exclude_unset=True)


def report_path(files: RunFiles, out: PathLike | None) -> Path:
    path = files.folder if out is None else Path(out).expanduser()
    path = path if path.suffix.lower() in (".html", ".htm") and not path.is_dir() else path / REPORT_FILE
    if path.name == REPORT_FILE and (path.parent / SUMMARY_FILE).exists() and not files.is_same(RunFiles(path.parent)):
        raise ClinjudgeError(
            f"--out: {path.parent} is another run's folder. Name a folder or an .html file of its own."
        )
    check_target(path, "--out")
    return path


def rewrite_report(
    files: RunFiles, page: Path, by: str | Sequence[str], fail_under: Limits, fail_over: Limits, outputs: Outputs
) -> Summary:
    """The page keeps the run's own gates, and its slices unless others are given. The summary has only new gates."""
    run = read_scored_run(files)
    stored, seed = run.summary, seed_of(run.summary.signature)
    measures = dict.fromkeys(measure for scores in stored.systems.values() for measure in scores)
    gates = read_gates(fail_under, fail_over, measures, stored.systems)
    slicers = make_slicers(by or stored.slices, [note.columns for note in run.notes])
    run, pairs = with_slices(run, slicers, seed), systems_within(run, slicers, seed)
    results = check_gates(gates, stored, run.notes)
    shown = [*results, *(gate for gate in stored.gates if gate not in results)]
    contents = Contents([run], slicers, pairs, shown, outputs.with_text)
    make_private_folder(page.parent)
    replace_together({page: render_page(contents)})
    outputs.write(contents)
    return run.summary.model_copy(update={"gates": results, "conclusions": contents.conclusions})
