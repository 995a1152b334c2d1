"""Items become the lines of verdicts.jsonl here."""

from collections.abc import Sequence
from typing import Any

from clinjudge.core.case import Case
from clinjudge.core.items import Item, item_ids
from clinjudge.core.measure import Measure
from clinjudge.core.questions import NOT_APPLICABLE, Answer, Question, Scale, Unjudged, Verdict
from clinjudge.core.records import Evidence, Member, VerdictRecord
from clinjudge.core.summary import FORMAT


def verdict_records(case: Case, measure: Measure, items: Sequence[Item]) -> list[VerdictRecord]:
    ids = item_ids(case, measure.name, (item.question.text for item in items))
    return [_record(case, measure, item, item_id) for item, item_id in zip(items, ids, strict=True)]


def _record(case: Case, measure: Measure, item: Item, item_id: str) -> VerdictRecord:
    answer, answered = item.answer, _answer_fields(measure, item.answer)
    outcome = _outcome(item)
    harm = answer if measure.grades_harm and outcome["passed"] is False and isinstance(answer, Verdict) else None
    is_fault_unnamed = isinstance(answer, Verdict) and answered["fault"] and not answer.fault
    return VerdictRecord(
        format=FORMAT,
        id=case.id,
        system=case.system,
        measure=measure.name,
        section=item.section,
        importance=item.question.importance,
        item=item.question.text,
        item_id=item_id,
        origin=item.origin.value,
        note_span=item.span,
        expected=item.question.expected,
        **outcome,
        **answered,
        severity=harm.severity if harm else None,
        category=(harm.category or ("other" if harm.severity else None)) if harm else None,
        judge=item.judge,
        members=[Member(judge=vote.judge, **_answer_fields(measure, vote.answer)) for vote in answer.votes] or None,
        tie=isinstance(answer, Verdict) and answer.tie,
        review=isinstance(answer, Verdict) and answer.review,
        skipped=isinstance(answer, Unjudged) and answer.kind == "skipped",
        repeat=item.repeat,
        **({"importance_assumed": True} if item.importance_assumed else {}),
        **({"fault_unnamed": True} if is_fault_unnamed else {}),
    )


def _outcome(item: Item) -> dict[str, Any]:
    question, value = item.question, item.answer.value if isinstance(item.answer, Verdict) else None
    ends = (question.answers.low, question.answers.high) if isinstance(question.answers, Scale) else None
    described = {"tags": list(question.tags), "options": question.worths, "scale": ends}
    stored: dict[str, Any] = {name: given for name, given in described.items() if given}
    stored |= {"points": question.points} if item.weighted else {}
    if value is None or value == NOT_APPLICABLE:
        return stored | {"passed": None}
    extent = _extent(question, value)
    graded = extent > 0.5 if question.points > 0 else extent <= 0
    stored["passed"] = graded if ends or "options" in stored else value == question.expected
    return stored | ({"earned": round(question.points * extent, 6) + 0.0} if item.weighted else {})


def _extent(question: Question, value: str | float) -> float:
    """Return the share of the question's points that this answer earns, or has taken off."""
    if isinstance(scale := question.answers, Scale):
        return (float(value) - scale.low) / (scale.high - scale.low)
    if worths := question.worths:
        return worths[str(value)] / max(worths.values())
    return float(value == (question.expected if question.points > 0 else "yes"))


def _answer_fields(measure: Measure, answer: Answer) -> dict[str, Any]:
    if isinstance(answer, Unjudged):
        return dict.fromkeys(("verdict", "fault", "support", "explanation")) | {"evidence": [], "error": answer.reason}
    return {
        "verdict": answer.value,
        "fault": measure.fault(answer),
        "support": answer.support,
        "explanation": answer.explanation,
        "evidence": [
            Evidence(source=s.source, start=s.start, end=s.end, text=s.text, speaker=s.speaker, time=s.time)
            for s in answer.evidence
        ],
        "error": None,
    }
