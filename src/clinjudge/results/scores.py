"""Verdicts are folded into scores here."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from clinjudge.core.items import Origin
from clinjudge.core.measure import Measure
from clinjudge.core.records import NoteRecord, VerdictRecord
from clinjudge.core.risk import MAJOR, UNGRADED
from clinjudge.core.shares import EMPTY, POINT, Counts, Share, Tally, pooled
from clinjudge.core.summary import Interval, Score, SystemScore
from clinjudge.stats.intervals import clustered_interval, points_interval, wilson_interval
from clinjudge.text.titles import is_generic_heading

OTHER_SECTIONS = "Other headings"

_IntervalOf = Callable[[Sequence[tuple[float, float]], bool], Interval | None]
"""This takes each note's share as a fraction, and whether those are points."""


def tally(measure: Measure, note: NoteRecord, records: Sequence[VerdictRecord], *, skipped: bool) -> Tally:
    """Count one note's items. With `skipped`, the note's error under this measure is no failure."""
    counts, sections, tags, criteria = Counts(), dict[str, Counts](), dict[str, Counts](), dict[str, Counts]()
    for record in records:
        marks = _counted(measure, record)
        counts.update(marks)
        if record.section:
            sections.setdefault(section_name(record.section, record.origin), Counter()).update(marks)
        for tag in record.tags or ():
            tags.setdefault(tag, Counter()).update(marks)
        if measure.is_scored_by_question:
            criteria[record.item] = _shared_counts(tuple(_marks(measure, record)), record.value)
    counts.update([EMPTY] * measure.finds_empty(note, records))
    judged = not (measure.name in note.errors or skipped)
    if counts["total"] or counts["skipped"]:
        is_whole = not measure.needs_every_item or counts["judged"] == counts["total"]
        judged, skipped = bool(counts["judged"]) and is_whole, not counts["total"]
    return Tally(counts, sections, tags, criteria, records[0].origin if records else None, judged, skipped)


def note_score(measure: Measure, records: Sequence[VerdictRecord]) -> Score:
    """Score one note, whose interval has only its items to go by. Penalties can take it below 0."""

    def over_items(clusters: Sequence[tuple[float, float]], points: bool) -> Interval | None:
        [(passed, judged)] = clusters
        return wilson_interval(passed / judged, judged) if judged and not points else None

    counts = Counts()
    for record in records:
        counts.update(_counted(measure, record))
    return Score(**_figures(measure, [counts], over_items, clipped=False))


def system_score(measure: Measure, notes: Sequence[Tally], seed: int, *, by_section: bool = True) -> SystemScore:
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
    for share in (share for share in measure.shares if share.per_note):
        figures |= _with_interval(share, [note.counts for note in notes], over_encounters)
    skipped = sum(note.skipped for note in notes)
    further = {"tags": parts(lambda note: note.tags), "criteria": parts(lambda note: note.criteria)}
    return SystemScore(
        **figures | measure.system_figures(notes),
        notes_judged=sum(note.judged for note in notes),
        notes_total=len(notes),
        notes_skipped=skipped,
        partial=bool(skipped or figures["skipped"]),
        sections=parts(lambda note: note.sections),
        **{name: found for name, found in further.items() if found},
    )


@lru_cache(maxsize=1024)
def section_name(heading: str, origin: str) -> str:
    """A heading of one visit's note or checklist can name a patient, and summary.json holds no patient text."""
    return heading if origin == Origin.RUBRIC or is_generic_heading(heading) else OTHER_SECTIONS


def _marks(measure: Measure, record: VerdictRecord) -> list[str]:
    if record.repeat:
        return []
    if record.skipped or not record.applies:
        return ["skipped" if record.skipped else "not applicable"]
    marks = ["total"] if record.passed is None else ["total", "judged", "passed" if record.passed else "failed"]
    if record.importance == "critical":
        marks += [f"critical {mark}" for mark in marks]
    if record.review:
        marks.append("review")
    if record.fault_unnamed:
        marks.append("fault unnamed")
    if record.fault:
        marks.append(record.fault)
    if record.severity == MAJOR:
        marks += [MAJOR, f"{MAJOR} {record.category}"]
    elif measure.grades_harm and record.passed is False and not record.severity:
        marks.append(UNGRADED)
    return marks + measure.marks(record)


def _counted(measure: Measure, record: VerdictRecord) -> list[str] | Counts:
    marks = _marks(measure, record)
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
    """Return one object for all the notes that gave a criterion the same answer. It is never changed."""
    return Counter(dict.fromkeys(marks, 1) | ({} if value is None else {"valued": 1, "value": round(value * POINT)}))


def _figures(
    measure: Measure, notes: Sequence[Counts], interval: _IntervalOf, *, clipped: bool = True
) -> dict[str, Any]:
    def total(mark: str) -> int:
        return sum(counts[mark] for counts in notes)

    figures: dict[str, Any] = {mark: total(mark) for mark in ("judged", "total", "skipped", *measure.counted)}
    for share in (share for share in measure.shares if not share.per_note):
        figures |= _with_interval(share, notes, interval, clipped=clipped)
        if share.is_of_critical_items:
            figures |= {"critical_judged": total("critical judged"), "critical_total": total("critical total")}
    if measure.is_scored_by_question or total("not applicable"):
        figures["not_applicable"] = total("not applicable")
    if valued := total("valued"):
        figures["mean"] = total("value") / POINT / valued
    return figures


def _with_interval(
    share: Share, notes: Sequence[Counts], interval: _IntervalOf, *, clipped: bool = True
) -> dict[str, Any]:
    clusters = [share.of(counts) for counts in notes] if share.has_a_value(notes) else []
    value, found = pooled(clusters), interval(clusters, any(map(share.counts_points, notes)))
    shown = None if value is None else share.shown(max(value, 0) if clipped else value)
    return {share.figure: shown, share.interval_field: share.shown_interval(found)}
