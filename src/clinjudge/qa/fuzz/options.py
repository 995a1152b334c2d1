"""The options of `qa fuzz`."""

from typing import Annotated, Literal

from pydantic import Field

from clinjudge.core.options import ExpandedPath, ModelName
from clinjudge.qa.benchmark.options import BenchmarkOptions


class FuzzOptions(BenchmarkOptions):
    method: Literal["logits", "chat"] | None = None
    rewriter: ModelName | None = None
    rewriter_api_base: str | None = None
    assumption: ExpandedPath | None = None
    details: ExpandedPath | None = None
    rounds: Annotated[int, Field(ge=1, le=50)] = 5
    replicates: Annotated[int, Field(ge=1, le=100)] = 1
    ensemble: Annotated[int, Field(ge=1, le=100)] = 3
    controls: Annotated[int, Field(ge=0, le=999)] = 19
    human: Annotated[float, Field(gt=0, le=1)] | None = None
