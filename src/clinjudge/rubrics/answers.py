"""Read the words and lists that people write in a rubric's or a checklist's cells. Errors say what to write."""

import difflib
import math
import re
from collections.abc import Iterable, Mapping
from typing import Literal, TypeVar

from clinjudge.core.questions import NOT_APPLICABLE, Importance

Expected = Literal["yes", "no"]
T = TypeVar("T")

_EXPECTED: dict[str, Expected] = {
    **dict.fromkeys(("yes", "y", "true", "1", "present", "✓", "✔", "是"), "yes"),
    **dict.fromkeys(("no", "n", "false", "0", "absent", "✗", "✘", "否"), "no"),
}
_IMPORTANCE: dict[str, Importance] = {
    **dict.fromkeys(("critical", "c", "crit", "essential", "must", "must have", "high"), "critical"),
    **dict.fromkeys(("important", "non critical", "noncritical", "not critical", "nc", "n c"), "important"),
    **dict.fromkeys(("should", "should have", "medium"), "important"),
    **dict.fromkeys(("optional", "o", "irrelevant", "low", "nice to have"), "optional"),
}
_NUMBER = r"[+\-−–]?(?:\d{1,9}(?:[.,]\d{1,20})?|\.\d{1,20})(?:[eE][+-]?\d{1,3})?"
_OPTION = re.compile(rf"(.+?) ?(?:[=:] ?({_NUMBER})|\(({_NUMBER})\))")
_VALUE_FIRST = re.compile(rf"({_NUMBER}) ?[=:] ?(.+)")
_RANGE = re.compile(r"(\d{1,3}) ?(?:-|–|to|\.\.) ?(\d{1,3})")
_ANCHOR = re.compile(r"(\d{1,3})(?:(?: ?[=:]|[.)] | [-–] | (?=[^\W\d]))(.*))?")


def tidy(text: object) -> str:
    return " ".join(str(text).replace("\u200b", "").replace("\ufeff", "").split())


def did_you_mean(word: str, known: Iterable[str]) -> str:
    alike = closest(word, known)
    return f". Did you mean '{alike}'?" if alike else ""


def full_stop(cause: str) -> str:
    """End an error's cause with a full stop, unless it ends with a question."""
    return cause if cause.endswith("?") else f"{cause}."


def closest(word: str, known: Iterable[str], cutoff: float = 0.65) -> str | None:
    by_key = {name.casefold(): name for name in known}
    return next((by_key[key] for key in difflib.get_close_matches(word.casefold()[:80], by_key, 1, cutoff)), None)


def read_word(word: object, meanings: Mapping[str, T], complaint: str) -> T:
    key = tidy(re.sub(r"[-/_]", " ", str(word))).rstrip(".").casefold()
    if key not in meanings:
        raise ValueError(complaint + did_you_mean(key, (name for name in meanings if len(name) > 1)))
    return meanings[key]


def read_expected(word: object) -> Expected:
    return read_word(word, _EXPECTED | {"": "yes"}, "'expected' must be yes or no, or blank for yes")


def read_importance(word: object) -> Importance:
    complaint = "'importance' must be critical, important or optional, or blank for important"
    return read_word(word, _IMPORTANCE | {"": "important"}, complaint)


def means_not_applicable(word: object) -> bool:
    return tidy(word).casefold().rstrip(".") in (NOT_APPLICABLE, "n/a", "na", "does not apply")


def read_number(value: object) -> float:
    text = tidy(value)
    number = float(re.sub("[−–]", "-", text).replace(",", ".")) if re.fullmatch(_NUMBER, text) else math.nan
    if not math.isfinite(number):
        raise ValueError("this must be a number, such as 2, 0.5 or -3")
    return number


def number_text(number: float) -> str:
    return str(int(number)) if float(number).is_integer() else repr(number)


def verdict_word(verdict: str | float) -> str:
    return verdict if isinstance(verdict, str) else number_text(verdict)


def read_words(value: object) -> list[str]:
    """Read words from a list, or from a cell with commas, semicolons or a word on each line."""
    cells = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(cell, str) for cell in cells):
        raise ValueError("give words, with commas between them")
    words = (tidy(word) for cell in cells for word in re.split(r"[,;\n，；]", str(cell)))
    return list(dict.fromkeys(filter(None, words)))


def read_options(value: object) -> dict[str, float]:
    pairs = list(value.items()) if isinstance(value, Mapping) else [_option(line) for line in _entries(value)]
    options = {tidy(label): read_number(worth) for label, worth in pairs}
    if len({label.casefold() for label in options}) < len(pairs):
        raise ValueError("an option is given twice. Delete one")
    return options


def read_scale(value: object) -> dict[int, str]:
    """Return each described number's meaning. The ends are there even without one."""
    entries = [f"{n}={meaning}" for n, meaning in value.items()] if isinstance(value, Mapping) else _entries(value)
    anchors: dict[int, str] = {}
    for entry in map(tidy, entries):
        if ends := _RANGE.fullmatch(entry):
            anchors = dict.fromkeys(map(int, ends.groups()), "") | anchors
        elif re.match(r"\d{4}-\d\d-\d\d", entry):
            raise ValueError("the spreadsheet has turned this into a date. Write '1 to 5', or describe each number")
        elif not (anchor := _ANCHOR.fullmatch(entry)):
            raise ValueError(
                "describe whole numbers, each on a line of its own, as in '1 = unusable' and '5 = flawless'"
            )
        elif anchors.get(int(anchor[1])):
            raise ValueError(f"{anchor[1]} is described twice. Delete one")
        else:
            anchors[int(anchor[1])] = tidy(anchor[2] or "")
    return dict(sorted(anchors.items()))


def looks_like_a_scale(value: object) -> bool:
    entries = [tidy(entry) for entry in (value if isinstance(value, Mapping) else _entries(value))]
    return all(re.match(r"\d+(?![\d.,]*[.,]\d)", entry) and not _OPTION.fullmatch(entry) for entry in entries)


def _entries(value: object) -> list[str]:
    if isinstance(value, list | tuple):
        return [", ".join(f"{k} = {v}" for k, v in e.items()) if isinstance(e, Mapping) else str(e) for e in value]
    text = str(value).strip()
    separator = next((s for s in ("\n", ";", r"\|") if re.search(s, text)), r"(?<=[\d)]), |, (?=\d+ ?[=:])")
    entries = (entry for line in re.split(separator, text) for entry in side_by_side(line))
    return [entry for entry in entries if entry.strip()]


def side_by_side(line: str) -> list[str]:
    """Split a line that holds several answers, which it does if each has its number."""
    parts = [part for part in line.split(";") if part.strip()]
    return parts if all(re.search(rf"= ?{_NUMBER}\s*$|^\s*\d+ ?=", part) for part in parts) else [line]


def _option(line: str) -> tuple[str, str]:
    if found := _OPTION.fullmatch(tidy(line)):
        return found[1], found[2] or found[3]
    if found := _VALUE_FIRST.fullmatch(tidy(line)):
        return found[2], found[1]
    raise ValueError("give each option a value, on a line of its own, as in 'Complete = 1' and 'Absent = 0'")
