"""A responder answers for a system under test, by chat or by a local model's logits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

from clinjudge.core.questions import Unjudged
from clinjudge.core.tasks import in_turn
from clinjudge.files.columns import cell_text
from clinjudge.judge.dry_run import NOT_RUN
from clinjudge.models.calls import Calls
from clinjudge.models.client import Client
from clinjudge.models.forecast import RESTS_ON_STAND_INS, PlannedPrompt
from clinjudge.models.local.chat import LocalChatModel
from clinjudge.models.local.letters import LetterModel, LetterPrompt
from clinjudge.models.requests import TOO_LONG, Cause, Failure, Pending, Reply, Request
from clinjudge.qa.questions.problems import Problem
from clinjudge.qa.systems.prompting import Prompt, Prompter
from clinjudge.text.thinking import without_thinking

LOGITS, CHAT, STORED = "logits", "chat", "stored"
_MORE_ROOM, _LEAST_ROOM = 4, 8
_CONCLUDE = "user", "Which option is the best one? Give its letter."

Advance = Callable[[], None]


@dataclass(frozen=True, slots=True)
class Response:
    text: str
    cut_off: bool = False
    log_probabilities: tuple[float, ...] = ()
    """These are the log probabilities of the options' letters."""
    reasoning: str | None = None
    """The model wrote this before those were read."""


Responded = Response | Unjudged


class Responder(Protocol):
    @property
    def identity(self) -> dict[str, object]: ...

    async def respond(self, problems: Sequence[Problem], advance: Advance) -> list[Responded]: ...

    async def close(self) -> None: ...


@dataclass(frozen=True)
class LogitResponder:
    model: LetterModel
    prompter: Prompter
    calls: Calls

    @property
    def identity(self) -> dict[str, object]:
        return self.model.identity

    async def respond(self, problems: Sequence[Problem], advance: Advance) -> list[Responded]:
        return await self.score([LetterPrompt(self.prompter.prompt(p).turns, p.letters) for p in problems], advance)

    async def score(self, prompts: Sequence[LetterPrompt], advance: Advance) -> list[Responded]:
        if forecast := self.calls.forecast:
            texts = map(self.model.render, prompts if forecast.keeps_prompts else ())
            exact = not RESTS_ON_STAND_INS.get()
            forecast.prompts += [PlannedPrompt(str(self.identity["model"]), text, exact) for text in texts]
            return [NOT_RUN] * len(prompts)
        return [
            Unjudged(found.reason)
            if isinstance(found, Failure)
            else Response(prompt.letters[found.index(max(found))], log_probabilities=tuple(found))
            for prompt, found in zip(prompts, await self.model.score(prompts, advance), strict=True)
        ]

    async def close(self) -> None:
        self.model.release()


@dataclass(frozen=True)
class ChatResponder:
    client: Client
    prompter: Prompter
    answer_tokens: int
    explain: bool
    is_enough: Callable[[Problem, Response], bool]
    """This tells whether a reply that was cut off will do."""
    sample: int = 0

    @property
    def identity(self) -> dict[str, object]:
        return self.client.model.identity | {"answer_tokens": self.answer_tokens, "explain": self.explain or None}

    async def respond(self, problems: Sequence[Problem], advance: Advance) -> list[Responded]:
        order = list(range(len(problems)))
        if _is_local(self.client):  # it answers in batches, which then need the least padding
            order.sort(key=lambda at: -len(problems[at].shown))
        found = await in_turn(lambda at: self._respond(problems[at]), order, self.client.concurrency, advance)
        return [response for _, response in sorted(zip(order, found, strict=True), key=lambda pair: pair[0])]

    async def close(self) -> None:
        await self.client.model.close()

    async def _respond(self, problem: Problem) -> Responded:
        prompt = self.prompter.prompt(problem, explain=self.explain)
        return await converse(self.client, prompt, self.answer_tokens, partial(self.is_enough, problem), self.sample)


@dataclass(frozen=True)
class ReasoningResponder:
    """A local model reasons in words, and its logits then give its answer and its confidence."""

    chat: ChatResponder
    logits: LogitResponder

    @property
    def identity(self) -> dict[str, object]:
        return self.chat.identity | self.logits.identity

    async def respond(self, problems: Sequence[Problem], advance: Advance) -> list[Responded]:
        found = await self.chat.respond(problems, advance)
        said = {at: response.text for at, response in enumerate(found) if isinstance(response, Response)}
        prompts = [self._concluding(problems[at], text) for at, text in said.items()]
        for (at, text), response in zip(said.items(), await self.logits.score(prompts, lambda: None), strict=True):
            found[at] = replace(response, reasoning=text) if isinstance(response, Response) else response
        return found

    async def close(self) -> None:
        await self.chat.close()
        await self.logits.close()

    def _concluding(self, problem: Problem, reasoning: str) -> LetterPrompt:
        turns = self.chat.prompter.prompt(problem).turns
        return LetterPrompt((*turns, ("assistant", reasoning), _CONCLUDE), problem.letters)


async def converse(
    client: Client, prompt: Prompt, tokens: int, is_enough: Callable[[Response], bool], sample: int
) -> Responded:
    """An empty reply is asked for once more, and so is one that was cut off too soon, with more room."""
    found = await _ask(client, prompt, tokens, sample, 0)
    # A local model would only say the same again.
    if isinstance(found, Unjudged) or _is_local(client):
        return found
    if not found.text or (found.cut_off and not is_enough(found)):
        found = await _ask(client, prompt, tokens * (_MORE_ROOM if found.cut_off else 1), sample, 1)
    if isinstance(found, Response) and found.cut_off and not without_thinking(found.text).strip():
        return Unjudged("the model used all its room to reason. Raise --answer-tokens")
    return found


def _is_local(client: Client) -> bool:
    return isinstance(client.model, LocalChatModel)


async def _ask(client: Client, prompt: Prompt, tokens: int, sample: int, attempt: int) -> Responded:
    model, (*history, (_, asked)) = client.model, prompt.turns
    sent = sum(model.count_tokens(text) for _, text in prompt.turns) + sum(p.tokens for p in prompt.pictures)
    room = min(tokens + model.limits.reasoning_tokens, model.limits.output_tokens)
    if not _is_local(client) and (room := min(room, model.limits.context_tokens - sent)) < min(_LEAST_ROOM, tokens):
        return Unjudged(TOO_LONG.reason, "too long")
    request = Request(asked, room, sample, attempt, prompt_tokens=sent, likely_tokens=tokens // 4)
    outcome = await client.ask(replace(request, history=tuple(history), pictures=prompt.pictures))
    if isinstance(outcome, Reply):
        return Response(cell_text(outcome.text).strip(), outcome.cut_off)
    if isinstance(outcome, Pending):
        return Unjudged(outcome.reason, "pending")
    return Unjudged(outcome.reason, "too long" if outcome.cause is Cause.OVERFLOW else "failed")
