"""Marks one response against its key."""

import math
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

from clinjudge.core.items import ACCURACY, AVERAGE, CODE, CONSISTENCY, EXACT_MATCH, KEY, NO_ANSWER, Item, Measured
from clinjudge.core.questions import Answer, Brief, Judge, Unjudged, Verdict
from clinjudge.judge.llm.rendering import inert
from clinjudge.measures.open_answers import answer_sentences
from clinjudge.measures.rubric import criterion_item, criterion_question, worst_answer
from clinjudge.measures.text_metrics import TextMetrics, metric_items
from clinjudge.models.store import ReplyStore
from clinjudge.notes.reading import Note
from clinjudge.qa.extraction.choice import Choice, extract_choice
from clinjudge.qa.questions.bare_responses import bare_choice
from clinjudge.qa.questions.problems import LETTERS, Problem
from clinjudge.qa.systems.responders import LOGITS, Responded, Response
from clinjudge.rubrics.rubric import Criterion, Rubric
from clinjudge.text.segment import Segment
from clinjudge.text.thinking import without_thinking
from clinjudge.text.words import normalised

_QUOTED_CHARACTERS = 300
_GRADE_QUESTION = "Against the key, which grade do the answer and its explanation earn?"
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
    def note(self) -> Note:
        return self.problem.as_note(self.system, self.responded.text if isinstance(self.responded, Response) else "")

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
    text = without_thinking(attempt.note.text).strip()
    if (label := _EXPLANATION_LABEL.search(text)) and text[label.end() :].strip():
        text = text[label.end() :]
    chosen = [f"{LETTERS[at]} {attempt.problem.options[at]}" for at in [attempt.choice.option] if at is not None]
    bare = {normalised(part) for whole in chosen for part in (whole, whole[:1], whole[2:])}
    return "\n".join(line for line in text.split("\n") if normalised(short_answer(line)) not in bare).strip()


@dataclass(frozen=True)
class Marker:
    measures: Sequence[str]
    metrics: TextMetrics
    grading: Rubric | None
    store: ReplyStore

    async def mark(self, attempt: Attempt, judge: Judge) -> dict[str, Measured]:
        problem = attempt.problem
        if not problem.options:
            return await self._short(attempt)
        found: dict[str, Measured] = {ACCURACY: [_keyed(attempt, _accuracy(attempt), LETTERS[problem.key])]}
        if CONSISTENCY in self.measures:
            found[CONSISTENCY] = [Item(problem.question, _consistency(attempt), KEY, CODE)]
        if attempt.method != LOGITS:
            found |= await self._explained(attempt, judge)
        return found

    async def _short(self, attempt: Attempt) -> dict[str, Measured]:
        references, answer = attempt.problem.references, short_answer(attempt.note.text)
        if isinstance(why := attempt.responded, Unjudged):
            return {EXACT_MATCH: [_keyed(attempt, why)], **metric_items(dict.fromkeys(self.metrics.names, why))}
        # Where the key is a mark such as "+", nothing is left of it to compare.
        matches = any((normalised(answer) or answer) == (normalised(right) or right) for right in references)
        said = f"It said: {textwrap.shorten(answer, _QUOTED_CHARACTERS)}" if answer else "The reply is empty."
        verdict = Verdict("yes" if matches else "no" if answer else NO_ANSWER, said, _key_evidence(attempt))
        return {
            EXACT_MATCH: [_keyed(attempt, verdict)],
            **metric_items(await self.metrics.measure(answer, references, self.store)),
        }

    async def _explained(self, attempt: Attempt, judge: Judge) -> dict[str, Measured]:
        failure = attempt.responded if isinstance(attempt.responded, Unjudged) else None
        is_right = attempt.choice.option == attempt.problem.key
        explanation = explanation_in(attempt) if is_right else ""
        values = await self.metrics.measure(explanation, attempt.problem.references, self.store)
        if AVERAGE in self.measures:
            lacking = next((value for value in values.values() if isinstance(value, Unjudged)), None)
            numbers = (float(value.value) for value in values.values() if isinstance(value, Verdict))
            values[AVERAGE] = lacking or Verdict(round(fmean(numbers), 6), "")
        found = metric_items(dict.fromkeys(values, failure) if failure else values)
        if self.grading:
            criterion = self.grading.criteria[0].model_copy(update={"question": _GRADE_QUESTION})
            lowest = Verdict(worst_answer(criterion).value, "It is not explained." if is_right else "It is wrong.")
            grade = await _grade(attempt.note, criterion, judge) if explanation else failure or lowest
            by = judge.name if explanation else CODE
            found[self.grading.name] = [criterion_item(criterion, grade, by, weighted=True)]
        return found


async def _grade(note: Note, criterion: Criterion, judge: Judge) -> Answer:
    case = f"The user asks: {inert(note.transcript)}\nThe key, and any explanations of it: {inert(note.reference)}"
    brief = Brief("answer", answer_sentences(note.text), [criterion_question(criterion)], background=case)
    [grade] = await judge.answer(brief)
    return grade


def _keyed(attempt: Attempt, answer: Answer, expected: str = "yes") -> Item:
    return Item(attempt.problem.question, answer, KEY, CODE, expected)


def _key_evidence(attempt: Attempt) -> tuple[Segment, ...]:
    right = attempt.note.reference.partition("\n\n")[0]
    return (Segment("reference", 0, len(right), right),)


def _accuracy(attempt: Attempt) -> Answer:
    if isinstance(attempt.responded, Unjudged):
        return attempt.responded
    if (option := attempt.choice.option) is None:
        reason = (
            "The reply was cut off before an answer." if attempt.responded.cut_off else "The reply chooses no option."
        )
        return Verdict(NO_ANSWER, reason, _key_evidence(attempt))
    shares = ", ".join(f"{letter} {share:.2f}" for letter, share in attempt.probabilities.items())
    grounds = f"Probabilities: {shares}." if shares else f"It was read by the rule '{attempt.choice.rule}'."
    chosen = f"It chose {LETTERS[option]}: {attempt.problem.options[option].rstrip('.')}."
    return Verdict(LETTERS[option], f"{chosen} {grounds}", _key_evidence(attempt))


def _consistency(attempt: Attempt) -> Answer:
    chosen = []
    for problem, responded in ((attempt.problem, attempt.responded), *attempt.reshuffled):
        if isinstance(responded, Unjudged):
            return responded
        option = choice_of(problem, responded).option
        chosen.append(None if option is None else problem.options[option])
    if len(set(chosen)) == 1 and None not in chosen:
        return Verdict("yes", "It chose the same option in every order.")
    return Verdict("no", f"As the order changed, it chose: {'; '.join(text or NO_ANSWER for text in chosen)}.")
