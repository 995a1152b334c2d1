"""Runs every rule on a claim."""

from clinjudge.judge.embedded.mismatches.mismatch import Mismatch
from clinjudge.judge.embedded.mismatches.negations import denied_findings, flipped_claim, never_stated
from clinjudge.judge.embedded.mismatches.numbers import unnamed_drugs, wrong_numbers
from clinjudge.judge.embedded.mismatches.sides import wrong_sides
from clinjudge.judge.embedded.passages import Claim
from clinjudge.judge.embedded.retrieval import Finding, Index


def find_mismatches(claim: Claim, index: Index, finding: Finding) -> list[Mismatch]:
    return [
        *wrong_numbers(claim, index, finding),
        *unnamed_drugs(claim, index),
        *wrong_sides(claim, index, finding),
        *flipped_claim(claim, index, finding),
        *denied_findings(claim, index, finding),
        *never_stated(claim, index, finding),
    ]
