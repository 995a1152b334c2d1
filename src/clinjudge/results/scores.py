"""Folds verdicts into scores."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from clinjudge.core.items import HEALTHBENCH, KEY, RECALL, VERACITY
from clinjudge.core.records import VerdictRecord
from clinjudge.core.shares import EMPTY_NOTES, NOTES_CONTRADICTED, OWN_MEASURES, POINT, Counts, Share, shares_of
from clinjudge.core.summary import Interval, Score, SystemScore
from clinjudge.stats.intervals import clustered_interval, points_interval, wilson_interval
from clinjudge.text.titles import is_generic_heading

OTHER_SECTIONS = "Other headings"

_IntervalOf = Callable[[Sequence[tuple[float, float]], bool], Interval | None]
"""From each note's share as a fraction, and whether those are points."""


@dataclass(frozen=True, slots=True)
class Tally:
    """One note under one measure. It is all that stays in memory of the note's verdicts."""

    counts: Counts
    sections: Mapping[str, Counts]
    tags: Mapping[str, Counts]
    criteria: Mapping[str, Counts]
    origin: str | None
    judged: bool
    skipped: bool


def tally(
    records: Sequence[VerdictRecord], *, failed: bool = False, skipped: bool = False, empty: bool = False
) -> Tally:
    """`failed` or `skipped`: why the note has no items."""
    counts, sections, tags, criteria = Counts(), dict[str, Counts](), dict[str, Counts](), dict[str, Counts]()
    for record in records:
        marks = _counted(record)
        counts.update(marks)
        if record.section:
            sections.setdefault(section_name(record.section, record.origin), Counter()).update(marks)
        for tag in record.tags or ():
            tags.setdefault(tag, Counter()).update(marks)
        if record.origin == "rubric" and record.measure not in OWN_MEASURES:
            criteria[record.item] = _shared_counts(tuple(_marks(record)), record.value)
    counts.update(["empty"] * empty)
    judged = not (failed or skipped)
    if counts["total"] or counts["skipped"]:
        whole = records[0].measure != HEALTHBENCH or counts["judged"] == counts["total"]
        judged, skipped = bool(counts["judged"]) and whole, not counts["total"]
    return Tally(counts, sections, tags, criteria, records[0].origin if records else None, judged, skipped)


def note_score(measure: str, records: Sequence[VerdictRecord]) -> Score:
    """Within one note there are only its items to go by. Penalties can take its score below 0."""

    def over_items(clusters: Sequence[tuple[float, float]], points: bool) -> Interval | None:
        [(passed, judged)] = clusters
        return wilson_interval(passed / judged, judged) if judged and not points else None

    counts = Counts()
    for record in records:
        counts.update(_counted(record))
    return Score(**_figures(measure, [counts], over_items, clipped=False))


def system_score(measure: str, notes: Sequence[Tally], seed: int, *, by_section: bool = True) -> SystemScore:
    def over_encounters(clusters: Sequence[tuple[float, float]], points: bool) -> Interval | None:
        return (
            points_interval(clusters) if points else clustered_interval([(int(a), int(b)) for a, b in clusters], seed)
        )

    def parts(of: Callable[[Tally], Mapping[str, Counts]]) -> dict[str, Score]:
        grouped: dict[str, list[Counts]] = {}
        for note in notes if by_section else ():
            for name, counts in of(note).items():
                grouped.setdefault(name, []).append(counts)
        return {name: Score(**_figures(measure, counts, over_encounters)) for name, counts in grouped.items()}

    figures = _figures(measure, [note.counts for note in notes], over_encounters)
    judged, skipped = [note for note in notes if note.judged], sum(note.skipped for note in notes)
    if measure == VERACITY:
        for share in (Share(measure, NOTES_CONTRADICTED), EMPTY_NOTES):
            figures |= _with_interval(share, [note.counts for note in notes], over_encounters)
        figures["facts_per_note"] = pooled([(note.counts["total"], 1) for note in judged])
    if measure == RECALL:
        figures["sources"] = dict(Counter(note.origin for note in notes if note.origin))
    further = {"tags": parts(lambda note: note.tags), "criteria": parts(lambda note: note.criteria)}
    return SystemScore(
        **figures,
        notes_judged=len(judged),
        notes_total=len(notes),
        notes_skipped=skipped,
        partial=bool(skipped or figures["skipped"]),
        sections=parts(lambda note: note.sections),
        **{name: found for name, found in further.items() if found},
    )


