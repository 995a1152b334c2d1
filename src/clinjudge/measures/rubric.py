"""A rubric is a measure that asks the same questions of every note. Style is one."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import ClassVar

from clinjudge.core.case import Case, Notice
from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.items import CODE, Item, Measured, Origin
from clinjudge.core.judge import Judge
from clinjudge.core.measure import Measure, ask, critical_share
from clinjudge.core.questions import NOT_APPLICABLE, YES_NO, Answer, Option, Question, Scale, Unjudged, Verdict
from clinjudge.judge.embedded.statements import can_look_up
from clinjudge.judge.llm.rendering import option_labels
from clinjudge.measures.checks import CHECKS
from clinjudge.rubrics.rubric import STYLE, Criterion, Rubric
from clinjudge.text.headings import known_section
from clinjudge.text.segment import Segment

_MOST_PLACES_SHOWN = 20
_CONDITION = ("This is a condition. Answer Yes if it holds in this case.",)


class RubricMeasure(Measure):
    meaning = "The share of the rubric's points that the notes earn"
    is_scored_by_question: ClassVar[bool] = True

    def __init__(self, name: str, rubric: Rubric | None = None) -> None:
        """A finished run is read without its rubric."""
        self.name, self._rubric = name, rubric
        self.criteria = rubric.criteria if rubric else ()
        self._asked = list(map(_questions, self.criteria))
        self.further = (critical_share(name, "Its critical questions passed"),) * self.is_scored_by_question

    @property
    def setup(self) -> str | None:
        return self._rubric.digest if self._rubric else None

    def questions(self, case: Case) -> list[Question]:
        return [question for asked in self._asked for question in asked]

    async def items(self, case: Case, judge: Judge) -> Measured:
        weighted = any(criterion.points != 1 or criterion.kind != "yes/no" for criterion in self.criteria)
        if not case.sentences:
            items = [criterion_item(c, criterion_question(c).of_an_empty_text(), CODE) for c in self.criteria]
        else:
            answers = iter(await ask(case, judge, self.questions(case)))
            items = [
                _item(case, c, [next(answers) for _ in asked], judge.name)
                for c, asked in zip(self.criteria, self._asked, strict=True)
            ]
        return [replace(item, weighted=weighted) for item in items]

    def check(self, cases: Sequence[Case]) -> Iterable[Notice]:
        for seen, text in (("transcript", "source"), ("reference", "reference")):
            lacking = [case for case in cases if not getattr(case, text)]
            if lacking and any(seen in criterion.sees for criterion in self.criteria):
                cause = (
                    f"without a {seen}, and the rubric '{self.name}' shows it to the judge. "
                    f"Add a '{seen}' column, fill it in, or change the rubric's 'judge sees'."
                )
                raise ClinjudgeError(Notice(cause, lacking).words(with_ids=True))
        return ()


class Style(RubricMeasure):
    meaning = "Questions on writing that the notes pass"
    is_scored_by_question = False
    title_for_raters = "Writing"

    def __init__(self, rubric: Rubric | None = None) -> None:
        super().__init__(STYLE, rubric)


def needs_an_llm(criterion: Criterion) -> bool:
    return any(question.needs_llm for question in _questions(criterion))


def criterion_item(criterion: Criterion, answer: Answer, judge: str, *, weighted: bool = False) -> Item:
    section = known_section(criterion.section) or criterion.section or None
    return Item(criterion_question(criterion), answer, judge, Origin.RUBRIC, section, weighted=weighted)


def criterion_question(criterion: Criterion) -> Question:
    section = known_section(criterion.section)
    guidance = [
        *([f"Look in the note's section '{section}', or wherever it puts such things."] if section else []),
        *(f"{number} means: {meaning}" for number, meaning in criterion.scale.items() if meaning),
        *(f"Example, where the answer is {example.answer}: {example.text}" for example in criterion.examples),
    ]
    answers = Scale(min(criterion.scale), max(criterion.scale)) if criterion.scale else _options(criterion) or YES_NO
    counting = criterion.expected, criterion.importance, criterion.points, criterion.tags
    return Question(criterion.question, answers, *counting, section, criterion.sees, tuple(guidance))


def _options(criterion: Criterion) -> tuple[Option, ...]:
    named = {label: option_labels(label) for label in criterion.options}
    by_head = len({head.casefold() for _, head in named.values()}) == len(named)
    return tuple(
        Option(label, (head, whole) if by_head else (whole,), criterion.options[label])
        for label, (whole, head) in named.items()
    )


def _questions(criterion: Criterion) -> list[Question]:
    """Return any condition, and then the question. One request for both costs less than waiting for the first."""
    asked = [Question(criterion.applies_when, sees=criterion.sees, guidance=_CONDITION)] * bool(criterion.applies_when)
    asked += [criterion_question(criterion)] * (not criterion.check)
    return asked if all(map(can_look_up, asked)) else [replace(question, needs_llm=True) for question in asked]


def _item(case: Case, criterion: Criterion, answers: Sequence[Answer], judge: str) -> Item:
    if criterion.applies_when:
        if isinstance(condition := answers[0], Unjudged):
            return criterion_item(criterion, condition, judge)
        if condition.value != "yes" and not condition.tie:
            reason = f"Its condition does not hold. {condition.explanation}"
            return criterion_item(criterion, Verdict(NOT_APPLICABLE, reason, condition.evidence), judge)
    if not criterion.check:
        return criterion_item(criterion, answers[-1], judge)
    found = list(CHECKS[criterion.check](case.text))
    evidence = tuple(Segment("note", *span, case.text[slice(*span)]) for span, _ in found[:_MOST_PLACES_SHOWN])
    reasons = " ".join(dict.fromkeys(reason for _, reason in found))
    verdict = Verdict("yes" if found else "no", reasons or "None was found.", evidence)
    return replace(criterion_item(criterion, verdict, CODE), span=found[0][0] if found else None)
