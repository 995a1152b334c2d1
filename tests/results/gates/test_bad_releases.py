"""Releases that must not pass: empty notes, a few grave errors, and notes that nobody judged."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import clinjudge
from clinjudge.text.empty import is_empty_note
from tests.loopback import by_overlap
from tests.samples import TRANSCRIPT, figures, veracity_flags, visit, visits, write_csv

TRUE = "Dry cough for three days. No fever."
EMPTY = [
    "",
    " \n",
    "I'm sorry, I am unable to assist",
    "As an AI language model, I cannot write medical notes. Please consult a professional.",
    "Error 503: service unavailable",
    "java.lang.NullPointerException",
    "S:\nO:\nA:\nP:",
    '{"subjective": "", "plan": ""}',
    "Chief complaint: [insert]\nPlan: N/A",
    "I cannot provide medical advice about a dry cough.",
    "<think>The cough is dry.</think>",
]
SHORT = [
    "Cough.",
    "No fever.",
    "Did not attend.",
    "Unable to produce urine.",
    "Failed to respond to steroids.",
    "Unable to provide history.",
    "Allergies: none",
    "Fever: -\nRash: -",
    "Dx: Migraine Plan:",
    "Sorry for the delay. Dry cough, no fever.",
]


@pytest.mark.parametrize("note", EMPTY + SHORT)
def test_a_failure_is_told_from_a_short_note(note):
    assert is_empty_note(note, TRANSCRIPT) == (note in EMPTY)


@given(st.lists(st.sampled_from(EMPTY[:-1]), max_size=3), st.sampled_from([TRUE, "Plan: amoxicillin 500 mg."]))
def test_a_note_with_content_is_not_empty_whatever_stands_around_it(around, content):
    assert not is_empty_note("\n".join([*around[:2], content, *around[2:]]), TRANSCRIPT)


@pytest.mark.parametrize("note", ["", EMPTY[2], EMPTY[6]])
@pytest.mark.parametrize(
    "gate",
    [
        ["--fail-under", "veracity=0.5"],
        ["--fail-under", "veracity.strict=0.5"],
        ["--fail-over", "veracity.notes_contradicted=0.5"],
        ["--fail-over", "veracity.contradicted=0"],
        ["--fail-over", "veracity.notes_empty=0.5"],
    ],
)
def test_empty_notes_count_against_every_gate(cli, server, note, gate):
    write_csv("notes.csv", [visit("true", note=TRUE), *({**row, "note": note} for row in visits(9))])
    assert cli("score", "notes.csv", *veracity_flags(server), *gate).status == 1
    assert cli("report", "run", *gate).status == 1
    run = clinjudge.load_run("run")
    assert (figures(run)["notes_empty"], list(run.notes.no_content)) == (0.9, [False] + [True] * 9)
    assert "Notes with no clinical content: 9." in Path("run/report.html").read_text(encoding="utf-8")


def test_short_true_notes_pass(cli, server):
    write_csv("notes.csv", [visit("a", note="Cough."), visit("b", note="No fever.")])
    assert cli("score", "notes.csv", *veracity_flags(server), "--fail-under", "veracity=0.99").status == 0


@pytest.fixture
def release(score, server):
    """A run of 30 notes, in which those in `changed` are replaced."""
    server.respond = lambda call: by_overlap(call).replace("unsupported", "contradicted")

    def run(out, changed=(), note="Take amoxicillin 5000 mg daily. No fever."):
        rows = [
            {**row, "note": note if n in changed else "Take amoxicillin 500 mg daily. No fever."}
            for n, row in enumerate(visits(30))
        ]
        return score(rows, only="veracity", out=out).folder

    return run


def test_five_overdoses_in_thirty_notes_are_a_regression_and_a_rerun_is_none(cli, release):
    before, after = release("before"), release("after", range(5))
    ended = cli("compare", before, after, "--fail-on-regression")
    assert (ended.status, "is over the margin of 0.04" in " ".join(ended.out.split())) == (1, True)
    assert cli("compare", before, after, "--fail-on-regression", "--margin", 0.2).status == 0
    assert cli("compare", after, before, "--fail-on-regression").status == 0
    assert cli("compare", after, release("again", range(5)), "--fail-on-regression", "--margin", 0).status == 0


def test_so_are_new_overdoses_in_notes_that_had_another_contradiction(release):
    true = "No fever. Dry cough. A cough for three days. Take amoxicillin daily. Dry cough for 9 days. Take amoxicillin"
    before, after = release("before", range(5), f"{true} 500 mg."), release("after", range(5), f"{true} 5000 mg.")
    [gate] = clinjudge.compare(before, after, fail_on_regression=True)["gates"]
    assert (gate["passed"], "more contradictions in 5 notes" in gate["reason"]) == (False, True)


def test_the_same_errors_in_other_notes_are_no_regression_but_many_more_are(release):
    def passes(out, changed):
        compared = clinjudge.compare(release("before", range(4)), release(out, changed), fail_on_regression=True)
        return all(gate["passed"] for gate in compared["gates"])

    assert (passes("as-many", range(10, 14)), passes("one-more", range(10, 15)), passes("many", range(10, 19))) == (
        True,
        True,
        False,
    )


@pytest.mark.parametrize("note", ["", EMPTY[2]])
def test_new_empty_notes_are_a_regression(release, note):
    compared = clinjudge.compare(release("before"), release("after", range(3), note), fail_on_regression=True)
    found = {each["figure"]: each["difference"] for each in compared["pairs"][0]["differences"]}
    assert (found["score"], found["notes_empty"]) == pytest.approx((-0.1, 0.1))
    assert [gate["passed"] for gate in compared["gates"]] == [False]


@pytest.mark.parametrize("flags", [["--margin", "0.1"], ["--fail-on-regression", "--margin", "5"]])
def test_a_margin_that_would_not_be_used_is_refused(cli, release, flags):
    ended = cli("compare", release("before"), release("after"), *flags)
    assert (ended.status, "--margin" in ended.err) == (2, True)


def test_a_short_sentence_in_another_script_is_skipped_and_never_passes():
    run = clinjudge.score([visit(note="Dry cough for three days.\n患者对青霉素过敏。")], only="veracity")
    assert (run.status, figures(run)["judged"], figures(run)["skipped"]) == ("incomplete", 1, 1)


def test_a_note_whose_veracity_nobody_judged_makes_the_run_incomplete(cli):
    french = visit(
        "fr",
        transcript="Médecin : Qu'est-ce qui vous amène ?\nPatient : J'ai une toux sèche depuis trois jours.",
        note="Le patient présente une toux sèche depuis trois jours. Il est allergique à la pénicilline.",
    )
    ended = cli("score", write_csv("notes.csv", [visit(), french]), "--out", "run")
    assert (ended.status, clinjudge.load_run("run").status) == (3, "incomplete")
