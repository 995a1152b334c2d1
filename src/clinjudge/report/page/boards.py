"""Scores become charts here: a board for each figure, with a bar for each system, slice or section."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from clinjudge.core.shares import Share
from clinjudge.core.summary import Score, SystemScore
from clinjudge.report.contents import Contents
from clinjudge.report.wording import ScoreLine, score_lines
from clinjudge.results.pairs.comparison import Difference
from clinjudge.results.pairs.systems import ScoredSystem, by_judge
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
    line: ScoreLine
    size: str


@dataclass(frozen=True)
class Board:
    share: Share
    condition: str
    """This names the judge or rubric, where not all have the same. Scores of different ones never share a board."""
    bars: list[Bar]

    @property
    def axis(self) -> Axis:
        ends = [end for bar in self.bars for end in bar.line.interval or ()] or [0, 1]
        return Axis(math.floor(min(ends) * 10) / 10, math.ceil(max(ends) * 10) / 10)


def leaderboard(contents: Contents) -> list[Board]:
    """Return a board for each figure, with the best system first."""
    boards = _boards(contents, ((system, system.name, system.scores) for system in contents.systems))
    for board in boards:
        sign = 1 if board.share.lower_is_better else -1
        board.bars.sort(key=lambda bar: math.inf if bar.line.value is None else sign * bar.line.value)
    return boards


def slice_boards(contents: Contents) -> Iterator[tuple[str, list[Board]]]:
    for slicer in contents.slicers:
        rows = (
            (system, _name(contents, value, system), scores)
            for value in slicer.values
            for system in contents.systems
            if (scores := system.run.summary.slices[slicer.column].get(value, {}).get(system.name_in_run))
        )
        yield slicer.column, _boards(contents, rows)


def section_boards(contents: Contents) -> list[Board]:
    scores = [(system, measure, score) for system in contents.systems for measure, score in system.scores.items()]
    rows = (
        (system, _name(contents, section, system), {measure: score.sections[section]})
        for section in dict.fromkeys(section for *_, score in scores for section in score.sections)
        for system, measure, score in scores
        if section in score.sections
    )
    return _boards(contents, rows)


def difference_axis(found: Iterable[Difference]) -> Axis:
    reach = math.ceil(max((abs(end) for each in found for end in each.interval), default=1) * 20) / 20
    return Axis(-reach, reach)


def _name(contents: Contents, part: str, system: ScoredSystem) -> str:
    return f"{part}, {system.name}" if len(contents.systems) > 1 else part


def _boards(contents: Contents, rows: Iterable[tuple[ScoredSystem, str, Mapping[str, Score]]]) -> list[Board]:
    groups = by_judge(contents.systems)
    first_of_judge = {system: group[0] for group in groups for system in group}
    boards: dict[tuple[str, str, ScoredSystem, str | None], Board] = {}
    for system, name, scores in rows:
        for measure, score in scores.items():
            rubric = system.run.summary.rubrics.get(measure)
            conditions = [f"judged by {first_of_judge[system].run.summary.judge}"] * (len(groups) > 1)
            if len({run.summary.rubrics.get(measure) for run in contents.runs} - {None}) > 1:
                conditions.append(f"rubric {rubric}")
            size = counted(score.notes_total, contents.nouns.note) if isinstance(score, SystemScore) else ""
            for line in score_lines(system.run.measures[measure], score):
                key = measure, line.share.figure, first_of_judge[system], rubric
                board = Board(line.share, ", ".join(conditions), [])
                boards.setdefault(key, board).bars.append(Bar(name, line, size))
    return list(boards.values())
