"""A difference that a rule found."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from clinjudge.judge.questions import Fault


@dataclass(frozen=True)
class Mismatch:
    fault: Fault
    reason: str
    """With `{source}` where the text's name goes."""
    positions: Sequence[int] = ()
    sure: bool = True
    """If not, it counts only where the inference model doubts the claim too."""


def standing_mismatch(found: Sequence[Mismatch], doubts: Collection[str]) -> Mismatch | None:
    """`doubts`: the faults that the inference model suspects."""
    standing = [mismatch for mismatch in found if mismatch.sure or mismatch.fault in doubts]
    return min(standing, key=lambda mismatch: (not mismatch.sure, mismatch.fault != "contradicted"), default=None)
