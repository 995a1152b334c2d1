"""Turn texts and images into vectors, and pairs of texts into an inference."""

import asyncio
import functools
import hashlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.hashing import reply_key
from clinjudge.models.local.checkpoints import IMAGE_SETTINGS, Checkpoint
from clinjudge.models.local.loading import by_length, in_model_thread, load_model, load_part
from clinjudge.models.local.shortcuts import classify
from clinjudge.models.store import ReplyStore

Vectors = NDArray[np.float32]
Pair = tuple[str, str]
"""A pair holds a premise and a hypothesis."""

_PAIR_TOKENS_PER_BATCH = 1024
_TEXT_TOKENS_PER_BATCH = 256
BULK_TOKENS = 2048
"""This batch size suits many texts at once, of which some are always of like length."""
_TOKENIZER_OPTIONS = {"padding": True, "truncation": True, "max_length": 512, "return_tensors": "pt"}
_PAIR_OPTIONS = _TOKENIZER_OPTIONS | {"pad_to_multiple_of": 8}
_CLASSIFIER = "AutoModelForSequenceClassification"
_SUPPORTS = re.compile(
    r"(?i)entail(?:ment|ed)|support(?:ed|s)?|consistent|faithful|grounded|factual|yes|true|(?:label_)?1"
)
_NEVER = -30.0
_SIDE = 224


@functools.lru_cache(maxsize=3)
def _loaded(checkpoint: Checkpoint, auto_class: str, adapter: Path | None = None) -> tuple[Any, Any]:
    model = load_model(checkpoint, auto_class, exact=auto_class == "AutoModel", adapter=adapter)
    return load_part(checkpoint, "AutoTokenizer"), model


def weights_label(checkpoint: Checkpoint, adapter: Path | None) -> str:
    return checkpoint.label + (f"+{hashlib.sha256(adapter.read_bytes()).hexdigest()[:12]}" if adapter else "")


class Inference(NamedTuple):
    """Holds the logits of a premise's three relations to a claim."""

    supports: float
    is_silent: float
    contradicts: float


class Embedder:
    def __init__(
        self, checkpoint: Checkpoint, batch_tokens: int = _TEXT_TOKENS_PER_BATCH, adapter: Path | None = None
    ) -> None:
        self.checkpoint, self._batch_tokens, self._adapter = checkpoint, batch_tokens, adapter
        self.label = weights_label(checkpoint, adapter)

    def load(self) -> tuple[Any, Any]:
        return _loaded(self.checkpoint, "AutoModel", self._adapter)

    async def embed(self, texts: Sequence[str]) -> Vectors:
        """Return a vector of length 1 for each text."""
        distinct = {text: at for at, text in enumerate(dict.fromkeys(texts))}
        vectors = await in_model_thread(lambda: self._embed(list(distinct)))
        return vectors[[distinct[text] for text in texts]]

    def _embed(self, texts: Sequence[str]) -> Vectors:
        import torch

        tokenizer, model = self.load()
        vectors = np.zeros((len(texts), model.config.hidden_size), dtype=np.float32)
        lengths = [len(ids) for ids in tokenizer(list(texts))["input_ids"]] if texts else []
        for batch in by_length(lengths, self._batch_tokens):
            inputs = tokenizer([texts[i] for i in batch], **_TOKENIZER_OPTIONS).to(model.device)
            with torch.inference_mode():
                summed = (model(**inputs).last_hidden_state * inputs["attention_mask"].unsqueeze(-1)).sum(dim=1)
            vectors[batch] = torch.nn.functional.normalize(summed, dim=1).cpu().numpy()
        return vectors


@dataclass
class _Waiting:
    """This is a pair that some callers wait for."""

    width: int
    callers: int = 0
    logits: Sequence[float] = ()


