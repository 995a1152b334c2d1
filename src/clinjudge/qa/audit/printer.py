"""Put an audit into words, for the terminal and for its two pages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from clinjudge.models.pictures import Picture
from clinjudge.qa.audit.entries import Entry
from clinjudge.qa.audit.options import AuditOptions
from clinjudge.qa.audit.overlap import Overlap, grouped
from clinjudge.qa.audit.profile import MapPoint
from clinjudge.qa.audit.results import PAIRS_FILE, SHIFTED_KEY, SKEWED_LETTERS, AuditSummary, Finding, Place, Written
from clinjudge.report.console import make_console, print_sentences
from clinjudge.report.page.render import render_plain
from clinjudge.results.files import REPORT_FILE
from clinjudge.text.phrases import counted

_FINDINGS_PRINTED, _ROWS_PRINTED = 3, 8
_FINDINGS_SHOWN, _ROWS_SHOWN = 50, 20
_NEAREST_SHOWN, _AROUND_THE_THRESHOLD = 20, 30
_THUMBNAIL_SIDE = 220


@dataclass(frozen=True)
class _Pair:
    distance: float
    sides: Sequence[Entry | Picture]
    embedding: float | None = None
    """Only a pair of images has this distance too."""


@dataclass(frozen=True)
class _Ranking:
    title: str
    flag: str
    threshold: float
    pairs: list[_Pair]

    @property
    def within(self) -> int:
        return sum(pair.distance <= self.threshold for pair in self.pairs)

    def shown(self) -> Iterator[tuple[int, _Pair]]:
        """Yield the nearest pairs of all, and those on either side of the threshold, with their ranks."""
        within = self.within
        for rank, pair in enumerate(sorted(self.pairs, key=lambda pair: pair.distance), start=1):
            if rank <= _NEAREST_SHOWN or within - _AROUND_THE_THRESHOLD < rank <= within + _AROUND_THE_THRESHOLD:
                yield rank, pair


def print_audit(summary: AuditSummary, folder: Path) -> None:
    console = make_console()
    for (kind, fault), own in _by_kind(summary).items():
        title = f"{'Fault' if fault else 'To review'}: {_title(kind, own)}"
        print_sentences(console, [title], "bold red" if fault else "bold yellow")
        print_sentences(console, (f"  {finding.message}{_rows(finding)}" for finding in own[:_FINDINGS_PRINTED]))
    print_sentences(console, [_verdict(summary)], "bold")
    print_sentences(console, (f"Not checked. {sentence}" for sentence in summary.not_checked), "yellow")
    print_sentences(console, map(_written, summary.written))
    print_sentences(console, [f"Every finding: {folder / REPORT_FILE}. The nearest pairs: {folder / PAIRS_FILE}"])


def audit_page(summary: AuditSummary, entries: Sequence[Entry], spots: Sequence[MapPoint]) -> Iterator[str]:
    by_place = {(entry.problem.file, entry.problem.row, entry.problem.id): entry for entry in entries}

    def entry_at(place: Place) -> Entry:
        return by_place[place.file, place.row, place.id]

    return render_plain(
        "audit.html.j2",
        summary=summary,
        verdict=_verdict(summary),
        written=list(map(_written, summary.written)),
        groups=[(_title(kind, own), fault, own) for (kind, fault), own in _by_kind(summary).items()],
        findings_shown=_FINDINGS_SHOWN,
        rows_shown=_ROWS_SHOWN,
        entry_at=entry_at,
        spots=spots,
        pairs_file=PAIRS_FILE,
    )


def pairs_page(summary: AuditSummary, within: Overlap, leaks: Overlap | None, options: AuditOptions) -> Iterator[str]:
    scopes = [*([("against the training set", leaks)] if leaks else []), ("within the set", within)]
    rankings = [ranking for scope, overlap in scopes for ranking in _rankings(scope, overlap, options) if ranking.pairs]
    thumbnail = cache(lambda picture: picture.thumbnail_url(_THUMBNAIL_SIDE))
    return render_plain(
        "pairs.html.j2", summary=summary, rankings=rankings, thumbnail=thumbnail, report_file=REPORT_FILE
    )


def _rankings(scope: str, overlap: Overlap, options: AuditOptions) -> list[_Ranking]:
    images = [_Pair(p.distance, (p.first, p.second), p.embedding) for p in overlap.images]
    worded = [_Pair(pair.wording, sides) for pair, *sides in overlap.texts]
    meant = [_Pair(p.meaning, (a, b)) for p, a, b in overlap.texts if p.meaning is not None and a.answers_alike(b)]
    return [
        _Ranking(f"Images, {scope}", "--image-threshold", options.image_threshold, images),
        _Ranking(f"Wording, {scope}", "--wording-threshold", options.wording_threshold, worded),
        _Ranking(f"Meaning, {scope}", "--meaning-threshold", options.meaning_threshold, meant),
    ]


def _by_kind(summary: AuditSummary) -> dict[tuple[str, bool], list[Finding]]:
    return grouped(summary.findings, lambda finding: [(finding.kind, finding.fault)])


def _title(kind: str, findings: Sequence[Finding]) -> str:
    rows = {(row.file, row.row, row.id) for finding in findings for row in finding.rows}
    several = f" in {counted(len(findings), 'finding')}" * (len(findings) > 1)
    return f"{kind.replace('_', ' ')}, {counted(len(rows), 'row')}{several}"


def _rows(finding: Finding) -> str:
    if finding.kind in (SHIFTED_KEY, SKEWED_LETTERS):
        return ""
    by_file = grouped(finding.rows[:_ROWS_PRINTED], lambda row: [Path(row.file).name])
    files = {file: [str(row.row) for row in rows] for file, rows in by_file.items()}
    places = "; ".join(f"{file}, row{'s' * (len(rows) > 1)} {', '.join(rows)}" for file, rows in files.items())
    return f" ({places}{' and more' * (len(finding.rows) > _ROWS_PRINTED)})"


def _verdict(summary: AuditSummary) -> str:
    faults = sum(finding.fault for finding in summary.findings)
    against = f", against {summary.against:,} for training" if summary.against else ""
    found = f"{counted(faults, 'fault') if faults else 'no fault'}, and {len(summary.findings) - faults:,} to review"
    return f"Audited {counted(summary.questions, 'question')}{against}: {found}."


def _written(copy: Written) -> str:
    reasons = ", ".join(f"{count:,} for {kind.replace('_', ' ')}" for kind, count in copy.left_out.items())
    parts = f"Wrote {copy.file}: {counted(copy.rows, 'row')}.", reasons and f"Left out: {reasons}.", copy.remark
    return " ".join(filter(None, parts))
