import re
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clinjudge.judge.embedded.facts import split_facts
from clinjudge.judge.llm.coverage import covering_facts
from clinjudge.judge.llm.rendering import numbered_text
from clinjudge.text.note.parsing import parse_note


def statements(note):
    return [claim.statement for claim in parse_note(note).claims]


def passed_over(note):
    parts = parse_note(note).parts
    return [(kind, note[start:end].strip()) for start, end, kind in parts if kind not in ("claim", "markup")]


def test_the_number_of_a_bold_problem_is_no_claim():
    facts = split_facts(parse_note("## Plan\n**1. Gout**\n- Rest.\n\n**2. Asthma:** stable").claims)
    assert [fact.text.removeprefix("Plan: ") for fact in facts] == ["Gout.", "Gout: Rest.", "Asthma: stable."]


LAYOUTS = [
    "# SOAP Note\n\n## Subjective\nCough for three days.\n\n## Plan\n1. Rest\n   - Fluids\n2. Review\n",
    "Sure! Here is the SOAP note for the visit:\n\n**Assessment:**\n**Hospital course**\nWell.\n\nI hope this helps!",
    "| Drug | Dose | Route |\n|---|---|---|\n| Aspirin | 75 mg | oral |\n| Ramipril | | |\n---\n",
    "| Allergy | Latex |\n|---|---|\n| Smoking | Not discussed |",
    "Test | 5 March | 12 March\n--- | --- | ---\nPotassium | 4.6 | 4.1\n",
    "Vitals\nTemp\tPulse\n37\t70\n\nProcedure\tLaterality\tDate\n•\tTonsillectomy\t \t \n",
    "Test         Result    Units\nSodium       139       mmol/L\nPotassium    4.1       mmol/L\n",
    "Riverside Medical Centre\n\nDear Dr Patel,\n\nThank you for seeing this patient.\n\nYours sincerely,\n"
    "Dr Lena Voss\nRespiratory Registrar\nPage 1 of 1\n",
    "S: Cough. O: Clear. A: Cold. P: Rest.",
    "SUBJECTIVE: Cough.  PLAN: - Rest. - Fluids.",
    "Plan\n====\nRest\n\n> Review soon\n\n```\nFluids\n```\n",
    "ROS: + cough, - fever\nWheeze: ☒ Yes\nAllergies: [Name]\nElectronically signed by Ann Lee, MD on 3/4/2026",
    "<subjective>Cough.<br>No fever.</subjective><plan><b>Rest</b></plan>",
]
CLAIMS = ["Warfarin", "warfarin stopped", "takes warfarin 5 mg", "[warfarin]", "(warfarin)", "**Warfarin allergy**"]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_claim_planted_anywhere_is_among_the_facts(layout):
    """Before and after each word and mark, and on a line of its own above each line."""
    places = sorted(
        {0, *(at for token in re.finditer(r"<[^<>]*>|[\w/]+|\S+?(?=[\w\s<]|$)", layout) for at in token.span())}
    )
    planted = [(at, f" {claim} ") for at in places for claim in CLAIMS]
    planted += [(line.start(), f"{claim}\n") for line in re.finditer(r"(?m)^", layout) for claim in CLAIMS]
    for at, claim in planted:
        note = layout[:at] + claim + layout[at:]
        claims = parse_note(note).claims
        # The second are the facts of an LLM that leaves everything out.
        for facts in (split_facts(claims), covering_facts(claims, [[]] * len(claims))):
            assert any("warfarin" in fact.text.lower() for fact in facts), note


PIECES = st.sampled_from(
    [
        *"\n\t|-+#*>:☒☐[]•",
        "\n\n",
        "  ",
        "---",
        "1. ",
        "Plan",
        "S: ",
        "Dose",
        "Yes",
        "<b>",
        "</think>",
        "~~",
        "Dear Dr A,",
    ]
)


@given(st.lists(PIECES | st.sampled_from(LAYOUTS) | st.text(max_size=4), max_size=30).map("".join))
def test_every_character_is_in_one_part(note):
    parsed = parse_note(note)
    assert "".join(note[start:end] for start, end, _ in parsed.parts) == note
    assert all(first.end == second.start for first, second in pairwise(parsed.parts))
    assert [(c.start, c.end) for c in parsed.claims] == [part[:2] for part in parsed.parts if part.kind == "claim"]
    assert all(claim.text == note[claim.start : claim.end] and claim.text.strip() for claim in parsed.claims)


