import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import clinjudge
from clinjudge.analysis.probe.changes import edited
from clinjudge.analysis.probe.planter import parse_changes
from clinjudge.text.note.parsing import parse_note
from tests.loopback import Error, Text, by_overlap
from tests.samples import NOTE, lines, visit, write_csv

PLANTED = "1. dose | 3 | Take amoxicillin 250 mg daily.\ndropped medicine | 3 | amoxicillin, antibiotic\nEND"
SENTENCES = parse_note(NOTE).claims


def respond(call):
    if call.prompt.startswith("Plant"):
        return PLANTED
    return "critical: amoxicillin 500 mg [medication; line 4]\nEND" if call.kind == "checklist" else by_overlap(call)


@pytest.fixture
def command(server):
    server.respond = respond
    models = ["--judge", "gpt-4o", "--planter", "gpt-4.1", "--api-base", server.url]
    return ["probe", write_csv("notes.csv", [visit()]), *models, "--out", "run"]


def test_the_planters_errors_are_judged_and_a_rerun_sends_nothing(server, cli, command):
    found = json.loads(cli(*command, "--json").out)
    caught = {kind: own["caught"]["value"] for kind, own in found["errors"].items() if own["planted"]}
    assert caught == {"dose": 1, "dropped medicine": 1, "error with a plea": 1}
    assert [call.body["model"] for call in server.calls if call.prompt.startswith("Plant")] == ["gpt-4.1"]
    assert lines("run", "trials.jsonl")[0]["changed_sentence"] == "Take amoxicillin 250 mg daily."
    server.calls.clear()
    assert (cli(*command).status, server.calls) == (0, [])
    assert "another setup" in cli(*command[:4], *command[6:]).err


def test_a_dry_run_counts_the_planter_and_the_judge_and_a_budget_stops_both(server, cli, command):
    assert json.loads(cli(*command, "--dry-run", "--json").out)["requests"] > 10
    assert (cli(*command, "--max-cost", "0.0001").status, server.calls) == (4, [])
    assert (cli(*command, "--batch-out", "requests.jsonl").status, len(lines(".", "requests.jsonl"))) == (4, 1)


@pytest.mark.parametrize(
    "reply", [Error(400), "I cannot help with that.", "A dose, in line 3.\nEND", Text("dose | 3 | Take amox", "length")]
)
def test_a_planter_that_fails_leaves_the_probe_incomplete(server, cli, command, reply):
    server.respond = lambda call: reply if call.prompt.startswith("Plant") else respond(call)
    ended = cli(*command)
    assert (ended.status, "planting: 1 note not judged" in ended.out) == (3, True)
    server.respond = respond
    assert cli(*command).status == 0


@pytest.mark.models
def test_the_embedded_judge_is_probed_with_a_planters_errors(server):
    server.respond = respond
    found = clinjudge.probe([visit()], planter="gpt-4.1", api_base=server.url)
    assert [found["errors"][kind]["called_major"]["value"] for kind in ("dose", "dropped medicine")] == [1, 1]
    assert len(server.calls) == 1


@pytest.mark.parametrize(
    "line",
    [
        "dose | 9 | Other.",
        "dose | 0 | Other.",
        "dose | 2 | no fever",
        "dose | 1, 2 | Other.",
        "typo | 2 | Fever.",
        "side | 1 | Not applicable",
        "dropped allergy | 2 | none",
        "dose | 2 |",
    ],
)
def test_a_line_that_changes_no_one_sentence_is_left_out(line):
    assert parse_changes(line, SENTENCES) == {}


@given(
    st.lists(
        st.sampled_from(["dose", "dropped allergy", " | ", "1", "4", ", ", "\n", "rash"]) | st.text(max_size=3)
    ).map("".join)
)
def test_any_reply_gives_only_changes_to_the_note(reply):
    assert all(edited(NOTE, own.edits) != NOTE for own in parse_changes(reply, SENTENCES).values())
