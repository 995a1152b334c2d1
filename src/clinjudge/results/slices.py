"""A run is scored here by the values of an input column, such as specialty or site."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from clinjudge.core.errors import ClinjudgeError
from clinjudge.files.columns import header_key
from clinjudge.results.scored import ScoredNote, ScoredRun, system_scores

MAX_SLICES = 200
BLANK = "(blank)"
_LONGEST_VALUE = 200


@dataclass(frozen=True)
class Slicer:
    """A slicer sorts notes into slices by their value in one column."""

    column: str
    _spellings: Mapping[str, str]

    @property
    def values(self) -> list[str]:
        return [*sorted(self._spellings.values(), key=_reading_order), BLANK]

    def value(self, columns: Mapping[str, str]) -> str:
        return self._spellings.get(_cell(columns, self.column).casefold(), BLANK)


def make_slicers(names: Iterable[str], rows: Sequence[Mapping[str, str]]) -> list[Slicer]:
    """Find each column among the notes' other columns. Values that differ only in case or spacing are one slice."""
    headers = {header_key(header): header for header in dict.fromkeys(header for row in rows for header in row)}
    slicers = {}
    for name in names:
        if (column := headers.get(header_key(name))) is None:
            others = ", ".join(header[:40] for header in headers.values())
            fix = f"Choose from: {others}" if others else "Add it to the input, and score it again"
            raise ClinjudgeError(f"--by {name}: the input has no such column to slice by. {fix}.")
        spellings: dict[str, str] = {}
        for value in filter(None, (_cell(row, column) for row in rows)):
            spellings.setdefault(value.casefold(), value)
        spellings.pop(BLANK, None)
        if len(spellings) > MAX_SLICES or any(len(value) > _LONGEST_VALUE for value in spellings):
            raise ClinjudgeError(
                f"--by {name}: the column has over {MAX_SLICES} different values, or one of over {_LONGEST_VALUE} "
                "characters. Name a column that sorts the rows into groups."
            )
        slicers[column] = Slicer(column, spellings)
    return list(slicers.values())


def with_slices(run: ScoredRun, slicers: Sequence[Slicer], seed: int) -> ScoredRun:
    sliced = {}
    for slicer in slicers:
        groups: dict[str, list[ScoredNote]] = {value: [] for value in slicer.values}
        for note in run.notes:
            groups[slicer.value(note.columns)].append(note)
        sliced[slicer.column] = {
            value: system_scores(group, run.measures, seed, by_section=False)
            for value, group in groups.items()
            if group
        }
    return replace(run, summary=run.summary.model_copy(update={"slices": sliced}))


def _cell(columns: Mapping[str, str], column: str) -> str:
    if (value := columns.get(column)) is None:  # another file of the run may spell the header differently
        value = next((cell for header, cell in columns.items() if header_key(header) == header_key(column)), "")
    return " ".join(value.split())


def _reading_order(value: str) -> list[tuple[str, float]]:
    """Ward 9 comes before ward 10."""
    return [(words, float(number or 0)) for words, number in re.findall(r"(\D*)(\d+(?:\.\d+)?)?", value.casefold())]
