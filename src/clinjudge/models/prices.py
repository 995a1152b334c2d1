"""Work out what a model's tokens cost. An unknown price is None, and never 0."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from clinjudge.models.settings import ModelSettings

_LONG_PROMPT_RATE = re.compile(r"input_cost_per_token(_above_(\d+)k_tokens)")
_INPUT, _OUTPUT = "input_cost_per_token", "output_cost_per_token"
_CACHE_READ, _CACHE_WRITE = "cache_read_input_token_cost", "cache_creation_input_token_cost"


@dataclass(frozen=True)
class Prices:
    rates: Mapping[str, float]
    """These are US dollars per token, under the names that litellm's list uses."""
    long_prompts: tuple[tuple[int, str], ...] = ()
    """Each pair holds a length above which other rates apply, and the suffix of their names."""

    def cost(
        self, prompt: int, completion: int, *, cache_read: int = 0, cache_write: int = 0, batch: bool = False
    ) -> float:
        """Return the cost in US dollars. `prompt` includes the tokens read from or written to the provider's cache."""
        tier = next((suffix for length, suffix in self.long_prompts if prompt > length), "")

        def rate(name: str, otherwise: float = 0) -> float:
            names = [*([f"{name}{tier}_batches"] if batch else []), name + tier, name]
            return next((self.rates[known] for known in names if known in self.rates), otherwise)

        plain = rate(_INPUT)
        return (
            max(prompt - cache_read - cache_write, 0) * plain
            + cache_read * min(rate(_CACHE_READ, plain), plain)
            + cache_write * rate(_CACHE_WRITE, plain)
            + completion * rate(_OUTPUT)
        )


FREE = Prices({})


def find_prices(settings: ModelSettings, listed: Mapping[str, Any]) -> Prices | None:
    if settings.input_price is not None:
        given = {_INPUT: settings.input_price, _OUTPUT: settings.output_price, _CACHE_READ: settings.cached_input_price}
        rates = {name: price / 1e6 for name, price in given.items() if price is not None}
        if listed.get(_CACHE_WRITE) and listed.get(_INPUT):
            rates[_CACHE_WRITE] = rates[_INPUT] * listed[_CACHE_WRITE] / listed[_INPUT]
        return Prices(rates)
    rates = {name: value for name, value in listed.items() if "cost" in name and isinstance(value, int | float)}
    # A list price of nothing is a gap in the list, except for a model on the user's own machine.
    if not (rates.get(_INPUT) and rates.get(_OUTPUT)):
        return FREE if listed.get("litellm_provider") == "ollama" else None
    if listed.get("litellm_provider") in ("openai", "anthropic"):  # both halve every model's price in a batch
        rates = {f"{name}_batches": rate / 2 for name, rate in rates.items() if not name.endswith("_batches")} | rates
    tiers = [(int(match[2]) * 1000, match[1]) for name in rates if (match := _LONG_PROMPT_RATE.fullmatch(name))]
    return Prices(rates, tuple(sorted(tiers, reverse=True)))
