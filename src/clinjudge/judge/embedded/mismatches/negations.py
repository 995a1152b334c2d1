"""A claim that the text denies, affirms against it, or only asks about."""

import re
from collections.abc import Iterator

from clinjudge.judge.embedded.mismatches.mismatch import Mismatch
from clinjudge.judge.embedded.passages import Claim
from clinjudge.judge.embedded.polarity import denies_by_name, is_question
from clinjudge.judge.embedded.quantities import is_measure
from clinjudge.judge.embedded.retrieval import Finding, Index
from clinjudge.judge.embedded.wording import named_findings, term, terms, writing_up

_IMPLIED_DENIAL = re.compile(
    r"\b(?:avoid|stop|quit|unable|lack|free|absen|resol|non|refus|declin|difficult|poor|limited|rule out|exclude|"
    r"unlikely|prevent|fail|miss|los[ts]|discontinu|abst|struggl|reluctan|resist|minimal|rarely|plan|if\b)",
    re.I,
)
_BY_NAME = frozenset({"no", "denies", "denied", "negative"})
_DESCRIBING = frozenset(terms("normal stable new increased decreased palpable mild severe acute"))
_TROUBLES = frozenset(terms("symptoms problems issues concerns"))


def flipped_claim(claim: Claim, index: Index, finding: Finding) -> Iterator[Mismatch]:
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


def denied_findings(claim: Claim, index: Index, finding: Finding) -> Iterator[Mismatch]:
    """One finding of several is flipped: "the x-ray shows a fracture"."""
    if _IMPLIED_DENIAL.search(claim.text) or finding.near_overlap < 0.35:
        return
    for word in claim.words:
        stem = term(word)
        if not stem or claim.stances[stem] != {"affirmed"} or stem in writing_up() or is_measure(stem):
            continue
        if stem in _DESCRIBING or (word == "allergy" and claim.words[claim.words.index(word) - 1] == "for"):
            continue  # denied of something else: "no new pain", "no drug allergies"
        stances = {at: passage.stances[stem] for at, passage in enumerate(index.passages) if stem in passage.stances}
        denying = [at for at in finding.positions if stances.get(at) == {"denied"}]
        if denying and not any("affirmed" in stances.get(at, ()) for at in finding.positions):
            never_affirmed = not any("affirmed" in stance for stance in stances.values())
            by_name = any(denies_by_name(index.passages[at].words, stem) for at in denying)
            reason = f"The {{source}} denies {word}."
            yield Mismatch("contradicted", reason, index.with_partner(denying[0]), sure=never_affirmed and by_name)


def never_stated(claim: Claim, index: Index, finding: Finding) -> Iterator[Mismatch]:
    """The inference model tends to accept any denial, and to take "if it worsens" for "it worsened"."""
    denied = [word for word in claim.words if claim.stances.get(term(word) or "") == {"denied"}]
    # Only for a finding that is denied by name. "Did not succeed" has too many other wordings.
    by_name = _BY_NAME & set(claim.words) and 2 * len(denied) > len(claim.stances)
    by_name = by_name and not writing_up().issuperset(map(term, denied))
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
        sure = "family" in extra and all(passage.is_about_a_relative for passage in holders)
        if sure or "allergy" in extra:
            yield Mismatch("unsupported", f"The {{source}} says this only of {of}.", sure=sure and len(affirmed) <= 3)
    if unheard := [word for word in claim.words if (stem := term(word)) in named_findings() and stem in finding.absent]:
        yield Mismatch("unsupported", f"The {{source}} does not mention {unheard[0]}.", sure=False)
