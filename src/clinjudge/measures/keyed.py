"""These measures mark an answer against its key."""

import textwrap
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar

from clinjudge.core.case import Case
from clinjudge.core.items import CODE, Finding, Group, Item, Measured, Origin
from clinjudge.core.judge import Judge
from clinjudge.core.measure import Measure
from clinjudge.core.questions import Answer, Brief, Question, Unjudged, Verdict
from clinjudge.core.records import VerdictRecord
from clinjudge.judge.llm.rendering import inert
from clinjudge.measures.cases import KeyedAnswer
from clinjudge.measures.open_answers import answer_sentences
from clinjudge.measures.rubric import RubricMeasure, criterion_item, criterion_question
from clinjudge.rubrics.reading import builtin_rubric
from clinjudge.text.segment import Segment
from clinjudge.text.words import normalised

NO_ANSWER = "no answer"
_QUOTED_CHARACTERS = 300
_GRADE_QUESTION = "Against the key, which grade do the answer and its explanation earn?"
_WRONG = Group(80, "Wrong or missing answers")


class _Keyed(Measure, ABC):
    noun = "answer"
    asks_a_judge = False

    async def items(self, case: Case, judge: Judge) -> Measured:
        assert isinstance(case, KeyedAnswer)
        question = Question(case.question, expected=self.expected(case))
        return [Item(question, case.failure or self.marked(case), origin=Origin.KEY)]

    def expected(self, case: KeyedAnswer) -> str:
        return "yes"

    @abstractmethod
    def marked(self, case: KeyedAnswer) -> Answer: ...

    def outcome(self, record: VerdictRecord) -> Finding:
        if record.passed:
            return Finding("Right", "good")
        if record.verdict == NO_ANSWER:
            return Finding("No answer", "bad", 45, _WRONG)
        return Finding("Wrong", "bad", 50, _WRONG)


class Accuracy(_Keyed):
    name = "accuracy"
    meaning = "Questions answered rightly. A reply without an answer counts as wrong"
    command_figures: ClassVar[Mapping[str, bool]] = {
        "macro": False,
        "macro_interval": False,
        **dict.fromkeys(("unanswered", "calibration_error", "drop", "drop_interval"), True),
    }
    heading = "Accuracy"

    def expected(self, case: KeyedAnswer) -> str:
        return case.key

    def marked(self, case: KeyedAnswer) -> Answer:
        if case.choice is None:
            reason = "The reply was cut off before an answer." if case.is_cut_off else "The reply chooses no option."
            return Verdict(NO_ANSWER, reason, _key_evidence(case))
        shares = ", ".join(f"{letter} {share:.2f}" for letter, share in case.probabilities.items())
        basis = f"Probabilities: {shares}." if shares else f"It was read by the rule '{case.rule}'."
        chosen = f"It chose {case.choice}: {case.options[case.choice].rstrip('.')}."
        return Verdict(case.choice, f"{chosen} {basis}", _key_evidence(case))


class ShuffleConsistency(_Keyed):
    name = "shuffle_consistency"
    title = "same choice when shuffled"
    meaning = "Questions with the same choice in every order of the options"
    heading = "Shuffled options"

    def marked(self, case: KeyedAnswer) -> Answer:
        if isinstance(chosen := case.every_choice, Unjudged):
            return chosen
        if len(set(chosen)) == 1 and None not in chosen:
            return Verdict("yes", "It chose the same option in every order.")
        return Verdict("no", f"As the order changed, it chose: {'; '.join(text or NO_ANSWER for text in chosen)}.")

    def outcome(self, record: VerdictRecord) -> Finding:
        return Finding("Steady", "good") if record.passed else Finding("Swayed", "bad", self.priority)


class ExactMatch(_Keyed):
    name = "exact_match"
    title = "exact match"
    meaning = "Answers that equal the key, apart from case and punctuation"
    heading = "Exact match"

    def marked(self, case: KeyedAnswer) -> Answer:
        answer = case.words
        # Where the key is a mark such as "+", nothing is left of it to compare.
        matches = any((normalised(answer) or answer) == (normalised(right) or right) for right in case.references)
        said = f"It said: {textwrap.shorten(answer, _QUOTED_CHARACTERS)}" if answer else "The reply is empty."
        return Verdict("yes" if matches else "no" if answer else NO_ANSWER, said, _key_evidence(case))


class ExplanationGrade(RubricMeasure):
    """A judge grades the explanation of a right answer. Any other answer gets the lowest grade."""

    name = "explanation"
    title_for_raters = "Explanations"

    def __init__(self) -> None:
        super().__init__(self.name, builtin_rubric(self.name))

    async def items(self, case: Case, judge: Judge) -> Measured:
        assert isinstance(case, KeyedAnswer)
        criterion = self.criteria[0].model_copy(update={"question": _GRADE_QUESTION})
        question = criterion_question(criterion)
        if not case.words:
            reason = "It is not explained." if case.choice == case.key else "It is wrong."
            lowest = Verdict(question.of_an_empty_text().value, reason)
            return [criterion_item(criterion, case.failure or lowest, CODE, weighted=True)]
        known = f"The user asks: {inert(case.source)}\nThe key, and any explanations of it: {inert(case.reference)}"
        [grade] = await judge.answer(Brief("answer", answer_sentences(case.text), [question], background=known))
        return [criterion_item(criterion, grade, judge.name, weighted=True)]


def _key_evidence(case: Case) -> tuple[Segment, ...]:
    right = case.reference.partition("\n\n")[0]
    return (Segment("reference", 0, len(right), right),)
