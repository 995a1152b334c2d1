"""The main job, from input files to a run folder."""

import logging
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, cast

from clinjudge.errors import ClinjudgeError
from clinjudge.files.tables import PathLike, Table
from clinjudge.judge.options import JudgeOptions
from clinjudge.judge.questions import Judge
from clinjudge.judge.selection import build_judge
from clinjudge.models.calls import Calls
from clinjudge.notes.encounters import data_name
from clinjudge.notes.items import Measured
from clinjudge.notes.pipeline import judge_notes
from clinjudge.notes.plan import Plan, make_plan
from clinjudge.notes.results import Results
from clinjudge.report.html import render_report
from clinjudge.report.progress import progress_bar
from clinjudge.runs.folder import open_run_folder
from clinjudge.runs.replies import ReplyStore
from clinjudge.runs.run import Run
from clinjudge.runs.signature import signature
from clinjudge.runs.summary import FORMAT, Summary
from clinjudge.tasks import run_blocking

log = logging.getLogger(__name__)


def score(
    data: "Table | Sequence[Table]",
    *,
    checklist: "Table | None" = None,
    rubric: PathLike | Sequence[PathLike] = (),
    only: str | Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    limit: int | None = None,
    out: PathLike | None = None,
    overwrite: bool = False,
    seed: int = 0,
    progress: bool = True,
    **judge_options: Any,
) -> Run:
    """Score notes for recall, style and veracity, as `clinjudge score` does.

    `data` is a file, a folder, a DataFrame or a list of dicts, or a list of those. The other arguments are the
    command's flags: `judge="gpt-4o"`, `api_base=...` and so on. Bad input raises `ClinjudgeError`.
    """
    options = JudgeOptions.read(judge_options)
    if seed < 0 or (limit is not None and limit < 1):
        raise ClinjudgeError("--limit must be 1 or more, and --seed 0 or more.")
    tables = _tables(data)
    rubrics = [rubric] if isinstance(rubric, str | os.PathLike) else rubric
    plan = make_plan(
        tables, checklist, rubrics, only.split(",") if isinstance(only, str) else only, columns or {}, limit
    )
    warnings = plan.warnings()
    for warning in warnings:
        log.warning("%s", warning)

    path = Path(out).expanduser() if out is not None else _default_folder(tables, options)
    with open_run_folder(path) as folder, closing(ReplyStore(path)) as store:
        calls = Calls(store)
        judge = build_judge(options, calls)
        if not overwrite:
            folder.check_replaceable(judge.identity(), _rubric_hashes(plan))
        results = Results(plan, folder)
        with progress_bar("Judging notes", len(plan.notes), shown=progress) as advance:

            def on_judged(position: int, measured: dict[str, Measured]) -> None:
                results.add(position, measured)
                advance()

            run_blocking(judge_notes(plan, judge, on_judged))
        summary = _summarise(plan, judge, results, calls, warnings, seed)
        folder.finish(summary.to_json(), render_report(summary, folder.notes, folder.verdicts))
        return Run(path)


def _tables(data: "Table | Sequence[Table]") -> list[Table]:
    several = isinstance(data, list | tuple) and len(data) > 0 and not isinstance(data[0], Mapping)
    if isinstance(data, Mapping):
        return [[cast("Mapping[str, object]", data)]]
    return list(cast("Sequence[Table]", data)) if several else [cast("Table", data)]


def _default_folder(tables: Sequence[Table], options: JudgeOptions) -> Path:
    def slug(names: Sequence[str]) -> str:
        return (
            "+".join(re.sub(r"[^\w.-]+", "-", name).strip("-.") for name in names)
            .encode()[:100]
            .decode(errors="ignore")
        )

    return Path("runs") / f"{slug([data_name(table) for table in tables])}-{slug([options.judge])}"


def _rubric_hashes(plan: Plan) -> dict[str, str]:
    return {name: rubric.digest for name, rubric in plan.rubrics.items()}


def _summarise(plan: Plan, judge: Judge, results: Results, calls: Calls, warnings: list[str], seed: int) -> Summary:
    gaps = results.gaps()
    lacking = any(gap.kind != "skipped" for gap in gaps)
    stopped = calls.stopped if lacking else None
    return Summary(
        format=FORMAT,
        signature=signature(
            judge.identity() | {"revision": sorted(calls.revisions)} | plan.identity() | {"seed": seed}
        ),
        status="stopped" if stopped else "incomplete" if lacking else "complete",
        stopped=stopped,
        judge=judge.name,
        judge_identity=judge.identity(),
        rubrics=_rubric_hashes(plan),
        systems=results.systems(seed),
        gaps=gaps,
        warnings=warnings,
        usage=calls.usage(),
    )
