"""What a newcomer gets wrong must be said, and not scored in silence."""

from pathlib import Path

import pytest

import clinjudge
from clinjudge import ClinjudgeError
from tests.samples import visits, write_csv


def test_a_checklist_that_is_named_like_a_visit(score, caplog):
    notes = visits(2)
    score(notes, only="recall", checklist=write_csv(f"{notes[0]['id']}.csv", [{"question": "Cough"}]))
    assert "is used for every note" in caplog.text


def test_a_rubric_that_only_leaves_out(score):
    assert "'soap' is not scored" in score(visits(1), rubric="soap", only="veracity").to_dict()["warnings"][0]


def test_a_budget_that_no_request_fits_says_what_would(score):
    assert "could cost $0.0" in score(visits(1), only="veracity", max_cost=0.0001).to_dict()["stopped"]


def test_shown_prompts_hold_the_worked_examples(cli):
    row = {"question": "Which?", "A": "a", "B": "b", "answer": "A"}
    files = write_csv("test.csv", [row]), "--examples", write_csv("dev.csv", [row | {"question": "An example?"}])
    assert "An example?" in cli("qa", "mcq", *files, "--model", "gpt-4o", "--shots", 1, "--show-prompts").out


def test_a_probes_folder_has_no_scores():
    Path("probe.json").write_text("{}")
    with pytest.raises(ClinjudgeError, match="the results of 'probe'"):
        clinjudge.write_report(".")
