"""Tunes a LoRA adapter on pairs. It uses a GPU where there is one."""

import json
import random
import time
from collections import defaultdict
from dataclasses import dataclass

import torch
from peft import LoraConfig, get_peft_model
from safetensors.torch import load_file, save_file
from transformers import AutoModelForSequenceClassification, AutoTokenizer, get_linear_schedule_with_warmup

from clinjudge.models.loading import cpu_has_bfloat16
from clinjudge.models.shortcuts import shortcuts

LABELS = ("supported", "unsupported", "contradicted")
"""In the order of the base models' entailment, neutral and contradiction."""
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
NO_DROPOUT = {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0}
"""A small adapter needs none, and drawing it takes a third of a CPU's time."""
_MAX_TOKENS, _SAVE_EVERY_SECONDS = 320, 300
_ROWS, _PAIRS_AT_ONCE = (64, 8192) if DEVICE == "cuda" else (8, 512)


@dataclass(frozen=True)
class Recipe:
    rank: int
    epochs: int
    rate: float
    batch: int
    first_layer: int = 0
    """Those below it stay as they are, which saves their backward pass."""


BASE, LARGE = Recipe(rank=32, epochs=3, rate=8e-4, batch=64), Recipe(rank=8, epochs=2, rate=5e-4, batch=48)


def low_precision():
    return torch.autocast(DEVICE, torch.bfloat16, enabled=_has_bfloat16())


def _has_bfloat16():
    return DEVICE == "cuda" or cpu_has_bfloat16()


