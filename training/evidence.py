"""Trains the ranker of passages, and makes the pairs of premise and claim that the inference model learns from."""

import asyncio
import random
from dataclasses import dataclass

import numpy as np
import torch

from clinjudge.judge.embedded.ranker import Ranker
from clinjudge.judge.embedded.retrieval import Index, passage_texts
from clinjudge.judge.wording import readable
from training.cases import SUPPORTED, UNSUPPORTED, Case

_EPOCHS, _OFF_THE_POINT, _WHOLE_LINES = 8, 0.15, 0.5
_WORTH_READING = 0.02, 0.05, 0.15
"""Premises of several lengths. Shorter ones than the judge reads are learnt from sooner."""


@dataclass
class Searched:
    case: Case
    index: Index
    claims: list
    vectors: np.ndarray
    features: np.ndarray

    def needed(self, at):
        """A fact needs the line's passage that is most like it, and those of the line that adjoin that one."""
        example = self.case.examples[at]
        if not example.is_a_part or not example.evidence:
            return example.evidence
        best = max(example.evidence, key=lambda position: self.features[at, [0, 2], position].sum())
        return tuple(position for position in example.evidence if abs(position - best) <= 2)

    def chances(self, ranker):
        return [ranker.chances(features) for features in self.features]


def for_embedder(cases):
    return [
        {
            "passages": passage_texts(case.segments),
            "claims": [readable(example.text) for example in examples],
            "evidence": [example.evidence for example in examples],
        }
        for case in cases
        if (examples := [example for example in case.examples if example.evidence])
    ]


def searched(case, embedder):
    texts, claims = passage_texts(case.segments), [readable(example.text) for example in case.examples]
    vectors = asyncio.run(embedder.embed([*texts, *claims]))
    index, vectors = Index(case.segments, texts, vectors[: len(texts)]), vectors[len(texts) :]
    features = np.stack([index.features(claim, vector) for claim, vector in zip(claims, vectors, strict=True)])
    return Searched(case, index, claims, vectors, features)


def train_ranker(cases, seed):
    torch.manual_seed(seed)
    ranker, batches = Ranker(), []
    for own in cases:
        if rows := [at for at, example in enumerate(own.case.examples) if example.evidence]:
            wanted, counted = np.zeros((2, len(rows), len(own.case.segments)), dtype=np.float32)
            for row, at in enumerate(rows):
                counted[row] = 1
                counted[row, list(own.case.examples[at].evidence)] = 0  # the line's other passages may do too
                wanted[row, list(own.needed(at))] = counted[row, list(own.needed(at))] = 1
            batches.append([torch.from_numpy(part) for part in (own.features[rows], wanted, counted)])
    optimiser = torch.optim.AdamW(ranker.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=_EPOCHS * len(batches))
    order = random.Random(seed)
    for _ in range(_EPOCHS):
        for features, wanted, counted in order.sample(batches, len(batches)):
            loss = torch.nn.functional.binary_cross_entropy_with_logits(
                ranker(features), wanted, counted, reduction="sum"
            )
            (loss / 100).backward()
            torch.nn.utils.clip_grad_norm_(ranker.parameters(), 1)
            optimiser.step(), schedule.step(), optimiser.zero_grad()
    return ranker.eval()


def pairs_of(own, ranker, seed):
    """In training, a premise holds the evidence. Elsewhere it is what the judge would find."""
    case, index, draw = own.case, own.index, random.Random(f"{seed} {own.case.file} {own.case.id}")
    for at, (example, chances) in enumerate(zip(case.examples, own.chances(ranker), strict=True)):
        claim, vector = own.claims[at], own.vectors[at]
        about = {"file": case.file, "task": case.task, "claim": claim, "label": example.label}
        about["twins"] = f"{case.number} {example.line}"
        if case.split != "train":
            if example.label and example.is_a_fact:
                yield about | {"premise": index.premise(index.select(claim, vector, chances).positions)}
            continue
        if not example.label or (not example.is_a_fact and draw.random() > _WHOLE_LINES):
            continue
        held = index.select(claim, vector, chances, own.needed(at), draw.choice(_WORTH_READING))
        yield about | {"premise": index.premise(held.positions)}
        if example.label == SUPPORTED and draw.random() < _OFF_THE_POINT:
            without = chances.copy()
            without[list(example.evidence)] = -1
            rest = index.select(claim, vector, without)
            # The same thing may be said twice, so nothing that is left may resemble the claim.
            if rest.overlap < 0.25 and without.max() < 0.1 and not set(rest.positions) & set(example.evidence):
                yield about | {"premise": index.premise(rest.positions), "label": UNSUPPORTED}
