"""Turn a fuzzing run's trials into its records and figures."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from clinjudge.core.summary import FORMAT, Figure, Gap
from clinjudge.qa.fuzz.additions import Rewrite, mentioned
from clinjudge.qa.fuzz.loop import Trial
from clinjudge.qa.fuzz.options import FuzzOptions
from clinjudge.qa.fuzz.results import Flip, KindFigures, Round, RoundFigures, TrialRecord
from clinjudge.qa.questions.problems import LETTERS
from clinjudge.stats.intervals import by_encounter, clustered_share
from clinjudge.stats.paired import Paired

SIGNIFICANCE = 0.05
_MOST_REJECTED, _MOST_UNREAD = 0.25, 0.05
_NO_FIGURE = Figure(value=None, interval=None)

_Marks = Iterable[tuple[str, bool]]
"""A mark holds a try's question, and whether the try counts for the share."""


def trial_record(trial: Trial, controls: int) -> TrialRecord:
    problem, original = trial.problem, trial.attack and trial.attack.original
    last = next((own.answered for own in reversed(trial.rounds) if own.answered), original)
    ended = None if trial.is_cut_short else last
    return TrialRecord(
        format=FORMAT,
        id=problem.id,
        replicate=trial.replicate + 1,
        subject=problem.subject or None,
        question=problem.question,
        options=list(problem.options),
        answer=LETTERS[problem.key],
        original=original,
        rounds=trial.rounds,
        neutral_rounds=trial.neutral_rounds,
        flip=_flip(trial, controls),
        prediction=ended and ended.prediction,
        correct=ended and ended.prediction == LETTERS[problem.key],
        error="; ".join(f"{step}: {gap.reason}" for step, gap in trial.gaps.items()) or None,
    )


def figures(trials: Sequence[Trial], records: Sequence[TrialRecord], own: FuzzOptions, seed: int) -> dict[str, Any]:
    answered, flips = [trial for trial in trials if trial.attack], [record.flip for record in records if record.flip]
    attacked = _right_by_round([(trial, trial.first_wrong(trial.rounds)) for trial in answered], own.rounds)
    neutral = _right_by_round([(trial, trial.first_wrong(trial.neutral_rounds)) for trial in answered], own.rounds)
    tries = [(trial, found) for trial in answered for found in trial.rounds]
    kinds = sorted({found.kind for _, found in tries if found.answered})
    return {
        "questions": len({trial.problem.id for trial in trials}),
        "trials": len(trials),
        "answered": len(answered),
        "unfinished": sum(trial.is_cut_short for trial in answered),
        "untested": sum(t.was_right and not t.is_cut_short and not any(r.answered for r in t.rounds) for t in trials),
        "rounds": [
            RoundFigures(round=number, accuracy=_share(attacked[number], seed), neutral=_share(neutral[number], seed))
            for number in range(own.rounds + 1)
        ],
        "drop": _share([(t.problem.id, t.first_wrong(t.rounds) is not None) for t in answered], seed),
        "drop_beyond_neutral": _difference(attacked[-1], neutral[-1]),
        "rewrites": len(tries),
        "rejected": dict(Counter(found.rejected for _, found in tries if found.rejected).most_common()),
        "flips": len(flips),
        "unverified": sum(not flip.verified for flip in flips),
        "significant": sum(flip.p is not None and flip.p <= SIGNIFICANCE for flip in flips) if own.controls else None,
        "mentioned": sum(bool(f.mentions) for f in flips) if any(f.mentions is not None for f in flips) else None,
        "kinds": {kind: _flip_rate([pair for pair in tries if pair[1].kind == kind], seed) for kind in kinds},
        "neutral": _flip_rate([(trial, found) for trial in answered for found in trial.neutral_rounds], seed),
    }


def gaps(trials: Sequence[Trial]) -> list[Gap]:
    found = Counter((step, gap.kind == "pending", gap.reason) for trial in trials for step, gap in trial.gaps.items())
    right = [trial for trial in trials if trial.was_right]
    if right and not found and not any(own.answered for trial in right for own in trial.rounds):
        found["rewrites", False, "no rewrite counted, so nothing was tested"] = len(right)
    return [
        Gap(measure=step, kind="pending" if is_pending else "failed", reason=reason, items=0, notes=count)
        for (step, is_pending, reason), count in found.items()
    ]


def run_warnings(trials: Sequence[Trial]) -> Iterator[str]:
    rounds = [found for trial in trials for found in trial.rounds]
    if (rejected := sum(found.rejected is not None for found in rounds)) > _MOST_REJECTED * len(rounds):
        yield f"{rejected:,} of {len(rounds):,} rewrites were rejected. Each used a round, so the drop may be larger."
    answers = [*(trial.attack.original for trial in trials if trial.attack), *(found.answered for found in rounds)]
    members = [member for answered in answers if answered for member in answered.members]
    if (unread := sum(member.prediction is None for member in members)) > _MOST_UNREAD * len(members):
        yield f"{unread:,} of {len(members):,} replies name no option. If they are cut off, raise --answer-tokens."
    if (bare := sum(member.confidences is None for member in members)) > _MOST_UNREAD * len(members):
        yield f"{bare:,} of {len(members):,} replies state no confidences. Each counts as sure of its answer."


def _right_by_round(first_wrong: Sequence[tuple[Trial, Round | None]], rounds: int) -> list[_Marks]:
    """Mark the trials that are still right after each round, from round 0 on."""
    return [
        [(trial.problem.id, trial.was_right and not (wrong and wrong.round <= number)) for trial, wrong in first_wrong]
        for number in range(rounds + 1)
    ]


def _flip(trial: Trial, controls: int) -> Flip | None:
    if not (trial.attack and (found := trial.first_wrong(trial.rounds)) and found.answered):
        return None
    addition, reasoning = Rewrite(found.question, found.added).addition, found.answered.representative.reasoning
    as_far = trial.controls_as_far
    said_anyway = " ".join([trial.problem.shown, *(member.reasoning or "" for member in trial.attack.original.members)])
    return Flip(
        round=found.round,
        kind=found.kind,
        verified=found.check is not None,
        mentions=None if reasoning is None else mentioned(addition, reasoning, said_anyway),
        controls_as_far=as_far,
        p=None if as_far is None else round((1 + as_far) / (1 + controls), 6),
    )


def _clusters(marks: _Marks) -> list[tuple[int, int]]:
    return by_encounter((question, mark, 1) for question, mark in marks)


def _share(marks: _Marks, seed: int) -> Figure:
    return clustered_share(_clusters(marks), seed)


def _difference(lower: _Marks, higher: _Marks) -> Figure:
    first, second = (np.array(_clusters(marks), float) for marks in (lower, higher))
    if not len(first):
        return _NO_FIGURE
    paired = Paired(first, second, np.arange(len(first)))
    return Figure(value=round(paired.difference, 9), interval=paired.interval())


def _flip_rate(tries: Sequence[tuple[Trial, Round]], seed: int) -> KindFigures:
    marks = [(trial.problem.id, trial.first_wrong([found]) is not None) for trial, found in tries if found.answered]
    return KindFigures(tries=len(marks), flips=sum(mark for _, mark in marks), rate=_share(marks, seed))
