"""Name the systems of some runs, and choose which are compared with which."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.signature import judge_differences
from clinjudge.core.summary import SystemScore
from clinjudge.results.scored import ScoredNote, ScoredRun

MOST_FOR_EVERY_PAIR = 8


@dataclass(frozen=True, eq=False)
class ScoredSystem:
    """This is one system of one run. Its `name` includes the run's if another run has the same system."""

    name: str
    name_in_run: str
    run: ScoredRun
    notes: Mapping[str, ScoredNote]
    """The keys are the encounters' ids."""

    @property
    def scores(self) -> Mapping[str, SystemScore]:
        return self.run.summary.systems[self.name_in_run]

    @property
    def words_per_note(self) -> float:
        return sum(note.words for note in self.notes.values()) / len(self.notes)

    @property
    def facts_per_note(self) -> float | None:
        return next((own.facts_per_note for own in self.scores.values() if own.facts_per_note is not None), None)


def run_names(runs: Sequence[ScoredRun]) -> list[str]:
    """Name runs by as little of their paths as tells them apart. Runs that used one folder in turn are numbered."""
    paths = [run.folder.resolve().parts for run in runs]
    depth = next(n for n in range(1, max(map(len, paths)) + 1) if len({p[-n:] for p in paths}) == len(set(paths)))
    return [
        Path(*path[-depth:]).as_posix() + f" ({paths[: at + 1].count(path)})" * (paths.count(path) > 1)
        for at, path in enumerate(paths)
    ]


def systems_of(runs: Sequence[ScoredRun]) -> list[ScoredSystem]:
    seen = Counter(name for run in runs for name in run.summary.systems)
    systems = []
    for run, run_name in zip(runs, run_names(runs), strict=True):
        notes: dict[str, dict[str, ScoredNote]] = {}
        for note in run.notes:
            notes.setdefault(note.system, {})[note.id] = note
        systems += [ScoredSystem(s if seen[s] == 1 else f"{run_name}/{s}", s, run, own) for s, own in notes.items()]
    return systems


def by_judge(systems: Sequence[ScoredSystem]) -> list[list[ScoredSystem]]:
    groups: list[list[ScoredSystem]] = []
    for system in systems:
        identity = system.run.summary.judge_identity
        group = next((g for g in groups if not judge_differences(g[0].run.summary.judge_identity, identity)), None)
        if group is None:
            groups.append(group := [])
        group.append(system)
    return groups


def choose_pairs(
    systems: Sequence[ScoredSystem], baseline: str | None, *, gated: bool
) -> list[tuple[ScoredSystem, ScoredSystem]]:
    """Return each baseline with its candidate. Scores of different judges are never paired."""
    if baseline is not None and _named(baseline, systems) is None:
        names = ", ".join(system.name for system in systems)
        raise ClinjudgeError(f"--baseline {baseline}: no system has this name. Choose from: {names}.")
    return [pair for group in by_judge(systems) for pair in _pairs(group, baseline, gated)]


def _pairs(
    group: Sequence[ScoredSystem], baseline: str | None, gated: bool
) -> Iterator[tuple[ScoredSystem, ScoredSystem]]:
    chosen = None if baseline is None else _named(baseline, group)
    if chosen is None and len({system.name_in_run for system in group}) < len(group):
        # The same systems at two times: each is held against its earlier self.
        first_run = [system for system in group if system.run is group[0].run]
        for system in group[len(first_run) :]:
            namesake = next(other for other in group if other.name_in_run == system.name_in_run)
            yield from ((earlier, system) for earlier in (first_run if namesake is system else [namesake]))
    elif chosen or gated or len(group) > MOST_FOR_EVERY_PAIR:
        first = chosen or group[0]
        yield from ((first, other) for other in group if other is not first)
    else:
        yield from combinations(group, 2)


def _named(name: str, systems: Sequence[ScoredSystem]) -> ScoredSystem | None:
    exact = (system for system in systems if system.name == name)
    alike = (system for system in systems if name.casefold() in (system.name.casefold(), system.name_in_run.casefold()))
    return next(exact, None) or next(alike, None)
