"""The options that choose a judge, and say how any model is run."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, PositiveInt, ValidationError

from clinjudge.errors import raise_problems
from clinjudge.models.checkpoints import MODELS_VARIABLE
from clinjudge.models.settings import Concurrency, ContextTokens, OutputTokens, Positive

EMBEDDED = "local"
INFERENCE_MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
EMBEDDING_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
DEFAULT_BATCH_SIZE = 80

_Name = Annotated[str, Field(min_length=1)]
ExpandedPath = Annotated[Path, AfterValidator(Path.expanduser)]


def one_or_more(value: Any) -> Any:
    return (value,) if isinstance(value, str | os.PathLike) else value


ModelName = Annotated[
    _Name, BeforeValidator(lambda value: os.fspath(value) if isinstance(value, os.PathLike) else value)
]


def _fetched_models() -> Path | None:
    return Path(folder).expanduser() if (folder := os.environ.get(MODELS_VARIABLE)) else None


FetchedModels = Annotated[ExpandedPath | None, Field(default_factory=_fetched_models)]


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    @classmethod
    def read(cls, given: Mapping[str, object]) -> Self:
        """None stands for an option's default."""
        try:
            return cls.model_validate(
                {name: v for name, v in given.items() if v is not None or name not in cls.model_fields}
            )
        except ValidationError as error:
            raise_problems(
                [
                    f"'{problem['loc'][0]}' is not an option. The model's options are: {', '.join(cls.model_fields)}."
                    if problem["type"] == "extra_forbidden"
                    else f"--{str(problem['loc'][0]).replace('_', '-')}: {problem['msg'].lower()}."
                    for problem in error.errors()
                ]
            )
            raise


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
    ray: _Name | None = None
    ray_workers: PositiveInt | None = None
    ray_cpus: PositiveInt | None = None

    @property
    def in_batch_files(self) -> bool:
        return bool(self.batch_out or self.batch_in)


class JudgeOptions(ModelOptions):
    judge: Annotated[tuple[_Name, ...], BeforeValidator(one_or_more), Field(min_length=1)] = (EMBEDDED,)
    repeat: Annotated[int, Field(ge=1, le=100)] = 1
    prompts: ExpandedPath | None = None
    batch_size: PositiveInt = DEFAULT_BATCH_SIZE

    second_opinion: bool = False
    thorough: bool = False
    inference_model: ModelName = INFERENCE_MODEL
    embedding_model: ModelName = EMBEDDING_MODEL

    @property
    def label(self) -> str:
        return self.first_label + " with a second opinion" * self.second_opinion

    @property
    def first_label(self) -> str:
        return "+".join(self.judge) + (f" x{self.repeat}" if self.repeat > 1 else "")
