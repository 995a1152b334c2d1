"""`clinjudge demo`."""

import shlex
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from clinjudge.cli.options import AsJson, with_judge_flags
from clinjudge.cli.outcome import finish_run, resumable, say


@with_judge_flags
def command(
    out: Annotated[Path, Option(metavar="DIR", help="The folder for its input files and results.")] = Path("runs/demo"),
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the results of another judge.")] = False,
    as_json: AsJson = False,
    **judge_options: Any,
) -> None:
    """Score six fictional notes, to see what clinjudge finds."""
    with resumable():
        from clinjudge.notes.demo import write_inputs
        from clinjudge.notes.score.command import score
        from clinjudge.report.outputs import Outputs
        from clinjudge.results.run import run_files

        notes, checklist = write_inputs(out)
        say(
            "Three fictional visits, each with notes from two systems. Copy these files to start on your own:\n"
            f"  clinjudge score {shlex.quote(str(notes))} --checklist {shlex.quote(str(checklist))}\n"
        )
        run = score(notes, checklist=checklist, out=out, overwrite=overwrite, **judge_options)
    finish_run(run_files(run), Outputs(), as_json=as_json, show_text=True)  # its notes are fictional
