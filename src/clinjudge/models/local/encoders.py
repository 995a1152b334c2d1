"""Turn texts and images into vectors, and pairs of texts into an inference."""

import asyncio
import functools
import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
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
_TURNS_TO_JOIN = 4
"""Other notes need the model thread a few times before their pairs are ready."""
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
class _Logits:
    key: str
    found: Sequence[float] = ()
    stores: list[ReplyStore] = field(default_factory=list)
    """Each caller that waits for these logits has its store here."""


class Entailer:
    """Runs an inference model, or a checker with two labels. Its outputs are stored like a chat model's replies."""

    def __init__(self, checkpoint: Checkpoint, adapter: Path | None = None) -> None:
        self._checkpoint, self._adapter = checkpoint, adapter
        self.label = weights_label(checkpoint, adapter)
        self._waiting: dict[Pair, _Logits] = {}
        self._lock = asyncio.Lock()

    def load(self) -> tuple[Any, Any]:
        return _loaded(self._checkpoint, _CLASSIFIER, self._adapter)

    async def infer(self, pairs: Sequence[Pair], store: ReplyStore) -> list[Inference]:
        results = {pair: self._logits(pair, store) for pair in dict.fromkeys(pairs)}
        missing = {pair: own for pair, own in results.items() if not own.found}
        for own in missing.values():
            own.stores.append(store)
        try:
            if missing:
                async with self._lock:
                    if not all(own.found for own in missing.values()):
                        await self._read_waiting()
        finally:
            for pair, own in missing.items():
                own.stores.remove(store)
                if not own.stores:
                    del self._waiting[pair]
        return [Inference(*results[pair].found) for pair in pairs]

    def _logits(self, pair: Pair, store: ReplyStore) -> _Logits:
        key = reply_key(self.label, "logits", *pair)
        stored = store.get(key)
        return _Logits(key, stored) if stored else self._waiting.setdefault(pair, _Logits(key))

    async def _read_waiting(self) -> None:
        """Run the pairs of all callers together, since more pairs make fuller batches."""
        counted = -1
        while counted < len(self._waiting):
            counted = len(self._waiting)
            for _ in range(_TURNS_TO_JOIN):
                await in_model_thread(lambda: None)
        waiting = {pair: own for pair, own in self._waiting.items() if not own.found}
        pairs = list(waiting)
        for batch in await in_model_thread(lambda: self._batches(pairs)):
            # A cancelled caller's pairs are left out.
            if asked := {pair: own for pair in batch if (own := waiting[pair]).stores}:
                found = await in_model_thread(functools.partial(self._infer, list(asked)))
                for own, logits in zip(asked.values(), found, strict=True):
                    own.found = logits
                for store in {store for own in asked.values() for store in own.stores}:
                    store.put({own.key: own.found for own in asked.values() if store in own.stores})

    def _batches(self, pairs: Sequence[Pair]) -> list[list[Pair]]:
        """Padding changes how bfloat16 rounds, so a pair is padded to the same width in any company."""
        tokenizer, _ = self.load()
        by_width: dict[int, list[Pair]] = {}
        for pair in pairs:
            by_width.setdefault(len(tokenizer(*pair, **_PAIR_OPTIONS)["input_ids"][0]), []).append(pair)
        sized = ((own, _PAIR_TOKENS_PER_BATCH // width) for width, own in sorted(by_width.items()))
        return [own[start : start + size] for own, size in sized for start in range(0, len(own), size)]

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