class Entailer:
    """Runs an inference model, or a checker with two labels. Its outputs are stored like a chat model's replies."""

    def __init__(self, checkpoint: Checkpoint, adapter: Path | None = None) -> None:
        self._checkpoint, self._adapter = checkpoint, adapter
        self.label = weights_label(checkpoint, adapter)
        self._waiting: dict[Pair, _Waiting] = {}
        self._lock = asyncio.Lock()

    def load(self) -> tuple[Any, Any]:
        return _loaded(self._checkpoint, _CLASSIFIER, self._adapter)

    async def infer(self, pairs: Sequence[Pair], store: ReplyStore) -> list[Inference]:
        keys = {pair: reply_key(self.label, "logits", *pair) for pair in pairs}
        found = {pair: store.get(key) for pair, key in keys.items()}
        if missing := [pair for pair in found if not found[pair]]:
            with self._waiting_for(await in_model_thread(lambda: self._widths(missing))) as waiting:
                await in_model_thread(lambda: None)  # other notes' pairs may be ready by then
                # Callers take turns batch by batch, so that a long note holds up no short one.
                while waiting:
                    async with self._lock:
                        await self._read_batch(waiting)
                    read = {pair: waiting.pop(pair).logits for pair, own in list(waiting.items()) if own.logits}
                    store.put({keys[pair]: logits for pair, logits in read.items()})
                    found |= read
        return [Inference(*found[pair]) for pair in pairs]

    def _widths(self, pairs: Sequence[Pair]) -> dict[Pair, int]:
        """Padding changes how bfloat16 rounds, so a pair is padded to the same width in any batch."""
        tokenizer, _ = self.load()
        return {pair: len(tokenizer([pair[0]], [pair[1]], **_PAIR_OPTIONS)["input_ids"][0]) for pair in pairs}

    @contextmanager
    def _waiting_for(self, widths: Mapping[Pair, int]) -> Iterator[dict[Pair, _Waiting]]:
        """Offer pairs to every caller's batches. Those of a caller that is cancelled are taken back."""
        offered = {pair: self._waiting.setdefault(pair, _Waiting(width)) for pair, width in widths.items()}
        for own in offered.values():
            own.callers += 1
        try:
            yield dict(offered)
        finally:
            for pair, own in offered.items():
                own.callers -= 1
                if not own.callers:
                    del self._waiting[pair]

    async def _read_batch(self, wanted: Mapping[Pair, _Waiting]) -> None:
        """Read the next of the wanted pairs, and fill its batch with any caller's pairs of that width."""
        if width := next((own.width for own in wanted.values() if not own.logits), 0):
            alike = (own for own in {**wanted, **self._waiting}.items() if own[1].width == width and not own[1].logits)
            batch = dict(islice(alike, _PAIR_TOKENS_PER_BATCH // width))
            found = await in_model_thread(lambda: self._infer(list(batch)))
            for own, logits in zip(batch.values(), found, strict=True):
                own.logits = logits

    def _infer(self, pairs: Sequence[Pair]) -> list[Inference]:
        tokenizer, model = self.load()
        columns = self._columns(model.config.id2label)
        premises, hypotheses = map(list, zip(*pairs, strict=True))
        inputs = tokenizer(premises, hypotheses, **_PAIR_OPTIONS).to(model.device)
        rows = classify(model, inputs).tolist()
        return [Inference(*(_NEVER if at is None else round(row[at], 4) for at in columns)) for row in rows]

    def _columns(self, labels: Mapping[int, str]) -> Sequence[int | None]:
        """Return each relation's column. A checker with two labels never says that a premise contradicts."""
        named = {label.lower(): at for at, label in labels.items()}
        if named.keys() == {"entailment", "neutral", "contradiction"}:
            return named["entailment"], named["neutral"], named["contradiction"]
        if len(labels) == 2 and len(supports := [at for name, at in named.items() if _SUPPORTS.fullmatch(name)]) == 1:
            return supports[0], 1 - supports[0], None
        raise ClinjudgeError(
            f"{self._checkpoint.name} is no inference model. It needs the labels entailment, neutral and "
            "contradiction, or two labels of which one is 'supported', 'entailment' or 1."
        )


class ImageEncoder:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint
        try:
            settings = json.loads((checkpoint.folder / IMAGE_SETTINGS).read_bytes())
            self._mean, self._std = (np.array(settings[name], np.float32) for name in ("image_mean", "image_std"))
        except (OSError, ValueError, KeyError, TypeError):
            raise self._not_a_vit() from None

    def embed(self, images: Sequence[Any]) -> Vectors:
        """Return unit vectors. Each image is squeezed into the square, where the model's processor would crop it."""
        import torch
        from PIL import Image

        config = self._model.config
        side = min(config.image_size, _SIDE) if config.model_type.startswith("dino") else config.image_size
        pixels = np.stack([np.asarray(i.resize((side, side), Image.Resampling.BICUBIC), np.float32) for i in images])
        batch = torch.from_numpy((pixels / 255 - self._mean) / self._std).permute(0, 3, 1, 2)
        with torch.inference_mode():
            first = self._model(pixel_values=batch.to(self._model.device)).last_hidden_state[:, 0]
        return np.asarray(torch.nn.functional.normalize(first, dim=1).cpu(), np.float32)

    @functools.cached_property
    def _model(self) -> Any:
        model = load_model(self.checkpoint, "AutoModel", exact=True)
        model = getattr(model, "vision_model", model)
        if not all(isinstance(getattr(model.config, name, None), int) for name in ("patch_size", "image_size")):
            raise self._not_a_vit()
        return model

    def _not_a_vit(self) -> ClinjudgeError:
        return ClinjudgeError(
            f"{self.checkpoint.name} is no Vision Transformer. Name one, such as facebook/dinov2-small."
        )
