"""Reads a table's cells as claims, each with the names of its row and its column."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from typing import NamedTuple

from clinjudge.text.headings import known_section
from clinjudge.text.labels import LABEL, says_nothing
from clinjudge.text.note.marks import BOX
from clinjudge.text.note.markup import has_words, plain_words
from clinjudge.text.note.structure import Block, Part
from clinjudge.text.sentences import Span
from clinjudge.text.titles import DATE, names_a_column, names_a_field

_ONLY_HOLDS_VALUES = re.compile(
    r"(?i)(?:values?|results?|readings?|findings?|details?|descriptions?|notes?|comments?|information|entry|answer|"
    r"response|content|measurement|field|item|section|#|no\.)?"
)
_CONDITION_COLUMN = re.compile(r"(?i)\b(?:problem|diagnos|condition|allerg)")
_ANSWER = re.compile(r"(?i)yes|no|y|n|present|absent|positive|negative|denied|denies|normal|abnormal")
_LIST_NAME = re.compile(
    r"(?i)(?:pertinent )?(?:positive|negative)s?|present|absent|reports|denies|continue|start|stop|left|right"
)
_LISTS = ("Medications", "Allergies", "Past medical history", "Surgical history", "Family history", "Social history")
_GROUP_ROW = re.compile(
    r"(?i)(?:stop|discontinu|ceas|held|hold|new|start|continu|current|active|previous|chang|resolv).{0,40}"
)
_LONGEST_NAME_WORDS = 8


@dataclass(frozen=True, slots=True)
class Cell:
    span: Span
    row: str | None = None
    column: str | None = None
    plain: str | None = None
    """It is given where the cell is to be read as one, and not sentence by sentence."""
    meaning: str | None = None
    section: str | None = None
    group: str | None = None
    """This is the text of a row above it that only names a group, such as "Stopped"."""


class _Denials(NamedTuple):
    minus_denies: bool
    """If not, a minus stands for an empty cell."""
    cross_denies: bool
    """If not, a cross chooses its column."""


def read_table(text: str, table: Block) -> Iterator[Cell | Part]:
    words = [[plain_words(text[slice(*cell)]).strip("*_` ") for cell in row] for row in table.rows]
    has_header = _has_header(words, has_rule=table.has_rule)
    columns, body = (words[0], words[1:]) if has_header else ([], words)
    are_lists = has_header and _are_lists_side_by_side(columns)
    has_ticks = any(re.fullmatch("[✓✔✅]\ufe0f?", cell) for row in body for cell in row)
    named: set[int] = set()
    group, has_plus = None, any("+" in row for row in body)
    for spans, row in zip(table.rows[has_header:], body, strict=True):
        found: Iterable[Cell | Part | None]
        if are_lists:
            found = map(
                _cell, spans, row, repeat(None), [*columns, *[""] * len(row)], repeat(_Denials(False, has_ticks))
            )
        else:
            denials = _Denials(has_plus and not re.search(r"\d", " ".join(row[1:])), has_ticks)
            found = (
                _under_headers(spans, row, columns, denials) if has_header else _without_headers(spans, row, denials)
            )
        is_group_row = len(row) > 1 and _GROUP_ROW.fullmatch(row[0]) and not any(row[1:])
        group = row[0] if is_group_row else group
        yield from (
            replace(own, group=group) if isinstance(own, Cell) and not is_group_row else own for own in found if own
        )
        named.update(at for at, cell in enumerate(row) if has_words(cell) and not says_nothing(cell))
    has_row_names = not are_lists and not _has_values_only(body)
    for at, (span, name) in enumerate(zip(table.rows[0], columns, strict=False)):
        is_passed_on = at in named and not (at == 0 and has_row_names)
        is_generic = names_a_column(name) and not DATE.fullmatch(name)
        yield Part(*span, "table header") if is_passed_on or is_generic else Cell(span)


def _are_lists_side_by_side(columns: Sequence[str]) -> bool:
    """Tell whether each column is a list: under "Continue | Stop" a row's first cell does not name the others."""
    return all(_LIST_NAME.fullmatch(name) or known_section(name) in _LISTS for name in columns)


def _has_header(rows: Sequence[Sequence[str]], *, has_rule: bool) -> bool:
    """Tell whether the first row is a header. Markdown needs one, so a table without one has data there."""
    names = [cell for cell in rows[0] if has_words(cell)]
    if len(rows) == 1:
        return has_rule and all(names_a_column(name) and not DATE.fullmatch(name) for name in names)
    if _are_lists_side_by_side(rows[0]):
        return True
    if any(LABEL.match(name) for name in names) or _is_in_pairs(rows):
        return False
    generic = sum(map(names_a_column, names))
    if len(rows[0]) == 2 and names[1:] and DATE.fullmatch(names[1]) and re.search(r"(?i)date|dob|birth", names[0]):
        return False
    are_values = _has_values_only(rows[1:]) or (len(names) > 2 and _has_values_only([row[1:] for row in rows[1:]]))
    is_above_values = are_values and not any(name[:1].isdigit() for name in names)
    lacks_a_corner = not rows[0][0] and len(rows[0]) > 2
    is_ruled_off = has_rule and len(names) > 2 and names_a_column(names[0]) and (generic > 1 or len(rows) > 2)
    return 2 * generic > len(names) or not names or is_above_values or lacks_a_corner or is_ruled_off


