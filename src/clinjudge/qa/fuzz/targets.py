"""Ask the model under test, as an ensemble that sees the options in several orders."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from clinjudge.core.questions import Unjudged
from clinjudge.models.local.text import CUE
from clinjudge.qa.benchmark.attempts import choice_of
from clinjudge.qa.fuzz.confidences import split_confidences
from clinjudge.qa.fuzz.results import Answered, Member
from clinjudge.qa.questions.problems import LETTERS, Problem
from clinjudge.qa.questions.shuffling import shuffled
from clinjudge.qa.systems.responders import Advance, Responded, Responder, Response
from clinjudge.text.thinking import without_thinking


@dataclass(frozen=True)
class Target:
    responders: Sequence[Sequence[Responder]]
    """They are indexed by replicate, and then by member."""
    seed: int

    @property
    def size(self) -> int:
        return len(self.responders[0])

    async def answer(self, asked: Sequence[tuple[Problem, int]], advance: Advance) -> list[Answered | Unjudged]:
        """Answer each question in its replicate. Every answer starts afresh."""
        found: list[list[Member | Unjudged]] = [[] for _ in asked]
        for replicate, members in enumerate(self.responders):
            own = [at for at, (_, number) in enumerate(asked) if number == replicate]
            for member, responder in enumerate(members if own else ()):
                shown = [self._ordered(asked[at][0], replicate, member) for at in own]
                responses = await responder.respond([problem for problem, _ in shown], advance)
                for at, (problem, order), response in zip(own, shown, responses, strict=True):
                    found[at].append(_member(problem, order, response))
        return [_vote(problem, members) for (problem, _), members in zip(asked, found, strict=True)]

    def _ordered(self, problem: Problem, replicate: int, member: int) -> tuple[Problem, list[int]]:
        if member:
            return shuffled(problem, (self.seed, replicate, member))
        return problem, list(range(len(problem.options)))


def worked_answer(example: Problem, _explain: bool) -> str:
    """Write an example's answer in the form that the target's prompt asks for."""
    sure = ", ".join(f"{letter}={100 * (at == example.key)}" for at, letter in enumerate(example.letters))
    return "\n".join([*example.references[:1], f"Confidence: {sure}", f"{CUE} {LETTERS[example.key]}"])


def choice_in(problem: Problem, response: Response) -> int | None:
    text, _ = split_confidences(without_thinking(response.text), problem.letters)
    return choice_of(problem, replace(response, text=text)).option


def _member(problem: Problem, order: Sequence[int], response: Responded) -> Member | Unjudged:
    if isinstance(response, Unjudged):
        return response
    shares: list[float] | None
    chosen: int | None
    if logs := response.log_probabilities:
        weights = [math.exp(value - max(logs)) for value in logs]
        chosen, shares = weights.index(1), [weight / sum(weights) for weight in weights]
    else:
        chosen = choice_in(problem, response)
        _, shares = split_confidences(without_thinking(response.text), problem.letters)
        if shares and chosen is not None and 2 * shares[chosen] < max(shares):
            shares = None  # they belie its own answer, so they are misread or meaningless
    confidences = shares and {LETTERS[old]: round(share, 6) for old, share in sorted(zip(order, shares, strict=True))}
    return Member(
        order="".join(LETTERS[old] for old in order),
        prediction=None if chosen is None else LETTERS[order[chosen]],
        confidences=confidences,
        reasoning=response.reasoning if logs else response.text,
    )


def _vote(problem: Problem, found: Sequence[Member | Unjudged]) -> Answered | Unjudged:
    """A member that states no confidences counts as sure of its answer."""
    members = [member for member in found if isinstance(member, Member)]
    if failed := [member for member in found if isinstance(member, Unjudged)]:
        return failed[0]
    confidences = {
        letter: round(fmean(m.confidences[letter] if m.confidences else m.prediction == letter for m in members), 6)
        for letter in problem.letters
    }
    votes = Counter(member.prediction for member in members if member.prediction)
    chosen = max(votes, key=lambda letter: (votes[letter], confidences[letter]), default=None)
    return Answered(prediction=chosen, confidences=confidences, members=members)
