"""This works out what tokens cost, and limits spending even with calls in flight. An unknown price is never 0."""

import asyncio
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from clinjudge.models.settings import ModelSettings

_LONG_PROMPT_RATE = re.compile(r"input_cost_per_token(_above_(\d+)k_tokens)")
_INPUT, _OUTPUT = "input_cost_per_token", "output_cost_per_token"
_CACHE_READ, _CACHE_WRITE = "cache_read_input_token_cost", "cache_creation_input_token_cost"
_TIER_NAMES = {"fast": "priority"}
_DEARER_TIERS = ("priority", "ultrafast")


@dataclass(frozen=True)
class Prices:
    rates: Mapping[str, float]
    """These are US dollars per token, under the names that litellm's list uses."""
    long_prompts: tuple[tuple[int, str], ...] = ()
    """Each pair holds a length above which other rates apply, and the suffix of their names."""
    service_tier: str = ""
    """Requests ask for this tier."""
    caches_unasked: bool = False
    """The provider may charge for writing any prompt to its cache."""

    def cost(
        self,
        prompt: int,
        completion: int,
        *,
        cache_read: int = 0,
        cache_write: int = 0,
        batch: bool = False,
        service_tier: str = "",
    ) -> float:
        """Return the cost in US dollars. `prompt` includes the tokens read from or written to the provider's cache."""
        long = next((suffix for length, suffix in self.long_prompts if prompt > length), "")
        tier = "batches" if batch else service_tier or self.service_tier

        def rate(name: str, otherwise: float = 0) -> float:
            if f"{name}{long}_{tier}" in self.rates:
                return self.rates[f"{name}{long}_{tier}"]
            # The list has gaps, which must not make a dearer tier look like the usual one.
            usual = self.rates.get(name + long, self.rates.get(name))
            return otherwise if usual is None else usual * self.markup(tier)

        plain = rate(_INPUT)
        return (
            max(prompt - cache_read - cache_write, 0) * plain
            + cache_read * min(rate(_CACHE_READ, plain), plain)
            + cache_write * rate(_CACHE_WRITE, plain)
            + completion * rate(_OUTPUT)
        )

    def markup(self, service_tier: str) -> float:
        """Return a tier's price as a multiple of the usual one, and at least 1."""
        rate = self.rates.get(f"{_INPUT}_{_TIER_NAMES.get(service_tier, service_tier)}")
        return max(rate / self.rates[_INPUT], 1) if rate else 1


FREE = Prices({})


def find_prices(settings: ModelSettings, listed: Mapping[str, Any], host: str | None = None) -> Prices | None:
    caches_unasked = bool(listed.get(_CACHE_WRITE) and listed.get("supports_prompt_cache_breakpoint"))
    if settings.input_price is not None:
        given = {_INPUT: settings.input_price, _OUTPUT: settings.output_price, _CACHE_READ: settings.cached_input_price}
        rates = {name: price / 1e6 for name, price in given.items() if price is not None}
        if listed.get(_CACHE_WRITE) and listed.get(_INPUT):
            rates[_CACHE_WRITE] = rates[_INPUT] * listed[_CACHE_WRITE] / listed[_INPUT]
        return Prices(rates, caches_unasked=caches_unasked)
    asked = {**settings.parameters, **settings.parameters.get("extra_body", {})}
    uplift = _uplift(asked, listed, host)
    rates = {name: uplift * rate for name, rate in listed.items() if "cost" in name and isinstance(rate, int | float)}
    # A list price of nothing is a gap in the list, except for a model on the user's own machine.
    if not (rates.get(_INPUT) and rates.get(_OUTPUT)):
        return FREE if listed.get("litellm_provider") == "ollama" else None
    if listed.get("litellm_provider") in ("openai", "anthropic"):  # both halve every model's price in a batch
        rates = {f"{name}_batches": rate / 2 for name, rate in rates.items() if not name.endswith("_batches")} | rates
    tiers = [(int(match[2]) * 1000, match[1]) for name in rates if (match := _LONG_PROMPT_RATE.fullmatch(name))]
    service_tier = _TIER_NAMES.get(tier := str(asked.get("service_tier", "")), tier)
    if service_tier in _DEARER_TIERS and f"{_INPUT}_{service_tier}" not in rates:
        return None
    return Prices(rates, tuple(sorted(tiers, reverse=True)), service_tier, caches_unasked)


def _uplift(parameters: Mapping[str, Any], listed: Mapping[str, Any], host: str | None) -> float:
    """Return what Anthropic adds for speed or for a region, and OpenAI for a region's own endpoint."""
    factors = [
        listed.get("provider_specific_entry", {}).get(str(parameters.get(n))) for n in ("speed", "inference_geo")
    ]
    region = (host or "").removesuffix(".api.openai.com")
    return float(math.prod(filter(None, [*factors, listed.get(f"regional_processing_uplift_multiplier_{region}")])))


class Budget:
    def __init__(self, limit_usd: float) -> None:
        self.limit_usd = limit_usd
        self.spent_usd = 0.0
        """This counts direct calls alone."""
        self.in_batches_usd = 0.0
        self._held = 0.0
        self._least_refused = math.inf
        self._in_flight = 0
        self._overrun: float | None = None
        """This is the most that a reply has cost, as a multiple of its expected highest cost, and at least 1."""
        self._settled = asyncio.Event()
        self._queue = asyncio.Lock()

    async def reserve(self, highest: float) -> bool:
        """Set a cost aside, waiting while calls in flight may still leave room. Return False if there is none."""
        async with self._queue:
            # The first call goes alone, to learn whether the provider counts tokens as we do.
            while self._in_flight and (self._overrun is None or not self._fits(highest)):
                self._settled.clear()
                await self._settled.wait()
            if not self._admits(highest):
                return False
            self._held += highest
            self._in_flight += 1
            return True

    def settle(self, highest: float, cost: float | None, markup: float = 1) -> None:
        """Replace a reserved cost with the real one, which is None if it may have been billed and no reply tells.

        `markup` is over 1 if the account bills at a dearer tier than was asked for, as it then will again.
        """
        self._held -= highest
        self._in_flight -= 1
        self.spent_usd += highest if cost is None else cost
        if cost and highest:
            self._overrun = max(self._overrun or 1, cost / highest, markup)
        self._settled.set()

    def commit(self, highest: float) -> bool:
        """Count the cost of a request in a batch. Return False if there is no room."""
        if fits := self._admits(highest):
            self.in_batches_usd += highest
        return fits

    def why_not(self, unit: str) -> tuple[str, str]:
        """Say why the next request or batch is not sent, and how to go on."""
        limit = f"--max-cost {self.limit_usd:g}"
        if self._least_refused > self.limit_usd:
            least = math.ceil(self._least_refused * 100) / 100
            return f"one request could cost ${least:.2f}, which is over {limit}.", "Raise that to go on."
        return f"the next {unit} could cost more than is left of {limit}.", "Run the same command to go on."

    def _admits(self, highest: float) -> bool:
        if not (fits := self._fits(highest)):
            self._least_refused = min(self._least_refused, highest)
        return fits

    def _fits(self, highest: float) -> bool:
        return self.spent_usd + self.in_batches_usd + (self._held + highest) * (self._overrun or 1) <= self.limit_usd
