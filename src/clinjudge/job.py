"""Checks the arguments of `score` and `estimate`, and reads their input."""

import logging
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias, cast

from clinjudge.errors import ClinjudgeError
from clinjudge.files.tables import PathLike, Table
from clinjudge.judge.options import JudgeOptions
from clinjudge.notes.encounters import data_name
from clinjudge.notes.plan import Plan, make_plan

log = logging.getLogger(__name__)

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


def prepare(
    data: Data,
    *,
    purpose: str = "",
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
) -> Job:
    options = JudgeOptions.read(judge_options)
    if seed < 0 or (limit is not None and limit < 1):
        raise ClinjudgeError("--limit must be 1 or more, and --seed 0 or more.")
    tables = _tables(data)
    rubrics = [rubric] if isinstance(rubric, str | os.PathLike) else rubric
    measures = only.split(",") if isinstance(only, str) else only
    plan = make_plan(tables, checklist, rubrics, measures, columns or {}, limit)
    warnings = plan.warnings()
    for warning in warnings:
        log.warning("%s", warning)
    folder = Path(
        "runs", f"{_slug('+'.join(map(data_name, tables)))}-{_slug(options.label)}{purpose and f'-{purpose}'}"
    )
    return Job(plan, options, folder if out is None else Path(out).expanduser(), warnings, overwrite, seed, progress)


def _tables(data: Data) -> list[Table]:
    if isinstance(data, Mapping):
        return [[cast("Mapping[str, object]", data)]]
    several = isinstance(data, list | tuple) and len(data) > 0 and not isinstance(data[0], Mapping)
    return list(cast("Sequence[Table]", data)) if several else [cast("Table", data)]


def _slug(name: str) -> str:
    return re.sub(r"[^\w.+-]+", "-", name).strip("-.").encode()[:_LONGEST_NAME_BYTES].decode(errors="ignore")
