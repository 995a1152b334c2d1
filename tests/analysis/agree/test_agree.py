import csv
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import clinjudge
from clinjudge.analysis.agree.labels import read_labels
from tests.samples import lines, visit, visits, write_csv


@pytest.fixture
def run(score):
    """Six notes of five facts. The loopback judge fails the referral in each, and passes the rest."""
    return score(visits(6), only="veracity")


def labels(run, rater="a", **instead):
    """A rater who agrees with the judge, but for the facts that start with these words."""
    return [
        {"item_id": line["item_id"], "rater": rater, "label": instead.get(line["item"].split()[0], line["verdict"])}
        for line in lines(run.folder)
    ]


def values(statistics):
    return {name: figure["value"] for name, figure in statistics.items()}


def test_figures_beside_the_raters_own_agreement(run):
    found = clinjudge.agree(run, labels(run, Take="no") + labels(run, "b", Take="no", Dry="unclear"))
    [comparison] = found["comparisons"]
    assert values(comparison["raters"]["a"]["statistics"]) == {"kappa": pytest.approx(6 / 11)}
    assert values(comparison["among_raters"]["statistics"]) == {"kappa": pytest.approx(8 / 13)}
    assert values(comparison["statistics"]) == pytest.approx(
        {"kappa": (6 / 11 + 2 / 7) / 2, "balanced_accuracy": 0.75, "auroc": 0.75}
        | {"fault_precision": 1, "fault_recall": 0.5}
    )
    assert comparison["confusion"] == {
        "yes": {"yes": 12, "no": 0},
        "no": {"yes": 6, "no": 6},
        "split": {"yes": 6, "no": 0},
    }
    assert [(case["item"], bool(case["evidence"])) for case in found["disagreements"]] == [
        ("Take amoxicillin 500 mg daily.", True)
    ] * 6


def test_only_a_random_sample_corrects_the_score(run):
    sample = labels(run, Take="no")[:25]
    [comparison] = clinjudge.agree(run, sample)["comparisons"]
    strict = comparison["corrections"][1]
    assert (strict["figure"], strict["judge"], strict["corrected"]["value"]) == pytest.approx(("strict", 0.8, 0.6))
    assert strict["corrected"]["interval"][0] < 0.6 < strict["corrected"]["interval"][1] < 0.8
    [targeted] = clinjudge.agree(run, [row | {"sample": "Targeted"} for row in sample])["comparisons"]
    assert (targeted["sample"], targeted["corrections"]) == ("targeted", [])


def test_labelling_only_the_flagged_items_is_noticed(run):
    flagged = [row for row in labels(run) if row["label"] == "no"]
    assert "may not be a random sample" in clinjudge.agree(run, flagged)["warnings"][0]
    assert clinjudge.agree(run, labels(run))["warnings"] == []


def test_ratings_of_whole_notes_correlate_with_their_scores(score):
    rows = [visit(f"v{n}", facts=["Dry cough", *(f"Invention {k}" for k in range(n))]) for n in range(6)]
    ratings = [{"id": f"v{n}", "rater": r, "rating": 9 - n + (r == "b")} for n in range(6) for r in "ab"]
    [comparison] = clinjudge.agree(score(rows, only="veracity"), ratings)["comparisons"]
    assert set(comparison["statistics"]) == {"pearson", "spearman"}
    assert comparison["statistics"]["spearman"]["value"] == pytest.approx(1)
    assert comparison["among_raters"]["statistics"]["icc"]["value"] == pytest.approx(0.875)


def test_labels_whose_item_column_is_unknown_are_not_taken_for_ratings(run):
    with pytest.raises(clinjudge.ClinjudgeError, match="name their column 'item'"):
        clinjudge.agree(run, [{"id": "v0", "statement": text, "label": 1} for text in ("Cough.", "No fever.")])


def test_items_are_found_by_their_text_and_strays_are_counted(run):
    rows = [{"ID": "v0", "Fact": " no FEVER", "Label": "1"}, {"ID": "v0", "Fact": "No rash.", "Label": "Y"}]
    found = clinjudge.agree(run, write_csv("labels.csv", rows, "utf-16", delimiter=";"))
    assert (found["comparisons"][0]["items"], found["unmatched"]) == (1, ["labels.csv, row 3"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"label": "correct"}, "row 3: 'label' must be yes"),
        ({"label": "4"}, "row 3: this item takes yes"),
        ({"label": "no"}, "row 3: the same rater labels this otherwise at labels.csv, row 2"),
        ({"rater": ""}, "row 3: 'rater' is blank"),
        ({"item_id": ""}, "row 3: the row names no item"),
    ],
)
def test_bad_labels_name_their_row(run, cli, change, message):
    first = labels(run)[0]
    ended = cli("agree", "run", write_csv("labels.csv", [first, first | change]))
    assert (ended.status, message in ended.err) == (2, True)


def test_the_command_lists_disagreements_as_text(score, cli):
    run = score([visit(facts=["=SUM(A1) [red]\x1b[2J", "Dry cough"])], only="veracity")
    write_csv("labels.csv", [row | {"label": "yes"} for row in labels(run)])
    ended = cli("agree", "run", "labels.csv", "--disagreements", "out.csv", "--show-text")
    assert (ended.status, "=SUM(A1) [red]" in ended.out, "\x1b[2J" in ended.out) == (0, True, False)
    [row] = csv.DictReader(Path("out.csv").read_text(encoding="utf-8-sig").splitlines())
    assert row["item"].startswith("'=SUM")
    assert json.loads(cli("agree", "run", "labels.csv", "--json").out) == clinjudge.agree("run", "labels.csv")
    assert "is an input" in cli("agree", "run", "labels.csv", "--disagreements", "labels.csv").err


def test_without_text_the_figures_stay(run, cli):
    command = ["agree", "run", write_csv("labels.csv", labels(run, Take="no"))]
    assert "amoxicillin" in cli(*command, "--show-text").out
    for ended in (cli(*command), cli(*command, "--no-text", "--show-text"), cli(*command, "--no-text", "--json")):
        said = (ended.out + ended.err).lower()
        assert (ended.status, "kappa" in said, "amoxicillin" in said, "v0" in said) == (0, True, False, False)
    whole = clinjudge.agree(run, "labels.csv")
    assert clinjudge.agree(run, "labels.csv", no_text=True) == whole | {"disagreements": []}
    assert (cli(*command, "--no-text", "--disagreements", "out.csv").status, Path("out.csv").exists()) == (2, False)


@given(st.text(max_size=6) | st.floats() | st.sampled_from(["Yes.", "1,5", "-", "9" * 400]))
def test_any_label_is_read_or_refused(label):
    try:
        [read] = read_labels([{"item_id": "x", "label": label}])
    except clinjudge.ClinjudgeError as error:
        assert "label" in str(error)
    else:
        assert read.value in ("yes", "unclear", "no", "pass", "fail", None) or abs(read.value) < float("inf")
