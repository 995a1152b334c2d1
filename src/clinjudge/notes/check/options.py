"""These options say what one note is checked for, and give its texts."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BeforeValidator

from clinjudge.core.options import flag
from clinjudge.files.options import EncodingOptions
from clinjudge.judge.options import LiveJudgeOptions
from clinjudge.models.settings import Positive
from clinjudge.notes.options import MeasureOptions
from clinjudge.report.options import LimitOptions

if TYPE_CHECKING:
    from clinjudge.core.options import Loose
    from clinjudge.files.tables import Table

    Text = str | bytes | os.PathLike[str] | Mapping[str, Any] | Sequence[Any]
    _Checklist = Loose[Table | Sequence[Table | Mapping[str, object]] | None, tuple[Any, ...]]
else:
    Text = Any
    _Checklist = Annotated[tuple[Any, ...], BeforeValidator(lambda given: _entries(given))]


def _entries(given: object) -> object:
    """A lone word is a file or folder, as it is for `score`."""
    if isinstance(given, str) and len(given.split()) == 1:
        return [Path(given)]
    return given if isinstance(given, list | tuple) else [given]


class CheckerOptions(MeasureOptions, LimitOptions, LiveJudgeOptions, EncodingOptions):
    """These options hold for any number of notes."""

    checklist: _Checklist = flag((), "FILE|DIR", "What the note must record.")
    id: str | int | None = flag(None, "ID", "The visit's id, for a checklist that has several visits' items.")
    timeout: Positive | None = flag(None, "SECONDS", "How long the whole check may take, once the models are loaded.")


class CheckOptions(CheckerOptions):
    note: Text
    transcript: Text | None = None
    reference: Text | None = None
    context: Text | None = None
