"""A system's response is read here, and made into a case for the measures."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from clinjudge.core.questions import Unjudged
from clinjudge.measures.cases import KeyedAnswer
from clinjudge.measures.keyed import Accuracy, ShuffleConsistency
from clinjudge.qa.extraction.choice import Choice, extract_choice
from clinjudge.qa.questions.bare_responses import bare_choice
from clinjudge.qa.questions.problems import LETTERS, Problem
from clinjudge.qa.systems.responders import LOGITS, Responded, Response
from clinjudge.text.thinking import without_thinking
from clinjudge.text.words import normalised

_ANSWER_LABEL = re.compile(
    r"^\W{0,4}(?:(?:the )?(?:final |correct )?answer(?: is\b|\W{0,2}[:：])|答案[是为]?)[\s:：*]*", re.I
)
_EXPLANATION_LABEL = re.compile(r"(?:^|(?<=\s))\W{0,3}(?:explanation|rationale|解析)\W{0,2}[:：][\s*]*", re.I)


@dataclass(frozen=True)
class Attempt:
    """An attempt is one system's response to one question."""

    problem: Problem
    system: str
    method: str
    responded: Responded
    reshuffled: Sequence[tuple[Problem, Responded]] = ()
    """These are the same question with its options in other orders, and the responses to it."""

    @cached_property
    def choice(self) -> Choice:
        return choice_of(self.problem, self.responded)

    @property
    def is_right(self) -> bool:
        return self.choice.option == self.problem.key

    @property
    def letter(self) -> str | None:
        return None if self.choice.option is None else LETTERS[self.choice.option]

    @property
    def text(self) -> str:
        return self.responded.text if isinstance(self.responded, Response) else ""

    def case(self) -> KeyedAnswer:
        problem, key = self.problem, LETTERS[self.problem.key]
        right = [f"The right answer is {key}. {problem.options[problem.key]}"] if problem.options else []
        return KeyedAnswer(
            problem.id,
            self.system,
            self.text,
            problem.shown,
            "\n\n".join([*right, *problem.references]),
            columns=problem.columns,
            place=problem.place,
            images=tuple(str(picture.path) for picture in problem.pictures),
            only=(Accuracy.name, ShuffleConsistency.name) * (self.method == LOGITS),  # logits have no words to score
            question=problem.question,
            options=dict(zip(problem.letters, problem.options, strict=True)),
            key=key,
            references=problem.references,
            failure=self.responded if isinstance(self.responded, Unjudged) else None,
            is_cut_off=isinstance(self.responded, Response) and self.responded.cut_off,
            choice=self.letter,
            rule=self.choice.rule,
            probabilities=self.probabilities,
            every_choice=self._every_choice(),
            words=self._explanation() if self.is_right else "" if problem.options else short_answer(self.text),
        )

    def _every_choice(self) -> list[str | None] | Unjudged:
        if failure := next((own for _, own in self.reshuffled if isinstance(own, Unjudged)), None):
            return failure
        choices = [(self.problem, self.choice), *((p, choice_of(p, own)) for p, own in self.reshuffled)]
        return [None if own.option is None else problem.options[own.option] for problem, own in choices]

    def _explanation(self) -> str:
        """Return a right reply without the line that only names its option."""
        text = without_thinking(self.text).strip()
        if (label := _EXPLANATION_LABEL.search(text)) and text[label.end() :].strip():
            text = text[label.end() :]
        letter, option = LETTERS[self.problem.key], self.problem.options[self.problem.key]
        bare = set(map(normalised, (letter, option, f"{letter} {option}")))
        return "\n".join(line for line in text.split("\n") if normalised(short_answer(line)) not in bare).strip()

    @property
    def probabilities(self) -> dict[str, float]:
        """Return each option's probability, as a share of all the options' together."""
        logs = self.responded.log_probabilities if isinstance(self.responded, Response) else ()
        weights = [math.exp(value - max(logs)) for value in logs]
        return {letter: round(weight / sum(weights), 6) for letter, weight in zip(LETTERS, weights, strict=False)}


def choice_of(problem: Problem, responded: Responded) -> Choice:
    if isinstance(responded, Unjudged) or not problem.options:
        return Choice(None)
    if responded.log_probabilities:
        return Choice(LETTERS.index(responded.text), LOGITS)
    return bare_choice(problem, responded.text) or extract_choice(
        responded.text, problem.options, problem.question, cut_off=responded.cut_off
    )


def short_answer(text: str) -> str:
    return _ANSWER_LABEL.sub("", without_thinking(text).strip()).strip()
