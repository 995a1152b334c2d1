"""A transcript or a note as the embedded judge reads it, and a claim to check against it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from clinjudge.judge.embedded.facts import RELATIVES, split_facts
from clinjudge.judge.embedded.polarity import Polarity, is_question, polarities, question_starts, short_answer, stances
from clinjudge.judge.embedded.wording import plain, tokens
from clinjudge.text.segment import Segment

_SHORT_REPLY_WORDS = 12
_TURN_LOOKAHEAD = 3
_LEAD_IN_WORDS = 8
"""So many words before "do you" are a statement of their own."""
_OPEN_QUESTIONS = frozenset("how what when why where".split())
_QUALIFIER = re.compile(rf"{RELATIVES}|family|allergy")
_OF_A_RELATIVE = re.compile(
    rf"\b(?:(?:{RELATIVES}) (?:\w+ )?(?:has|had|have|died|with|is|was)|family history|in (?:the|my|your) family)\b"
)


@dataclass(frozen=True)
class Claim:
    text: str
    """In plain wording."""
    words: list[str]
    stances: dict[str, set[Polarity]]
    """Its terms, in order, and what it says of each."""

    @property
    def qualifiers(self) -> set[str]:
        """Words that make it about something else: a relative's diabetes, an allergy to penicillin."""
        return {"family" if word != "allergy" else word for word in self.words if _QUALIFIER.fullmatch(word)}

    @property
    def is_about_a_relative(self) -> bool:
        """Unlike "my mother says I snore" or "my family doctor"."""
        said = " ".join(self.words)
        return bool(_OF_A_RELATIVE.search(said)) and not re.search(r"\b(?:i|you|we) (?:have|had|got|am)\b", said)

    @classmethod
    def of(cls, text: str) -> "Claim":
        words = tokens(worded := plain(text))
        return cls(worded, words, stances(words, polarities(words)))


@dataclass(frozen=True)
class Passage(Claim):
    segment: Segment
    partner: int | None = None
    """The reply to this question, or the question that this answers."""


def transcript_passages(segments: Sequence[Segment]) -> list[Passage]:
    texts = [plain(segment.text) for segment in segments]
    replies = {at: reply for at in range(len(segments)) if (reply := _reply(segments, texts, at)) is not None}
    questions = {reply: at for at, reply in replies.items()}
    passages = []
    for at, (segment, text) in enumerate(zip(segments, texts, strict=True)):
        words = tokens(text)
        found = polarities(words)
        if is_question(text):
            answer = short_answer(texts[replies[at]]) if at in replies else "open"
            found = _answered(words, found, answer)
        partner = replies.get(at, questions.get(at) if len(words) <= 3 * _SHORT_REPLY_WORDS else None)
        passages.append(Passage(text, words, stances(words, found), segment, partner))
    return passages


def note_passages(sentences: Sequence[Segment]) -> list[Passage]:
    """A note's facts rather than its sentences, since "Penicillin" means little without its heading."""
    facts = split_facts(sentences)
    return [Passage(**vars(Claim.of(fact.text)), segment=fact.sentence) for fact in facts if fact.sentence]


def _reply(segments: Sequence[Segment], texts: Sequence[str], at: int) -> int | None:
    """The segment that answers this one. One "no" can answer several questions in a row."""
    if not is_question(texts[at]):
        return None
    for later in range(at + 1, min(at + 1 + _TURN_LOOKAHEAD, len(segments))):
        if segments[later].speaker != segments[at].speaker or short_answer(texts[later]) != "open":
            return later
        if not is_question(texts[later]) and len(texts[later].split()) > _SHORT_REPLY_WORDS:
            break
    return None


def _answered(words: Sequence[str], found: Sequence[Polarity], answer: Polarity) -> list[Polarity]:
    """ "Any fever?" takes its polarity from the reply, and "No fever?" keeps its own unless the reply is unclear."""
    asked_from = max((at + 1 for at, word in enumerate(words[:-1]) if word == "."), default=0)
    if (first := next((at for at in question_starts(words) if at >= asked_from), 0)) >= asked_from + _LEAD_IN_WORDS:
        asked_from = first - (words[first - 1] in _OPEN_QUESTIONS) - 2 * ("how" in words[first - 3 : first - 1])
    if words[-2:] == ["okay", "?"]:
        return list(found)  # a statement with a tag
    if "about" not in words and _OPEN_QUESTIONS & set(words[asked_from:]):
        answer = "open"
    # "Yes" to "any cough or fever?" does not say which.
    unsure = answer == "open" or (answer == "affirmed" and "or" in words[asked_from:])
    asked: list[Polarity] = ["open" if unsure else p if p != "affirmed" else answer for p in found[asked_from:]]
    return [*found[:asked_from], *asked]
