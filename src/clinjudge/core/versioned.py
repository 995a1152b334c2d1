"""A fingerprint tells one edition of a user's judge or measure from the next, so that no stale result is reused."""

import dis
import inspect
import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from types import CodeType
from typing import Any, ClassVar, Self

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.hashing import digest


class Versioned:
    """The fingerprint covers the class's body, the constants and functions that it names, and its arguments."""

    version: str = ""
    """Change this when something else changes the results, such as a file of weights."""
    _bodies: ClassVar[tuple[object, ...]] = ()
    _arguments: object

    def __init_subclass__(cls) -> None:
        # Now, and not at first use, when a counter or a cache may have changed.
        if not cls.__module__.startswith("clinjudge."):
            body = {name: value for name, value in vars(cls).items() if not name.startswith(("__", "_abc"))}
            cls._bodies = (*cls._bodies, _described([body, vars(cls).get("__init__")]))

    def __new__(cls, *arguments: Any, **keywords: Any) -> Self:
        made = super().__new__(cls)
        object.__setattr__(made, "_arguments", _described([arguments, keywords]) if cls._bodies else None)
        return made

    @property
    def fingerprint(self) -> str:
        return digest(self._bodies, self._arguments, self.version)


def _described(value: object, depth: int = 10) -> object:
    """Describe a value in the same way in every process. An object of any other kind counts by its type alone."""
    value = getattr(value, "fget", None) or getattr(value, "__func__", value)
    if isinstance(value, str | bytes | int | float | os.PathLike | None):
        return repr(value)
    if isinstance(value, re.Pattern):
        return [repr(value.pattern), value.flags]
    if depth and inspect.isfunction(value) and not (value.__module__ or "").startswith("clinjudge."):
        return [_source(value), _described(dict(_globals_used(value.__code__, value.__globals__)), depth - 1)]
    if depth and isinstance(value, list | tuple):
        return [_described(inner, depth - 1) for inner in value]
    if depth and isinstance(value, Mapping | set | frozenset):
        parts = value.items() if isinstance(value, Mapping) else value
        return sorted(repr(_described(part, depth - 1)) for part in parts)
    if depth and is_dataclass(value) and not isinstance(value, type):
        return _described([getattr(value, own.name) for own in fields(value)], depth - 1)
    return type(value).__name__


def _source(function: Callable[..., object]) -> object:
    try:
        return inspect.getsource(function)
    except OSError:  # it was typed at a prompt
        return [(step.opname, re.sub("0x[0-9a-f]+", "", step.argrepr)) for step in _steps(function.__code__)]


def _globals_used(code: CodeType, known: Mapping[str, object]) -> Iterator[tuple[str, object]]:
    names = (step.argval for step in _steps(code) if step.opname == "LOAD_GLOBAL")
    return ((name, known[name]) for name in names if name in known)


def _steps(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _steps(inner)


def name_of(extension: Versioned) -> str:
    name = getattr(extension, "name", None)
    if not (isinstance(name, str) and re.fullmatch(r"\w(?:[\w .+/-]{0,58}\w)?", name)):
        raise ClinjudgeError(
            f"The class {type(extension).__name__} needs a name of up to 60 letters, digits and dashes. "
            'Set one, as in name = "my_name".'
        )
    return name
