"""These options are those of every command that writes a run folder."""

from clinjudge.core.options import AnyPath, flag
from clinjudge.files.options import EncodingOptions, TableOptions
from clinjudge.report.options import GateOptions, SeedOptions


class JobOptions(EncodingOptions):
    out: AnyPath = flag(None, "DIR", "The run folder.  [default: under runs/, named after DATA and any model]")
    overwrite: bool = flag(False, "", "Replace the results that are there, whatever made them, and keep no copy.")
    progress: bool = True


class ScoringOptions(GateOptions, SeedOptions, JobOptions, TableOptions):
    """These are the options of the commands that give scores."""
