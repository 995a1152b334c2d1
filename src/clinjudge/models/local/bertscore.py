"""Compute BERTScore, with a model from our own loader, and with nothing cut from a long text."""

import functools
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from clinjudge.core.errors import ClinjudgeError
from clinjudge.models.local.checkpoints import ANY_WEIGHTS, find_checkpoint, require_local_extra
from clinjudge.models.local.loading import load_model, load_part
from clinjudge.text.words import has_cjk

SCIBERT = "allenai/scibert_scivocab_uncased"
MULTILINGUAL_BERT = "google-bert/bert-base-multilingual-cased"
ENGLISH_BERT = "google-bert/bert-base-uncased"
_LONGEST_WINDOW = 512
_MOST_UNKNOWN = 0.2
_COMMON_CHINESE = "医生说这个病需要吃药"


class BertScorer:
    def __init__(self, name: str, layer: int | None, fetched: Path | None) -> None:
        require_local_extra("BERTScore")
        try:
            self._checkpoint = find_checkpoint(name, fetched, ANY_WEIGHTS)
        except ClinjudgeError as error:
            raise ClinjudgeError(
                f"{error}\nBERTScore takes no other model in its place, since the scores would differ. To use "
                f"another, give --bertscore-model NAME, such as {ENGLISH_BERT}."
            ) from None
        self._config = load_part(self._checkpoint, "AutoConfig")
        self._layer = _usual_layer(name) if layer is None else layer
        if self._config.is_encoder_decoder or not 1 <= self._layer <= self._config.num_hidden_layers:
            raise ClinjudgeError(f"BERTScore needs an encoder such as BERT, and one of its layers. Check {name}.")
        self.label = f"{self._checkpoint.label}/L{self._layer}"

    def f1(self, text: str, references: Sequence[str]) -> float | None:
        """Return the F1 against the closest reference, or None if the model does not know a reference's script."""
        from bert_score.utils import greedy_cos_idf

        own, *others = (self._tokenizer.encode(t.strip(), add_special_tokens=False) for t in (text, *references))
        if not all(map(self._knows_the_script, references)):
            return None
        if not own or not any(others):
            return 0.0
        embedded = self._embedded(own)
        scores = (greedy_cos_idf(*self._embedded(ids), *embedded)[2] for ids in others if ids)
        return min(max(max(map(float, scores)), 0), 1)

    def _knows_the_script(self, text: str) -> bool:
        """Tell whether few tokens are unknown, since those would all match. Any model lacks some rare Chinese ones."""
        ids = self._tokenizer.encode(_COMMON_CHINESE if has_cjk(text) else text, add_special_tokens=False)
        return bool(ids.count(self._tokenizer.unk_token_id) <= _MOST_UNKNOWN * len(ids))

    @functools.cached_property
    def _tokenizer(self) -> Any:
        spaced = "roberta" in self._config.model_type and "xlm" not in self._config.model_type
        return load_part(self._checkpoint, "AutoTokenizer", **({"add_prefix_space": True} if spaced else {}))

    @functools.cached_property
    def _model(self) -> Any:
        model = load_model(self._checkpoint, "AutoModel", exact=True)
        if self._config.model_type in ("bert", "roberta", "xlm-roberta"):
            model.encoder.layer = model.encoder.layer[: self._layer]  # the later ones are never read
        return model

    def _embedded(self, ids: list[int]) -> tuple[Any, Any, Any]:
        """Return vectors, mask and weights, as bert-score takes them. A long text is read in even windows."""
        import torch

        tokenizer = self._tokenizer
        windows = math.ceil(len(ids) / (min(tokenizer.model_max_length, _LONGEST_WINDOW) - 2))
        size, vectors, weights = math.ceil(len(ids) / windows), [], []
        for window in (ids[start : start + size] for start in range(0, len(ids), size)):
            framed = torch.tensor(
                [[tokenizer.cls_token_id, *window, tokenizer.sep_token_id]], device=self._model.device
            )
            with torch.no_grad():
                vectors.append(self._model(framed, output_hidden_states=True).hidden_states[self._layer].cpu())
            weights += [0.0, *[1.0] * len(window), 0.0]
        return torch.cat(vectors, dim=1), torch.ones(1, len(weights)), torch.tensor([weights])


def _usual_layer(name: str) -> int:
    from bert_score.utils import model2layers

    by_name = {known.rpartition("/")[2]: int(layer) for known, layer in model2layers.items()}
    if (layer := by_name.get(Path(name).name.rpartition("--")[2])) is None:
        raise ClinjudgeError(f"bert-score lists no layer for {name}. Choose one with --bertscore-layer N.")
    return layer
