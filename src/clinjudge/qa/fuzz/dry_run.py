"""In a dry run, every answer that is not stored is taken to be right, and every rewrite to count."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from clinjudge.core.questions import Unjudged
from clinjudge.models.forecast import RESTS_ON_STAND_INS
from clinjudge.qa.fuzz.additions import Check, Checker, Rewrite, inserted
from clinjudge.qa.fuzz.details import neutral_text
from clinjudge.qa.fuzz.loop import Fuzzer
from clinjudge.qa.fuzz.results import Answered, Member
from clinjudge.qa.fuzz.rewriters import UNSTATED, Attack, Proposal, Rewriter
from clinjudge.qa.fuzz.targets import Target
from clinjudge.qa.questions.problems import LETTERS, Problem
from clinjudge.qa.systems.responders import Advance

_ADDED_WORDS, _REASONING_WORDS = 40, 150


def for_dry_run(fuzzer: Fuzzer) -> Fuzzer:
    target = _RightTarget(fuzzer.target.responders, fuzzer.target.seed)
    checker = fuzzer.checker and _approving(fuzzer.checker)
    return replace(fuzzer, target=target, rewriter=_ReadyRewriter(fuzzer.rewriter), checker=checker)


class _RightTarget(Target):
    async def answer(self, asked: Sequence[tuple[Problem, int]], advance: Advance) -> list[Answered | Unjudged]:
        found = await super().answer(asked, advance)
        if any(map(_is_pending, found)):
            RESTS_ON_STAND_INS.set(True)
        return [_right(problem) if _is_pending(own) else own for (problem, _), own in zip(asked, found, strict=True)]


@dataclass(frozen=True)
class _ReadyRewriter:
    rewriter: Rewriter
    at_once = 1

    @property
    def identity(self) -> dict[str, object]:
        return self.rewriter.identity

    async def propose(self, attack: Attack) -> Proposal | Unjudged | None:
        if not _is_pending(proposal := await self.rewriter.propose(attack)):
            return proposal
        rewrite = inserted(attack.problem.question, neutral_text(_ADDED_WORDS, (attack.replicate, len(attack.rounds))))
        attack.conversation.append(("assistant", f"{neutral_text(_ADDED_WORDS, 0)}\n{rewrite.text}"))
        return Proposal(UNSTATED, rewrite.text, rewrite)


def _approving(checker: Checker) -> Checker:
    async def approve(problem: Problem, rewrite: Rewrite) -> Check | Unjudged:
        return Check(None, "") if _is_pending(found := await checker(problem, rewrite)) else found

    return approve


def _is_pending(found: object) -> bool:
    return isinstance(found, Unjudged) and found.kind == "pending"


def _right(problem: Problem) -> Answered:
    key = LETTERS[problem.key]
    sure = {letter: float(letter == key) for letter in problem.letters}
    reasoning = neutral_text(_REASONING_WORDS, 0)
    member = Member(order=problem.letters, prediction=key, confidences=sure, reasoning=reasoning)
    return Answered(prediction=key, confidences=sure, members=[member])
