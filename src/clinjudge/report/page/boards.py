"""Scores as charts: a board for each figure, with a bar for each system, slice or section."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from clinjudge.core.shares import Share
from clinjudge.core.summary import Score, SystemScore
from clinjudge.report.contents import Contents
from clinjudge.report.wording import Line, score_lines
from clinjudge.results.pairs.comparison import Difference
from clinjudge.results.pairs.entrants import Entrant, by_judge
from clinjudge.text.phrases import counted


@dataclass(frozen=True)
class Axis:
    low: float
    high: float

    def place(self, value: float) -> str:
        return f"{100 * (value - self.low) / (self.high - self.low):.1f}%"


@dataclass(frozen=True)
class Bar:
    name: str
    line: Line
    size: str


@dataclass(frozen=True)
class Board:
    share: Share
    condition: str
    """The judge or rubric, where they are not the same for all. Scores of different ones never share a board."""
    bars: list[Bar]

    @property
    def axis(self) -> Axis:
        ends = [end for bar in self.bars for end in bar.line.interval or ()] or [0, 1]
        return Axis(math.floor(min(ends) * 10) / 10, math.ceil(max(ends) * 10) / 10)


def leaderboard(contents: Contents) -> list[Board]:
    """The best system first."""
    boards = _boards(contents, ((e, e.name, e.scores) for e in contents.entrants))
    for board in boards:
        sign = 1 if board.share.lower_is_better else -1
        board.bars.sort(key=lambda bar: math.inf if bar.line.value is None else sign * bar.line.value)
    return boards


def slice_boards(contents: Contents) -> Iterator[tuple[str, list[Board]]]:
    for slicer in contents.slicers:
        rows = (
            (entrant, _name(contents, value, entrant), scores)
            for value in slicer.values
            for entrant in contents.entrants
            if (scores := entrant.run.summary.slices[slicer.column].get(value, {}).get(entrant.system))
        )
        yield slicer.column, _boards(contents, rows)


def section_boards(contents: Contents) -> list[Board]:
    scores = [(entrant, measure, score) for entrant in contents.entrants for measure, score in entrant.scores.items()]
    rows = (
        (entrant, _name(contents, section, entrant), {measure: score.sections[section]})
        for section in dict.fromkeys(section for *_, score in scores for section in score.sections)
        for entrant, measure, score in scores
        if section in score.sections
    )
    return _boards(contents, rows)


def difference_axis(found: Iterable[Difference]) -> Axis:
    reach = math.ceil(max((abs(end) for each in found for end in each.interval), default=1) * 20) / 20
    return Axis(-reach, reach)


def _name(contents: Contents, part: str, entrant: Entrant) -> str:
    return f"{part}, {entrant.name}" if len(contents.entrants) > 1 else part


def _boards(contents: Contents, rows: Iterable[tuple[Entrant, str, Mapping[str, Score]]]) -> list[Board]:
    groups = by_judge(contents.entrants)
    first_of_judge = {entrant: group[0] for group in groups for entrant in group}
    boards: dict[tuple[str, str, Entrant, str | None], Board] = {}
    for entrant, name, scores in rows:
        for measure, score in scores.items():
            rubric = entrant.run.summary.rubrics.get(measure)
            conditions = [f"judged by {first_of_judge[entrant].run.summary.judge}"] * (len(groups) > 1)
            if len({run.summary.rubrics.get(measure) for run in contents.runs} - {None}) > 1:
                conditions.append(f"rubric {rubric}")
            size = counted(score.notes_total, contents.nouns.note) if isinstance(score, SystemScore) else ""
            for line in score_lines(entrant.run.measures[measure], score):
                key = measure, line.share.figure, first_of_judge[entrant], rubric
                board = Board(line.share, ", ".join(conditions), [])
                boards.setdefault(key, board).bars.append(Bar(name, line, size))
    return list(boards.values())
