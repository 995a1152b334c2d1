"""Left for right."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from clinjudge.judge.embedded.mismatches.mismatch import Mismatch
from clinjudge.judge.embedded.passages import Claim
from clinjudge.judge.embedded.retrieval import Finding, Index
from clinjudge.judge.embedded.wording import term

_OTHER_SIDE = {"left": "right", "right": "left"}
_BODY_PART = re.compile(
    r"(?:knee|ankle|foot|feet|toe|heel|leg|calf|thigh|hip|groin|shoulder|arm|forearm|elbow|wrist|hand|finger|thumb|"
    r"eye|ear|nostril|cheek|temple|jaw|neck|breast|chest|lung|lobe|base|kidney|flank|ovary|testicle|quadrant|side|"
    r"sided|abdomen|rib|shin|buttock|tonsil|radius|femur|tibia|ventricle|ureter|index|radial|ulnar|patella|achilles|clavicle|scapula|axilla|carotid|extremity)s?"
)


def wrong_sides(claim: Claim, index: Index, finding: Finding) -> Iterator[Mismatch]:
    claimed = sorted(_sided_parts(claim.words), key=lambda sided: (" " in sided[1], sided))
    stated = [_sided_parts(passage.words) for passage in index.passages] if claimed else []
    for side, part in claimed:
        other = _OTHER_SIDE[side]
        opposite = [at for at, parts in enumerate(stated) if (other, part) in parts]
        if opposite and (other, part) not in claimed and not any((side, part) in parts for parts in stated):
            yield Mismatch("contradicted", f"The {{source}} says {other} {part}, not {side} {part}.", opposite[:2])
    if claimed and len(sides := {word for word in claim.words if word in _OTHER_SIDE}) == 1:
        # The part may go by another name, but every side that is named is the other one.
        [side] = sides
        near = [at for at in finding.positions if any(_BODY_PART.fullmatch(part) for _, part in stated[at])]
        if near and not any(side == named for parts in stated for named, _ in parts) and _names_a_part(claimed):
            yield Mismatch("contradicted", f"The {{source}} says {_OTHER_SIDE[side]}, not {side}.", near[:2])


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


def _names_a_part(sided: Sequence[tuple[str, str]]) -> bool:
    return any(_BODY_PART.fullmatch(part) for _, part in sided)
