"""Flags that several commands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Option

Out = Annotated[Path | None, Option(metavar="DIR", help="The run folder.  [default: runs/DATA-JUDGE]")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace finished results of another judge or rubric.")]
Seed = Annotated[int, Option(metavar="N", help="Seeds the resampling behind the intervals.")]
AsJson = Annotated[bool, Option("--json", help="Print the result as JSON, and nothing else.")]

_JUDGE_FLAGS: dict[str, tuple[object, str, str]] = {
    "judge": (str, "J", "'local' (the default: nothing leaves this machine) or a litellm id such as gpt-4o."),
    "api_base": (str, "URL", "The judge's endpoint."),
    "concurrency": (int, "N", "Requests in flight.  [default: 8]"),
    "batch_size": (int, "N", "Most questions in a request.  [default: 80]"),
    "context_tokens": (int, "N", "The judge's context, if litellm does not know it.  [default: 32768]"),
    "prompts": (Path, "DIR", "Templates that replace the built-in ones."),
    "models": (Path, "DIR", "Where 'models fetch' put the embedded judge's models."),
}


def with_judge_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the judge's flags, which reach it as `**judge_options`."""
    own = [p for p in inspect.signature(command).parameters.values() if p.kind is not p.VAR_KEYWORD]
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=_flag(name, *flag))
        for name, flag in _JUDGE_FLAGS.items()
    ]

    @functools.wraps(command)
    def extended(**arguments: object) -> None:
        command(**arguments)

    extended.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    extended.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *added)}
    return extended


def _flag(name: str, kind: Any, metavar: str, description: str) -> object:
    return Annotated[kind | None, Option(f"--{name.replace('_', '-')}", metavar=metavar, help=description)]
