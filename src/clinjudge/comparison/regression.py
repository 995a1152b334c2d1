"""`--fail-on-regression`. It fails on a clear loss, and wherever a loss could be hidden."""

from collections.abc import Iterator, Sequence

from clinjudge.comparison.conclusions import label
from clinjudge.comparison.entrants import Entrant, by_judge
from clinjudge.comparison.pairing import Pairing, same_basis
from clinjudge.comparison.results import Pair
from clinjudge.metrics.paired import fewest_encounters
from clinjudge.runs.summary import GateResult
from clinjudge.text.phrases import counted, listed, signed

_GATE = "no regression"


def regression_gates(
    pairs: Sequence[Pair], pairings: Sequence[Pairing], entrants: Sequence[Entrant], baseline: str | None
) -> Iterator[GateResult]:
    if len(by_judge(entrants)) > 1:
        reason = "the runs have different judges, so their scores cannot show one"
        yield GateResult(gate=_GATE, system=None, passed=False, value=None, reason=reason)
        return
    paired = {entrant for pairing in pairings for entrant in (pairing.baseline, pairing.candidate)}
    for entrant in (entrant for entrant in entrants if entrant not in paired and baseline is None):
        reason = "no later run has this system. Score it, or choose with --baseline"
        yield GateResult(gate=_GATE, system=entrant.name, passed=False, value=None, reason=reason)
    tests = sum(len(pair.differences) for pair in pairs)
    for pair, pairing in zip(pairs, pairings, strict=True):
        faults = "; ".join(_faults(pair, pairing))
        reason = faults or "no figure is clearly worse"
        if not faults and not pairing.identical and pair.encounters < fewest_encounters(tests):
            reason += f", though {counted(pair.encounters, pair.nouns.encounter)} may be too few for any loss to show"
        gate = f"{_GATE} from {pair.baseline}"
        yield GateResult(gate=gate, system=pair.candidate, passed=not faults, value=None, reason=reason)


def _faults(pair: Pair, pairing: Pairing) -> Iterator[str]:
    note, transcript, encounter = pair.nouns
    if worse := [f"{label(d)} ({signed(d.difference)})" for d in pair.differences if d.outcome == "worse"]:
        yield f"it is worse on {listed(worse)}"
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
