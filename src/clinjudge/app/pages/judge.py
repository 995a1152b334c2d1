"""On this page a clinician chooses a judge, and tests it."""

import streamlit as st

from clinjudge.app import launch, session, text


def show() -> None:
    judges = launch.current.judges
    st.write("The judge is the model that answers your questions when you try a rubric.")
    name = session.choose(st.radio, "Judge", "judge", {n: text.label(session.judge_title(n)) for n in judges.names})
    session.show_destination(name)
    st.caption(
        "The built-in judge can tell what a note contains. Questions that take judgement need a larger one, which a "
        "colleague can add in the file clinjudge.toml."
    )
    if st.button("Test this judge", help="It is asked two questions about a fictional note."):
        with st.spinner("Asking the judge"):
            seconds = judges.test(name)
        text.show(f"It works: both answers were right, after {seconds:.1f} seconds.", "good")
