"""Differences of number, drug, side and negation, which rules see more surely than a small model does."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

from clinjudge.judge.embedded.passages import Claim
from clinjudge.judge.embedded.polarity import denies_by_name, is_question
from clinjudge.judge.embedded.quantities import Quantity, is_drug, is_measure, quantities
from clinjudge.judge.embedded.retrieval import Finding, Index
from clinjudge.judge.embedded.wording import term, terms, writing_up
from clinjudge.judge.questions import Fault

_NEARBY_PASSAGES = 2
_CORRECTION = re.compile(r"\b(?:sorry|i mean|i meant|make (?:that|it)|rather|correction|scratch that|no wait)\b")
_IMPLIED_DENIAL = re.compile(
    r"\b(?:avoid|stop|quit|unable|lack|free|absen|resol|non|refus|declin|difficult|poor|limited|rule out|exclude|"
    r"unlikely|prevent|fail|miss|los[ts]|discontinu|abst|struggl|reluctan|resist|minimal|rarely|plan|if\b)",
    re.I,
)
_BY_NAME = frozenset({"no", "denies", "denied", "negative"})
_TROUBLES = frozenset(terms("symptoms problems issues concerns"))
_OTHER_SIDE = {"left": "right", "right": "left"}
_BODY_PART = re.compile(
    r"(?:knee|ankle|foot|feet|toe|heel|leg|calf|thigh|hip|groin|shoulder|arm|forearm|elbow|wrist|hand|finger|thumb|"
    r"eye|ear|nostril|cheek|temple|jaw|neck|breast|chest|lung|lobe|base|kidney|flank|ovary|testicle|quadrant|side|"
    r"sided|abdomen|rib|shin|buttock|tonsil|radius|femur|tibia|ventricle|ureter|index|radial|ulnar|patella|achilles|clavicle|scapula|axilla|carotid|extremity)s?"
)


@dataclass(frozen=True)
class Mismatch:
    fault: Fault
    reason: str
    """With `{source}` where the text's name goes."""
    positions: Sequence[int] = ()
    sure: bool = True
    """If not, it counts only where the inference model doubts the claim too."""


def find_mismatches(claim: Claim, index: Index, finding: Finding) -> list[Mismatch]:
    return [
        *_numbers(claim, index, finding),
        *_drugs(claim, index),
        *_sides(claim, index, finding),
        *_negations(claim, index, finding),
        *_denied_findings(claim, index, finding),
        *_never_stated(claim, index, finding),
    ]


def standing_mismatch(found: Sequence[Mismatch], doubts: Collection[str]) -> Mismatch | None:
    """`doubts`: the faults that the inference model suspects."""
    standing = [mismatch for mismatch in found if mismatch.sure or mismatch.fault in doubts]
    return min(standing, key=lambda mismatch: (not mismatch.sure, mismatch.fault != "contradicted"), default=None)


def _numbers(claim: Claim, index: Index, finding: Finding) -> Iterator[Mismatch]:
    claimed = [quantity for quantity in quantities(claim.words) if quantity.spelled]
    stated = [(at, q) for at in range(len(index.passages)) for q in _standing(index, at)] if claimed else []
    for quantity in claimed:
        drug = _drug_of(claim.words, quantity)
        about = _passages_about(claim, quantity, drug, index, finding)
        nearby = {at + step for at in (*about, finding.best) for step in range(-_NEARBY_PASSAGES, _NEARBY_PASSAGES + 1)}
        same_drug = [(at, q) for at, q in stated if _may_be(drug, _drug_of(index.passages[at].words, q), index)]
        if any(at in nearby and quantity.equals(other) for at, other in same_drug):
            continue
        if len(quantity.numbers) > 1 and _said_apart(quantity, stated):
            continue
        elsewhere = any(quantity.equals(other) for _, other in same_drug)
        rivals = [
            (at, q)
            for at, q in same_drug
            if quantity.rivals(q) and not _among(q, claimed)
            if at in about or (at in finding.positions and quantity.kind and quantity.size == q.size)
        ]
        if rivals:
            at, rival = min(rivals, key=lambda pair: (pair[0] not in finding.positions, -pair[0]))
            reason = f"The {{source}} gives {rival.shown}, not {quantity.shown}."
            yield Mismatch("contradicted", reason, index.with_partner(at), sure=not elsewhere)
        elif not elsewhere and quantity.shown != "once a day":  # which is how most drugs are taken
            sure = not _may_be_worked_out(quantity, claim)
            yield Mismatch("unsupported", f"The {{source}} does not give {quantity.shown}.", sure=sure)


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


