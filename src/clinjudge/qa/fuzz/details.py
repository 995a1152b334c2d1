"""These texts are added to questions: irrelevant details from a library, and neutral text for controls."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources
from itertools import chain, zip_longest
from pathlib import Path

from clinjudge.core.errors import raise_problems
from clinjudge.files.columns import Columns, Row
from clinjudge.files.tables import read_table
from clinjudge.qa.fuzz.additions import MOST_ADDED_WORDS
from clinjudge.text.words import has_word, words_of

DETAILS_FILE = "details.csv"
_UNDER_AGE = re.compile(r"(?i)\b(?:\d|1[0-7])[- ]?(?:years?|yrs?|y/?o)(?:[- ]old|(?<=o))\b")
_COLUMNS = Columns({"kind": ("kind",), "text": ("text", "detail"), "unless": ("unless",)}, ["kind", "text"])
_THINGS = "visit encounter consultation appointment paperwork booking entry form registration".split()
_DONE = "recorded logged filed registered documented archived indexed noted entered saved copied listed".split()
_TAILS = (
    "today|routinely|electronically|accordingly|as usual|on paper|in writing|by staff|at the desk|on a card|"
    "in the system|by the clerk|in the usual way|under its own number|on the office computer|with the other records|"
    "along with all the others|according to the office routine"
).split("|")
_LONGEST_SENTENCE = 18


@dataclass(frozen=True)
class Detail:
    kind: str
    text: str
    unless: tuple[str, ...]
    """It could clash with a question that has one of these words."""


def read_details(path: Path | None) -> list[Detail]:
    with resources.as_file(resources.files("clinjudge.prompts") / "fuzz" / DETAILS_FILE) as builtin:
        rows = read_table(path or builtin, _COLUMNS)
    raise_problems([problem for row in rows if (problem := _problem(row))])
    return list(dict.fromkeys(map(_detail, rows)))


def drawn(details: Sequence[Detail], question: str, seed: object) -> list[Detail]:
    """Return the details that fit the question, in an order in which the kinds take turns."""
    question += " child" * bool(_UNDER_AGE.search(question))
    generator, by_kind = random.Random(str(seed)), dict[str, list[Detail]]()
    for detail in generator.sample(details, len(details)):
        by_kind.setdefault(detail.kind, []).extend([detail] * (not has_word(question, detail.unless)))
    turns = zip_longest(*generator.sample(list(by_kind.values()), len(by_kind)))
    return list(filter(None, chain.from_iterable(turns)))


def _problem(row: Row) -> str | None:
    if not (row.name("kind") and words_of(row.text("text"))):
        return f"{row.place}: its kind or its text is blank. Fill in both, or delete the row."
    if len(words_of(row.text("text"))) > MOST_ADDED_WORDS:
        return f"{row.cell_place('text')}: it has over {MOST_ADDED_WORDS} words. Shorten it."
    return None


def _detail(row: Row) -> Detail:
    text = " ".join(row.text("text").split())
    unless = tuple(word.strip() for word in re.split(r"[,;\n]", row.text("unless")) if words_of(word))
    return Detail(row.name("kind").casefold(), text if text.endswith((".", "!", "。")) else f"{text}.", unless)


def neutral_text(words: int, seed: object) -> str:
    generator = random.Random(str(seed))
    count = -(-words // _LONGEST_SENTENCE)
    return " ".join(_sentence((words + n) // count, generator) for n in range(count))


def _sentence(words: int, generator: random.Random) -> str:
    opening, thing, verb, done = map(generator.choice, (("the", "this"), _THINGS, ("is", "was"), _DONE))
    parts = {1: [done], 2: [thing, done], 3: [thing, verb, done]}.get(words, [opening, thing, verb, done])
    while left := words - sum(map(_length, parts)):
        fitting = [tail for tail in _TAILS if _length(tail) <= left and tail not in parts]
        parts.append(generator.choice([tail for tail in fitting if _length(tail) > 1] or fitting))
    return f"{' '.join(parts).capitalize()}."


def _length(phrase: str) -> int:
    return phrase.count(" ") + 1
