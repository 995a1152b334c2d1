"""Texts and questions are cut to a model's limits here, and the verdicts on a long text's parts are joined."""

import math
from collections.abc import Sequence

from rapidfuzz import fuzz, process, utils

from clinjudge.core.questions import Answer, Question, Task, Unjudged, Verdict
from clinjudge.text.segment import Segment

_OVERLAP = 0.15
_MIN_OVERLAP_SEGMENTS = 2
_STAND_IN_SEGMENTS = 3


def even_batches(costs: Sequence[int], room: int, most: int) -> list[range]:
    """Return as few runs of items as will fit, of about equal length. An item too large for `room` goes alone."""

    def fill(size: int) -> list[range]:
        batches, first, used = [], 0, 0
        for index, cost in enumerate(costs):
            if index > first and (used + cost > room or index - first >= size):
                batches.append(range(first, index))
                first, used = index, 0
            used += cost
        return [*batches, range(first, len(costs))] if costs else []

    fewest = fill(max(1, most))
    even = fill(math.ceil(len(costs) / len(fewest))) if fewest else []
    return even if len(even) == len(fewest) else fewest


def overlapping_parts(costs: Sequence[int], room: int) -> list[range]:
    """Return runs of segments that cover the text, and overlap so that a question stays with its answer."""
    parts: list[range] = []
    first = 0
    while not parts or parts[-1].stop < len(costs):
        last, used = first, 0
        must_reach = parts[-1].stop + 1 if parts else 1
        while last < len(costs) and (last < must_reach or used + costs[last] <= room):
            used += costs[last]
            last += 1
        parts.append(range(first, last))
        start, shared = last, 0
        while start - 1 > first and shared + costs[start - 1] <= room * (
            0.5 if last - start < _MIN_OVERLAP_SEGMENTS else _OVERLAP
        ):
            start -= 1
            shared += costs[start]
        first = start
    return parts


def settle(task: Task, answers: Sequence[Answer]) -> Answer | None:
    """Return the whole text's answer, or None if the parts disagree."""
    verdicts = []
    for answer in answers:
        if isinstance(answer, Unjudged):
            # The unread part may hold a correction.
            return answer.within("a part of the long text went unjudged")
        verdicts.append(answer)
    speaking = [verdict for verdict in verdicts if not _is_silent(task, verdict)]
    if not speaking:
        return next((verdict for verdict in verdicts if verdict.severity == "major"), verdicts[0])
    kinds = {(verdict.value, verdict.fault) for verdict in speaking}
    # Two parts that each hold some of a fact may hold all of it between them.
    adds_up = len(speaking) > 1 and speaking[0].value != "yes" and any(verdict.evidence for verdict in speaking)
    return speaking[0] if len(kinds) == 1 and not adds_up else None


def joint_evidence(
    task: Task, question: Question, whole: Sequence[Segment], readings: Sequence[tuple[range, Answer]]
) -> set[int]:
    """Return the positions of all that the parts cited, each with its neighbours."""
    cited: set[int] = set()
    for part, answer in readings:
        if isinstance(answer, Verdict) and not _is_silent(task, answer):
            named = {position for position in part if whole[position] in answer.evidence}
            cited |= named or _most_alike(question, whole, part)
    return {near for position in cited for near in range(position - 1, position + 2) if 0 <= near < len(whole)}


def _is_silent(task: Task, verdict: Verdict) -> bool:
    """Tell whether the part does not touch on the matter, which says nothing against another part."""
    return verdict.value == "no" and not verdict.evidence and (task == "recall" or verdict.fault == "unsupported")


def _most_alike(question: Question, whole: Sequence[Segment], part: range) -> set[int]:
    texts = {position: whole[position].text for position in part}
    matches = process.extract(
        question.text, texts, scorer=fuzz.token_set_ratio, processor=utils.default_process, limit=_STAND_IN_SEGMENTS
    )
    return {position for _, _, position in matches}
