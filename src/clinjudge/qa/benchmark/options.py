"""The options of `qa mcq`, `qa blank` and `qa vqa`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt

from clinjudge.core.options import ExpandedPath, ModelName, Options, one_or_more
from clinjudge.models.local.bertscore import ENGLISH_BERT, MULTILINGUAL_BERT, SCIBERT

MCQ, BLANK, VQA = "mcq", "blank", "vqa"
KeyBase = Annotated[Literal["0", "1", "letter", "text"], BeforeValidator(str)] | None


@dataclass(frozen=True)
class Task:
    metrics: tuple[str, ...]
    bertscore_model: str
    answer_tokens: int
    own_options: tuple[str, ...] = ()


TASKS = {
    MCQ: Task(
        ("bleu", "rougeL", "meteor", "bertscore"), SCIBERT, 1024, ("method", "key_base", "shuffles", "explanations")
    ),
    BLANK: Task(("rouge1", "rouge2", "rougeL", "bleu", "bertscore"), MULTILINGUAL_BERT, 256),
    VQA: Task(("bertscore",), ENGLISH_BERT, 256, ("images",)),
}


class BenchmarkOptions(Options):
    model: Annotated[tuple[ModelName, ...], BeforeValidator(one_or_more)] = ()
    model_api_base: str | None = None
    responses: Any = None
    prompt: ExpandedPath | None = None
    shots: NonNegativeInt = 0
    examples: Any = None
    answer_tokens: PositiveInt | None = None
    no_chat_template: bool = False
    trust_remote_code: bool = False

    metrics: Annotated[tuple[str, ...], BeforeValidator(one_or_more)] = ()
    bertscore_model: ModelName | None = None
    bertscore_layer: PositiveInt | None = None

    columns: Mapping[str, str] = {}
    limit: PositiveInt | None = None

    method: Literal["logits", "chat", "both"] | None = None
    key_base: KeyBase = None
    shuffles: Annotated[int, Field(ge=0, le=100)] = 0
    explanations: bool = False
    images: ExpandedPath | None = None
