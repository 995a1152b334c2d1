"""A question is made into a model's prompt here, after any worked examples."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.hashing import digest
from clinjudge.models.local.text import CUE
from clinjudge.models.pictures import MARK, Picture
from clinjudge.models.requests import Turn
from clinjudge.prompts.loader import QA, SUFFIX, Template
from clinjudge.qa.questions.problems import LETTERS, Problem

_PROBE = "probe 7204"


@dataclass(frozen=True)
class Prompt:
    turns: tuple[Turn, ...]
    pictures: tuple[Picture, ...]


@dataclass(frozen=True)
class BuiltinPrompt:
    folder: str
    name: str
    worked_answer: Callable[[Problem, bool], str]
    """This writes an example's answer in the form that the template asks for."""


def builtin_prompt(task: str) -> BuiltinPrompt:
    return BuiltinPrompt(QA, task + SUFFIX, _worked_answer)


class Prompter:
    def __init__(
        self, builtin: BuiltinPrompt, file: Path | None, examples: Sequence[Problem], shots: int, seed: int
    ) -> None:
        self._template, self._worked_answer = Template(file, builtin.folder, builtin.name), builtin.worked_answer
        self._examples, self._shots, self._seed = examples, shots, seed
        self._openings: dict[tuple[str, bool], Prompt] = {}
        drawn = {"shots": shots, "examples": digest([(e.shown, e.key, e.references) for e in examples], seed)}
        self.identity: dict[str, object] = {"prompt": digest(self._template.source), **(drawn if shots else {})}

    def check(self, problem: Problem) -> None:
        """A template that leaves a part out would still get answers, and they would mean nothing."""
        probe = replace(problem, question=_PROBE, options=tuple(f"{_PROBE} {n}" for n in range(len(problem.options))))
        needed = {_PROBE: "question", **dict.fromkeys(probe.options, "options"), problem.context: "context"}
        for first in (True, False):
            text = self._render(probe, first=first, explain=False)
            lacking = [name for piece, name in needed.items() if piece not in text]
            if lacking or text.count(MARK) != len(problem.pictures):
                raise ClinjudgeError(
                    f"{self._template.path}: the template must show the {[*lacking, 'images, once'][0]}."
                )

    def prompt(self, problem: Problem, *, explain: bool = False) -> Prompt:
        if (problem.subject, explain) not in self._openings:
            self._openings[problem.subject, explain] = self._opening(problem.subject, explain)
        opening = self._openings[problem.subject, explain]
        asked = "user", self._render(problem, first=not opening.turns, explain=explain)
        return Prompt((*opening.turns, asked), opening.pictures + problem.pictures)

    def _opening(self, subject: str, explain: bool) -> Prompt:
        """Draw the worked examples, which are the same for a whole subject."""
        own = [example for example in self._examples if example.subject == subject]
        pool = own if len(own) >= self._shots else self._examples
        chosen = [pool[at] for at in sorted(random.Random(self._seed).sample(range(len(pool)), self._shots))]
        turns: list[Turn] = []
        for example in chosen:
            asked = self._render(example, first=not turns, explain=explain)
            turns += [("user", asked), ("assistant", self._worked_answer(example, explain))]
        return Prompt(tuple(turns), tuple(picture for example in chosen for picture in example.pictures))

    def _render(self, problem: Problem, *, first: bool, explain: bool) -> str:
        # The key and the explanations are kept back.
        variables = {
            "question": problem.question,
            "options": list(zip(problem.letters, problem.options, strict=True)),
            "context": problem.context,
            "images": MARK * len(problem.pictures),
            "subject": problem.subject,
            "first": first,
            "explain": explain,
        }
        return self._template.filled(variables)


def _worked_answer(example: Problem, explain: bool) -> str:
    if not example.options:
        return example.references[0]
    reason = f"\nExplanation: {example.references[0]}" if explain and example.references else ""
    return f"{CUE} {LETTERS[example.key]}{reason}"
