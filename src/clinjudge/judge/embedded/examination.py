"""All that was found about one claim."""

from collections.abc import Sequence
from dataclasses import dataclass

from clinjudge.judge.embedded.calibration import Weights, probability
from clinjudge.judge.embedded.mismatches.mismatch import Mismatch, standing_mismatch
from clinjudge.judge.embedded.mismatches.rules import find_mismatches
from clinjudge.judge.embedded.passages import Claim
from clinjudge.judge.embedded.retrieval import Finding, Index
from clinjudge.judge.embedded.signals import Setting, claim_setting, inference_signals, quick_signals
from clinjudge.judge.embedded.wording import term
from clinjudge.models.encoders import Inference, Vectors
from clinjudge.text.segment import Segment

SAME_MATTER_SIMILARITY = 0.7
_ABSENT_WORDS_SHOWN = 6
# Between these, the quick signals leave a claim open. A wrong medical fact does more harm, so more of them are read.
_OPEN_BETWEEN = {"medical": (0.12, 0.93), "counselling": (0.25, 0.88)}


@dataclass(frozen=True)
class Examination:
    claim: Claim
    index: Index
    finding: Finding
    mismatches: Sequence[Mismatch]
    setting: Setting
    inference: Inference | None = None
    """None until the inference model has read it."""

    @classmethod
    def of(cls, claim: Claim, vector: Vectors, index: Index, setting: Setting) -> "Examination":
        finding = index.search(claim, vector)
        return cls(claim, index, finding, find_mismatches(claim, index, finding), claim_setting(claim, setting))

    def signals(self) -> dict[str, float]:
        quick = quick_signals(self.claim, self.index, self.finding, self.mismatches)
        return quick | inference_signals(self.inference, self.finding) if self.inference else quick

    def support(self, weights: Weights) -> float:
        return probability(self.signals(), weights[f"{self.setting} {'read' if self.inference else 'quick'}"])

    def needs_reading(self, weights: Weights) -> bool:
        """Whether the inference model, which takes nearly all the time, is likely to matter."""
        if self.mismatches:
            return not any(mismatch.sure for mismatch in self.mismatches)
        low, high = _OPEN_BETWEEN[self.setting]
        support = self.support(weights)
        # A medical fact can have all the right words and be wrong, unless one exchange holds them.
        return low < support and (support < high or (self.setting == "medical" and self.signals()["outright"] < 0.9))

    @property
    def conflicts(self) -> bool:
        """The model calls unrelated texts contradictory too, so the passages must be about the claim."""
        return self.inference is not None and self.inference.contradiction > 0.9 and self.finding.near_overlap >= 0.6

    def mismatch(self) -> Mismatch | None:
        entailment, contradiction = self.inference or (1, 0)
        doubts = {"contradicted": contradiction > 0.5, "unsupported": entailment < 0.1}
        return standing_mismatch(self.mismatches, {fault for fault, holds in doubts.items() if holds})

    def evidence(self, positions: Sequence[int]) -> tuple[Segment, ...]:
        return tuple(dict.fromkeys(self.index.passages[position].segment for position in sorted(positions)))

    def closest(self) -> tuple[Segment, ...]:
        """The passage that comes nearest, unless even that is about something else."""
        related = self.finding.near_overlap >= 0.25 or self.finding.similarity >= SAME_MATTER_SIMILARITY
        return self.evidence(self.index.with_partner(self.finding.best)) if related else ()

    def lacking(self, source: str) -> str:
        words = list(dict.fromkeys(word for word in self.claim.words if term(word) in self.finding.absent))
        return f" Not in the {source}: {', '.join(words[:_ABSENT_WORDS_SHOWN])}." if words else ""
