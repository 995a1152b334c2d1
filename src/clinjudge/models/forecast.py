"""A forecast adds up the requests that a run would send, in place of sending them."""

from collections.abc import Callable, Collection
from contextvars import ContextVar
from dataclasses import asdict, dataclass, field
from typing import Any

from clinjudge.models.requests import FRAMING_TOKENS, ChatModel, Pending, Request, highest_cost

RESTS_ON_STAND_INS = ContextVar("rests_on_stand_ins", default=False)
"""This is true while the prompt being built holds guesses at replies that have not come yet."""


@dataclass(frozen=True)
class PlannedPrompt:
    judge: str
    text: str
    exact: bool
    """This is False where rules stood in for facts or a checklist that the judge is yet to write."""


@dataclass
class JudgeEstimate:
    requests: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost_usd: float | None = 0.0
    """This is None if the price is unknown."""
    highest_cost_usd: float | None = 0.0
    """This is the cost if every reply takes all its room, hidden reasoning included. Asking again adds to it."""


@dataclass(kw_only=True)
class Estimate(JudgeEstimate):
    """An estimate counts the requests that have no stored reply yet. Get one from `clinjudge.estimate`."""

    notes: int
    stored_replies: int
    judges: dict[str, JudgeEstimate]
    prompts: list[PlannedPrompt] = field(repr=False)
    unit: str = "note"
    """This says what `notes` counts."""
    remarks: list[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return {"format": 1, **asdict(self)}


@dataclass
class Forecast:
    keeps_prompts: bool
    is_batched: Callable[[ChatModel], bool]
    submitted: Collection[str]
    """These are the keys of the requests that a batch service has already."""
    judges: dict[str, JudgeEstimate] = field(default_factory=dict)
    prompts: list[PlannedPrompt] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    _keys: set[str] = field(default_factory=set)
    _cached_prefixes: set[int] = field(default_factory=set)

    def take(self, judge: str, model: ChatModel, key: str, request: Request) -> Pending:
        if key not in self._keys and key not in self.submitted:
            self._keys.add(key)
            self._add(self.judges.setdefault(judge, JudgeEstimate()), model, request)
            if self.keeps_prompts:
                self.prompts.append(PlannedPrompt(judge, _whole(request), not RESTS_ON_STAND_INS.get()))
        return Pending("this is a dry run")

    def estimate(self, count: int, unit: str, stored_replies: int) -> Estimate:
        def total(name: str) -> Any:
            parts = [getattr(judge, name) for judge in self.judges.values()]
            return None if None in parts else sum(parts)

        totals = {name: total(name) for name in asdict(JudgeEstimate())}
        remarks = ["Requests that are submitted already are not counted."] if self.submitted else []
        return Estimate(
            **totals,
            notes=count,
            unit=unit,
            stored_replies=stored_replies,
            judges=self.judges,
            prompts=self.prompts,
            remarks=[*remarks, *self.remarks],
        )

    def _add(self, total: JudgeEstimate, model: ChatModel, request: Request) -> None:
        prompt_tokens = round(request.prompt_tokens / model.token_margin) + FRAMING_TOKENS
        total.requests += 1
        total.prompt_tokens += prompt_tokens
        total.completion_tokens += request.likely_tokens
        if model.prices is None or total.cost_usd is None or total.highest_cost_usd is None:
            total.cost_usd = total.highest_cost_usd = None
            return
        batch = self.is_batched(model)
        cached = 0 if batch else model.cached_tokens(request)
        prefix = hash((id(model), request.prompt[: request.shared_prefix]))
        read = cached if prefix in self._cached_prefixes else 0
        self._cached_prefixes.add(prefix)
        total.cost_usd += model.prices.cost(
            prompt_tokens, request.likely_tokens, cache_read=read, cache_write=cached - read, batch=batch
        )
        total.highest_cost_usd += highest_cost(model.prices, request, batch=batch)


def _whole(request: Request) -> str:
    return "\n\n".join(f"[{role}]\n{text}" for role, text in request.turns) if request.history else request.prompt
