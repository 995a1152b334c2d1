"""Tells whether a generated clinical note can be trusted. An evaluation tool, not a medical device.

Only the names in `__all__` are public. The modules behind them can change in any release.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from clinjudge.errors import ClinjudgeError
from clinjudge.version import __version__

if TYPE_CHECKING:
    from clinjudge.agreeing import agree
    from clinjudge.answering import score_answers
    from clinjudge.auditing import audit
    from clinjudge.benchmarking import benchmark
    from clinjudge.comparing import compare
    from clinjudge.estimating import estimate
    from clinjudge.evaluating import load_metric
    from clinjudge.fuzzing import fuzz
    from clinjudge.generating import generate
    from clinjudge.models.forecast import Estimate
    from clinjudge.probing import probe
    from clinjudge.reporting import write_report
    from clinjudge.runs.run import Run, load_run
    from clinjudge.scoring import score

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
    "agree": "agreeing",
    "audit": "auditing",
    "fuzz": "fuzzing",
    "benchmark": "benchmarking",
    "load_metric": "evaluating",
    "compare": "comparing",
    "write_report": "reporting",
    "Estimate": "models.forecast",
    "estimate": "estimating",
    "generate": "generating",
    "probe": "probing",
    "Run": "runs.run",
    "load_run": "runs.run",
    "score_answers": "answering",
    "score": "scoring",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'clinjudge' has no attribute '{name}'")
    return getattr(import_module(f"clinjudge.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
