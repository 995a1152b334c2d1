import re
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clinjudge.text.note.parsing import parse_note
from clinjudge.text.transcripts import transcript_segments


@pytest.mark.parametrize(
    "note",
    [
        "## Subjective\nCough.\n\n## Plan\nRest.",
        "**Subjective:** Cough.\n**Plan:** Rest.",
        "SUBJECTIVE: Cough.\r\nPLAN: Rest.",
        "SUBJECTIVE\n\nCough.\n\nPLAN\n\n- Rest.",
        "S: Cough.\nP: Rest.",
        "S: Cough. P: Rest.",
        "Possible clinical note:  SUBJECTIVE: Cough.  PLAN: Rest.",
        "Sure! Here is the SOAP note:\n\nSubjective:\nCough.\nPlan:\n1. Rest.\n\nLet me know if you need any changes.",
    ],
)
def test_sections_in_every_style(note):
    assert [(s.section, s.text) for s in parse_note(note).claims] == [("Subjective", "Cough."), ("Plan", "Rest.")]


@pytest.mark.parametrize("note", ["Cough for 3 days. Rest.", "BP: 120/80. P: 72.", "Hepatitis A: negative.", "NKDA"])
def test_a_note_without_headings_is_one_section(note):
    assert [section.name for section in parse_note(note).sections] == ["Note"]
    assert " ".join(segment.text for segment in parse_note(note).claims) == note


@pytest.mark.parametrize(
    ("note", "claim"),
    [
        ("Cough.\n\nPENICILLIN ALLERGY\nStart doxycycline.", "PENICILLIN ALLERGY"),
        ("PLAN:\nRest.\nURGENT CARDIOLOGY REFERRAL", "URGENT CARDIOLOGY REFERRAL"),
        ("## HPI\nCough.\n## Acute Pulmonary Embolism\nStart heparin.", "Acute Pulmonary Embolism"),
        ("HPI:\n**History of stroke**\nWalks well.", "**History of stroke**"),
        ("WARFARIN: 5 mg daily", "WARFARIN: 5 mg daily"),
        ("Results: >60 eGFR", ">60 eGFR"),
        ("Raised from 10 mg to\n20. Recheck soon.", "Raised from 10 mg to\n20."),
    ],
)
def test_no_claim_is_lost_as_a_heading_or_a_list_mark(note, claim):
    assert claim in [segment.text for segment in parse_note(note).claims]


def test_a_title_that_claims_nothing_opens_a_section():
    assert [(s.section, s.text) for s in parse_note("HOSPITAL COURSE\nImproved.").claims] == [
        ("Hospital course", "Improved.")
    ]


def test_a_drug_in_capitals_is_no_heading():
    assert [s.text for s in parse_note("MEDICATIONS\nLISINOPRIL\nMETFORMIN\n").claims] == ["LISINOPRIL", "METFORMIN"]


def test_abbreviations_and_decimals_do_not_end_a_sentence():
    note = "Dr. Vale gave 2.5 mg p.o. b.i.d. for 3/7. Review soon."
    assert [s.text for s in parse_note(note).claims] == ["Dr. Vale gave 2.5 mg p.o. b.i.d. for 3/7.", "Review soon."]


def test_transcript_segments_know_speaker_and_time():
    segments = transcript_segments("[00:01:05] Doctor: Have you had any fever at all?\n[patient] no , not at all .")
    assert [(s.speaker, s.time, s.text) for s in segments] == [
        ("Doctor", 65, "Have you had any fever at all?"),
        ("patient", None, "no , not at all ."),
    ]


@pytest.mark.parametrize(
    "layout",
    [
        "{n}. [{s}.00s - {s}.90s] {who}:\n   {said}\n",
        "[{s}.0 -> {s}.9] {who}: {said}",
        "[00:0{s}.000 --> 00:0{s}.900] {who}: {said}",
        "00:00:0{s} - 00:00:0{s} {who}: {said}",
        "[{who}] 10:02:1{s}\n{said}\n",
        "{who}  0:0{s}\n{said}\n",
        "{who} (00:0{s}): {said}",
        "**{who}** [0:0{s}]\n{said}",
        "0:0{s}\t{who}\t{said}",
        "0:0{s}\n{who}: {said}",
        "{who}\n00:0{s}\n{said}",
        "@0:0{s} - {who}\n{said}",
        "{who}    00:00:0{s}    {said}",
    ],
)
@pytest.mark.parametrize("names", [("speaker_0", "speaker_1"), ("Ada Okafor", "Sam Reyes")])
def test_a_time_stamp_is_never_speech(layout, names):
    turns = [(names[0], 0, "When shall we meet again?"), (names[1], 4, "10:30 works for me."), (names[0], 8, "Good.")]
    text = "\n".join(layout.format(n=n + 1, who=who, s=s, said=said) for n, (who, s, said) in enumerate(turns))
    assert [(own.speaker, own.time, own.text) for own in transcript_segments(text)] == turns


@pytest.mark.parametrize(
    "text",
    [
        "When did you take it?\n8:30 in the morning.\nAnd then?\n9:45 at night.",
        "Doctor: When?\nPatient: 10:30\nDoctor: And then?\nPatient: 11:15 - in bed.",
        "Ann Lee  0:03\nWhen?\nTom Roe  0:07\nAbout 10:30\nAnn Lee  0:09\nGood.",
    ],
)
def test_no_spoken_time_is_taken_for_a_stamp(text):
    said = " ".join(own.text for own in transcript_segments(text))
    assert re.findall(r"[1-9]\d?:\d\d|10:\d\d", said) == re.findall(r"[1-9]\d?:\d\d|10:\d\d", text) != []


def test_a_time_that_is_said_is_speech():
    text = "Doctor: When did you take it?\nPatient:\nMonday 10:30\nDoctor: And then? [0:09] Go on."
    assert [own.text for own in transcript_segments(text)][1:] == ["Monday 10:30", "And then?", "Go on."]


def test_a_line_of_500_words_is_cut_into_sentence_sized_pieces():
    segments = transcript_segments("[doctor] " + "and then we talked some more " * 84)
    assert max(len(segment.text.split()) for segment in segments) <= 45
    assert sum(len(segment.text.split()) for segment in segments) == 504


PIECES = st.sampled_from(["PLAN:", "S:", "P: ", "## ", "**", "\n", ". ", "- ", "[doctor] ", "Doctor: ", "1. ", "word "])
TEXTS = st.lists(PIECES | st.text(max_size=4), max_size=40).map("".join)


@given(TEXTS)
def test_segments_are_ordered_slices_of_any_text(text):
    for segments in (parse_note(text).claims, transcript_segments(text)):
        assert all(segment.text == text[segment.start : segment.end] and segment.text.strip() for segment in segments)
        assert all(first.end <= second.start for first, second in pairwise(segments))


@given(TEXTS)
def test_sections_cover_any_note(note):
    sections = (parsed := parse_note(note)).sections
    # A signature or a greeting is set aside before sections are looked for.
    assert all(part.kind != "claim" for part in parsed.parts if part.start < sections[0].heading_start)
    assert [s.end for s in sections] == [*(s.heading_start for s in sections[1:]), len(note)]
