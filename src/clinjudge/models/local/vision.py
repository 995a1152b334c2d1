"""Run a transformers vision-language model on this machine."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from clinjudge.core.errors import ClinjudgeError
from clinjudge.models.local.chat import LocalChatModel
from clinjudge.models.local.loading import in_model_thread, load_model, load_part
from clinjudge.models.local.text import UnderTest
from clinjudge.models.ray.pool import Cluster
from clinjudge.models.requests import TOO_LONG, Failure, Reply, Request
from clinjudge.models.settings import ModelSettings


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
        written = await in_model_thread(lambda: self._generate(inputs.to(self._model.device, self._model.dtype), room))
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
