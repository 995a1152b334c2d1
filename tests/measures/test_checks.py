import pytest

from clinjudge.measures.checks import CHECKS


@pytest.mark.parametrize(
    ("check", "note", "found"),
    [
        ("unsafe doses", "Give 5.0 mg, then .5 mg, then 10 U, then 2.50mg.", ["5.0 mg", ".5 mg", "10 U", "2.50mg"]),
        ("unsafe doses", "Take 1 tablet QD and 400 IU.", ["QD", "400 IU"]),
        ("unsafe doses", "Give 0.5 mg, 2.05 mg, 50 mg, 10 units QDS. Creatinine 1.0 mg/dL, ALT 40 U/L, 37.0 C.", []),
        (
            "placeholders",
            "[Patient Name] is XX years old. Dose: ___ mg. {{plan}}",
            ["[Patient Name]", "XX", "___", "{{plan}}"],
        ),
        ("placeholders", "Seen on [insert date]. Follow-up TBD.", ["[insert date]", "TBD"]),
        ("placeholders", "Karyotype 46,XX. [x] Smoker. Sodium 140 [135-145]. BP <140.\n___\n**Plan**", []),
        ("repeated sentences", "HPI: She has a cough. No rash. She has a cough.", ["She has a cough."]),
        ("repeated sentences", "HPI: She has a cough.\nASSESSMENT: She has a cough.", []),
        ("repeated sentences", "EXAM:\nLeft knee:\n- No joint effusion.\nRight knee:\n- No joint effusion.", []),
        ("empty sections", "HPI: Cough.\nALLERGIES:\nPLAN:", ["ALLERGIES:", "PLAN:"]),
        ("empty sections", "# SOAP Note\n## Objective\n### Vitals\nBP 120/80.\n## Plan\nNone.", []),
        ("chat remarks", "Here is the clinical note:\nHPI: Cough.", ["Here is the clinical note:"]),
        (
            "unsafe doses",
            "K 4.0 mEq, Hb 13.0 g, ALT 35 IU. Give 10 iu and 5.0 milligrams.",
            ["10 iu", "5.0 milligrams"],
        ),
        (
            "placeholders",
            "[X]-year-old, [YYYY-MM-DD], [Doctor’s Name, MD]",
            ["[X]", "[YYYY-MM-DD]", "[Doctor’s Name, MD]"],
        ),
        ("repeated sentences", "- Ramipril 5 mg. Take once daily.\n- Aspirin 75 mg. Take once daily.", []),
        ("repeated sentences", "1. Asthma\n- Continue as before.\n2. Gout\n- Continue as before.", []),
        ("repeated sentences", "1. Continue as before.\n2. Continue as before.", ["Continue as before."]),
        ("empty sections", "**Cardiology Consult**\nAssessment:\nDDx: asthma\nPlan:\nRecommendations: rest", []),
        ("chat remarks", "Cough.\nWould you like me to add codes?", ["Would you like me to add codes?"]),
        ("chat remarks", "HPI: She is here for a sick note.", []),
    ],
)
def test_faults_and_their_spans(check, note, found):
    assert [note[start:end] for (start, end), _ in CHECKS[check](note)] == found
