"""The embedded judge's rules, which need no model."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clinjudge.judge.embedded.facts import split_facts
from clinjudge.judge.embedded.language import seems_english
from clinjudge.judge.embedded.mismatches.mismatch import standing_mismatch
from clinjudge.judge.embedded.mismatches.rules import find_mismatches
from clinjudge.judge.embedded.passages import Claim, transcript_passages
from clinjudge.judge.embedded.retrieval import Index
from clinjudge.judge.embedded.statements import to_statement
from clinjudge.judge.embedded.wording import plain
from clinjudge.text.note.parsing import parse_note
from clinjudge.text.transcripts import transcript_segments


def facts(note):
    return [fact.text.removeprefix("The patient ").rstrip(".") for fact in split_facts(parse_note(note).claims)]


@pytest.mark.parametrize(
    ("note", "expected"),
    [
        ("She denies fever, chills or cough.", ["denies fever", "denies chills", "denies cough"]),
        ("No fever or rash in the last week.", ["has no fever in the last week", "has no rash in the last week"]),
        ("He has a cough but denies fever.", ["has a cough", "denies fever"]),
        ("Cough, no fever.", ["has cough", "has no fever"]),
        ("Cough, with no rash, fever, or chills.", ["has cough", "has no rash", "has no fever", "has no chills"]),
        ("Cough, without rash, fever.", ["has cough", "has no rash", "has no fever"]),
        ("Pallor, neck without masses, nodes or bruits.", ["has pallor", "has neck without masses, nodes or bruits"]),
        ("No wheezes, moist rales, or rhonchi.", ["has no wheezes", "has no moist rales", "has no rhonchi"]),
        ("No hernias, testes descended.", ["has no hernias", "has testes descended"]),
        ("He denies pain in the neck or back.", ["denies pain in the neck or back"]),
        ("She has left and right knee pain.", ["has left and right knee pain"]),
        (
            "She is a 52-year-old female who presents with a cough.",
            ["is a 52-year-old female", "presents with a cough"],
        ),
        ("Ann Lee is a 40-year-old woman. Ms. Lee has a rash.", ["is a 40-year-old woman", "has a rash"]),
        ("ASSESSMENT: Asthma: Stable.", ["The doctor's assessment is asthma", "The patient's asthma: stable"]),
        ("Medications: Lisinopril 40 mg, frequency not specified.", ["takes lisinopril 40 mg"]),
        ("No antibiotics provided. Vitals were not discussed.", ["has no antibiotics provided"]),
        ("NO KNOWN ALLERGIES: confirmed.", ["has no known allergies (confirmed)"]),
        ("ROS:\n- fever\n+ cough", ["has no fever", "has cough"]),
        ("PLAN:\n- Start aspirin\n+ Check lipids", ["The plan is to start aspirin", "The plan is to check lipids"]),
        ("Denies:\n- Chest pain", ["has no chest pain"]),
        (
            "Nil fever/rash. No bowel/urinary sx.",
            ["has no fever", "has no rash", "has no bowel sx", "has no urinary sx"],
        ),
        ("PMHx - Asthma.", ["has a history of asthma"]),
        ("He has hypertension and headache.", ["has hypertension", "has headache"]),
        (
            "She denies rash, cough, pain in the neck or back.",
            ["denies rash", "denies cough", "denies pain in the neck or back"],
        ),
        ("PMH: 1.  Gout. 2.  Asthma.", ["has a history of gout", "has a history of asthma"]),
        ("ROS: Psychiatric: Negative for stress.", ["has no stress"]),
        ("DDx: pneumonia", ["The doctor considers pneumonia possible"]),
        (
            "## Vitals\n| BP | HR |\n|---|---|\n| 150/90 | 72 |",
            ["On examination, BP: 150/90", "On examination, HR: 72"],
        ),
        ("## Medications\n| Drug | Dose |\n|---|---|\n| Aspirin | 75 mg |", ["The patient's aspirin (Dose): 75 mg"]),
        ("ALLERGIES: Penicillin, latex.", ["is allergic to penicillin", "is allergic to latex"]),
        ("Allergies: None.", ["has no known allergies"]),
        ("MEDICATIONS:\n- Metformin 500 mg, twice daily", ["takes metformin 500 mg, twice daily"]),
        (
            "FAMILY HISTORY: Mother with diabetes. Asthma.",
            ["The patient's mother has diabetes", "has a family history of asthma"],
        ),
        ("EXAM:\nLeft knee: No effusion.", ["On examination, left knee: no effusion"]),
        ("PLAN: Start aspirin and check lipids.", ["The plan is to start aspirin", "The plan is to check lipids"]),
        ("PLAN: Return if it worsens or she has a fever.", ["The plan is to return if it worsens or she has a fever"]),
        (
            "ASSESSMENT AND PLAN: Asthma: Continue inhaler.",
            ["The doctor's assessment is asthma", "The plan is to continue inhaler"],
        ),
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
        ("twice weekly, or three times per week", "twice a week, or 3 times a week"),
        ("five times daily, 2 times daily, weekly", "5 times a day, twice a day, once a week"),
        ("Vision 6/12. Score 5/7.", "vision 6/12. Score 5/7."),
        ("blurred vision 3/7, poor vision for 6/12", "blurred vision 3 days, poor vision for 6 months"),
        ("Ca 2.4, breast Ca 2015", "calcium 2.4, breast cancer 2015"),
        ("BP 120/80 HR 72, hr 80, 2 hr wait", "blood pressure 120/80 heart rate 72, heart rate 80, 2 hours wait"),
        ("pain on R side, type 2 DM", "pain on right side, type 2 diabetes"),
        ("98% on RA, 2 L a day, has RA", "98% on room air, 2 liters a day, has rheumatoid arthritis"),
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


def mismatch(transcript, fact):
    passages = transcript_passages(transcript_segments(transcript))
    index, claim = Index(passages, np.zeros((len(passages), 1), np.float32)), Claim.of(fact)
    found = standing_mismatch(
        find_mismatches(claim, index, index.search(claim, np.zeros(1, np.float32))), {"contradicted"}
    )
    return found and found.reason.format(source="transcript").removeprefix("The transcript ")


TWO_DRUGS = "Doctor: Take lisinopril twenty milligrams and metformin 500 mg twice a day."


@pytest.mark.parametrize(
    ("transcript", "fact", "reason"),
    [
        (TWO_DRUGS, "Lisinopril 20 mg.", None),
        (TWO_DRUGS, "Metformin 0.5 g BID.", None),
        (TWO_DRUGS, "Lisinopril 40 mg.", "gives 20 mg, not 40 mg."),
        (TWO_DRUGS, "Lisinopril 20 mcg.", "gives 20 mg, not 20 mcg."),
        (TWO_DRUGS, "Lisinopril 500 mg.", "gives 20 mg, not 500 mg."),
        (TWO_DRUGS, "Metformin 500 mg daily.", "gives twice a day, not once a day."),
        (TWO_DRUGS, "Take losartan.", "does not name losartan."),
        (TWO_DRUGS, "Pulse 72.", "does not give 72."),
        ("Doctor: Take ramipril 10 mg, sorry, I mean 5 mg.", "Ramipril 10 mg.", "gives 5 mg, not 10 mg."),
        ("Doctor: Raise the ramipril from 5 mg to 10 mg.", "Ramipril 10 mg.", None),
        ("Doctor: Your blood pressure is one forty over ninety.", "BP 120/80.", "gives 140/90, not 120/80."),
        ("Patient: I have had this cough for two weeks.", "Cough for 14 days.", None),
        ("Patient: All right, it is my left knee.", "Right knee pain.", "says left knee, not right knee."),
        (
            "Doctor: It is at the right upper sternal border.",
            "Murmur at the left upper sternal border.",
            "says right upper sternal, not left upper sternal.",
        ),
        ("Patient: It is my left arm and right leg.", "Pain in the left arm and right leg.", None),
        ("Patient: My left ankle is sore.", "Right foot is sore.", "says left, not right."),
        ("Doctor: Stay on omeprazole 20 mg.", "Continue zolvatrex 20 mg.", "does not name zolvatrex."),
        ("Doctor: Stay on omeprazole 20 mg.", "Omeprazole, approximately 20 mg.", None),
        ("doctor: pressure is one twenty over you know eighty", "Pressure 120/80.", None),
        (
            "doctor: your right foot xray today shows no fracture",
            "Right foot xray shows a fracture.",
            "denies fracture.",
        ),
        ("doctor: there are no bruits your lungs are clear", "The lungs are clear.", None),
        (
            "doctor: right then and any problems sleeping\npatient: no",
            "The patient has problems sleeping.",
            "denies this.",
        ),
        ("Patient: My mother has asthma.", "The patient has asthma.", "says this only of a relative."),
        ("Patient: I have got asthma like my mother has.", "The patient has asthma.", None),
        ("Doctor: Metformin 500 mg, yes, 500.", "Metformin 500 mcg.", "gives 500 mg, not 500 mcg."),
        ("patient: well no i twisted my ankle", "The patient twisted her ankle.", None),
        ("Doctor: No changes, and please add, patient has asthma.", "The patient has asthma.", None),
        ("Patient: I lost 10 pounds in weight.", "Weight is 190 pounds.", "does not give 190 pounds."),
        ("Patient: My left leg is weak.", "The left leg is weak and the right leg is strong.", None),
        ("Doctor: Any fever?\nPatient: No.", "The patient has a fever.", "denies this."),
        ("Doctor: Any fever, cough or rash?\nPatient: No.", "The patient denies cough.", None),
        ("Doctor: Any fever?\nPatient: Yes.", "The patient has no fever.", "affirms what this denies."),
        ("Doctor: Call me if you get a fever.", "The patient has no fever.", None),
        ("Doctor: Call me if you get a fever.", "The patient has a fever.", "only asks about this, or supposes it."),
        ("Doctor: Are your bowels fine?\nPatient: Yes.", "The patient has no bowel symptoms.", None),
        ("Patient: I have no fever.", "The patient has no rales.", "does not mention rales."),
    ],
)
def test_mismatches_say_what_differs(transcript, fact, reason):
    assert mismatch(transcript, fact) == reason


@pytest.mark.parametrize(
    ("item", "text", "is_topic"),
    [
        ("Does the note mention vomiting?", "The patient has vomiting.", False),
        ("Does the note say that the patient smokes?", "The patient smokes.", False),
        ("Is the fever documented?", "The patient has fever.", False),
        ("Is the patient allergic to latex?", "The patient is allergic to latex.", False),
        ("No blood in stool", "The patient has no blood in stool.", False),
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
def test_any_note_gives_facts_that_the_rules_can_check(note):
    for fact in split_facts(parse_note(note).claims):
        assert fact.text.strip(" .")
        assert note[fact.sentence.start : fact.sentence.end] == fact.sentence.text
        assert mismatch(f"Doctor: Hello there. {note}", fact.text) != ""
        to_statement(fact.text)
