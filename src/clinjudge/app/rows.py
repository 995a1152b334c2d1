"""This table's rows are edited in place. It is made of plain fields, so that advice can stand beside each row."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import streamlit as st

from clinjudge.app import session

T = TypeVar("T")
Row = dict[str, Any]
IMPORTANCES = ("important", "critical", "optional")
"""The default comes first."""
_ROWS_ON_A_PAGE = 20
_MOST_DRAFTS = 500


@st.cache_resource
def _drafts() -> dict[tuple[str, str], Any]:
    return {}


def kept(name: str, make: Callable[[], T], *, anew: bool = False) -> T:
    """Return work that is not saved yet, or make it. The address names it, so that it outlives a reload."""
    drafts, key = _drafts(), (st.query_params.setdefault("draft", secrets.token_urlsafe(12)), name)
    draft: T = make() if anew or key not in drafts else drafts.pop(key)
    drafts[key] = draft
    if len(drafts) > _MOST_DRAFTS:
        del drafts[next(iter(drafts))]
    return draft


def field(widget: Callable[..., Any], row: Row, name: str, title: str, *choices: Sequence[str], **options: Any) -> None:
    """The row changes before the page is drawn again, so that all of the page shows the change."""
    key = f"{_tag(row)} {name}"
    value = str(row.get(name) or (choices[0][0] if choices else ""))
    session.set_widget(key, value)
    # A word from an uploaded file that is not among the choices stays, and is shown as an error.
    offered = [list(dict.fromkeys([*own, value])) for own in choices]
    widget(title, *offered, key=key, on_change=lambda: row.update({name: st.session_state[key]}), **options)


def cell(widget: Callable[..., Any], row: Row, name: str, title: str, *choices: Sequence[str], **options: Any) -> None:
    field(widget, row, name, title, *choices, label_visibility="collapsed", **options)


def editable(rows: list[Row], columns: dict[str, float], name: str) -> Iterator[tuple[int, Row, Sequence[Any]]]:
    """Give each row with its index and the places for its cells. `columns` are widths by title."""
    starts = {
        str(at): f"{at + 1} to {min(at + _ROWS_ON_A_PAGE, len(rows))}" for at in range(0, len(rows), _ROWS_ON_A_PAGE)
    }
    start = int(session.choose(st.selectbox, "Rows", name, starts, width=200)) if len(starts) > 1 else 0
    widths = [0.35, *columns.values(), 0.9]
    for place, title in zip(st.columns(widths)[1:], columns, strict=False):
        place.markdown(f"**{title}**")
    for at, row in list(enumerate(rows))[start : start + _ROWS_ON_A_PAGE]:
        number, *places, last = st.columns(widths)
        number.text(at + 1)
        last.button("Delete", key=f"{_tag(row)} delete", on_click=_delete, args=(rows, row), type="tertiary")
        yield at, row, places

    def add() -> None:
        st.session_state[name] = str(len(rows) - len(rows) % _ROWS_ON_A_PAGE)
        rows.append({})

    st.button("Add a row", on_click=add)


def cells_of(rows: Sequence[Row]) -> list[Row]:
    return [{name: value for name, value in row.items() if name != "tag"} for row in rows]


def _tag(row: Row) -> str:
    return str(row.setdefault("tag", secrets.token_hex(6)))


def _delete(rows: list[Row], row: Row) -> None:
    rows[:] = [other for other in rows if other is not row]