def _has_values_only(rows: Sequence[Sequence[str]]) -> bool:
    """Tell whether each row opens with a value and not with its name, as under "Temp | Pulse"."""
    return all(row and re.match(r"[<>]?\d", row[0]) and not DATE.fullmatch(row[0]) for row in rows)


def _is_in_pairs(rows: Sequence[Sequence[str]]) -> bool:
    """Tell whether names and values alternate, as in "Name | Ann Lee | Age | 54"."""
    return all(
        len(row) in (4, 6) and all(map(names_a_field, row[::2])) and not all(map(names_a_field, row[1::2]))
        for row in rows
    ) and not all(map(names_a_column, rows[0][1::2]))


def _under_headers(
    spans: Sequence[Span], row: Sequence[str], columns: Sequence[str], denials: _Denials
) -> Iterator[Cell | Part]:
    columns = [*columns, *[""] * (len(row) - len(columns))]
    is_counted = len(row) > 1 and row[0].rstrip(".").isdigit() and columns[0].lower() in ("#", "no", "no.", "")
    first = int(is_counted)
    asked = next((n for n, own in enumerate(columns) if not _ANSWER.fullmatch(own)), 0)
    if 0 < asked < len(row):
        # The answers stand before their question.
        order = [asked, *(at for at in range(len(row)) if at != asked)]
        spans, row, columns = [spans[n] for n in order], [row[n] for n in order], [columns[n] for n in order]
    if is_counted:
        yield Part(*spans[0], "markup")
    is_named = has_words(row[first]) and not _has_values_only([row[first:]]) and not BOX.search(row[first])
    name = row[first].rstrip(":") if is_named else None
    unit = next((at for at, column in enumerate(columns[: len(row)]) if column.lower() in ("unit", "units")), None)
    numbers = [
        at for at, cell in enumerate(row) if unit and re.fullmatch(r"[<>≤≥]? ?[\d.,]++(?: ?[-–/] ?[\d.,]++)?", cell)
    ]
    said = False
    for at in range(first + is_named, len(row)):
        column = None if _ONLY_HOLDS_VALUES.fullmatch(columns[at]) else columns[at]
        if unit and numbers and (at == unit or at in numbers) and unit not in numbers:
            said = True
            with_unit = f"{row[at]} {row[unit]}".strip()
            yield Part(*spans[at], "table header") if at == unit else Cell(spans[at], name, column, with_unit)
        elif found := _cell(spans[at], row[at], name, column, denials):
            said |= isinstance(found, Cell) and not says_nothing(row[at])
            yield found
    if name:
        stands_alone = _CONDITION_COLUMN.search(columns[first]) or len(name.split()) > _LONGEST_NAME_WORDS
        is_unanswered = not said and any(BOX.search(cell) or _ANSWER.fullmatch(cell) for cell in (*row[1:], *columns))
        if is_unanswered and not stands_alone:
            yield Part(*spans[first], "empty box")
        elif names_a_field(name) or (said and not stands_alone):
            yield Part(*spans[first], "table header")
        else:
            yield Cell(spans[first], column=columns[first] if _CONDITION_COLUMN.search(columns[first]) else None)


def _without_headers(spans: Sequence[Span], row: Sequence[str], denials: _Denials) -> Iterator[Cell | Part]:
    filled = [(span, cell) for span, cell in zip(spans, row, strict=True) if cell]
    in_pairs, at = _is_in_pairs([row]), 0
    if len(filled) > 2 and not in_pairs and not any(LABEL.match(cell) or BOX.search(cell) for _, cell in filled):
        # A row about one thing, such as a drug with its dose and its times.
        yield Cell((filled[0][0][0], filled[-1][0][1]), plain=", ".join(cell for _, cell in filled))
        return
    while at < len(filled):
        span, cell = filled[at]
        label = LABEL.match(cell)
        is_name = not has_words(cell, label.end()) if label else in_pairs or (len(filled) == 2 and not BOX.search(cell))
        value = filled[at + 1] if is_name and len(cell.split()) <= _LONGEST_NAME_WORDS and filled[at + 1 :] else None
        found = value and _cell(*value, cell.rstrip(":*_"), None, denials)
        if found and (names_a_field(cell) or not says_nothing(filled[at + 1][1])):
            yield from (Part(*span, "table header"), found)
            at += 2
        else:
            yield Part(*span, "heading") if known_section(cell) else Cell(span)
            at += 1


def _cell(span: Span, words: str, row: str | None, column: str | None, denials: _Denials) -> Cell | Part | None:
    box = BOX.fullmatch(words)
    if box and box["empty"]:
        return Part(*span, "empty box")
    if box or (words in ("x", "X") and column):
        is_crossed = box and box["crossed"]
        if column and _ANSWER.fullmatch(column):
            if not (is_crossed and denials.cross_denies and column.lower() in ("present", "yes", "positive")):
                return Cell(span, row, meaning={"y": "yes", "n": "no"}.get(column.lower(), column.lower()))
            column = None
        return Cell(span, row, column, meaning="no" if is_crossed else "yes")
    if re.fullmatch(r"\+{1,3}", words) or (denials.minus_denies and words in ("-", "−", "–")):
        return Cell(span, row, column, meaning=f"positive ({words})" if "+" in words else "negative")
    if not has_words(words) and not BOX.search(words):
        return Cell(span, row, column, plain=words) if re.search("[↑↓+]", words) else None
    # A form may set a whole section in a cell, beside its heading.
    section = known_section(row) if row and not column else None
    return Cell(span, None if section else row, column, section=section)
