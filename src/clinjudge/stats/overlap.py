"""Scores a text against its references by BLEU, ROUGE and METEOR, from 0 to 1, with their usual libraries."""

import functools
import io
import os
import unicodedata
import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from clinjudge.core.errors import ClinjudgeError
from clinjudge.text.words import has_cjk, words_of

_DEBIAN_FOLDER = "/usr/share/wordnet"
_LEXICOGRAPHERS_FILES = 45


@functools.cache
def load_wordnet() -> Any:
    from nltk.corpus import wordnet

    with suppress(LookupError):
        wordnet.ensure_loaded()
        return wordnet
    if (folder := Path(os.environ.get("WNSEARCHDIR") or _DEBIAN_FOLDER)).joinpath("data.noun").is_file():
        return _read_folder(folder)
    raise ClinjudgeError(
        "METEOR needs WordNet. Run 'python -m nltk.downloader wordnet', or install Debian's wordnet-base, or set "
        "WNSEARCHDIR to a folder with WordNet 3.0. Or choose other metrics with --metrics."
    )


def _read_folder(folder: Path) -> Any:
    import nltk.data
    from nltk.corpus.reader import WordNetCorpusReader

    class Reader(WordNetCorpusReader):  # type: ignore[misc]
        def open(self, file: str) -> Any:
            if file == "lexnames":  # Debian leaves it out, and no score depends on the names in it
                return io.StringIO("".join(f"{n} file{n} 0\n" for n in range(_LEXICOGRAPHERS_FILES)))
            return super().open(file)

        def map_wn(self, version: str = "") -> None:
            """Do nothing. The inherited method would load nltk's own copy, to map other languages to it."""

    nltk.data.path.append(str(folder))  # nltk reads only from the folders listed there
    with warnings.catch_warnings(action="ignore"):
        return Reader(str(folder), None)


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