@lru_cache(maxsize=1024)
def section_name(heading: str, origin: str) -> str:
    """A heading of one visit's note or checklist can name a patient, and summary.json holds no patient text."""
    return heading if origin == "rubric" or is_generic_heading(heading) else OTHER_SECTIONS


def pooled(clusters: Iterable[tuple[float, float]]) -> float | None:
    parts, wholes = (math.fsum(column) for column in zip((0, 0), *clusters, strict=True))
    return parts / wholes if wholes else None


def _marks(record: VerdictRecord) -> list[str]:
    if record.repeat:
        return []
    if record.skipped or not record.applies:
        return ["skipped" if record.skipped else "not applicable"]
    marks = ["total", *(["judged"] if record.passed is not None else []), *(["passed"] if record.passed else [])]
    if record.importance == "critical":
        marks += [f"critical {mark}" for mark in marks]
    if record.measure == VERACITY and record.verdict in ("yes", "unclear"):
        marks.append("not refuted")
    if record.origin == KEY:
        marks.append("keyed")
    if record.review:
        marks.append("review")
    if record.fault_unnamed:
        marks.append("fault unnamed")
    return [*marks, record.fault] if record.fault else marks


def _counted(record: VerdictRecord) -> list[str] | Counts:
    marks = _marks(record)
    if record.points is None or "total" not in marks:
        return marks
    best, worst = max(record.points, 0), min(record.points, 0)
    if record.options:
        worst = min(worst, record.points * min(record.options.values()) / max(record.options.values()))
    points = (
        {"earned": record.earned, "possible": best}
        if record.earned is not None
        else {"at stake": best, "at risk": worst}
    )
    return Counter(
        dict.fromkeys([*marks, "weighted"], 1) | {name: round(value * POINT) for name, value in points.items()}
    )


@lru_cache(maxsize=4096)
def _shared_counts(marks: tuple[str, ...], value: float | None) -> Counts:
    """One object for all the notes that gave a criterion the same answer. It is never changed."""
    return Counter(dict.fromkeys(marks, 1) | ({} if value is None else {"valued": 1, "value": round(value * POINT)}))


def _figures(measure: str, notes: Sequence[Counts], interval: _IntervalOf, *, clipped: bool = True) -> dict[str, Any]:
    def total(mark: str) -> int:
        return sum(counts[mark] for counts in notes)

    figures: dict[str, Any] = {mark: total(mark) for mark in ("judged", "total", "skipped")}
    for share in [Share(measure)] if total("keyed") else shares_of(measure):
        if share.figure != NOTES_CONTRADICTED:
            figures |= _with_interval(share, notes, interval, clipped=clipped)
    if measure == VERACITY:
        figures |= {mark: total(mark) for mark in ("contradicted", "unsupported", "review")}
    if "critical" in figures:
        figures |= {"critical_judged": total("critical judged"), "critical_total": total("critical total")}
    if (measure not in OWN_MEASURES and not total("keyed")) or total("not applicable"):
        figures["not_applicable"] = total("not applicable")
    if valued := total("valued"):
        figures["mean"] = total("value") / POINT / valued
    return figures


def _with_interval(
    share: Share, notes: Sequence[Counts], interval: _IntervalOf, *, clipped: bool = True
) -> dict[str, Any]:
    clusters = [share.of(counts) for counts in notes]
    value, found = pooled(clusters), interval(clusters, any(map(share.counts_points, notes)))
    shown = None if value is None else share.shown(max(value, 0) if clipped else value)
    return {share.figure: shown, share.interval_field: share.shown_interval(found)}
