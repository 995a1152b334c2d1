"""A rubric as a measure: points, options, scales and conditions."""

import json
from pathlib import Path

import pytest

import clinjudge
from tests.loopback import block
from tests.samples import figures, two_systems, visit, visits

CRITERIA = [
    {"question": "dry cough", "points": 3, "importance": "critical", "tags": ["history"]},
    {"question": "cardiology", "points": -2},
    {"question": "wheeze", "options": {"Full": 2, "Part": 1, "Slight": 0.5}, "points": 2, "tags": ["history"]},
    {"question": "How clear is it?", "scale": {0: "murky", 10: "clear"}},
    {"question": "no fever", "applies_when": "insulin", "points": 50},
]


def rubric(criteria=CRITERIA):
    Path("ward.json").write_text(json.dumps({"criteria": criteria}))
    return {"rubric": "ward.json", "only": "ward"}


def test_the_score_is_the_points_earned_over_the_positive_points_that_apply(score):
    run = score([visit()], **rubric())
    found = figures(run, "ward")
    assert list(run.verdicts["verdict"]) == ["yes", "yes", "Slight", 4, "not applicable"]
    assert found["score"] == pytest.approx((3 - 2 + 0.5 + 0.4) / 6)
    assert (found["judged"], found["total"], found["not_applicable"], found["critical"]) == (4, 4, 1, 1)
    assert found["tags"]["history"]["score"] == pytest.approx(3.5 / 5)
    assert found["criteria"]["How clear is it?"]["mean"] == 4


def test_only_the_pooled_score_is_clipped(score):
    run = score([visit()], **rubric([{"question": "wheeze"}, CRITERIA[1]]))
    assert (figures(run, "ward")["score"], list(run.notes["score"])) == (0, [-2])


def test_where_nothing_applies_there_is_no_score_and_nothing_failed(score):
    run = score([visit()], **rubric(CRITERIA[4:]))
    assert (figures(run, "ward")["score"], run.status) == (None, "complete")


def test_an_empty_note_earns_nothing(server, score):
    assert figures(score([visit(note="")], **rubric()), "ward")["criteria"]["dry cough"]["score"] == 0
    assert not server.calls


def test_the_judge_sees_the_transcript_only_for_criteria_that_ask(server, score):
    score([visit()], **rubric([{"question": "alone"}, {"question": "beside", "sees": ["transcript"]}]))
    assert {call.questions[0]: "What brings you" in call.prompt for call in server.calls} == {
        "alone": False,
        "beside": True,
    }


def test_a_missing_reference_is_an_error_before_any_request(server, score):
    with pytest.raises(clinjudge.ClinjudgeError, match="reference"):
        score([visit()], rubric="explanation", only="explanation")
    assert not server.calls


def test_an_unjudged_penalty_counts_against_a_gate(server, score):
    server.respond = lambda call: "".join(
        block(call, n) + "\n" for n, question in enumerate(call.questions, 1) if question != "cardiology"
    )
    run = score([visit()], **rubric(CRITERIA[:2]), fail_under="ward=0.9")
    [gate] = run.to_dict()["gates"]
    assert (figures(run, "ward")["score"], gate["passed"], gate["value"]) == (1, False, pytest.approx(1 / 3))


def test_systems_are_compared_by_points(score):
    [pair] = clinjudge.compare(score(two_systems(10), **rubric(CRITERIA[:2])))["pairs"]
    found = pair["differences"][0]
    assert (found["measure"], found["baseline"], found["outcome"], found["losses"]) == ("ward", 1, "worse", 10)


def test_a_panel_takes_the_mean_on_a_scale(server, score):
    server.respond = lambda call: f"### Question 1\nSo.\nScore: {4 if 'claude' in call.body['model'] else 9}"
    run = score([visit()], **rubric(CRITERIA[3:4]), judge=["openai/gpt-4o", "anthropic/claude-sonnet-4-6"])
    assert list(run.verdicts["verdict"]) == [6.5]


def test_labels_can_name_options(score):
    run = score(visits(4), **rubric([{"question": "room 0", "options": {"Full": 1, "None": 0}}]))
    labels = [{"id": f"v{n}", "item": "room 0", "label": "none" if n else "Full"} for n in range(4)]
    result = clinjudge.agree(run, labels)
    assert (result["comparisons"][0]["items"], result["disagreements"]) == (4, [])
