"""Scores as rows of words, the same in the terminal and in Markdown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from clinjudge.core.measure import Measure
from clinjudge.core.summary import Systems
from clinjudge.report.wording import figure, score_lines, span


@dataclass(frozen=True)
class WordTable:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    words: int = 1
    """How many columns, from the left, hold words and not numbers."""


def score_table(systems: Systems, measures: Mapping[str, Measure]) -> WordTable:
    rows = [
        [system, line.share.label, figure(line.value), span(line.interval), line.judged, line.remark]
        for system, scores in systems.items()
        for measure, score in scores.items()
        for line in score_lines(measures[measure], score)
    ]
    return WordTable(["System", "Figure", "Score", "95% interval", "Judged", "Remarks"], rows, words=2)


def slice_table(column: str, values: Mapping[str, Systems], measures: Mapping[str, Measure]) -> WordTable:
    """Figure by figure, so that the slices stand next to each other."""
    by_figure: dict[str, list[list[str]]] = {}
    for value, systems in values.items():
        for system, scores in systems.items():
            for measure, score in scores.items():
                for line in score_lines(measures[measure], score):
                    cells = figure(line.value), span(line.interval), f"{score.notes_total:,}", line.judged
                    by_figure.setdefault(line.share.label, []).append([line.share.label, value, system, *cells])
    rows = [row for rows in by_figure.values() for row in rows]
    return WordTable(["Figure", column, "System", "Score", "95% interval", "Count", "Judged"], rows, words=3)
