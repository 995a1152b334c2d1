"""The embedded judge's facts, wording and questions, which need no model."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clinjudge.judge.embedded.facts import split_facts
from clinjudge.judge.embedded.language import seems_english
from clinjudge.judge.embedded.statements import asks_what_a_note_holds, to_statement
from clinjudge.judge.wording import plain, readable
from clinjudge.text.note.parsing import parse_note
from clinjudge.text.transcripts import transcript_segments


def facts(note):
    return [fact.text.rstrip(".") for fact in split_facts(parse_note(note).claims)]


@pytest.mark.parametrize(
    ("note", "expected"),
    [
        ("She denies fever, chills or cough.", ["She denies fever", "She denies chills", "She denies cough"]),
        ("No fever or rash in the last week.", ["No fever in the last week", "No rash in the last week"]),
        ("He has neither rash nor fever.", ["He has no rash", "He has no fever"]),
        ("She is on neither aspirin nor warfarin.", ["She is on neither aspirin nor warfarin"]),
        ("Neither fever, cough nor rash.", ["Neither fever, cough nor rash"]),
        ("He has quit smoking and drinking.", ["He has quit smoking and drinking"]),
        ("He has a cough but denies fever.", ["He has a cough", "He denies fever"]),
        ("Cough, with no rash, fever, or chills.", ["Cough", "no rash", "no fever", "no chills"]),
        ("Pallor, neck without masses, nodes or bruits.", ["Pallor", "neck without masses, nodes or bruits"]),
        ("No hernias, testes descended.", ["No hernias", "testes descended"]),
        ("He denies pain in the neck or back.", ["He denies pain in the neck or back"]),
        (
            "Her own goals involve steady gains in sleep, mood, and work.",
            ["Her own goals involve steady gains in sleep, mood, and work"],
        ),
        ("She has left and right knee pain.", ["She has left and right knee pain"]),
        (
            "She is a 52-year-old female who presents with a cough.",
            ["She is a 52-year-old female", "She presents with a cough"],
        ),
        ("ASSESSMENT: Asthma: Stable.", ["Assessment: Asthma", "Assessment: Asthma: Stable"]),
        ("Medications: Lisinopril 40 mg, frequency not specified.", ["Medications: Lisinopril 40 mg"]),
        ("No antibiotics provided. Vitals were not discussed.", ["No antibiotics provided"]),
        ("ROS:\n- fever\n+ cough", ["Review of systems: no fever", "Review of systems: cough"]),
        ("PLAN:\n- Start aspirin\n+ Check lipids", ["Plan: Start aspirin", "Plan: Check lipids"]),
        ("Denies:\n- Cardiac:\n  - Chest pain", ["Denies: Cardiac: Chest pain"]),
        ("## Stopped drugs\n- Warfarin", ["Stopped drugs", "Stopped drugs: Warfarin"]),
        ("Nil fever/rash. No bowel/urinary sx.", ["Nil fever", "Nil rash", "No bowel sx", "No urinary sx"]),
        ("PMH: 1.  Gout. 2.  Asthma.", ["Past medical history: Gout", "Past medical history: Asthma"]),
        ("## Vitals\n| BP | HR |\n|---|---|\n| 150/90 | 72 |", ["Vitals: BP: 150/90", "Vitals: HR: 72"]),
        ("ALLERGIES: Penicillin, latex.", ["Allergies: Penicillin", "Allergies: latex"]),
        ("Allergies: None.", ["Allergies: None"]),
        ("MEDICATIONS:\n- Metformin 500 mg, twice daily", ["Medications: Metformin 500 mg, twice daily"]),
        ("EXAM:\nLeft knee: No effusion.", ["Physical exam: Left knee: No effusion"]),
        ("PLAN: Start aspirin and check lipids.", ["Plan: Start aspirin", "Plan: check lipids"]),
        ("PLAN: Return if it worsens or she has a fever.", ["Plan: Return if it worsens or she has a fever"]),
        ("PLAN:\nStart warfarin 5 mg daily:\n- Duration: not specified", ["Plan: Start warfarin 5 mg daily"]),
        ("EXAM:\nLeft knee:\n- Not discussed", []),
        (
            "- Start lisinopril 40 mg daily for his blood pressure\n  - Low salt diet",
            ["Start lisinopril 40 mg daily for his blood pressure", "Low salt diet"],
        ),
        ("ASSESSMENT:\nIf worse: call us", ["Assessment: If worse: call us"]),
        ("**Takes** 2*500 mg.", ["Takes 2*500 mg"]),
        ("Here is the note:\nVITALS: N/A\nALLERGIES: Not discussed.", []),
    ],
)
def test_facts_keep_section_subject_and_negation(note, expected):
    assert facts(note) == expected


@pytest.mark.parametrize(
    ("text", "worded"),
    [
        ("one forty over ninety", "140/90"),
        ("twenty milligrams", "20 mg"),
        ("one oh one point five", "101.5"),
        ("a hundred and twenty-five", "125"),
        ("one thousand five hundred", "1500"),
        ("two and a half weeks", "2.5 weeks"),
        ("two or three", "2 or 3"),
        ("zero point oh five milligrams", "0.05 mg"),
        ("one point two five", "1.25"),
        ("take point five mg, or two point five mg", "take 0.5 mg, or 2.5 mg"),
        ("at this point five mg will do", "at this point 5 mg will do"),
        ("Vision 6/12. Score 5/7.", "vision 6/12. Score 5/7."),
        ("blurred vision 3/7, poor vision for 6/12", "blurred vision 3 days, poor vision for 6 months"),
        ("twelve . five milligrams", "12.5 mg"),
        ("i take two . one in the morning", "i take 2. 1 in the morning"),
        ("call nine one one", "call 9 1 1"),
        ("2 L twice weekly, hr 88, AH, metformin ER", "2 liters twice a week, heart rate 88, AH, metformin ER"),
        ("the last one", "the last one"),
        ("3/7 hx, nil SOB, NKDA", "3 days history, no shortness of breath, no known drug allergies"),
        (
            "LMP 2w ago, SOBOE, nil CP/wt loss",
            "last period 2 weeks ago, shortness of breath on exertion, no chest pain / weight loss",
        ),
        ("um , i have n't thrown up .", "i have not vomiting."),
    ],
)
def test_plain_wording(text, worded):
    assert plain(text) == worded


def test_a_model_reads_abbreviations_as_they_were_written():
    assert readable("um , PR interval is one twenty , PT is n't back .") == "PR interval is 120, PT isn't back."


@pytest.mark.parametrize(
    ("item", "text", "is_topic"),
    [
        ("Does the note mention vomiting?", "vomiting", False),
        ("Does the note say that the patient smokes?", "the patient smokes", False),
        ("Is the fever documented?", "fever", False),
        ("Is the patient allergic to latex?", "the patient is allergic to latex", False),
        ("No blood in stool", "No blood in stool", False),
        ("Does the note list the patient's allergies?", "allergies", True),
        ("Does the note say whether the patient smokes?", "the patient smokes", True),
    ],
)
def test_questions_become_statements(item, text, is_topic):
    assert (to_statement(item).text, to_statement(item).is_topic) == (text, is_topic)


@pytest.mark.parametrize(
    "item", ["Is the note concise?", "Is the plan appropriate?", "What is the dose?", "Does the note avoid jargon?"]
)
def test_opinions_and_open_questions_are_not_guessed(item):
    assert to_statement(item) is None


@pytest.mark.parametrize(
    ("thing", "abstract"),
    [
        ("the severity of the pain", True),
        ("any red flags", True),
        ("the dose of amoxicillin", True),
        ("a dose of 10 mg", False),
        ("a history of asthma", False),
        ("that the patient has no other symptoms", False),
    ],
)
def test_what_countless_words_could_show_is_left_to_an_llm(thing, abstract):
    assert (to_statement(f"Does the note mention {thing}?") is None) == abstract


@pytest.mark.parametrize(
    ("kind", "shown", "not_shown"),
    [
        ("examination findings", "O/E chest clear.", "PLAN: Physical exam next week."),
        ("vital signs", "BP 120/80.", "PLAN: Keep blood pressure under 130/80."),
        ("past medical history", "Has a history of asthma.", "A 3 day history of cough. Family history of asthma."),
        ("a plan", "ASSESSMENT AND PLAN: Rest.", "ASSESSMENT: Sprain."),
        ("follow-up", "PLAN: Review in two weeks.", "HPI: Here for follow-up of diabetes."),
        ("smoking status", "Never smoked.", "FAMILY HISTORY: Father smoked."),
        ("smoking", "Non-smoker.", "FAMILY HISTORY: Father smoked."),
        ("alcohol", "Does not drink alcohol.", "Cleaned with an alcohol wipe."),
    ],
)
def test_a_kind_of_content_is_found_by_heading_or_wording(kind, shown, not_shown):
    holds = to_statement(f"Does the note record {kind}?").kind.holds
    assert [any(map(holds, parse_note(note).claims)) for note in (shown, not_shown)] == [True, False]


def test_language():
    assert seems_english("3/7 hx diarrhoea, nil PR bleed, LA given")
    assert not seems_english("La paciente tiene tos y fiebre desde el lunes.")
    assert seems_english("Dx: Pityriasis rosea; tinea versicolor; molluscum contagiosum; erythema multiforme")
    assert not seems_english("Pasien batuk sejak tiga hari yang lalu, tidak demam.")
    assert not seems_english("患者咳嗽三天，无发热。")


WORDS = st.sampled_from(
    "no denies and or , ; : . ( ) he has is 5 mg one hundred point left knee PLAN: if ? 1/0 -".split()
)


@given(st.lists(WORDS | st.text(max_size=3), max_size=25).map(" ".join))
def test_any_note_gives_facts_that_point_into_it(note):
    for fact in split_facts(parse_note(note).claims):
        assert fact.text.strip(" .")
        assert note[fact.sentence.start : fact.sentence.end] == fact.sentence.text
        to_statement(fact.text)


@pytest.mark.parametrize("criterion", ["Plain English", "Few acronyms", "Sticks to the facts"])
def test_a_criterion_on_the_writing_is_no_lookup(criterion):
    assert not asks_what_a_note_holds(criterion)


def test_a_spoken_decimal_point_ends_no_sentence():
    said = "[doctor] add aldactone twelve . five milligrams daily . then get your labs done next month ."
    assert transcript_segments(said)[0].text == "add aldactone twelve . five milligrams daily ."


@pytest.mark.parametrize(
    ("item", "sought"),
    [
        ("Does the note say that lisinopril is started?", "Start lisinopril."),
        ("Aspirin is stopped for a week", "Stop Aspirin for a week."),
        ("The patient is started on insulin", "The patient is started on insulin"),
        ("No antibiotic is prescribed", "No antibiotic is prescribed"),
    ],
)
def test_an_order_is_sought_as_a_plan_would_give_it(item, sought):
    assert to_statement(item).text == sought