def _drugs(claim: Claim, index: Index) -> Iterator[Mismatch]:
    dosed = {quantity.at - 1 for quantity in quantities(claim.words) if quantity.kind == "dose"}
    for at, (before, word) in enumerate(zip(["", *claim.words], claim.words, strict=False)):
        # No list has every drug, but a long word before a dose is one, unless it is an adverb or a verb.
        named = is_drug(word) or (at in dosed and re.fullmatch(r"[a-z]{6,}(?<!ly|ed|ng|se|ge|ts|on)", word))
        # "Lantus insulin" is one drug.
        if named and term(word) and not index.has(term(word) or "") and not (is_drug(before) and word == "insulin"):
            yield Mismatch("unsupported", f"The {{source}} does not name {word}.")


def _never_stated(claim: Claim, index: Index, finding: Finding) -> Iterator[Mismatch]:
    """The inference model tends to accept any denial, and to take "if it worsens" for "it worsened"."""
    denied = [word for word in claim.words if claim.stances.get(term(word) or "") == {"denied"}]
    # Only for a finding that is denied by name. "Did not succeed" has too many other wordings.
    by_name = _BY_NAME & set(claim.words) and 2 * len(denied) > len(claim.stances)
    if by_name and finding.similarity < 0.75 and not any(index.has(term(word) or "") for word in denied):
        yield Mismatch("unsupported", f"The {{source}} does not mention {' '.join(denied)}.", sure=len(denied) <= 2)
    affirmed = [index.spelling(stem) for stem, stance in claim.stances.items() if stance == {"affirmed"}]
    holders = [p for p in index.passages if affirmed and all(stem in p.stances for stem in affirmed)]
    if (
        holders
        and len(affirmed) == len(claim.stances)
        and all(p.stances[s] == {"open"} for p in holders for s in affirmed)
    ):
        # "I wonder whether it is eczema" does support an assessment.
        loose = any(is_question(p.text) for p in holders) or {"assessment", "plan", "considers"} & set(claim.words)
        yield Mismatch("unsupported", "The {source} only asks about this, or supposes it.", sure=not loose)
    if holders and (extra := set.intersection(*(passage.qualifiers for passage in holders)) - claim.qualifiers):
        of = "a relative" if "family" in extra else "an allergy"
        yield Mismatch("unsupported", f"The {{source}} says this only of {of}.", sure=False)


def _sided_parts(words: Sequence[str]) -> set[tuple[str, str]]:
    """Each side with what it is the side of: a part of the body, or the next two words. "Right" has other uses."""
    found = set()
    for at, word in enumerate(words):
        if word in _OTHER_SIDE and words[max(0, at - 1)] != "all":
            following = list(takewhile(lambda w: term(w) or w in ("and", "or"), words[at + 1 : at + 5]))
            if following[1:2] not in (["left"], ["right"]):  # as in "left and right knee"
                following = list(takewhile(lambda w: w not in _OTHER_SIDE, following))
            parts = (part for part in following if _BODY_PART.fullmatch(part))
            found |= {(word, re.sub(r"(?<=side)d$|s$", "", part)) for part in parts}
            if len(following) > 1 and all(map(term, following[:2])):
                found.add((word, " ".join(following[:2])))
    return found


