"""The rows of the checklist editor are read here, just as those of a file are, and made from items."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from clinjudge.files.columns import Row
from clinjudge.rubrics.checklists import MODEL_DRAFTED, ChecklistItem, items_by_row
from clinjudge.rubrics.outlines import depth_of


class ChecklistRow(BaseModel):
    question: str = ""
    importance: str = ""
    expected: str = ""
    section: str = ""
    origin: str = ""
    is_deleted: bool = False

    @property
    def lines(self) -> list[str]:
        return [line for line in self.question.split("\n") if line.strip()]


@dataclass(frozen=True)
class ReadRows:
    by_row: list[list[ChecklistItem | str]]
    """Each line of a row is an item, or else its text if it is a heading."""
    problems: list[str]

    @property
    def items(self) -> list[ChecklistItem]:
        return [line for lines in self.by_row for line in lines if not isinstance(line, str)]


def read_rows(rows: Sequence[ChecklistRow]) -> ReadRows:
    lines = [(at, line) for at, row in enumerate(rows) if not row.is_deleted for line in row.lines]
    cells = [Row(f"row {at + 1}", rows[at].model_dump() | {"question": line}) for at, line in lines]
    read = ReadRows([[] for _ in rows], [])
    items = items_by_row(cells, False, read.problems)
    for number, (at, line) in enumerate(lines):
        read.by_row[at].append(items.get(number, line.strip()))
    return read


def meaning(items: Sequence[ChecklistItem]) -> list[object]:
    """Return what decides how the items are scored, however they were written."""
    return [(item.text, item.expected, item.importance, item.section) for item in items]


def rows_of(items: Sequence[ChecklistItem]) -> list[ChecklistRow]:
    """Write items as a clinician would, with headings. Where that would read otherwise, spell out every cell."""
    plain = _rows(items, spelt_out=False)
    return plain if meaning(read_rows(plain).items) == meaning(items) else _rows(items, spelt_out=True)


def with_details(rows: Sequence[ChecklistRow], at: int) -> list[int]:
    """Return a row's index, and those of its details."""
    found = [at]
    for below, row in list(enumerate(rows))[at + 1 :] if rows[at].lines else ():
        if row.lines and depth_of(row.lines[0]) <= min(map(depth_of, rows[at].lines)):
            break
        found += [below] * bool(row.lines)
    return found


def _rows(items: Sequence[ChecklistItem], *, spelt_out: bool) -> list[ChecklistRow]:
    rows, section, above = [], None, list[str]()
    for item in items:
        if item.section and item.section != section and not spelt_out:
            rows.append(ChecklistRow(question=f"{(section := item.section)}:"))
            above = []
        above = above[: above.index(item.parent) + 1] if item.parent in above else []
        rows.append(
            ChecklistRow(
                question="*" * len(above) + item.detail if above else item.text,
                importance=item.importance or "",
                expected=item.expected if spelt_out or item.expected == "no" else "",
                section=(item.section or "") if spelt_out else "",
                origin=MODEL_DRAFTED if item.drafted else "",
            )
        )
        above.append(item.text)
    return rows
