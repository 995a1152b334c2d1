"""Tunes the embedding model, so that a claim lies nearer to its evidence than to the rest of its conversation."""

import random

import torch
from peft import LoraConfig, get_peft_model
from transformers import AutoModel, AutoTokenizer, get_linear_schedule_with_warmup

from clinjudge.models.local.loading import by_length
from training.adapter import DEVICE, NO_DROPOUT, low_precision, save_adapter

_RANK, _EPOCHS, _RATE, _SHARPNESS, _MAX_TOKENS = 16, 2, 1.5e-3, 16, 96
_TOKENS_AT_ONCE = 16_384 if DEVICE == "cuda" else 512


def tuned_embedder(folder, cases, path, seed):
    """Each case has its `passages`, its `claims`, and for each claim the positions of its `evidence`."""
    torch.manual_seed(seed)
    tokenizer, base = AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder, **NO_DROPOUT)
    layers = r".*\.layer\..*(query|key|value|dense)"
    model = get_peft_model(base, LoraConfig(r=_RANK, lora_alpha=_RANK, target_modules=layers)).to(DEVICE).train()

    def vectors(texts):
        tokens, found = tokenizer(texts, truncation=True, max_length=_MAX_TOKENS)["input_ids"], {}
        for batch in by_length([len(own) for own in tokens], _TOKENS_AT_ONCE):
            rows = {"input_ids": [tokens[at] for at in batch]}
            inputs = tokenizer.pad(rows, pad_to_multiple_of=4, return_tensors="pt").to(DEVICE)
            with low_precision():
                states = model(**inputs).last_hidden_state.float()
            found.update(zip(batch, (states * inputs["attention_mask"].unsqueeze(-1)).sum(dim=1), strict=True))
        return torch.nn.functional.normalize(torch.stack([found[at] for at in range(len(texts))]), dim=1)

    optimiser = torch.optim.AdamW([own for own in model.parameters() if own.requires_grad], _RATE)
    schedule, order = get_linear_schedule_with_warmup(optimiser, 50, _EPOCHS * len(cases)), random.Random(seed)
    for _ in range(_EPOCHS):
        for case in order.sample(cases, len(cases)):
            chances = (_SHARPNESS * vectors(case["claims"]) @ vectors(case["passages"]).T).log_softmax(dim=1)
            wanted = torch.tensor(
                [[at in own for at in range(chances.shape[1])] for own in case["evidence"]], device=DEVICE
            )
            # Any one of its passages must come first, and the others should not be far behind.
            one = chances.masked_fill(~wanted, -1e4).logsumexp(dim=1)
            each = (chances * wanted).sum(dim=1) / wanted.sum(dim=1)
            (-(one + 0.3 * each).sum() / 50).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
            optimiser.step(), schedule.step(), optimiser.zero_grad()
    save_adapter(model, path)
