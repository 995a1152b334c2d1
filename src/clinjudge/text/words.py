"""Texts in any script are split into words here, and English words are stemmed."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

import snowballstemmer

CJK = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
"""Chinese and Japanese have no spaces, so each character counts as a word."""
_TAKES_A_SIGN = r"(?:(?<=[A-Z][A-Z\d])|(?<=\b[ABO])|(?<=\bRh))"
# "HIV+" is not "HIV-", and "50 µg" is not "50 g".
_TOKEN = re.compile(rf"[{CJK}]|(?:[^\W_{CJK}]|[\u0300-\u036f\u0900-\u0dff])++(?:\+++(?!\w)|{_TAKES_A_SIGN}-(?!\w))?")
_KEPT_FOR_A_MATCH = re.compile(rf"[<>≤≥↑↓^]|(?<=\d)[/:](?=\d)|(?<![\w.])-(?=\d)|\d++(?:\.\d++)++|{_TOKEN.pattern}")
_SPELLINGS = (
    ("−", "-"),
    (">=", "≥"),
    ("<=", "≤"),
    (r"(?<![\w.])\.(?=\d)", "0."),
    (r"(?<=\d),(?=\d{3}\b)", ""),
    # 5.0 is 5, but the code E11.0 is not E11.
    (r"(?<![\w.])(\d++)(?:\.0++|(\.\d*[1-9])0++)(?!\.?\d)", r"\1\2"),
    (r"(?<=\d)(?=[^\W\d])", " "),
)
# Words that carry no claim, or that only frame one.
EMPTY_WORDS = frozenset(
    """a about after again all also although am an and another any anything are around as at be because been before
    being both but by can cannot could did do does doing done due during each either else especially etc even ever
    for from get gets getting go goes going gone got had has have having he her here hers herself him himself his how
    however i if in including into is it its itself just kind let like little lot made make may me might more much
    must my myself neither never no none nor not nothing now of off oh ok okay on once only onto or other others
    otherwise our out over own per quite really regarding s shall she should since so some something sort still such
    than that the their them themselves then there these they thing things this those though through to too under
    until up upon us very was we well were what when where whether which while who whom why will with within without
    would yeah yes yet you your yourself
    patient client doctor therapist clinician physician provider report reports reported reporting state states
    stated say says said mention mentions mentioned note notes noted describe describes described endorse endorses
    endorsed deny denies denied denying complain complains present presents presented presenting presentation
    experience experiences experienced experiencing history past significant currently current today plan plans
    include includes included assessment examination exam physical reveal reveals revealed show shows showed
    demonstrate demonstrates demonstrated
    take takes taking taken took found known negative positive appreciated""".split()
)


def words_of(text: str) -> list[str]:
    return [token.lower() for token in _TOKEN.findall(unicodedata.normalize("NFKC", text))]


def normalised(answer: str) -> str:
    """Drop case, spacing and punctuation, but for the marks that change a value: 1.5 is not 15."""
    text = unicodedata.normalize("NFKC", re.sub("(?<=[0-9])(?=[⁰¹²³⁴-⁹⁻])", "^", answer))
    for pattern, spelling in _SPELLINGS:
        text = re.sub(pattern, spelling, text)
    tokens = [token.lower() for token in _KEPT_FOR_A_MATCH.findall(text)]
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(tokens))


def has_word(text: str, words: Iterable[str]) -> bool:
    """Tell whether a text has any of these words or phrases. One that ends in * stands for all that start so."""
    said = f" {' '.join(words_of(text))} "
    return any(f" {' '.join(words_of(word))}{'' if word.endswith('*') else ' '}" in said for word in words)


def has_cjk(text: str) -> bool:
    return re.search(f"[{CJK}]", text) is not None


@lru_cache(maxsize=50_000)
def stem_of(word: str) -> str:
    # A stemmer keeps the word that it works on, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(word))


def content_stems(text: str) -> set[str]:
    return {stem_of(word) for word in words_of(text) if word not in EMPTY_WORDS}
