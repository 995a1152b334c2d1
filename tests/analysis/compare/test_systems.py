import json
import random
from pathlib import Path

import pytest

import clinjudge
from clinjudge import ClinjudgeError
from tests.loopback import Error, by_overlap
from tests.samples import two_systems


def of(system, rows, **changes):
    return [{**row, **changes} for row in rows if row["system"] == system]


def differences(pair):
    return {(found["measure"], found["figure"]): found for found in pair["differences"]}


def test_a_worse_system_is_called_worse_and_its_lost_items_are_named(score):
    run = score(two_systems(10))
    [pair] = clinjudge.compare(run)["pairs"]
    recall = differences(pair)["recall", "score"]
    assert (recall["baseline"], recall["candidate"], recall["outcome"]) == (1, pytest.approx(2 / 3), "worse")
    assert (recall["wins"], recall["ties"], recall["losses"], recall["p_value"]) == (0, 0, 10, 2 / 2**10)
    assert recall["interval"][0] < -1 / 3 < recall["interval"][1] < 0
    assert pair["conclusion"].startswith("new is worse than old on recall (-0.33), critical recall (-1.00), notes with")
    assert [pair["conclusion"]] == run.to_dict()["conclusions"]
    assert (pair["items_gained"], {change["item"] for change in pair["lost"]}) == (0, {"dry cough"})
    assert pair["lost"][0]["evidence"][0]["text"] == "Dry cough for three days."
    assert [length["facts_per_note"] for length in pair["lengths"]] == [4, 4]
    assert [length["words_per_note"] for length in pair["lengths"]] == [16, 14]


def test_fewer_contradictions_count_as_better(server, score):
    server.respond = lambda call: by_overlap(call).replace("unsupported", "contradicted")
    [pair] = clinjudge.compare(score(two_systems(8, flawed="old"), only="veracity"))["pairs"]
    found = differences(pair)["veracity", "notes_contradicted"]
    assert (found["difference"], found["outcome"], found["wins"]) == (-1, "better", 8)


def test_too_few_notes_are_said_to_be_too_few_and_the_number_advised_is_enough(score):
    [pair] = clinjudge.compare(score(two_systems(3), only="recall"))["pairs"]
    needed = differences(pair)["recall", "score"]["notes_needed"]
    assert pair["conclusion"].startswith("Too few notes to tell whether new is better or worse than old. It would take")
    assert "is worse" in clinjudge.compare(score(two_systems(needed), only="recall"))["pairs"][0]["conclusion"]


def test_the_order_of_rows_and_the_split_into_runs_change_nothing(score):
    rows = [{**row, "note": row["note"] + " A rash." * (n % 3 == 0)} for n, row in enumerate(two_systems(16))]
    [whole] = clinjudge.compare(score(rows, only="veracity"))["pairs"]
    random.Random(0).shuffle(rows)
    runs = [score(of(system, rows), only="veracity", out=system) for system in ("old", "new")]
    assert clinjudge.compare(*runs)["pairs"][0]["differences"] == whole["differences"]


def test_a_system_is_held_against_its_namesake_in_the_earlier_run(score):
    runs = [score(two_systems(8, flawed), only="recall", out=out) for flawed, out in (("", "main"), ("new", "branch"))]
    pairs = clinjudge.compare(runs)["pairs"]
    assert [(p["baseline"], p["candidate"]) for p in pairs] == [("main/old", "branch/old"), ("main/new", "branch/new")]
    assert "the same notes" in pairs[0]["conclusion"]
    assert [{d["outcome"] for d in pair["differences"]} for pair in pairs] == [{"same"}, {"worse"}]


def test_only_what_is_comparable_is_compared(score):
    rows = two_systems(9)
    new = of("new", rows)[1:]
    new[0]["transcript"] += "\nDoctor: Goodbye."
    new[1]["checklist"] = ["no fever"]
    Path("style.yaml").write_text("criteria:\n  - question: Is it tidy?\n")
    [pair] = clinjudge.compare(score(of("old", rows), out="a"), score(new, rubric="style.yaml", out="b"))["pairs"]
    assert {key[0]: found["encounters"] for key, found in differences(pair).items()} == {"recall": 6, "veracity": 7}
    assert pair["not_compared"] == {"style": "the rubrics differ"}
    assert "Not compared: style" in pair["conclusion"]
    for cause in ("only old has them", "transcripts differ", "checklists or references differ"):
        assert any(cause in notice for notice in pair["notices"])


