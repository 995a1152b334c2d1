"""What a run would send and cost, before any call."""

from dataclasses import replace
from typing import Any

from clinjudge.files.decoding import takes_encoding
from clinjudge.job import Data, Job, prepare
from clinjudge.judge.rehearsal import Rehearsal
from clinjudge.judge.selection import build_judge
from clinjudge.models.forecast import Estimate
from clinjudge.models.sessions import open_dry_session
from clinjudge.notes.items import METRICS
from clinjudge.notes.pipeline import judge_notes
from clinjudge.notes.similarity import NO_METRICS
from clinjudge.tasks import run_blocking


@takes_encoding
def estimate(data: Data, *, show_prompts: bool = False, **arguments: Any) -> Estimate:
    """Count the requests, tokens and dollars that `score` would need with these arguments. Nothing is sent."""
    return rehearse(prepare(data, **arguments), show_prompts=show_prompts)


def rehearse(job: Job, *, show_prompts: bool) -> Estimate:
    with open_dry_session(job.options, job.folder, show_prompts=show_prompts) as session:
        plan = replace(job.plan, metrics=NO_METRICS, measures=[m for m in job.plan.measures if m not in METRICS])
        run_blocking(judge_notes(plan, Rehearsal(build_judge(job.options, session.calls)), lambda *_: None))
    return session.estimate(len(job.plan.notes))
