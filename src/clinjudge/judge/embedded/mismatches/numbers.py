"""Another number or unit, and a drug that the text never names."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from clinjudge.judge.embedded.mismatches.mismatch import Mismatch
from clinjudge.judge.embedded.passages import Claim
from clinjudge.judge.embedded.quantities import Quantity, is_drug, is_measure, quantities
from clinjudge.judge.embedded.retrieval import Finding, Index
from clinjudge.judge.embedded.wording import term

_NEARBY_PASSAGES = 2
_CORRECTION = re.compile(r"\b(?:sorry|i mean|i meant|make (?:that|it)|rather|correction|scratch that|no wait)\b")


def wrong_numbers(claim: Claim, index: Index, finding: Finding) -> Iterator[Mismatch]:
    claimed = [quantity for quantity in quantities(claim.words) if quantity.spelled]
    stated = [(at, q) for at in range(len(index.passages)) for q in _standing(index, at)] if claimed else []
    for quantity in claimed:
        drug = _drug_of(claim.words, quantity)
        about = _passages_about(claim, quantity, drug, index, finding)
        nearby = {at + step for at in (*about, finding.best) for step in range(-_NEARBY_PASSAGES, _NEARBY_PASSAGES + 1)}
        same_drug = [(at, q) for at, q in stated if _may_be(drug, _drug_of(index.passages[at].words, q), index)]
        if any(at in finding.positions and quantity.rivals(q) and q.numbers == quantity.numbers for at, q in same_drug):
            # The same number with another unit, so a bare number does not confirm the claim's.
            same_drug = [(at, q) for at, q in same_drug if q.kind]
            about |= {at for at, q in same_drug if at in finding.positions and q.numbers == quantity.numbers}
        if any(at in nearby and quantity.equals(other) for at, other in same_drug):
            continue
        if len(quantity.numbers) > 1 and _said_apart(quantity, stated):
            continue
        elsewhere = any(quantity.equals(other) for _, other in same_drug)
        rivals = [
            (at, q)
            for at, q in same_drug
            if quantity.rivals(q) and not _among(q, claimed) and not _of_another_thing(quantity, q)
            if at in about or (at in finding.positions and quantity.kind and quantity.size == q.size)
        ]
        if rivals:
            at, rival = min(rivals, key=lambda pair: (pair[0] not in finding.positions, -pair[0]))
            reason = f"The {{source}} gives {rival.shown}, not {quantity.shown}."
            yield Mismatch("contradicted", reason, index.with_partner(at), sure=not elsewhere)
        elif not elsewhere and quantity.shown != "once a day":  # which is how most drugs are taken
            sure = not _may_be_worked_out(quantity, claim)
            yield Mismatch("unsupported", f"The {{source}} does not give {quantity.shown}.", sure=sure)


def unnamed_drugs(claim: Claim, index: Index) -> Iterator[Mismatch]:
    dosed = {quantity.at - 1 for quantity in quantities(claim.words) if quantity.kind == "dose"}
    for at, (before, word) in enumerate(zip(["", *claim.words], claim.words, strict=False)):
        # No list has every drug, but a long word before a dose is one, unless it is an adverb or a verb.
        named = is_drug(word) or (at in dosed and re.fullmatch(r"[a-z]{6,}(?<!ly|ed|ng|se|ge|ts|on)", word))
        # "Lantus insulin" is one drug.
        if named and term(word) and not index.has(term(word) or "") and not (is_drug(before) and word == "insulin"):
            yield Mismatch("unsupported", f"The {{source}} does not name {word}.")


def _may_be_worked_out(quantity: Quantity, claim: Claim) -> bool:
    """From other words: "since Monday", "morning and night", "last October"."""
    if claim.words[quantity.at - 1] == "every":
        return False
    is_date = not quantity.kind and quantity.numbers[-1] in range(1900, 2100)
    return is_date or quantity.kind in ("span", "frequency", "times", "count") or quantity.numbers <= (4,)


def _said_apart(ratio: Quantity, stated: Sequence[tuple[int, Quantity]]) -> bool:
    """ "One twenty, over, um, eighty": a pause or a line break parts its numbers."""
    return any(
        (*first.numbers, *second.numbers) == ratio.numbers and later - at <= 1
        for (at, first), (later, second) in pairwise(stated)
    )


def _of_another_thing(claimed: Quantity, stated: Quantity) -> bool:
    """A child's age is not the patient's, and weight lost is not weight."""
    low, high = sorted((claimed.numbers[0], stated.numbers[0]))
    return claimed.kind in ("age", "pounds", "kg") and high > 3 * low


def _among(quantity: Quantity, others: Sequence[Quantity]) -> bool:
    return any(quantity.equals(other) for other in others)


def _standing(index: Index, position: int) -> list[Quantity]:
    """A passage's quantities, without those taken back: "10 mg, sorry, 20 mg"."""
    own = index.passages[position].words
    if not (stated := quantities(own)):
        return []
    words = [*own, *(word for passage in index.passages[position + 1 : position + 2] for word in passage.words)]
    later = quantities(words)

    def corrected(first: Quantity) -> bool:
        second = next((q for q in later if first.at < q.at <= first.at + 16 and first.rivals(q)), None)
        return second is not None and _CORRECTION.search(" ".join(words[first.at : second.at])) is not None

    return [quantity for quantity in stated if not corrected(quantity)]


def _drug_of(words: Sequence[str], quantity: Quantity) -> str | None:
    """The drug that a dose or a frequency belongs to: "500 mg of metformin", or else the last one named."""
    if quantity.kind not in ("dose", "units", "frequency"):
        return None
    after = words[quantity.at + 2 : quantity.at + 4]
    named = [word for word in (after[1:] if after[:1] == ["of"] else after[:1]) if is_drug(word)]
    return next(iter(named or [word for word in reversed(words[: quantity.at]) if is_drug(word)]), None)


def _may_be(drug: str | None, other: str | None, index: Index) -> bool:
    return drug is None or other is None or index.spelling(term(drug) or "") == term(other)


def _passages_about(claim: Claim, quantity: Quantity, drug: str | None, index: Index, finding: Finding) -> set[int]:
    """Where the text speaks of the thing that the quantity measures."""
    if quantity.kind == "age":
        return {at for at, passage in enumerate(index.passages) if "old" in passage.words} & set(finding.positions)
    subjects = [
        index.spelling(stem) for stem in ([term(drug) or ""] if drug else claim.stances) if not is_measure(stem)
    ]
    total = sum(map(index.weight, subjects))
    about = set()
    for position, passage in enumerate(index.passages):
        if total and sum(index.weight(stem) for stem in subjects if stem in passage.stances) >= total / 2:
            about.update(index.with_partner(position))
    return about