@pytest.mark.parametrize(
    ("note", "expected"),
    [
        ("Plan:\n1. Imaging\n2. Labs\n3. Vaccinations", ["Imaging", "Labs", "Vaccinations"]),
        (
            "Plan:\n**Hospital admission**\n**Psychiatric referral**\nRest.",
            ["**Hospital admission**", "**Psychiatric referral**", "Rest."],
        ),
        ("Plan:\nImaging\nLabs", ["Imaging", "Labs"]),
        ("Plan:\n**Investigations**\n- ECG", ["ECG"]),
        ("Here is the SOAP note for Mr Lee, aged 54:\nCough.", ["Mr Lee, aged 54:", "Cough."]),
        ("CC:\nFollow-up\nHPI:\nWell.", ["Follow-up", "Well."]),
        ("Allergies (none)", ["Allergies (none)"]),
        ("Pain score\n7. Sleeps well.", ["Pain score", "7.", "Sleeps well."]),
        ("#NOF last year", ["#NOF last year"]),
        ("Yours sincerely,\nDr Voss\nPenicillin Allergy", ["Penicillin Allergy"]),
        ("Cough.\n<think>\nTakes warfarin.", ["Cough.", "<think>", "Takes warfarin."]),
        ("<plan>Rest.</plan><reasoning>Likely viral.</reasoning>", ["Rest.", "Reasoning:Likely viral."]),
        ("Follow up with:\nDr Patel, Cardiology", ["Dr Patel, Cardiology"]),
        ("Fever - no\nCough - yes", ["Fever - no", "Cough - yes"]),
        ("Exam:\n-Tender RLQ\n-Guarding present\n+BS", ["Tender RLQ", "Guarding present", "BS"]),
        ("Give ~~10~~ 20 mg.", ["Give 20 mg."]),
    ],
)
def test_in_doubt_it_is_a_claim(note, expected):
    assert statements(note) == expected


@pytest.mark.parametrize(
    ("note", "expected"),
    [
        ("Dizziness: Yes ☐  No ☒\nNausea: ☐ Yes ☒ No", ["Dizziness: no", "Nausea: no"]),
        ("Fever: [x] Yes [ ] No   Cough: [ ] Yes [x] No", ["Fever: yes", "Cough: no"]),
        ("Fever ☐ Y ☒ N Cough ☒ Y ☐ N", ["Fever: no", "Cough: yes"]),
        ("Any rash? ☐ Yes ☒ No", ["Any rash: no"]),
        ("Smoking: ○ Never ● Former ○ Current", ["Smoking: Former"]),
        ("Smoker: ☒ Yes ☐ No, 20 a day", ["Smoker: yes; 20 a day"]),
        ("ROS:\n☐ Wheeze\n☒ Rash\n- [ ] Cough", ["Rash"]),
        ("Plan:\n- [ ] Book an MRI\n- [x] Bloods", ["Book an MRI", "Bloods"]),
        ("Wheeze ✗  Rash ✓", ["no Wheeze", "Rash"]),
        (
            "| Symptom | Yes | No |\n|---|---|---|\n| Fever | | X |\n| Rash | ☒ | ☐ |\n| Cough | ☐ | ☐ |",
            ["Fever: no", "Rash: yes"],
        ),
        ("HPI: + cough, + vomiting. - hemoptysis.", ["cough; vomiting.", "no hemoptysis."]),
        ("ROS: +fever -chills +rash", ["fever; no chills; rash"]),
        ("ROS:\n+ cough\n- fever", ["cough", "no fever"]),
        ("(-) fever, (+) cough", ["no fever; cough"]),
        ("Lachman (+) McMurray (-)", ["Lachman positive; McMurray negative"]),
        ("HA- vision changes- backache+", ["HA negative; vision changes negative; backache positive"]),
        ("Pain: ○ None ○ Mild ● Severe", ["Pain: Severe"]),
        ("Yes No\n☐ ☒ Fever\n☒ ☐ Cough", ["Fever: no", "Cough: yes"]),
        ("| Yes | No | Question |\n|-|-|-|\n| | X | Fever |", ["Fever: no"]),
        ("| Symptom | Present |\n|-|-|\n| Fever | ✗ |\n| Cough | ✓ |", ["Fever: no", "Cough: present"]),
        ("| Continue | Stop |\n|-|-|\n| Metformin | Warfarin |", ["Continue: Metformin", "Stop: Warfarin"]),
        ("Stridor........ N", ["Stridor: N"]),
    ],
)
def test_boxes_and_signs_say_what_a_clinician_means(note, expected):
    assert statements(note) == expected


