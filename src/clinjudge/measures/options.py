"""These options choose the text metrics."""

from pydantic import PositiveInt

from clinjudge.core.options import AnyNameOrFolder, Words, flag
from clinjudge.models.options import FetchedOptions


class MetricOptions(FetchedOptions):
    metrics: Words = flag(
        (), "NAMES", "Text metrics: bleu, rouge1, rouge2, rougeL, meteor, bertscore; or all, or none."
    )
    bertscore_model: AnyNameOrFolder = flag(None, "NAME", "Another model for BERTScore, or its folder.")
    bertscore_layer: PositiveInt | None = flag(None, "N", "Its layer.  [default: bert-score's for that model]")
