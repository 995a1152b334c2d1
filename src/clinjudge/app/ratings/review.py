"""A rater reviews the judge, an item at a time. Its verdict is given out only once the rater has answered."""

from dataclasses import dataclass
from typing import get_args

from clinjudge.app.ratings.study import DOUBTFUL, IMAGE_PIXELS, RANDOM, SEVERITY, Study
from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.items import Origin
from clinjudge.core.measure import Measure
from clinjudge.core.questions import Severity
from clinjudge.core.records import JudgedNote, NoteRecord, VerdictRecord
from clinjudge.judge.wording import closest_segment
from clinjudge.report.page.view import EncounterView, Quote, ViewItem, sources_of, view_items
from clinjudge.results.passed_over import passed_over
from clinjudge.results.ratings import Rating
from clinjudge.rubrics.answers import number_text
from clinjudge.text.note.parsing import parse_note
from clinjudge.text.transcripts import transcript_segments

SEVERITIES: tuple[str, ...] = get_args(Severity)
NO_FAULT = "none"


@dataclass(frozen=True)
class JudgeAnswer:
    verdict: str
    agrees: bool
    severity: str | None


@dataclass(frozen=True)
class ReviewCase:
    item_id: str
    item: str
    choices: list[str]
    answer: str | None
    asks_severity: bool
    severity: str | None
    judge: JudgeAnswer | None
    view: str
    """This holds the texts, and the judge's reason and evidence once the rater has answered."""


class Review:
    def __init__(self, study: Study, rater: str, queue: str, measure: str) -> None:
        self._study, self._rater, self._queue, self._items = study, rater, queue, study.queues[queue, measure]
        self._measure = study.measures[measure]
        history = study.store.history(rater, RANDOM, DOUBTFUL)
        self._given = {answer.subject: answer.value for answer in history}
        drawn = {answer.subject for answer in history if answer.task == RANDOM}
        counted = drawn if queue == RANDOM else self._given
        self.done = [item.item_id in counted for item in self._items]

    def case(self, number: int) -> ReviewCase:
        judged, record = self._study.load_item(self._items[number].item_id)
        given = self._given.get(record.item_id)
        if given is not None and not self.done[number] and all(self.done[:number]):
            # The rater has seen this verdict among the doubtful ones, so the answer given there stands. It waits for
            # its turn, or leafing through the queue would add only doubtful items to the sample.
            answer_item(self._study, self._rater, self._queue, record.item_id, given)
            self.done[number] = True
        verdict, has_failed = verdict_of(record), given not in (None, record.expected)
        return ReviewCase(
            record.item_id,
            record.item,
            _choices(self._measure, record),
            given,
            has_failed and self._measure.grades_harm,
            grades_of(self._study, self._rater).get(record.item_id),
            None if given is None else JudgeAnswer(verdict, verdict == given, record.severity),
            self._view(judged, record, is_answered=given is not None),
        )

    def _view(self, judged: JudgedNote, record: VerdictRecord, *, is_answered: bool) -> str:
        is_a_fact, measures, view = self._measure.checks_claims, self._study.measures, EncounterView(IMAGE_PIXELS)
        rules = (own.item for own in judged.verdicts if own.origin == Origin.RULE and self._measure.is_one_grade)
        view.add(
            sources_of(judged.note, with_reference=not is_a_fact) | {"rules": "\n".join(rules)},
            view_items(judged.note, [record], measures) if is_answered else [_to_check(judged.note, record, is_a_fact)],
            images=judged.note.images,
            unchecked=passed_over(judged, measures) if is_a_fact else [],
        )
        return view.as_json()


def answer_item(study: Study, rater: str, queue: str, item_id: str, value: str) -> None:
    _, record = study.load_item(item_id)
    if queue not in (RANDOM, DOUBTFUL) or value not in _choices(study.measures[record.measure], record):
        raise ClinjudgeError("That is not one of this item's answers. Choose another.")
    study.store.add(_rating(rater, queue, record, value))


def grade_item(study: Study, rater: str, item_id: str, severity: str) -> None:
    """Store how serious a rater finds a fault. That answers the item too, unless an earlier answer says the same."""
    _, record = study.load_item(item_id)
    if severity not in (*SEVERITIES, NO_FAULT) or not study.measures[record.measure].grades_harm:
        raise ClinjudgeError("That is not one of this item's answers. Choose another.")
    given = answers_of(study, rater).get(item_id)
    passes, entries = severity == NO_FAULT, [_rating(rater, SEVERITY, record, severity)]
    if given is None or (given == record.expected) != passes:
        entries.append(_rating(rater, DOUBTFUL, record, "yes" if passes == (record.expected == "yes") else "no"))
    study.store.add(*entries)


def answers_of(study: Study, rater: str) -> dict[str, str]:
    return {own.subject: own.value for own in study.store.history(rater, RANDOM, DOUBTFUL)}


def grades_of(study: Study, rater: str) -> dict[str, str]:
    return {own.subject: own.value for own in study.store.history(rater, SEVERITY)}


def verdict_of(record: VerdictRecord) -> str:
    return record.verdict if isinstance(record.verdict, str) else number_text(round(record.verdict or 0, 2))


def _to_check(note: NoteRecord, record: VerdictRecord, is_a_fact: bool) -> ViewItem:
    """Show a fact's own sentence, and a place to start reading. Nothing here may depend on the judge's answer."""
    texts = [transcript_segments(note.transcript), *([] if is_a_fact else [parse_note(note.note).claims])]
    closest = [closest_segment(record.item, segments) for segments in texts if record.origin != Origin.RUBRIC]
    quotes = [Quote(own.source, own.start, own.end) for own in closest if own]
    hint = (
        "The highlighted sentence shares the most words with this item. It is only a place to start."
        if quotes
        else "The judge's reason will show here."
    )
    return ViewItem("", "To check", "even", 0, record.item, record.note_span if is_a_fact else None, hint, quotes)


def _rating(rater: str, task: str, record: VerdictRecord, value: str) -> Rating:
    return Rating(rater, task, record.item_id, record.item, record.id, record.system, value)


def _choices(measure: Measure, record: VerdictRecord) -> list[str]:
    if record.scale:
        return [str(number) for number in range(record.scale[0], record.scale[1] + 1)]
    return list(record.options or (("yes", "unclear", "no") if measure.checks_claims else ("yes", "no")))
