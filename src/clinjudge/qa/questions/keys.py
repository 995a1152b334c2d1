"""Read answer keys, which come as letters, as an option's words, or as numbers that count from 0 or from 1."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from rapidfuzz import fuzz

from clinjudge.core.errors import ClinjudgeError, raise_problems
from clinjudge.files.columns import Row
from clinjudge.qa.questions.problems import LETTERS

KEY_HEADERS = {
    "answer_idx": ("answer_idx", "answer_letter", "answerKey", "correct_option"),
    "answer": ("answer", "correct", "gold", "target", "label"),
    "correct_answer": ("correct_answer",),
    "key": ("key",),
    "answer_index": ("answer_index", "cop", "correct_index"),
}
LETTER, TEXT = "letter", "text"
NUMBER_BASES = ("0", "1", TEXT)
_LETTER = re.compile(r"(?:option )?\(?([a-j])(?:\)?|[.:)、] ?(.*))")
_SECOND_LETTER = re.compile(r"(?:and|or|,)? ?\(?[a-j]\W*")
_LEAST_LIKENESS = 60
_NUMBER = re.compile(r"-?\d{1,9}(?:\.0+)?")
MEANINGS = {"0": "count from 0", "1": "count from 1", TEXT: "be the options' own words"}

Keyed = tuple[Row, Sequence[str]]
"""This pairs a row with its options."""


class Keys(NamedTuple):
    base: str
    """This says how the column was read, as `--key-base` names it."""
    first: Sequence[int]
    second: Sequence[int | None]
    """This is what another key column says, where the two differ."""


def read_keys(rows: Sequence[Keyed], base: str | None, *, strict: bool) -> Keys:
    """Read every row's key. With `strict`, two key columns must agree."""
    columns = [column for column in KEY_HEADERS if any(row.name(column) for row, _ in rows)]
    if not columns:
        names = ", ".join(name for names in KEY_HEADERS.values() for name in names)
        raise ClinjudgeError(f"{rows[0][0].place}: there is no key. Fill in a column named one of: {names}.")
    worded = [c for c in columns if not all(_NUMBER.fullmatch(row.name(c) or "0") for row, _ in rows)]
    column = (worded or columns)[0]
    raise_problems(
        [f"{row.cell_place(column)}: the key is blank. Fill it in." for row, _ in rows if not row.name(column)]
    )
    if not worded:
        read_as, keys = _numbered(rows, column, base)
    else:
        read_as = base if base in (LETTER, TEXT) else _letters_or_words(rows, column)
        named = [_worded(row.name(column), options, as_text=read_as == TEXT) for row, options in rows]
        if errors := [_no_option(*keyed, column) for keyed, key in zip(rows, named, strict=True) if key is None]:
            raise_problems([*_shift_of_words(rows, column, named), *errors])
        keys = [key for key in named if key is not None]
    for other in (other for other in columns if other != column):
        if at_odds := _first_at_odds(rows, keys, other, is_worded=other in worded):
            if strict:
                raise ClinjudgeError(
                    f"{at_odds.place}: '{column}' and '{other}' name different options. Correct one. "
                    "'clinjudge qa audit' lists all such rows."
                )
            if other in worded:
                return Keys(read_as, keys, [_worded(row.name(other), options, as_text=False) for row, options in rows])
            return Keys(read_as, keys, _numbered(rows, other, base)[1])
    return Keys(read_as, keys, [None] * len(keys))


def by_letter(text: str, options: Sequence[str]) -> int | None:
    """Return the option that a lone letter labels."""
    letter = _LETTER.fullmatch(_plain(text))
    at = LETTERS.index(letter[1].upper()) if letter and not letter[2] else len(options)
    return at if at < len(options) else None


def readings_shown(cells: Iterable[tuple[str, Sequence[str]]]) -> set[str]:
    """Return LETTER if some cells can only be a letter, and TEXT if some can only be an option's words."""
    named = ((by_letter(*cell), by_words(*cell)) for cell in cells)
    return {TEXT if label is None else LETTER for label, words in named if (label is None) != (words is None)}


def _letters_or_words(rows: Sequence[Keyed], column: str) -> str:
    """Among blood groups, "B" labels one option and spells another. The other rows show which is meant."""
    cells = [(row.name(column), options) for row, options in rows]
    shown = readings_shown(cells) or ({LETTER} if column == "answer_idx" else set())
    if len(shown) == 1:
        return shown.pop()
    for (row, _), cell in zip(rows, cells, strict=True):
        label, words = by_letter(*cell), by_words(*cell)
        if label is not None and words is not None and label != words:
            raise ClinjudgeError(
                f"{row.cell_place(column)}: the key is ambiguous. It is the letter of option {LETTERS[label]} and the "
                f"text of option {LETTERS[words]}. Say which with --key-base letter or --key-base text."
            )
    return LETTER


