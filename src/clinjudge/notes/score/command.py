"""The main job, from input files to a run folder."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from clinjudge.analysis.compare.building import systems_within
from clinjudge.core.items import Measured
from clinjudge.core.messages import without_ids
from clinjudge.core.signature import signature
from clinjudge.core.summary import FORMAT, Summary
from clinjudge.core.tasks import run_blocking
from clinjudge.files.decoding import takes_encoding
from clinjudge.files.tables import PathLike
from clinjudge.judge.judging import Judging, open_judging
from clinjudge.models.batch.rounds import in_rounds
from clinjudge.report.contents import Contents
from clinjudge.report.page.render import render_page
from clinjudge.report.progress import progress_bar
from clinjudge.results.files import RunFiles
from clinjudge.results.gates.checking import check_gates
from clinjudge.results.run import Run
from clinjudge.results.scored import ScoredRun, system_scores
from clinjudge.results.slices import sliced_scores
from clinjudge.runs.collector import Results
from clinjudge.runs.folder import RunFolder, open_run_folder
from clinjudge.runs.pipeline import JudgeNote, judge_notes
from clinjudge.runs.scoring import Data, Job, prepare

T = TypeVar("T")


@takes_encoding
def score(
    data: Data,
    *,
    checklist: "Data | None" = None,
    rubric: PathLike | Sequence[PathLike] = (),
    only: str | Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    limit: int | None = None,
    out: PathLike | None = None,
    **options: Any,
) -> Run:
    """Score notes for recall, style and veracity, as `clinjudge score` does.

    `data` is a file, a folder, a DataFrame or a list of dicts, or a list of those. `options` are the command's
    other flags, such as `judge="gpt-4o"`, `max_cost=5` or `overwrite=True`, and `progress=False`.
    Bad input raises `ClinjudgeError`. A run that stops early or fails a gate is returned: see `status` and `passed`.
    """
    job = prepare(data, checklist=checklist, rubric=rubric, only=only, columns=columns, limit=limit, out=out, **options)
    return run_job(job, Run)


@in_rounds
def run_job(job: Job, read: Callable[[RunFiles], T]) -> T:
    """`read` gets the results while the folder is still locked, so that they are surely this run's."""
    with (
        open_run_folder(job.folder, overwrite=job.overwrite) as folder,
        open_judging(job.options, job.folder) as judging,
    ):
        if job.is_guarded:
            folder.check_replaceable(judging.judge.identity(), job.plan.rubric_hashes())
        write_results(job, folder, judge_plan(job, folder, judging), {})
        return read(RunFiles(job.folder))


def judge_plan(job: Job, folder: RunFolder, judging: Judging, judge_one: JudgeNote | None = None) -> ScoredRun:
    results = Results(job.plan)
    with progress_bar("Judging" if judge_one else "Judging notes", len(job.plan.notes), shown=job.progress) as advance:

        def on_judged(position: int, measured: dict[str, Measured]) -> None:
            folder.add(position, results.add(position, measured))
            advance()

        run_blocking(judge_notes(job.plan, judging.judge, on_judged, judge_one))
    return ScoredRun(job.folder, _summarise(job, judging, results), results.notes(), folder.load)


def write_results(job: Job, folder: RunFolder, run: ScoredRun, other_files: Mapping[str, Iterator[str]]) -> None:
    pairs, gates = systems_within(run, job.slicers, job.seed), check_gates(job.gates, run.summary, run.notes)
    contents = Contents([run], job.slicers, pairs, gates, job.outputs.with_text)
    summary = run.summary.model_copy(update={"conclusions": contents.conclusions, "gates": gates})
    folder.finish(summary.to_json(), render_page(contents), other_files)
    job.outputs.write(contents)


def _summarise(job: Job, judging: Judging, results: Results) -> Summary:
    judge, calls, gaps = judging.judge, judging.calls, results.gaps()
    for warning in results.warnings():
        calls.warn(without_ids(warning))
    status, stopped = judging.finish(gaps)
    return Summary(
        format=FORMAT,
        signature=signature({**judging.identity_with_revisions(), **job.plan.identity(), "seed": job.seed}),
        status=status,
        stopped=stopped,
        judge=judge.name,
        judge_identity=judge.identity(),
        rubrics=job.plan.rubric_hashes(),
        facts_from=job.plan.facts_from,
        systems=system_scores(results.notes(), job.seed),
        slices=sliced_scores(job.slicers, results.notes(), job.seed),
        agreement=results.agreement(),
        gaps=gaps,
        warnings=[*job.warnings, *calls.warnings],
        usage=calls.usage(),
    )
