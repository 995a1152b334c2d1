"""Figures in words, the same in the terminal and in the report."""

from collections.abc import Iterator
from dataclasses import dataclass

from clinjudge.core.items import CODE, DRAFTED_CHECKLIST, OF_ANSWERS
from clinjudge.core.shares import EMPTY_NOTES, NOTES_CONTRADICTED, Share
from clinjudge.core.summary import Agreement, Figure, Gap, GateResult, Interval, Score, SystemScore, Usage
from clinjudge.text.phrases import counted

DISCLAIMER = "clinjudge is an evaluation tool, not a medical device. Its built-in rubrics are not clinically validated."
_SOURCES = {
    "checklist": "checklist",
    "reference": "reference note's facts",
    "drafted": "model-drafted checklist",
    DRAFTED_CHECKLIST: "model-drafted checklist",
}


@dataclass(frozen=True)
class Line:
    """One figure of a score table."""

    share: Share
    label: str
    value: float | None
    interval: Interval | None
    judged: str
    remark: str = ""
    detail: bool = False
    """It breaks down the line above."""


def figure(value: float | None) -> str:
    if value is None:
        return "none"
    # Rounding must not turn "nearly all" into "all".
    return f"{min(max(value, 0.01), 0.99) if 0 < value < 1 else value:.2f}"


def span(interval: Interval | None) -> str:
    if not interval:
        return ""
    return f"{figure(interval[0])}{' to ' if interval[0] < 0 else '-'}{figure(interval[1])}"


def with_interval(found: Figure) -> str:
    return f"{figure(found.value)} ({span(found.interval)})" if found.interval else figure(found.value)


def score_lines(measure: str, score: Score) -> Iterator[Line]:
    judged, noun = f"{score.judged}/{score.total}", "answer" if measure in OF_ANSWERS else "note"
    yield Line(
        Share(measure), Share(measure).label, score.score, score.interval, judged, "; ".join(_remarks(score, noun))
    )
    if score.critical_total:
        critical = f"{score.critical_judged}/{score.critical_total}"
        yield Line(
            Share(measure, "critical"), "critical items", score.critical, score.critical_interval, critical, detail=True
        )
    if score.strict is not None:
        faults = f"{score.contradicted} contradicted, {score.unsupported} unsupported"
        yield Line(Share(measure, "strict"), "strict", score.strict, score.strict_interval, judged, faults, detail=True)
    if isinstance(score, SystemScore) and score.notes_contradicted is not None:
        notes = f"{score.notes_judged}/{score.notes_total}"
        yield Line(
            Share(measure, NOTES_CONTRADICTED),
            "notes contradicted",
            score.notes_contradicted,
            score.notes_contradicted_interval,
            notes,
            "lower is better",
            True,
        )
    if isinstance(score, SystemScore) and score.notes_empty:
        notes = f"{score.notes_total}/{score.notes_total}"
        yield Line(
            EMPTY_NOTES, "empty notes", score.notes_empty, score.notes_empty_interval, notes, "lower is better", True
        )


def gap_sentence(gap: Gap, noun: str = "note") -> str:
    what = f"{counted(gap.items, 'item')} of {counted(gap.notes, noun)}" if gap.items else counted(gap.notes, noun)
    state = {"skipped": "skipped", "failed": "not judged", "pending": "not judged yet"}[gap.kind]
    return f"{gap.measure}: {what} {state}: {gap.reason}."


def gate_sentence(gate: GateResult) -> str:
    return f"Gate {'passed' if gate.passed else 'FAILED'}: {gate_detail(gate)}"


def gate_detail(gate: GateResult) -> str:
    return f"{gate.gate}{f', for {gate.system}' if gate.system else ''}: {gate.reason}."


def dollars(cost: float | None) -> str:
    return "unknown" if cost is None else f"${cost:,.4f}" if 0 < cost < 0.1 else f"${cost:,.2f}"


def judge_sentence(judge: str) -> str:
    return "Marked against the key." if judge == CODE else f"Judge: {judge}."


def usage_sentence(usage: Usage) -> str:
    new = usage.new
    if not usage.requests:
        return "No request was answered by a chat model, so nothing was spent."
    cached = f" ({usage.cache_read_tokens:,} cached)" if usage.cache_read_tokens else ""
    latest = f" New in this run: {counted(new.requests, 'request')}, cost {dollars(new.cost_usd)}."
    return (
        f"{counted(usage.requests, 'request')}, {usage.prompt_tokens:,} prompt tokens{cached}, "
        f"{usage.completion_tokens:,} completion tokens, cost {dollars(usage.cost_usd)}."
        + (latest if new.requests < usage.requests else "")
    )


def agreement_sentence(measure: str, agreement: Agreement) -> str:
    kappa = "undefined" if agreement.kappa is None else f"{agreement.kappa:.2f}"
    return (
        f"{measure}: all votes agree on {figure(agreement.unanimous)} of {counted(agreement.items, 'item')} "
        f"(kappa {kappa}); {counted(agreement.ties, 'tie')}."
    )


def _remarks(score: Score, noun: str) -> Iterator[str]:
    if score.skipped:
        yield f"partial: {score.skipped:,} skipped"
    if score.not_applicable:
        yield f"{score.not_applicable:,} not applicable"
    if score.review:
        yield f"{score.review:,} to review"
    if score.judged < score.total:
        yield f"{score.total - score.judged:,} not judged"
    if isinstance(score, SystemScore):
        if score.notes_skipped and not score.skipped:
            yield f"{'partial: ' if score.notes_judged else ''}{counted(score.notes_skipped, noun)} skipped"
        failed = score.notes_total - score.notes_judged - score.notes_skipped
        if failed and failed != score.total - score.judged:  # as where each answer is one item
            yield f"{counted(failed, noun)} not judged"
        if score.notes_empty:
            yield counted(round(score.notes_empty * score.notes_total), "empty note")
        if score.facts_per_note is not None:
            yield f"{score.facts_per_note:.1f} facts a note"
        if score.sources:
            yield "by " + " and ".join(_SOURCES.get(source, source) for source in score.sources)
