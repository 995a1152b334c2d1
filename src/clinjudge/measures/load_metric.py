"""The text metrics are offered as `evaluate.Metric` objects, with no script to download."""

from importlib.util import find_spec
from statistics import fmean
from typing import Any

from clinjudge.core.errors import ClinjudgeError, missing_extra
from clinjudge.core.questions import Unjudged
from clinjudge.measures.text_metrics import METRICS, TextMetrics, metric_names
from clinjudge.models.local.bertscore import SCIBERT
from clinjudge.models.options import FetchedOptions


def load_metric(name: str, *, bertscore_model: str = SCIBERT, bertscore_layer: int | None = None) -> Any:
    """Return an `evaluate.Metric` for bleu, rouge, rouge1, rouge2, rougeL, meteor or bertscore.

    Its `compute(predictions=..., references=...)` gives the mean from 0 to 1, under the metric's name. Each
    prediction has one reference, or a list of them.
    """
    if not find_spec("evaluate"):
        raise missing_extra("load_metric", "metrics")
    import datasets
    import evaluate

    names = metric_names(["rouge1", "rouge2", "rougeL"] if name.casefold() == "rouge" else [name], list(METRICS))
    metrics = TextMetrics(names, bertscore_model, bertscore_layer, FetchedOptions().models)
    text = datasets.Value("string")

    class Clinjudge(evaluate.Metric):  # type: ignore[misc]
        def _info(self) -> Any:
            shapes = [
                datasets.Features({"predictions": text, "references": r}) for r in (datasets.Sequence(text), text)
            ]
            return evaluate.MetricInfo(description=f"clinjudge's {name}", citation="", features=shapes)

        def _compute(self, predictions: list[str], references: list[str | list[str]]) -> dict[str, float]:
            pairs = [(p, [r] if isinstance(r, str) else r) for p, r in zip(predictions, references, strict=True)]
            return {own: fmean(_value(metrics, own, *pair) for pair in pairs) for own in names}

    return Clinjudge(keep_in_memory=True)  # or it would write the texts to its cache folder


def _value(metrics: TextMetrics, name: str, text: str, references: list[str]) -> float:
    if isinstance(value := metrics.value(name, text, tuple(references)), Unjudged):
        raise ClinjudgeError(f"A prediction has no {name}: {value.reason}.")
    return value
