"""`clinjudge probe`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from clinjudge.cli.options import (
    AsJson,
    Column,
    DryRun,
    Limit,
    Notes,
    NoText,
    Overwrite,
    ShowPrompts,
    ShowText,
    renamed_columns,
    with_judge_flags,
)
from clinjudge.cli.outcome import exit_for, finish_estimate, may_quote, print_json, resumable


@with_judge_flags
def command(
    data: Notes,
    column: Column = None,
    limit: Limit = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="The folder.  [default: runs/DATA-JUDGE-probe]")] = None,
    overwrite: Overwrite = False,
    no_text: NoText = False,
    show_text: ShowText = False,
    seed: Annotated[int, Option(metavar="N", help="Seeds the choice of changes, and the intervals.")] = 0,
    dry_run: DryRun = False,
    show_prompts: ShowPrompts = False,
    as_json: AsJson = False,
    **judge_options: Any,
) -> None:
    """Test a judge without labels, by planting known errors in your notes."""
    from clinjudge.analysis.probe.command import prepare_probe, run_probe
    from clinjudge.analysis.probe.printer import print_probe
    from clinjudge.notes.score.estimating import rehearse

    own = {"limit": limit, "out": out, "overwrite": overwrite, "no_text": no_text, "seed": seed}
    job, trials = prepare_probe(data, columns=renamed_columns(column), **own, **judge_options)
    if dry_run or show_prompts:
        finish_estimate(rehearse(job, show_prompts=show_prompts), as_json=as_json)
    with resumable():
        summary, records = run_probe(job, trials)
    if as_json:
        print_json(summary.model_dump(mode="json"))
    else:
        print_probe(summary, records, job.folder, with_text=job.outputs.with_text and may_quote(show_text))
    exit_for(summary.status, summary.stopped, summary.gaps if as_json else ())
