"""The embedded judge's two small models: one finds passages, the other reads them."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clinjudge.errors import ClinjudgeError
from clinjudge.hashing import digest
from clinjudge.models.checkpoints import Checkpoint
from clinjudge.models.loading import in_model_thread, load_model, load_tokenizer
from clinjudge.runs.replies import ReplyStore

Vectors = NDArray[np.float32]

_PAIRS_PER_BATCH = 8
_TEXTS_PER_BATCH = 32
_MAX_TOKENS = 512


@functools.lru_cache(maxsize=2)
def _loaded(checkpoint: Checkpoint, auto_class: str) -> tuple[Any, Any]:
    return load_tokenizer(checkpoint)[0], load_model(checkpoint, auto_class, exact=auto_class == "AutoModel")


class Inference(NamedTuple):
    entailment: float
    contradiction: float


class Embedder:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint

    async def embed(self, texts: Sequence[str]) -> Vectors:
        """A vector of length 1 for each text."""
        return await in_model_thread(lambda: self._embed(texts))

    def _embed(self, texts: Sequence[str]) -> Vectors:
        import torch

        tokenizer, model = _loaded(self.checkpoint, "AutoModel")
        vectors = np.zeros((len(texts), model.config.hidden_size), dtype=np.float32)
        for batch in _by_length([len(text) for text in texts], _TEXTS_PER_BATCH):
            inputs = tokenizer(
                [texts[i] for i in batch], padding=True, truncation=True, max_length=_MAX_TOKENS, return_tensors="pt"
            ).to(model.device)
            with torch.inference_mode():
                summed = (model(**inputs).last_hidden_state * inputs["attention_mask"].unsqueeze(-1)).sum(dim=1)
            vectors[batch] = torch.nn.functional.normalize(summed, dim=1).cpu().numpy()
        return vectors


class Entailer:
    """A natural language inference model. Its outputs are stored like a chat model's replies."""

    def __init__(self, checkpoint: Checkpoint, store: ReplyStore) -> None:
        self.checkpoint = checkpoint
        self._store = store

    async def infer(self, pairs: Sequence[tuple[str, str]]) -> list[Inference]:
        """For each (premise, hypothesis), the probabilities that the one entails or contradicts the other."""
        keys = {pair: digest(self.checkpoint.label, *pair, length=40) for pair in pairs}
        known = {pair: stored for pair, key in keys.items() if (stored := self._store.get(key)) is not None}
        new = [pair for pair in keys if pair not in known]
        for batch in _by_length([len(premise) + len(hypothesis) for premise, hypothesis in new], _PAIRS_PER_BATCH):
            asked = [new[i] for i in batch]
            found = dict(zip(asked, await in_model_thread(functools.partial(self._infer, asked)), strict=True))
            self._store.put({keys[pair]: inference for pair, inference in found.items()})
            known |= found
        return [Inference(*known[pair]) for pair in pairs]

    def _infer(self, pairs: Sequence[tuple[str, str]]) -> list[Inference]:
        import torch

        tokenizer, model = _loaded(self.checkpoint, "AutoModelForSequenceClassification")
        labels = {label.lower(): index for index, label in model.config.id2label.items()}
        if not {"entailment", "contradiction"} <= labels.keys():
            raise ClinjudgeError(f"{self.checkpoint.name} is no inference model: it has no 'entailment' label.")
        premises, hypotheses = map(list, zip(*pairs, strict=True))
        inputs = tokenizer(
            premises, hypotheses, padding=True, truncation=True, max_length=_MAX_TOKENS, return_tensors="pt"
        ).to(model.device)
        with torch.inference_mode():
            rows = model(**inputs).logits.float().softmax(dim=-1).tolist()
        return [Inference(round(p[labels["entailment"]], 6), round(p[labels["contradiction"]], 6)) for p in rows]


def _by_length(lengths: Sequence[int], size: int) -> list[list[int]]:
    """Batches of like length, which need the least padding."""
    order = sorted(range(len(lengths)), key=lengths.__getitem__)
    return [order[first : first + size] for first in range(0, len(order), size)]
