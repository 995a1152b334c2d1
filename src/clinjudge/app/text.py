"""Users' text reaches the page only through here. Streamlit reads Markdown in nearly every other place."""

import re
from collections.abc import Iterable, Sequence
from html import escape

import streamlit as st

_Spans = Iterable[tuple[int, int]]

STYLE = """<style>
.stMainBlockContainer { padding: 2.5rem 2rem 4rem; max-width: 100rem; }
.stRadio [role=radiogroup] { gap: .2rem 1.1rem; }
.plain { white-space: pre-wrap; overflow-wrap: anywhere; }
.plain.claim { font-size: 1.15rem; font-weight: 600; }
.plain.remark { font-size: .9rem; opacity: .8; }
.plain.box { max-height: 50vh; overflow-y: auto; padding: .6rem .8rem; border: 1px solid #8886; border-radius: .4rem; }
.plain.good, .plain.doubt, .plain.bad { padding: .4rem .7rem; border-left: .3rem solid; border-radius: .2rem; }
.plain.good { border-color: #1a7f37; background: #1a7f3718; }
.plain.doubt { border-color: #b7791f; background: #b7791f20; }
.plain.bad { border-color: #c53030; background: #c5303018; }
.plain mark { background: #ffe58a; color: #111; text-decoration: underline; }
.plain i { opacity: .7; }
table.words { border-collapse: collapse; }
table.words :is(th, td) { padding: .3rem 1.5rem .3rem 0; text-align: left; border-bottom: 1px solid #8884; }
</style>"""


def show(text: str, kind: str = "", marks: _Spans = (), faint: _Spans = ()) -> None:
    """Show plain text. `marks` are the spans to highlight, and `faint` those to set back."""
    pieces, at, marks = [], 0, list(marks)
    apart = (span for span in faint if not any(start < span[1] and end > span[0] for start, end in marks))
    for (start, end), tag in sorted([*((span, "mark") for span in marks), *((span, "i") for span in apart)]):
        start = max(start, at)
        pieces += [_html(text[at:start]), f"<{tag}>{_html(text[start:end])}</{tag}>"]
        at = max(end, start)
    focusable = ' tabindex="0"' * (kind == "box")
    st.html(f'<div class="plain {kind}"{focusable}>{"".join(pieces)}{_html(text[at:])}</div>')


def pane(title: str, text: str, marks: _Spans = (), faint: _Spans = ()) -> None:
    st.markdown(f"**{title}**")
    show(text or "(empty)", "box", marks if text else (), faint)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    def line(tag: str, cells: Sequence[object]) -> str:
        return f"<tr>{''.join(f'<{tag}>{_html(str(cell))}</{tag}>' for cell in cells)}</tr>"

    st.html(f'<table class="words">{line("th", header)}{"".join(line("td", row) for row in rows)}</table>')


def label(text: str) -> str:
    """Escape a widget's label, which is always Markdown. The joiner keeps addresses and :codes: from being found."""
    escaped = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", " ".join(text.split()))
    return re.sub(r"\\[:.@]", "\u2060\\g<0>\u2060", escaped)


def _html(text: str) -> str:
    return escape(text).replace("\n", "<br>")
