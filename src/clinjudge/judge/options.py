"""The options that choose a judge and say how it is run, for every command that needs one."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PositiveInt, ValidationError

from clinjudge.errors import raise_problems
from clinjudge.models.checkpoints import MODELS_VARIABLE

EMBEDDED = "local"
DEFAULT_BATCH_SIZE = 80

_Path = Annotated[Path, AfterValidator(Path.expanduser)]


def _fetched_models() -> Path | None:
    return Path(folder).expanduser() if (folder := os.environ.get(MODELS_VARIABLE)) else None


class JudgeOptions(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    judge: Annotated[str, Field(min_length=1)] = EMBEDDED
    api_base: str | None = None
    concurrency: Annotated[int, Field(ge=1, le=1024)] | None = None
    batch_size: PositiveInt = DEFAULT_BATCH_SIZE
    context_tokens: Annotated[int, Field(ge=1024)] | None = None
    prompts: _Path | None = None
    models: _Path | None = Field(default_factory=_fetched_models)

    @classmethod
    def read(cls, given: Mapping[str, object]) -> "JudgeOptions":
        """None stands for an option's default."""
        try:
            return cls.model_validate(
                {name: v for name, v in given.items() if v is not None or name not in cls.model_fields}
            )
        except ValidationError as error:
            raise_problems(
                [
                    f"'{problem['loc'][0]}' is not an option. The judge's options are: {', '.join(cls.model_fields)}."
                    if problem["type"] == "extra_forbidden"
                    else f"--{str(problem['loc'][0]).replace('_', '-')}: {problem['msg'].lower()}."
                    for problem in error.errors()
                ]
            )
            raise
