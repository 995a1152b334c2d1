"""Gather the notes that the page holds, in the form that its script reads."""

from bisect import insort
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from clinjudge.core.items import EMPTY_GROUP, Finding, Group
from clinjudge.core.records import JudgedNote, VerdictRecord
from clinjudge.report.contents import Contents
from clinjudge.report.differences import by_item
from clinjudge.report.page.view import EncounterView, page_json
from clinjudge.results.pairs.systems import ScoredSystem
from clinjudge.results.scored import ScoredNote
from clinjudge.text.phrases import counted

CASES_SHOWN = 50
MAX_NOTES = 2000
MAX_CHARACTERS = 60_000_000
_FINDINGS_IN_A_GROUP = 5

_Encounter = list[tuple[ScoredSystem, ScoredNote]]


class LinkedFinding(NamedTuple):
    """This is a finding among the worst, with the link to its place in the note."""

    finding: Finding
    record: VerdictRecord
    system: str
    anchor: str


@dataclass
class PageNotes:
    total: int
    counts: Counter[Group] = field(default_factory=Counter)
    """The findings of all notes are counted here."""
    listed: list[dict[str, Any]] = field(default_factory=list)
    encounters: list[str] = field(default_factory=list)
    """Each is JSON of its own, so that the page opens without parsing them."""
    anchors: dict[str, str] = field(default_factory=dict)
    """Each item that the page links to has its anchor here, by item_id."""
    empty: dict[str, str] = field(default_factory=dict)
    """These name the first notes with no clinical content, by anchor."""
    _worst: dict[Group, list[LinkedFinding]] = field(default_factory=dict)

    def worst(self) -> Iterator[tuple[Group, list[LinkedFinding]]]:
        return ((group, self._worst.get(group, [])) for group in sorted(self.counts.keys() - {EMPTY_GROUP}))

    @property
    def empty_heading(self) -> str:
        return f"{EMPTY_GROUP.title}: {self.counts[EMPTY_GROUP]:,}"

    def keep_if_worst(self, linked: LinkedFinding) -> None:
        worst = self._worst.setdefault(linked.finding.group, [])
        insort(worst, linked, key=lambda own: -own.finding.priority)
        del worst[_FINDINGS_IN_A_GROUP:]

    @property
    def listing(self) -> str:
        return page_json(self.listed)


def gather_notes(contents: Contents) -> PageNotes:
    """Gather the worst encounters that fit, each with all its systems' notes."""
    encounters: dict[str, _Encounter] = {}
    for system in contents.systems:
        for note in system.notes.values():
            encounters.setdefault(note.id, []).append((system, note))
    page, room = PageNotes(sum(map(len, encounters.values()))), MAX_CHARACTERS
    for run in contents.runs:
        for note in run.notes:
            page.counts.update(note.findings)
    linked = _linked_items(contents)
    ranked = sorted(enumerate(encounters.values()), key=lambda numbered: -max(n.priority for _, n in numbered[1]))
    for order, encounter in ranked:
        if page.listed and (room < 0 or len(page.listed) + len(encounter) > MAX_NOTES):
            break
        _add_encounter(page, contents, order, encounter, linked)
        room -= len(page.encounters[-1])
    return page


def _linked_items(contents: Contents) -> dict[str, str | None]:
    """Map each linked item_id to the system whose note is to open, or to None if any will do."""
    linked: dict[str, str | None] = {f.item_id: None for pair in contents.judges for f in pair.flips[:CASES_SHOWN]}
    for pair in contents.pairs:
        groups = (group for changes in (pair.gained, pair.lost) for group in by_item(changes)[:CASES_SHOWN])
        linked |= {group[0].item_id: pair.candidate for group in groups}
    return linked


def _add_encounter(
    page: PageNotes, contents: Contents, order: int, encounter: _Encounter, linked: dict[str, str | None]
) -> None:
    view = EncounterView()
    for place, (system, scored) in enumerate(encounter):
        judged, key = contents.load(system.run, scored), f"{order + 1}-{place + 1}"
        records = [record for record in judged.verdicts if not record.repeat]
        measures = system.run.measures
        found = [(measures[record.measure].finding(record), record) for record in records]
        if scored.is_empty and len(page.empty) < _FINDINGS_IN_A_GROUP:
            page.empty[f"#note-{key}"] = f"{system.name}, {judged.note.id}"
        for number, (finding, record) in enumerate(found, start=1):
            anchor = f"#note-{key}-{number}"
            if contents.with_text and finding.priority and not scored.is_empty:
                page.keep_if_worst(LinkedFinding(finding, record, system.name, anchor))
            if linked.get(record.item_id, "") in (None, system.name):
                page.anchors.setdefault(record.item_id, anchor)
        page.listed.append(
            {
                "key": key,
                "encounter": len(page.encounters),
                "place": place,
                "order": order,
                "system": system.name,
                "priority": round(scored.priority, 2),
                "slices": [slicer.value(scored.columns) for slicer in contents.slicers],
                **_overview(judged, found, empty=scored.is_empty),
            }
        )
        view.add_judged(judged, measures, counted(scored.words, "word"))
    page.encounters.append(view.as_json())


def _overview(judged: JudgedNote, found: Sequence[tuple[Finding, VerdictRecord]], *, empty: bool) -> dict[str, Any]:
    notable = [own for own, record in found if own.priority or (record.verdict is None and not record.skipped)]
    labels = Counter((own.label, own.kind) for own in sorted(notable, key=lambda own: -own.priority))
    return {
        "id": judged.note.id,
        "findings": [["No clinical content", 1]] * empty
        + [[label, count, kind] for (label, kind), count in labels.items()]
        + [[f"No {m} verdicts", 1] for m in judged.note.errors],
        "scores": {measure: score.score for measure, score in judged.note.scores.items()},
    }
