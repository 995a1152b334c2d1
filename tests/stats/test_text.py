"""Each metric against its library, and where it differs on purpose."""

import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

import clinjudge
from clinjudge.models.local.bertscore import ENGLISH_BERT, BertScorer
from clinjudge.stats import overlap
from clinjudge.stats.overlap import load_wordnet
from clinjudge.text.words import normalised
from tests.conftest import lacking
from tests.samples import NOTE, figures, visit

WORDS = "The the patient's dose was 2.5 mg, twice-daily. (Fever) fell; pre- and post-op 10% don't".split()
ENGLISH = st.lists(st.sampled_from(WORDS), min_size=1, max_size=12).map(" ".join)
TEXT, REFERENCES = (
    "The doctor began treatment. It helped.",
    ["The physician started treatment. It helps.", "No change."],
)


@given(ENGLISH, st.lists(ENGLISH, min_size=1, max_size=2))
def test_bleu_and_rouge_equal_their_libraries_on_english(text, references):
    assert overlap.bleu(text, references) == pytest.approx(sacrebleu.sentence_bleu(text, references).score / 100)
    for kind, score in RougeScorer(["rouge1", "rouge2", "rougeL"]).score_multi(references, text).items():
        assert overlap.rouge(kind, text, references) == score.fmeasure


def test_meteor_equals_nltks_and_knows_synonyms():
    from nltk.translate.meteor_score import meteor_score

    try:
        wordnet = load_wordnet()
    except clinjudge.ClinjudgeError:
        lacking("WordNet")
    text, *references = (each.replace(".", " .").split() for each in (TEXT, *REFERENCES))
    assert overlap.meteor(TEXT, REFERENCES) == meteor_score(references, text, wordnet=wordnet)
    assert overlap.meteor("a sick man", ["a ill man"]) > 0.9


@pytest.mark.parametrize(("text", "reference"), [("50 µg", "50 g"), ("HIV+", "HIV-"), ("高血糖", "低血糖")])
def test_rouge_sees_what_the_library_drops(text, reference):
    assert overlap.rouge("rouge1", text, [reference]) < overlap.rouge("rouge1", text, [text]) == 1


def test_bleu_reads_chinese_by_character():
    assert 0 < overlap.bleu("妊娠糖尿病", ["妊娠期糖尿病"]) < overlap.bleu("显性", ["显性"]) == pytest.approx(1)


@pytest.mark.parametrize(
    ("answer", "key", "same"),
    [
        ("X-ray.", "x ray", True),
        ("5cm", "5 cm", True),
        ("1.5 cm", "15 cm", False),
        ("<5", ">5", False),
        (".5 mg", "5 mg", False),
        ("O-", "O", False),
        ("1/2", "1-2", False),
        ("1,000", "1000", True),
        ("1-2", "12", False),
    ],
)
def test_an_exact_match_ignores_only_punctuation_that_changes_nothing(answer, key, same):
    assert (normalised(answer) == normalised(key)) == same


@pytest.mark.models
def test_bertscore_equals_the_librarys_and_cuts_nothing():
    import bert_score

    ours = BertScorer(ENGLISH_BERT, 2, None)
    theirs = bert_score.score([TEXT], [REFERENCES], model_type=ENGLISH_BERT, num_layers=2)[2]
    assert ours.f1(TEXT, REFERENCES) == pytest.approx(theirs.item(), abs=1e-5)
    opening = "The cough is dry. " * 110
    assert ours.f1(opening + "Start insulin.", [opening + "Refer to surgery."]) < 0.9999
    assert ours.f1("胰岛素", ["糖尿病"]) is None


def test_bertscore_takes_no_other_model_in_silence(bench, tmp_path):
    rows = [{"question": "?", "options": ["a", "b"], "answer": "A", "explanation": "So.", "response": "A"}]
    with pytest.raises(clinjudge.ClinjudgeError, match=r"(?s)scibert.*--bertscore-model"):
        bench("mcq", rows, metrics="bertscore", models=tmp_path)


@pytest.mark.parametrize("references", [[REFERENCES], REFERENCES[:1]])
def test_a_metric_is_offered_as_an_evaluate_metric(references):
    import evaluate

    metric = clinjudge.load_metric("rouge")
    assert isinstance(metric, evaluate.Metric)
    assert metric.compute(predictions=[TEXT], references=references)["rougeL"] == overlap.rouge(
        "rougeL", TEXT, REFERENCES
    )


def test_score_adds_metrics_against_the_reference_note(server, score):
    run = score([visit(reference=NOTE), visit("b", reference="Gout."), visit("c")], metrics="rougeL", only="rougeL")
    found = figures(run, "rougeL")
    assert (found["score"], found["skipped"], run.status, server.calls) == (0.5, 1, "complete", [])
