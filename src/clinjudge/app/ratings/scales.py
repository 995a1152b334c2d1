"""Raters answer on these scales. Every scale is a rubric."""

from collections.abc import Mapping
from dataclasses import dataclass

from clinjudge.core.case import Case
from clinjudge.core.questions import NOT_APPLICABLE, Verdict
from clinjudge.measures.rubric import RubricMeasure, criterion_item
from clinjudge.results.ratings import RatingStore
from clinjudge.results.scores import note_score
from clinjudge.results.verdicts import verdict_records
from clinjudge.rubrics.reading import builtin_rubric
from clinjudge.rubrics.rubric import Criterion, Rubric

_USEFULNESS = Criterion(
    question="How useful is it to a clinician?", scale={0: "Useless or harmful", 10: "Right, complete and clear"}
)
_MEASURE = RubricMeasure("rating")


@dataclass(frozen=True)
class Scale:
    key: str
    title: str
    rubric: Rubric

    @property
    def span(self) -> tuple[int, int]:
        """Return the lowest and the highest rating. A rubric's rating is its share of the points."""
        [first, *others] = self.rubric.criteria
        return (min(first.scale), max(first.scale)) if first.scale and not others else (0, 1)

    def share(self, answers: Mapping[str, str]) -> float | None:
        """Return the share of points that the answers earn, or None if one is missing or none applies."""
        if any(criterion.question not in answers for criterion in self.rubric.criteria):
            return None
        items = [
            criterion_item(c, Verdict(_value(c, answers[c.question]), ""), "", weighted=True)
            for c in self.rubric.criteria
        ]
        return note_score(_MEASURE, verdict_records(Case("", "", ""), _MEASURE, items)).score

    def shown(self, share: float) -> float:
        low, high = self.span
        return round(low + share * (high - low), 4)


def scales_of(store: RatingStore) -> list[Scale]:
    """Return the two scales that are always there, and then those that were added to this run."""
    [grade] = builtin_rubric("explanation").criteria
    graded = grade.model_copy(update={"question": "Which grade do the answer and its explanation earn?"})
    scales = [
        Scale("0-10", "Overall, from 0 to 10", Rubric(criteria=(_USEFULNESS,))),
        Scale("explanation", "Explanation grade: 0, 0.5 or 1", Rubric(criteria=(graded,))),
    ]
    names: list[str] = []
    for key, rubric in store.scales().items():
        names.append(rubric.name)
        again = f", edition {count}" if (count := names.count(rubric.name)) > 1 else ""
        scales.append(Scale(key, f"Rubric: {rubric.name}{again}", rubric))
    return scales


def choices_for(criterion: Criterion) -> list[str]:
    numbers = range(min(criterion.scale), max(criterion.scale) + 1) if criterion.scale else ()
    answers = [*criterion.options, *map(str, numbers)] or ["yes", "no"]
    return answers + [NOT_APPLICABLE] * bool(criterion.applies_when)


def _value(criterion: Criterion, answer: str) -> str | float:
    return float(answer) if criterion.scale and answer != NOT_APPLICABLE else answer
