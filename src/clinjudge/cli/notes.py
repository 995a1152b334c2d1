"""These commands write and score notes. Each imports its work late, so that `--help` is quick."""

import shlex

from clinjudge.cli.options import JobMode, JsonOptions, QuotingJobMode
from clinjudge.cli.outcome import exit_for, finish_run, printed_as_json, resumable, run_or_estimate, say
from clinjudge.notes.options import DemoOptions, GenerateOptions, ScoreOptions
from clinjudge.report.printable import printable
from clinjudge.text.phrases import counted


def score(options: ScoreOptions, mode: QuotingJobMode) -> None:
    """Score notes for recall, style and veracity."""
    with resumable():
        options.start_gateway()
        from clinjudge.notes.score.command import ScoreJob

        run_or_estimate(ScoreJob(options), mode, lambda files: finish_run(files, options, mode))


def demo(options: DemoOptions, mode: JsonOptions) -> None:
    """Score six fictional notes, to see what clinjudge finds."""
    with resumable():
        from clinjudge.notes.demo import write_inputs

        notes, checklist = write_inputs(options.out)
    say(
        "Three fictional visits, each with notes from two systems. Copy these files to start on your own:\n"
        f"  clinjudge score {shlex.quote(str(notes))} --checklist {shlex.quote(str(checklist))}\n"
    )
    scoring = options.converted(ScoreOptions, data=notes, checklist=checklist)
    score(scoring, QuotingJobMode(as_json=mode.as_json, show_text=True))  # its notes are fictional


def generate(options: GenerateOptions, mode: JobMode) -> None:
    """Write notes from transcripts with any model, into a file that 'score' reads."""
    from clinjudge.notes.generate.command import GenerateJob
    from clinjudge.notes.generate.output import Generation
    from clinjudge.report.wording import usage_sentence

    def show(result: Generation) -> None:
        if not printed_as_json(result, mode) and result.notes_written:
            print(
                printable(f"Wrote {result.notes_written:,} of {counted(result.notes_total, 'note')} to {result.file}.")
            )
            print(usage_sentence(result.usage))
        for gap in (gap for gap in result.gaps if gap.kind == "failed"):
            say(f"Warning: {gap.measure}: {counted(gap.notes, 'note')} not written: {gap.reason}.")
        if result.status == "complete" and not mode.as_json:
            print(printable(f"To score them: clinjudge score {shlex.quote(result.file)}"))
        advice = "The missing notes have no row. Run the same command again to ask for those alone."
        exit_for(result, are_gaps_shown=True, advice=advice)

    with resumable():
        run_or_estimate(GenerateJob(options), mode, show)
