"""What a run would send and cost, before any call."""

from dataclasses import replace
from typing import Any

from clinjudge.core.items import METRICS
from clinjudge.core.tasks import run_blocking
from clinjudge.files.decoding import takes_encoding
from clinjudge.judge.dry_run import Rehearsal
from clinjudge.judge.selection import build_judge
from clinjudge.measures.text_metrics import NO_METRICS
from clinjudge.models.forecast import Estimate
from clinjudge.runs.pipeline import judge_notes
from clinjudge.runs.scoring import Data, Job, prepare
from clinjudge.runs.session import open_dry_session


@takes_encoding
def estimate(data: Data, *, show_prompts: bool = False, **arguments: Any) -> Estimate:
    """Count the requests, tokens and dollars that `score` would need with these arguments. Nothing is sent."""
    return rehearse(prepare(data, **arguments), show_prompts=show_prompts)


def rehearse(job: Job, *, show_prompts: bool) -> Estimate:
    with open_dry_session(job.options, job.folder, show_prompts=show_prompts) as session:
        plan = replace(job.plan, metrics=NO_METRICS, measures=[m for m in job.plan.measures if m not in METRICS])
        run_blocking(judge_notes(plan, Rehearsal(build_judge(job.options, session.calls)), lambda *_: None))
    return session.estimate(len(job.plan.notes))
