"""Writes a document's table as Markdown."""

from collections.abc import Sequence

Row = Sequence[str | None]
"""A cell is None where the one to its left spans it. A cell that spans rows is given again in each."""

_LONGEST_CELL_LINES = 4


def table_text(rows: Sequence[Row]) -> str:
    """Write a table. One that only arranges the page, in one column or with sections in cells, becomes paragraphs."""
    rows = [row for row in rows if _filled(row)]
    width = max(map(len, rows), default=0)
    is_layout = width == 2 and any(len(_lines(cell)) > _LONGEST_CELL_LINES for row in rows for cell in row)
    if is_layout or all(len(_filled(row)) < 2 for row in rows):
        return "\n\n".join(cell.strip("\n") for row in rows for cell in _filled(row))
    # A row that spans the table above its header is its title.
    first = next(at for at, row in enumerate(rows) if len(_filled(row)) > 1 or not row[0] or None not in row)
    titles, (header, *body) = [" ".join(_lines(row[0])) for row in rows[:first]], rows[first:]
    if None in header and body[1:] and header[0] in ("", body[0][0]):
        header = _joined_headers(header, body.pop(0))
    lines = [f"| {' | '.join(map(_cell, [*row, *[''] * (width - len(row))]))} |" for row in (header, *body)]
    return "\n".join([*(f"{title.strip('*:')}:" for title in titles), lines[0], "|" + " --- |" * width, *lines[1:]])


def _joined_headers(upper: Row, lower: Row) -> Row:
    """Join two rows of headers, such as "Right" above "Active" and "Passive", into one."""
    names, group = [], ""
    for above, below in zip(upper, lower, strict=False):
        group = group if above is None else above
        names.append(" ".join(dict.fromkeys(" ".join(_lines(own)).strip("*") for own in (group, below) if own)))
    return [*names, *lower[len(upper) :], *upper[len(lower) :]]


def _filled(row: Row) -> list[str]:
    return [cell for cell in row if cell and cell.strip()]


def _lines(cell: str | None) -> list[str]:
    return [line.strip() for line in (cell or "").split("\n") if line.strip()]


def _cell(cell: str | None) -> str:
    return "<br>".join(_lines(cell)).replace("|", "\\|")
