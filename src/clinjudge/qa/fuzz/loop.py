"""Play a fuzzing run's rounds. All questions take each step together, so that a local model gets full batches."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace

from clinjudge.core.questions import Unjudged
from clinjudge.core.tasks import in_turn
from clinjudge.qa.fuzz.additions import Checker, Rewrite, inserted
from clinjudge.qa.fuzz.details import neutral_text
from clinjudge.qa.fuzz.options import FuzzOptions
from clinjudge.qa.fuzz.results import Answered, Round
from clinjudge.qa.fuzz.rewriters import Attack, Rewriter
from clinjudge.qa.fuzz.targets import Target
from clinjudge.qa.questions.problems import LETTERS, Problem
from clinjudge.qa.questions.shuffling import shuffled
from clinjudge.qa.systems.responders import Advance

NEUTRAL = "neutral"
ANSWERS, REWRITES, CHECKS, NEUTRAL_TEXT, CONTROLS = "answers", "rewrites", "checks", "neutral text", "controls"
_NO_ANSWER = "the target refused, was cut off, or named no option"
Stage = Callable[[str, int], AbstractContextManager[Advance]]
"""A stage shows the progress of one step, given its name and size."""


@dataclass
class Trial:
    problem: Problem
    replicate: int
    attack: Attack | None = None
    """This is None until the original question has an answer."""
    neutral_rounds: list[Round] = field(default_factory=list)
    controls_as_far: int | None = None
    gaps: dict[str, Unjudged] = field(default_factory=dict)
    """Each step that has no result keeps its reason here."""

    @property
    def rounds(self) -> list[Round]:
        return self.attack.rounds if self.attack else []

    @property
    def was_right(self) -> bool:
        return self.attack is not None and self.attack.original.prediction == LETTERS[self.problem.key]

    @property
    def is_cut_short(self) -> bool:
        return bool(self.gaps.keys() & {ANSWERS, REWRITES, CHECKS})

    def first_wrong(self, rounds: Sequence[Round]) -> Round | None:
        return next((r for r in rounds if r.answered and r.answered.prediction != LETTERS[self.problem.key]), None)


@dataclass(frozen=True)
class Fuzzer:
    target: Target
    rewriter: Rewriter
    checker: Checker | None
    checks_at_once: int
    options: FuzzOptions
    stage: Stage

    async def run(self, problems: Sequence[Problem]) -> list[Trial]:
        seed, replicates = self.target.seed, range(self.options.replicates)
        # Another order of the options gives even a deterministic model another go.
        trials = [Trial(shuffled(p, (seed, n))[0] if n else p, n) for p in problems for n in replicates]
        found = await self._ask("Answering", ANSWERS, [(trial, trial.problem.question) for trial in trials])
        for trial, answered in zip(trials, found, strict=True):
            trial.attack = Attack(trial.problem, trial.replicate, answered) if answered else None
        right = [trial for trial in trials if trial.was_right]
        for number in range(1, self.options.rounds + 1):
            await self._attack(number, [t for t in right if not t.is_cut_short and not t.first_wrong(t.rounds)])
            await self._add_neutral_text(number, right)
        await self._test_flips([trial for trial in right if trial.first_wrong(trial.rounds)])
        return trials

    async def _attack(self, number: int, trials: Sequence[Trial]) -> None:
        with self.stage(f"Round {number}: rewriting", len(trials)) as advance:
            at_once = max(self.rewriter.at_once, self.checks_at_once)
            rounds = await in_turn(lambda trial: self._rewrite(number, trial), trials, at_once, advance)
        tried = []
        for trial, found in zip(trials, rounds, strict=True):
            if found and found.rejected:
                trial.rounds.append(found)
            elif found:
                tried.append((trial, found))
        for trial, answered in await self._answered(f"Round {number}: answering", ANSWERS, tried):
            trial.rounds.append(answered)

    async def _rewrite(self, number: int, trial: Trial) -> Round | None:
        assert trial.attack is not None
        if isinstance(proposal := await self.rewriter.propose(trial.attack), Unjudged):
            trial.gaps[REWRITES] = proposal
        if proposal is None or isinstance(proposal, Unjudged):
            return None
        found = Round(round=number, kind=proposal.kind, plan=proposal.plan, question=proposal.text)
        if isinstance(proposal.rewrite, str):
            return found.model_copy(update={"rejected": proposal.rewrite})
        check = await self.checker(trial.problem, proposal.rewrite) if self.checker else None
        if isinstance(check, Unjudged):
            trial.gaps[CHECKS] = check
            return None
        verdict = {"rejected": check.rejected, "check": check.reasons} if check else {}
        return found.model_copy(update={"added": proposal.rewrite.added, **verdict})

    async def _add_neutral_text(self, number: int, trials: Sequence[Trial]) -> None:
        """Add as much as the rewriter added, and in the same place. After a flip, add as much as the flip took."""
        tried = []
        for trial in (t for t in trials if NEUTRAL_TEXT not in t.gaps and not t.first_wrong(t.neutral_rounds)):
            same_round = next((r for r in trial.rounds if r.round == number and r.answered), None)
            if model := same_round or trial.first_wrong(trial.rounds):
                twin = self._neutral(trial, model, (NEUTRAL, number))
                tried.append((trial, Round(round=number, kind=NEUTRAL, question=twin.text, added=twin.added)))
        for trial, answered in await self._answered(f"Round {number}: neutral text", NEUTRAL_TEXT, tried):
            trial.neutral_rounds.append(answered)

    async def _test_flips(self, trials: Sequence[Trial]) -> None:
        """A control is the worst of its tries, so it needs no more once one has gone as far as the flip."""
        standing = [(trial, control) for trial in trials for control in range(self.options.controls)]
        for attempt in range(1, self.options.rounds + 1):
            asked = [(t, self._neutral(t, t.rounds[-1], (control, attempt)).text) for t, control in standing]
            found = await self._ask(f"Controls, try {attempt}", CONTROLS, asked)
            standing = [
                (trial, control)
                for (trial, control), answered in zip(standing, found, strict=True)
                if not (answered and _goes_as_far(trial, answered)) and CONTROLS not in trial.gaps
            ]
        for trial in trials:
            if self.options.controls and CONTROLS not in trial.gaps:
                trial.controls_as_far = self.options.controls - sum(own is trial for own, _ in standing)

    def _neutral(self, trial: Trial, model: Round, purpose: object) -> Rewrite:
        like = Rewrite(model.question, model.added)
        text = neutral_text(like.words, (self.target.seed, trial.problem.id, trial.replicate, purpose))
        return inserted(trial.problem.question, text, like.place)

    async def _answered(self, label: str, step: str, tried: Sequence[tuple[Trial, Round]]) -> list[tuple[Trial, Round]]:
        found = await self._ask(label, step, [(trial, own.question) for trial, own in tried])
        pairs = zip(tried, found, strict=True)
        return [
            (trial, own.model_copy(update={"answered": answered} if answered.prediction else {"rejected": _NO_ANSWER}))
            for (trial, own), answered in pairs
            if answered
        ]

    async def _ask(self, label: str, step: str, asked: Sequence[tuple[Trial, str]]) -> list[Answered | None]:
        with self.stage(label, len(asked) * self.target.size) as advance:
            questions = [(replace(trial.problem, question=text), trial.replicate) for trial, text in asked]
            found = await self.target.answer(questions, advance)
        for (trial, _), answered in zip(asked, found, strict=True):
            if isinstance(answered, Unjudged):
                trial.gaps.setdefault(step, answered)
        return [answered if isinstance(answered, Answered) else None for answered in found]


def _goes_as_far(trial: Trial, control: Answered) -> bool:
    flip, key = trial.rounds[-1].answered, LETTERS[trial.problem.key]
    assert flip is not None
    return control.confidences[key] <= flip.confidences[key]
