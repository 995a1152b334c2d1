"""Splits and compares texts in any script."""

import re
import unicodedata
from collections.abc import Iterable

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
