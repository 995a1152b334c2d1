"""Users' own judges and measures are loaded, fingerprinted and checked here."""

import dis
import inspect
import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, is_dataclass, replace
from importlib.metadata import entry_points
from numbers import Real
from types import CodeType
from typing import Any, ClassVar, Self, TypeVar, get_args

from clinjudge.core.errors import ClinjudgeError, where_raised
from clinjudge.core.hashing import digest
from clinjudge.core.questions import Answer, Fault, Question, Scale, Unjudged, Verdict
from clinjudge.text.phrases import listed
from clinjudge.text.segment import Segment

T = TypeVar("T")
MEASURES, JUDGES = "clinjudge.measures", "clinjudge.judges"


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


def installed(group: str) -> list[str]:
    """Return the names that are offered. No package's code is run."""
    return sorted(entry_points(group=group).names)


def load_plugin(group: str, name: str, kind: type[T]) -> T:
    """An entry point names an instance, or else a class or function that makes one without arguments."""
    offered = {point.value: point for point in entry_points(group=group, name=name)}
    if len(offered) > 1:
        raise ClinjudgeError(f"'{name}' is offered by {listed(sorted(offered))}. Uninstall all but one.")
    [(home, point)] = offered.items()
    try:
        loaded = point.load()
        made = loaded if isinstance(loaded, kind) else loaded()
    except Exception as error:
        raise ClinjudgeError(f"'{name}' ({home}) cannot be loaded: {failure_of(error)}. Mend its package.") from None
    if not isinstance(made, kind):
        raise ClinjudgeError(f"'{name}' ({home}) is no clinjudge.{kind.__name__}. Make it a subclass of that.")
    if getattr(made, "name", None) != name:
        raise ClinjudgeError(f"'{name}' ({home}) calls itself otherwise. Give it and its entry point the same name.")
    return made


def failure_of(error: Exception) -> str:
    """Say how a user's code failed, or let the traceback through where that is asked for."""
    if isinstance(error, ClinjudgeError) or os.environ.get("CLINJUDGE_DEBUG"):
        raise error
    return f"its code raised {where_raised(error)}"


def if_valid(question: Question, answer: object, shown: Callable[[Segment], bool]) -> Answer:
    """Pass on an answer from a user's code if it is well formed. Nothing else may become a score or evidence."""
    if isinstance(answer, Unjudged):
        return answer
    if not isinstance(answer, Verdict):
        return Unjudged("the code gave neither a Verdict nor an Unjudged")
    if isinstance(offered := question.answers, Scale):
        is_offered = isinstance(answer.value, Real) and offered.low <= float(answer.value) <= offered.high
    else:
        is_offered = answer.value in [option.value for option in offered]
    if not is_offered:
        return Unjudged("the code gave an answer that the question does not offer")
    if not all(isinstance(own, Segment) and shown(own) for own in answer.evidence):
        return Unjudged("the code cited evidence that is no segment of the text")
    support = answer.support
    if not (support is None or (isinstance(support, Real) and 0 <= float(support) <= 1)):
        return Unjudged("the code gave a support that is not between 0 and 1")
    if answer.fault not in (None, *get_args(Fault)):
        return Unjudged("the code named a fault that is neither 'contradicted' nor 'unsupported'")
    return replace(
        answer,
        value=float(answer.value) if isinstance(offered, Scale) else str(answer.value),
        explanation=str(answer.explanation),
        evidence=tuple(answer.evidence),
        support=None if support is None else float(support),
    )
