"""A user's own measure is wrapped here, so that it scores alike with its code and from its stored record."""

from dataclasses import replace
from typing import Self

from pydantic import ValidationError

from clinjudge.core.case import Case
from clinjudge.core.errors import ClinjudgeError, raise_problems
from clinjudge.core.extensions import MEASURES, failure_of, if_valid, installed, load_plugin, name_of
from clinjudge.core.items import Item, Measured, Origin
from clinjudge.core.judge import Judge
from clinjudge.core.measure import Measure, critical_share
from clinjudge.core.questions import Question, Scale, Unjudged
from clinjudge.core.shares import Share
from clinjudge.core.summary import OutsideRecord, ShareRecord

_OPEN_TO_USERS = {*OutsideRecord.model_fields, "name", "version", "by_points", "questions", "items"}


class OutsideMeasure(Measure):
    other_setup = "the measure's code differs"

    def __init__(self, name: str, record: OutsideRecord, inner: Measure | None = None) -> None:
        self.name, self.record, self._inner = name, record, inner
        self.title, self.meaning, self.failure = record.title, record.meaning, record.failure
        self.severity = record.severity
        own = (Share(**share.model_dump(include=set(ShareRecord.model_fields))) for share in record.further)
        self.further = (critical_share(self.title or name, "Its critical questions passed"), *own)

    @classmethod
    def of(cls, given: object) -> Self:
        """Check a user's measure, which is an instance or the name of an installed one."""
        if isinstance(given, str):
            if given not in (offered := installed(MEASURES)):
                fix = f"Choose from: {', '.join(offered)}" if offered else "Install the package that offers it"
                raise ClinjudgeError(f"--measure {given}: no installed measure has this name. {fix}.")
            given = load_plugin(MEASURES, given, Measure)
        if not isinstance(given, Measure):
            raise ClinjudgeError("'measures' takes instances of clinjudge.Measure, as in measures=[MyMeasure()].")
        name = name_of(given)
        own = {member for kind in type(given).__mro__ if kind not in Measure.__mro__ for member in vars(kind)}
        if closed := sorted(m for m in own & set(dir(Measure)) - _OPEN_TO_USERS if not m.startswith("_")):
            raise ClinjudgeError(f"The measure '{name}' has a member '{closed[0]}', which is clinjudge's. Rename it.")
        if not {"questions", "items"} & own:
            raise ClinjudgeError(f"The measure '{name}' asks nothing. Give it a method 'questions' or 'items'.")
        try:
            described = {member: getattr(given, member) for member in OutsideRecord.model_fields}
            record = OutsideRecord.model_validate(described, from_attributes=True)
        except ValidationError as error:
            raise_problems(
                [f"The measure '{name}', {'.'.join(map(str, p['loc']))}: {p['msg']}." for p in error.errors()]
            )
            raise
        return cls(name, record, given)

    @property
    def setup(self) -> str | None:
        return self._inner.fingerprint if self._inner else None

    async def items(self, case: Case, judge: Judge) -> Measured:
        assert self._inner
        try:
            if isinstance(found := await self._inner.items(case, judge), Unjudged):
                return found
            items = list(found)
            if unusable := next(
                filter(None, (_unusable(item.question, self._inner.by_points) for item in items)), None
            ):
                raise ClinjudgeError(f"The measure '{self.name}' has a question {unusable}.")
            return [replace(_checked(item, case), weighted=self._inner.by_points) for item in items]
        except Exception as error:
            return Unjudged(failure_of(error))


def _checked(item: Item, case: Case) -> Item:
    """A text that says nothing must not earn a score, whatever the code made of it."""
    texts = {"note": case.text, "transcript": case.source, "reference": case.reference, "context": case.context}
    answer = if_valid(item.question, item.answer, lambda own: texts[own.source][own.start : own.end] == own.text)
    answer = answer if case.sentences else item.question.of_an_empty_text()
    return replace(item, answer=answer, origin=Origin.MEASURE)


def _unusable(question: Question, by_points: bool) -> str | None:
    if not by_points and (question.points != 1 or question.worths or isinstance(question.answers, Scale)):
        return "with points or a scale. Set by_points = True"
    if isinstance(scale := question.answers, Scale):
        return None if scale.low < scale.high else "whose scale does not rise. Give Scale(low, high)"
    if question.expected not in [option.value for option in scale] and not question.worths:
        return "whose expected answer is not offered. Give 'yes' or 'no'"
    return None
