"""These options say what one note is checked for, and give its texts."""

import os
from collections.abc import Mapping, Sequence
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
    _Checklist = Annotated[
        tuple[Any, ...], BeforeValidator(lambda own: own if isinstance(own, list | tuple) else [own])
    ]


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
