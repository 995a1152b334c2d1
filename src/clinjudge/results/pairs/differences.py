"""Test how systems differ: overall, by section and by slice."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from clinjudge.core.shares import EMPTY, EMPTY_NOTES, Counts, Share
from clinjudge.results.pairs.comparison import Difference, Length, Outcome, Pair, Part
from clinjudge.results.pairs.conclusions import NEGLIGIBLE, pair_conclusion
from clinjudge.results.pairs.pairing import NotePair, Pairing, pair_up
from clinjudge.results.pairs.systems import choose_pairs, systems_of
from clinjudge.results.scored import ScoredNote, ScoredRun
from clinjudge.results.scores import OTHER_SECTIONS
from clinjudge.results.slices import BLANK, Slicer
from clinjudge.stats.paired import ALPHA, Paired, permutation_tests

_FEWEST_WITH_A_SECTION = 5
_MIXED = "(differs between the systems)"

_Where = tuple[str | None, str]
"""This is a column and its value, or None and a section."""


@dataclass(frozen=True)
class _Test:
    pairing: Pairing
    measure: str
    share: Share
    paired: Paired
    where: _Where | None = None


def compare_pairs(pairings: Sequence[Pairing], slicers: Sequence[Slicer], seed: int) -> list[Pair]:
    """Sections and slices are corrected as a family of their own, and take no power from the overall figures."""
    encounters = sorted({first.id for pairing in pairings for first, _ in pairing.notes})
    rows = {encounter: row for row, encounter in enumerate(encounters)}
    overall = _run_tests([test for pairing in pairings for test in _tests(pairing, pairing.by_measure, rows)], seed)
    detailed = _run_tests([test for pairing in pairings for test in _detailed_tests(pairing, slicers, rows)], seed)
    pairs = []
    for pairing in pairings:
        differences = [found for test, found in overall if test.pairing is pairing]
        pairing.figures = [(test.share, test.paired) for test, _ in overall if test.pairing is pairing]
        parts: dict[_Where, list[Difference]] = {}
        for test, found in detailed:
            if test.pairing is pairing and test.where:
                parts.setdefault(test.where, []).append(found)
        pairs.append(
            Pair(
                baseline=pairing.baseline.name,
                candidate=pairing.candidate.name,
                kind=pairing.baseline.run.summary.kind,
                encounters=len(pairing.notes),
                conclusion=pair_conclusion(pairing, differences),
                differences=differences,
                lengths=(_length(pairing, 0), _length(pairing, 1)) if pairing.notes else None,
                parts=[Part(column=column, value=value, differences=own) for (column, value), own in parts.items()],
                not_compared=pairing.not_compared,
                notices=pairing.notices,
                items_gained=None,
                items_lost=None,
                gained=[],
                lost=[],
            )
        )
    return pairs


def _tests(
    pairing: Pairing, by_measure: Mapping[str, Sequence[NotePair]], rows: Mapping[str, int], where: _Where | None = None
) -> Iterator[_Test]:
    for measure, notes in by_measure.items():
        has_empty = any(note.tallies[measure].counts[EMPTY] for pair in notes for note in pair)
        for share in (share for share in pairing.measures[measure].shares if has_empty or share != EMPTY_NOTES):
            if paired := _paired(measure, share, notes, rows):
                yield _Test(pairing, measure, share, paired, where)


def _detailed_tests(pairing: Pairing, slicers: Sequence[Slicer], rows: Mapping[str, int]) -> Iterator[_Test]:
    for slicer in slicers:
        sliced: dict[str, dict[str, list[NotePair]]] = {value: {} for value in (*slicer.values, _MIXED)}
        for measure, notes in pairing.by_measure.items():
            for pair in notes:
                sliced[_slice(slicer, pair)].setdefault(measure, []).append(pair)
        for value, by_measure in sliced.items():
            yield from _tests(pairing, by_measure, rows, (slicer.column, value))
    for measure, notes in pairing.by_measure.items():
        share = pairing.measures[measure].strict
        sections = dict.fromkeys(name for first, _ in notes for name in first.tallies[measure].sections)
        for section in sections if len(sections) > 1 else ():
            paired = _paired(measure, share, notes, rows, section) if section != OTHER_SECTIONS else None
            if paired and paired.both_judged.sum() >= _FEWEST_WITH_A_SECTION:
                yield _Test(pairing, measure, share, paired, (None, section))


def _slice(slicer: Slicer, pair: NotePair) -> str:
    values = {slicer.value(note.columns) for note in pair} - {BLANK}
    return _MIXED if len(values) > 1 else next(iter(values), BLANK)


def _paired(
    measure: str, share: Share, notes: Sequence[NotePair], rows: Mapping[str, int], section: str = ""
) -> Paired | None:
    def counts(note: ScoredNote) -> tuple[float, float]:
        counted = note.tallies[measure]
        return share.of(counted.sections.get(section, Counts()) if section else counted.counts)

    def held_against(own: ScoredNote, other: ScoredNote) -> tuple[float, float]:
        """Writing nothing must not pay: an empty note fails every fact, and is spared no contradiction."""
        if share == EMPTY_NOTES or not own.tallies[measure].counts[EMPTY]:
            return counts(own)
        part, whole = (0, 0) if other.is_empty else counts(other)
        return part if share.lower_is_better else 0, whole

    if not all(share.has_a_value([pair[side].tallies[measure].counts for pair in notes]) for side in (0, 1)):
        return None
    first, second = (np.array([held_against(p[side], p[1 - side]) for p in notes], dtype=float) for side in (0, 1))
    if not (first[:, 1].any() and second[:, 1].any()):
        return None
    return Paired(first, second, np.array([rows[note.id] for note, _ in notes]))


def _run_tests(tests: Sequence[_Test], seed: int) -> list[tuple[_Test, Difference]]:
    p_values = permutation_tests([test.paired for test in tests], seed)
    return [(test, _difference(test, *p, len(tests))) for test, p in zip(tests, p_values, strict=True)]


def _difference(test: _Test, p_value: float, p_corrected: float, family: int) -> Difference:
    paired, direction = test.paired, -1 if test.share.lower_is_better else 1
    leads, interval = paired.leads() * direction, paired.interval()
    outcome: Outcome = "too few"
    if p_corrected < ALPHA:
        outcome = "better" if paired.difference * direction > 0 else "worse"
    elif max(map(abs, interval)) <= NEGLIGIBLE or (test.pairing.identical and not leads.any()):
        outcome = "same"
    width = test.share.width
    needed = paired.encounters_needed(max(abs(paired.difference), NEGLIGIBLE), family)
    return Difference(
        measure=test.measure,
        figure=test.share.figure,
        encounters=paired.encounters,
        baseline=test.share.shown(paired.shares[0]),
        candidate=test.share.shown(paired.shares[1]),
        difference=round(paired.difference * width, 9),
        interval=(round(interval[0] * width, 6), round(interval[1] * width, 6)),
        p_value=p_value,
        p_corrected=p_corrected,
        wins=int((leads > 0).sum()),
        ties=int((leads == 0).sum()),
        losses=int((leads < 0).sum()),
        outcome=outcome,
        notes_needed=needed if outcome == "too few" else None,
        label=test.share.label,
    )


def _length(pairing: Pairing, side: int) -> Length:
    measures = (pairing.baseline, pairing.candidate)[side].run.measures
    claims = next((name for name, measure in measures.items() if measure.checks_claims), "")
    tallies = [pair[side].tallies.get(claims) for pair in pairing.by_measure.get(claims) or pairing.notes]
    facts = [counted.counts["total"] for counted in tallies if counted and counted.judged]
    return Length(
        words_per_note=sum(pair[side].words for pair in pairing.notes) / len(pairing.notes),
        facts_per_note=sum(facts) / len(facts) if facts else None,
    )


def systems_within(run: ScoredRun, slicers: Sequence[Slicer], seed: int) -> list[Pair]:
    """Compare a run's own systems by their figures, for which no verdict is read again. A stopped run would mislead."""
    if run.summary.status == "stopped":
        return []
    chosen = choose_pairs(systems_of([run]), None, gated=False)
    pairs = compare_pairs([pair_up(*pair) for pair in chosen], slicers, seed)
    return [pair for pair in pairs if pair.differences]
