"""What stays in memory of a judged note: enough to score, slice, rank and pair it."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.findings import EMPTY_GROUP, EMPTY_SEVERITY, finding_group, severity
from clinjudge.core.hashing import digest
from clinjudge.core.items import DRAFTED_CHECKLIST, KEY, METRIC, OPEN, RULES, VERACITY
from clinjudge.core.records import VerdictRecord
from clinjudge.core.shares import EMPTY_NOTES
from clinjudge.core.signature import seed_of
from clinjudge.core.summary import Summary, Systems
from clinjudge.measures.empty import counts_as_empty
from clinjudge.results.files import REBUILD, RunFiles
from clinjudge.results.index import JudgedNote, NoteIndex
from clinjudge.results.run import read_summary
from clinjudge.results.scores import Tally, system_score, tally
from clinjudge.text.words import CJK

_WORD = re.compile(rf"[{CJK}]|[^\W_][^\s{CJK}]*+")


@dataclass(frozen=True, slots=True)
class ScoredNote:
    position: int
    id: str
    system: str
    columns: Mapping[str, str]
    words: int
    tallies: Mapping[str, Tally]
    severity: float
    findings: Counter[str]
    """By `finding_group`."""
    text: str
    """A hash, as are the next two."""
    transcript: str | None
    bases: Mapping[str, str]
    """By measure, what the note was judged against. Absent where it has no items."""

    @property
    def is_empty(self) -> bool:
        return VERACITY in self.tallies and bool(self.tallies[VERACITY].counts["empty"])


@dataclass(frozen=True, eq=False)
class ScoredRun:
    folder: Path
    summary: Summary
    notes: Sequence[ScoredNote]
    load: Callable[[int], JudgedNote]
    """Reads a note's texts and verdicts from disk, by its position."""


def scored_note(position: int, judged: JudgedNote, skipped: Collection[str]) -> ScoredNote:
    """`skipped`: the measures whose entry in the note's `errors` is no failure."""
    note, by_measure = judged.note, judged.by_measure()
    empty = note.no_content or counts_as_empty(note, by_measure.get(VERACITY, ()))
    found = [record for record in judged.verdicts if severity(record)]
    return ScoredNote(
        position,
        note.id,
        note.system,
        note.columns,
        words=len(_WORD.findall(note.note)),
        tallies={
            m: tally(records, failed=m in note.errors, skipped=m in skipped, empty=empty and m == VERACITY)
            for m, records in by_measure.items()
        },
        severity=EMPTY_SEVERITY if empty else max(map(severity, found), default=0),
        findings=Counter([EMPTY_GROUP] if empty else map(finding_group, found)),
        text=digest(note.note),
        transcript=_text_digest(note.transcript) if note.transcript else None,
        bases={
            m: _basis(by_measure[RULES] if m == OPEN else own, note.reference) for m, own in by_measure.items() if own
        },
    )


def system_scores(notes: Sequence[ScoredNote], seed: int, *, by_section: bool = True) -> Systems:
    by_system: dict[str, dict[str, list[Tally]]] = {}
    for note in notes:
        for measure, counted in note.tallies.items():
            by_system.setdefault(note.system, {}).setdefault(measure, []).append(counted)
    return {
        system: {m: system_score(m, tallies, seed, by_section=by_section) for m, tallies in measures.items()}
        for system, measures in by_system.items()
    }


def read_scored_run(files: RunFiles) -> ScoredRun:
    folder, summary, index = files.folder, read_summary(files), NoteIndex(files)
    skips = {(gap.measure, gap.reason) for gap in summary.gaps if gap.kind == "skipped"}
    notes = []
    for position in range(len(index)):
        judged = index.load(position)
        notes.append(scored_note(position, judged, [m for m, why in judged.note.errors.items() if (m, why) in skips]))
    _require_whole(folder, summary, notes)
    return ScoredRun(folder, _with_empty_notes(summary, notes), notes, index.load)


def _with_empty_notes(summary: Summary, notes: Sequence[ScoredNote]) -> Summary:
    """The first release stored no figure for them."""
    if all(own[VERACITY].notes_empty is not None for own in summary.systems.values() if VERACITY in own):
        return summary
    systems = {system: dict(own) for system, own in summary.systems.items()}
    for system, own in system_scores(notes, seed_of(summary.signature), by_section=False).items():
        figures = own[VERACITY].model_dump(include={EMPTY_NOTES.figure, EMPTY_NOTES.interval_field})
        systems[system][VERACITY] = systems[system][VERACITY].model_copy(update=figures)
    return summary.model_copy(update={"systems": systems})


def _require_whole(folder: Path, summary: Summary, notes: Sequence[ScoredNote]) -> None:
    """A file that was cut at the end of a line reads well, and would give other scores."""
    found: Counter[tuple[str, str, str]] = Counter()
    for note in notes:
        for measure, counted in note.tallies.items():
            found[note.system, measure, "notes_total"] += 1
            found.update(
                {(note.system, measure, name): counted.counts[name] for name in ("judged", "total", "skipped")}
            )
    stated = Counter(
        {
            (system, measure, name): getattr(score, name)
            for system, scores in summary.systems.items()
            for measure, score in scores.items()
            for name in ("notes_total", "judged", "total", "skipped")
        }
    )
    if found != stated:
        raise ClinjudgeError(f"{folder}: its notes and verdicts do not add up to its summary. {REBUILD}")


def _basis(records: Sequence[VerdictRecord], reference: str) -> str:
    """A judge words the facts of a reference or a draft anew in each run, so their source stands for them."""
    origin = records[0].origin
    if origin in ("checklist", DRAFTED_CHECKLIST, "rule"):
        return digest(sorted((r.item.casefold().split(), r.expected, r.importance, r.points) for r in records))
    return _text_digest(reference) if origin in ("reference", KEY, METRIC) else origin


def _text_digest(text: str) -> str:
    return digest(" ".join(text.split()))
