"""Compare two judges on the same notes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np

from clinjudge.core.items import CODE, WORDED_BY_THE_JUDGE, fact_key
from clinjudge.core.measure import Measure
from clinjudge.core.records import VerdictRecord
from clinjudge.core.shares import EMPTY_NOTES, Share, pooled
from clinjudge.core.summary import Figure
from clinjudge.results.pairs.comparison import Flip, JudgeMatch, JudgePair, Ranking
from clinjudge.results.pairs.pairing import NotePair, other_setup, same_basis, same_visit
from clinjudge.results.scored import ScoredNote, ScoredRun
from clinjudge.stats.bootstrap import bootstrap
from clinjudge.stats.concordance import kappa_of_counts
from clinjudge.stats.intervals import clustered_share
from clinjudge.text.phrases import counted, listed

_CELLS = ("items", "same verdict", "same outcome", "first passes", "second passes")


def compare_judges(first: ScoredRun, second: ScoredRun, run_names: tuple[str, str], seed: int) -> JudgePair | None:
    """Compare the judges of two runs, or return None if they judged no note in common."""
    if not (shared := list(_same_notes(first.notes, second.notes))):
        return None
    both = [measure for measure in shared[0][0].tallies if measure in shared[0][1].tallies]
    obstacles = {measure: why for measure in both if (why := other_setup(measure, first, second))}
    measures = [measure for measure in both if measure not in obstacles]

    cells: dict[str, dict[str, Counter[str]]] = {measure: defaultdict(Counter) for measure in measures}
    flips: list[tuple[float, Flip]] = []
    for ours, theirs in shared:
        verdicts = first.load(ours.position).by_measure(), second.load(theirs.position).by_measure()
        for measure in measures:
            answered = (_answered(own[measure]) for own in verdicts)
            flips += _tally(first.measures[measure], *answered, cells=cells[measure][ours.id])
    matches = {m: _match(by_encounter, seed) for m, by_encounter in cells.items() if any(by_encounter.values())}
    shares = ((m, share) for m in matches for share in first.measures[m].shares if share != EMPTY_NOTES)
    rankings = [found for measure, share in shares if (found := _ranking(measure, share, shared))]

    is_reworded = any(own["reworded"] for by_encounter in cells.values() for own in by_encounter.values())

    judges = first.summary.judge, second.summary.judge
    names = judges if len(set(judges)) > 1 else (f"{judges[0]} in {run_names[0]}", f"{judges[1]} in {run_names[1]}")
    return JudgePair(
        runs=run_names,
        judges=names,
        notes=len(shared),
        conclusion=_conclusion(names, matches, rankings),
        measures=matches,
        rankings=rankings,
        notices=list(_notices(len(first.notes) + len(second.notes) - 2 * len(shared), obstacles, matches, is_reworded)),
        flips=[flip for _, flip in sorted(flips, key=lambda ranked: -ranked[0])],
    )


def _same_notes(first: Sequence[ScoredNote], second: Sequence[ScoredNote]) -> Iterator[NotePair]:
    """A note is known by its id and text, since a system's name changes with its file's."""
    free: dict[tuple[str, str], list[ScoredNote]] = defaultdict(list)
    for note in second:
        free[note.id, note.text].append(note)
    for note in first:
        if alike := [other for other in free[note.id, note.text] if same_visit(note, other)]:
            match = min(alike, key=lambda other: other.system != note.system)
            free[note.id, note.text].remove(match)
            yield note, match


def _answered(records: Sequence[VerdictRecord]) -> dict[tuple[str, str], VerdictRecord]:
    """Return the judge's own verdicts. Code gives the same under any judge, which would flatter their agreement."""
    return {(fact_key(r.item), r.expected): r for r in records if r.verdict is not None and r.judge != CODE}


