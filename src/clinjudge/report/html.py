"""report.html: one file, with no script and no outside request."""

import heapq
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from importlib import resources

import jinja2

from clinjudge.report import wording
from clinjudge.report.findings import finding_label, severity, worst_findings
from clinjudge.runs.records import NoteRecord, VerdictRecord
from clinjudge.runs.summary import Summary

MAX_NOTES_SHOWN = 300
_FINDINGS_SHOWN = 15


@dataclass
class _Shown:
    anchor: str
    note: NoteRecord
    verdicts: dict[str, list[VerdictRecord]] = field(default_factory=dict)

    def faults(self) -> Counter[str]:
        return Counter(
            finding_label(record) for records in self.verdicts.values() for record in filter(severity, records)
        )


class Report:
    """Keeps the worst of the notes as they are judged, so that its memory does not grow with the run."""

    def __init__(self) -> None:
        self._worst_notes: list[tuple[float, int, _Shown]] = []

    def add(self, position: int, note: NoteRecord, verdicts: Sequence[VerdictRecord]) -> None:
        entry = _Shown(f"note-{position + 1}", note)
        for record in verdicts:
            entry.verdicts.setdefault(record.measure, []).append(record)
        heapq.heappush(self._worst_notes, (max(map(severity, verdicts), default=0), -position, entry))
        if len(self._worst_notes) > MAX_NOTES_SHOWN:
            heapq.heappop(self._worst_notes)

    def render(self, summary: Summary) -> Iterator[str]:
        return _render(summary, [entry for *_, entry in sorted(self._worst_notes, key=lambda ranked: -ranked[1])])


def _render(summary: Summary, entries: Sequence[_Shown]) -> Iterator[str]:
    shown = {(entry.note.id, entry.note.system): entry for entry in entries}
    records = (record for entry in entries for records in entry.verdicts.values() for record in records)
    findings = worst_findings(records, _FINDINGS_SHOWN)
    files = resources.files("clinjudge.report")
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    yield from environment.from_string((files / "report.html.j2").read_text(encoding="utf-8")).generate(
        stylesheet=(files / "report.css").read_text(encoding="utf-8"),
        summary=summary,
        findings=findings,
        shown=shown,
        notes_total=sum(next(iter(scores.values())).notes_total for scores in summary.systems.values()),
        wording=wording,
        label=finding_label,
        severity=severity,
    )
