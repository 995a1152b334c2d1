"""Raters' answers outlast a change in how their note is read."""

import json

import pytest

import clinjudge
from clinjudge.app.ratings.blind import BlindRating
from clinjudge.app.ratings.outcomes import Outcomes
from clinjudge.app.ratings.review import answer_item
from clinjudge.app.ratings.scales import scales_of
from clinjudge.app.ratings.study import RANDOM, Study
from tests.samples import figures, lines, visit

JSON_NOTE = json.dumps({"id": "n-7", "plan": "Take amoxicillin 500 mg. No fever."})
HTML_NOTE = "<h2>Plan</h2>\n<p>Take amoxicillin 500 mg.</p>"


def rate_all(folder):
    study = Study(folder)
    for item in (items := study.queues[RANDOM, "veracity"]):
        answer_item(study, "Ann", RANDOM, item.item_id, "no")
    BlindRating(study, "Ann", scales_of(study.store)[0]).answer(study.cases[0][0].key, 0, "7")
    return len(items)


@pytest.fixture
def rated(score, monkeypatch):
    """Scores a note as a release would that stored it as `text` and made a fact of each line, and rates it all."""

    def call(text):
        with monkeypatch.context() as patch:
            patch.setattr("clinjudge.files.documents.cells.without_formatting", lambda text, _: text)
            run = score([visit(note=text, facts=[line for line in text.split("\n") if line])], only="veracity")
        return rate_all(run.folder)

    return call


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        ("Dear Colleague,\nNo fever.", "Dear Colleague,\nNo fever."),
        (HTML_NOTE, HTML_NOTE),
        (JSON_NOTE, "## Id\nn-7\n\n## Plan\nTake amoxicillin 500 mg. No fever."),
    ],
)
def test_every_answer_finds_its_item_and_no_score_changes(score, rated, given, stored):
    reviews = rated(stored)
    fresh = score([visit(note=given)], only="veracity", out="fresh")
    for _ in range(2):
        run = score([visit(note=given)], only="veracity")
        outcomes = Outcomes(study := Study(run.folder))
        agreement = clinjudge.agree(run, outcomes.labels(None))
        assert (outcomes.outdated, agreement["labels"], agreement["unmatched"]) == (0, reviews, [])
        assert not any(comparison["corrections"] for comparison in agreement["comparisons"])
        assert any("no score is corrected" in warning for warning in agreement["warnings"])
        assert outcomes.progress(outcomes.scales[0])[0].rated == 1
        assert figures(run) == figures(fresh) and "rated" in {line["origin"] for line in lines("run")}
        assert len(study.queues[RANDOM, "veracity"]) == len(lines("fresh"))


@pytest.mark.parametrize("edit", [("No fever", "Fever"), (" No fever.", ""), ("500", "50"), ("fever.", "fever. Rest.")])
def test_answers_do_not_follow_a_note_that_was_edited(score, rated, edit):
    reviews = rated("## Id\nn-7\n\n## Plan\nTake amoxicillin 500 mg. No fever.")
    run = score([visit(note=JSON_NOTE.replace(*edit))], only="veracity")
    assert Outcomes(Study(run.folder)).outdated == reviews + 1
