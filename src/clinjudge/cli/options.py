"""A command's flags are made from its classes of options."""

import dataclasses
import inspect
import os
import re
import sys
from collections.abc import Callable, Collection, Mapping
from contextlib import nullcontext
from dataclasses import MISSING, fields
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin

from pydantic import BeforeValidator
from typer import Argument, Option

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.options import ExpandedPath, Options, flag

_Command = Callable[..., None]


def _only(given: list[str]) -> str:
    if given[1:]:
        raise ClinjudgeError(
            f"{given[0]} and {given[1]} are both given, and just one is read. For several, use 'score'."
        )
    return given[0]


OneFile = Annotated[ExpandedPath, BeforeValidator(_only)]
"""A flag of this type is refused if it is given twice, where any other would take its last value."""


class JsonOptions(Options):
    as_json: bool = flag(False, "", "Print the result as JSON, and nothing else.", name="--json")


class QuoteOptions(JsonOptions):
    show_text: bool = flag(False, "", "Quote patient text even where the output is no terminal.")

    @property
    def may_quote(self) -> bool:
        """Anything but a terminal may be a log, and so may CI's own terminal."""
        return self.show_text or (sys.stdout.isatty() and os.environ.get("CI", "").lower() in ("", "0", "false"))


class JobMode(JsonOptions):
    dry_run: bool = flag(False, "", "Show the requests, tokens and dollars, and call nothing.")
    show_prompts: bool = flag(False, "", "A dry run that also prints every prompt.")


class QuotingJobMode(JobMode, QuoteOptions):
    """This is for a job whose results hold patient text."""


def with_flags(function: _Command, without: Collection[str] = (), **fixed: object) -> _Command:
    """Turn a function whose parameters are classes of options into a command that has their flags."""
    kinds: list[type[Options]] = [own.annotation for own in inspect.signature(function).parameters.values()]
    # The command's own options come first, and then those that it shares.
    declared = {
        name: (kind, kind.__dataclass_fields__[name])
        for kind in kinds
        for part in kind.__mro__[:-2]
        for name in inspect.get_annotations(part)
        if name not in (*without, *fixed) and kind.__dataclass_fields__[name].metadata
    }
    arguments = [own.name for kind in kinds for own in fields(kind) if not own.kw_only and own.name in declared]
    parameters = [_parameter(*declared[name]) for name in dict.fromkeys([*arguments, *declared])]

    def command(**given: object) -> None:
        given = {name: value for name, value in given.items() if value != []} | fixed
        read = [kind.read({own.name: given.get(own.name) for own in fields(kind)}) for kind in kinds]
        with read[0].in_force() if read else nullcontext():
            function(*read)

    command.__doc__, command.__signature__ = function.__doc__, inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


def _parameter(kind: type[Options], declared: dataclasses.Field[Any]) -> inspect.Parameter:
    """Typer passes texts, which `Options.read` converts."""
    _, metavar, help = declared.metadata["flag"]
    bare = declared.type
    while get_origin(bare) is Annotated:
        bare = get_args(bare)[0]
    is_repeatable, default = get_origin(bare) in (tuple, Mapping), declared.default
    if is_repeatable and declared.kw_only:
        help = re.sub(r"(?=  \[default)|$", " Repeatable.", help, count=1)
    if type(default) in (int, float, str) or isinstance(default, Path):
        help += f"  [default: {default}]"
    shown = Argument(metavar=metavar, help=help)
    if declared.kw_only:
        shown = Option(kind.flag_of(declared.name), metavar=metavar, help=help)
    given: Any = bool if bare is bool else list[str] if is_repeatable or declared.type is OneFile else str
    is_required = default is MISSING and declared.default_factory is MISSING
    return inspect.Parameter(
        declared.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=inspect.Parameter.empty if is_required else None,
        annotation=Annotated[given if is_required else given | None, shown],
    )
