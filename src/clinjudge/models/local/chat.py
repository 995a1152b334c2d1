"""Generate text with a transformers model on this machine."""

import asyncio
import functools
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any, TypeVar, cast

from clinjudge.core.errors import ClinjudgeError
from clinjudge.models.cost import FREE, Prices
from clinjudge.models.local.loading import in_model_thread, load_model, load_part
from clinjudge.models.local.text import LocalText, UnderTest
from clinjudge.models.options import HF_PREFIX
from clinjudge.models.ray.pool import Cluster, Remote
from clinjudge.models.requests import TOO_LONG, BatchEntry, Failure, Limits, Reply, Request
from clinjudge.models.settings import ModelSettings
from clinjudge.text.thinking import MARK_TOKENS

T = TypeVar("T")
_DEFAULT_OUTPUT_TOKENS = 4096
_USUAL_BATCH_SIZE = 32
_SECONDS_TO_JOIN = 0.05

_Written = list[int] | None
"""These are a reply's tokens, without the one that ended it, or None if the device's memory is too small."""


class LocalChatModel:
    prices: Prices | None = FREE
    token_margin = 1.0

    def __init__(
        self,
        settings: ModelSettings,
        fetched: Path | None,
        tested: UnderTest | None = None,
        cluster: Cluster | None = None,
    ) -> None:
        self._settings, self._cluster = settings, cluster
        self.text = text = LocalText(settings.model, fetched, settings.context_tokens, tested)
        self._parameters = {"do_sample": False, **settings.parameters}
        context = text.context_tokens - len(text.encode(text.render([("user", "")])))
        self.limits = Limits(context, settings.output_tokens or min(_DEFAULT_OUTPUT_TOKENS, context // 2))
        self.batch_size = (tested.batch_size or _USUAL_BATCH_SIZE) if tested else 1
        self._waiting: list[tuple[Request, asyncio.Future[Reply | Failure]]] = []
        self._lock, self._cancelled = asyncio.Lock(), threading.Event()

    @property
    def identity(self) -> dict[str, object]:
        plain = {} if self.text.is_chat else {"chat_template": False}
        return {"model": HF_PREFIX + self.text.checkpoint.label, "parameters": self._parameters, **plain}

    @property
    def requests_at_once(self) -> int:
        return self.batch_size * (self._cluster.size if self._cluster else 1)

    def count_tokens(self, text: str) -> int:
        return len(self.text.tokenizer.encode(text, add_special_tokens=False))

    def cached_tokens(self, request: Request) -> int:
        return 0

    def batch_entry(self, request: Request) -> BatchEntry:
        model, messages = self.text.checkpoint.name, request.messages()
        return BatchEntry({"model": model, "messages": messages, "max_tokens": request.max_tokens, "temperature": 0})

    def revision_of(self, reply: Reply) -> str:
        return reply.revision

    async def send(self, request: Request) -> Reply | Failure:
        """Answer a request, in one batch with the others that wait at the same time."""
        if self._remote:
            portable = replace(request, pictures=tuple(picture.with_content() for picture in request.pictures))
            return cast(Reply | Failure, await self._remote.call("send", portable))
        outcome = asyncio.get_running_loop().create_future()
        self._waiting.append((request, outcome))
        async with self._lock:
            while not outcome.done():
                if len(self._waiting) < self.batch_size:
                    await asyncio.sleep(_SECONDS_TO_JOIN)
                batch, self._waiting = self._waiting[: self.batch_size], self._waiting[self.batch_size :]
                for (_, own), found in zip(batch, await self._answer([asked for asked, _ in batch]), strict=True):
                    own.set_result(found)
        return cast(Reply | Failure, outcome.result())

    async def load(self) -> str | None:
        if "_model" not in vars(self):  # or this would wait for another caller's reply
            await in_model_thread(lambda: self._model)
        return None

    async def close(self) -> None:
        if self._remote:
            self._remote.release()

    @functools.cached_property
    def _remote(self) -> Remote | None:
        name, fetched, _, tested = self.text.spec
        settings = self._settings.model_copy(update={"model": name})
        return self._cluster.remote(self.identity, type(self), settings, fetched, tested) if self._cluster else None

    @functools.cached_property
    def _model(self) -> Any:
        return self.text.load()

    async def _answer(self, requests: Sequence[Request]) -> list[Reply | Failure]:
        # The tokenizer stays on this thread: it cannot be used from two at once.
        prompts = [self.text.encode(self.text.render(request.turns)) for request in requests]
        rooms = [self._reply_room(len(prompt), request) for prompt, request in zip(prompts, requests, strict=True)]
        written: dict[int, _Written] = {}
        for room in set(filter(None, rooms)):
            alike = [at for at, own in enumerate(rooms) if own == room]
            found = await self._writing(functools.partial(self._generate_batch, [prompts[at] for at in alike], room))
            written |= zip(alike, found, strict=True)
        return [self._reply(len(prompts[at]), written.get(at), room) for at, room in enumerate(rooms)]

    async def _writing(self, generate: Callable[[], T]) -> T:
        """Generate in the model's thread, and break off if the caller is cancelled, since others need that thread."""
        cancelled = threading.Event()

        def work() -> T:
            self._cancelled = cancelled
            return generate()

        try:
            return await in_model_thread(work)
        finally:
            cancelled.set()

    def _reply_room(self, prompt_tokens: int, request: Request) -> int:
        """Return how many tokens the reply may take, or 0 if the prompt is too long. A prompt is never cut."""
        left = self.text.context_tokens - prompt_tokens
        return request.max_tokens * (left >= 0) if self.text.has_encoder else max(min(request.max_tokens, left), 0)

    def _reply(self, prompt_tokens: int, written: _Written, room: int) -> Reply | Failure:
        if written is None:
            return TOO_LONG
        text, cut_off = self._decoded(written), len(written) >= room
        if not self.text.is_chat:
            # Such a model goes on to make up the next question.
            text, went_on, _ = text.partition("\nQuestion:")
            cut_off &= not went_on
        return Reply(text, cut_off, prompt_tokens=prompt_tokens, completion_tokens=len(written))

    def _decoded(self, written: Sequence[int]) -> str:
        tokenizer = self.text.tokenizer
        runs = groupby(written, key=lambda token: tokenizer.convert_ids_to_tokens(token) in MARK_TOKENS)
        return "".join(tokenizer.decode(list(run), skip_special_tokens=not is_mark) for is_mark, run in runs)

    def _generate_batch(self, prompts: Sequence[list[int]], room: int) -> list[_Written]:
        import torch

        width, pad = max(map(len, prompts)), self.text.tokenizer.pad_token_id or 0

        def padded(rows: Sequence[list[int]], filler: int) -> Any:
            # A decoder goes on from the last token, so its padding goes first.
            fills = ([filler] * (width - len(row)) for row in rows)
            joined = (r + f if self.text.has_encoder else f + r for r, f in zip(rows, fills, strict=True))
            return torch.tensor(list(joined), device=self._model.device)

        inputs = {"input_ids": padded(prompts, pad), "attention_mask": padded([[1] * len(p) for p in prompts], 0)}
        if (written := self._generate(inputs, room)) is not None:
            return list(written)
        half = len(prompts) // 2
        return (
            self._generate_batch(prompts[:half], room) + self._generate_batch(prompts[half:], room) if half else [None]
        )

    def _generate(self, inputs: Any, room: int) -> list[list[int]] | None:
        """Return the new tokens of each row, or None if the device's memory is too small."""
        import torch

        def interrupted(ids: Any, *_: object, **__: object) -> Any:
            return torch.full((len(ids),), self._cancelled.is_set(), device=ids.device)

        try:
            with torch.inference_mode():
                output = self._model.generate(
                    **inputs, max_new_tokens=room, stopping_criteria=[interrupted], **self._parameters
                )
        except torch.OutOfMemoryError:
            return None
        except ValueError:
            if len(self._parameters) == 1:
                raise
            raise ClinjudgeError(
                f"{self.text.checkpoint.name} does not take its parameters. Correct clinjudge.toml."
            ) from None
        endings = self._model.generation_config.eos_token_id
        endings = endings if isinstance(endings, list) else [endings]
        rows = output[:, 1 if self.text.has_encoder else inputs["input_ids"].shape[1] :].tolist()
        return [row[: next((at for at, token in enumerate(row) if token in endings), None)] for row in rows]


class LocalVisionModel(LocalChatModel):
    def __init__(
        self,
        settings: ModelSettings,
        fetched: Path | None,
        tested: UnderTest | None = None,
        cluster: Cluster | None = None,
    ) -> None:
        super().__init__(settings, fetched, tested, cluster)
        self._processing: Any = self._parameters.pop("processor", {})
        self._processor = load_part(self.text.checkpoint, "AutoProcessor", **self._processing)
        if not (hasattr(self._processor, "image_processor") and self._processor.chat_template):
            raise ClinjudgeError(
                f"{settings.model} cannot see images, or has no chat template for them. Name a vision-language model, "
                "such as hf:HuggingFaceTB/SmolVLM-256M-Instruct."
            )
        self.batch_size = 1  # one image is already many tiles

    @property
    def identity(self) -> dict[str, object]:
        return super().identity | {"processor": self._processing or None}

    @functools.cached_property
    def _model(self) -> Any:
        return load_model(self.text.checkpoint, "AutoModelForImageTextToText", gpu_dtype="auto")

    async def _answer(self, requests: Sequence[Request]) -> list[Reply | Failure]:
        [request] = requests
        inputs = await in_model_thread(lambda: self._inputs(request))
        length = inputs["input_ids"].shape[1]
        if not (room := self._reply_room(length, request)):
            return [TOO_LONG]
        written = await self._writing(lambda: self._generate(inputs.to(self._model.device, self._model.dtype), room))
        return [self._reply(length, written[0] if written else None, room)]

    def _inputs(self, request: Request) -> Any:
        def part(piece: Any) -> dict[str, Any]:
            if isinstance(piece, str):
                return {"type": "text", "text": self.text.escape_special_tokens(piece)}
            return {"type": "image", "image": piece.image()}

        chat = [{"role": role, "content": list(map(part, pieces))} for role, pieces in request.interleaved()]
        return self._processor.apply_chat_template(
            chat, add_generation_prompt=True, tokenize=True, return_dict=True, return_tensors="pt"
        )
