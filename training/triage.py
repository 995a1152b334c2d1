"""Trains the network that says what matters in a visit, and which errors could harm."""

import random
import re

import torch
from peft import LoraConfig, get_peft_model
from safetensors.torch import save_file
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from transformers import AutoModel, AutoTokenizer, get_linear_schedule_with_warmup

from clinjudge.core.questions import CATEGORIES
from clinjudge.judge.embedded.facts import whole_statement
from clinjudge.judge.embedded.triage_network import CONTINUES, MAJOR, NEEDED, TriageNetwork, spoken_texts
from clinjudge.judge.wording import readable
from clinjudge.text.note.parsing import parse_note
from training.adapter import DEVICE, NO_DROPOUT, cast_frozen, low_precision

_RANK, _EPOCHS, _RATE, _BATCH, _PASSAGES_IN_A_STEP = 32, 4, 1.2e-3, 32, 60


def tuned_triage(folder, visits, path, seed):
    _tune(folder, lambda draw: _steps(visits, draw), path, seed)


def tuned_withdrawals(folder, rows, path, seed):
    _tune(folder, lambda draw: _statement_steps("withdrawal", draw.sample(rows, len(rows))), path, seed)


def _tune(folder, steps_of_an_epoch, path, seed):
    torch.manual_seed(seed)
    base = AutoModel.from_pretrained(folder, **NO_DROPOUT)
    get_peft_model(base, LoraConfig(r=_RANK, lora_alpha=_RANK, target_modules=r".*\.layer\..*(query|key|value|dense)"))
    model, draw = TriageNetwork(base, AutoTokenizer.from_pretrained(folder)).to(DEVICE), random.Random(seed)
    cast_frozen(model)
    weights = {name: own for name, own in model.named_parameters() if own.requires_grad}
    epochs = [steps_of_an_epoch(draw) for _ in range(_EPOCHS)]
    optimiser = torch.optim.AdamW(weights.values(), _RATE, weight_decay=0.05)
    schedule = get_linear_schedule_with_warmup(optimiser, 100, sum(map(len, epochs)))
    model.train()
    for number, steps in enumerate(epochs, start=1):
        for loss_of, batch in steps:
            loss_of(model, batch).backward()
            torch.nn.utils.clip_grad_norm_(weights.values(), 1)
            optimiser.step(), schedule.step(), optimiser.zero_grad()
        print(f"Epoch {number} of {_EPOCHS}", flush=True)
    # Only what was trained is kept, under the names that the loader merges.
    weights = {name: own for name, own in weights.items() if ".lora_" in name or own in optimiser.state}
    named = {name.removeprefix("encoder.").replace(".default", ""): own for name, own in weights.items()}
    save_file({name: own.detach().half().cpu() for name, own in named.items()}, path)


def error_rows(visits):
    return [
        (
            [readable(own.claim), readable(" ".join(visit.segments[at].text for at in own.evidence))],
            own.major,
            own.category,
        )
        for visit in visits
        for own in visit.errors
    ]


def omission_rows(visits):
    """A note's statement is as grave to leave out as the gravest fact that it records."""
    rows = []
    for visit in visits:
        for name, note in visit.notes.items():
            for claim in parse_note(note).claims:
                held = [fact for fact in visit.facts if fact.is_in(name, claim)]
                if gravest := max(held, key=lambda fact: fact.major, default=None):
                    rows.append(([readable(whole_statement(claim))], gravest.major, gravest.category))
    return rows


def passage_labels(visit):
    """For each passage: whether it is needed, is major and continues the one before, and its category or -100."""
    flags, categories = torch.zeros(len(visit.segments), 3), torch.full([len(visit.segments)], -100)
    for fact in sorted(visit.facts, key=lambda fact: fact.major):
        for said in map(list, fact.said):
            flags[said, NEEDED], flags[said, MAJOR], flags[said[1:], CONTINUES] = 1, float(fact.major), 1
            categories[said] = CATEGORIES.index(fact.category)
    return flags, categories


def _steps(visits, draw):
    """Recorded visits are few, and are most like users' own, so they come twice."""
    groups = [[]]
    for visit in draw.sample(twice := [*visits, *(own for own in visits if own.is_recorded)], len(twice)):
        groups += [[]] * (sum(len(own.segments) for own in groups[-1]) >= _PASSAGES_IN_A_STEP)
        groups[-1].append(visit)
    steps = [(_passage_loss, group) for group in groups]
    for head, rows, share in (("error", error_rows(visits), 0.7), ("omission", omission_rows(visits), 0.4)):
        steps += _statement_steps(head, draw.sample(rows, int(share * len(rows))))
    return draw.sample(steps, len(steps))


def _statement_steps(head, rows):
    return [(_statement_loss, (head, rows[at : at + _BATCH])) for at in range(0, len(rows), _BATCH)]


def _passage_loss(model, visits):
    loss = 0
    for visit in visits:
        texts = spoken_texts(visit.segments)
        pieces, (flags, categories) = model.pieces(texts), passage_labels(visit)
        with low_precision():
            logits, words = model.passages(pieces)
        logits, is_key = logits.float().cpu(), torch.tensor(_key_tokens(visit, texts, pieces))
        loss += binary_cross_entropy_with_logits(logits[:, :3], flags, reduction="sum")
        loss += cross_entropy(logits[:, 3:], categories, reduction="sum") / 2
        loss += binary_cross_entropy_with_logits(torch.cat(words).float().cpu(), is_key, reduction="sum") / 6
    return loss / _PASSAGES_IN_A_STEP


def _key_tokens(visit, texts, pieces):
    words = [set() for _ in texts]
    for fact in visit.facts:
        for at in (at for said in fact.said for at in said):
            words[at].update(filter(None, map(readable, fact.words)))
    flags = []
    for text, piece, own in zip(texts, pieces, words, strict=True):
        spans = [found.span() for word in own for found in re.finditer(rf"(?<!\w){re.escape(word)}", text, re.I)]
        flags += [float(any(low <= start < high for low, high in spans)) for start, _ in piece.spans]
    return flags


def _statement_loss(model, batch):
    head, rows = batch
    texts, are_major, categories = zip(*rows, strict=True)
    with low_precision():
        logits = model.statements(head, texts).float().cpu()
    grades = binary_cross_entropy_with_logits(logits[:, 0], torch.tensor(are_major).float())
    if head == "withdrawal":
        return grades
    return grades + cross_entropy(logits[:, 1:], torch.tensor([CATEGORIES.index(own) for own in categories])) / 2
