"""Learn how much room a model needs to reason, since litellm's list does not know every model that does."""

import sys
from dataclasses import dataclass, replace

from clinjudge.models.requests import REASONING_TOKENS, ChatModel, Reply, Request
from clinjudge.text.thinking import without_thinking

_GROWTH = 3
_HIDDEN_FROM = 1.25
"""A reply that is billed for so many times its visible tokens holds reasoning."""


@dataclass
class ReasoningRoom:
    """This room is added as a request is sent, and is no part of its key, so a rerun finds the same replies."""

    tokens: int = 0
    ceiling: int = sys.maxsize
    """The server has refused a limit of twice this."""

    def learn(self, request: Request, reply: Reply, model: ChatModel) -> None:
        """A reply teaches if its reasoning was cut off, or if it needed the room that it was given on suspicion."""
        if ran_out_reasoning(reply, model):
            self.tokens = max(self.tokens, REASONING_TOKENS, _GROWTH * max(request.max_tokens, reply.completion_tokens))
        elif request.may_reason and not reply.cut_off and _has_reasoning(reply, model):
            self.tokens = max(self.tokens, REASONING_TOKENS, 2 * reply.completion_tokens)

    def added_to(self, request: Request, model: ChatModel) -> Request:
        limits = model.limits
        most = min(self.ceiling, limits.context_tokens - request.prompt_tokens)
        room = max(self.tokens, REASONING_TOKENS * request.may_reason)
        wanted = min(request.max_tokens + room, most, most if limits.output_is_assumed else limits.output_tokens)
        return replace(request, max_tokens=wanted) if wanted > request.max_tokens else request


def ran_out_reasoning(reply: Reply, model: ChatModel) -> bool:
    return reply.cut_off and not reply.broke_off and _has_reasoning(reply, model)


def _has_reasoning(reply: Reply, model: ChatModel) -> bool:
    visible = model.count_tokens(without_thinking(reply.text).strip())
    return not visible or reply.completion_tokens > _HIDDEN_FROM * visible
