from pathlib import Path

import pytest

import clinjudge
from clinjudge.core.questions import Unjudged, Verdict
from clinjudge.judge.second_opinion import WEIGHTS, combined
from tests.loopback import Error
from tests.samples import figures, lines, veracity_flags, visit, write_csv

AGREES, DISAGREES = Verdict("yes", "It is there.", support=0.97), Verdict("no", "It is 5 mg.", support=0.02)


def together(first, second, **fields):
    return combined(Verdict(first, "So.", **fields), second, WEIGHTS)


@pytest.mark.parametrize(
    ("first", "second", "verdict", "review"),
    [
        ("yes", AGREES, "yes", False),
        ("yes", DISAGREES, "unclear", True),
        ("unclear", AGREES, "yes", True),
        ("unclear", DISAGREES, "unclear", False),
        ("no", AGREES, "no", True),
        ("no", DISAGREES, "no", False),
        ("yes", Unjudged("not English", "skipped"), "yes", False),
    ],
)
def test_it_moves_a_verdict_only_between_yes_and_unclear(first, second, verdict, review):
    result = together(first, second)
    assert (result.value, result.review, "Second opinion" in result.explanation) == (verdict, review, review)


def test_support_rises_with_either_judge_and_a_tie_never_passes():
    assert together("no", DISAGREES).support < together("no", AGREES).support < together("yes", AGREES).support
    assert together("unclear", AGREES, tie=True).value == "unclear"


@pytest.mark.models
def test_a_wrong_dose_that_the_llm_passed_is_marked_with_both_verdicts(server, cli):
    server.respond = lambda _: "".join(f"### Question {n}\nFine.\nEvidence: 4\nResponse A: Yes.\n" for n in (1, 2))
    write_csv("notes.csv", [visit(facts='["Amoxicillin 250 mg daily.", "Dry cough for three days."]')])
    ended = cli("score", "notes.csv", *veracity_flags(server), "--second-opinion", "--show-text")
    wrong, right = lines("run")
    assert (wrong["review"], wrong["passed"], right["review"], right["passed"]) == (True, False, False, True)
    assert [(m["judge"], m["verdict"]) for m in wrong["members"]] == [("openai/gpt-4o", "yes"), ("local", "no")]
    assert figures(clinjudge.load_run("run"))["review"] == 1
    for shown in (ended.out, Path("run/report.html").read_text(encoding="utf-8")):
        assert "To review" in shown
        assert "gives 500 mg, not 250 mg" in shown
    assert "second_opinion" in cli("score", "notes.csv", *veracity_flags(server)).err


@pytest.mark.models
def test_it_is_no_member_of_a_panel(server, score):
    server.respond = lambda call: (
        f"### Question 1\nSo.\nResponse {'C: No' if 'mini' in call.body['model'] else 'A: Yes'}."
    )
    judges = ["openai/gpt-4o", "openai/gpt-4o-mini"]
    options = {"only": "veracity", "judge": judges, "second_opinion": True}
    rows = [visit(facts=["Dry cough for three days."])]
    assert clinjudge.estimate(rows, **options).requests == 2
    assert score(rows, **options).to_dict()["agreement"]["veracity"]["ties"] == 1


@pytest.mark.models
def test_it_never_stands_in_for_a_missing_verdict(server, score):
    server.respond = lambda _: Error(400)
    run = score([visit(facts=["Dry cough for three days."])], only="veracity", second_opinion=True)
    assert (run.status, lines(run.folder)[0]["verdict"]) == ("incomplete", None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"second_opinion": True}, "--second-opinion is for an LLM judge"),
        ({"second_opinion": True, "judge": ["local", "gpt-4o"]}, "cannot both vote"),
        ({"thorough": True, "judge": "gpt-4o"}, "--thorough is for the embedded judge"),
    ],
)
def test_flags_that_would_do_nothing_are_refused(options, message):
    with pytest.raises(clinjudge.ClinjudgeError, match=message):
        clinjudge.score([visit()], **options)