class Tuned:
    def __init__(self, folder, recipe, seed):
        torch.manual_seed(seed)
        self.recipe, self.seed, self.tokenizer = recipe, seed, AutoTokenizer.from_pretrained(folder)
        base = AutoModelForSequenceClassification.from_pretrained(folder, dtype="float32", **NO_DROPOUT)
        tuned = "|".join(map(str, range(recipe.first_layer, base.config.num_hidden_layers)))
        layers = rf".*\.layer\.({tuned})\..*(query_proj|key_proj|value_proj|dense)|pooler\.dense"
        # With alpha equal to the rank, an adapter is merged by adding B @ A.
        self.model = get_peft_model(base, LoraConfig(r=recipe.rank, lora_alpha=recipe.rank, target_modules=layers))
        self.model.to(DEVICE).eval()
        for module in self.model.modules():
            if _has_bfloat16() and isinstance(module, torch.nn.Linear) and not module.weight.requires_grad:
                module.bfloat16()  # once, and not at every step

    def fit(self, pairs, checkpoint):
        """Each pair has a `target`: its chances of the three labels. Started again, it goes on from the checkpoint."""
        tokens, weights = self._tokens(pairs), self._weights()
        batches = [own for epoch in range(self.recipe.epochs) for own in self._batches(pairs, tokens, epoch)]
        optimiser = torch.optim.AdamW(weights.values(), self.recipe.rate, weight_decay=0.01)
        schedule = get_linear_schedule_with_warmup(optimiser, len(batches) // 16, len(batches))
        losses = torch.zeros(len(pairs))
        if checkpoint.exists():
            saved = torch.load(checkpoint, map_location=DEVICE, weights_only=True)
            self.model.load_state_dict(saved["weights"], strict=False)
            optimiser.load_state_dict(saved["optimiser"]), schedule.load_state_dict(saved["schedule"])
            losses = saved["losses"].cpu()
        first, started = schedule.last_epoch, time.monotonic()
        saved_at = started
        for step, batch in enumerate(batches[first:], start=first + 1):
            for part in self._parts(batch, tokens):
                target = torch.tensor([pairs[at]["target"] for at in part], device=DEVICE)
                loss = _loss(self._logits(part, tokens), target)
                (loss.sum() / len(batch)).backward()
                losses[part] = loss.detach().cpu()
            torch.nn.utils.clip_grad_norm_(weights.values(), 1)
            optimiser.step(), schedule.step(), optimiser.zero_grad()
            if time.monotonic() - saved_at > _SAVE_EVERY_SECONDS or step == len(batches):
                state = {"weights": weights, "optimiser": optimiser.state_dict(), "schedule": schedule.state_dict()}
                torch.save(state | {"losses": losses}, draft := checkpoint.with_suffix(".part"))
                draft.replace(checkpoint)
                saved_at = time.monotonic()
            if step % 100 == 0:
                left = (time.monotonic() - started) / (step - first) * (len(batches) - step)
                print(f"Step {step} of {len(batches)}, {left / 60:.1f} minutes left", flush=True)
        return losses.tolist()

    def logits(self, pairs, checkpoint=None):
        found = json.loads(checkpoint.read_text()) if checkpoint and checkpoint.exists() else []
        while len(found) < len(pairs):
            tokens, own = self._tokens(pairs[len(found) : len(found) + _PAIRS_AT_ONCE]), {}
            with torch.inference_mode():
                for part in self._parts(range(len(tokens)), tokens):
                    own.update(zip(part, self._logits(part, tokens).tolist(), strict=True))
            found += [[round(logit, 3) for logit in own[at]] for at in range(len(tokens))]
            if checkpoint:
                checkpoint.with_suffix(".part").write_text(json.dumps(found))
                checkpoint.with_suffix(".part").replace(checkpoint)
        return found

    def load(self, path):
        stored = load_file(path)
        self.model.load_state_dict(
            {name: stored[name.replace(".default", "")] for name in self._weights()}, strict=False
        )

    def _weights(self):
        return {name: own for name, own in self.model.named_parameters() if own.requires_grad}

    def _tokens(self, pairs):
        texts = [pair["premise"] for pair in pairs], [pair["claim"] for pair in pairs]
        return self.tokenizer(*texts, truncation=True, max_length=_MAX_TOKENS)["input_ids"] if pairs else []

    def _batches(self, pairs, tokens, epoch):
        """Of like length, which need the least padding. A line stays with its false twin, to show what differs."""
        draw, twins = random.Random(f"{self.seed} {epoch}"), defaultdict(list)
        for at, pair in enumerate(pairs):
            twins[pair.get("twins", at)].append(at)
        groups = sorted(twins.values(), key=lambda own: len(tokens[own[0]]) + draw.uniform(0, 20))
        order = [at for own in groups for at in own]
        batches = [order[at : at + self.recipe.batch] for at in range(0, len(order), self.recipe.batch)]
        return draw.sample(batches, len(batches))

    def _parts(self, batch, tokens):
        order = sorted(batch, key=lambda at: len(tokens[at]))
        return [order[at : at + _ROWS] for at in range(0, len(order), _ROWS)]

    def _logits(self, part, tokens):
        # A CPU compiles its kernels anew for each shape, so there are few.
        rows = {"input_ids": [tokens[at] for at in part]}
        inputs = self.tokenizer.pad(rows, pad_to_multiple_of=8, return_tensors="pt").to(DEVICE)
        with low_precision(), shortcuts(self.model.get_base_model(), inputs["input_ids"].shape[1]):
            return self.model(**inputs).logits.float()


def save_adapter(model, path):
    """Under the names that peft gives an adapter's tensors."""
    trained = ((name, own) for name, own in model.named_parameters() if own.requires_grad)
    save_file({name.replace(".default", ""): own.detach().half().cpu() for name, own in trained}, path)


def _loss(logits, target):
    """Whether it is supported counts twice, since the line between the two faults is often unclear."""
    support = logits[:, 0] - logits[:, 1:].logsumexp(dim=1)
    functional = torch.nn.functional
    either = functional.binary_cross_entropy_with_logits(support, target[:, 0], reduction="none")
    return (either + functional.cross_entropy(logits, target, reduction="none")) / 2


def with_targets(pairs, teacher_logits=None):
    """A teacher labels the pairs that have no label, and softens the others. Without one, those are left out."""
    taught = torch.tensor(teacher_logits).softmax(dim=1).tolist() if teacher_logits else [None] * len(pairs)
    for pair, soft in zip(pairs, taught, strict=True):
        hard = pair["label"] and [float(pair["label"] == label) for label in LABELS]
        if given := [own for own in (hard, soft) if own]:
            yield pair | {"target": [sum(shares) / len(given) for shares in zip(*given, strict=True)]}
