"""Takes out of a note's text what a reader does not see as its words, and moves no other character."""

import re
from collections.abc import Iterable

from markdown_it import MarkdownIt

from clinjudge.text.note.structure import Kind, Part
from clinjudge.text.thinking import thinking_spans

BREAK_IN_A_CELL = "\v"
_LINE_END = re.compile(r"\r\n|[\r\u2028\u2029\v\f\x85]")
_INVISIBLE = re.compile("[\u200b\u2060\ufeff\xa0\u2002-\u200a\u202f]")
_LEADER = re.compile(r"(?<=[^\W\d])\.{5,}+(?= ?\S)")  # as in "Stridor...... No"
_BLOCK_TAGS = "br|hr|p|div|li|ul|ol|h[1-6]|tr|table|section|article|blockquote|pre|body|html|details"
_INLINE_TAGS = "b|i|u|em|strong|span|font|a|small|mark|code|sub|ins|td|th|thead|tbody"
_TAG = re.compile(
    rf"""</?(?:({_BLOCK_TAGS})|{_INLINE_TAGS})(?:\s++[\w:-]++=(?:"[^"<>]*+"|'[^'<>]*+'|[^\s<>]++))*+\s*+/?>""", re.I
)
_OWN_TAG = re.compile(r"<(/?)([A-Za-z][\w-]{1,40})>")
_STRUCK = re.compile(r"~~[^~\s][^~\n]{0,500}+~~|<(del|s|strike)>[^<>]{1,500}+</\1>")
_MARKDOWN = re.compile(
    r"^[ \t]*+(?:```++|~~~++)(?:markdown|md|text|txt|plaintext|plain|json|html|xml|yaml)?(?=[ \t]*+$)"
    r"|^[ \t]*+(?:>(?![= ]{0,2}\d) ?)++"  # ">60" is a value, and no quotation
    r"|(?<=\])\(https?://[^\s()]++\)|<\|\w{1,30}\|>|</s>|<\?xml[^<>]*+>|<!--|-->$"
    r"|&nbsp;|\x1b\[[\d;]{0,12}m",
    re.M,
)
_FOLDED_THINKING = re.compile(
    r"(?is)\A\s*+<details[^<>]*+>\s*+<summary>\W*+(?:thought|thinking|reasoning|reasoned)\b.*?</details>"
)
_UNSEEN: tuple[tuple[re.Pattern[str], Kind], ...] = (
    (_FOLDED_THINKING, "thinking"),
    (_STRUCK, "struck out"),
    (_MARKDOWN, "markup"),
)
_ESCAPES = MarkdownIt("zero").enable(["escape", "entity"])
_WORD_CHARACTER = re.compile(r"[^\W_]")


def has_words(text: str, start: int = 0, end: int | None = None) -> bool:
    return _WORD_CHARACTER.search(text, start, len(text) if end is None else end) is not None


def visible(note: str) -> tuple[str, list[Part]]:
    """Return a text of the same length, with one kind of line ending and spaces for what is hidden, and those parts."""
    parts = [Part(*span, "thinking") for span in thinking_spans(note) if _is_thinking(note, *span)]
    text = _INVISIBLE.sub(" ", _LINE_END.sub(lambda end: "\n".rjust(len(end[0])), note))
    text = _LEADER.sub(lambda dots: ":".ljust(len(dots[0])), blanked(text, parts))
    for pattern, kind in _UNSEEN:
        found = [Part(*match.span(), kind) for match in pattern.finditer(text)]
        text, parts = blanked(text, found), parts + found
    return (_without_tags(text) if "<" in text else text), parts


def _is_thinking(note: str, start: int, end: int) -> bool:
    """Tell whether a marked span is a model's thinking.

    Below a note's first words, a mark that is never closed hides nothing, and <reasoning> may be the clinician's.
    """
    if not has_words(note[:start].strip().removeprefix("---").rpartition("\n---")[2]):
        return True
    is_closed = end < len(note) or re.search(r"(?i)think\w*[>\]▷]$", note[-12:]) is not None
    return is_closed and "think" in note[start : start + 16].lower()


def blanked(text: str, parts: Iterable[Part]) -> str:
    """Replace the parts, which must be in order, with spaces. Line breaks stay."""
    pieces, at = [], 0
    for start, end, _ in parts:
        pieces += [text[at:start], re.sub(r"[^\n]", " ", text[start:end])]
        at = end
    return "".join([*pieces, text[at:]])


def plain_words(text: str) -> str:
    r"""Put a text on one line, with `&lt;` and `\|` as the characters that they stand for."""
    if "&" in text or "\\" in text:
        text = "".join(token.content for token in _ESCAPES.parseInline(text)[0].children or ())
    return " ".join(text.split())


def _without_tags(text: str) -> str:
    closed = {tag[2] for tag in _OWN_TAG.finditer(text) if tag[1]} - {"script", "style"}

    def as_label(tag: re.Match[str]) -> str:
        """Read <plan>Rest.</plan> as "Plan: Rest.", since a model may be asked to put each section between tags."""
        if tag[2] not in closed:
            return tag[0]
        if tag[2] == "sup":
            return ("" if tag[1] else "^").rjust(len(tag[0]))
        return "\n".rjust(len(tag[0])) if tag[1] else f"\n{tag[2].replace('_', ' ').capitalize()}:"

    def line_without(line: str) -> str:
        gap = BREAK_IN_A_CELL if line.count("|") > 1 else "\n"
        return _TAG.sub(lambda tag: (gap if tag[1] else "").rjust(len(tag[0])), line)

    return _OWN_TAG.sub(as_label, "\n".join(map(line_without, text.split("\n"))))
