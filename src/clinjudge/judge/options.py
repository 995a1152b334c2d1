"""The options that choose a judge."""

from typing import Annotated

from pydantic import BeforeValidator, Field, PositiveInt

from clinjudge.core.options import ExpandedPath, ModelName, Name, one_or_more
from clinjudge.models.options import ModelOptions

EMBEDDED = "local"
INFERENCE_MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
THOROUGH_MODEL = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
EMBEDDING_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
DEFAULT_BATCH_SIZE = 80


class JudgeOptions(ModelOptions):
    judge: Annotated[tuple[Name, ...], BeforeValidator(one_or_more), Field(min_length=1)] = (EMBEDDED,)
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
