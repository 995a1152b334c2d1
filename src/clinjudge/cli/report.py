"""`clinjudge report`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from clinjudge.cli.options import AsJson, By, Export, FailOver, FailUnder, Markdown, NoText, RunFolder, ShowText
from clinjudge.cli.outcome import exit_for_gates, show_run


def command(
    run: RunFolder,
    by: By = None,
    fail_under: FailUnder = None,
    fail_over: FailOver = None,
    out: Annotated[
        Path | None, Option(metavar="FILE|DIR", help="Where the report goes.  [default: RUN/report.html]")
    ] = None,
    no_text: NoText = False,
    show_text: ShowText = False,
    markdown: Markdown = None,
    export: Export = None,
    as_json: AsJson = False,
) -> None:
    """Write a run's report again: sliced, gated, exported or without patient text. No model is called."""
    from clinjudge.analysis.report.command import report_path, rewrite_report
    from clinjudge.report.outputs import Outputs
    from clinjudge.results.run import run_files

    files, outputs = run_files(run), Outputs.read(no_text, markdown, export or ())
    page = report_path(files, out)
    summary = rewrite_report(files, page, by or (), fail_under or (), fail_over or (), outputs)
    show_run(summary, files, page, outputs, as_json=as_json, show_text=show_text)
    exit_for_gates(summary.gates, shown=not as_json)
