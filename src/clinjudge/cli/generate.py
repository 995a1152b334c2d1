"""`clinjudge generate`."""

import shlex
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from clinjudge.cli import outcome
from clinjudge.cli.options import AsJson, Column, DryRun, Limit, ShowPrompts, renamed_columns, with_writer_flags
from clinjudge.report.printable import printable


@with_writer_flags
def command(
    data: Annotated[list[Path], Argument(metavar="DATA...", help="Tables, or folders of ID.transcript.txt files.")],
    model: Annotated[
        list[str], Option(metavar="M", help="A litellm id, hf:NAME, or a name from clinjudge.toml. Repeatable.")
    ],
    out: Annotated[Path, Option(metavar="FILE", help="The file of notes: .csv, .jsonl, .xlsx and more.")],
    prompt: Annotated[
        list[str] | None,
        Option(metavar="FILE|NAME", help="A Jinja template, 'soap' (the default) or 'detailed'. Repeatable."),
    ] = None,
    system: Annotated[str | None, Option(metavar="NAME", help="The notes' system.  [default: the model]")] = None,
    column: Column = None,
    limit: Limit = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace a file of other notes.")] = False,
    dry_run: DryRun = False,
    show_prompts: ShowPrompts = False,
    as_json: AsJson = False,
    **model_options: Any,
) -> None:
    """Write notes from transcripts with any model, into a file that 'score' reads."""
    with outcome.resumable():
        from clinjudge.notes.generate.command import prepare_generation, rehearse_generation, run_generation
        from clinjudge.report.wording import usage_sentence
        from clinjudge.text.phrases import counted

        named = {"system": system, "columns": renamed_columns(column), "limit": limit}
        job = prepare_generation(data, model=model, out=out, prompt=prompt or (), **named, **model_options)  # type: ignore[arg-type]
        if dry_run or show_prompts:
            outcome.finish_estimate(rehearse_generation(job, show_prompts=show_prompts), as_json=as_json)
        result = run_generation(job, overwrite=overwrite, progress=True)
    if as_json:
        outcome.print_json(result.model_dump(mode="json"))
    elif result.notes_written:
        print(printable(f"Wrote {result.notes_written:,} of {counted(result.notes_total, 'note')} to {result.file}."))
        print(usage_sentence(result.usage))
    for gap in (gap for gap in result.gaps if gap.kind == "failed"):
        outcome.say(f"Warning: {gap.measure}: {counted(gap.notes, 'note')} not written: {gap.reason}.")
    if result.status == "complete" and not as_json:
        print(printable(f"To score them: clinjudge score {shlex.quote(result.file)}"))
    advice = "The missing notes have no row. Run the same command again to ask for those alone."
    outcome.exit_for(result.status, result.stopped, (), advice=advice)
