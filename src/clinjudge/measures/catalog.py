"""A finished run names its measures, and they are looked up here."""

from functools import cache

from clinjudge.core.measure import Measure
from clinjudge.core.summary import Kind, Summary
from clinjudge.measures.keyed import Accuracy, ExactMatch, ExplanationGrade, ShuffleConsistency
from clinjudge.measures.open_answers import HealthBench, Overall, RulesMet
from clinjudge.measures.outside import OutsideMeasure
from clinjudge.measures.recall import Recall
from clinjudge.measures.rubric import RubricMeasure, Style
from clinjudge.measures.text_metrics import METRICS, MetricAverage, TextMetric
from clinjudge.measures.veracity import Veracity
from clinjudge.results.files import RunFiles
from clinjudge.results.run import read_summary
from clinjudge.results.scored import ScoredRun, read_scored_run
from clinjudge.rubrics.rubric import STYLE


@cache
def built_in(kind: Kind) -> list[Measure]:
    """Return the built-in measures of notes, or of answers. A new one is added here, and to its command's plan."""
    metrics = list(map(TextMetric, METRICS))
    if kind == "notes":
        return [Recall(), Style(), Veracity(), *metrics]
    keyed = [Accuracy(), ShuffleConsistency(), ExactMatch(), ExplanationGrade(), MetricAverage(MetricAverage.name)]
    return [Overall(), RulesMet(), HealthBench(), *keyed, *metrics]


def is_reserved(name: str) -> bool:
    """Tell whether a user's measure may not have this name. A rubric named "style" takes the built-in one's place."""
    taken = {own.name.casefold() for own in (*built_in("notes"), *built_in("answers"))}
    return name.casefold() in taken - {STYLE, Accuracy.name, ExplanationGrade.name}


def measures_of(summary: Summary) -> dict[str, Measure]:
    """Return a run's measures by name. Any that is neither built in nor described in the summary is a rubric."""
    known = {measure.name: measure for measure in built_in(summary.kind)}
    known |= {name: OutsideMeasure(name, record) for name, record in summary.measures.items()}
    names = dict.fromkeys(name for scores in summary.systems.values() for name in scores)
    return {name: known.get(name) or RubricMeasure(name) for name in names}


def open_run(files: RunFiles) -> ScoredRun:
    summary = read_summary(files)
    return read_scored_run(files, summary, measures_of(summary))
