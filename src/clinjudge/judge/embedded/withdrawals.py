"""Choose what was said later that could take a statement back."""

import re
from collections.abc import Sequence

from clinjudge.judge.embedded.retrieval import TAKES_BACK
from clinjudge.judge.wording import readable, terms
from clinjudge.text.segment import Segment

_NEXT_WORDS, _MOST_FURTHER, _PASSAGES_SEARCHED = 45, 2, 100
_DENIES = re.compile(r"(?i)\b(?:no|not|off|skip|leave|drop)\b|n['’]t\b")


def with_sequel(said: Sequence[Segment], later: Sequence[Segment]) -> list[str]:
    """Return a statement and its sequel: the next passages, and further ones that deny or revise something like it."""
    statement, words, count = readable(" ".join(own.text for own in said)), 0, 0
    while count < len(later) and words < _NEXT_WORDS:
        words, count = words + len(later[count].text.split()), count + 1
    about = set(terms(statement))
    doubts = (own for own in later[count:_PASSAGES_SEARCHED] if TAKES_BACK.search(own.text) or _DENIES.search(own.text))
    shared = {own: len(about.intersection(terms(own.text))) for own in doubts}
    further = sorted(filter(shared.get, shared), key=lambda own: -shared[own])[:_MOST_FURTHER]
    return [
        statement,
        readable(" ".join(own.text for own in (*later[:count], *sorted(further, key=lambda s: s.start)))),
    ]
