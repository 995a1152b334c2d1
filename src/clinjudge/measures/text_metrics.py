"""The text metrics measure how like its references a note or an answer is."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean

from clinjudge.core.case import Case, references_digest
from clinjudge.core.errors import ClinjudgeError, missing_extra
from clinjudge.core.hashing import reply_key
from clinjudge.core.items import Finding, Item, Measured, Origin
from clinjudge.core.judge import Judge
from clinjudge.core.measure import Measure
from clinjudge.core.questions import Answer, Question, Scale, Unjudged, Verdict
from clinjudge.core.records import VerdictRecord
from clinjudge.models.local.bertscore import BertScorer
from clinjudge.models.local.loading import in_model_thread
from clinjudge.models.store import ReplyStore
from clinjudge.stats import overlap
from clinjudge.text.words import words_of

METEOR, BERTSCORE = "meteor", "bertscore"
METRICS = {
    "bleu": "BLEU",
    "rouge1": "ROUGE-1",
    "rouge2": "ROUGE-2",
    "rougeL": "ROUGE-L",
    METEOR: "METEOR",
    BERTSCORE: "BERTScore",
}
MAX_WORDS = 5000
_BY_OVERLAP: dict[str, Callable[[str, Sequence[str]], float]] = {
    "bleu": overlap.bleu,
    METEOR: overlap.meteor,
    **{kind: partial(overlap.rouge, kind) for kind in ("rouge1", "rouge2", "rougeL")},
}
_TOO_LONG = Unjudged(f"the text metrics take up to {MAX_WORDS:,} words", "skipped")
_NO_REFERENCE = Unjudged("there is no reference to compare it with", "skipped")
_OTHER_LANGUAGE = Unjudged(
    "BERTScore's model does not know this script. Name another with --bertscore-model", "skipped"
)


def metric_names(given: Iterable[str], usual: Sequence[str]) -> list[str]:
    """Read a list of metrics, in which "all" stands for the usual ones."""
    words = (word.strip() for text in given for word in text.split(","))
    known = {name.casefold(): [name] for name in METRICS} | {"all": list(usual), "none": [], "": []}
    try:
        return list(dict.fromkeys(name for word in words for name in known[word.casefold().replace("-", "")]))
    except KeyError as error:
        raise ClinjudgeError(
            f"--metrics: {error} is no metric. Choose from: {', '.join(METRICS)}, all, none."
        ) from None


class TextMetrics:
    def __init__(self, names: Sequence[str], model: str, layer: int | None, fetched: Path | None) -> None:
        """What the metrics need is looked for now, before any model is paid for."""
        if names and not all(map(find_spec, ("sacrebleu", "rouge_score", "nltk", "bert_score"))):
            raise missing_extra("Scoring by text metrics", "metrics", ", or give --metrics none")
        self.names = list(names)
        self.store: ReplyStore | None = None
        """If a job sets this, BERTScore's values are kept in it."""
        self.value = lru_cache(maxsize=64)(self._value)  # their average asks again
        self._bert = BertScorer(model, layer, fetched) if BERTSCORE in names else None
        if METEOR in names:
            overlap.load_wordnet()

    def _value(self, name: str, text: str, references: Sequence[str]) -> float | Unjudged:
        if not (references := [reference for reference in references if reference.strip()]):
            return _NO_REFERENCE
        if not text.strip():
            return 0.0
        if max(len(words_of(each)) for each in (text, *references)) > MAX_WORDS:
            return _TOO_LONG
        if name != BERTSCORE or self._bert is None:
            return _BY_OVERLAP[name](text, references)
        return _OTHER_LANGUAGE if (found := self._bert.f1(text, references)) is None else found

    def model_of(self, *names: str) -> str | None:
        return self._bert.label if self._bert and BERTSCORE in names else None

    async def answer(self, name: str, case: Case) -> Answer:
        if isinstance(compared := case.compared(), Unjudged):
            return compared
        (text, references), store = compared, self.store
        key = reply_key(model, text, references) if (model := self.model_of(name)) else None
        if (value := store.get(key) if store and key else None) is None:
            value = await in_model_thread(partial(self.value, name, text, tuple(references)))
        if store and key and not isinstance(value, Unjudged):
            store.put({key: value})
        return value if isinstance(value, Unjudged) else Verdict(round(float(value), 6), "")


class TextMetric(Measure):
    meaning = "Likeness to the reference, which is not correctness"
    asks_a_judge = False
    has_shared_items = False
    other_setup = "BERTScore's models differ"

    def __init__(self, name: str, metrics: TextMetrics | None = None) -> None:
        """A finished run is read without `metrics`."""
        self.name, self.title, self._metrics = name, METRICS.get(name, name.upper()), metrics

    @property
    def parts(self) -> Sequence[str]:
        """Return the metrics of which this is the mean."""
        return [self.name]

    @property
    def setup(self) -> str | None:
        return self._metrics.model_of(*self.parts) if self._metrics else None

    async def items(self, case: Case, judge: Judge) -> Measured:
        assert self._metrics
        answers = [await self._metrics.answer(name, case) for name in self.parts]
        values = [float(answer.value) for answer in answers if isinstance(answer, Verdict)]
        lacking = next((answer for answer in answers if isinstance(answer, Unjudged)), None)
        answer = lacking or Verdict(round(fmean(values), 6), "")
        return [Item(Question(self.name, Scale(0, 1)), answer, origin=Origin.METRIC, weighted=True)]

    def signed(self, cases: Sequence[Case]) -> dict[str, object]:
        return {"references": references_digest(cases)}

    def outcome(self, record: VerdictRecord) -> Finding:
        return Finding(f"{record.value:.2f}", "even")


class MetricAverage(TextMetric):
    name = "avg"
    meaning = "The mean of the four text metrics, with 0 for a wrong answer"

    @property
    def parts(self) -> Sequence[str]:
        return self._metrics.names if self._metrics else ()
