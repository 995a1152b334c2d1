"""The frame asks for the password, and leads from page to page."""

import hmac
import threading
import time

import streamlit as st

from clinjudge.app import launch, session, text
from clinjudge.app.pages import author, checklist, judge, rate, results, review

_PAGES = {
    "rate": ("Rate blind", rate.show),
    "review": ("Review the judge", review.show),
    "rubric": ("Write a rubric", author.show),
    "checklist": ("Edit a checklist", checklist.show),
    "judge": ("Choose a judge", judge.show),
    "results": ("Results", results.show),
}
_FOR_RATERS = ("rate", "review")
_ONE_GUESS_AT_A_TIME = threading.Lock()
_SECONDS_AFTER_A_WRONG_GUESS = 1


def show_app() -> None:
    st.set_page_config("clinjudge", layout="wide")
    st.html(text.STYLE)
    with session.explained():
        if not _is_logged_in(launch.current.password):
            return
        offered = [page for page in _PAGES if page in _FOR_RATERS or not launch.current.for_raters]
        if launch.current.run is None:
            offered = ["rubric", "judge"]
        with st.sidebar:
            titles = {page: _PAGES[page][0] for page in offered}
            title, show_page = _PAGES[session.choose(st.radio, "What would you like to do?", "page", titles)]
            st.caption("An evaluation tool, not a medical device. Its ready-made rubrics are not clinically validated.")
        st.subheader(title, anchor=False)
        show_page()


def _is_logged_in(password: str | None) -> bool:
    if password is None or st.session_state.get("let in"):
        return True
    with st.form("password", width=450):
        given = st.text_input("Password", type="password")
        if st.form_submit_button("Enter", type="primary"):
            with _ONE_GUESS_AT_A_TIME:
                if hmac.compare_digest(given.encode(errors="replace"), password.encode(errors="replace")):
                    st.session_state["let in"] = True
                    st.rerun()
                time.sleep(_SECONDS_AFTER_A_WRONG_GUESS)
            st.error("That is not the password.")
    return False
