"""Text metrics as measures: how like its references a note or an answer is."""

from collections.abc import Callable, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from clinjudge.core.errors import ClinjudgeError, missing_extra
from clinjudge.core.hashing import reply_key
from clinjudge.core.items import AVERAGE, BERTSCORE, CODE, METEOR, METRIC, METRICS, Item, Measured
from clinjudge.core.questions import Answer, Unjudged, Verdict
from clinjudge.models.local.bertscore import BertScorer
from clinjudge.models.local.loading import in_model_thread
from clinjudge.models.store import ReplyStore
from clinjudge.rubrics.rubric import Criterion
from clinjudge.stats import overlap
from clinjudge.stats.wordnet import load_wordnet
from clinjudge.text.words import words_of

MAX_WORDS = 5000
_SCALE = Criterion(question="How alike are they?", scale={0: "", 1: ""})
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


def metric_names(given: str | Sequence[str], usual: Sequence[str]) -> list[str]:
    """`all` stands for the usual ones."""
    words = (word for text in ([given] if isinstance(given, str) else given) for word in text.split(","))
    known = {name.casefold(): [name] for name in METRICS} | {"all": list(usual), "none": [], "": []}
    try:
        return list(dict.fromkeys(name for word in words for name in known[word.strip().casefold().replace("-", "")]))
    except KeyError as error:
        raise ClinjudgeError(
            f"--metrics: {error} is no metric. Choose from: {', '.join(METRICS)}, all, none."
        ) from None


class TextMetrics:
    def __init__(self, names: Sequence[str], model: str, layer: int | None, fetched: Path | None) -> None:
        """What they need is looked for now, before any model is paid for."""
        if names and not all(map(find_spec, ("sacrebleu", "rouge_score", "nltk", "bert_score"))):
            raise missing_extra("Scoring by text metrics", "metrics", ", or give --metrics none")
        self.names = list(names)
        self._bert = BertScorer(model, layer, fetched) if BERTSCORE in names else None
        if METEOR in names:
            load_wordnet()

    def identities(self, measures: Sequence[str]) -> dict[str, str]:
        return {name: self._bert.label for name in (BERTSCORE, AVERAGE) if self._bert and name in measures}

    def value(self, name: str, text: str, references: Sequence[str]) -> float | Unjudged:
        if not (references := [reference for reference in references if reference.strip()]):
            return _NO_REFERENCE
        if not text.strip():
            return 0.0
        if max(len(words_of(each)) for each in (text, *references)) > MAX_WORDS:
            return _TOO_LONG
        if name != BERTSCORE or self._bert is None:
            return _BY_OVERLAP[name](text, references)
        return _OTHER_LANGUAGE if (found := self._bert.f1(text, references)) is None else found

    async def measure(self, text: str, references: Sequence[str], store: ReplyStore | None) -> dict[str, Answer]:
        answers: dict[str, Answer] = {}
        for name in self.names:
            key = reply_key(self._bert.label, text, references) if self._bert and name == BERTSCORE else None
            if (value := store.get(key) if store and key else None) is None:
                value = await in_model_thread(partial(self.value, name, text, references))
            if store and key and not isinstance(value, Unjudged):
                store.put({key: value})
            answers[name] = value if isinstance(value, Unjudged) else Verdict(round(float(value), 6), "")
        return answers


NO_METRICS = TextMetrics((), "", None, None)


def metric_items(answers: dict[str, Answer]) -> dict[str, Measured]:
    return {
        name: [Item(name, answer, METRIC, CODE, criterion=_SCALE, weighted=True)] for name, answer in answers.items()
    }
