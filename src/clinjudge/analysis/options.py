"""These are the options of the commands that examine runs and judges."""

import os
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from clinjudge.core.options import AnyPath, Options, flag, required
from clinjudge.files.options import EncodingOptions, OneTable
from clinjudge.notes.options import NotesOptions
from clinjudge.report.options import GateOptions, OutputOptions, SeedOptions, TextOptions

if TYPE_CHECKING:
    from clinjudge.results.run import Run

    RunGiven = Run | str | os.PathLike[str]
    _Runs = tuple[RunGiven, ...]
else:
    RunGiven, _Runs = Any, tuple[Any, ...]


class _OneRun(Options):
    run: RunGiven = required("RUN", "A folder that 'score' or 'qa' wrote.", kw_only=False)


class CompareOptions(SeedOptions, OutputOptions):
    runs: _Runs = required("RUN...", "Folders that 'score' or 'qa' wrote, the baseline first.", kw_only=False)
    baseline: str | None = flag(None, "SYSTEM", "Compare every other system with this one.")
    fail_on_regression: bool = flag(False, "", "Exit with 1 if a system is worse than its baseline.")
    margin: Annotated[float, Field(ge=0, le=1)] | None = flag(
        None, "SHARE", "The largest loss that passes.  [default: 0.04, and up to 0.12 on a noisy figure]"
    )
    out: AnyPath = flag(None, "DIR", "The report's folder.  [default: runs/RUN-compare]")


class ReportOptions(GateOptions, _OneRun):
    out: AnyPath = flag(None, "FILE|DIR", "Where the report goes.  [default: RUN/report.html]")


class AgreeOptions(SeedOptions, TextOptions, EncodingOptions, _OneRun):
    labels: OneTable = required("LABELS", "A table with item_id, rater and label.", kw_only=False)


class ProbeOptions(SeedOptions, TextOptions, NotesOptions):
    """`probe` reads notes as `score` does."""

    planter: str | None = flag(
        None, "MODEL", "An LLM that writes the errors, in place of the rules. It is sent the texts."
    )
