import pytest

KNEE = "Doctor: How is the knee?\nPatient: My left knee has hurt for two weeks.\nDoctor: Take ibuprofen 400 mg."
COUGH = "Doctor: What is it?\nPatient: I have had a dry cough for three days.\nDoctor: Take amoxicillin 500 mg."
NOTES = [
    "Left knee has hurt for two weeks. Take ibuprofen 400 mg.",
    "Dry cough for three days. Take amoxicillin 500 mg.",
]


@pytest.mark.parametrize(
    ("transcripts", "cause"),
    [
        ([COUGH, KNEE], "Transcripts in the wrong rows"),
        (["See the recording", "TODO"], "looks like a placeholder"),
        ([KNEE, COUGH], None),
        ([KNEE, "Doctor: What is it?\nPatient: My ear hurts and I feel dizzy."], None),
    ],
)
def test_the_likely_cause_of_low_scores_is_named(score, transcripts, cause):
    rows = [{"id": str(n), "note": NOTES[n], "transcript": own} for n, own in enumerate(transcripts)]
    warnings = [own for own in score(rows, only="veracity").to_dict()["warnings"] if "likely cause" in own]
    assert [cause in own and own.startswith("2 notes") for own in warnings] == [True] * bool(cause)
