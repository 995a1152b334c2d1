"""A finished run's report is written anew here, with other slices or gates, or without patient text."""

from dataclasses import replace
from pathlib import Path
from typing import cast

from clinjudge.analysis.options import ReportOptions
from clinjudge.core.dicts import SummaryDict
from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.options import keywords
from clinjudge.core.summary import Summary, as_dict
from clinjudge.files.writing import check_target, make_private_folder, replace_together
from clinjudge.measures.catalog import open_run
from clinjudge.report.contents import Contents
from clinjudge.report.outputs import check_outputs, write_outputs
from clinjudge.report.page.render import render_page
from clinjudge.results.files import REPORT_FILE, SUMMARY_FILE, RunFiles
from clinjudge.results.gates.checking import check_gates
from clinjudge.results.gates.naming import read_gates
from clinjudge.results.run import run_files
from clinjudge.results.slices import make_slicers


@keywords(ReportOptions)
def write_report(options: ReportOptions) -> SummaryDict:
    """Write a run's report.html again, as `clinjudge report` does. No model is called, and its results do not change.

    It returns the run's summary, with these slices and gates.
    """
    return cast("SummaryDict", as_dict(rewrite_report(options)))


def rewrite_report(options: ReportOptions) -> Summary:
    """The page keeps the run's own gates, and its slices unless others are given. The summary has only new gates."""
    check_outputs(options)
    files = run_files(options.run)
    page, run = report_path(files, options.out), open_run(files)
    gates = check_gates(read_gates(options.fail_under, options.fail_over, run.measures, run.summary.systems), run)
    slicers = make_slicers(options.by or run.summary.slices, [note.columns for note in run.notes])
    shown = [*gates, *(gate for gate in run.summary.gates if gate not in gates)]
    contents = Contents.of_run(run, slicers, shown, with_text=not options.no_text)
    make_private_folder(page.parent)
    replace_together({page: render_page(contents)})
    write_outputs(options, contents)
    return replace(contents, gates=gates).summary()


def report_path(files: RunFiles, out: Path | None) -> Path:
    path = out or files.folder
    path = path if path.suffix.lower() in (".html", ".htm") and not path.is_dir() else path / REPORT_FILE
    if path.name == REPORT_FILE and (path.parent / SUMMARY_FILE).exists() and not files.is_same(RunFiles(path.parent)):
        raise ClinjudgeError(
            f"--out: {path.parent} is another run's folder. Name a folder or an .html file of its own."
        )
    check_target(path, "--out")
    return path
