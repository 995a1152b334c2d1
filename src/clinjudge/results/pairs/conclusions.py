"""A comparison of two systems is summed up here in plain sentences."""

from collections.abc import Iterator, Sequence

from clinjudge.results.pairs.comparison import Difference
from clinjudge.results.pairs.pairing import Pairing
from clinjudge.text.phrases import listed, signed

NEGLIGIBLE = 0.02
"""Systems whose difference is surely smaller than this are called the same."""


def pair_conclusion(pairing: Pairing, differences: Sequence[Difference]) -> str:
    first, second = pairing.baseline.name, pairing.candidate.name
    if not pairing.notes:
        _, transcript, encounter = pairing.nouns
        return f"{second} cannot be compared with {first}: they share no {encounter} with the same id and {transcript}."
    unmet = [
        f"Not compared: {listed(m for m, own in pairing.not_compared.items() if own == why)}, since {why}."
        for why in dict.fromkeys(pairing.not_compared.values())
    ]
    if not differences:
        return " ".join([f"{second} cannot be compared with {first}.", *(unmet or ["They share no measure."])])
    return " ".join([*_findings(pairing, differences), *unmet])


def _findings(pairing: Pairing, differences: Sequence[Difference]) -> Iterator[str]:
    first, second = pairing.baseline.name, pairing.candidate.name
    better, worse, same, unsure = (
        [found for found in differences if found.outcome == outcome]
        for outcome in ("better", "worse", "same", "too few")
    )

    note, _, encounter = pairing.nouns

    def negligible(found: Difference) -> float:
        return NEGLIGIBLE * pairing.measures[found.measure].score.width

    def sizes(group: Sequence[Difference]) -> str:
        return listed(f"{found.label} ({signed(found.difference)})" for found in group)

    if pairing.identical:
        yield f"{second} wrote the same {note}s as {first}, so any difference is the judge's."
    if better:
        yield f"{second} is better than {first} on {sizes(better)}{f', but worse on {sizes(worse)}' if worse else ''}."
    elif worse:
        yield f"{second} is worse than {first} on {sizes(worse)}."
    elif unsure:
        yield f"Too few {note}s to tell whether {second} is better or worse than {first}."
    if same and not pairing.identical:
        who = "They" if better or worse or unsure else f"{second} and {first}"
        yield f"{who} are within {max(map(negligible, same)):g} of each other on {listed(own.label for own in same)}."
    if unsure:
        nearest = min(unsure, key=lambda found: found.notes_needed or 0)
        if better or worse:
            yield f"Too few {note}s to tell on {listed(own.label for own in unsure)}."
        yield (
            f"It would take about {nearest.notes_needed:,} {encounter}s, and not {nearest.encounters:,}, to show a "
            f"difference of {max(abs(nearest.difference), negligible(nearest)):.2f} in {nearest.label}."
        )
