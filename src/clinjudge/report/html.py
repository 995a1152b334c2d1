"""report.html: one file, with no script and no outside request."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterator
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


def render_report(
    summary: Summary, notes: Callable[[], Iterator[NoteRecord]], verdicts: Callable[[], Iterator[VerdictRecord]]
) -> Iterator[str]:
    """The records are read twice over, so that only those of the notes on show are held in memory."""
    worst_of_note: dict[tuple[str, str], float] = {}

    def ranked() -> Iterator[VerdictRecord]:
        for record in verdicts():
            key = record.id, record.system
            worst_of_note[key] = max(worst_of_note.get(key, 0), severity(record))
            yield record

    findings = worst_findings(ranked(), _FINDINGS_SHOWN)
    chosen = heapq.nlargest(
        MAX_NOTES_SHOWN, enumerate(notes()), key=lambda pair: worst_of_note.get((pair[1].id, pair[1].system), 0)
    )
    shown = {(note.id, note.system): _Shown(f"note-{at + 1}", note) for at, note in sorted(chosen, key=lambda p: p[0])}
    for record in verdicts():
        if entry := shown.get((record.id, record.system)):
            entry.verdicts.setdefault(record.measure, []).append(record)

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
