"""What a run would send and cost, before any call."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from clinjudge.job import Data, Job, prepare
from clinjudge.judge.rehearsal import Rehearsal
from clinjudge.judge.selection import build_judge
from clinjudge.judge.sessions import open_dry_session
from clinjudge.models.calls import Calls
from clinjudge.models.forecast import Forecast, JudgeEstimate, PlannedPrompt
from clinjudge.notes.items import METRICS
from clinjudge.notes.pipeline import judge_notes
from clinjudge.notes.similarity import NO_METRICS
from clinjudge.tasks import run_blocking


@dataclass(kw_only=True)
class Estimate(JudgeEstimate):
    """Of the requests that have no stored reply yet. Get one from `clinjudge.estimate`."""

    notes: int
    stored_replies: int
    judges: dict[str, JudgeEstimate]
    prompts: list[PlannedPrompt] = field(repr=False)
    unit: str = "note"
    """What `notes` counts."""
    remarks: list[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return {"format": 1, **asdict(self)}


def estimate(data: Data, *, show_prompts: bool = False, **arguments: Any) -> Estimate:
    """Count the requests, tokens and dollars that `score` would need with these arguments. Nothing is sent."""
    return rehearse(prepare(data, **arguments), show_prompts=show_prompts)


def rehearse(job: Job, *, show_prompts: bool) -> Estimate:
    forecast = Forecast(show_prompts)
    with open_dry_session(job.options, job.folder, forecast) as session:
        plan = replace(job.plan, metrics=NO_METRICS, measures=[m for m in job.plan.measures if m not in METRICS])
        run_blocking(judge_notes(plan, Rehearsal(build_judge(job.options, session.calls)), lambda *_: None))
    return estimate_of(forecast, session.calls, len(job.plan.notes))


def estimate_of(forecast: Forecast, calls: Calls, notes: int, unit: str = "note") -> Estimate:
    def total(name: str) -> Any:
        parts = [getattr(judge, name) for judge in forecast.judges.values()]
        return None if None in parts else sum(parts)

    return Estimate(
        **{name: total(name) for name in asdict(JudgeEstimate())},
        notes=notes,
        unit=unit,
        stored_replies=calls.usage().requests,
        judges=forecast.judges,
        prompts=forecast.prompts,
    )
