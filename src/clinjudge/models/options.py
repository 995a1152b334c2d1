"""The options that say how any model is run."""

import os
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field, PositiveInt

from clinjudge.core.options import ExpandedPath, Name, Options, one_or_more
from clinjudge.models.local.checkpoints import MODELS_VARIABLE
from clinjudge.models.settings import Concurrency, ContextTokens, OutputTokens, Positive


def _fetched_models() -> Path | None:
    return Path(folder).expanduser() if (folder := os.environ.get(MODELS_VARIABLE)) else None


FetchedModels = Annotated[ExpandedPath | None, Field(default_factory=_fetched_models)]


class ModelOptions(Options):
    """How any chat model is reached and paid for."""

    config: ExpandedPath | None = None
    models: FetchedModels
    api_base: str | None = None
    context_tokens: ContextTokens | None = None
    output_tokens: OutputTokens | None = None
    concurrency: Concurrency | None = None
    rpm: Positive | None = None
    tpm: PositiveInt | None = None
    timeout: Positive | None = None

    max_cost: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None
    cache: ExpandedPath | None = None
    batch: bool = False
    batch_wait: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None
    batch_out: ExpandedPath | None = None
    batch_in: Annotated[tuple[ExpandedPath, ...], BeforeValidator(one_or_more)] = ()
    ray: Name | None = None
    ray_workers: PositiveInt | None = None
    ray_cpus: PositiveInt | None = None

    @property
    def in_batch_files(self) -> bool:
        return bool(self.batch_out or self.batch_in)
