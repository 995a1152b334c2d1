"""These options say how any model is reached, run and paid for."""

import os
from pathlib import Path
from typing import Annotated

from pydantic import Field, PositiveInt

from clinjudge.core.options import AnyPath, Name, Options, Paths, flag
from clinjudge.models.settings import Concurrency, ContextTokens, OutputTokens, Positive

MODELS_VARIABLE = "CLINJUDGE_MODELS"
HF_PREFIX = "hf:"
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]


def _fetched_models() -> Path | None:
    return Path(folder).expanduser() if (folder := os.environ.get(MODELS_VARIABLE)) else None


class FetchedOptions(Options):
    models: AnyPath = flag(_fetched_models, "DIR", "Where 'models fetch' put the models.")


class EndpointOptions(FetchedOptions):
    api_base: str | None = flag(None, "URL", "The model's endpoint.")
    config: AnyPath = flag(None, "FILE", "Named models.  [default: clinjudge.toml]")


class CallOptions(EndpointOptions):
    max_cost: Amount | None = flag(None, "USD", "Stop before this command spends more.")
    cache: AnyPath = flag(None, "DIR", "Share stored replies with other runs.")
    batch_size: PositiveInt | None = flag(
        None, "N", "Most questions in a judge's request (80), or texts in a local model's batch (1 where it writes)."
    )
    concurrency: Concurrency | None = flag(None, "N", "Most requests in flight.  [default: 8]")
    rpm: Positive | None = flag(None, "N", "Most requests a minute.")
    tpm: PositiveInt | None = flag(None, "N", "Most tokens a minute.")
    timeout: Positive | None = flag(None, "SECONDS", "How long one request may take.  [default: 300]")
    context_tokens: ContextTokens | None = flag(
        None, "N", "The model's context, if litellm does not know it.  [default: 32768]"
    )
    output_tokens: OutputTokens | None = flag(
        None, "N", "The most that the model can write, if litellm does not know it."
    )


class ModelOptions(CallOptions):
    """These further options are for runs of many requests."""

    batch: bool = flag(
        False, "", "Use OpenAI's or Anthropic's batch service: half the price, and up to a day for each round."
    )
    batch_wait: Amount | None = flag(
        None, "MINUTES", "Stop waiting after this long. 0 submits and exits.  [default: to the end]"
    )
    batch_out: AnyPath = flag(None, "FILE", "Write the pending requests in OpenAI's batch format, and call nothing.")
    batch_in: Paths = flag((), "FILE", "Read a batch's results, and call nothing.")
    ray: Name | None = flag(
        None, "ADDRESS", "Run local models on a Ray cluster: HOST:PORT, 'auto', or 'local' to start one here."
    )
    ray_workers: PositiveInt | None = flag(
        None, "N", "Most workers.  [default: one for each GPU, or else for each --ray-cpus]"
    )
    ray_cpus: PositiveInt | None = flag(None, "N", "CPU cores for each worker.  [default: 4]")

    @property
    def in_batch_files(self) -> bool:
        return bool(self.batch_out or self.batch_in)


class WriterOptions(ModelOptions):
    trust_remote_code: bool = flag(False, "", "Run the code that a local model's author ships with it.")
