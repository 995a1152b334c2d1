"""Ask the model under test, as an ensemble that sees the options in several orders."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from statistics import fmean

from clinjudge.core.questions import Unjudged
from clinjudge.models.local.text import CUE
from clinjudge.qa.benchmark.attempts import choice_of
from clinjudge.qa.fuzz.results import Answered, Member
from clinjudge.qa.questions.problems import LETTERS, Problem
from clinjudge.qa.questions.shuffling import shuffled
from clinjudge.qa.systems.responders import Advance, Responded, Responder, Response
from clinjudge.text.thinking import without_thinking

_HEADING = re.compile(r"(?i)\bconfidences?(?: scores?| levels?)?\b[^\n:：]{0,20}[:：\n]")
_ENDS_THE_LIST = re.compile(r"(?im)^\W{0,4}(?:final )?answer\b|\banswer\W{0,2}[:：]|\bthe answer is\b|答案")
_LONGEST_LIST = 2000
_NUMBER = r"(0,\d{1,9}|\d{1,3}(?:\.\d{1,9})?|\.\d{1,9})(?!\d)"
_LETTER = r"(?:[Oo]ption )?[*_(\"']{0,3}\b([A-J])\b[*_\"']{0,3}"
_ENTRY = re.compile(
    rf"(?:^|[,;，；{{|])[ \t*•|>-]{{0,8}}{_LETTER}(?= ?[.):：=|(–—-]| [\d.]++%?(?![\w-]))|{_LETTER}(?= ?=)", re.M
)
_AT_ONCE = re.compile(rf"\)?[*_ ]{{0,3}}[=:：][ *_(≈~<>]{{0,4}}{_NUMBER}(?! ?[a-zA-Zµ/])")
_PERCENTAGE, _ANY_NUMBER = re.compile(rf"{_NUMBER} ?\\?%"), re.compile(_NUMBER)
_NUMBER_FIRST = re.compile(rf"{_NUMBER} ?% (?:for )?\(?([A-J])\b")
_SLACK = 0.1


@dataclass(frozen=True)
class Target:
    responders: Sequence[Sequence[Responder]]
    """They are indexed by replicate, and then by member."""
    seed: int

    @property
    def size(self) -> int:
        return len(self.responders[0])

    async def answer(self, asked: Sequence[tuple[Problem, int]], advance: Advance) -> list[Answered | Unjudged]:
        """Answer each question in its replicate. Every answer starts afresh."""
        found: list[list[Member | Unjudged]] = [[] for _ in asked]
        for replicate, members in enumerate(self.responders):
            own = [at for at, (_, number) in enumerate(asked) if number == replicate]
            for member, responder in enumerate(members if own else ()):
                shown = [self._ordered(asked[at][0], replicate, member) for at in own]
                responses = await responder.respond([problem for problem, _ in shown], advance)
                for at, (problem, order), response in zip(own, shown, responses, strict=True):
                    found[at].append(_member(problem, order, response))
        return [_vote(problem, members) for (problem, _), members in zip(asked, found, strict=True)]

    def _ordered(self, problem: Problem, replicate: int, member: int) -> tuple[Problem, list[int]]:
        if member:
            return shuffled(problem, (self.seed, replicate, member))
        return problem, list(range(len(problem.options)))


def worked_answer(example: Problem, _explain: bool) -> str:
    """Write an example's answer in the form that the target's prompt asks for."""
    sure = ", ".join(f"{letter}={100 * (at == example.key)}" for at, letter in enumerate(example.letters))
    return "\n".join([*example.references[:1], f"Confidence: {sure}", f"{CUE} {LETTERS[example.key]}"])


def choice_in(problem: Problem, response: Response) -> int | None:
    text, _ = split_confidences(without_thinking(response.text), problem.letters)
    return choice_of(problem, replace(response, text=text)).option


def _member(problem: Problem, order: Sequence[int], response: Responded) -> Member | Unjudged:
    if isinstance(response, Unjudged):
        return response
    shares: list[float] | None
    chosen: int | None
    if logs := response.log_probabilities:
        weights = [math.exp(value - max(logs)) for value in logs]
        chosen, shares = weights.index(1), [weight / sum(weights) for weight in weights]
    else:
        chosen = choice_in(problem, response)
        _, shares = split_confidences(without_thinking(response.text), problem.letters)
        if shares and chosen is not None and 2 * shares[chosen] < max(shares):
            shares = None  # they belie its own answer, so they are misread or meaningless
    confidences = shares and {LETTERS[old]: round(share, 6) for old, share in sorted(zip(order, shares, strict=True))}
    return Member(
        order="".join(LETTERS[old] for old in order),
        prediction=None if chosen is None else LETTERS[order[chosen]],
        confidences=confidences,
        reasoning=response.reasoning if logs else response.text,
    )


def _vote(problem: Problem, found: Sequence[Member | Unjudged]) -> Answered | Unjudged:
    """A member that states no confidences counts as sure of its answer."""
    members = [member for member in found if isinstance(member, Member)]
    if failed := [member for member in found if isinstance(member, Unjudged)]:
        return failed[0]
    confidences = {
        letter: round(fmean(m.confidences[letter] if m.confidences else m.prediction == letter for m in members), 6)
        for letter in problem.letters
    }
    votes = Counter(member.prediction for member in members if member.prediction)
    chosen = max(votes, key=lambda letter: (votes[letter], confidences[letter]), default=None)
    return Answered(prediction=chosen, confidences=confidences, members=members)


def split_confidences(reply: str, letters: str) -> tuple[str, list[float] | None]:
    """Return the reply without its last list of confidences, and that list as shares of 1."""
    for heading in islice(reversed(list(_HEADING.finditer(reply))), 3):
        listed = _ENDS_THE_LIST.split(reply[heading.end() : heading.end() + _LONGEST_LIST])[0]
        given, end = _read(listed)
        total = sum(given.values())
        # Options may be left out only if the rest make a whole.
        is_whole = len(given) == len(letters) or any(abs(total / whole - 1) <= _SLACK for whole in (1, 100))
        if len(given) > 1 and given.keys() <= set(letters) and total and is_whole:
            rest = reply[: heading.start()].rstrip("*_# ") + "\n" + reply[heading.end() + end :]
            return rest, [given.get(letter, 0) / total for letter in letters]
    return reply, None


def _read(listed: str) -> tuple[dict[str, float], int]:
    """Return each letter's number, and where the list ends. An option's words can hold letters and numbers too."""
    given: dict[str, float] = {}
    end = 0
    for entry, following in pairwise([*_ENTRY.finditer(listed), None]):
        assert entry is not None
        said = listed[entry.end() : following.start() if following else None].split("\n")[0]
        numbers = [*_PERCENTAGE.finditer(said)] or [*_ANY_NUMBER.finditer(said)]
        found = _AT_ONCE.match(said) or next(reversed(numbers), None)
        if found and (letter := entry[1] or entry[2]) not in given:
            given[letter], end = float(found[1].replace(",", ".")), entry.end() + len(said)
    if len(given) < 2 and (pairs := list(_NUMBER_FIRST.finditer(listed))):
        return {pair[2]: float(pair[1].replace(",", ".")) for pair in pairs}, pairs[-1].end()
    return given, end
