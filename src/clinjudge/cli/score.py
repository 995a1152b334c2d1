"""`clinjudge score`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import clinjudge
from clinjudge.cli.options import AsJson, DryRun, Out, Overwrite, Seed, ShowPrompts, with_judge_flags
from clinjudge.cli.outcome import finish_estimate, finish_run, resumable
from clinjudge.errors import ClinjudgeError


@with_judge_flags
def command(
    data: Annotated[list[Path], Argument(metavar="DATA...", help="Tables of notes, or folders of ID.note.txt files.")],
    checklist: Annotated[Path | None, Option(metavar="FILE", help="What each note must record.")] = None,
    rubric: Annotated[list[str] | None, Option(metavar="FILE|NAME", help="A further rubric. Repeatable.")] = None,
    only: Annotated[list[str] | None, Option(metavar="MEASURES", help="Such as recall,veracity.")] = None,
    column: Annotated[list[str] | None, Option(metavar="note=NAME", help="Your name for a column. Repeatable.")] = None,
    limit: Annotated[int | None, Option(metavar="N", help="Score only the first N encounters.")] = None,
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
        "columns": _renamed(column or []),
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


def _renamed(pairs: list[str]) -> dict[str, str]:
    parts = [pair.partition("=") for pair in pairs]
    if not all(ours.strip() and theirs.strip() for ours, _, theirs in parts):
        raise ClinjudgeError("--column takes our name, '=' and your header, as in --column note=draft_text.")
    return {ours.strip().lower(): theirs.strip() for ours, _, theirs in parts}
