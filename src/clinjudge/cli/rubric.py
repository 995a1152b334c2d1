"""These are the commands of `clinjudge rubric`."""

import shlex
from dataclasses import asdict
from pathlib import Path

import typer

from clinjudge.cli.options import JobMode, JsonOptions, QuotingJobMode
from clinjudge.cli.outcome import (
    Exit,
    exit_for,
    print_json,
    printed_as_json,
    resumable,
    run_or_estimate,
    say,
    say_where,
)
from clinjudge.core.options import OnePath, flag, required
from clinjudge.files.options import EncodingOptions
from clinjudge.notes.options import DraftOptions, RubricOptions, TryOptions
from clinjudge.report.printable import printable
from clinjudge.text.phrases import counted


class _WriteOptions(EncodingOptions):
    overwrite: bool = flag(False, "", "Replace the file if it exists.")


class NewOptions(_WriteOptions):
    file: OnePath = flag(Path("rubric.xlsx"), "[FILE]", "The workbook to write.", kw_only=False)
    start: str | None = flag(None, "RUBRIC", "Start from this rubric.", name="--from")


class ConvertOptions(_WriteOptions, RubricOptions):
    file: OnePath = required("FILE", "Ends in .xlsx, .csv, .yaml or .json.", kw_only=False)


class CheckOptions(JsonOptions, RubricOptions):
    checklist: bool = flag(False, "", "Read the file as a checklist.")


def new(options: NewOptions) -> None:
    """Write a workbook with instructions, drop-downs and example rows."""
    from clinjudge.notes.demo import example_notes, example_rubric
    from clinjudge.rubrics.reading import load_rubric
    from clinjudge.rubrics.writing import write_rubric

    start, path = options.start, options.file.with_suffix(options.file.suffix or ".xlsx")
    # Without a name of its own it takes the file's, so a copy under another name is another measure.
    rubric = (load_rubric(start) if start else example_rubric()).model_copy(update={"name": ""})
    write_rubric(rubric, path, example_notes(), inputs=[Path(start)] if start else [], overwrite=options.overwrite)
    name = shlex.quote(str(path))
    print(printable(f"Wrote {path}. Fill it in. Then:\n  clinjudge rubric check {name}\n  clinjudge rubric try {name}"))


def check(options: CheckOptions) -> None:
    """List all of a rubric's errors, with advice on questions that judge badly."""
    from clinjudge.notes.check_rubric import print_checked
    from clinjudge.rubrics.checking import check_file

    checked = check_file(options.rubric, as_checklist=options.checklist)
    if options.as_json:
        items = [{"id": id, "item": i.text, **i.as_row()} for id, own in (checked.checklist or {}).items() for i in own]
        found = {"errors": checked.errors, "warnings": checked.warnings, "advice": list(map(asdict, checked.advice))}
        print_json({"format": 1, **found, "criteria": len(checked.criteria), "items": items})
    else:
        print_checked(checked)
    raise typer.Exit(Exit.BAD_INPUT if checked.errors else Exit.DONE)


def convert(options: ConvertOptions) -> None:
    """Write a rubric in another format, with nothing lost."""
    from clinjudge.rubrics.reading import load_rubric
    from clinjudge.rubrics.writing import write_rubric

    inputs = [Path(options.rubric).expanduser()]
    write_rubric(load_rubric(options.rubric), options.file, inputs=inputs, overwrite=options.overwrite)
    print(printable(f"Wrote {options.file}."))


def schema() -> None:
    """Print the JSON Schema of a rubric, for an editor."""
    from clinjudge.rubrics.writing import rubric_schema

    print_json(rubric_schema())


def try_out(options: TryOptions, mode: QuotingJobMode) -> None:
    """Try a rubric on a few notes, and see each verdict with its reason."""
    from clinjudge.notes.try_rubric.command import TryJob
    from clinjudge.notes.try_rubric.printer import print_tried
    from clinjudge.results.files import REPORT_FILE, RunFiles

    def show(files: RunFiles) -> None:
        if not printed_as_json(tried := job.read(files), mode) and not tried.stopped:
            print_tried(tried, with_text=job.is_fictional or mode.may_quote)
            say_where(job.folder / REPORT_FILE, job.options)
        exit_for(tried, are_gaps_shown=not mode.as_json)

    with resumable():
        if (job := TryJob(options)).is_fictional:
            say("No notes were given, so these are three fictional ones.")
        run_or_estimate(job, mode, show)


def draft(options: DraftOptions, mode: JobMode) -> None:
    """Have a model draft a checklist for each encounter, as a workbook to edit."""
    from clinjudge.notes.draft import Draft, DraftJob

    def show(result: Draft) -> None:
        if not printed_as_json(result, mode) and result.file:
            size = f"{counted(result.items, 'item')} for {counted(result.encounters, 'encounter')}"
            print(printable(f"Wrote {result.file}: {size}. They are model-drafted, so have a clinician check them."))
        for gap in result.gaps if result.status == "incomplete" else ():
            say(f"Warning: {counted(gap.notes, 'encounter')} without a draft: {gap.reason}.")
        advice = "To ask for those again, run the same command with --overwrite before you edit the file."
        exit_for(result, are_gaps_shown=True, advice=advice)

    with resumable():
        run_or_estimate(DraftJob(options), mode, show)