def _shift_of_words(rows: Sequence[Keyed], column: str, named: Sequence[int | None]) -> Iterator[str]:
    lost = [at for at, key in enumerate(named) if key is None]
    for step, side in ((1, "above"), (-1, "below")):
        fitting = sum(
            by_words(rows[at][0].name(column), rows[at - step][1]) is not None
            for at in lost
            if 0 <= at - step < len(rows)
        )
        if fitting > max(len(lost) // 2, 2):
            place = rows[lost[0]][0].cell_place(column)
            yield f"{place}: the keys are shifted from here, and fit the row {side}. Move them."


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def by_words(text: str, options: Sequence[str]) -> int | None:
    with suppress(ValueError):
        return options.index(text)  # options can differ in case alone
    wanted = _plain(text).rstrip(".")
    return next((at for at, option in enumerate(options) if _plain(option).rstrip(".") == wanted), None)


def _worded(text: str, options: Sequence[str], *, as_text: bool) -> int | None:
    """`as_text` decides only where both readings fit. "C. difficile" is always an option's words."""
    letter, spelt = _LETTER.fullmatch(_plain(text)), by_words(text, options)
    at = LETTERS.index(letter[1].upper()) if letter else len(options)
    if at >= len(options) or (spelt is not None and (as_text or (letter and letter[2]))):
        return spelt
    if not (letter and letter[2]):
        return at
    # What follows the letter must be that option's words, and no second letter.
    alike = [fuzz.WRatio(letter[2], _plain(option)) for option in options]
    has_second_letter = _SECOND_LETTER.fullmatch(letter[2].replace(_plain(options[at]), "-"))
    return at if alike[at] >= max(*alike, _LEAST_LIKENESS) and not has_second_letter else None


def _no_option(row: Row, options: Sequence[str], column: str) -> str:
    return (
        f"{row.cell_place(column)}: the key names no single option. Give one letter from A to "
        f"{LETTERS[len(options) - 1]}, or one option's words."
    )


def _first_at_odds(rows: Sequence[Keyed], keys: Sequence[int], column: str, *, is_worded: bool) -> Row | None:
    """A second column agrees if it does under any one reading."""
    filled = [(row, options, key) for (row, options), key in zip(rows, keys, strict=True) if row.name(column)]

    def differs(row: Row, options: Sequence[str], key: int, reading: str) -> bool:
        if not is_worded and reading != TEXT:
            return float(row.name(column)) - int(reading) != key
        named = {_worded(row.name(column), options, as_text=as_text) for as_text in (True, False)}
        texts = {_plain(options[at]) for at in named if at is not None}
        return _plain(options[key]) not in texts and bool(texts or not is_worded)

    readings = [TEXT] if is_worded else NUMBER_BASES
    fewest = min(([each[0] for each in filled if differs(*each, reading)] for reading in readings), key=len)
    return next(iter(fewest), None)


def by_number(text: str, options: Sequence[str], base: str) -> int | None:
    if base == TEXT:
        same = (at for at, option in enumerate(options) if _NUMBER.fullmatch(option) and float(option) == float(text))
        return next(same, None) if (spelt := by_words(text, options)) is None else spelt
    return at if 0 <= (at := int(float(text)) - int(base)) < len(options) else None


def _numbered(rows: Sequence[Keyed], column: str, base: str | None) -> tuple[str, list[int]]:
    readings = {
        name: [by_number(row.name(column), options, name) for row, options in rows]
        for name in ([base] if base in NUMBER_BASES else NUMBER_BASES)
    }
    fitting = {name: [k for k in keys if k is not None] for name, keys in readings.items() if None not in keys}
    if not fitting:
        closest = min(readings.values(), key=lambda keys: keys.count(None))
        raise ClinjudgeError(
            f"{rows[closest.index(None)][0].cell_place(column)}: this key names no option, where the others do. "
            "Correct it, or give the keys as letters. A test set may be published without its keys."
        )
    if len(set(map(tuple, fitting.values()))) > 1:
        raise ClinjudgeError(
            f"{rows[0][0].cell_place(column)}: the keys are ambiguous. They could "
            f"{' or '.join(MEANINGS[name] for name in fitting)}. "
            f"Say which with {' or '.join(f'--key-base {name}' for name in fitting)}."
        )
    return next(iter(fitting.items()))
