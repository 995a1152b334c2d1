"""These options say how a command's tables are read."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BeforeValidator, PositiveInt

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.options import Options, flag

if TYPE_CHECKING:
    from clinjudge.core.options import Loose
    from clinjudge.files.tables import Table

    Tables = Loose[Table | Sequence[Table], tuple[Table, ...]]
    AnyTables = Loose[Table | Sequence[Table] | None, tuple[Table, ...]]
    OneTable = Loose[Table, Table]
    AnyTable = Loose[Table | None, Table | None]
else:
    Tables = Annotated[tuple[Any, ...], BeforeValidator(lambda data: _tables_of(data))]
    AnyTables = Annotated[
        tuple[Any, ...],
        BeforeValidator(lambda data: data if isinstance(data, tuple) and not data else _tables_of(data)),
    ]
    OneTable = AnyTable = Any


def _tables_of(data: Any) -> Any:
    """A list of dicts is one table, and any other list holds several."""
    if isinstance(data, Mapping):
        return [[data]]
    return data if isinstance(data, list | tuple) and data and not isinstance(data[0], Mapping) else [data]


def _renamed(given: object) -> object:
    """The command line gives pairs such as "note=draft"."""
    if not isinstance(given, list):
        return given
    parts = [str(pair).partition("=") for pair in given]
    if not all(ours.strip() and theirs.strip() for ours, _, theirs in parts):
        raise ClinjudgeError("--column takes our name, '=' and your header, as in --column note=draft_text.")
    return {ours.strip().lower(): theirs.strip() for ours, _, theirs in parts}


class EncodingOptions(Options):
    encoding: str | None = flag(
        None, "NAME", "The encoding of files that are not Unicode, such as cp850.  [default: detected]"
    )

    def in_force(self) -> AbstractContextManager[None]:
        from clinjudge.files.decoding import reading_as

        return reading_as(self.encoding)


class ColumnOptions(EncodingOptions):
    columns: Annotated[Mapping[str, str], BeforeValidator(_renamed)] = flag(
        dict, "OURS=YOURS", "Your header for one of our columns.", name="--column"
    )


class TableOptions(ColumnOptions):
    limit: PositiveInt | None = flag(None, "N", "Take only the first N encounters or questions.")
