"""Count how many of the raters' major findings the judge had: those that they marked, and items that they graded."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from clinjudge.analysis.agree.labels import Label, Labelled
from clinjudge.analysis.agree.marks import (
    find_words,
    item_about,
    judges_finding,
    kind_of,
    overlaps,
    text_marked,
    was_looked_for,
)
from clinjudge.analysis.agree.results import MajorFindings, MissedFinding
from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.measure import Measure
from clinjudge.core.records import JudgedNote, VerdictRecord
from clinjudge.results.files import RunFiles
from clinjudge.results.run import read_note_records
from clinjudge.results.scored import NoteIndex
from clinjudge.stats.intervals import by_encounter, clustered_share
from clinjudge.text.sentences import Span


@dataclass
class _Finding:
    """One fault counts once, however many raters named it."""

    kind: str
    words: str
    span: Span | None
    record: VerdictRecord | None
    is_marked: bool = False
    raters: set[str] = field(default_factory=set)

    @property
    def is_found(self) -> bool:
        return self.record is not None and self.record.passed is False


def major_findings(
    files: RunFiles, measures: Mapping[str, Measure], marks: Sequence[Label], items: Sequence[Labelled], seed: int
) -> tuple[MajorFindings | None, list[str]]:
    """Return the figures, and the places of the marks whose words are not in the run."""
    by_note: dict[tuple[str, str], list[_Finding]] = defaultdict(list)
    for item in (own for own in items if own.verdict is not None and measures[own.measure].grades_harm):
        if (record := item.record) and (raters := [r for r, grade in item.severities.items() if grade == "major"]):
            kind = kind_of(measures[item.measure], record)
            _add(by_note[item.id, item.system], _Finding(kind, record.item, None, record), *raters)
    unmatched, unjudged = [], 0
    for mark, judged in _with_notes(files, marks):
        if not judged or not (span := find_words(text_marked(judged.note, mark.marked_as), mark.item, mark.start)):
            unmatched.append(mark.place)
        elif mark.severity == "major" and not was_looked_for(mark.marked_as, judged, measures):
            unjudged += 1
        elif mark.severity == "major":
            known, kind = by_note[mark.id, judged.note.system], mark.marked_as
            passed = [own.record for own in known if own.record and not own.is_found]
            record = judges_finding(kind, span, judged, measures, mark.same_as)
            record = record or item_about(kind, span, judged, measures, passed)
            _add(known, _Finding(kind, mark.item, span, record, is_marked=True), mark.rater)
    if not (by_note or unjudged):
        return None, unmatched
    findings = [(id, system, own) for (id, system), found in by_note.items() for own in found]
    return MajorFindings(
        total=len(findings),
        found=sum(own.is_found for *_, own in findings),
        called_major=sum(own.record is not None and own.record.severity == "major" for *_, own in findings),
        share=clustered_share(by_encounter((id, own.is_found, 1) for id, _, own in findings), seed),
        marked=sum(own.is_marked for *_, own in findings),
        marked_found=sum(own.is_marked and own.is_found for *_, own in findings),
        unjudged=unjudged,
        missed=[
            MissedFinding(id=id, system=system, kind=own.kind, words=own.words, raters=sorted(own.raters))
            for id, system, own in findings
            if not own.is_found
        ],
    ), unmatched


def _add(known: list[_Finding], new: _Finding, *raters: str) -> None:
    same = next((own for own in known if _is_same(own, new)), None)
    if same is None:
        known.append(same := new)
    same.is_marked |= new.is_marked
    same.raters.update(raters)


def _is_same(known: _Finding, new: _Finding) -> bool:
    if known.record or new.record:
        return bool(known.record and new.record and known.record.item_id == new.record.item_id)
    return bool(known.kind == new.kind and known.span and new.span and overlaps(known.span, new.span))


def _with_notes(files: RunFiles, marks: Sequence[Label]) -> Iterator[tuple[Label, JudgedNote | None]]:
    if not marks:
        return
    index, positions = NoteIndex(files), defaultdict[str, dict[str, int]](dict)
    for position, note in enumerate(read_note_records(files)):
        positions[note.id][note.system] = position
    for mark in marks:
        found = [at for system, at in positions[mark.id].items() if mark.system in ("", system)]
        if found[1:]:
            raise ClinjudgeError(f"{mark.place}: this fits several notes. Give its system.")
        yield mark, index.load(found[0]) if found else None