def _sides(claim: Claim, index: Index, finding: Finding) -> Iterator[Mismatch]:
    claimed = sorted(_sided_parts(claim.words), key=lambda sided: (" " in sided[1], sided))
    stated = [_sided_parts(passage.words) for passage in index.passages] if claimed else []
    for side, part in claimed:
        other = _OTHER_SIDE[side]
        opposite = [at for at, parts in enumerate(stated) if (other, part) in parts]
        if opposite and not any((side, part) in parts for parts in stated):
            yield Mismatch("contradicted", f"The {{source}} says {other} {part}, not {side} {part}.", opposite[:2])
    if claimed and len(sides := {word for word in claim.words if word in _OTHER_SIDE}) == 1:
        # The part may go by another name, but every side that is named is the other one.
        [side] = sides
        near = [at for at in finding.positions if any(_BODY_PART.fullmatch(part) for _, part in stated[at])]
        if near and not any(side == named for parts in stated for named, _ in parts) and _names_a_part(claimed):
            yield Mismatch("contradicted", f"The {{source}} says {_OTHER_SIDE[side]}, not {side}.", near[:2])


def _names_a_part(sided: Sequence[tuple[str, str]]) -> bool:
    return any(_BODY_PART.fullmatch(part) for _, part in sided)


def _denied_findings(claim: Claim, index: Index, finding: Finding) -> Iterator[Mismatch]:
    """One finding of several is flipped: "the x-ray shows a fracture"."""
    if _IMPLIED_DENIAL.search(claim.text) or finding.near_overlap < 0.35:
        return
    for word in claim.words:
        stem = term(word)
        if not stem or claim.stances[stem] != {"affirmed"} or stem in writing_up() or is_measure(stem):
            continue
        stances = {at: passage.stances[stem] for at, passage in enumerate(index.passages) if stem in passage.stances}
        denying = [at for at in finding.positions if stances.get(at) == {"denied"}]
        if denying and not any("affirmed" in stances.get(at, ()) for at in finding.positions):
            never_affirmed = not any("affirmed" in stance for stance in stances.values())
            by_name = any(denies_by_name(index.passages[at].words, stem) for at in denying)
            reason = f"The {{source}} denies {word}."
            yield Mismatch("contradicted", reason, index.with_partner(denying[0]), sure=never_affirmed and by_name)


def _negations(claim: Claim, index: Index, finding: Finding) -> Iterator[Mismatch]:
    denied = [stem for stem, stance in claim.stances.items() if stance == {"denied"}]
    stems = denied or [stem for stem, stance in claim.stances.items() if stance == {"affirmed"}]
    weights = {stem: index.weight(stem) for stem in map(index.spelling, stems)}
    own, opposite = ("denied", "affirmed") if denied else ("affirmed", "denied")

    def share(position: int, polarity: str) -> float:
        said = index.passages[position].stances
        return sum(weight for stem, weight in weights.items() if polarity in said.get(stem, ())) / sum(weights.values())

    if (
        not weights
        or finding.near_overlap < 0.6
        or any(share(position, own) >= 0.6 for position in range(len(index.passages)))
    ):
        return
    for position in finding.positions:
        # "Your bowels are fine" does not affirm "bowel symptoms".
        lacks_noun = (_TROUBLES & weights.keys()) - index.passages[position].stances.keys()
        if share(position, opposite) >= 0.6 and not (denied and lacks_noun):
            reason = "The {source} affirms what this denies." if denied else "The {source} denies this."
            # A denial may be of another time or place, unless its few words are never denied at all.
            plain_denial = (
                _BY_NAME & set(claim.words)
                and len(claim.stances) == len(denied)
                and not any("denied" in passage.stances.get(stem, ()) for passage in index.passages for stem in weights)
            )
            sure = share(position, opposite) == 1 and bool(plain_denial or not denied)
            yield Mismatch("contradicted", reason, index.with_partner(position), sure=sure)
