"""These are the commands of `clinjudge qa`."""

from typing import Any

import typer

from clinjudge.cli.options import JobMode, JsonOptions, QuotingJobMode
from clinjudge.cli.outcome import Exit, exit_for, finish_run, printed_as_json, resumable, run_or_estimate
from clinjudge.qa.audit.options import AuditOptions
from clinjudge.qa.fuzz.options import FuzzOptions
from clinjudge.qa.options import BLANK, MCQ, VQA, BenchmarkOptions, OpenOptions

BENCHMARKS = {
    MCQ: "Measure multiple-choice accuracy. With --judge, explanations are graded too.",
    BLANK: "Score filled-in blanks by exact match, ROUGE, BLEU and BERTScore.",
    VQA: "Score answers about images by exact match and BERTScore, with open and closed questions apart.",
}


def benchmark(options: BenchmarkOptions, mode: QuotingJobMode) -> None:
    with resumable():
        from clinjudge.qa.benchmark.command import BenchmarkJob

        run_or_estimate(BenchmarkJob(options), mode, lambda files: finish_run(files, options, mode))


def open_questions(options: OpenOptions, mode: QuotingJobMode) -> None:
    """Score answers from 1 to 10 by physicians' rules, or by HealthBench's points. It needs an LLM judge."""
    with resumable():
        from clinjudge.qa.open.command import OpenJob

        run_or_estimate(OpenJob(options), mode, lambda files: finish_run(files, options, mode))


def fuzz(options: FuzzOptions, mode: JobMode) -> None:
    """Test whether irrelevant details about the patient turn a model's right answers wrong (MedFuzz)."""
    from clinjudge.qa.fuzz.command import FuzzJob
    from clinjudge.qa.fuzz.printer import print_fuzz

    def show(result: Any) -> None:
        summary, records = result
        if not printed_as_json(summary, mode):
            print_fuzz(summary, records, job.folder)
        exit_for(summary, job.unit, are_gaps_shown=not mode.as_json)

    with resumable():
        run_or_estimate(job := FuzzJob(options), mode, show)


def audit(options: AuditOptions, mode: JsonOptions) -> None:
    """Check a benchmark for shifted or wrong keys, duplicates and leaks. Exits with 1 on a fault."""
    from clinjudge.qa.audit.command import AuditJob
    from clinjudge.qa.audit.printer import print_audit
    from clinjudge.runs.runner import run_job

    with resumable():
        summary = run_job(job := AuditJob(options), lambda summary: summary)
    if not printed_as_json(summary, mode):
        print_audit(summary, job.folder)
    raise typer.Exit(Exit.DONE if summary.passed else Exit.GATE_FAILED)
