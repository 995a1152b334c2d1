"""clinjudge tells whether a generated clinical note can be trusted. It is an evaluation tool, not a medical device.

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
    from clinjudge.analysis.report import write_report
    from clinjudge.core.case import Case
    from clinjudge.core.items import Item
    from clinjudge.core.judge import Judge
    from clinjudge.core.measure import Measure
    from clinjudge.core.questions import Brief, DraftedItem, Fact, Question, Scale, Unjudged, Verdict
    from clinjudge.core.shares import Share
    from clinjudge.measures.load_metric import load_metric
    from clinjudge.models.forecast import Estimate
    from clinjudge.notes.check.command import acheck, check
    from clinjudge.notes.check.result import CheckResult
    from clinjudge.notes.generate.command import generate
    from clinjudge.notes.score.command import estimate, score
    from clinjudge.qa.audit.command import audit
    from clinjudge.qa.benchmark.command import benchmark
    from clinjudge.qa.fuzz.command import fuzz
    from clinjudge.qa.open.command import score_answers
    from clinjudge.results.run import Run, load_run
    from clinjudge.text.segment import Segment

__all__ = [
    "Brief",
    "Case",
    "CheckResult",
    "ClinjudgeError",
    "DraftedItem",
    "Estimate",
    "Fact",
    "Item",
    "Judge",
    "Measure",
    "Question",
    "Run",
    "Scale",
    "Segment",
    "Share",
    "Unjudged",
    "Verdict",
    "__version__",
    "acheck",
    "agree",
    "audit",
    "benchmark",
    "check",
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

# These are loaded on first use, so that `clinjudge --help` is quick.
_HOMES = {
    "analysis.agree.command": ["agree"],
    "analysis.compare.command": ["compare"],
    "analysis.probe.command": ["probe"],
    "analysis.report": ["write_report"],
    "core.case": ["Case"],
    "core.items": ["Item"],
    "core.judge": ["Judge"],
    "core.measure": ["Measure"],
    "core.questions": ["Brief", "DraftedItem", "Fact", "Question", "Scale", "Unjudged", "Verdict"],
    "core.shares": ["Share"],
    "measures.load_metric": ["load_metric"],
    "models.forecast": ["Estimate"],
    "notes.check.command": ["acheck", "check"],
    "notes.check.result": ["CheckResult"],
    "notes.generate.command": ["generate"],
    "notes.score.command": ["estimate", "score"],
    "qa.audit.command": ["audit"],
    "qa.benchmark.command": ["benchmark"],
    "qa.fuzz.command": ["fuzz"],
    "qa.open.command": ["score_answers"],
    "results.run": ["Run", "load_run"],
    "text.segment": ["Segment"],
}

if not TYPE_CHECKING:  # or a type checker would accept any misspelt name

    def __getattr__(name: str) -> object:
        if (home := next((home for home, names in _HOMES.items() if name in names), None)) is None:
            raise AttributeError(f"module 'clinjudge' has no attribute '{name}'")
        return getattr(import_module(f"clinjudge.{home}"), name)


def __dir__() -> list[str]:
    return __all__
