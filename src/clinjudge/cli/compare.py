"""`clinjudge compare`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from clinjudge.cli.options import AsJson, By, Export, Markdown, NoText, ShowText
from clinjudge.cli.outcome import exit_for_gates, may_quote, print_json, say_where


def command(
    runs: Annotated[
        list[Path], Argument(metavar="RUN...", help="Folders that 'score' or 'qa' wrote, the baseline first.")
    ],
    baseline: Annotated[str | None, Option(metavar="SYSTEM", help="Compare every other system with this one.")] = None,
    by: By = None,
    fail_on_regression: Annotated[
        bool, Option("--fail-on-regression", help="Exit with 1 if a system is worse than its baseline.")
    ] = False,
    margin: Annotated[
        float | None,
        Option(
            metavar="SHARE", help="The largest loss that passes.  [default: 0.04, and up to 0.12 on a noisy figure]"
        ),
    ] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="The report's folder.  [default: runs/RUN-compare]")] = None,
    no_text: NoText = False,
    show_text: ShowText = False,
    markdown: Markdown = None,
    export: Export = None,
    seed: Annotated[int, Option(metavar="N", help="Seeds the permutation tests and the intervals.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Compare systems, in one run or across runs, or two judges on the same notes."""
    from clinjudge.analysis.compare.command import run_comparison
    from clinjudge.analysis.compare.printer import print_comparison
    from clinjudge.report.outputs import Outputs
    from clinjudge.results.files import REPORT_FILE
    from clinjudge.results.run import run_files
    from clinjudge.runs.scoring import default_folder

    named, outputs = [run_files(run) for run in runs], Outputs.read(no_text, markdown, export or ())
    folder = (
        out.expanduser() if out else default_folder("+".join(run.folder.resolve().name for run in named), "compare")
    )
    comparison = run_comparison(named, baseline, by or (), fail_on_regression, margin, folder, outputs, seed)
    if as_json:
        print_json(comparison.model_dump(mode="json"))
    else:
        print_comparison(comparison if may_quote(show_text) else comparison.without_text())
        say_where(folder / REPORT_FILE, outputs)
    exit_for_gates(comparison.gates, shown=not as_json)
