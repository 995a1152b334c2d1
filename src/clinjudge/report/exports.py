"""Results are exported here as tables, for a spreadsheet."""

import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path

from clinjudge.core.records import VerdictRecord
from clinjudge.core.risk import CAUTION
from clinjudge.files.sheets import write_csv, write_workbook
from clinjudge.report.contents import Contents
from clinjudge.report.wording import DISCLAIMER, evidence_text, gate_sentence, usage_sentence
from clinjudge.results.pairs.comparison import Difference, Pair
from clinjudge.results.run import Row, note_rows, part_rows, risk_rows, score_rows, slice_rows
from clinjudge.results.scored import ScoredRun

_TABLES = "scores risk differences changes flips slices sections tags criteria notes verdicts about".split()
"""These are the keys of `_tables`, which are needed before there are any results."""
_OUR_HEADER = re.compile(
    rb'\xef\xbb\xbf(?:"run",)?(?:(?:"id",|"column","value",)?"system","(?:measure|notes_major)",|"baseline_system",|"topic","text")'
)
_VERDICT_FIELDS = (
    *("id", "system", "measure", "section", "importance", "item", "expected", "verdict", "passed", "fault", "support"),
    *("points", "earned", "explanation", "judge", "review", "error", "skipped", "repeat", "origin", "item_id"),
)


def export_paths(path: Path) -> list[Path]:
    """Return every path that an export to this name may write."""
    return [path, *(_beside(path, table) for table in _TABLES if path.suffix.lower() == ".csv")]


def is_an_export(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            if path.suffix.lower() == ".csv":
                return _OUR_HEADER.match(file.read(200)) is not None
            with zipfile.ZipFile(file) as workbook, workbook.open("xl/workbook.xml") as sheets:
                return re.search(rb'name="Scores".*name="About"', sheets.read(100_000), re.S) is not None
    except (OSError, KeyError, zipfile.BadZipFile):
        return False


def write_export(path: Path, contents: Contents) -> None:
    """A workbook has a sheet for each table. A CSV file has the main table, and the others stand beside it."""
    tables = {name: grid for name, rows in _tables(contents).items() if (grid := _grid(name, rows)) is not None}
    if path.suffix.lower() == ".xlsx":
        write_workbook(path, {name.capitalize(): grid for name, grid in tables.items()})
        return
    main = next(name for name in ("differences" if contents.is_comparison else "verdicts", "scores") if name in tables)
    for name in _TABLES:
        # A table of an earlier export would pass for this one's, and may hold the text that this one leaves out.
        if (name not in tables or name == main) and is_an_export(_beside(path, name)):
            _beside(path, name).unlink()
    for name, grid in tables.items():
        write_csv(path if name == main else _beside(path, name), grid)


def _beside(path: Path, table: str) -> Path:
    return path.with_name(f"{path.stem}.{table}{path.suffix}")


def _tables(contents: Contents) -> dict[str, Iterable[Row]]:
    def of_each_run(rows: Callable[[ScoredRun], Iterable[Row]]) -> Iterator[Row]:
        for name, run in contents.named_runs.items():
            yield from ({"run": name, **row} if len(contents.runs) > 1 else row for row in rows(run))

    return {
        "scores": of_each_run(lambda run: score_rows(run.summary.systems)),
        "risk": of_each_run(lambda run: risk_rows(run.summary)),
        "differences": (row for pair in contents.pairs for row in _difference_rows(pair)),
        "changes": (row for pair in contents.pairs for row in _change_rows(pair)),
        "flips": _flip_rows(contents),
        "slices": of_each_run(lambda run: slice_rows(run.summary.slices)),
        "sections": of_each_run(lambda run: part_rows(run.summary.systems, "sections", "section")),
        "tags": of_each_run(lambda run: part_rows(run.summary.systems, "tags", "tag")),
        "criteria": of_each_run(lambda run: part_rows(run.summary.systems, "criteria", "question")),
        "notes": of_each_run(lambda run: note_rows(contents.load(run, note).note for note in run.notes)),
        "verdicts": of_each_run(
            lambda run: (
                _verdict_row(run, record) for note in run.notes for record in contents.load(run, note).verdicts
            )
        ),
        "about": ({"topic": topic, "text": text} for topic, text in _about(contents)),
    }


def _grid(name: str, rows: Iterable[Row]) -> Iterator[list[object]] | None:
    """Return the header and the rows, or None without any. Verdicts can be very many, and all have the same columns."""
    flat = map(_flat, rows)
    if not (known := list(islice(flat, 1 if name == "verdicts" else None))):
        return None
    header = list(dict.fromkeys(column for row in known for column in row))
    return chain([list[object](header)], ([row.get(column) for column in header] for row in chain(known, flat)))


def _flat(row: Mapping[str, object]) -> Row:
    flat: Row = {}
    for name, value in row.items():
        if name.endswith("interval") and not isinstance(value, str):
            flat[f"{name}_low"], flat[f"{name}_high"] = value if isinstance(value, tuple) else (None, None)
        else:
            flat[name] = ", ".join(f"{k}: {n}" for k, n in value.items()) if isinstance(value, dict) else value
    return flat


def _verdict_row(run: ScoredRun, record: VerdictRecord) -> Row:
    row = {name: getattr(record, name) for name in _VERDICT_FIELDS}
    return row | {
        "finding": run.measures[record.measure].finding(record).label,
        "evidence": evidence_text(record.evidence),
        "severity": record.severity,
        "category": record.category,
    }


def _difference_rows(pair: Pair) -> Iterator[Row]:
    def row(found: Difference, column: str | None = None, value: str | None = None) -> Row:
        systems = {"baseline_system": pair.baseline, "candidate_system": pair.candidate}
        return {**systems, "within": column, "value": value, **found.model_dump()}

    yield from map(row, pair.differences)
    yield from (row(found, part.column or "section", part.value) for part in pair.parts for found in part.differences)


def _change_rows(pair: Pair) -> Iterator[Row]:
    for kind, changes in (("lost", pair.lost), ("gained", pair.gained)):
        opening = {"baseline_system": pair.baseline, "candidate_system": pair.candidate, "change": kind}
        yield from (
            {**opening, **change.model_dump(), "evidence": evidence_text(change.evidence)} for change in changes
        )


def _flip_rows(contents: Contents) -> Iterator[Row]:
    for pair in contents.judges:
        for flip in pair.flips:
            row: Row = flip.model_dump(exclude={"verdicts", "explanations"}) | {
                "evidence": evidence_text(flip.evidence)
            }
            for side, *said in zip(("first", "second"), pair.judges, flip.verdicts, flip.explanations, strict=True):
                row |= zip((f"{side}_judge", f"{side}_verdict", f"{side}_explanation"), said, strict=True)
            yield row


def _about(contents: Contents) -> Iterator[tuple[str, str]]:
    yield from (("Conclusion", sentence) for sentence in contents.conclusions)
    yield from (("Gate", gate_sentence(gate)) for gate in contents.gates)
    yield from (("Notice", notice) for notice in contents.notices())
    yield from (("Notice", notice) for pair in contents.pairs for notice in pair.notices)
    yield from (("Notice", notice) for pair in contents.judges for notice in pair.notices)
    for name, run in contents.named_runs.items():
        summary = run.summary
        yield from (("Run", name), ("Judge", summary.judge), ("Signature", summary.signature))
        yield "Cost", usage_sentence(summary.usage)
    yield "Use", DISCLAIMER
    yield from [("Severity", CAUTION)] * any(run.summary.risk for run in contents.runs)
