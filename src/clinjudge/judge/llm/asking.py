"""Ask about many items at once, and then again about the unanswered ones alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Generic, TypeVar

from clinjudge.core.questions import Unjudged
from clinjudge.core.tasks import together
from clinjudge.judge.llm.packing import even_batches
from clinjudge.models.client import Client
from clinjudge.models.reasoning import ran_out_reasoning
from clinjudge.models.requests import TOO_LONG, Cause, Failure, Pending, Reply, Request, Turn

_TRIES = 3
"""After so many replies in a row that answer nothing, the items count as unjudged."""
REPLY_OVERHEAD_TOKENS = 200

T = TypeVar("T")


@dataclass(frozen=True)
class PromptSpec(Generic[T]):
    """Says how to ask about any subset of some items, given by index, and how to read the reply."""

    prompt: Callable[[Sequence[int]], str]
    read: Callable[[Reply, Sequence[int]], dict[int, T] | None]
    """It gives a reply's answers, keyed by position in the subset, or None if they may be misnumbered."""
    prompt_tokens: Sequence[int]
    """Each item adds this much to the prompt."""
    reply_tokens: Sequence[int]
    """Each item's answer is allowed this much."""
    prefix_end: str = ""
    """Prompts for any subset are the same as far as this text, where it first stands."""
    reused: bool = False
    """Other prompts begin the same way."""
    asked: str = "judge"
    """Messages call the model by this word."""
    history: tuple[Turn, ...] = ()
    likely_share: float = 0.45
    """An answer usually takes this share of its allowance."""
    careful_prompt: Callable[[Sequence[int]], str] | None = None
    """This is for a model that has lost count. It asks for reasons, without which true answers are often identical."""


async def ask_all(client: Client, spec: PromptSpec[T], batch_size: int, sample: int) -> list[T | Unjudged]:
    limits = client.model.limits
    reserved = REPLY_OVERHEAD_TOKENS + limits.reasoning_tokens
    empty, most = spec.prompt([]), sum(spec.prompt_tokens) + sum(spec.reply_tokens) + reserved
    # Counting takes time, and no text has as many tokens as twice its bytes.
    surely_fits = 2 * len(empty.encode()) + most <= limits.context_tokens
    room = limits.context_tokens - reserved - (0 if surely_fits else client.model.count_tokens(empty))
    batches = [
        batch[part.start : part.stop]
        for batch in even_batches(spec.reply_tokens, limits.output_tokens - reserved, batch_size)
        for part in even_batches([spec.prompt_tokens[i] + spec.reply_tokens[i] for i in batch], room, batch_size)
    ]
    spec = replace(spec, reused=spec.reused or len(batches) > 1)
    answers: dict[int, T | Unjudged] = {}
    await together(_BatchAsker(client, spec, sample, answers).ask(list(batch)) for batch in batches)
    return [answers[index] for index in range(len(spec.reply_tokens))]


