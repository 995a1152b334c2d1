"""The embedded judge's drafted checklist and its severity."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import clinjudge
from clinjudge.judge.embedded.omissions import quoted, spoken_words
from clinjudge.judge.embedded.triage import Triage
from clinjudge.text.segment import Segment
from tests.samples import figures, lines, visit

SAID = """Doctor: Good morning. Did you watch the match last night?
Patient: I did, what a finish. My grandson and I stayed up for it.
Patient: My shin has been red and hot for two days.
Doctor: This is cellulitis, an infection of the skin.
Doctor: I'll prescribe amoxicillin for it.
Patient: I'm allergic to penicillin.
Doctor: Thanks for telling me. Scrap that. I'll give you doxycycline 100 milligrams twice a day.
Doctor: If you get a fever, go to the emergency department."""
WHOLE = [
    "Shin red and hot for 2 days.",
    "Allergic to penicillin.",
    "Cellulitis.",
    "Doxycycline 100 mg twice daily.",
    "Go to the emergency department if fever develops.",
]


def scored(notes, **options):
    return clinjudge.score(
        [visit(system=name, transcript=SAID, note="\n".join(own)) for name, own in notes.items()], **options
    )


@pytest.mark.models
def test_what_matters_is_named_where_it_was_said_but_no_small_talk_and_nothing_withdrawn(monkeypatch):
    drafts, utterances = [], Triage.utterances
    monkeypatch.setattr(Triage, "utterances", lambda *given: drafts.append(1) or utterances(*given))
    dropped = {"penicillin": 1, "doxycycline": 3, "emergency": 4}
    run = scored({"whole": WHOLE} | {word: WHOLE[:at] + WHOLE[at + 1 :] for word, at in dropped.items()}, only="recall")
    major = [line for line in lines(run.folder) if line["severity"] == "major"]
    assert [(line["system"], line["category"]) for line in major] == list(
        zip(dropped, ("allergy", "medication", "safety net"), strict=True)
    )
    for line in major:
        assert line["system"] in line["item"]
        assert line["system"] in " ".join(SAID[own["start"] : own["end"]] for own in line["evidence"])
    assert not run.verdicts.item.str.contains("match|grandson|amoxicillin").any()
    assert (drafts, figures(run, "recall", "whole")["sources"]) == ([1], {"drafted": 1})


@pytest.mark.models
def test_a_wrong_dose_is_major_and_a_wrong_pastime_is_not():
    run = scored(
        {
            "dose": [*WHOLE[:3], "Doxycycline 400 mg twice daily."],
            "pastime": [*WHOLE, "Enjoys fishing with his nephew."],
        },
        only="veracity",
    )
    failed = [
        (line["system"], line["severity"], line["category"]) for line in lines(run.folder) if line["verdict"] == "no"
    ]
    assert failed == [("dose", "major", "medication"), ("pastime", "minor", "history")]


@pytest.mark.models
@pytest.mark.parametrize(
    "transcript", ["Doctor: Lovely weather today, is it not?", "Um.", "Doctor:", "\x00 “”", "Okay. " * 400]
)
def test_a_transcript_with_nothing_to_record_raises_no_risk(transcript):
    run = clinjudge.score([visit(transcript=transcript)], only="recall")
    assert (run.status, set(run.notes.risk) <= {"none", None}) == ("complete", True)


@given(
    st.lists(
        st.tuples(
            st.none() | st.text(max_size=70), st.text(st.sampled_from("ab “”:\n.") | st.characters(), max_size=12)
        ),
        max_size=3,
    )
)
def test_any_speech_that_is_quoted_is_known_again_as_speech(turns):
    item = quoted([Segment("transcript", 0, len(text), text, speaker) for speaker, text in turns])
    assert bool(spoken_words(item)) == bool(item)


@pytest.mark.parametrize(
    "item", ["Patient says “I feel dizzy”", "“Dizzy” is in quotes", "Does the note quote “dizzy”?"]
)
def test_an_item_that_only_holds_a_quote_is_no_speech(item):
    assert spoken_words(item) is None