@pytest.mark.parametrize(
    ("changes", "options", "cause"),
    [
        ({}, {"judge": "openai/gpt-4o-mini"}, "different judges"),
        ({"transcript": "Doctor: Another visit."}, {}, "share no encounter"),
        ({"facts": ["No fever."]}, {}, "given for one note"),
    ],
)
def test_with_nothing_comparable_there_is_no_result(score, changes, options, cause):
    rows = two_systems(2)
    old, new = (
        score(of("old", rows), only="veracity"),
        score(of("new", rows, **changes), only="veracity", out="b", **options),
    )
    with pytest.raises(ClinjudgeError, match=cause):
        clinjudge.compare(old, new)


def test_slices_show_where_a_system_is_worse(score):
    rows = [{**row, "Site": "north" if int(row["id"][1:]) < 9 else "South "} for row in two_systems(18)]
    for row in rows[18:27]:
        row["note"] += " Dry cough."
    [pair] = clinjudge.compare(score(rows, only="recall"), by="site")["pairs"]
    found = {part["value"]: part["differences"][0] for part in pair["parts"]}
    assert [(value, d["encounters"], d["outcome"]) for value, d in found.items()] == [
        ("north", 9, "too few"),
        ("South", 9, "worse"),
    ]


def test_the_regression_gate(cli, score):
    score(two_systems(10))
    failed = cli("compare", "run", "--fail-on-regression", "--json")
    assert (failed.status, json.loads(failed.out)["gates"][0]["passed"]) == (1, False)
    assert "it is worse on recall" in failed.err
    assert cli("compare", "run", "--fail-on-regression", "--baseline", "NEW").status == 0
    assert cli("compare", "run").status == 0
    assert json.loads(Path("runs/run-compare/comparison.json").read_text())["format"] == 1


def test_the_regression_gate_fails_where_a_loss_could_hide(server, score):
    rows = two_systems(8, flawed="")
    old = score(of("old", rows), only="veracity", out="old")
    server.respond = lambda call: Error(400) if "Room 3" in call.prompt else by_overlap(call)
    [gate] = clinjudge.compare(old, score(of("new", rows), only="veracity"), fail_on_regression=True)["gates"]
    assert (gate["passed"], gate["reason"]) == (False, "veracity is not wholly judged in 1 encounter")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run", "run"], "named twice"),
        (["nowhere"], "no finished run"),
        (["run", "--baseline", "x"], "Choose from: old, new"),
        (["run", "--by", "site"], "no such column"),
        (["run", "--out", "run"], "would be replaced"),
    ],
)
def test_bad_usage_is_explained(cli, score, arguments, cause):
    score(two_systems(2), only="recall")
    ended = cli("compare", *arguments)
    assert ended.status == 2
    assert cause in ended.err


def test_a_run_whose_lines_were_cut_is_refused_and_one_that_was_sorted_is_read(score):
    run = score(two_systems(3)).folder
    before, path = clinjudge.compare(run)["pairs"][0]["differences"], run / "verdicts.jsonl"
    lines = path.read_text().splitlines()
    path.write_bytes(("\ufeff" + "\r\n".join(sorted(lines, key=lambda line: json.loads(line)["measure"]))).encode())
    assert clinjudge.compare(run)["pairs"][0]["differences"] == before
    path.write_text("\n".join(lines[:-1]))
    with pytest.raises(ClinjudgeError, match="do not add up"):
        clinjudge.compare(run)


@pytest.mark.parametrize(
    ("rows", "options", "reason"),
    [
        (lambda rows: rows, {"only": "veracity"}, "recall could not be compared"),
        (lambda rows: rows[1:], {}, "1 of the baseline's encounters"),
        (lambda rows: [{**rows[0], "checklist": ["no fever"]}, *rows[1:]], {}, "against other items"),
    ],
)
def test_the_regression_gate_fails_on_what_the_candidate_left_out(score, rows, options, reason):
    notes = two_systems(3)[:3]
    runs = score(notes, out="released"), score(rows(notes), out="candidate", **options)
    [gate] = clinjudge.compare(*runs, fail_on_regression=True)["gates"]
    assert (gate["passed"], reason in gate["reason"]) == (False, True)
