"""The rows from which a second triage network learns whether a statement is later taken back."""

import json
import random

from clinjudge.judge.embedded.withdrawals import with_sequel
from clinjudge.text.transcripts import transcript_segments
from training.cases import DATA, positions, split_of

_STANDING_IN_A_VISIT = {True: 10, False: 1}
"""Whole visits give more, since their loose talk is what could be mistaken for a withdrawal."""


def withdrawal_rows(visits, split, seed):
    """Each is a statement with its sequel, whether it is withdrawn, and no category."""
    draw, marked = random.Random(seed), []
    for visit in visits:
        standing = [said for fact in visit.facts if fact.major for said in fact.said if said]
        alone = [(at,) for at in visit.withdrawn if not any(at in said for said in standing)]
        count = min(len(standing), _STANDING_IN_A_VISIT[visit.is_recorded] + 2 * len(alone))
        marked.append((visit.segments, alone, draw.sample(standing, count)))
    for line in (DATA / "harm" / "withdrawals.jsonl").read_text(encoding="utf-8").splitlines():
        if split_of((case := json.loads(line))["id"]) == split:
            segments = transcript_segments(case["source"])
            marked.append(
                (segments, *([positions([span], segments) for span in case[own]] for own in ("withdrawn", "kept")))
            )
    return [
        (with_sequel([segments[at] for at in said], segments[said[-1] + 1 :]), is_withdrawn, None)
        for segments, withdrawn, kept in marked
        for is_withdrawn, own in ((True, withdrawn), (False, kept))
        for said in own
        if said and said[-1] + 1 < len(segments)
    ]
