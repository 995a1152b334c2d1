"""A rater reviews the judge, an item at a time. Its verdict is given out only once the rater has answered."""

from dataclasses import dataclass

from clinjudge.app.ratings.study import DOUBTFUL, RANDOM, Study
from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.items import Origin
from clinjudge.core.measure import Measure
from clinjudge.core.records import JudgedNote, VerdictRecord
from clinjudge.results.passed_over import passed_over
from clinjudge.results.ratings import Rating
from clinjudge.rubrics.answers import number_text


@dataclass(frozen=True)
class JudgeAnswer:
    verdict: str
    agrees: bool
    explanation: str
    evidence: dict[str, list[tuple[int, int]]]
    """These are the quoted spans, by source."""


@dataclass(frozen=True)
class ReviewCase:
    item: str
    is_a_fact: bool
    """A fact is checked against the transcript. Any other item is asked of the note."""
    span: tuple[int, int] | None
    texts: dict[str, str]
    passed_over: list[tuple[int, int]]
    """These spans of the note hold no claim."""
    choices: list[str]
    answer: str | None
    judge: JudgeAnswer | None


class Review:
    def __init__(self, study: Study, rater: str, queue: str, measure: str) -> None:
        self._study, self._rater, self._queue, self._items = study, rater, queue, study.queues[queue, measure]
        self._measure = study.measures[measure]
        history = study.store.history(rater, RANDOM, DOUBTFUL)
        self._given = {answer.subject: answer.value for answer in history}
        self._shown: dict[int, JudgedNote] = {}
        drawn = {answer.subject for answer in history if answer.task == RANDOM}
        counted = drawn if queue == RANDOM else self._given
        self.done = [item.item_id in counted for item in self._items]

    def case(self, number: int) -> ReviewCase:
        judged, record = self._load(number)
        given = self._given.get(record.item_id)
        if given is not None and not self.done[number] and all(self.done[:number]):
            # The rater has seen this verdict among the doubtful ones, so the answer given there stands. It waits for
            # its turn, or leafing through the queue would add only doubtful items to the sample.
            self.answer(number, given)
        texts = {name: getattr(judged.note, name) for name in ("note", "transcript", "context", "reference")}
        rules = (own.item for own in judged.verdicts if own.origin == Origin.RULE and self._measure.is_one_grade)
        texts["rules"], is_a_fact = "\n".join(rules), self._measure.checks_claims
        # For any other item, the place in the note is where a fault was found.
        span = record.note_span if is_a_fact else None
        no_claims = [(start, end) for start, end, _ in passed_over(judged, self._study.measures)] if is_a_fact else []
        judge = None if given is None else _judge_answer(record, given)
        return ReviewCase(record.item, is_a_fact, span, texts, no_claims, _choices(self._measure, record), given, judge)

    def answer(self, number: int, value: str) -> None:
        _, record = self._load(number)
        if value not in _choices(self._measure, record):
            raise ClinjudgeError("That is not one of this item's answers. Choose another.")
        self._study.store.add(
            Rating(self._rater, self._queue, record.item_id, record.item, record.id, record.system, value)
        )

    def _load(self, number: int) -> tuple[JudgedNote, VerdictRecord]:
        """Load an item once, so that an answer is about what was shown, even if the run is scored again."""
        item = self._items[number]
        if number not in self._shown:
            self._shown[number] = self._study.load(item.position)
        judged = self._shown[number]
        return judged, next(record for record in judged.verdicts if record.item_id == item.item_id)


def _choices(measure: Measure, record: VerdictRecord) -> list[str]:
    if record.scale:
        return [str(number) for number in range(record.scale[0], record.scale[1] + 1)]
    return list(record.options or (("yes", "unclear", "no") if measure.checks_claims else ("yes", "no")))


def _judge_answer(record: VerdictRecord, given: str) -> JudgeAnswer:
    verdict = record.verdict if isinstance(record.verdict, str) else number_text(round(record.verdict or 0, 2))
    evidence: dict[str, list[tuple[int, int]]] = {}
    for quote in record.evidence:
        evidence.setdefault(quote.source, []).append((quote.start, quote.end))
    return JudgeAnswer(verdict, verdict == given, record.explanation or "", evidence)
