"""These commands check single notes: one from its files, or any that are sent over HTTP."""

import typer

from clinjudge.cli.options import OneFile, QuoteOptions
from clinjudge.cli.outcome import Exit, printed_as_json, say
from clinjudge.core.options import AnyPath, Paths, flag, required
from clinjudge.notes.check.command import check_note
from clinjudge.notes.check.options import CheckerOptions, CheckOptions
from clinjudge.service.options import ServeOptions


class CheckFileOptions(CheckerOptions):
    transcript: Paths = flag((), "FILE", "The transcript, or one speaker's part of it.")
    note: OneFile = required("FILE", "The note. /dev/stdin reads a pipe.")
    reference: AnyPath = flag(None, "FILE", "A clinician's note of the visit.")
    context: AnyPath = flag(None, "FILE", "Chart data that the note may draw on.")
    checklist: Paths = flag((), "FILE|DIR", "What the note must record.")


def check(options: CheckFileOptions, mode: QuoteOptions) -> None:
    """Check one note against its transcript, and write nothing."""
    from clinjudge.files.documents.folders import id_in_name
    from clinjudge.notes.check.printer import print_check

    id = id_in_name(options.note) if options.id is None else options.id
    record = check_note(options.converted(CheckOptions, id=id, transcript=options.transcript or None))
    if not printed_as_json(record, mode):
        print_check(record, with_text=mode.may_quote)
    for reason in record.reasons if mode.as_json else ():
        say(reason)
    raise typer.Exit(Exit.DONE if record.passed else Exit.STOPPED if record.stopped else Exit.GATE_FAILED)


def serve(options: ServeOptions) -> None:
    """Check notes that are sent over HTTP, and store nothing."""
    from clinjudge.service.launch import run_service

    run_service(options)
