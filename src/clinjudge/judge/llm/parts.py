"""Join the verdicts on the parts of a text that is too long to be read at once."""

from collections.abc import Sequence

from rapidfuzz import fuzz, process, utils

from clinjudge.core.questions import Answer, Question, Task, Unjudged, Verdict
from clinjudge.text.segment import Segment

_STAND_IN_SEGMENTS = 3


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
        return verdicts[0]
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
