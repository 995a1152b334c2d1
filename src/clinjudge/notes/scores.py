"""Folds verdicts into scores."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from clinjudge.metrics.intervals import clustered_interval, wilson_interval
from clinjudge.notes.items import RECALL, VERACITY
from clinjudge.runs.records import VerdictRecord
from clinjudge.runs.summary import Interval, Score, SystemScore

Counts = Counter[str]
_IntervalOf = Callable[[Sequence[tuple[int, int]]], Interval | None]


@dataclass(frozen=True, slots=True)
class Tally:
    """One note under one measure. It is all that stays in memory of the note's verdicts."""

    counts: Counts
    sections: dict[str, Counts]
    origin: str | None
    judged: bool
    skipped: bool


def tally(records: Sequence[VerdictRecord], *, failed: bool = False, skipped: bool = False) -> Tally:
    """`failed` or `skipped`: why the note has no items."""
    counts: Counts = Counter()
    sections: dict[str, Counts] = {}
    for record in records:
        marks = [] if record.repeat else _marks(record)
        counts.update(marks)
        if record.section:
            sections.setdefault(record.section, Counter()).update(marks)
    judged = bool(counts["judged"]) if records else not (failed or skipped)
    skipped = skipped or (bool(records) and not counts["total"])
    return Tally(counts, sections, records[0].origin if records else None, judged, skipped)


def note_score(measure: str, note: Tally) -> Score:
    """Within one note there are only its items to go by."""

    def over_items(clusters: Sequence[tuple[int, int]]) -> Interval | None:
        [(passed, judged)] = clusters
        return wilson_interval(passed / judged, judged) if judged else None

    return Score(**_figures(measure, [note.counts], over_items))


def system_score(measure: str, notes: Sequence[Tally], seed: int) -> SystemScore:
    def over_encounters(clusters: Sequence[tuple[int, int]]) -> Interval | None:
        return clustered_interval(clusters, seed)

    figures = _figures(measure, [note.counts for note in notes], over_encounters)
    judged, skipped = [note for note in notes if note.judged], sum(note.skipped for note in notes)
    if measure == VERACITY:
        # An empty note contradicts nothing, and would flatter the share.
        flagged = [(min(note.counts["contradicted"], 1), 1) for note in notes if note.counts["judged"]]
        figures["notes_contradicted"] = _share(flagged)
        figures["notes_contradicted_interval"] = over_encounters(flagged)
        figures["facts_per_note"] = _share([(note.counts["total"], 1) for note in judged])
    if measure == RECALL:
        figures["sources"] = dict(Counter(note.origin for note in notes if note.origin))
    by_section: dict[str, list[Counts]] = {}
    for note in notes:
        for section, counts in note.sections.items():
            by_section.setdefault(section, []).append(counts)
    return SystemScore(
        **figures,
        notes_judged=len(judged),
        notes_total=len(notes),
        notes_skipped=skipped,
        partial=bool(skipped or figures["skipped"]),
        sections={name: Score(**_figures(measure, counts, over_encounters)) for name, counts in by_section.items()},
    )


def _marks(record: VerdictRecord) -> list[str]:
    if record.skipped:
        return ["skipped"]
    marks = ["total", *(["judged"] if record.passed is not None else []), *(["passed"] if record.passed else [])]
    if record.importance == "critical":
        marks += [f"critical {mark}" for mark in marks]
    if record.measure == VERACITY and record.verdict in ("yes", "unclear"):
        marks.append("not refuted")
    if record.review:
        marks.append("review")
    return [*marks, record.fault] if record.fault else marks


def _figures(measure: str, notes: Sequence[Counts], interval: _IntervalOf) -> dict[str, Any]:
    def total(mark: str) -> int:
        return sum(counts[mark] for counts in notes)

    def share(mark: str, of: str = "judged") -> tuple[float | None, Interval | None]:
        clusters = [(counts[mark], counts[of]) for counts in notes]
        return _share(clusters), interval(clusters)

    figures: dict[str, Any] = {mark: total(mark) for mark in ("judged", "total", "skipped")}
    figures["score"], figures["interval"] = share("not refuted" if measure == VERACITY else "passed")
    if measure == VERACITY:
        figures["strict"], figures["strict_interval"] = share("passed")
        figures |= {mark: total(mark) for mark in ("contradicted", "unsupported", "review")}
    if measure == RECALL:
        figures["critical"], figures["critical_interval"] = share("critical passed", "critical judged")
        figures |= {"critical_judged": total("critical judged"), "critical_total": total("critical total")}
    return figures


def _share(clusters: Iterable[tuple[int, int]]) -> float | None:
    parts, wholes = (sum(column) for column in zip((0, 0), *clusters, strict=True))
    return parts / wholes if wholes else None
