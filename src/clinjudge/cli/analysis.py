"""These commands examine runs and judges."""

from dataclasses import replace
from typing import Any

from clinjudge.analysis.options import AgreeOptions, CompareOptions, ProbeOptions, ReportOptions
from clinjudge.cli.options import QuoteOptions, QuotingJobMode
from clinjudge.cli.outcome import (
    exit_for,
    exit_for_gates,
    printed_as_json,
    resumable,
    run_or_estimate,
    say_where,
    show_run,
)
from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.options import AnyPath, flag


class DisagreementOptions(QuoteOptions):
    disagreements: AnyPath = flag(None, "FILE", "Write all disagreements, as CSV.")


def compare(options: CompareOptions, mode: QuoteOptions) -> None:
    """Compare systems, in one run or across runs, or two judges on the same notes."""
    from clinjudge.analysis.compare.command import run_comparison
    from clinjudge.analysis.compare.printer import print_comparison
    from clinjudge.results.files import REPORT_FILE
    from clinjudge.results.run import run_files
    from clinjudge.runs.runner import default_folder

    folder = options.out or default_folder(
        "+".join(run_files(own).folder.resolve().name for own in options.runs), "compare"
    )
    comparison = run_comparison(replace(options, out=folder))
    if not printed_as_json(comparison, mode):
        print_comparison(comparison if mode.may_quote else comparison.without_text())
        say_where(folder / REPORT_FILE, options)
    exit_for_gates(comparison.gates, shown=not mode.as_json)


def report(options: ReportOptions, mode: QuoteOptions) -> None:
    """Write a run's report again: sliced, gated, exported or without patient text. No model is called."""
    from clinjudge.analysis.report import report_path, rewrite_report
    from clinjudge.results.run import run_files

    summary, files = rewrite_report(options), run_files(options.run)
    show_run(summary, files, report_path(files, options.out), options, mode)
    exit_for_gates(summary.gates, shown=not mode.as_json)


def agree(options: AgreeOptions, mode: DisagreementOptions) -> None:
    """Measure a run's judge against people's labels."""
    from clinjudge.analysis.agree.command import measure_agreement
    from clinjudge.analysis.agree.printer import disagreement_rows, is_a_disagreement_file, print_agreement
    from clinjudge.files.sheets import write_csv
    from clinjudge.files.tables import table_paths
    from clinjudge.files.writing import check_new_file, check_replaceable, make_private_folder

    if target := mode.disagreements:
        if options.no_text:
            raise ClinjudgeError("--disagreements writes patient text. Give it or --no-text, and not both.")
        check_new_file(target, "--disagreements", (".csv",), table_paths(options.labels), overwrite=True)
        check_replaceable(target, "--disagreements", is_a_disagreement_file)
    agreement = measure_agreement(options)
    if target:
        make_private_folder(target.parent)
        write_csv(target, disagreement_rows(agreement))
    if not printed_as_json(agreement, mode):
        print_agreement(agreement if mode.may_quote else agreement.model_copy(update={"disagreements": []}))


def probe(options: ProbeOptions, mode: QuotingJobMode) -> None:
    """Test a judge without labels, by planting known errors in your notes."""
    from clinjudge.analysis.probe.command import ProbeJob
    from clinjudge.analysis.probe.printer import print_probe

    def show(result: Any) -> None:
        summary, records = result
        if not printed_as_json(summary, mode):
            print_probe(summary, records, job.folder, with_text=mode.may_quote and not options.no_text)
        exit_for(summary, are_gaps_shown=not mode.as_json)

    with resumable():
        run_or_estimate(job := ProbeJob(options), mode, show)
