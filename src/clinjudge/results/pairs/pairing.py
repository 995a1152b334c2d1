"""Find what two systems' results have in common, and say what they do not."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from clinjudge.core.measure import Measure
from clinjudge.core.shares import EMPTY, Share
from clinjudge.core.signature import signature_part
from clinjudge.results.pairs.systems import ScoredSystem
from clinjudge.results.scored import ScoredNote, ScoredRun
from clinjudge.stats.paired import Paired
from clinjudge.text.phrases import NOUNS, Nouns, counted, listed

NotePair = tuple[ScoredNote, ScoredNote]


@dataclass
class Pairing:
    """A pairing holds the notes on which two systems can be compared. Testing it gives a stored `Pair`."""

    baseline: ScoredSystem
    candidate: ScoredSystem
    notes: list[NotePair] = field(default_factory=list)
    by_measure: dict[str, list[NotePair]] = field(default_factory=dict)
    not_compared: dict[str, str] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    figures: list[tuple[Share, Paired]] = field(default_factory=list)
    """These stand behind the pair's differences, in the same order, once those are tested."""

    @property
    def measures(self) -> Mapping[str, Measure]:
        return self.baseline.run.measures

    @property
    def nouns(self) -> Nouns:
        return NOUNS[self.baseline.run.summary.kind]

    @cached_property
    def identical(self) -> bool:
        """Tell whether all the notes are the same. None may be left out, since those may be the ones that differ."""
        whole = len(self.notes) == len(self.baseline.notes) == len(self.candidate.notes)
        return whole and all(first.text == second.text for first, second in self.notes)


def pair_up(baseline: ScoredSystem, candidate: ScoredSystem) -> Pairing:
    pairing = Pairing(baseline, candidate)
    noun = pairing.nouns.encounter
    # Sorted, so that the order of the input's rows cannot move a p-value.
    shared = [(baseline.notes[id], candidate.notes[id]) for id in sorted(baseline.notes.keys() & candidate.notes)]
    pairing.notes = [pair for pair in shared if same_visit(*pair)]
    for system in (baseline, candidate):
        if alone := len(system.notes) - len(shared):
            pairing.notices.append(f"Left out, since only {system.name} has them: {counted(alone, noun)}.")
    if differing := len(shared) - len(pairing.notes):
        pairing.notices.append(f"Left out, since their {pairing.nouns.transcript}s differ: {counted(differing, noun)}.")
    runs = baseline.run, candidate.run
    for measure in dict.fromkeys([*baseline.scores, *candidate.scores]):
        if lacking := [system.name for system in (baseline, candidate) if measure not in system.scores]:
            pairing.not_compared[measure] = f"{lacking[0]} was not scored for it"
        elif why := other_setup(measure, *runs) or pairing.measures[measure].obstacle(*(run.summary for run in runs)):
            pairing.not_compared[measure] = why
        else:
            _pair_measure(measure, pairing)
    pairing.notices += _caveats(pairing)
    return pairing


def same_visit(first: ScoredNote, second: ScoredNote) -> bool:
    return first.transcript == second.transcript or None in (first.transcript, second.transcript)


def same_basis(measure: str, first: ScoredNote, second: ScoredNote) -> bool:
    return len({note.bases[measure] for note in (first, second) if measure in note.bases}) < 2


def other_setup(measure: str, first: ScoredRun, second: ScoredRun) -> str | None:
    is_same = first.summary.rubrics.get(measure) == second.summary.rubrics.get(measure)
    return None if is_same else first.measures[measure].other_setup


def _pair_measure(measure: str, pairing: Pairing) -> None:
    kept: list[NotePair] = []
    left_out: Counter[bool] = Counter()  # by whether both notes have verdicts
    for pair in pairing.notes:
        judged = all(note.tallies[measure].judged for note in pair)
        if judged and same_basis(measure, *pair):
            kept.append(pair)
        else:
            left_out[judged] += 1
    other_basis = pairing.measures[measure].other_basis
    if not kept and left_out:
        pairing.not_compared[measure] = listed(other_basis if both else "there are no verdicts" for both in left_out)
        return
    for judged, count in left_out.items():
        why = other_basis if judged else "a note has no verdicts"
        pairing.notices.append(f"Left out of {measure}, since {why}: {counted(count, pairing.nouns.encounter)}.")
    sides = zip((pairing.baseline, pairing.candidate), zip(*kept, strict=True), strict=False)
    silent = [side.name for side, notes in sides if not any(n.tallies[measure].counts["judged"] for n in notes)]
    has_empty = any(note.tallies[measure].counts[EMPTY] for pair in kept for note in pair)
    if len(silent) > has_empty:  # an empty note is held against its partner
        pairing.not_compared[measure] = f"the notes of {listed(silent)} have nothing to score"
    elif kept:
        pairing.by_measure[measure] = kept


def _caveats(pairing: Pairing) -> Iterator[str]:
    for measure, pairs in pairing.by_measure.items():
        counts = [note.tallies[measure].counts for pair in pairs for note in pair]
        if unjudged := sum(note["total"] - note["judged"] for note in counts):
            yield f"Left out of {measure}, since they have no verdict: {counted(unjudged, 'item')}."
        if any(note["skipped"] for note in counts):
            yield f"The comparison of {measure} is partial, since the judge skipped some questions."
    for side, system in enumerate((pairing.baseline, pairing.candidate)):
        if empty := sum(any(own[side].tallies[m].counts[EMPTY] for m in pairing.by_measure) for own in pairing.notes):
            yield f"{system.name} has {counted(empty, 'empty note')}. Each fails as many items as the other note has."
    signatures = [system.run.summary.signature for system in (pairing.baseline, pairing.candidate)]
    for part, what in (("clinjudge", "versions of clinjudge"), ("revision", "revisions of the judge")):
        if len(found := dict.fromkeys(filter(None, (signature_part(s, part) for s in signatures)))) > 1:
            yield f"The runs used different {what} ({listed(found)}), which can move scores. Score both again."
