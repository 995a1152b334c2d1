"""Errors and omissions are taken together here, for each system's share of notes at major risk."""

from collections.abc import Iterable, Mapping, Sequence

from clinjudge.core.measure import Measure
from clinjudge.core.risk import MAJOR, UNGRADED, MajorShare, major_by_category
from clinjudge.core.shares import Counts, Tally, pooled, summed
from clinjudge.core.summary import SystemRisk
from clinjudge.stats.intervals import clustered_interval

AT_RISK = MajorShare()


def risk_counts(tallies: Mapping[str, Tally], measures: Mapping[str, Measure]) -> Counts | None:
    """Count a note's items under all measures that grade harm, or return None if it has no such measure."""
    graded = [own for name, own in tallies.items() if measures[name].grades_harm]
    counts = summed(own.counts for own in graded)
    # A measure that gave the note no verdict at all leaves it open, as one unjudged item would.
    counts["total"] += sum(not own.counts["judged"] for own in graded)
    return counts if graded else None


def system_risk(notes: Sequence[Counts], measures: Iterable[Measure], seed: int) -> SystemRisk:
    clusters, total = [AT_RISK.of(note) for note in notes], summed(notes)
    is_known = AT_RISK.has_a_value(notes)
    return SystemRisk(
        notes_major=pooled(clusters) if is_known else None,
        notes_major_interval=clustered_interval([(int(a), int(b)) for a, b in clusters], seed) if is_known else None,
        notes_at_risk=sum(bool(note[MAJOR]) for note in notes),
        notes_judged=sum(int(whole) for _, whole in clusters),
        notes_total=len(notes),
        categories=major_by_category(total),
        ungraded=total[UNGRADED],
        measures=[own.name for own in measures if own.grades_harm],
    )
