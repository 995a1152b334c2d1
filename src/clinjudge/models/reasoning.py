"""Learn how much room a model needs to reason, since litellm's list does not know every model that does."""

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

    def outgrow(self, spent: int) -> None:
        self.tokens = max(self.tokens, REASONING_TOKENS, _GROWTH * spent)

    def added_to(self, request: Request, model: ChatModel) -> Request:
        limits = model.limits
        most = limits.context_tokens - request.prompt_tokens
        wanted = min(request.max_tokens + self.tokens, most, most if limits.output_is_assumed else limits.output_tokens)
        return replace(request, max_tokens=wanted) if wanted > request.max_tokens else request


def ran_out_reasoning(reply: Reply, model: ChatModel) -> bool:
    if not reply.cut_off:
        return False
    visible = model.count_tokens(without_thinking(reply.text).strip())
    return not visible or reply.completion_tokens > _HIDDEN_FROM * visible