def _tally(
    measure: Measure,
    first: Mapping[tuple[str, str], VerdictRecord],
    second: Mapping[tuple[str, str], VerdictRecord],
    *,
    cells: Counter[str],
) -> Iterator[tuple[float, Flip]]:
    """Add one note's items to `cells`, and yield those whose verdicts differ, with how much they matter."""
    alone = [(first.get(key) or second[key]) for key in first.keys() ^ second.keys()]
    cells.update(unshared=len(alone), reworded=sum(record.origin in WORDED_BY_THE_JUDGE for record in alone))
    for ours, theirs in ((record, second[key]) for key, record in first.items() if key in second):
        marks = True, ours.verdict == theirs.verdict, ours.passed == theirs.passed, ours.passed, theirs.passed
        cells.update(name for name, mark in zip(_CELLS, marks, strict=True) if mark)
        if ours.verdict != theirs.verdict:
            flip = Flip(
                **ours.model_dump(include={"id", "system", "measure", "item", "item_id", "importance"}),
                verdicts=(ours.verdict, theirs.verdict),
                explanations=(ours.explanation, theirs.explanation),
                evidence=ours.evidence or theirs.evidence,
            )
            yield abs(measure.finding(ours).priority - measure.finding(theirs).priority), flip


def _match(by_encounter: Mapping[str, Counter[str]], seed: int) -> JudgeMatch:
    encounters = sorted(id for id, cells in by_encounter.items() if cells["items"])
    table = np.array([[by_encounter[id][name] for name in _CELLS] for id in encounters]).reshape(-1, len(_CELLS))
    items, same = (int(table[:, column].sum()) for column in (0, 1))
    clusters = [(int(row[1]), int(row[0])) for row in table]
    kappa = Figure(value=None, interval=None)
    if items:
        for_kappa = table[:, [0, 2, 3, 4]]
        [kappa] = bootstrap(lambda rows: {0: kappa_of_counts(*for_kappa[rows].sum(axis=0))}, encounters, seed).values()
    return JudgeMatch(
        items=items,
        unshared=sum(cells["unshared"] for cells in by_encounter.values()),
        flips=items - same,
        agreement=clustered_share(clusters, seed),
        kappa=kappa,
    )


def _ranking(measure: str, share: Share, shared: Sequence[NotePair]) -> Ranking | None:
    """Rank the systems on the encounters where both judges scored every system."""
    by_system: dict[str, dict[str, NotePair]] = defaultdict(dict)
    for pair in shared:
        if all(note.tallies[measure].judged for note in pair) and same_basis(measure, *pair):
            by_system[pair[0].system][pair[0].id] = pair
    encounters = set.intersection(*map(set, by_system.values())) if by_system else set()
    scores = []
    for side in (0, 1):
        counts = {s: [own[id][side].tallies[measure].counts for id in encounters] for s, own in by_system.items()}
        shares = {system: pooled(map(share.of, own)) for system, own in counts.items() if share.has_a_value(own)}
        values = [(system, share.shown(value)) for system, value in shares.items() if value is not None]
        scores.append(dict(sorted(values, key=lambda item: item[1], reverse=not share.lower_is_better)))
    first, second = scores
    if not (systems := [system for system in first if system in second]):
        return None
    holds = all(np.sign(first[a] - first[b]) == np.sign(second[a] - second[b]) for a, b in combinations(systems, 2))
    return Ranking(
        measure=measure,
        figure=share.figure,
        encounters=len(encounters),
        scores=(first, second),
        holds=holds if len(systems) > 1 else None,
        label=share.label,
    )


def _conclusion(names: tuple[str, str], measures: Mapping[str, JudgeMatch], rankings: Sequence[Ranking]) -> str:
    agreed = [
        f"{match.items - match.flips:,} of {counted(match.items, f'{measure} verdict')}"
        for measure, match in measures.items()
        if match.items
    ]
    sentence = f"{listed(names)} " + (f"agree on {listed(agreed)}." if agreed else "have no item in common.")
    if reversed_on := [ranking.label for ranking in rankings if ranking.holds is False]:
        return f"{sentence} The ranking of the systems does not hold: it changes on {listed(reversed_on)}."
    return f"{sentence} The ranking of the systems holds." if any(r.holds for r in rankings) else sentence


def _notices(
    alone: int, obstacles: Mapping[str, str], matches: Mapping[str, JudgeMatch], is_reworded: bool
) -> Iterator[str]:
    if alone:
        yield f"Left out, since only one of the runs has them: {counted(alone, 'note')}."
    for measure, why in obstacles.items():
        yield f"Not compared: {measure}, since {why}."
    for measure, match in matches.items():
        if match.unshared:
            yield f"Left out of {measure}, since one judge alone answered them: {counted(match.unshared, 'item')}."
    if is_reworded:
        yield "Each judge words its own facts. To have both verify the same ones, give 'score' --facts-from RUN."
