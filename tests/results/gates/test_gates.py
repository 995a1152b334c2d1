import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clinjudge import ClinjudgeError
from clinjudge.measures.recall import Recall
from clinjudge.measures.rubric import RubricMeasure
from clinjudge.measures.veracity import Veracity
from clinjudge.results.gates.naming import Gate, read_gates
from tests.loopback import block, by_overlap
from tests.samples import two_systems, veracity_flags, visit, visits, write_csv

MEASURES, SYSTEMS = {own.name: own for own in (Recall(), Veracity(), RubricMeasure("safety v1.2"))}, ["llama3:8b", "s"]


@pytest.mark.parametrize(
    ("text", "gate"),
    [
        ("recall=0.9", Gate(True, 0.9, "score", "recall")),
        (" Recall.Critical = 95% ", Gate(True, 0.95, "critical", "recall")),
        ("safety v1.2=1", Gate(True, 1, "score", "safety v1.2")),
        (
            "llama3:8b:veracity.strict_interval.low=.8",
            Gate(True, 0.8, "strict_interval.low", "veracity", None, "llama3:8b"),
        ),
        ("veracity.sections.Plan.strict=0.9", Gate(True, 0.9, "strict", "veracity", "Plan")),
        ("veracity.facts_per_note=12", Gate(True, 12, "facts_per_note", "veracity")),
        ("usage.cost_usd=5", Gate(True, 5, "usage.cost_usd")),
    ],
)
def test_gates_are_read(text, gate):
    assert read_gates(text, (), MEASURES, SYSTEMS) == [gate]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("recall", "a number"),
        ("recall=nan", "a number"),
        ("recall=90", "from 0 to 1"),
        ("style=0.5", "no such measure"),
        ("recall.strict=0.5", "no such figure"),
        ("gpt:recall=0.5", "no system"),
        ("veracity.notes_contradicted=0.1", "lower is better"),
        ("veracity.sections.Plan.strcit=0.9", "end it with a figure"),
    ],
)
def test_a_bad_gate_is_refused(text, cause):
    with pytest.raises(ClinjudgeError, match=cause):
        read_gates(text, (), MEASURES, SYSTEMS)


@given(st.lists(st.sampled_from([*MEASURES, *SYSTEMS, *".:=%", "sections", "low", "score", "1", "usage"])).map("".join))
def test_any_text_is_a_gate_or_a_clear_error(text):
    try:
        [gate] = read_gates([text], (), MEASURES, SYSTEMS)
    except ClinjudgeError as error:
        assert str(error).startswith("--fail-under")
    else:
        assert gate.measure in MEASURES


def test_a_gate_holds_for_every_system_unless_it_names_one(score):
    run = score(two_systems(2), fail_under={"recall.critical": 1, "old:veracity": 1}, fail_over="usage.requests=99")
    assert [(g["system"], g["passed"]) for g in run.to_dict()["gates"]] == [
        ("old", True),
        ("new", False),
        ("old", True),
        (None, True),
    ]
    assert not run.passed


@pytest.mark.parametrize(
    ("flag", "gate", "status"),
    [
        ("--fail-under", "veracity=0.75", 0),
        ("--fail-under", "veracity=0.7501", 1),
        ("--fail-under", "veracity.interval.low=0.75", 1),
        ("--fail-under", "veracity.sections.subjective=1", 0),
        ("--fail-under", "veracity.sections.Plan=0.6", 1),
        ("--fail-under", "veracity.sections.Nowhere=0", 1),
        ("--fail-over", "veracity.notes_contradicted=0", 0),
        ("--fail-over", "veracity.unsupported=0", 1),
        ("--fail-over", "agreement.veracity.ties=0", 1),
    ],
)
def test_exit_statuses_of_score_and_report(cli, server, flag, gate, status):
    write_csv("notes.csv", [visit()])
    assert cli("score", "notes.csv", *veracity_flags(server), flag, gate).status == status
    assert cli("report", "run", flag, gate).status == status


def test_a_bad_gate_costs_no_request(cli, server):
    write_csv("notes.csv", [visit()])
    assert cli("score", "notes.csv", *veracity_flags(server), "--fail-under", "recall=1").status == 2
    assert not server.calls


def test_unjudged_items_count_against_the_system_and_one_wins_over_three(cli, server):
    def silent_on_referrals(call):
        asked = (number for number, question in enumerate(call.questions, start=1) if "Refer" not in question)
        return by_overlap(call) if call.kind == "facts" else "\n".join(block(call, number) for number in asked)

    server.respond = silent_on_referrals
    write_csv("notes.csv", [visit()])
    command = ["score", "notes.csv", *veracity_flags(server)]
    ended = cli(*command, "--fail-under", "veracity=0.8", "--json")
    summary = json.loads(ended.out)
    assert (ended.status, summary["systems"]["s"]["veracity"]["score"], summary["gates"][0]["value"]) == (1, 1, 0.75)
    assert "counted against it" in ended.err
    assert cli(*command, "--fail-under", "veracity=0.75").status == 3
    assert cli(*command, "--fail-over", "veracity.notes_contradicted=0.5").status == 1
    assert cli(*command, "--fail-over", "veracity.contradicted=0").status == 1


def test_a_null_score_an_unjudged_note_and_a_skip_fail_any_limit(server, score):
    def reason(rows, gate, **options):
        [result] = score(rows, fail_under=gate, overwrite=True, **options).to_dict()["gates"]
        return None if result["passed"] else result["reason"]

    assert reason([visit(checklist=["no fever"])], "recall.critical=0", only="recall") == "the figure has no value"
    assert "skipped 1 note" in reason(
        [visit(checklist=["no fever"]), visit("b", transcript="")], "recall=0", only="recall"
    )
    server.respond = lambda call: "" if call.kind == "facts" and "Room 1" in call.prompt else by_overlap(call)
    assert "1 note could not be judged" in reason(visits(2), "veracity=0", only="veracity")


def test_a_refusal_without_a_fault_may_be_a_contradiction(server, score):
    server.respond = lambda call: by_overlap(call).replace("Fault: unsupported. ", "")
    assert not score([visit()], only="veracity", fail_over="veracity.notes_contradicted=0").passed
