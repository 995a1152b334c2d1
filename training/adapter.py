"""Tunes a LoRA adapter on pairs. It uses a GPU where there is one."""

import random
import time
from collections import defaultdict
from dataclasses import dataclass

import torch
from peft import LoraConfig, get_peft_model
from safetensors.torch import save_file
from transformers import AutoModelForSequenceClassification, AutoTokenizer, get_linear_schedule_with_warmup

from clinjudge.models.local.loading import cpu_has_bfloat16
from clinjudge.models.local.shortcuts import shortcuts

LABELS = ("supported", "unsupported", "contradicted")
"""In the order of the base models' entailment, neutral and contradiction."""
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
NO_DROPOUT = {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0}
"""A small adapter needs none, and drawing it takes a third of a CPU's time."""
_RANK, _MAX_TOKENS, _SAVE_EVERY_SECONDS = 32, 320, 300
_ROWS, _LEAST_FILLED = (64, 0) if DEVICE == "cuda" else (10, 0.78)


@dataclass(frozen=True)
class Recipe:
    rate: float
    epochs: int = 1
    batch: int = 16


def low_precision():
    return torch.autocast(DEVICE, torch.bfloat16, enabled=_has_bfloat16())


def cast_frozen(model):
    """Once, and not at every step."""
    for module in model.modules():
        if _has_bfloat16() and isinstance(module, torch.nn.Linear) and not module.weight.requires_grad:
            module.bfloat16()


def _has_bfloat16():
    return DEVICE == "cuda" or cpu_has_bfloat16()


class Tuned:
    def __init__(self, folder, seed):
        torch.manual_seed(seed)
        self.seed, self.tokenizer = seed, AutoTokenizer.from_pretrained(folder)
        base = AutoModelForSequenceClassification.from_pretrained(folder, dtype="float32", **NO_DROPOUT)
        # The lowest quarter stays as it is, which saves its backward pass.
        tuned = "|".join(map(str, range(base.config.num_hidden_layers // 4, base.config.num_hidden_layers)))
        layers = rf".*\.layer\.({tuned})\..*(query_proj|key_proj|value_proj|dense)|pooler\.dense"
        # With alpha equal to the rank, an adapter is merged by adding B @ A.
        self.model = get_peft_model(base, LoraConfig(r=_RANK, lora_alpha=_RANK, target_modules=layers))
        self.model.to(DEVICE).eval()
        cast_frozen(self.model)

    def fit(self, pairs, recipe, checkpoint):
        """Gives the loss that each pair had when it was last seen. Started again, it goes on from the checkpoint."""
        tokens, weights = self._tokens(pairs), self._weights()
        batches = [own for epoch in range(recipe.epochs) for own in self._batches(pairs, tokens, recipe, epoch)]
        optimiser = torch.optim.AdamW(weights.values(), recipe.rate, weight_decay=0.01)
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
                target = torch.tensor([LABELS.index(pairs[at]["label"]) for at in part], device=DEVICE)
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

    def _weights(self):
        return {name: own for name, own in self.model.named_parameters() if own.requires_grad}

    def _tokens(self, pairs):
        texts = [pair["premise"] for pair in pairs], [pair["claim"] for pair in pairs]
        return self.tokenizer(*texts, truncation=True, max_length=_MAX_TOKENS)["input_ids"]

    def _batches(self, pairs, tokens, recipe, epoch):
        """Of like length, which need the least padding. A line stays with its false twin, to show what differs."""
        draw, twins = random.Random(f"{self.seed} {epoch}"), defaultdict(list)
        for at, pair in enumerate(pairs):
            twins[pair["twins"]].append(at)
        groups = sorted(twins.values(), key=lambda own: len(tokens[own[0]]) + draw.uniform(0, 20))
        order = [at for own in groups for at in own]
        batches = [order[at : at + recipe.batch] for at in range(0, len(order), recipe.batch)]
        return draw.sample(batches, len(batches))

    def _parts(self, batch, tokens):
        """The longest first. A part ends where its padding would cost more than another pass."""
        parts = []
        for at in sorted(batch, key=lambda at: -len(tokens[at])):
            if not parts or len(parts[-1]) == _ROWS or len(tokens[at]) < _LEAST_FILLED * len(tokens[parts[-1][0]]):
                parts.append([])
            parts[-1].append(at)
        return parts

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
    either = functional.binary_cross_entropy_with_logits(support, (target == 0).float(), reduction="none")
    return (either + functional.cross_entropy(logits, target, reduction="none")) / 2
