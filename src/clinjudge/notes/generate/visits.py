"""Reads the transcripts that notes are to be written from."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from clinjudge.core.errors import raise_problems
from clinjudge.core.messages import log
from clinjudge.files.tables import Table
from clinjudge.measures.cases import Note
from clinjudge.notes.reading import read_notes


def read_visits(tables: Sequence[Table], renamed: Mapping[str, str], limit: int | None) -> list[Note]:
    """One for each encounter, so a file that already holds several systems' notes serves too."""
    visits: dict[str, Note] = {}
    problems = []
    rows = read_notes(tables, renamed, needed="transcript")
    for row in rows:
        first = visits.setdefault(row.id, row)
        if not row.transcript:
            problems.append(f"{row.place}: the transcript is missing. Add it, or delete the row.")
        elif first.transcript.split() != row.transcript.split():
            problems.append(f"{row.place}: the same id as {first.place}, and another transcript. Give each its own id.")
    raise_problems(problems)
    if any(row.text for row in rows) and not any(row.reference for row in rows):
        log.warning(
            "The input's own notes are left out. If clinicians wrote them, keep them as the reference for recall: "
            "give --column reference=note, with your header in place of 'note'."
        )
    blank = dict.fromkeys((header for row in rows for header in row.columns), "")
    return [replace(visit, columns={**blank, **visit.columns}) for visit in list(visits.values())[:limit]]
