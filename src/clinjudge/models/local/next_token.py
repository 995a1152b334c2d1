"""Compute the next token's log-probabilities after many prompts, with no work that they do not need."""

import copy
import inspect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from clinjudge.models.local.loading import by_length

_TOKENS_IN_A_BATCH = {"cpu": 1536, "mps": 4096, "cuda": 16_384}
_SHORTEST_SHARED = 8
_CACHED_TOKENS_FOR_ONE = 8
"""So many tokens of a shared prefix take about as much memory as one that is computed."""
_SAME_PROBABILITY = 0.05


@dataclass(frozen=True, slots=True)
class Query:
    prompt: tuple[int, ...]
    reply: tuple[int, ...]
    """This stands between the prompt and the next token. It goes to the decoder, if the model has two parts."""
    wanted: tuple[int, ...]


def common_prefix(sequences: Sequence[tuple[int, ...]]) -> tuple[int, ...]:
    first, last = min(sequences), max(sequences)
    return first[: next((at for at, token in enumerate(first) if token != last[at]), None)]


class NextToken:
    def __init__(self, model: Any, batch_size: int | None) -> None:
        self._model, self._most = model, batch_size
        self._has_encoder = bool(model.config.is_encoder_decoder)
        # Its name depends on the version of transformers.
        self._cache_name = "cache" if "cache" in inspect.signature(model.forward).parameters else "past_key_values"
        self._shares: bool | None = False if self._has_encoder else None
        """This says whether the model's cache can be shared, and is None until that is tried."""

    def batches(self, queries: Sequence[Query]) -> Iterator[dict[Query, list[float] | None]]:
        """Yield the log-probabilities for queries that open alike, or None for one that alone overflows the memory."""
        shared, cache = self._shared_prefix(queries)
        lengths = [len(q.prompt) + len(q.reply) - shared + shared // _CACHED_TOKENS_FOR_ONE for q in queries]
        tokens = self._most * max(lengths) if self._most else _TOKENS_IN_A_BATCH[self._model.device.type]
        # The longest first, so that a lack of memory shows at once.
        for batch in reversed(by_length(lengths, tokens, self._most)):
            yield self._within_memory([queries[at] for at in batch], shared, cache)

    def _shared_prefix(self, queries: Sequence[Query]) -> tuple[int, Any]:
        import torch

        prefix = common_prefix([query.prompt[:-1] for query in queries])
        if self._shares is False or len(queries) < 2 or len(prefix) < _SHORTEST_SHARED:
            return 0, None
        try:
            cache = getattr(self._forward([prefix], use_cache=True), self._cache_name)
            if self._shares is None:
                # Recurrent models and remote code have caches of their own kind, so the result is checked once.
                shortest = min(queries, key=lambda query: len(query.prompt))
                cached, whole = self._read([shortest] * 2, len(prefix), cache), self._read([shortest], 0, None)
                self._shares = bool((cached.exp() - whole.exp()).abs().max() < _SAME_PROBABILITY)
        except torch.OutOfMemoryError:
            return 0, None
        except (AttributeError, IndexError, NotImplementedError, RuntimeError, TypeError, ValueError):
            self._shares = False
        return (len(prefix), cache) if self._shares else (0, None)

    def _within_memory(self, batch: Sequence[Query], shared: int, cache: Any) -> dict[Query, list[float] | None]:
        import torch

        try:
            rows = self._read(batch, shared, cache)
            return {query: row[list(query.wanted)].tolist() for query, row in zip(batch, rows, strict=True)}
        except torch.OutOfMemoryError:
            if len(batch) == 1:
                return {batch[0]: None}
        half = len(batch) // 2
        return self._within_memory(batch[:half], shared, cache) | self._within_memory(batch[half:], shared, cache)

    def _read(self, batch: Sequence[Query], shared: int, cache: Any) -> Any:
        if self._has_encoder:
            start = self._model.generation_config.decoder_start_token_id
            mask = self._padded([[1] * len(query.prompt) for query in batch])
            prompts = {"input_ids": self._padded([query.prompt for query in batch]), "attention_mask": mask}
            output = self._forward([(start, *q.reply) for q in batch], "decoder_input_ids", use_cache=False, **prompts)
        else:
            inputs: dict[str, Any] = {"use_cache": cache is not None}
            if cache is not None:
                inputs[self._cache_name] = copy.deepcopy(cache)
                inputs[self._cache_name].batch_repeat_interleave(len(batch))
            output = self._forward([query.prompt[shared:] + query.reply for query in batch], **inputs)
        return output.logits[:, -1].float().log_softmax(dim=-1)

    def _forward(self, rows: Sequence[Sequence[int]], name: str = "input_ids", **inputs: Any) -> Any:
        """Run the model, and keep the logits of each row's last token alone.

        Padding goes on the right. No token sees a later one, so it needs no mask and shifts no position, whatever
        the architecture.
        """
        import torch

        def last(states: Any) -> Any:
            ends = [len(row) - 1 for row in rows]
            return states[range(len(rows)), ends][:, None] if states.shape[1] > 1 else states

        head = self._model.get_output_embeddings()
        hook = head and head.register_forward_pre_hook(lambda _, given: (last(given[0]), *given[1:]))
        try:
            with torch.inference_mode():
                output = self._model(**{name: self._padded(rows)}, **inputs)
                output.logits = last(output.logits)  # for a model that does not call its head as a module
                return output
        finally:
            if hook:
                hook.remove()

    def _padded(self, rows: Sequence[Sequence[int]]) -> Any:
        import torch

        width = max(map(len, rows))
        return torch.tensor([[*row, *[0] * (width - len(row))] for row in rows], device=self._model.device)
