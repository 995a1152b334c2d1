"""Gather the notes that the page holds, in the form that its script reads."""

import json
from bisect import insort
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.items import EMPTY_GROUP, Finding, Group, Origin
from clinjudge.core.measure import Measure
from clinjudge.core.records import JudgedNote, VerdictRecord
from clinjudge.models.pictures import read_picture
from clinjudge.report.contents import Contents
from clinjudge.report.differences import by_item
from clinjudge.report.wording import figure, score_lines
from clinjudge.results.pairs.systems import ScoredSystem
from clinjudge.results.passed_over import passed_over
from clinjudge.results.scored import ScoredNote
from clinjudge.text.phrases import capitalised, counted

CASES_SHOWN = 50
MAX_NOTES = 2000
MAX_CHARACTERS = 60_000_000
_FINDINGS_IN_A_GROUP = 5
_THUMBNAIL_PIXELS = 400
_GROUPS = {"open": "Not judged", "even": "Not applicable"}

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
        return _json(self.listed)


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
    notes, texts = [], dict[str, int]()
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
        sources = {name: getattr(judged.note, name) for name in ("note", "transcript", "context")}
        cited = any(quote.source == "reference" for record in records for quote in record.evidence)
        sources["reference"] = judged.note.reference if cited else ""
        notes.append(
            {
                "sources": {name: texts.setdefault(text, len(texts)) for name, text in sources.items()},
                "figures": [counted(scored.words, "word"), *_figures(judged, measures)],
                "errors": judged.note.errors,
                "passedOver": passed_over(judged, measures) if contents.with_text else [],
                "images": [
                    texts.setdefault(url, len(texts)) for url in filter(None, map(_thumbnail, judged.note.images))
                ],
                "items": [
                    _item(measures[record.measure], finding, record)
                    for finding, record in found
                    if record.item and (record.origin != Origin.METRIC or record.error)
                ],
            }
        )
    page.encounters.append(_json({"texts": list(texts), "notes": notes}))


@lru_cache(maxsize=512)
def _thumbnail(path: str) -> str | None:
    """Return a thumbnail's URL, or None if the image has moved since the run."""
    try:
        return read_picture(Path(path), "").thumbnail_url(_THUMBNAIL_PIXELS)
    except ClinjudgeError:
        return None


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


def _figures(judged: JudgedNote, measures: Mapping[str, Measure]) -> Iterator[str]:
    for measure, score in judged.note.scores.items():
        for line in score_lines(measures[measure], score):
            yield f"{line.share.label} {figure(line.value)}{' (partial)' if score.skipped and not line.detail else ''}"


def _item(measure: Measure, finding: Finding, record: VerdictRecord) -> list[object]:
    """Pack an item as a list, since names would take as much room as the values. viewer.js unpacks it."""
    votes = "; ".join(f"{m.judge}: {'none' if m.verdict is None else m.verdict}" for m in record.members or ())
    error = record.error and f"{capitalised(record.error)}."
    points = (
        record.earned is not None
        and not measure.is_one_grade
        and f"Points: {record.earned:.3g} of {max(record.points or 0, 0):g}."
    )
    reason = " ".join(filter(None, (error, record.explanation, points or None, votes and f"Votes: {votes}.")))
    evidence = [[quote.source, quote.start, quote.end, quote.speaker, quote.time] for quote in record.evidence]
    is_grade = measure.is_one_grade and record.passed is not None
    group = _GROUPS.get(finding.tone) or (measure.heading if finding.priority or is_grade else "Passed")
    shown = group, finding.label, finding.tone, round(finding.priority)
    return [*shown, record.item, record.note_span, reason, evidence, is_grade]


def _json(value: object) -> str:
    # No note can then close the element that holds it, and none reads as markup to any other program.
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return text.replace("<", "\\u003c").replace(">", "\\u003e")