@dataclass
class _BatchAsker(Generic[T]):
    """Sends one batch's requests. Their order depends on replies alone, so a rerun retraces the stored ones."""

    client: Client
    spec: PromptSpec[T]
    sample: int
    answers: dict[int, T | Unjudged]
    tries_left: int = _TRIES
    has_lost_count: bool = False
    may_reason: bool = False

    async def ask(self, items: list[int], attempt: int = 0, cuts: int = 0) -> None:
        while items:
            outcome = await self._send(items, attempt, cuts)
            attempt += 1
            if isinstance(outcome, Failure) and outcome.cause is Cause.OVERFLOW:
                return await self._split_overflow(items, attempt, Unjudged(outcome.reason, "too long"))
            if not isinstance(outcome, Reply):
                return self._leave_unjudged(
                    items, Unjudged(outcome.reason, "pending" if isinstance(outcome, Pending) else "failed")
                )

            if outcome.filtered == "request" and not outcome.replayed:
                return self._leave_unjudged(items, Unjudged(_why_useless(outcome, self.spec.asked)))

            read = {} if outcome.refused else self._read(outcome, items)
            found = read or {}
            self.answers.update({items[position]: answer for position, answer in found.items()})
            items = [item for position, item in enumerate(items) if position not in found]
            only_reasoned = not found and self._only_reasoned(outcome, items, is_in_doubt=read is None)
            self.may_reason |= only_reasoned
            # Room is what it lacked at first. Fewer questions help only if it runs out again.
            will_split = (outcome.cut_off or read is None) and len(items) > 1 and not (only_reasoned and not cuts)
            cuts += outcome.cut_off
            if found:
                self.tries_left = _TRIES
            elif not outcome.replayed:
                # Only new replies count, so that a rerun asks about unjudged items again.
                self.tries_left -= only_reasoned or not will_split
                if self.tries_left <= 0:
                    return self._leave_unjudged(items, Unjudged(_why_useless(outcome, self.spec.asked)))
            if will_split:
                await self.ask(items[: len(items) // 2], attempt, cuts)
                items = items[len(items) // 2 :]
        return None

    def _only_reasoned(self, reply: Reply, items: list[int], *, is_in_doubt: bool) -> bool:
        """Some chat templates open the thinking themselves, so one that is cut off can look like a long reply."""
        is_long = reply.completion_tokens >= REPLY_OVERHEAD_TOKENS + sum(self.spec.reply_tokens[i] for i in items) // 2
        return ran_out_reasoning(reply, self.client.model) or (reply.cut_off and is_long and not is_in_doubt)

    def _read(self, reply: Reply, items: list[int]) -> dict[int, T] | None:
        """Read a reply's answers. From a model that has lost count once, two identical answers may be a loop."""
        read = self.spec.read(reply, items)
        if read is None or (self.has_lost_count and any(a == b for a, b in pairwise(read.values()))):
            self.has_lost_count = True
            return None
        return read

    async def _send(self, items: list[int], attempt: int, cuts: int) -> Reply | Failure | Pending:
        model = self.client.model
        prompt = ((self.has_lost_count and self.spec.careful_prompt) or self.spec.prompt)(items)
        prompt_tokens = sum(map(model.count_tokens, [prompt, *(text for _, text in self.spec.history)]))
        allowed = sum(self.spec.reply_tokens[item] for item in items)
        room = model.limits.context_tokens - prompt_tokens
        wanted = REPLY_OVERHEAD_TOKENS + model.limits.reasoning_tokens + allowed
        if room < min(wanted, model.limits.output_tokens) // 2:
            return TOO_LONG
        # Each cut doubles the allowance: the model may be spending it on reasoning that we cannot see.
        max_tokens = min(wanted << min(cuts, 6), model.limits.output_tokens, room)
        start = prompt.find(self.spec.prefix_end) if self.spec.reused else -1
        shared = start + len(self.spec.prefix_end) if start >= 0 else 0
        likely = round(allowed * self.spec.likely_share)
        request = Request(prompt, max_tokens, self.sample, attempt, prompt_tokens, likely, shared, self.spec.history)
        return await self.client.ask(replace(request, may_reason=self.may_reason))

    async def _split_overflow(self, items: list[int], attempt: int, too_long: Unjudged) -> None:
        first, rest = items[: len(items) // 2], items[len(items) // 2 :]
        await self.ask(first, attempt)
        if len(items) == 1 or (len(first) > 1 and all(self.answers[item] == too_long for item in first)):
            self._leave_unjudged(rest, too_long)  # fewer questions do not help: it is the text that is too long
        else:
            await self.ask(rest, attempt)

    def _leave_unjudged(self, items: list[int], why: Unjudged) -> None:
        self.answers.update(dict.fromkeys(items, why))


def _why_useless(reply: Reply, asked: str) -> str:
    if reply.filtered:
        fix = f"Have its administrator allow clinical text, or name another {asked}"
        return f"the {asked} refused to answer: its provider's content filter stopped the {reply.filtered}. {fix}"
    if reply.refused:
        return f"the {asked} refused to answer"
    if reply.cut_off:
        fix = "Set --output-tokens and --context-tokens to all that it allows, or give it a lower reasoning_effort"
        return f"the {asked}'s reply was cut off before an answer. {fix}"
    return f"the {asked}'s reply {'held no readable answer' if reply.text.strip() else 'was empty'}"
