"""Turn images into vectors with a Vision Transformer."""

import functools
import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from clinjudge.core.errors import ClinjudgeError
from clinjudge.models.local.checkpoints import IMAGE_SETTINGS, Checkpoint
from clinjudge.models.local.encoders import Vectors
from clinjudge.models.local.loading import load_model

_SIDE = 224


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
