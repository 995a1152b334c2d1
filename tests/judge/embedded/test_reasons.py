"""The reason for a refusal, and what the model is shown. Neither needs a model."""

import numpy as np
import pytest

from clinjudge.judge.embedded.calibration import Calibration
from clinjudge.judge.embedded.retrieval import Index, passage_texts
from clinjudge.judge.embedded.verdicts import CheckedClaim, veracity_verdict
from clinjudge.models.local.encoders import Inference
from clinjudge.text.transcripts import context_segments, transcript_segments


def index_of(segments):
    return Index(segments, passage_texts(segments), np.ones((len(segments), 1), np.float32))


@pytest.mark.parametrize(
    ("said", "claim", "details"),
    [
        ("Take ten milligrams of lisinopril.", "Take lisinopril 40 mg.", "It gives 10 mg, not 40 mg."),
        ("BP is one twenty over eighty.", "BP 150/90.", "It gives 120/80, not 150/90."),
        ("Take 50 mcg for six weeks.", "Take 50 mg for 8 weeks.", "It gives 50 mcg, not 50 mg; 6 weeks, not 8 weeks."),
        ("Take ibuprofen, 200 mg, for two weeks.", "Take naproxen 200 mg.", "Not in the transcript: naproxen."),
        ("Take ibuprofen for two weeks.", "Take ibuprofen 500.", "Not in the transcript: 500."),
        ("Your A1c is 7.0 today.", "A1c 7.0%, on insulin.", "Not in the transcript: insulin."),
    ],
)
def test_a_reason_sets_only_like_quantities_side_by_side(said, claim, details):
    index = index_of(transcript_segments(f"Speaker 1: {said}"))
    found = CheckedClaim(claim, index, index.select(claim, np.ones(1), np.ones(1)), Inference(0, 0, 9))
    assert veracity_verdict([found], Calibration()).explanation == f"The transcript says otherwise. {details}"


def test_chart_data_is_not_put_in_the_last_speakers_mouth():
    segments = [*transcript_segments("Patient: My mother takes a lot."), *context_segments("Warfarin\nSmoker: no")]
    assert index_of(segments).premise([0, 1, 2]) == "Patient: My mother takes a lot. Chart: Warfarin. Smoker: no."


@pytest.mark.parametrize(
    ("claim", "logits"),
    [
        ("Lisinopril 10 mg daily.", (0, 0, 0)),
        ("Lisinopril 40 mg daily.", (-1, -1, 0)),
        ("Losartan 10 mg daily.", (-2, 0, 0)),
        ("Lisinopril for 6 weeks.", (0, 0, 0)),
    ],
)
def test_another_quantity_or_drug_counts_against_a_claim(claim, logits):
    check = Calibration(other_quantity=1, other_drug=2).checked
    assert check(Inference(0, 0, 0), "Doctor: Start lisinopril, 10 milligrams a day.", claim) == logits


@pytest.mark.parametrize(
    ("claim", "similarity", "is_foreign"),
    [("Upstream request timed out.", 0.1, True), ("Upstream request timed out.", 0.5, False), ("Knee.", 0.1, False)],
)
def test_a_foreign_claim_has_neither_the_words_nor_the_meaning_of_the_visit(claim, similarity, is_foreign):
    index = index_of(transcript_segments("Patient: My knee hurts."))
    assert index.select(claim, np.full(1, similarity), np.ones(1)).is_foreign == is_foreign


def test_a_reason_names_no_quantity_that_its_evidence_lacks():
    index, claim = index_of(transcript_segments("Doctor: Take 25 mg.\nPatient: I had 5 mg.")), "Take 50 mg."
    found = CheckedClaim(claim, index, index.select(claim, np.ones(1), np.array([0.9, 0.1])), Inference(0, 0, 9))
    assert "It gives 25 mg, not 50 mg." in veracity_verdict([found], Calibration()).explanation
