"""What the options of all commands are made of."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from clinjudge.core.errors import ClinjudgeError, raise_problems

Name = Annotated[str, Field(min_length=1)]
ExpandedPath = Annotated[Path, AfterValidator(Path.expanduser)]


def one_or_more(value: Any) -> Any:
    return (value,) if isinstance(value, str | os.PathLike) else value


ModelName = Annotated[
    Name, BeforeValidator(lambda value: os.fspath(value) if isinstance(value, os.PathLike) else value)
]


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


def check_limit(limit: int | None) -> None:
    if limit is not None and limit < 1:
        raise ClinjudgeError("--limit must be 1 or more.")


def check_seed(seed: int) -> None:
    if seed < 0:
        raise ClinjudgeError("--seed must be 0 or more.")
