"""A fingerprint tells one edition of a user's judge or measure from the next, so that no stale result is reused."""

import dis
import inspect
import os
import re
import sysconfig
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import cached_property, partial
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, Self

from clinjudge.core.hashing import digest

_LIBRARIES = tuple(sysconfig.get_path(kind) for kind in ("stdlib", "platstdlib", "purelib", "platlib"))
_Snapshots = dict[int, tuple[object, object]]
_SHARED_SNAPSHOTS: _Snapshots = {}


class Versioned:
    """The fingerprint covers the user's code that the class reaches, with its constants, arguments and settings."""

    version: str = ""
    """Change this when something else changes the results, such as a file of weights."""
    _made_with: object
    _snapshots: _Snapshots

    def __new__(cls, *arguments: Any, **keywords: Any) -> Self:
        made = super().__new__(cls)
        if not cls.__module__.startswith("clinjudge."):
            vars(made).update(_made_with=_Walk(cls, {}).described([arguments, keywords]), _snapshots={})
        return made

    @property
    def fingerprint(self) -> str:
        code, own = _Walk(type(self), _SHARED_SNAPSHOTS), _Walk(type(self), self._snapshots)
        settings = {name: value for name, value in vars(self).items() if name not in Versioned.__annotations__}
        return digest(code.described(type(self)), own.members(type(self), settings), self._made_with, self.version)


class _Walk:
    """A walk describes values in the same way in every process. A library's object counts by its type alone."""

    def __init__(self, kind: type, snapshots: _Snapshots) -> None:
        self._package, self._snapshots, self._seen = kind.__module__.partition(".")[0], snapshots, set[int]()

    def described(self, value: object) -> object:
        if isinstance(value, str | bytes | int | float | os.PathLike | None):
            return repr(value)
        if isinstance(value, re.Pattern):
            return [repr(value.pattern), value.flags]
        if isinstance(value, tuple | frozenset):
            return self._contents(value)
        if isinstance(value, list | dict | set):
            # It may be a cache or a log, so it counts as it was when it was first seen.
            if id(value) not in self._snapshots:
                self._snapshots[id(value)] = value, None
                self._snapshots[id(value)] = value, self._contents(value)
            return self._snapshots[id(value)][1]
        if isinstance(value, partial):
            return self.described((value.func, value.args, value.keywords))
        if isinstance(value, property | cached_property | staticmethod | classmethod) or inspect.ismethod(value):
            return self.described(next(filter(None, (getattr(value, n, None) for n in ("fget", "func", "__func__")))))
        if is_dataclass(value) and not isinstance(value, type):
            return self.described((type(value), *(getattr(value, own.name, None) for own in fields(value))))
        return self._code(value if inspect.ismodule(value) or inspect.isclass(value) else inspect.unwrap(value))  # type: ignore[arg-type]

    def members(self, kind: type, members: Mapping[str, object]) -> object:
        """Leave out what the class's own methods assign, since that is state and no setting."""
        methods = (own for base in kind.__mro__ for name, own in vars(base).items() if name != "__init__")
        state = {name for own in methods if inspect.isfunction(own) for name in _names(own.__code__, "STORE_ATTR")}
        kept = (name for name in members if name not in state and not re.match("__(?!init_|call_)|_abc", name))
        return {name: self.described(members[name]) for name in kept}

    def _contents(self, values: Collection[object]) -> list[str]:
        found = [repr(self.described(own)) for own in (values.items() if isinstance(values, dict) else values)]
        return sorted(found) if isinstance(values, set | frozenset) else found

    def _code(self, value: object) -> object:
        if not isinstance(value, ModuleType | type) and not inspect.isfunction(value):
            return self.described(type(value))
        home = value.__name__ if isinstance(value, ModuleType) else value.__module__
        if id(value) in self._seen or not self._is_the_users(home):
            return value.__name__
        self._seen.add(id(value))
        if isinstance(value, ModuleType):
            reached = (own for own in vars(value).values() if isinstance(own, ModuleType) or callable(own))
            return [_text_of(home), *(self._code(own) for own in reached if not _is_submodule(own, home))]
        if isinstance(value, type):
            return [self.members(value, vars(value)), *map(self.described, value.__bases__)]
        code, known = value.__code__, value.__globals__
        used = {n: known[n] for n in sorted(_names(code, "LOAD_GLOBAL") - _names(code, "STORE_GLOBAL")) if n in known}
        imported = [_text_of(name) for name in sorted(_names(code, "IMPORT_NAME")) if self._is_the_users(name)]
        return [_source(value), imported, self.described((*used.values(), value.__defaults__, value.__kwdefaults__))]

    def _is_the_users(self, module: str | None) -> bool:
        package = (module or "").partition(".")[0]
        if package in (self._package, "__main__"):
            return True
        return package != "clinjudge" and not (_file_of(package) or _LIBRARIES[0]).startswith(_LIBRARIES)


def _is_submodule(value: object, package: str) -> bool:
    """A package has those of its modules that happen to be imported, which differs between programs."""
    return isinstance(value, ModuleType) and value.__name__.startswith(f"{package}.")


def _file_of(module: str) -> str | None:
    with suppress(ImportError, ValueError):
        return spec.origin if (spec := find_spec(module)) and spec.has_location else None
    return None


def _text_of(module: str) -> str | None:
    file = _file_of(module)
    return Path(file).read_text(encoding="utf-8", errors="replace") if file and file.endswith(".py") else None


def _source(function: Callable[..., object]) -> object:
    try:
        return inspect.getsource(function)
    except OSError:  # it was typed at a prompt
        return [(step.opname, re.sub("0x[0-9a-f]+", "", step.argrepr)) for step in _steps(function.__code__)]


def _names(code: CodeType, operation: str) -> set[str]:
    return {step.argval for step in _steps(code) if step.opname == operation}


def _steps(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _steps(inner)
