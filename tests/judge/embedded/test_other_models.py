"""The embedded judge with models that a user names."""

import pytest

import clinjudge
from clinjudge.judge.options import EMBEDDING_MODEL, INFERENCE_MODEL
from clinjudge.models.local.checkpoints import find_checkpoint
from tests.samples import figures, lines, visit
from tests.tiny_models import tiny_classifier

pytestmark = pytest.mark.models


@pytest.mark.parametrize(
    ("labels", "logits", "verdict", "fault"),
    [
        (["LABEL_0", "LABEL_1"], [-3.0, 3.0], "yes", None),
        (["0", "1"], [3.0, -3.0], "no", "unsupported"),
        (["consistent", "hallucinated"], [3.0, -3.0], "yes", None),
        (["entailment", "not_entailment"], [0.0, 0.0], "unclear", None),
        (["CONTRADICTION", "NEUTRAL", "ENTAILMENT"], [5.0, 0.0, 0.0], "no", "contradicted"),
        (["contradiction", "entailment", "neutral"], [0.0, 0.0, 5.0], "no", "unsupported"),
    ],
)
def test_a_checker_is_read_by_the_names_of_its_labels(labels, logits, verdict, fault):
    checker = tiny_classifier("checker", labels, logits)
    run = clinjudge.score([visit(facts=["No fever."])], only="veracity", inference_model=checker)
    assert [(line["verdict"], line["fault"]) for line in lines(run.folder)] == [(verdict, fault)]
    assert "not calibrated" in run.to_dict()["warnings"][0]


def test_a_classifier_of_something_else_is_refused():
    with pytest.raises(clinjudge.ClinjudgeError, match="is no inference model"):
        clinjudge.score([visit()], only="veracity", inference_model=tiny_classifier("mood", ["glad", "sad"]))


def test_another_language_is_judged_only_if_both_models_are_named():
    spanish = visit(facts=["La paciente tiene tos y fiebre desde el lunes."])
    run = clinjudge.score([spanish], only="veracity", out="default")
    assert (run.verdicts.skipped.all(), "not in English" in run.to_dict()["warnings"][0]) == (True, True)
    folders = [find_checkpoint(name).folder for name in (EMBEDDING_MODEL, INFERENCE_MODEL)]
    run = clinjudge.score([spanish], only="veracity", embedding_model=folders[0], inference_model=folders[1])
    uncalibrated, language = run.to_dict()["warnings"]
    assert ("not calibrated" in uncalibrated, "not in English" in language, figures(run)["judged"]) == (True, True, 1)


def test_thorough_mixes_in_the_large_model(monkeypatch):
    doubter = tiny_classifier("large", ["entailment", "neutral", "contradiction"], [-20.0, 0.0, 80.0])
    monkeypatch.setattr("clinjudge.judge.embedded.judge.THOROUGH_MODEL", str(doubter))
    rows = [visit(facts=["No fever."])]
    quick, thorough = (clinjudge.score(rows, only="veracity", out=str(own), thorough=own) for own in (False, True))
    assert (list(quick.verdicts.verdict), list(thorough.verdicts.verdict)) == (["yes"], ["no"])
    assert quick.to_dict()["signature"] != thorough.to_dict()["signature"]
