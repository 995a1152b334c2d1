"""`clinjudge score`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from clinjudge.cli import options
from clinjudge.cli.outcome import finish_estimate, finish_run, resumable


@options.with_judge_flags
@options.with_metric_flags
@options.with_run_flags
def command(
    data: options.Notes,
    checklist: Annotated[
        list[Path] | None, Option(metavar="FILE|DIR", help="What each note must record. Repeatable.")
    ] = None,
    rubric: Annotated[list[str] | None, Option(metavar="FILE|NAME", help="A further rubric. Repeatable.")] = None,
    only: Annotated[list[str] | None, Option(metavar="MEASURES", help="Such as recall,veracity.")] = None,
    facts_from: Annotated[
        Path | None, Option(metavar="RUN", help="Verify the facts that this run's judge extracted.")
    ] = None,
    **flags: Any,
) -> None:
    """Score notes for recall, style and veracity."""
    own = {"checklist": checklist, "rubric": rubric, "only": ",".join(only or ()), "facts_from": facts_from}
    mode, arguments = options.split_mode(flags | own)
    with resumable():
        from clinjudge.notes.score.command import run_job
        from clinjudge.notes.score.estimating import rehearse
        from clinjudge.runs.scoring import prepare

        job = prepare(data, **arguments)
        if mode.is_dry:
            finish_estimate(rehearse(job, show_prompts=mode.show_prompts), as_json=mode.as_json)
        run_job(job, lambda files: finish_run(files, job.outputs, as_json=mode.as_json, show_text=mode.show_text))
