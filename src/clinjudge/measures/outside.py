"""A user's own measure is wrapped here, so that it scores alike with its code and from its stored record."""

from collections.abc import Sequence
from dataclasses import fields
from functools import cached_property
from typing import Self

from pydantic import TypeAdapter, ValidationError

from clinjudge.core.case import Case
from clinjudge.core.errors import ClinjudgeError, raise_problems
from clinjudge.core.extensions import (
    MEASURES,
    checked_name,
    failure_of,
    if_valid,
    installed,
    load_plugin,
    valid_unjudged,
)
from clinjudge.core.items import Finding, Group, Item, Measured
from clinjudge.core.judge import Judge
from clinjudge.core.measure import Measure, critical_share
from clinjudge.core.options import one_or_more
from clinjudge.core.questions import Question, Scale, Unjudged
from clinjudge.core.records import NoteRecord, VerdictRecord
from clinjudge.core.shares import EMPTY_NOTES, Share
from clinjudge.core.summary import OutsideRecord, ShareRecord

_QUESTION = TypeAdapter(Question)
_OPEN_TO_USERS = {*OutsideRecord.model_fields, "name", "version", "by_points", "tags", "questions", "items"}


class OutsideMeasure(Measure):
    other_setup = "the measure's code differs"

    def __init__(self, name: str, record: OutsideRecord, inner: Measure | None = None) -> None:
        self.name, self.record, self._inner = name, record, inner
        self.title, self.meaning, self.failure = record.title, record.meaning, record.failure
        self.priority = record.priority
        own = (Share(**share.model_dump(include=set(ShareRecord.model_fields))) for share in record.further)
        self.further = (critical_share(self.title or name, "Its critical questions passed"), *own, EMPTY_NOTES)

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
        name = checked_name(given, "items")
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

    @cached_property
    def setup(self) -> str | None:
        """Take the fingerprint once, so that it is of the code that ran, even if a file is edited meanwhile."""
        return self._inner.fingerprint if self._inner else None

    def questions(self, case: Case) -> list[Question]:
        assert self._inner
        return [self._checked(question) for question in one_or_more(self._inner.questions(case))]

    async def items(self, case: Case, judge: Judge) -> Measured:
        assert self._inner
        by_code = type(self._inner).items is not Measure.items
        try:
            found = await (self._inner.items(case, judge) if by_code else super().items(case, judge))
            if isinstance(found, Unjudged):
                return valid_unjudged(found)
            return [self._checked_item(item, case) for item in one_or_more(found)]
        except Exception as error:
            return Unjudged(failure_of(error))

    def finds_empty(self, note: NoteRecord, records: Sequence[VerdictRecord]) -> bool:
        """Where the items come from the note itself, an empty one has none to fail, and must still count against it."""
        has_nothing = not records and self.name not in note.errors
        return has_nothing and not Case("", "", note.note, note.transcript, note.reference).sentences

    def outcome(self, record: VerdictRecord) -> Finding:
        found = super().outcome(record)
        group = Group(105 - round(self.priority), self.heading)
        return found._replace(group=min(group, found.group)) if self.priority > Measure.priority else found

    def _checked_item(self, item: object, case: Case) -> Item:
        assert self._inner
        if not isinstance(item, Item):
            raise ClinjudgeError(f"The measure '{self.name}': 'items' must return a list of Item, or one Unjudged.")
        texts = {"note": case.text, "transcript": case.source, "reference": case.reference, "context": case.context}
        question = self._checked(item.question)
        answer = if_valid(question, item.answer, lambda own: texts.get(own.source, "")[own.start : own.end] == own.text)
        # A text that says nothing must not earn a score, whatever the code made of it.
        answer = answer if case.sentences else question.of_an_empty_text()
        return Item(question, answer, item.judge, section=question.section, weighted=self._inner.by_points)

    def _checked(self, given: object) -> Question:
        """Errors name a question's field and never its text, which may be about a patient."""
        assert self._inner
        opening = f"The measure '{self.name}' has a question"
        if not isinstance(given, Question):
            raise ClinjudgeError(f"{opening} of the type {type(given).__name__}. Return a list of Question(...).")
        try:
            question = _QUESTION.validate_python({own.name: getattr(given, own.name) for own in fields(given)})
        except ValidationError as error:
            [problem, *_] = error.errors()
            raise ClinjudgeError(f"{opening} whose '{problem['loc'][0]}' is wrong: {problem['msg']}.") from None
        scale = question.answers if isinstance(question.answers, Scale) else None
        offered = ["yes"] if scale or question.worths else [own.value for own in question.answers]  # type: ignore[union-attr]
        if not self._inner.by_points and (question.points != 1 or scale or question.worths):
            raise ClinjudgeError(f"{opening} with points or a scale. Set by_points = True.")
        if scale and scale.low >= scale.high:
            raise ClinjudgeError(f"{opening} whose scale does not rise. Give Scale(low, high).")
        if question.expected not in offered:
            raise ClinjudgeError(f"{opening} whose expected answer is not offered. Give one of: {', '.join(offered)}.")
        if set(question.tags) - set(self._inner.tags):
            raise ClinjudgeError(f"{opening} with a tag that its class does not list. Add it to 'tags'.")
        return question
