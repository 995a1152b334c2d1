"""Checks the arguments of `score` and `estimate`, and reads their input."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias, cast

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.items import METRICS
from clinjudge.core.messages import hiding_ids, log, without_ids
from clinjudge.core.options import check_limit, check_seed, one_or_more
from clinjudge.files.tables import PathLike, Table, table_path
from clinjudge.judge.options import EMBEDDED, JudgeOptions
from clinjudge.measures.carried import with_facts_from
from clinjudge.measures.rated import with_rated_items
from clinjudge.measures.rubric import needs_an_llm
from clinjudge.measures.text_metrics import TextMetrics, metric_names
from clinjudge.models.local.bertscore import ENGLISH_BERT
from clinjudge.notes.reading import data_name
from clinjudge.report.outputs import Outputs, Paths
from clinjudge.results.gates.naming import Gate, Limits, read_gates
from clinjudge.results.run import Run, run_files
from clinjudge.results.slices import Slicer, make_slicers
from clinjudge.rubrics.rubric import STYLE, Rubric
from clinjudge.runs.folder import check_inputs_stay
from clinjudge.runs.plan import Plan, make_plan

Data: TypeAlias = "Table | Sequence[Table]"
_LONGEST_NAME_BYTES = 100


@dataclass(frozen=True)
class Job:
    plan: Plan
    options: JudgeOptions
    folder: Path
    warnings: list[str]
    overwrite: bool
    seed: int
    progress: bool
    slicers: list[Slicer]
    gates: list[Gate]
    outputs: Outputs
    is_guarded: bool
    """Results of another judge or rubric are an error, and not merely kept beside the new ones."""


def prepare(
    data: Data,
    *,
    checklist: "Data | None" = None,
    rubric: PathLike | Sequence[PathLike] = (),
    only: str | Sequence[str] = (),
    facts_from: "Run | PathLike | None" = None,
    columns: Mapping[str, str] | None = None,
    limit: int | None = None,
    metrics: str | Sequence[str] = (),
    bertscore_model: str = ENGLISH_BERT,
    bertscore_layer: int | None = None,
    **options: Any,
) -> Job:
    check_limit(limit)
    tables, checklists, rubrics = (
        tables_of(data),
        [] if checklist is None else tables_of(checklist),
        one_or_more(rubric),
    )
    fetched = JudgeOptions.read({"models": options.get("models")}).models
    alike = TextMetrics(metric_names(metrics, METRICS), bertscore_model, bertscore_layer, fetched)
    wanted = only.split(",") if isinstance(only, str) else only
    with hiding_ids(bool(options.get("no_text"))):
        plan = make_plan(tables, checklists, rubrics, wanted, columns or {}, limit, alike)
    plan, warnings = (plan, []) if facts_from is None else with_facts_from(plan, run_files(facts_from))
    if unused := [name for name in plan.rubrics if name not in (*plan.measures, STYLE)]:
        warnings.append(f"The rubric '{unused[0]}' is not scored, since --only does not name it.")
    job = job_for(plan, tables, [*warnings, *plan.warnings()], other_inputs=[*checklists, *rubrics], **options)
    if facts_from is not None and job.folder.resolve() == run_files(facts_from).folder.resolve():
        raise ClinjudgeError(
            f"--facts-from: this run would replace {job.folder}, which it reads. Give another --out DIR."
        )
    if job.options.judge == (EMBEDDED,):
        _warn_of_skipped_criteria(
            [plan.rubrics[name] for name in plan.measures if name in plan.rubrics and name != STYLE]
        )
    return replace(job, plan=with_rated_items(plan, job.folder))


def job_for(
    plan: Plan,
    tables: Sequence[Table],
    warnings: Sequence[str],
    *,
    other_inputs: Sequence[Table] = (),
    purpose: str = "",
    by: str | Sequence[str] = (),
    fail_under: Limits = (),
    fail_over: Limits = (),
    no_text: bool = False,
    markdown: PathLike | None = None,
    export: Paths = (),
    out: PathLike | None = None,
    overwrite: bool = False,
    seed: int = 0,
    progress: bool = True,
    **judge_options: Any,
) -> Job:
    options = JudgeOptions.read(judge_options)
    check_seed(seed)
    gates = read_gates(fail_under, fail_over, plan.measures, dict.fromkeys(note.system for note in plan.notes))
    slicers = make_slicers(by, [note.columns for note in plan.notes])
    inputs = list(filter(None, map(table_path, (*tables, *other_inputs))))
    outputs = Outputs.read(no_text, markdown, export, inputs)
    for warning in warnings:
        log.warning("%s", without_ids(warning) if no_text else warning)
    folder = default_folder("+".join(map(data_name, tables)), options.label, purpose)
    folder = folder if out is None else Path(out).expanduser()
    check_inputs_stay(folder, inputs)
    stored = list(map(without_ids, warnings))
    return Job(plan, options, folder, stored, overwrite, seed, progress, slicers, gates, outputs, not overwrite)


def _warn_of_skipped_criteria(rubrics: Sequence[Rubric]) -> None:
    for rubric in rubrics:
        if beyond := sum(map(needs_an_llm, rubric.criteria)):
            log.warning(
                "%s: an LLM judge is needed for %d of its %d questions, which are skipped. The embedded judge answers "
                "only yes/no questions about what a note contains. Name one with --judge MODEL, such as gpt-4o.",
                *(rubric.name, beyond, len(rubric.criteria)),
            )


def default_folder(*names: str) -> Path:
    return Path("runs", "-".join(_slug(name) for name in names if name))


def tables_of(data: Data) -> list[Table]:
    if isinstance(data, Mapping):
        return [[cast("Mapping[str, object]", data)]]
    several = isinstance(data, list | tuple) and len(data) > 0 and not isinstance(data[0], Mapping)
    return list(cast("Sequence[Table]", data)) if several else [cast("Table", data)]


def _slug(name: str) -> str:
    return re.sub(r"[^\w.+-]+", "-", name).strip("-.").encode()[:_LONGEST_NAME_BYTES].decode(errors="ignore")
