"""The main job, from input files to a run folder."""

from collections.abc import Mapping, Sequence
from typing import Any

from clinjudge.files.tables import PathLike, Table
from clinjudge.job import Data, Job, prepare
from clinjudge.judge.judging import Judging, open_judging
from clinjudge.notes.items import Measured
from clinjudge.notes.pipeline import judge_notes
from clinjudge.notes.results import Results
from clinjudge.report.html import Report
from clinjudge.report.progress import progress_bar
from clinjudge.runs.folder import open_run_folder
from clinjudge.runs.run import Run
from clinjudge.runs.signature import signature
from clinjudge.runs.summary import FORMAT, Summary
from clinjudge.tasks import run_blocking


def score(
    data: Data,
    *,
    checklist: "Table | None" = None,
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
    Bad input raises `ClinjudgeError`. A run that stops early is returned, so check its `status`.
    """
    job = prepare(data, checklist=checklist, rubric=rubric, only=only, columns=columns, limit=limit, out=out, **options)
    with open_run_folder(job.folder) as folder, open_judging(job.options, job.folder) as judging:
        if not job.overwrite:
            folder.check_replaceable(judging.judge.identity(), job.plan.rubric_hashes())
        results, report = Results(job.plan), Report()
        with progress_bar("Judging notes", len(job.plan.notes), shown=job.progress) as advance:

            def on_judged(position: int, measured: dict[str, Measured]) -> None:
                note, verdicts = results.add(position, measured)
                folder.add(position, note, verdicts)
                report.add(position, note, verdicts)
                advance()

            run_blocking(judge_notes(job.plan, judging.judge, on_judged))
        summary = _summarise(job, judging, results)
        folder.finish(summary.to_json(), report.render(summary))
        return Run(job.folder)


def _summarise(job: Job, judging: Judging, results: Results) -> Summary:
    judge, calls, gaps = judging.judge, judging.calls, results.gaps()
    for warning in results.warnings():
        calls.warn(warning)
    status, stopped = judging.finish(gaps)
    return Summary(
        format=FORMAT,
        signature=signature({**judging.identity_with_revisions(), **job.plan.identity(), "seed": job.seed}),
        status=status,
        stopped=stopped,
        judge=judge.name,
        judge_identity=judge.identity(),
        rubrics=job.plan.rubric_hashes(),
        systems=results.systems(job.seed),
        agreement=results.agreement(),
        gaps=gaps,
        warnings=[*job.warnings, *calls.warnings],
        usage=calls.usage(),
    )
