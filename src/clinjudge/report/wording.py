"""Figures become words and rows of words here, the same in the terminal, in Markdown and in the report."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from clinjudge.core.items import CODE
from clinjudge.core.measure import Measure
from clinjudge.core.records import Evidence
from clinjudge.core.risk import CAUTION
from clinjudge.core.shares import EMPTY_NOTES, Share
from clinjudge.core.summary import (
    Agreement,
    Figure,
    Gap,
    GateResult,
    Interval,
    Score,
    SystemRisk,
    Systems,
    SystemScore,
    Usage,
)
from clinjudge.text.phrases import counted

DISCLAIMER = "clinjudge is an evaluation tool, not a medical device. Its built-in rubrics are not clinically validated."


@dataclass(frozen=True)
class ScoreLine:
    """A line shows one figure of a score table."""

    share: Share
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


def score_lines(measure: Measure, score: Score) -> Iterator[ScoreLine]:
    """Give a line for the score, and for each further figure that has something to show."""
    for share in measure.shares:
        value, judged, total = getattr(score, share.figure, None), score.judged, score.total
        if share.is_of_critical_items:
            judged, total = score.critical_judged or 0, score.critical_total or 0
        elif share.per_note and isinstance(score, SystemScore):
            judged, total = score.notes_total if share == EMPTY_NOTES else score.notes_judged, score.notes_total
        is_detail = share != measure.score
        is_shown = total if share.is_of_critical_items else value if share == EMPTY_NOTES else value is not None
        if is_shown or not is_detail:
            remarks = [*(() if is_detail else _remarks(score, measure.noun)), *measure.remarks(share, score)]
            remark = "; ".join(remarks + ["lower is better"] * share.lower_is_better)
            yield ScoreLine(share, value, getattr(score, share.interval_field), f"{judged}/{total}", remark, is_detail)


def gap_sentence(gap: Gap, noun: str | None = "note") -> str:
    """Without a noun, there is just one note."""
    what = " of ".join(counted(n, unit) for n, unit in ((gap.items, "item"), (gap.notes, noun)) if n and unit)
    state = {"skipped": "skipped", "failed": "not judged", "pending": "not judged yet"}[gap.kind]
    return f"{gap.measure}: {f'{what} {state}'.strip()}: {gap.reason}."


def gate_sentence(gate: GateResult) -> str:
    return f"Gate {'passed' if gate.passed else 'FAILED'}: {gate_detail(gate)}"


def gate_detail(gate: GateResult) -> str:
    return f"{gate.gate}{f', for {gate.system}' if gate.system else ''}: {gate.reason}."


def evidence_text(evidence: Iterable[Evidence]) -> str:
    return "\n".join(quote.text for quote in evidence)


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


@dataclass
class WordTable:
    """A table of finished cells can be drawn in the terminal, in Markdown or in the report."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    """A short row is filled up with blank cells."""
    words: int = 1
    """So many columns, from the left, hold words and not numbers."""

    def __post_init__(self) -> None:
        self.rows = [[*row, *[""] * (len(self.header) - len(row))] for row in self.rows]


def risk_table(risks: Mapping[str, SystemRisk]) -> WordTable:
    rows = [
        [system, risk_notes(own), risk_share(own), span(own.notes_major_interval), risk_findings(own)]
        for system, own in risks.items()
    ]
    return WordTable(["System", "Notes at major risk", "Share", "95% interval", "Major findings"], rows, words=5)


def risk_notes(risk: SystemRisk) -> str:
    unknown = risk.notes_total - risk.notes_judged
    return f"{risk.notes_at_risk:,} of {risk.notes_total:,}" + f", with {unknown:,} unknown" * bool(unknown)


def risk_share(risk: SystemRisk) -> str:
    return "unknown" if risk.notes_major is None else figure(risk.notes_major)


def risk_findings(risk: SystemRisk) -> str:
    return ", ".join(f"{category} {count:,}" for category, count in risk.categories.items())


def risk_sentences(risks: Iterable[SystemRisk]) -> Iterator[str]:
    """Say what the share of notes at major risk rests on."""
    risks = list(risks)
    if any(len(risk.measures) == 1 for risk in risks):
        yield f"Risk rests on {min((risk.measures for risk in risks), key=len)[0]} alone."
    if ungraded := sum(risk.ungraded for risk in risks):
        yield f"The judge gave no severity for {counted(ungraded, 'finding')}, and any of those may be major."
    if any(risk.notes_at_risk for risk in risks):
        yield "The judge's false alarms are counted too, so read the findings."
    yield CAUTION


def score_table(systems: Systems, measures: Mapping[str, Measure]) -> WordTable:
    rows = [
        [system, line.share.label, figure(line.value), span(line.interval), line.judged, line.remark]
        for system, scores in systems.items()
        for measure, score in scores.items()
        for line in score_lines(measures[measure], score)
    ]
    return WordTable(["System", "Figure", "Score", "95% interval", "Judged", "Remarks"], rows, words=2)


def slice_table(column: str, values: Mapping[str, Systems], measures: Mapping[str, Measure]) -> WordTable:
    """Order the rows figure by figure, so that the slices stand next to each other."""
    by_figure: dict[tuple[str, Share], list[list[str]]] = {}
    for value, systems in values.items():
        for system, scores in systems.items():
            for measure, score in scores.items():
                for line in score_lines(measures[measure], score):
                    cells = figure(line.value), span(line.interval), f"{score.notes_total:,}", line.judged
                    by_figure.setdefault((measure, line.share), []).append([line.share.label, value, system, *cells])
    rows = [row for rows in by_figure.values() for row in rows]
    return WordTable(["Figure", column, "System", "Score", "95% interval", "Count", "Judged"], rows, words=3)
