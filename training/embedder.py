"""Tunes the embedding model, so that a claim lies nearer to its evidence than to the rest of its conversation."""

import random

import torch
from peft import LoraConfig, get_peft_model
from transformers import AutoModel, AutoTokenizer, get_linear_schedule_with_warmup

from training.adapter import DEVICE, save_adapter

_RANK, _EPOCHS, _RATE, _SHARPNESS, _MAX_TOKENS = 16, 3, 1e-3, 16, 96


def tuned_embedder(folder, cases, path, seed):
    """Each case has its `passages`, its `claims`, and for each claim the positions of its `evidence`."""
    torch.manual_seed(seed)
    tokenizer, base = AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder)
    layers = r".*\.layer\..*(query|key|value|dense)"
    model = get_peft_model(base, LoraConfig(r=_RANK, lora_alpha=_RANK, target_modules=layers)).to(DEVICE).train()

    def vectors(texts):
        inputs = tokenizer(texts, padding=True, truncation=True, max_length=_MAX_TOKENS, return_tensors="pt").to(DEVICE)
        summed = (model(**inputs).last_hidden_state * inputs["attention_mask"].unsqueeze(-1)).sum(dim=1)
        return torch.nn.functional.normalize(summed, dim=1)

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
