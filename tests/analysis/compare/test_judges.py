import pytest

import clinjudge
from clinjudge import ClinjudgeError
from tests.loopback import by_overlap
from tests.samples import lines, two_systems, visit

OTHER = {"judge": "openai/gpt-4o-mini", "out": "second"}


def contrary(call):
    """Words its own facts, believes in referrals, and doubts coughs."""
    if call.kind != "veracity":
        return by_overlap(call).replace(": ", ": Indeed, ") if call.kind in ("facts", "checklist") else by_overlap(call)
    verdicts = ("Response C: No." if "cough" in question else "Response A: Yes." for question in call.questions)
    return "\n".join(f"### Question {number}\n{verdict}" for number, verdict in enumerate(verdicts, start=1))


def test_two_judges_on_the_same_facts(server, score, cli):
    first = score(two_systems(6), only="veracity")
    server.respond, server.calls = contrary, []
    second = score(two_systems(6), only="veracity", facts_from=first, **OTHER)
    assert not server.of_kind("facts")
    same = ("item_id", "item", "note_span", "section")
    assert [[line[k] for k in same] for line in lines("run")] == [[line[k] for k in same] for line in lines("second")]
    assert "facts:openai/gpt-4o " in second.to_dict()["signature"]

    result = clinjudge.compare(first, second)
    [judges] = result["judges"]
    found = judges["measures"]["veracity"]
    assert (found["items"], found["flips"], found["unshared"], found["agreement"]["value"]) == (48, 12, 0, 0.75)
    assert found["kappa"]["value"] == pytest.approx(-1 / 7)
    assert {(flip["item"], *flip["verdicts"]) for flip in judges["flips"]} == {
        ("Dry cough for three days.", "yes", "no"),
        ("Refer to cardiology.", "no", "yes"),
    }
    assert [list(side) for side in judges["rankings"][0]["scores"]] == [["old", "new"], ["new", "old"]]
    assert "does not hold" in judges["conclusion"]
    assert [(p["baseline"], p["candidate"]) for p in result["pairs"]] == [
        ("run/old", "run/new"),
        ("second/old", "second/new"),
    ]
    ended = cli("compare", "run", "second", "--fail-on-regression")
    assert (ended.status, "36 of 48 veracity verdicts" in ended.out, "different judges" in ended.err) == (1, True, True)


def test_judges_that_agree_keep_the_ranking_and_code_checks_do_not_count(score):
    [judges] = clinjudge.compare(score(two_systems(2)), score(two_systems(2), **OTHER))["judges"]
    assert judges["conclusion"].endswith("The ranking of the systems holds.")
    assert judges["measures"]["style"]["items"] == 40


def test_judges_with_their_own_facts_are_pointed_to_the_flag(server, score):
    first = score([visit()], only="veracity")
    server.respond = contrary
    [judges] = clinjudge.compare(first, score([visit(system="renamed")], only="veracity", **OTHER))["judges"]
    assert judges["measures"]["veracity"]["agreement"]["value"] is None
    assert "--facts-from" in judges["notices"][-1]


def test_a_drafted_checklist_is_taken_over_and_an_edited_note_is_not(server, score, caplog):
    first = score([visit("a"), visit("b")], only="recall,veracity")
    server.calls = []
    score([visit("a"), visit("b", note="A rash.")], only="veracity", facts_from="run", **OTHER)
    assert [list(call.lines.values()) for call in server.of_kind("facts")] == [["A rash."]]
    assert "row 2 is without facts in the run" in caplog.text
    score([visit("a")], only="recall", facts_from=first, **OTHER)
    assert not server.of_kind("checklist")
    assert {line["origin"] for line in lines("second")} == {"drafted"}
    with pytest.raises(ClinjudgeError, match="holds no facts"):
        score([visit("c")], facts_from=first, **OTHER)
    with pytest.raises(ClinjudgeError, match="would replace"):
        score([visit("a")], facts_from=first, overwrite=True)
