"""Only a little of each judged note stays in memory: enough to score, slice, rank and pair it."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.hashing import digest
from clinjudge.core.items import EMPTY_GROUP, EMPTY_PRIORITY, Group
from clinjudge.core.measure import Measure
from clinjudge.core.records import JudgedNote, NoteRecord, VerdictRecord
from clinjudge.core.shares import EMPTY, Counts, Tally
from clinjudge.core.signature import seed_of
from clinjudge.core.summary import Summary, SystemRisk, Systems
from clinjudge.results.files import NOTES_FILE, REBUILD, VERDICTS_FILE, RunFiles
from clinjudge.results.risk import risk_counts, system_risk
from clinjudge.results.run import parsed
from clinjudge.results.scores import system_score, tally
from clinjudge.text.words import CJK

_Record = TypeVar("_Record", bound=BaseModel)
_Key = tuple[str, str]
_NOTE_FILE = re.compile(r"(?:(?<=note at )|(?<=, from )).*?(?=\.note\.\w)", re.I)
_WORD = re.compile(rf"[{CJK}]|[^\W_][^\s{CJK}]*+")


class _NoteKey(BaseModel):
    id: str
    system: str


@dataclass(slots=True)
class _Block:
    """A block is a stretch of lines that belong to one note."""

    line: int
    start: int
    size: int = 0


class NoteIndex:
    """An index knows where each note's lines stand in the files, so that one note can be read alone."""

    def __init__(self, files: RunFiles) -> None:
        self._files = files
        self._notes = list(_blocks(files, NOTES_FILE).items())
        self._verdicts = _blocks(files, VERDICTS_FILE)

    def __len__(self) -> int:
        return len(self._notes)

    def load(self, position: int) -> JudgedNote:
        key, blocks = self._notes[position]
        [note, *_] = _read(self._files, NOTES_FILE, blocks, NoteRecord)
        return JudgedNote(note, list(_read(self._files, VERDICTS_FILE, self._verdicts.get(key, []), VerdictRecord)))


def _blocks(files: RunFiles, name: str) -> dict[_Key, list[_Block]]:
    blocks: dict[_Key, list[_Block]] = {}
    path, previous, start = files.folder / name, None, 0
    with files.open(name) as file:
        for number, line in enumerate(file, start=1):
            if line.strip():
                owner = parsed(line, _NoteKey, path, number)
                if previous != (owner.id, owner.system):
                    previous = owner.id, owner.system
                    blocks.setdefault(previous, []).append(_Block(number, start))
            if previous:
                blocks[previous][-1].size += len(line)
            start += len(line)
    return blocks


def _read(files: RunFiles, name: str, blocks: list[_Block], model: type[_Record]) -> Iterator[_Record]:
    path = files.folder / name
    with files.open(name) as file:
        for block in blocks:
            file.seek(block.start)
            lines = enumerate(file.read(block.size).split(b"\n"), start=block.line)
            yield from (parsed(line, model, path, number) for number, line in lines if line.strip())


@dataclass(frozen=True, slots=True)
class ScoredNote:
    position: int
    id: str
    system: str
    columns: Mapping[str, str]
    words: int
    tallies: Mapping[str, Tally]
    priority: float
    findings: Counter[Group]
    text: str
    """This is a hash, as are the next two."""
    transcript: str | None
    bases: Mapping[str, str]
    """Each measure that has items says here what the note was judged against."""

    @property
    def is_empty(self) -> bool:
        return any(counted.counts[EMPTY] for counted in self.tallies.values())


@dataclass(frozen=True, eq=False)
class ScoredRun:
    folder: Path
    summary: Summary
    measures: Mapping[str, Measure]
    notes: Sequence[ScoredNote]
    load: Callable[[int], JudgedNote]
    """This reads a note's texts and verdicts from disk, by its position."""


def scored_note(
    position: int, judged: JudgedNote, measures: Mapping[str, Measure], skipped: Collection[str]
) -> ScoredNote:
    """Count a note. Under the measures in `skipped`, its error is no failure."""
    note, by_measure = judged.note, judged.by_measure()
    tallies = {name: tally(measures[name], note, own, skipped=name in skipped) for name, own in by_measure.items()}
    is_empty = any(counted.counts[EMPTY] for counted in tallies.values())
    doubted = (measures[record.measure].finding(record) for record in judged.verdicts if record.is_in_doubt)
    found = [finding for finding in doubted if finding.priority]
    return ScoredNote(
        position,
        note.id,
        note.system,
        note.columns,
        words=len(_WORD.findall(note.note)),
        tallies=tallies,
        priority=EMPTY_PRIORITY if is_empty else max((finding.priority for finding in found), default=0),
        findings=Counter([EMPTY_GROUP] if is_empty else (finding.group for finding in found)),
        text=digest(note.note),
        transcript=digest(" ".join(note.transcript.split())) if note.transcript else None,
        bases={name: measures[name].basis(judged, own) for name, own in by_measure.items() if own},
    )


