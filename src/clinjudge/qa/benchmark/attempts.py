"""A system's response is read here, and made into a case for the measures."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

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
    """One system's go at one question."""

    problem: Problem
    system: str
    method: str
    responded: Responded
    reshuffled: Sequence[tuple[Problem, Responded]] = ()
    choice: Choice = field(default=Choice(None))

    @property
    def text(self) -> str:
        return self.responded.text if isinstance(self.responded, Response) else ""

    def case(self) -> KeyedAnswer:
        problem, option = self.problem, self.choice.option
        right = (
            [f"The right answer is {LETTERS[problem.key]}. {problem.options[problem.key]}"] if problem.options else []
        )
        is_right = option == problem.key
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
            key=LETTERS[problem.key],
            references=problem.references,
            failure=self.responded if isinstance(self.responded, Unjudged) else None,
            is_cut_off=isinstance(self.responded, Response) and self.responded.cut_off,
            choice=None if option is None else LETTERS[option],
            rule=self.choice.rule,
            probabilities=self.probabilities,
            every_choice=self._every_choice(),
            words=explanation_in(self) if is_right else "" if problem.options else short_answer(self.text),
        )

    def _every_choice(self) -> list[str | None] | Unjudged:
        if failure := next((own for _, own in self.reshuffled if isinstance(own, Unjudged)), None):
            return failure
        choices = [
            (self.problem, self.choice),
            *((problem, choice_of(problem, own)) for problem, own in self.reshuffled),
        ]
        return [None if own.option is None else problem.options[own.option] for problem, own in choices]

    @property
    def probabilities(self) -> dict[str, float]:
        """Over the options alone."""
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


def explanation_in(attempt: Attempt) -> str:
    """The reply, without the line that only names its option."""
    text = without_thinking(attempt.text).strip()
    if (label := _EXPLANATION_LABEL.search(text)) and text[label.end() :].strip():
        text = text[label.end() :]
    chosen = [f"{LETTERS[at]} {attempt.problem.options[at]}" for at in [attempt.choice.option] if at is not None]
    bare = {normalised(part) for whole in chosen for part in (whole, whole[:1], whole[2:])}
    return "\n".join(line for line in text.split("\n") if normalised(short_answer(line)) not in bare).strip()
