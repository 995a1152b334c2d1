"""The pages share the run, the rater, the judge, and the way through a queue."""

import functools
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import streamlit as st

from clinjudge.app import launch, text
from clinjudge.app.ratings.study import Study
from clinjudge.core.errors import ClinjudgeError, where_raised
from clinjudge.judge.options import EMBEDDED
from clinjudge.results.files import edition
from clinjudge.results.ratings import LONGEST_NAME
from clinjudge.text.phrases import capitalised


@contextmanager
def explained() -> Iterator[None]:
    """Show an error on the page. Streamlit would log its own message, which may quote patient text."""
    try:
        yield
    except ClinjudgeError as error:
        # The folder's name may give away a system's.
        text.show(str(error).replace(f"{launch.current.run}{os.sep}", ""), "bad")
    except Exception as error:
        text.show(
            f"clinjudge failed unexpectedly ({where_raised(error)}). What was saved is kept. Reload the page.", "bad"
        )


def study() -> Study:
    if (folder := launch.current.run) is None:
        raise ClinjudgeError("This page needs scored notes. Ask for the app to be started with a run's folder.")
    if (stamp := edition(folder)) is None:
        raise ClinjudgeError("The notes are being scored again. Reload the page in a moment.")
    # A click that was meant for the earlier notes must not land on the new ones.
    st.session_state["edition"] = stamp
    return _study(folder, stamp)


@st.cache_resource(max_entries=1, show_spinner="Opening the notes")
def _study(folder: Path, stamp: int) -> Study:
    return Study(folder)


def _remembered(name: str, choices: Sequence[str]) -> str:
    """Return the choice that the address holds, so that it outlives a reload, or else the first."""
    return chosen if (chosen := st.query_params.get(name)) and chosen in choices else choices[0]


def choose(widget: Callable[..., Any], title: str, name: str, choices: dict[str, str], **options: Any) -> str:
    """Offer a choice that the address keeps, and return its key. `choices` are titles by key."""
    keys = list(choices)
    if st.session_state.get(name) not in keys:
        st.session_state[name] = _remembered(name, keys)
    st.query_params[name] = chosen = widget(title, keys, format_func=choices.get, key=name, **options)
    return str(chosen)


def rater() -> str | None:
    """Return the rater's name, or None while the page asks for it."""
    if name := st.query_params.get("rater", "").strip():
        name = study().store.rater(name)
        with st.sidebar:
            text.show(f"You are {name}.")
            if st.button("Someone else"):
                del st.query_params["rater"]
                st.rerun()
        return name
    with st.form("who", width=450):
        name = st.text_input(
            "Your name", max_chars=LONGEST_NAME, help="Give the same one each time, to go on with your work."
        )
        if st.form_submit_button("Start", type="primary"):
            st.query_params["rater"] = study().store.rater(name)
            st.rerun()
    return None


def judge() -> str:
    return _remembered("judge", launch.current.judges.names)


def judge_title(name: str) -> str:
    return "The built-in judge" if name == EMBEDDED else name


def show_destination(name: str) -> None:
    found = launch.current.judges.destination(name)
    text.show(f"{judge_title(name)}: {found.sentence}", {False: "good", None: "doubt", True: "bad"}[found.leaves])


def move_through(key: str, done: Sequence[bool], noun: str) -> int:
    """Show the way back and on, and return the place. It starts at the first that is not done."""
    first_open = next((at for at, finished in enumerate(done) if not finished), None)
    at = st.session_state[key] = min(st.session_state.get(key, first_open or 0), len(done) - 1)

    def button(title: str, to: int | None, **options: Any) -> None:
        going = functools.partial(st.session_state.__setitem__, key, to)
        st.button(title, on_click=going, disabled=to is None or to == at or not 0 <= to < len(done), **options)

    with st.container(horizontal=True, vertical_alignment="center"):
        button("Back", at - 1)
        button("Next", at + 1, type="primary" if done[at] else "secondary")
        button("First unanswered", first_open)
        finished = " That is all of them. Thank you." * (first_open is None)
        st.text(f"{noun} {at + 1:,} of {len(done):,}. You have done {sum(done):,}.{finished}")
    return int(at)


def set_widget(key: str, value: str | None) -> None:
    """Set a widget only where it differs, or that would undo what is being typed or clicked meanwhile."""
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value


def ask(title: str, key: str, choices: Sequence[str], given: str | None, save: Callable[[str], None]) -> None:
    """Ask a question, and save its answer at the click. It shows what is stored, and never an unsaved answer."""
    key = f"{key} {st.session_state['edition']}"
    set_widget(key, given)

    def saved() -> None:
        with explained():
            save(st.session_state[key])

    def shown(choice: str) -> str:
        return text.label(capitalised(choice))

    in_a_row = max(map(len, choices)) < 20
    st.radio(text.label(title), choices, None, shown, key, on_change=saved, horizontal=in_a_row)
