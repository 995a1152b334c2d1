"""`--fail-on-regression` fails on a loss that is clear or large, and wherever a loss could be hidden."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from clinjudge.core.items import Origin
from clinjudge.core.risk import MAJOR, UNGRADED
from clinjudge.core.summary import GateResult
from clinjudge.results.pairs.comparison import Pair
from clinjudge.results.pairs.pairing import Pairing, same_basis
from clinjudge.results.pairs.systems import ScoredSystem, by_judge
from clinjudge.stats.paired import Paired
from clinjudge.text.phrases import counted, listed, signed

_GATE = "no regression"
_LEAST_MARGIN, _WIDEST_MARGIN = 0.04, 0.12
_SPREADS = 3
_ROUNDING = 1e-9


def passed_margin(paired: Paired, margin: float | None, *, lower_is_better: bool) -> float | None:
    """Return the margin that the candidate's loss goes beyond, if it does.

    The default is the least one, unless the figure also moves the other way, which shows how far it moves by chance.
    Between equal systems, gains and losses are alike. So the gains give the spread, and no loss widens its margin.
    """
    direction = -1 if lower_is_better else 1
    if margin is None:
        margin = min(_margin_for((paired.contributions() * direction).clip(min=0)), _WIDEST_MARGIN)
    return margin if -direction * paired.difference > margin + _ROUNDING else None


def _margin_for(gains: NDArray[np.float64]) -> float:
    return max(_SPREADS * math.sqrt(2 * float(gains @ gains)), _LEAST_MARGIN)


def regression_gates(
    pairs: Sequence[Pair],
    pairings: Sequence[Pairing],
    systems: Sequence[ScoredSystem],
    baseline: str | None,
    margin: float | None,
) -> Iterator[GateResult]:
    if len(by_judge(systems)) > 1:
        reason = "the runs have different judges, so their scores cannot show one"
        yield GateResult(gate=_GATE, system=None, passed=False, value=None, reason=reason)
        return
    paired = {system for pairing in pairings for system in (pairing.baseline, pairing.candidate)}
    for system in (system for system in systems if system not in paired and baseline is None):
        reason = "no later run has this system. Score it, or choose with --baseline"
        yield GateResult(gate=_GATE, system=system.name, passed=False, value=None, reason=reason)
    for pair, pairing in zip(pairs, pairings, strict=True):
        faults = "; ".join([*_losses(pair, pairing, margin), *_unchecked(pair, pairing)])
        reason = faults or "no figure is clearly worse, or has lost more than its margin"
        gate = f"{_GATE} from {pair.baseline}"
        yield GateResult(gate=gate, system=pair.candidate, passed=not faults, value=None, reason=reason)


def _losses(pair: Pair, pairing: Pairing, margin: float | None) -> Iterator[str]:
    if worse := [f"{d.label} ({signed(d.difference)})" for d in pair.differences if d.outcome == "worse"]:
        yield f"it is worse on {listed(worse)}"
    # Between the same notes, a difference is the judge's. Given facts can differ where the notes do not.
    if pairing.identical and all(Origin.GIVEN not in own.bases.values() for _, own in pairing.notes):
        return
    for found, (share, paired) in zip(pair.differences, pairing.figures, strict=True):
        passed = passed_margin(paired, margin, lower_is_better=share.lower_is_better)
        if passed is not None and found.outcome != "worse":
            allowed = passed * share.width
            yield f"the loss on {share.label} ({signed(found.difference)}) is over the margin of {allowed:.2g}"
    for measure in pairing.by_measure:
        yield from _added_faults(pairing, measure, "contradicted", "contradictions", margin)
        yield from _added_faults(pairing, measure, MAJOR, f"major findings of {measure}", margin)


def _added_faults(pairing: Pairing, measure: str, mark: str, faults: str, margin: float | None) -> Iterator[str]:
    """A new overdose in a note that already had such a fault hardly moves any share."""
    notes = pairing.by_measure[measure]
    before, after = (np.array([p[side].tallies[measure].counts[mark] for p in notes]) for side in (0, 1))
    compared = {share.part for share, _ in pairing.figures if share in pairing.measures[measure].shares}
    if mark in compared and not np.logical_and(before, after).any():
        return  # the share of such notes tells it all
    fewer, more = before > after, before < after
    allowed = _margin_for(fewer / len(notes)) if margin is None else margin
    if more.mean() - fewer.mean() > allowed + _ROUNDING:
        yield f"it has more {faults} in {counted(int(more.sum()), 'note')}, and fewer in {fewer.sum():,}"


def _unchecked(pair: Pair, pairing: Pairing) -> Iterator[str]:
    note, transcript, encounter = pair.nouns
    if not pair.differences:
        yield "nothing could be compared"
    for measure, why in pair.not_compared.items():
        # A measure that this judge never answers has no figure to fall from.
        if measure in pairing.baseline.scores and pairing.baseline.scores[measure].score is not None:
            yield f"{measure} could not be compared, since {why}"
    if missing := len(pairing.baseline.notes) - len(pairing.notes):
        yield f"it has no {note} of the same {transcript} for {missing:,} of the baseline's {encounter}s"
    for measure in (measure for measure in pairing.baseline.scores if measure in pairing.candidate.scores):
        if measure in pairing.by_measure and (other := sum(not same_basis(measure, *notes) for notes in pairing.notes)):
            yield f"{measure} was judged against other items in {counted(other, encounter)}"
        tallies = [(first.tallies[measure], second.tallies[measure]) for first, second in pairing.notes]
        unjudged = sum(
            (not own.judged and not (own.skipped and earlier.skipped))
            or not (earlier.judged or earlier.skipped)
            or any(side.counts["judged"] < side.counts["total"] for side in (earlier, own))
            for earlier, own in tallies
        )
        if unjudged:
            yield f"{measure} is not wholly judged in {counted(unjudged, encounter)}"
        unnamed = sum(not earlier.counts["fault unnamed"] for earlier, own in tallies if own.counts["fault unnamed"])
        if unnamed and not pairing.identical:
            yield f"the judge did not say whether a new error is a contradiction in {counted(unnamed, encounter)}"
        ungraded = sum(not earlier.counts[UNGRADED] for earlier, own in tallies if own.counts[UNGRADED])
        # A judge that never gives a severity, as with a user's own prompts, has no such figure to lose.
        gives_grades = any(side.counts["failed"] > side.counts[UNGRADED] for both in tallies for side in both)
        if ungraded and gives_grades and not pairing.identical:
            yield f"the judge gave a new finding of {measure} no severity in {counted(ungraded, encounter)}"
