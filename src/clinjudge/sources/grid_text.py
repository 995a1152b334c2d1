"""Writes a document's table as Markdown."""

from collections.abc import Sequence

_LONGEST_CELL_LINES = 4


def table_text(rows: Sequence[Sequence[str]]) -> str:
    """A table that only arranges the page, with one column or with whole sections in its cells, becomes paragraphs."""
    cells = [[[line.strip() for line in cell.split("\n") if line.strip()] for cell in row] for row in rows]
    width = max(map(len, cells), default=0)
    is_layout = width == 2 and any(len(lines) > _LONGEST_CELL_LINES for row in cells for lines in row)
    if is_layout or all(sum(map(bool, row)) < 2 for row in cells):
        return "\n\n".join(cell.strip("\n") for row in rows for cell in row if cell.strip())
    lines = [
        f"| {' | '.join('<br>'.join(own).replace('|', chr(92) + '|') for own in [*row, *[[]] * (width - len(row))])} |"
        for row in cells
        if any(row)
    ]
    # A row that spans the table is a title. The rule goes below the first one that does not.
    titles = next(at for at, row in enumerate(filter(any, cells)) if at > 1 or sum(map(bool, row)) > 1 or not row[0])
    above = [" ".join(row[0]) for row in filter(any, cells)][:titles]
    return "\n".join([*above, lines[titles], "|" + " --- |" * width, *lines[titles + 1 :]])
