"""Reads RTF as it stands once its tracked changes are accepted."""

import re
from itertools import zip_longest

from striprtf.striprtf import remove_pict_groups, rtf_to_text

from clinjudge.core.errors import ClinjudgeError
from clinjudge.files.documents.grid_text import table_text
from clinjudge.files.documents.symbol_fonts import in_font
from clinjudge.files.limits import DOCUMENT_BYTES

# striprtf keeps the words alone. These characters, which no text holds, carry the structure through it.
_IN_TABLE, _CELL_END, _ROW_END, _NESTED, _MERGED_UP, _EDGE = map(chr, range(0xE000, 0xE006))
_TOKEN = re.compile(r"\\([a-z]{1,32})(-?\d{1,10})? ?|\\'[0-9a-f]{2}|\\.|[{}]", re.S)
_MARKS = {
    "intbl": _IN_TABLE,
    "cell": _CELL_END,
    "row": _ROW_END,
    "clvmrg": _MERGED_UP,
    "super": "^",
    "nestcell": "\t",
    "nestrow": "\\par ",
}
_UNSEEN = ("deleted", "strike", "striked", "v")
_OUTSIDE_THE_BODY = re.compile(r"(?:header|footer)[flr]?|footnote|shp|shptxt|pntext")
_FORM_FIELD = re.compile(
    r"\{\\field\b(?=((?:(?!\\field\b).){0,600}?FORM(?:CHECKBOX|DROPDOWN)(?:(?!\\field\b).){0,1200}))", re.S
)
_FONT = re.compile(
    r"\\f(\d+)\\f[^;{}]{0,80}+(?:\{[^{}]{0,80}\})*+(?:(?<=Symbol)|(?<=Wingdings)|Symbol|Wingdings)(?=[;{])"
)
_ROW = re.compile(f"[{_IN_TABLE}{_MERGED_UP}{_EDGE}][^{_ROW_END}]*+(?:{_ROW_END}|$)")
_CELL_EDGE = re.compile(f"({_MERGED_UP}?){_EDGE}(-?\\d+);")


def rtf_text(rtf: str, place: str) -> str:
    rtf = re.sub(r"(?<=\s)[0-9a-fA-F\s]{2000,}+", " ", remove_pict_groups(rtf))  # a picture, in hexadecimal
    if len(rtf) > DOCUMENT_BYTES // 4:
        raise ClinjudgeError(
            f"{place}: the RTF is over {DOCUMENT_BYTES >> 22} MiB without its pictures. Split it by visit."
        )
    try:
        text = rtf_to_text(_with_structure_marks(rtf))
    except (ValueError, LookupError, TypeError, OverflowError):
        raise ClinjudgeError(
            f"{place}: the RTF is damaged or cut off. Open it and save it again, or as .docx."
        ) from None
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "")
    text = re.sub(f"(?:{_ROW.pattern})++", lambda table: _table(table[0]), text)
    lines = ("  " * line.count(_NESTED) + line.replace(_NESTED, "") for line in text.split("\n"))
    return re.sub(f"[{_IN_TABLE}-{_EDGE}\xad]|\\^(?![-\\d])", "", "\n".join(lines)).strip()


def _with_structure_marks(rtf: str) -> str:
    """Drop the text that is deleted, struck out or hidden, and add the marks of tables and lists."""
    rtf = _FORM_FIELD.sub(_with_its_answer, rtf.replace("\\*\\shpinst", ""))
    fonts = {own[1]: "symbol" if own[0].endswith("Symbol") else "wingdings" for own in _FONT.finditer(rtf[:100_000])}
    pieces, at = [], 0
    groups: list[tuple[frozenset[str], str]] = [(frozenset(), "")]
    """Each open group has the controls that hide its text, and its font if that is a symbol font."""
    for token in _TOKEN.finditer(rtf):
        word, number, own, (unseen, font) = token[1] or "", token[2], token[0], groups[-1]
        pieces.append("" if unseen else in_font(rtf[at : token.start()], font))
        at = token.end()
        if own == "{":
            groups.append(groups[-1])
        elif own == "}":
            groups.pop()
            if len(groups) == 1:
                return "".join([*pieces, own])
        elif word in _UNSEEN:
            groups[-1] = unseen - {word} if number == "0" else unseen | {word}, font
        elif word in ("plain", "f"):
            groups[-1] = (unseen, fonts.get(number, "")) if word == "f" else (frozenset(), "")
        elif word in _MARKS:
            own = f"{{{_MARKS[word]}}}"
        elif word in ("ilvl", "cellx"):
            own = f"{{{_NESTED * min(int(number or 0), 9) if word == 'ilvl' else f'{_EDGE}{number or 0};'}}}"
        elif _OUTSIDE_THE_BODY.fullmatch(word) or (unseen and word != "par" and own != "\\*"):
            own = "{}"
        elif font and own.startswith("\\'"):
            own = in_font(chr(int(own[2:], 16)), font).strip("\\{}")
        pieces.append(own)
    raise ValueError


def _with_its_answer(field: re.Match[str]) -> str:
    """Write out a box's tick or a list's choice, which a form keeps as a number. 25 stands for the default."""
    given = (re.search(rf"\\{name}(?!25)(\d+)", field[1]) for name in ("ffres", "ffdefres"))
    if (found := next(filter(None, given), None)) is None and "\\ffres25" not in field[1]:
        return field[0]
    answers = re.findall(r"\\ffl ([^{}]*)", field[1]) if "FORMDROPDOWN" in field[1] else ["☐", "☒"]
    return f"{{ {''.join(answers[int(found[1]) if found else 0 :][:1])} }}{field[0]}"


def _table(text: str) -> str:
    """Write a table. Cells are placed by their right edges, since one that spans several columns is stored as one."""
    given = [
        (
            {int(edge): bool(merged) for merged, edge in _CELL_EDGE.findall(row)},
            re.sub(f"[{_IN_TABLE}{_ROW_END}]", "", _CELL_EDGE.sub("", row)).split(_CELL_END),
        )
        for row in _ROW.findall(text)
    ]
    columns = {edge: at for at, edge in enumerate(sorted({edge for edges, _ in given for edge in edges}))}
    is_aligned = len(columns) == max(len(edges) for edges, _ in given)
    rows: list[list[str | None]] = []
    for edges, cells in given:
        row: list[str | None] = []
        for cell, edge in zip_longest(cells if cells[-1].strip() else cells[:-1], edges if is_aligned else ()):
            above = rows[-1][len(row) : len(row) + 1] if rows and edges.get(edge) else []
            row += above or [cell or ""]
            row += [None] * (columns.get(edge, 0) + 1 - len(row))
        rows.append(row)
    return f"\n{table_text(rows)}\n\n"
