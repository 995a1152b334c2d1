"""Brings shorthand, speech and clinical terms into one wording, so that two texts can be compared."""

import functools
import re
from collections.abc import Callable
from importlib import resources
from typing import Any

import yaml

from clinjudge.text.numerals import with_digits
from clinjudge.text.stems import EMPTY_WORDS, stem_of

_FILLERS = re.compile(
    r"\b(?:u+[hm]+|e+r+m+|a+h+|hm+|you know(?= ?,)|i guess|like(?= ?,))\b(?!-)(?: ?,)?|<[A-Z_/]{3,30}>", re.I
)
_STUTTER = re.compile(r"\b([a-z']{1,12})(?:-| ?,)? (?=\1\b)", re.I)
_TOKEN = re.compile(r"\d+(?:\.\d+)?(?:/\d+(?:\.\d+)?)?(?![a-z]\d)|[^\W_]+(?:'[a-z]+)?|[.,;:?!%]")

# Shorthand whose neighbours give it another meaning than the lexicon's.
_BY_CONTEXT = [
    (re.compile(pattern), wording)
    for pattern, wording in (
        (r"(?<=\d )L\b(?! (?:side|arm|leg|knee|hip|hand|foot|eye|ear|shoulder|ankle|wrist))", "liters"),
        (r"(?:(?<=\bon )|(?<=[\d%] ))RA\b", "room air"),
        (r"\bC[Aa](?=:? \d{1,2}\.\d)", "calcium"),
        (r"(?<!\b\d )(?<!\b[1-7]\d )\bhr(?=:? \d{2,3}\b)", "heart rate"),
        (r"(?i)\b(once|twice|\d times)[ -](?:weekly|(?:per|every|each) week)\b", r"\1 a week"),
        (r"(?i)\b(once|twice|\d times)[ -](?:daily|(?:per|every|each) day)\b", r"\1 a day"),
    )
]

_IRREGULAR = {
    "felt": "feel", "fell": "fall", "lost": "lose", "slept": "sleep", "ate": "eat", "drank": "drink", "saw": "see",
    "seen": "see", "began": "start", "begin": "start", "feet": "foot", "teeth": "tooth", "children": "child",
    "kids": "child", "worse": "worsen", "broke": "break", "broken": "break", "gave": "give", "given": "give",
    "woke": "wake", "woken": "wake", "bitten": "bite", "stung": "sting", "spoke": "speak", "told": "tell",
}  # fmt: skip


def plain(text: str) -> str:
    """Still readable, for the inference model."""
    text = " ".join(text.replace("’", "'").replace("*", "").split())
    text = re.sub(r" (?=n't\b|'(?:s|m|re|ve|ll|d)\b)", "", text)
    text = _STUTTER.sub("", _FILLERS.sub("", text))
    text = re.sub(
        r"(?<=\d)(?=(?:mg|mcg|ml|kg|g|cm|mm|yo|bpm|mmhg|units?|wks?|yrs?|hrs?|hrly|days?|weeks?|months?)\b)",
        " ",
        text,
        flags=re.I,
    )
    text = re.sub(r"(?<=\d)-(?=[a-z]{3})", " ", with_digits(text))
    text = re.sub(r"(?<=[a-z]{2})/(?=[a-z]{2})(?!(?:dl|kg|ml|min)\b)", " / ", text, flags=re.I)
    text = re.sub(r"(?i)\bq\.? ?(\d{1,2}) ?h(?:rs?|ours?)?\b\.?", r"every \1 hours", text)
    for pattern, wording in _BY_CONTEXT:
        text = pattern.sub(wording, text)
    for rewrite in _rewrites():
        text = rewrite(text)
    text = re.sub(r"(?<=\d )(mg|mcg|units|tablet|pill) (?:a|per) day\b", r"\1 once a day", text)
    text = re.sub(r"n't\b", " not", text)
    return re.sub(r" +(?=[,.?!](?: |$))", "", " ".join(text.split())).lstrip(",. ")


def tokens(plain_text: str) -> list[str]:
    """Lower-case words, numbers and punctuation."""
    return [re.sub(r"'[a-z]+$", "", token) for token in _TOKEN.findall(plain_text.lower())]


@functools.lru_cache(maxsize=50_000)
def term(token: str) -> str | None:
    """The stem of a word that says something."""
    if token in EMPTY_WORDS or not token[0].isalnum():
        return None
    return stem_of(_IRREGULAR.get(token, token))


def terms(plain_text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(term, tokens(plain_text)))))


@functools.cache
def stand_ins() -> dict[str, list[str]]:
    return {terms(word)[0]: terms(others) for word, others in _lexicon()["stand_ins"].items()}


@functools.cache
def bodily_terms() -> frozenset[str]:
    return frozenset(terms(_lexicon()["bodily"]))


@functools.cache
def named_findings() -> frozenset[str]:
    return frozenset(terms(_lexicon()["findings"]))


@functools.cache
def writing_up() -> frozenset[str]:
    return frozenset(terms(_lexicon()["writing_up"]))


def lexicon_text() -> str:
    return (resources.files(__package__) / "lexicon.yaml").read_text(encoding="utf-8")


@functools.cache
def _lexicon() -> Any:
    return yaml.safe_load(lexicon_text())


@functools.cache
def _rewrites() -> list[Callable[[str], str]]:
    return [_rewrite(_lexicon()["capitals"], any_case=False), _rewrite(_lexicon()["words"], any_case=True)]


def _rewrite(entries: dict[str, str], *, any_case: bool) -> Callable[[str], str]:
    # A wording maps to itself too, or "chest xray" could be rewritten in part.
    table = {name: name for name in entries} if any_case else {}
    table |= {alias.strip(): name for name, aliases in entries.items() for alias in aliases.split(",")}
    spelled = "|".join(map(re.escape, sorted(table, key=len, reverse=True)))
    pattern = re.compile(rf"(?<![\w/])(?:{spelled})(?!\w)", re.I if any_case else re.NOFLAG)
    return lambda text: pattern.sub(lambda m: table.get(m.group().lower() if any_case else m.group(), m.group()), text)
