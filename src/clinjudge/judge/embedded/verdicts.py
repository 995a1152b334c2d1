"""From what the rules and models found about a claim to its verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from clinjudge.judge.embedded.calibration import Signals, support
from clinjudge.judge.embedded.mismatches import Mismatch, find_mismatch
from clinjudge.judge.embedded.passages import Claim
from clinjudge.judge.embedded.retrieval import Finding, Index
from clinjudge.judge.embedded.statements import Statement
from clinjudge.judge.embedded.wording import term, terms
from clinjudge.judge.questions import Verdict
from clinjudge.models.encoders import Inference
from clinjudge.text.headings import PLAN_SECTIONS
from clinjudge.text.segment import Segment

_YES_FROM, _NO_BELOW = 0.6, 0.35
_MISMATCH_SUPPORT = 0.05
_SAME_MATTER_SIMILARITY = 0.7
_ABSENT_WORDS_SHOWN = 6
_PLAN_TERMS = frozenset(terms("advised recommended prescribed told instructed"))


@dataclass(frozen=True)
class Examination:
    claim: Claim
    index: Index
    finding: Finding
    inference: Inference

    @property
    def signals(self) -> Signals:
        return Signals.of(self.finding, self.inference)

    @property
    def conflicts(self) -> bool:
        """The model calls unrelated texts contradictory too, so the passages must be about the claim."""
        return self.inference.contradiction > 0.9 and self.finding.near_overlap >= 0.6

    def mismatch(self) -> Mismatch | None:
        doubts = {"contradicted": self.inference.contradiction > 0.5, "unsupported": self.inference.entailment < 0.1}
        return find_mismatch(self.claim, self.index, self.finding, {fault for fault, holds in doubts.items() if holds})

    def evidence(self, positions: Sequence[int]) -> tuple[Segment, ...]:
        return tuple(dict.fromkeys(self.index.passages[position].segment for position in sorted(positions)))

    def closest(self) -> tuple[Segment, ...]:
        """The passage that comes nearest, unless even that is about something else."""
        related = self.finding.near_overlap >= 0.25 or self.finding.similarity >= _SAME_MATTER_SIMILARITY
        return self.evidence(self.index.with_partner(self.finding.best)) if related else ()

    def lacking(self, source: str) -> str:
        words = list(dict.fromkeys(word for word in self.claim.words if term(word) in self.finding.absent))
        return f" Not in the {source}: {', '.join(words[:_ABSENT_WORDS_SHOWN])}." if words else ""


def veracity_verdict(found: Examination, weights: Mapping[str, float]) -> Verdict:
    probability, evidence = round(support(found.signals, weights), 3), found.evidence(found.finding.positions)
    if mismatch := found.mismatch():
        reason, shown = mismatch.reason.format(source="transcript"), found.evidence(mismatch.positions)
        return Verdict("no", reason, shown or found.closest(), mismatch.fault, min(probability, _MISMATCH_SUPPORT))
    if found.conflicts and (probability < _NO_BELOW or found.finding.similarity >= _SAME_MATTER_SIMILARITY):
        return Verdict("no", "The transcript says otherwise.", evidence, "contradicted", min(probability, _NO_BELOW))
    lacking = found.lacking("transcript")
    if probability < _NO_BELOW:
        return Verdict("no", f"No passage supports this.{lacking}", found.closest(), "unsupported", probability)
    if probability < _YES_FROM or found.conflicts:
        reason = "may say otherwise." if found.conflicts else f"supports this in part.{lacking}"
        return Verdict("unclear", f"The transcript {reason}", evidence, None, min(probability, _YES_FROM - 0.001))
    return Verdict("yes", "The transcript says this.", evidence, None, probability)


def recall_verdict(found: Examination, statement: Statement) -> Verdict:
    """By fixed thresholds, so without a `support`: the fitted weights are for transcripts."""
    finding, inference = found.finding, found.inference
    if statement.is_topic:
        return _topic_verdict(found, statement)
    if mismatch := found.mismatch():
        return Verdict(
            "no", mismatch.reason.format(source="note"), found.evidence(mismatch.positions) or found.closest()
        )
    alike = finding.similarity >= _SAME_MATTER_SIMILARITY
    entailed = inference.entailment >= 0.5 and (finding.near_overlap >= 0.4 or alike)
    restated = inference.contradiction < 0.5 and _said_outright(found)
    reworded = inference.contradiction < 0.1 and alike and finding.near_overlap >= 0.7
    if entailed or restated or reworded:
        return Verdict("yes", "The note says this.", found.evidence(finding.positions))
    reason = "seems to say otherwise." if found.conflicts else f"does not record this.{found.lacking('note')}"
    return Verdict("no", f"The note {reason}", found.closest())


def _said_outright(found: Examination) -> bool:
    """One passage has all of the claim's terms, each with the same polarity and about the same person."""
    for passage in (found.index.passages[position] for position in found.finding.positions):
        implied = _PLAN_TERMS if passage.segment.section in PLAN_SECTIONS else ()
        claimed = {found.index.spelling(s): stance for s, stance in found.claim.stances.items() if s not in implied}
        held = all(stance <= passage.stances.get(stem, set()) for stem, stance in claimed.items())
        if claimed and held and not passage.qualifiers - found.claim.qualifiers:
            return True
    return False


def _topic_verdict(found: Examination, statement: Statement) -> Verdict:
    passages, finding = found.index.passages, found.finding
    under_heading = [
        at for at, p in enumerate(passages) if statement.section and p.segment.section == statement.section
    ]
    if under_heading or finding.near_overlap >= 0.5 or finding.similarity >= 0.6:
        return Verdict("yes", "The note covers this.", found.evidence(under_heading[:3] or [finding.best]))
    return Verdict("no", "The note does not touch on this.")
