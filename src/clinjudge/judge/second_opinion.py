"""The embedded judge checks the facts that an LLM judge has judged."""

import math
from collections.abc import Mapping
from dataclasses import replace

from clinjudge.core.questions import Answer, Brief, Verdict, Vote
from clinjudge.judge.panel import Panel

WEIGHTS = {"bias": -0.478, "yes": 1.824, "no": -0.896, "embedded": 0.299}
"""These were fitted on therapists' labels by `python -m benchmarks.accuracy`, which prints them."""
_YES_FROM, _SURE_BELOW = 0.5, 0.1


class SecondOpinion(Panel):
    """The first member judges, and the second checks its facts."""

    def identity(self) -> dict[str, object]:
        first, second = self.members
        return {**first.identity(), "second_opinion": second.identity() | {"weights": WEIGHTS}}

    async def answer(self, brief: Brief) -> list[Answer]:
        first, second = self.members
        answers = list(await first.answer(brief))
        # It never stands in for a missing verdict, so those facts need no reading.
        judged = {at: answer for at, answer in enumerate(answers) if isinstance(answer, Verdict)}
        if brief.task != "veracity" or not judged:
            return answers
        checks = await second.answer(replace(brief, questions=[brief.questions[at] for at in judged]))
        for (at, verdict), check in zip(judged.items(), checks, strict=True):
            votes = (*(verdict.votes or [Vote(first.name, verdict)]), Vote(second.name, check, second_opinion=True))
            answers[at] = replace(combined(verdict, check, WEIGHTS), votes=votes)
        return answers


def opinion_signals(verdict: Verdict, embedded_support: float) -> dict[str, float]:
    clipped = min(max(embedded_support, 0.01), 0.99)
    return {"yes": verdict.value == "yes", "no": verdict.value == "no", "embedded": math.log(clipped / (1 - clipped))}


def combined(verdict: Verdict, check: Answer, weights: Mapping[str, float]) -> Verdict:
    """The check can move a verdict between `yes` and `unclear`. A `no` and a panel's tie stand."""
    if not isinstance(check, Verdict) or check.support is None:
        return verdict
    signals = opinion_signals(verdict, check.support)
    log_odds = weights["bias"] + sum(weights[name] * signal for name, signal in signals.items())
    support = round((1 + math.tanh(log_odds / 2)) / 2, 3)
    if check.fault == "contradicted" or check.support < _SURE_BELOW:
        support = min(support, _YES_FROM - 0.001)  # weights from therapy notes would let a wrong dose pass
    result = replace(verdict, support=support)
    if verdict.value == "yes" and support < _YES_FROM:
        result = replace(result, value="unclear", severity=check.severity, category=check.category)
    elif verdict.value == "unclear" and check.value == "yes" and support >= _YES_FROM and not verdict.tie:
        result = replace(result, value="yes", evidence=verdict.evidence or check.evidence)
    if result.value == verdict.value and {verdict.value, check.value} != {"yes", "no"}:
        return result
    explanation = f"{verdict.explanation} Second opinion ({check.value}): {check.explanation}"
    return replace(result, explanation=explanation, review=True)
