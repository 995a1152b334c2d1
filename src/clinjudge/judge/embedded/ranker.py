"""Rank passages by their chance of deciding a claim, with a small trained network."""

from functools import cache
from pathlib import Path
from typing import cast

import torch
from safetensors.torch import load_file
from torch import nn

from clinjudge.models.local.encoders import Vectors

FEATURES, _WIDTH = 18, 48


class Ranker(nn.Module):
    """This network looks at a few passages on either side, so that it can take a reply with its question."""

    def __init__(self) -> None:
        super().__init__()
        self.near = nn.Sequential(nn.Conv1d(FEATURES, _WIDTH, 5, padding="same"), nn.ReLU())
        self.wider = nn.Sequential(
            nn.Conv1d(2 * _WIDTH, _WIDTH, 5, padding="same"), nn.ReLU(), nn.Conv1d(_WIDTH, 1, 3, padding="same")
        )

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        """Map an array of (claims, features, passages) to a logit for each claim and passage."""
        near = self.near(features)
        elsewhere = near.amax(dim=2, keepdim=True).expand_as(near)
        return cast("torch.Tensor", self.wider(torch.cat([near, elsewhere], dim=1))[:, 0])

    def chances(self, features: Vectors) -> Vectors:
        """Return each passage's chance of deciding one claim."""
        with torch.inference_mode():
            return cast("Vectors", self(torch.from_numpy(features)[None])[0].sigmoid().numpy())


@cache
def trained_ranker(path: Path) -> Ranker:
    ranker = Ranker()
    ranker.load_state_dict(load_file(path))
    return ranker.eval()
