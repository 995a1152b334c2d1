"""Each option is declared once, as a field. The field gives its Python keyword, its flag, its help and its checks."""

import dataclasses
import difflib
import inspect
import os
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, fields
from functools import cache, wraps
from pathlib import Path
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ClassVar,
    Generic,
    Literal,
    ParamSpec,
    Self,
    TypeVar,
    cast,
    dataclass_transform,
)

from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, ValidationError

from clinjudge.core.errors import ClinjudgeError

P = ParamSpec("P")
R = TypeVar("R")
_Options = TypeVar("_Options", bound="Options")
_Given = TypeVar("_Given")
_Kept = TypeVar("_Kept")


def one_or_more(value: Any) -> Any:
    return value if isinstance(value, Iterable) and not isinstance(value, str) else (value,)


Name = Annotated[str, Field(min_length=1), BeforeValidator(lambda v: os.fspath(v) if isinstance(v, os.PathLike) else v)]
ExpandedPath = Annotated[Path, AfterValidator(Path.expanduser)]

if TYPE_CHECKING:

    class Loose(Generic[_Given, _Kept]):
        """Type checkers take a field of this type to be given in a loose form, and read in a strict one."""

        def __get__(self, options: object, owner: type) -> _Kept: ...
        def __set__(self, options: object, value: _Given) -> None: ...

    OnePath = Loose[str | os.PathLike[str], Path]
    AnyPath = Loose[str | os.PathLike[str] | None, Path | None]
    Paths = Loose[str | os.PathLike[str] | Sequence[str | os.PathLike[str]], tuple[Path, ...]]
    NameOrFolder = Loose[str | os.PathLike[str], str]
    AnyNameOrFolder = Loose[str | os.PathLike[str] | None, str | None]
    Names = Loose[str | os.PathLike[str] | Sequence[str | os.PathLike[str]], tuple[str, ...]]
    Words = Loose[str | Sequence[str], tuple[str, ...]]
else:
    OnePath, AnyPath, NameOrFolder, AnyNameOrFolder = ExpandedPath, ExpandedPath | None, Name, Name | Literal[""] | None
    Paths = Annotated[tuple[ExpandedPath, ...], BeforeValidator(one_or_more)]
    Names = Annotated[tuple[Name, ...], BeforeValidator(lambda given: one_or_more(given or ()))]
    Words = Annotated[tuple[str, ...], BeforeValidator(one_or_more)]


def flag(default: object, metavar: str, help: str, *, name: str = "", kw_only: bool = True) -> Any:
    """Declare an option that has a flag. A function as `default` is called. `name` is a flag spelt otherwise."""
    given: dict[str, Any] = {"default_factory" if callable(default) else "default": default}
    return dataclasses.field(**given, kw_only=kw_only, metadata={"flag": (name, metavar, help)})


def required(metavar: str, help: str, *, kw_only: bool = True) -> Any:
    """Declare an option without a default. With `kw_only=False` it is a positional argument."""
    return dataclasses.field(kw_only=kw_only, metadata={"flag": ("", metavar, help)})


@dataclass_transform(kw_only_default=True, field_specifiers=(required,))
class Options:
    """Each subclass is a frozen dataclass. A field that is declared without `flag` is for Python alone."""

    __dataclass_fields__: ClassVar[dict[str, dataclasses.Field[Any]]]

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True)(cls)

    @classmethod
    def read(cls, given: Mapping[str, object]) -> Self:
        """Check and convert what a user gave. None stands for an option's default."""
        known = [own.name for own in fields(cls)]
        for name in sorted(given.keys() - known):
            alike = difflib.get_close_matches(name, known, n=1)
            fix = f"Did you mean '{alike[0]}'?" if alike else f"Choose from: {', '.join(sorted(known))}."
            raise ClinjudgeError(f"'{name}' is not an option. {fix}")
        chosen = {name: value for name, value in given.items() if value is not None}
        try:
            return cast("Self", _validator(cast("type", cls))(chosen))
        except ValidationError as error:
            causes = {
                cls.flag_of(str(own["loc"][0])): "it is missing, or None" if own["type"] == "missing" else own["msg"]
                for own in error.errors()
            }
        # Raised here, since a traceback would show pydantic's error too, and that quotes the values.
        raise ClinjudgeError("\n".join(f"{name}: {cause[:1].lower()}{cause[1:]}." for name, cause in causes.items()))

    @classmethod
    def flag_of(cls, name: str) -> str:
        spelt: str = cls.__dataclass_fields__[name].metadata.get("flag", [f"'{name}'"])[0]
        return spelt or f"--{name.replace('_', '-')}"

    def converted(self, kind: type[_Options], **changes: object) -> _Options:
        """Return the options that another command shares with these."""
        return kind.read({own.name: vars(self).get(own.name) for own in fields(kind)} | changes)

    def flags_given(self, *names: str) -> list[str]:
        """Return the flags of those named options that are not at their defaults."""
        return [self.flag_of(name) for name in names if getattr(self, name) != self.__dataclass_fields__[name].default]

    def check_needed(self, needed: str, *dependent: str) -> None:
        """Refuse options that mean nothing without another."""
        if (idle := self.flags_given(*dependent)) and not getattr(self, needed):
            raise ClinjudgeError(f"{idle[0]} needs {self.flag_of(needed)}. Add that, or leave it out.")

    def in_force(self) -> AbstractContextManager[None]:
        """Return the context in which the command runs."""
        return nullcontext()


@cache
def _validator(options: type) -> Callable[[object], object]:
    return TypeAdapter[object](options).validate_python


def keywords(declared: Callable[P, _Options]) -> Callable[[Callable[[_Options], R]], Callable[P, R]]:
    """Turn a function of an options class into one whose arguments are that class's fields."""
    signature = inspect.signature(declared)

    def decorate(function: Callable[[_Options], R]) -> Callable[P, R]:
        def read(arguments: tuple[Any, ...], named: dict[str, Any]) -> _Options:
            try:
                positional = signature.bind_partial(*arguments, **{n: None for n in named if n in signature.parameters})
            except TypeError as error:
                raise TypeError(f"{function.__name__}(): {error}. Give them by keyword.") from None
            return cast("type[_Options]", declared).read(positional.arguments | named)

        def call(*arguments: Any, **named: Any) -> R:
            with (options := read(arguments, named)).in_force():
                return function(options)

        async def call_when_awaited(*arguments: Any, **named: Any) -> object:
            """The function must put the options in force itself, since that may block."""
            return await cast("Awaitable[object]", function(read(arguments, named)))

        public: Any = wraps(function)(call_when_awaited if inspect.iscoroutinefunction(function) else call)
        public.__signature__ = signature.replace(return_annotation=inspect.signature(function).return_annotation)
        return cast("Callable[P, R]", public)

    return decorate