@pytest.mark.parametrize(
    "said",
    [
        "Work is stressful- ongoing for months- on sertraline",
        "Paracetamol + ibuprofen - review in two weeks",
        "Headache -frontal",
        "Blood group AB-",
        "Temp 38 °C today",
        "Pain- and stress-related, T -2.5",
    ],
)
def test_a_dash_is_no_denial(said):
    assert statements(f"HPI:\n- {said}\n- Cough") == [said, "Cough"]


@pytest.mark.parametrize(
    "table",
    [
        "| Test | 5 March | 12 March |\n|---|--:|--:|\n| Potassium | | 4.1 |\n| Sodium | 139 | 136 |",
        "Test | 5 March | 12 March\n---|---|---\nPotassium | | 4.1\nSodium | 139 | 136",
        "| Test | 5 March | 12 March |\r\n| Potassium | - | 4.1 |\r\n| Sodium | 139 | 136 |",
        "Test\t5 March\t12 March\nPotassium\t\t4.1\nSodium\t139\t136",
        "\t5 March\t12 March\nPotassium\t\t4.1\nSodium\t139\t136",
        "Test        5 March   12 March\nPotassium             4.1\nSodium      139       136",
        "+--+--+\n| Test | 5 March | 12 March |\n+--+--+\n| Potassium | | 4.1 |\n| Sodium | 139 | 136 |\n+---+",
    ],
)
def test_a_cell_carries_its_row_and_column(table):
    claims = parse_note(f"Results:\n{table}").claims
    assert [(c.section, c.row, c.column, c.text) for c in claims] == [
        ("Results", "Potassium", "12 March", "4.1"),
        ("Results", "Sodium", "5 March", "139"),
        ("Results", "Sodium", "12 March", "136"),
    ]


def test_an_item_carries_what_it_stands_under():
    note = "A/P:\n### Heart\n1. Hypertension\n- Ramipril\n  - 5 mg\n2. Gout\n   a. Rest\n   b. Ice\n\nReview soon."
    assert [(c.parents, c.text) for c in parse_note(note).claims] == [
        (("Heart",), "Hypertension"),
        (("Heart", "Hypertension"), "Ramipril"),
        (("Heart", "Hypertension", "Ramipril"), "5 mg"),
        (("Heart",), "Gout"),
        (("Heart", "Gout"), "Rest"),
        (("Heart", "Gout"), "Ice"),
        (("Heart",), "Review soon."),
    ]


@pytest.mark.parametrize(
    ("note", "context"),
    [
        ("Go to the emergency department at once if you get any one of the following things:\n- Chest pain", "Go to"),
        ("| Drug | Dose |\n|-|-|\n| Stopped | |\n| Warfarin | 5 mg |", "Stopped"),
        ("| HPI | Denies:<br>- fever |\n|-|-|", "Denies"),
        ("Allergies: none\n\nChest pain.", ""),
        ("Denies: fever. Cough for three days.", ""),
    ],
)
def test_a_label_reaches_as_far_as_a_reader_takes_it(note, context):
    last = parse_note(note).claims[-1]
    assert last.topic.startswith(context) if context else (last.section, last.topic) == ("Note", None)


def test_what_is_passed_over_has_a_kind():
    note = (
        "<think>Mastoiditis?</think>\nCertainly! Here is the letter:\n\nCardiology Clinic Letter\nDear Colleague,\n"
        "Name: Ida Marsh, 64F\nROS:\n☐ Wheeze\nPage 1 of 2\nThis letter was dictated but not read.\n"
        "Kind regards,\nLena Voss, MD\nConsultant Cardiologist\nGMC 1234567"
    )
    assert statements(note) == ["Name: Ida Marsh, 64F"]
    assert list(dict.fromkeys(kind for kind, _ in passed_over(note))) == [
        *("thinking", "chat remark", "title", "greeting", "heading"),
        *("empty box", "record keeping", "stock phrase", "signature"),
    ]
    assert "Lena Voss, MD" in [sentence.text for sentence in parse_note(note).sentences]  # a rubric may ask for it


def test_an_llm_sees_the_context_and_the_signs_themselves():
    note = "HPI: + cough. - fever.\nResults:\nTest\t12 March\nPotassium\t4.1"
    assert numbered_text(parse_note(note).claims).split("\n") == [
        "[History of present illness]",
        "1 + cough. (that is: cough.)",
        "2 - fever. (that is: no fever.)",
        "[Results]",
        "3 Potassium (12 March): 4.1",
    ]


def test_facts_that_drop_a_cells_row_are_not_trusted():
    claims = parse_note("Drug\tDose\nWarfarin\t50 mg").claims
    assert [fact.text for fact in covering_facts(claims, [["The dose is 50 mg."]])] == ["Warfarin (Dose): 50 mg"]
