"""A table's own columns are found here, so that a person can say which is which."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from clinjudge.files.columns import Columns, cell_text
from clinjudge.files.documents.fhir import fhir_rows
from clinjudge.files.tables import read_table, renamed_columns
from clinjudge.notes.reading import HEADERS
from clinjudge.report.printable import one_line

COLUMN_TITLES = {
    "note": "The note",
    "transcript": "The transcript",
    "id": "The visit's id",
    "system": "Who or what wrote the note",
    "reference": "A clinician's own note",
    "context": "Chart data that the writer had",
}
_EXAMPLE_CHARACTERS = 40
# Each header that we know is a column of its own here, so that none hides another.
_ANY_KNOWN = Columns(
    {h: (h,) for accepted in HEADERS.values() for h in accepted}, (), sheets=("Notes",), adapt=fhir_rows
)


@dataclass(frozen=True)
class ColumnChoice:
    examples: dict[str, str]
    """Each of the table's headers has its first value here."""
    chosen: dict[str, str]
    """Each of our columns has its header here, or a blank."""
    renamed: dict[str, str]
    """These are the choices that `score` would not make by itself."""
    problem: str | None


def choose_columns(tables: Sequence[Path], given: Mapping[str, str]) -> ColumnChoice:
    """Take the given headers that the first table has, and find the other columns by their names."""
    examples: dict[str, str] = {}
    for row in read_table(tables[0], _ANY_KNOWN):
        for header, value in {**row.cells, **row.others}.items():
            examples[header] = examples.get(header) or one_line(cell_text(value)[:1000], _EXAMPLE_CHARACTERS)
    headers = list(examples)

    def matched(renamed: Mapping[str, str]) -> dict[str, str]:
        found = renamed_columns(HEADERS, renamed, []).match(headers)
        return {name: headers[found[name]] if name in found else "" for name in COLUMN_TITLES}

    usual = matched({})
    renamed = {name: own for name, own in given.items() if own in ("", *headers) and own != usual.get(name, own)}
    chosen = matched(renamed) | {name: own for name, own in given.items() if own in headers}
    twice = next((own for own, count in Counter(chosen.values()).items() if own and count > 1), None)
    problem = twice and f"The column '{twice}' is chosen twice. Choose None for one."
    return ColumnChoice(
        examples, chosen, renamed, problem if chosen["note"] else "Choose the column that holds the note."
    )
