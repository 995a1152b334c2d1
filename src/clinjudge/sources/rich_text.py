"""Reads RTF as it stands once its tracked changes are accepted."""

import re

from striprtf.striprtf import remove_pict_groups, rtf_to_text

from clinjudge.errors import ClinjudgeError
from clinjudge.files.limits import DOCUMENT_BYTES
from clinjudge.sources.grid_text import table_text

# striprtf keeps the words alone. These characters, which no text holds, carry the structure through it.
_IN_TABLE, _CELL_END, _ROW_END, _NESTED = map(chr, range(0xE000, 0xE004))
_TOKEN = re.compile(r"\\([a-z]{1,32})(-?\d{1,10})? ?|\\.|[{}]", re.S)
_MARKS = {"intbl": _IN_TABLE, "cell": _CELL_END, "row": _ROW_END, "super": "^", "nestcell": "\t", "nestrow": "\\par "}
_UNSEEN = ("deleted", "strike", "striked", "v")
_OUTSIDE_THE_BODY = re.compile(r"(?:header|footer)[flr]?|footnote|shptxt|pntext")
_ROW = re.compile(f"{_IN_TABLE}([^{_ROW_END}]*+)(?:{_ROW_END}\\s*+|$)")


def rtf_text(rtf: str, place: str) -> str:
    rtf = re.sub(r"(?<=\s)[0-9a-fA-F\s]{2000,}+", " ", remove_pict_groups(rtf))  # a picture, in hexadecimal
    if len(rtf) > DOCUMENT_BYTES // 4:
        raise ClinjudgeError(
            f"{place}: the RTF is over {DOCUMENT_BYTES >> 22} MiB without its pictures. Split it by visit."
        )
    try:
        text = rtf_to_text(_marked(rtf))
    except (ValueError, LookupError, TypeError, OverflowError):
        raise ClinjudgeError(
            f"{place}: the RTF is damaged or cut off. Open it and save it again, or as .docx."
        ) from None
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "")
    text = re.sub(f"(?:{_ROW.pattern})++", lambda table: _table(table[0]), text)
    lines = ("  " * line.count(_NESTED) + line.replace(_NESTED, "") for line in text.split("\n"))
    return re.sub(f"[{_IN_TABLE}-{_ROW_END}\xad]|\\^(?![-\\d])", "", "\n".join(lines)).strip()


def _marked(rtf: str) -> str:
    """Without the text that is deleted, struck out or hidden, and with the marks of tables and lists."""
    pieces, at = [], 0
    unseen: list[frozenset[str]] = [frozenset()]
    """What hides the text, in each group that is open."""
    for token in _TOKEN.finditer(rtf):
        word, number = token[1] or "", token[2]
        pieces.append("" if unseen[-1] else rtf[at : token.start()])
        at, own = token.end(), token[0]
        if own == "{":
            unseen.append(unseen[-1])
        elif own == "}":
            unseen.pop()
            if len(unseen) == 1:
                return "".join([*pieces, own])
        elif word in _UNSEEN:
            unseen[-1] = unseen[-1] - {word} if number == "0" else unseen[-1] | {word}
        elif word == "plain":
            unseen[-1] = frozenset()
        elif word in _MARKS or word == "ilvl":
            own = "{" + (_MARKS.get(word) or _NESTED * min(int(number or 0), 9)) + "}"
        elif _OUTSIDE_THE_BODY.fullmatch(word) or (unseen[-1] and word != "par" and own != "\\*"):
            own = "{}"
        pieces.append(own)
    raise ValueError


def _table(text: str) -> str:
    rows = [row.replace(_IN_TABLE, "").split(_CELL_END) for row in _ROW.findall(text)]
    return f"\n{table_text([row if row[-1].strip() else row[:-1] for row in rows])}\n\n"
