"""`clinjudge qa`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option, Typer

from clinjudge.cli import options
from clinjudge.cli.outcome import Exit, exit_for, finish_estimate, finish_run, print_json, resumable

app = Typer(no_args_is_help=True, help="Score answers to medical questions, and test the benchmarks themselves.")

Questions = Annotated[list[Path], Argument(metavar="DATA...", help="Tables of questions, or a folder of them.")]
BatchSize = Annotated[int | None, Option(metavar="N", help="How many questions a local model takes at once.")]


@app.command()
@options.with_encoding_flag
@options.with_grader_flags
@options.with_run_flags
@options.with_benchmark_flags
@options.with_key_flags
def mcq(
    data: Questions,
    method: Annotated[
        str | None,
        Option(metavar="logits|chat|both", help="How it answers.  [default: logits for hf: models, or else chat]"),
    ] = None,
    shuffles: Annotated[int, Option(metavar="N", help="Ask N more times, with the options in other orders.")] = 0,
    explanations: Annotated[
        bool, Option("--explanations", help="Score explanations by BLEU, ROUGE-L, METEOR and BERTScore.")
    ] = False,
    **flags: Any,
) -> None:
    """Measure multiple-choice accuracy. With --judge, explanations are graded too."""
    _benchmark("mcq", data, method=method, shuffles=shuffles, explanations=explanations, **flags)


@app.command()
@options.with_encoding_flag
@options.with_model_flags
@options.with_run_flags
@options.with_benchmark_flags
def blank(data: Questions, batch_size: BatchSize = None, **flags: Any) -> None:
    """Score filled-in blanks by exact match, ROUGE, BLEU and BERTScore."""
    _benchmark("blank", data, batch_size=batch_size, **flags)


@app.command()
@options.with_encoding_flag
@options.with_model_flags
@options.with_run_flags
@options.with_benchmark_flags
def vqa(
    data: Questions,
    images: Annotated[
        Path | None, Option(metavar="DIR", help="The images.  [default: beside DATA, or in 'images' there]")
    ] = None,
    batch_size: BatchSize = None,
    **flags: Any,
) -> None:
    """Score answers about images by exact match and BERTScore, with open and closed questions apart."""
    _benchmark("vqa", data, images=images, batch_size=batch_size, **flags)


@app.command("open")
@options.with_encoding_flag
@options.with_grader_flags
@options.with_run_flags
@options.with_answering_flags
def open_questions(
    data: Annotated[list[Path], Argument(metavar="DATA...", help="Questions with rules, or HealthBench's JSON Lines.")],
    **flags: Any,
) -> None:
    """Score answers from 1 to 10 by physicians' rules, or by HealthBench's points. It needs an LLM judge."""
    mode, arguments = options.split_mode(flags)
    with resumable():
        from clinjudge.qa.open.command import prepare_open, rehearse_open, run_open

        prepared = prepare_open(data, **arguments)
        if mode.is_dry:
            finish_estimate(rehearse_open(prepared, show_prompts=mode.show_prompts), as_json=mode.as_json)
        run_open(
            prepared,
            lambda files: finish_run(files, prepared.job.outputs, as_json=mode.as_json, show_text=mode.show_text),
        )


@app.command()
@options.with_encoding_flag
@options.with_fuzz_flags
def fuzz(data: Questions, **flags: Any) -> None:
    """Test whether irrelevant details about the patient turn a model's right answers wrong (MedFuzz)."""
    mode, arguments = options.split_mode(flags)
    with resumable():
        from clinjudge.qa.fuzz.command import rehearse_fuzz, run_fuzz
        from clinjudge.qa.fuzz.inputs import prepare_fuzz
        from clinjudge.qa.fuzz.printer import print_fuzz

        job = prepare_fuzz(data, **arguments)
        if mode.is_dry:
            finish_estimate(rehearse_fuzz(job, show_prompts=mode.show_prompts), as_json=mode.as_json)
        summary, records = run_fuzz(job)
    if mode.as_json:
        print_json(summary.model_dump(mode="json"))
    else:
        print_fuzz(summary, records, job.folder)
    exit_for(summary.status, summary.stopped, summary.gaps if mode.as_json else (), "trial")


@app.command()
@options.with_encoding_flag
@options.with_audit_flags
def audit(data: Questions, **flags: Any) -> None:
    """Check a benchmark for shifted or wrong keys, duplicates and leaks. Exits with 1 on a fault."""
    mode, arguments = options.split_mode(flags)
    with resumable():
        from clinjudge.qa.audit.command import prepare_audit, run_audit
        from clinjudge.qa.audit.printer import print_audit

        job = prepare_audit(data, **arguments)
        summary = run_audit(job)
    if mode.as_json:
        print_json(summary.model_dump(mode="json", exclude_unset=True))
    else:
        print_audit(summary, job.folder)
    raise typer.Exit(Exit.DONE if summary.passed else Exit.GATE_FAILED)


def _benchmark(task: str, data: list[Path], **flags: Any) -> None:
    mode, arguments = options.split_mode(flags)
    with resumable():
        from clinjudge.qa.benchmark.command import rehearse_benchmark, run_benchmark
        from clinjudge.qa.benchmark.inputs import prepare_benchmark

        prepared = prepare_benchmark(task, data, **arguments)
        if mode.is_dry:
            finish_estimate(rehearse_benchmark(prepared, show_prompts=mode.show_prompts), as_json=mode.as_json)
        run_benchmark(
            prepared,
            lambda files: finish_run(files, prepared.job.outputs, as_json=mode.as_json, show_text=mode.show_text),
        )
