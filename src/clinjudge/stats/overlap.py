"""Scores a text against its references by BLEU, ROUGE and METEOR, from 0 to 1, with their usual libraries."""

import functools
import unicodedata
from collections.abc import Sequence
from types import SimpleNamespace

from clinjudge.stats.wordnet import load_wordnet
from clinjudge.text.words import has_cjk, words_of


def bleu(text: str, references: Sequence[str]) -> float:
    import sacrebleu

    if any(map(has_cjk, (text, *references))):
        text, *references = (unicodedata.normalize("NFKC", each) for each in (text, *references))
        return min(float(sacrebleu.sentence_bleu(text, references, tokenize="zh").score) / 100, 1)
    return min(float(sacrebleu.sentence_bleu(text, list(references)).score) / 100, 1)


def rouge(kind: str, text: str, references: Sequence[str]) -> float:
    """Return the F-measure against the closest reference. `kind` is rouge1, rouge2 or rougeL."""
    from rouge_score.rouge_scorer import RougeScorer

    scorer = RougeScorer([kind], tokenizer=SimpleNamespace(tokenize=words_of))
    return float(scorer.score_multi(references, text)[kind].fmeasure)


def meteor(text: str, references: Sequence[str]) -> float:
    from nltk.translate.meteor_score import meteor_score

    split = words_of if any(map(has_cjk, (text, *references))) else _english_words
    return float(meteor_score([split(reference) for reference in references], split(text), wordnet=load_wordnet()))


@functools.lru_cache(maxsize=64)
def _english_words(text: str) -> list[str]:
    """Split as nltk's `word_tokenize` does, but without the sentence model that it would download."""
    from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer

    sentences = PunktSentenceTokenizer().tokenize(text)
    return [word for sentence in sentences for word in NLTKWordTokenizer().tokenize(sentence)]
