"""`clinjudge score`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import clinjudge
from clinjudge.cli.options import (
    AsJson,
    Column,
    DryRun,
    Limit,
    Notes,
    Out,
    Overwrite,
    Seed,
    ShowPrompts,
    renamed_columns,
    with_judge_flags,
)
from clinjudge.cli.outcome import finish_estimate, finish_run, resumable


@with_judge_flags
def command(
    data: Notes,
    checklist: Annotated[Path | None, Option(metavar="FILE", help="What each note must record.")] = None,
    rubric: Annotated[list[str] | None, Option(metavar="FILE|NAME", help="A further rubric. Repeatable.")] = None,
    only: Annotated[list[str] | None, Option(metavar="MEASURES", help="Such as recall,veracity.")] = None,
    column: Column = None,
    limit: Limit = None,
    out: Out = None,
    overwrite: Overwrite = False,
    seed: Seed = 0,
    dry_run: DryRun = False,
    show_prompts: ShowPrompts = False,
    as_json: AsJson = False,
    **judge_options: Any,
) -> None:
    """Score notes for recall, style and veracity."""
    arguments: dict[str, Any] = {
        "checklist": checklist,
        "rubric": rubric or (),
        "only": ",".join(only or ()),
        "columns": renamed_columns(column),
        "limit": limit,
        "out": out,
        "overwrite": overwrite,
        "seed": seed,
        **judge_options,
    }
    if dry_run or show_prompts:
        finish_estimate(clinjudge.estimate(data, show_prompts=show_prompts, **arguments), as_json=as_json)
    with resumable():
        run = clinjudge.score(data, **arguments)
    finish_run(run.folder, as_json=as_json)
