"""`clinjudge rubric`."""

import shlex
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from clinjudge.cli import options
from clinjudge.cli.outcome import Exit, exit_for, finish_estimate, may_quote, print_json, resumable, say, say_where
from clinjudge.report.printable import printable

app = typer.Typer(no_args_is_help=True, help="Write, check and try rubrics and checklists.")

Source = Annotated[str, Argument(metavar="RUBRIC", help="A workbook, CSV or YAML file, or a built-in rubric's name.")]
Replace = Annotated[bool, Option("--overwrite", help="Replace the file if it exists.")]


@app.command()
def new(
    file: Annotated[Path, Argument(metavar="FILE", help="The workbook to write.")] = Path("rubric.xlsx"),
    start: Annotated[str | None, Option("--from", metavar="RUBRIC", help="Start from this rubric.")] = None,
    overwrite: Replace = False,
) -> None:
    """Write a workbook with instructions, drop-downs and example rows."""
    from clinjudge.notes.demo import example_notes, example_rubric
    from clinjudge.rubrics.reading import load_rubric
    from clinjudge.rubrics.writing import write_rubric

    path = file.expanduser() if file.suffix else file.expanduser().with_name(f"{file.name}.xlsx")
    # Without a name of its own it takes the file's, so a copy under another name is another measure.
    rubric = (load_rubric(start) if start else example_rubric()).model_copy(update={"name": ""})
    write_rubric(rubric, path, example_notes(), inputs=[Path(start)] if start else [], overwrite=overwrite)
    name = shlex.quote(str(path))
    print(printable(f"Wrote {path}. Fill it in. Then:\n  clinjudge rubric check {name}\n  clinjudge rubric try {name}"))


@app.command()
@options.with_encoding_flag
def check(
    rubric: Source,
    checklist: Annotated[bool, Option("--checklist", help="Read the file as a checklist.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """List all of a rubric's errors, with advice on questions that judge badly."""
    from clinjudge.notes.try_rubric.printer import print_checked
    from clinjudge.rubrics.checking import check_file

    checked = check_file(rubric, as_checklist=checklist)
    if as_json:
        items = [{"id": id, "item": i.text, **i.as_row()} for id, own in (checked.checklist or {}).items() for i in own]
        found = {"errors": checked.errors, "warnings": checked.warnings, "advice": list(map(asdict, checked.advice))}
        print_json({"format": 1, **found, "criteria": len(checked.criteria), "items": items})
    else:
        print_checked(checked)
    raise typer.Exit(Exit.BAD_INPUT if checked.errors else Exit.DONE)


@app.command()
@options.with_encoding_flag
def convert(
    rubric: Source,
    file: Annotated[Path, Argument(metavar="FILE", help="Ends in .xlsx, .csv, .yaml or .json.")],
    overwrite: Replace = False,
) -> None:
    """Write a rubric in another format, with nothing lost."""
    from clinjudge.rubrics.reading import load_rubric
    from clinjudge.rubrics.writing import write_rubric

    write_rubric(load_rubric(rubric), file.expanduser(), inputs=[Path(rubric).expanduser()], overwrite=overwrite)
    print(printable(f"Wrote {file}."))


@app.command()
def schema() -> None:
    """Print the JSON Schema of a rubric, for an editor."""
    from clinjudge.rubrics.writing import rubric_schema

    print_json(rubric_schema())


@app.command("try")
@options.with_encoding_flag
@options.with_judge_flags
def try_out(
    rubric: Source,
    data: Annotated[
        list[Path] | None,
        Argument(metavar="[DATA]...", help="Notes.  [default: the workbook's own, or fictional ones]"),
    ] = None,
    expected: Annotated[Path | None, Option(metavar="FILE", help="Your own answers: id, question, expected.")] = None,
    column: options.Column = None,
    limit: Annotated[int | None, Option(metavar="N", help="How many of DATA's encounters.  [default: 3]")] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="The folder.  [default: runs/RUBRIC-JUDGE-try]")] = None,
    overwrite: options.Overwrite = False,
    show_text: options.ShowText = False,
    dry_run: options.DryRun = False,
    show_prompts: options.ShowPrompts = False,
    as_json: options.AsJson = False,
    **judge_options: Any,
) -> None:
    """Try a rubric on a few notes, and see each verdict with its reason."""
    with resumable():
        from clinjudge.notes.score.command import run_job
        from clinjudge.notes.score.estimating import rehearse
        from clinjudge.notes.try_rubric.command import prepare_trial, read_trial
        from clinjudge.notes.try_rubric.printer import print_tried
        from clinjudge.results.files import REPORT_FILE

        columns = options.renamed_columns(column)
        trial = prepare_trial(
            rubric, data or (), expected, columns=columns, limit=limit, out=out, overwrite=overwrite, **judge_options
        )
        if trial.fictional:
            say("No notes were given, so these are three fictional ones.")
        if dry_run or show_prompts:
            finish_estimate(rehearse(trial.job, show_prompts=show_prompts), as_json=as_json)
        tried = run_job(trial.job, lambda files: read_trial(trial, files))
    if as_json:
        print_json(tried.model_dump(mode="json"))
    elif not tried.stopped:
        print_tried(tried, with_text=trial.fictional or may_quote(show_text))
        say_where(trial.job.folder / REPORT_FILE, trial.job.outputs)
    exit_for(tried.status, tried.stopped, tried.gaps if as_json else ())


@app.command()
@options.with_encoding_flag
@options.with_judge_flags
def draft(
    data: Annotated[list[Path], Argument(metavar="DATA...", help="Transcripts or reference notes.")],
    out: Annotated[Path, Option(metavar="FILE", help="The workbook or CSV file to write.")] = Path("checklist.xlsx"),
    source: Annotated[
        str | None,
        Option("--from", metavar="transcript|reference", help="The source.  [default: any reference]"),
    ] = None,
    column: options.Column = None,
    limit: options.Limit = None,
    overwrite: Replace = False,
    dry_run: options.DryRun = False,
    show_prompts: options.ShowPrompts = False,
    as_json: options.AsJson = False,
    **judge_options: Any,
) -> None:
    """Have a model draft a checklist for each encounter, as a workbook to edit."""
    with resumable():
        from clinjudge.notes.draft.command import prepare_draft, rehearse_draft, run_draft
        from clinjudge.text.phrases import counted

        job = prepare_draft(
            data, out.expanduser(), source, options.renamed_columns(column), limit, overwrite, **judge_options
        )
        if dry_run or show_prompts:
            finish_estimate(rehearse_draft(job, show_prompts=show_prompts), as_json=as_json)
        result = run_draft(job)
    if as_json:
        print_json(result.model_dump(mode="json"))
    elif result.file:
        size = f"{counted(result.items, 'item')} for {counted(result.encounters, 'encounter')}"
        print(printable(f"Wrote {result.file}: {size}. They are model-drafted, so have a clinician check them."))
    if result.status == "incomplete":
        for gap in result.gaps:
            say(f"Warning: {counted(gap.notes, 'encounter')} without a draft: {gap.reason}.")
    advice = "To ask for those again, run the same command with --overwrite before you edit the file."
    exit_for(result.status, result.stopped, (), advice=advice)
