"""What a measure finds in one note, and its stored form."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from clinjudge.core.hashing import digest
from clinjudge.core.questions import Answer, Unjudged, Verdict
from clinjudge.core.records import Evidence, Member, VerdictRecord
from clinjudge.core.summary import FORMAT
from clinjudge.notes.reading import Note
from clinjudge.rubrics.answers import NOT_APPLICABLE
from clinjudge.rubrics.rubric import Criterion
from clinjudge.text.sentences import Span

RECALL, VERACITY = "recall", "veracity"
OPEN, RULES, HEALTHBENCH = "open", "rules", "healthbench"
"""The measures of answers: the score from 1 to 10, the share of rules met, and HealthBench's share of points."""
ACCURACY, CONSISTENCY, EXACT_MATCH = "accuracy", "shuffle_consistency", "exact_match"
OF_ANSWERS = (OPEN, RULES, HEALTHBENCH, ACCURACY, CONSISTENCY, EXACT_MATCH)
METEOR, BERTSCORE, AVERAGE = "meteor", "bertscore", "avg"
METRICS = ("bleu", "rouge1", "rouge2", "rougeL", METEOR, BERTSCORE)
KEY, METRIC = "key", "metric"
"""The origins of an item that is marked against a key, and of a text metric's value."""
NO_ANSWER = "no answer"
DRAFTED_CHECKLIST = "drafted checklist"
CODE = "code"
"""Stands for the judge where plain code gave the verdict."""


@dataclass(frozen=True, slots=True)
class Item:
    text: str
    answer: Answer
    origin: str
    judge: str
    expected: str = "yes"
    section: str | None = None
    importance: str | None = None
    span: Span | None = None
    repeat: bool = False
    criterion: Criterion | None = None
    weighted: bool = False
    """Its measure counts points, and not passes."""


Measured = Sequence[Item] | Unjudged
"""A note's items under one measure, or why there are none."""


def empty_note_verdict(expected: str) -> Verdict:
    """Never a pass, even where "no" is expected: saying nothing must not earn a score."""
    return Verdict("no" if expected == "yes" else "unclear", "The note is empty.")


def verdict_records(note: Note, measure: str, items: Sequence[Item]) -> list[VerdictRecord]:
    ids = item_ids(note, measure, (item.text for item in items))
    return [_record(note, measure, item, item_id) for item, item_id in zip(items, ids, strict=True)]


def item_ids(note: Note, measure: str, texts: Iterable[str]) -> Iterator[str]:
    note_digest = digest(note.earlier_text or note.text)
    seen: Counter[str] = Counter()
    for text in texts:
        yield digest(note.id, note.system, measure, note_digest, text, seen[text])
        seen[text] += 1


def _record(note: Note, measure: str, item: Item, item_id: str) -> VerdictRecord:
    answer = item.answer
    refused_without_fault = (
        measure == VERACITY and isinstance(answer, Verdict) and (answer.value, answer.fault) == ("no", None)
    )
    return VerdictRecord(
        format=FORMAT,
        id=note.id,
        system=note.system,
        measure=measure,
        section=item.section,
        importance=item.importance,
        item=item.text,
        item_id=item_id,
        origin=item.origin,
        note_span=item.span,
        expected=item.expected,
        **_outcome(item),
        **_answer_fields(measure, answer),
        judge=item.judge,
        members=[Member(judge=vote.judge, **_answer_fields(measure, vote.answer)) for vote in answer.votes] or None,
        tie=isinstance(answer, Verdict) and answer.tie,
        review=isinstance(answer, Verdict) and answer.review,
        skipped=isinstance(answer, Unjudged) and answer.kind == "skipped",
        repeat=item.repeat,
        **({"fault_unnamed": True} if refused_without_fault else {}),
    )


def _outcome(item: Item) -> dict[str, Any]:
    criterion, value = item.criterion, item.answer.value if isinstance(item.answer, Verdict) else None
    if criterion is None:
        return {"passed": None if value is None else value == item.expected}
    ends = (min(criterion.scale), max(criterion.scale)) if criterion.scale else None
    described = {"tags": list(criterion.tags), "options": criterion.options, "scale": ends}
    fields: dict[str, Any] = {name: given for name, given in described.items() if given}
    fields |= {"points": criterion.points} if item.weighted else {}
    if value is None or value == NOT_APPLICABLE:
        return fields | {"passed": None}
    extent = _extent(criterion, value)
    graded = extent > 0.5 if criterion.points > 0 else extent <= 0
    fields["passed"] = value == item.expected if criterion.kind == "yes/no" else graded
    return fields | ({"earned": round(criterion.points * extent, 6) + 0.0} if item.weighted else {})


def _extent(criterion: Criterion, value: str | float) -> float:
    """The share of the criterion's points that this answer earns, or has taken off."""
    if criterion.options:
        return criterion.options[str(value)] / max(criterion.options.values())
    if criterion.scale:
        return (float(value) - min(criterion.scale)) / (max(criterion.scale) - min(criterion.scale))
    return float(value == (criterion.expected if criterion.points > 0 else "yes"))


def _answer_fields(measure: str, answer: Answer) -> dict[str, Any]:
    if isinstance(answer, Unjudged):
        return dict.fromkeys(("verdict", "fault", "support", "explanation")) | {"evidence": [], "error": answer.reason}
    return {
        "verdict": answer.value,
        # A judge that names no fault has shown no contradiction.
        "fault": (answer.fault or "unsupported") if measure == VERACITY and answer.value == "no" else None,
        "support": answer.support,
        "explanation": answer.explanation,
        "evidence": [
            Evidence(source=s.source, start=s.start, end=s.end, text=s.text, speaker=s.speaker, time=s.time)
            for s in answer.evidence
        ],
        "error": None,
    }
