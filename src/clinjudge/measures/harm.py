"""Recall and veracity say of each failed item whether it could harm the patient."""

from collections.abc import Iterator, Sequence

from clinjudge.core.items import Finding, Group
from clinjudge.core.measure import Measure
from clinjudge.core.questions import CATEGORIES
from clinjudge.core.records import VerdictRecord
from clinjudge.core.risk import MAJOR, has_no_grades, major_by_category
from clinjudge.core.shares import Share, Tally, summed
from clinjudge.core.summary import Score, SystemScore
from clinjudge.text.numerals import HIGH_RISK
from clinjudge.text.phrases import counted

_MAJOR_GROUPS: dict[str | None, Group] = {
    own: Group(rank, f"Major findings, {own}") for rank, own in enumerate(CATEGORIES, 1)
}


class HarmMeasure(Measure):
    grades_harm = True

    def system_figures(self, tallies: Sequence[Tally]) -> dict[str, object]:
        total = summed(note.counts for note in tallies)
        return {"major": None if has_no_grades(total) else total[MAJOR], "categories": major_by_category(total)}

    def remarks(self, share: Share, score: Score) -> Iterator[str]:
        if share.part == MAJOR and isinstance(score, SystemScore) and score.major:
            yield counted(score.major, "major finding")


def ranked_by_harm(finding: Finding, record: VerdictRecord) -> Finding:
    """Major findings come first, by category. Where the judge gave no severity, a dose, allergy or side ranks high."""
    finding = finding._replace(severity=record.severity)
    if record.severity == MAJOR:
        group = _MAJOR_GROUPS.get(record.category, _MAJOR_GROUPS["other"])
        return finding._replace(priority=200 - 10 * group.rank + finding.priority / 12, group=group)
    is_risky = not record.severity and HIGH_RISK.search(record.item)
    return finding._replace(priority=finding.priority + 8) if is_risky else finding
