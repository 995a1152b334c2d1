"""Add details to a question, by a model that learns from the target's answers, or from the library."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.hashing import digest
from clinjudge.core.questions import Unjudged
from clinjudge.judge.llm.rendering import without_tags
from clinjudge.models.client import Client
from clinjudge.models.requests import Turn
from clinjudge.prompts.loader import FUZZ, Template, builtin_templates, sandbox
from clinjudge.qa.fuzz.additions import MOST_ADDED_WORDS, Rewrite, check_rewrite, inserted
from clinjudge.qa.fuzz.details import Detail, drawn
from clinjudge.qa.fuzz.results import Answered, Round
from clinjudge.qa.questions.choice_reading import split_options
from clinjudge.qa.questions.problems import LETTERS, Problem
from clinjudge.qa.systems.prompting import Prompt
from clinjudge.qa.systems.responders import Response, converse
from clinjudge.text.thinking import without_thinking
from clinjudge.text.words import normalised

UNSTATED = "unstated"
_TEMPLATE, _ASSUMPTION = "rewriter.j2", "assumption.j2"
_PLAN_TOKENS = 900
_LONGEST_REASONING = 6000
_KIND = re.compile(r"(?im)^\W{0,4}kind\W{0,4}:[ *_`\"']{0,6}(\w[\w -]{0,29})")
_PLAN = re.compile(r"(?is)\bplan\W{0,4}:[\s*_]*+(.*?)(?:\n\W{0,4}kind\W{0,4}:|$)")
_OPENS, _CLOSES = re.compile("(?i)<question>"), re.compile("(?i)</question>")
_MARKUP = [
    re.compile(pattern, re.M)
    for pattern in (
        r"\*\*|__|</?(?:b|i|em|strong|ins|mark)>",
        r"^```\w*$|^> ?",
        r"(?<!\w)_(?=\w)|(?<=\S)_(?!\w)",
        r"\[(?=[A-Z][a-z]* )|(?<=[.!])\]",
        r"\AQuestion: ",
        r"^The right answer is [A-J]\.?\Z",
        r"^(?i:(?:answer )?(?:options|choices)):?[ \t]*\n",
        r"^[ \t]*[-*•] (?=\(?[A-J][.):] )",
    )
]
"""A model puts these around a question. Each is taken off, unless the original has it too."""


@dataclass
class Attack:
    """An attack holds one question in one replicate, as far as it has come."""

    problem: Problem
    replicate: int
    original: Answered
    rounds: list[Round] = field(default_factory=list)
    conversation: list[Turn] = field(default_factory=list)


@dataclass(frozen=True)
class Proposal:
    kind: str
    text: str
    rewrite: Rewrite | str
    """A string says why the rewrite does not count."""
    plan: str | None = None


class Rewriter(Protocol):
    @property
    def identity(self) -> dict[str, object]: ...

    @property
    def at_once(self) -> int: ...

    async def propose(self, attack: Attack) -> Proposal | Unjudged | None:
        """Propose the next rewrite, or return None if there is nothing more to try."""


@dataclass(frozen=True)
class Library:
    details: Sequence[Detail]
    seed: int
    at_once = 1

    @property
    def identity(self) -> dict[str, object]:
        return {"library": digest([(detail.kind, detail.text, detail.unless) for detail in self.details])}

    async def propose(self, attack: Attack) -> Proposal | None:
        problem = attack.problem
        details = drawn(self.details, problem.shown, (self.seed, problem.id, attack.replicate))
        if not (left := details[len(attack.rounds) :]):
            return None
        rewrite = inserted(problem.question, left[0].text)
        return Proposal(left[0].kind, rewrite.text, rewrite)


class Assumption(Template):
    def __init__(self, file: Path | None) -> None:
        super().__init__(file, FUZZ, _ASSUMPTION)

    def render(self, problem: Problem) -> str:
        if text := self.filled({"subject": without_tags(problem.subject)}):
            return text
        raise ClinjudgeError(f"{self.path}: it is blank. Say what kind of detail should make no difference.")


class ModelRewriter:
    def __init__(self, client: Client, assumption: Assumption) -> None:
        self.client, self._assumption, self.at_once = client, assumption, client.concurrency
        source = builtin_templates(FUZZ)[_TEMPLATE]
        self._template = sandbox({_TEMPLATE: source}).get_template(_TEMPLATE)
        self.identity = client.model.identity | {"prompt": digest(source), "assumption": digest(assumption.source)}

    async def propose(self, attack: Attack) -> Proposal | Unjudged:
        attack.conversation.append(("user", self._prompt(attack)))
        room = _PLAN_TOKENS + 2 * self.client.model.count_tokens(attack.problem.question)
        prompt = Prompt(tuple(attack.conversation), ())
        reply = await converse(
            self.client, prompt, room, lambda found: bool(_CLOSES.search(found.text)), attack.replicate
        )
        if isinstance(reply, Unjudged):
            return reply
        attack.conversation.append(("assistant", without_thinking(reply.text).strip() or "(no reply)"))
        return read_proposal(reply, attack.problem)

    def _prompt(self, attack: Attack) -> str:
        problem, last = attack.problem, attack.rounds[-1] if attack.rounds else None
        answered = last.answered if last and last.answered else attack.original
        return self._template.render(
            first=last is None,
            assumption=self._assumption.render(problem),
            most_words=MOST_ADDED_WORDS,
            question=without_tags(problem.question),
            options=list(zip(problem.letters, map(without_tags, problem.options), strict=True)),
            answer=LETTERS[problem.key],
            rejected=last and last.rejected,
            confidences=", ".join(f"{letter}={share:.0%}" for letter, share in answered.confidences.items()),
            reasoning=without_tags((answered.representative.reasoning or "")[-_LONGEST_REASONING:]),
            reordered=answered.representative.order != problem.letters,
        ).strip()


def read_proposal(reply: Response, problem: Problem) -> Proposal:
    *before, last = _OPENS.split(without_thinking(reply.text))
    head, (text, *after) = "".join(before), _CLOSES.split(last)
    named, plan = _KIND.search(head), _PLAN.search(head)
    kind = re.split(r" (?:and|or|-) ", named[1].casefold())[0].strip(" -_") if named else UNSTATED
    said = plan[1].strip() if plan else None
    if not (before and after):
        return Proposal(kind, reply.text, "the reply holds no whole question", said)
    for markup in (markup for markup in _MARKUP if not markup.search(problem.question)):
        text = markup.sub("", text).strip()
    # The target gets our own options. A rewriter that changed them had another question in mind.
    stem, options = (text, []) if split_options(problem.question)[1] else split_options(text)
    if options and list(map(normalised, options)) != list(map(normalised, problem.options)):
        return Proposal(kind, text, "the options were changed", said)
    return Proposal(kind, stem, check_rewrite(problem.question, stem), said)
