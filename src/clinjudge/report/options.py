"""These options say what is written and gated, beside a run's own files."""

from typing import TYPE_CHECKING, Annotated, Any

from pydantic import NonNegativeInt, SkipValidation

from clinjudge.core.options import AnyPath, Names, Options, Paths, flag

if TYPE_CHECKING:
    from clinjudge.results.gates.naming import GivenLimits

    GateLimits = GivenLimits
else:
    GateLimits = Annotated[tuple[Any, ...], SkipValidation]


class SeedOptions(Options):
    seed: NonNegativeInt = flag(0, "N", "Seeds the intervals, and all else that is drawn at random.")


class TextOptions(Options):
    no_text: bool = flag(False, "", "Keep patient text out of the report, exports and terminal.")


class OutputOptions(TextOptions):
    by: Names = flag((), "COLUMN", "Also score by this column's values.")
    markdown: AnyPath = flag(None, "FILE", "Write a summary for a pull request.")
    export: Paths = flag((), "FILE", "Write the results as .xlsx or .csv.")


class LimitOptions(Options):
    fail_under: GateLimits = flag((), "FIGURE=N", "Exit with 1 below this, as in recall=0.95 or accuracy=0.8.")
    fail_over: GateLimits = flag((), "FIGURE=N", "Exit with 1 above this, as in usage.cost_usd=5.")


class GateOptions(LimitOptions, OutputOptions):
    """These are the options of the commands that gate a run."""
