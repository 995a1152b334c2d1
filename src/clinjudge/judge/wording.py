"""Shorthand, speech and clinical terms are brought into one wording here, so that texts can be compared."""

import functools
import re
from collections.abc import Callable, Iterable
from importlib import resources

import yaml

from clinjudge.text.numerals import with_digits
from clinjudge.text.segment import Segment
from clinjudge.text.words import EMPTY_WORDS, stem_of

SYNONYMS = resources.files(__package__) / "synonyms.yaml"
# In capitals they are abbreviations, and after a number "um" is a unit.
_FILLERS = re.compile(
    r"\b(?:(?<!\d )[Uu]u*[hm]+|[Ee]e*r+m+|[Aa]a*h+|[Hh]m+|(?i:you know|like)(?= ?,))\b(?!-)(?: ?,)?|<[A-Z_/]{3,30}>"
)
_STUTTER = re.compile(r"\b([a-z']{1,12})(?:-| ?,)? (?=\1\b)", re.I)
_TOKEN = re.compile(r"\d+(?:\.\d+)?(?:/\d+(?:\.\d+)?)?(?![a-z]\d)|[^\W_]+(?:'[a-z]+)?|[.,;:?!%]")

_IRREGULAR = {
    "felt": "feel", "fell": "fall", "lost": "lose", "slept": "sleep", "ate": "eat", "drank": "drink", "saw": "see",
    "seen": "see", "began": "start", "begin": "start", "feet": "foot", "teeth": "tooth", "children": "child",
    "kids": "child", "worse": "worsen", "broke": "break", "broken": "break", "gave": "give", "given": "give",
    "woke": "wake", "woken": "wake", "bitten": "bite", "stung": "sting", "spoke": "speak", "told": "tell",
}  # fmt: skip


def readable(text: str) -> str:
    """Prepare text for a model: remove fillers, stutters and emphasis, and write spoken numbers as digits."""
    text = " ".join(re.sub(r"(?<!\d)\*+|\*+(?!\d)", "", text.replace("’", "'")).split())
    text = re.sub(r" (?=n't\b|'(?:s|m|re|ve|ll|d)\b)", "", text)
    text = _STUTTER.sub("", with_digits(" ".join(_FILLERS.sub("", text).split())))
    return re.sub(r" +(?=[,.?!](?: |$))", "", " ".join(text.split())).lstrip(",. ")


def plain(text: str) -> str:
    """Prepare text for comparing words, with one term for each group of synonyms."""
    text = re.sub(
        r"(?<=\d)(?=(?:mg|mcg|ml|kg|g|cm|mm|yo|bpm|mmhg|units?|wks?|yrs?|hrs?|hrly|days?|weeks?|months?)\b)",
        " ",
        readable(text),
        flags=re.I,
    )
    text = re.sub(r"(?<=\d)-(?=[a-z]{3})", " ", text)
    text = re.sub(r"(?<=[a-z]{2})/(?=[a-z]{2})(?!(?:dl|kg|ml|min)\b)", " / ", text, flags=re.I)
    text = re.sub(r"(?i)\bq\.? ?(\d{1,2}) ?h(?:rs?|ours?)?\b\.?", r"every \1 hours", text)
    text = re.sub(r"(?i)\b(once|twice|\d times)[ -](?:daily|(?:per|every|each) day)\b", r"\1 a day", text)
    text = re.sub(r"(?i)\b(once|twice|\d times)[ -](?:weekly|(?:per|every|each) week)\b", r"\1 a week", text)
    text = re.sub(r"(?<=\d )L\b(?! (?:side|arm|leg|knee|hip|hand|foot|eye|ear|shoulder|ankle|wrist))", "liters", text)
    text = re.sub(r"(?<!\d )\bhr(?=:? \d{2,3}\b)", "heart rate", text)
    for rewrite in _rewrites():
        text = rewrite(text)
    return re.sub(r"n't\b", " not", text)


def tokens(plain_text: str) -> list[str]:
    """Split text into lower-case words, numbers and punctuation."""
    return [re.sub(r"'[a-z]+$", "", token) for token in _TOKEN.findall(plain_text.lower())]


@functools.lru_cache(maxsize=50_000)
def term(token: str) -> str | None:
    """Return a word's stem, or None if the word says nothing."""
    if token in EMPTY_WORDS or not token[0].isalnum():
        return None
    return stem_of(_IRREGULAR.get(token, token))


def terms(plain_text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(term, tokens(plain_text)))))


@functools.lru_cache(maxsize=20_000)
def terms_in(text: str) -> frozenset[str]:
    """Return the terms of a word or a short text that is asked about again and again."""
    return frozenset(terms(plain(text)))


def closest_segment(text: str, segments: Iterable[Segment]) -> Segment | None:
    """Return the first segment that shares most terms with the text, if any shares one."""
    shared = {own: len(terms_in(own.text) & terms_in(text)) for own in segments}
    return max(filter(shared.get, shared), key=shared.__getitem__, default=None)


@functools.cache
def _rewrites() -> list[Callable[[str], str]]:
    synonyms = yaml.safe_load(SYNONYMS.read_bytes())
    return [_rewrite(synonyms["capitals"], any_case=False), _rewrite(synonyms["words"], any_case=True)]


def _rewrite(entries: dict[str, str], *, any_case: bool) -> Callable[[str], str]:
    # A wording maps to itself too, or "chest xray" could be rewritten in part.
    table = {name: name for name in entries} if any_case else {}
    table |= {alias.strip(): name for name, aliases in entries.items() for alias in aliases.split(",")}
    spelled = "|".join(map(re.escape, sorted(table, key=len, reverse=True)))
    pattern = re.compile(rf"(?<![\w/])(?:{spelled})(?!\w)", re.I if any_case else re.NOFLAG)
    return lambda text: pattern.sub(lambda m: table.get(m.group().lower() if any_case else m.group(), m.group()), text)
