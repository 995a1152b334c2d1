"""What the rules and models found about a claim, as numbers that can be weighed."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Literal

from clinjudge.judge.embedded.mismatches.mismatch import Mismatch
from clinjudge.judge.embedded.passages import Claim, Passage
from clinjudge.judge.embedded.retrieval import Finding, Index
from clinjudge.judge.embedded.wording import bodily_terms, writing_up
from clinjudge.models.encoders import Inference

Setting = Literal["medical", "counselling"]
"""A counsellor's note sums up in its own words, so a missing word means less there than in a medical note."""

_FEWEST_COUNSELLING_WORDS = 200
_MOST_BODILY_SHARE = 0.006
# In counselling notes, these kinds of sentence are invented more often than reports, or less.
_KINDS = {
    "goal": r"\b(?:goals?|aims?|(?:short|long) term|(?:short|long)-term)\b",
    "plan": r"\b(?:will|plan is|plan includes|should|next session|follow up|to be \w+ed|recommend\w*|continue to)\b|"
    r"^the (?:client|therapist|patient) to\b",
    "observation": r"\b(?:speech|eye contact|groomed|grooming|dressed|attire|hygiene|oriented|orientation|affect|"
    r"appearance|thought process\w*|psychomotor|coherent|posture|body language|tone|alert)\b",
    "manner": r"\b(?:calm|engaged|cooperative|attentive|pleasant|relaxed|forthcoming|mood)\b",
}


def transcript_setting(passages: Sequence[Passage]) -> Setting:
    """Counselling is long talk that hardly names the body."""
    words = sum(len(passage.text.split()) for passage in passages)
    bodily = sum(len(passage.stances.keys() & bodily_terms()) for passage in passages)
    return "counselling" if words >= _FEWEST_COUNSELLING_WORDS and bodily < _MOST_BODILY_SHARE * words else "medical"


def claim_setting(claim: Claim, of_transcript: Setting) -> Setting:
    return "medical" if claim.stances.keys() & bodily_terms() else of_transcript


def quick_signals(claim: Claim, index: Index, finding: Finding, mismatches: Iterable[Mismatch]) -> dict[str, float]:
    """Those that need no inference model."""
    stances = {index.spelling(stem): stance for stem, stance in claim.stances.items()}
    total = sum(map(index.weight, stances)) or 1
    said = {
        stem: set().union(*(index.passages[at].stances.get(stem, ()) for at in finding.positions)) for stem in stances
    }
    opposed = [s for s, own in stances.items() if own != {"open"} and said[s] - {"open"} and not own & said[s]]
    exchange = [index.passages[at].stances for at in index.with_partner(finding.best)]
    outright = [stem for stem, own in stances.items() if any(own == held.get(stem) for held in exchange)]
    sureness = {mismatch.sure for mismatch in mismatches}
    return {
        "similarity": finding.similarity,
        "overlap": finding.near_overlap,
        "agreeing": sum(index.weight(stem) for stem, own in stances.items() if own & said[stem]) / total,
        "outright": sum(map(index.weight, outright)) / total,
        "opposed": sum(map(index.weight, opposed)) / total,
        "terms": math.log1p(len(stances)),
        "absent": math.log1p(len(finding.absent)),
        "mismatch": float(True in sureness),
        "suspected": float(sureness == {False}),
        **{kind: float(re.search(pattern, claim.text, re.I) is not None) for kind, pattern in _KINDS.items()},
    }


def inference_signals(inference: Inference, finding: Finding) -> dict[str, float]:
    clipped = min(max(inference.entailment, 0.001), 0.999)
    return {
        "entailment": math.log(clipped / (1 - clipped)) / 5,
        "contradiction": inference.contradiction * finding.near_overlap,
        "unexplained": (1 - inference.entailment) * bool(set(finding.absent) - writing_up()),
    }