def system_scores(
    notes: Sequence[ScoredNote], measures: Mapping[str, Measure], seed: int, *, by_section: bool = True
) -> Systems:
    by_system: dict[str, dict[str, list[Tally]]] = {}
    for note in notes:
        for name, counted in note.tallies.items():
            by_system.setdefault(note.system, {}).setdefault(name, []).append(counted)
    return {
        system: {name: system_score(measures[name], own, seed, by_section=by_section) for name, own in tallies.items()}
        for system, tallies in by_system.items()
    }


def risk_by_system(notes: Sequence[ScoredNote], measures: Mapping[str, Measure]) -> dict[str, list[Counts]]:
    by_system: dict[str, list[Counts]] = {}
    for note in notes:
        if (counts := risk_counts(note.tallies, measures)) is not None:
            by_system.setdefault(note.system, []).append(counts)
    return by_system


def system_risks(notes: Sequence[ScoredNote], measures: Mapping[str, Measure], seed: int) -> dict[str, SystemRisk]:
    by_system = risk_by_system(notes, measures)
    return {system: system_risk(own, measures.values(), seed) for system, own in by_system.items()}


def read_scored_run(files: RunFiles, summary: Summary, measures: Mapping[str, Measure]) -> ScoredRun:
    index, notes = NoteIndex(files), []
    skips = {(gap.measure, gap.reason) for gap in summary.gaps if gap.kind == "skipped"}
    for position in range(len(index)):
        judged = index.load(position)
        if not {*judged.note.scores, *(record.measure for record in judged.verdicts)} <= measures.keys():
            raise _not_whole(files.folder)
        skipped = [name for name, why in judged.note.errors.items() if (name, why) in skips]
        notes.append(scored_note(position, judged, measures, skipped))
    _require_whole(files.folder, summary, notes)
    return ScoredRun(files.folder, _migrated(summary, notes, measures), measures, notes, index.load)


def _migrated(summary: Summary, notes: Sequence[ScoredNote], measures: Mapping[str, Measure]) -> Summary:
    """Add the figures that the run's release did not store, and take the ids out of the warnings that it did."""
    systems = {system: dict(own) for system, own in summary.systems.items()}
    for system, scores in systems.items():
        for name, stored in scores.items():
            if lacking := {share.figure for share in measures[name].shares} - stored.model_fields_set:
                tallies = [note.tallies[name] for note in notes if note.system == system and name in note.tallies]
                now = system_score(measures[name], tallies, seed_of(summary.signature), by_section=False)
                added = now.model_dump(include=lacking | {f"{figure}_interval" for figure in lacking})
                scores[name] = stored.model_copy(update=added)
    warnings = [_NOTE_FILE.sub("ID", warning) for warning in summary.warnings]
    update: dict[str, object] = {"systems": systems, "warnings": warnings}
    if risks := summary.risk or system_risks(notes, measures, seed_of(summary.signature)):
        update["risk"] = risks
    return summary.model_copy(update=update)


def _require_whole(folder: Path, summary: Summary, notes: Sequence[ScoredNote]) -> None:
    """A file that was cut at the end of a line reads well, and would give other scores."""
    found, stated = Counter[tuple[str, str, str]](), Counter[tuple[str, str, str]]()
    for note in notes:
        for measure, counted in note.tallies.items():
            found[note.system, measure, "notes_total"] += 1
            for name in ("judged", "total", "skipped"):
                found[note.system, measure, name] += counted.counts[name]
    for system, scores in summary.systems.items():
        for measure, score in scores.items():
            for name in ("notes_total", "judged", "total", "skipped"):
                stated[system, measure, name] = getattr(score, name)
    if found != stated:
        raise _not_whole(folder)


def _not_whole(folder: Path) -> ClinjudgeError:
    return ClinjudgeError(f"{folder}: its notes and verdicts do not add up to its summary. {REBUILD}")
