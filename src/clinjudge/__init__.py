"""Tells whether a generated clinical note can be trusted. An evaluation tool, not a medical device.

Only the names in `__all__` are public. The modules behind them can change in any release.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from clinjudge.core.errors import ClinjudgeError
from clinjudge.version import __version__

if TYPE_CHECKING:
    from clinjudge.analysis.agree.command import agree
    from clinjudge.analysis.compare.command import compare
    from clinjudge.analysis.probe.command import probe
    from clinjudge.analysis.report.command import write_report
    from clinjudge.measures.load_metric import load_metric
    from clinjudge.models.forecast import Estimate
    from clinjudge.notes.generate.command import generate
    from clinjudge.notes.score.command import score
    from clinjudge.notes.score.estimating import estimate
    from clinjudge.qa.audit.command import audit
    from clinjudge.qa.benchmark.command import benchmark
    from clinjudge.qa.fuzz.command import fuzz
    from clinjudge.qa.open.command import score_answers
    from clinjudge.results.run import Run, load_run

__all__ = [
    "ClinjudgeError",
    "Estimate",
    "Run",
    "__version__",
    "agree",
    "audit",
    "benchmark",
    "compare",
    "estimate",
    "fuzz",
    "generate",
    "load_metric",
    "load_run",
    "probe",
    "score",
    "score_answers",
    "write_report",
]

# Loaded on first use, so that `clinjudge --help` is quick.
_HOMES = {
    "agree": "analysis.agree.command",
    "score_answers": "qa.open.command",
    "audit": "qa.audit.command",
    "benchmark": "qa.benchmark.command",
    "compare": "analysis.compare.command",
    "estimate": "notes.score.estimating",
    "load_metric": "measures.load_metric",
    "fuzz": "qa.fuzz.command",
    "generate": "notes.generate.command",
    "Estimate": "models.forecast",
    "probe": "analysis.probe.command",
    "write_report": "analysis.report.command",
    "Run": "results.run",
    "load_run": "results.run",
    "score": "notes.score.command",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'clinjudge' has no attribute '{name}'")
    return getattr(import_module(f"clinjudge.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
