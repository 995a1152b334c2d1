"""`rubric check`, `try` and `draft`."""

import json
from pathlib import Path

import openpyxl
import pytest

import clinjudge
from clinjudge.measures.rubric import needs_an_llm
from clinjudge.rubrics.checking import advise, check_file
from clinjudge.rubrics.reading import builtin_names
from clinjudge.rubrics.rubric import Criterion
from tests.loopback import Error, by_overlap
from tests.samples import figures, visit, visits, write_csv


def workbook(path, rows):
    book = openpyxl.Workbook()
    book.active.title = "Rubric"
    for row in rows:
        book.active.append(row)
    book.save(path)
    return path


def llm(server):
    return ["--judge", "openai/gpt-4o", "--api-base", server.url]


def test_all_errors_come_at_once_with_their_cells(cli):
    rows = [
        ["question", "type", "importance", "points", "expectd"],
        ["Is a plan given?", "yes/no", "critcal", "two", "no"],
        ["How clear is it?", "scale"],
        [None, "yes/no"],
        ["is a plan given?"],
    ]
    ended = cli("rubric", "check", workbook("r.xlsx", rows), "--json")
    errors = [error.removeprefix("r.xlsx, sheet 'Rubric', ") for error in json.loads(ended.out)["errors"]]
    assert ended.status == 2
    assert [error.partition(":")[0] for error in errors] == [
        "column 'expectd'",
        "row 2, column D (points)",
        "row 2, column C (importance)",
        "row 3, column B (type)",
        "row 4, column A (question)",
        "row 5",
    ]
    assert [error.rpartition(". ")[2] for error in errors[:3:2]] == [
        "Did you mean 'expected'?",
        "Did you mean 'critical'?",
    ]


@pytest.mark.parametrize(
    ("fields", "kinds"),
    [
        ({"question": "Does the note give the dose and the route?"}, ["two questions"]),
        ({"question": "Does the note have an assessment and plan?"}, []),
        ({"question": "Does the note not omit allergies?"}, ["double negative"]),
        ({"question": "Does the note not give a dose?", "expected": "no"}, ["double negative"]),
        ({"question": "Is the history adequate?"}, ["vague"]),
        ({"question": "Is the history adequate?", "examples": "yes: Onset given."}, []),
        ({"question": "How clear is the plan?", "scale": "1-5"}, ["unanchored scale"]),
        ({"question": "How clear is the plan?", "scale": "1 = excellent; 5 = poor"}, ["upside down"]),
        ({"question": "What is the dose?"}, ["open question"]),
        ({"question": "Does the dose match the transcript?"}, ["unseen text"]),
    ],
)
def test_advice(fields, kinds):
    assert [advice.kind for advice in advise([("row 2", Criterion(**fields))])] == kinds


def test_headings_totals_and_mixed_separators_are_read_as_meant():
    rows = [
        ["question", "answers", "points", "applies when", "Checked by", "Format"],
        ["PLAN"],
        ["How full is it?", "Full = 1; Part = 0.5\nNone = 0", 2, "always", "me", "short"],
        ["Total", None, 2],
    ]
    checked = check_file(workbook("r.xlsx", rows), as_checklist=False)
    [criterion] = checked.criteria
    assert (checked.errors, criterion.section, len(criterion.options), criterion.applies_when) == ([], "PLAN", 3, "")


@pytest.mark.parametrize(
    ("fields", "needs"),
    [
        ({"question": "Allergies documented"}, False),
        ({"question": "Penicillin allergy"}, False),
        ({"question": "Does the note say how often to take ibuprofen?"}, False),
        ({"question": "Easy to read"}, True),
        ({"question": "No placeholders"}, True),
        ({"question": "Does the plan say when to seek urgent help?"}, True),
        ({"question": "Does the note say which knee?"}, True),
        ({"question": "Allergies documented", "applies_when": "An antibiotic is prescribed"}, True),
    ],
)
def test_the_embedded_judge_takes_only_what_it_can_look_up(fields, needs):
    assert needs_an_llm(Criterion(**fields)) == needs


def test_a_near_duplicate_names_its_twin():
    questions = (
        "Does the note record the allergies?",
        "Does the note record a plan?",
        "Does the note record allergies?",
    )
    [advice] = advise([(f"row {n}", Criterion(question=question)) for n, question in enumerate(questions)])
    assert (advice.place, advice.kind, "row 0" in advice.text) == ("row 2", "near-duplicate", True)


@pytest.mark.parametrize("name", builtin_names())
def test_the_built_in_rubrics_keep_our_own_advice(name):
    checked = check_file(name, as_checklist=False)
    assert (checked.errors, checked.advice) == ([], [])


def test_trying_shows_reasons_mismatches_and_questions_that_never_discriminate(cli, server):
    rows = [["question", "expected for v0", "expected for v1"], ["room 0", "yes", "yes"], ["dry cough"]]
    ended = cli(
        "rubric", "try", workbook("r.xlsx", rows), write_csv("notes.csv", visits(5)), *llm(server), "--show-text"
    )
    shown = " ".join(ended.out.split())
    assert (ended.status, len(server.calls)) == (0, 3)
    assert 'v0: yes (passes) It is there. Note: "Room 0." v1: no (fails) MISMATCH: you expected yes' in shown
    assert "Never discriminates: question 2" in shown
    assert "matches 1 of your 2 answers" in shown


def test_an_edited_rubric_is_tried_again_without_a_flag(cli, server):
    for question in ("sore throat", "ankle"):
        ended = cli("rubric", "try", workbook("r.xlsx", [["question"], [question]]), *llm(server), "--json")
        [criterion] = json.loads(ended.out)["criteria"]
        assert (criterion["question"], criterion["discriminates"]) == (question, True)


def test_a_rubric_that_needs_an_llm_says_so_before_any_model_loads(cli):
    ended = cli("rubric", "try", "quality")
    assert (ended.status, "--judge MODEL" in ended.err, Path("runs").exists()) == (2, True, False)


@pytest.mark.models
def test_the_embedded_judge_gives_the_new_workbooks_own_answers(cli):
    cli("rubric", "new")
    tried = json.loads(cli("rubric", "try", "rubric.xlsx", "--json").out)
    assert (tried["expected"], tried["mismatches"]) == (9, 0)
    assert [criterion["verdicts"][0]["skipped"] for criterion in tried["criteria"]] == [False] * 3 + [True] * 3


@pytest.mark.parametrize("file", ["draft.xlsx", "draft.csv"])
def test_a_drafted_checklist_is_marked_until_it_is_checked(cli, server, score, file):
    assert cli("rubric", "draft", write_csv("notes.csv", visits(2)), "--out", file, *llm(server)).status == 0
    assert figures(score(visits(2), checklist=file, only="recall"), "recall")["sources"] == {"drafted checklist": 2}
    assert len(server.of_kind("checklist")) == 2
    assert cli("rubric", "draft", "notes.csv", "--out", file, *llm(server)).status == 2


def test_a_draft_that_fails_for_one_encounter_keeps_the_others(cli, server):
    server.respond = lambda call: Error(400) if "room 1" in call.prompt else by_overlap(call)
    ended = cli("rubric", "draft", write_csv("notes.csv", visits(3)), *llm(server), "--json")
    assert (ended.status, json.loads(ended.out)["encounters"]) == (3, 2)


@pytest.mark.models
def test_the_embedded_judges_draft_finds_the_same_omissions_as_a_checklist(cli):
    notes = write_csv("notes.csv", [visit(note="Dry cough for three days. No fever.")])
    assert cli("rubric", "draft", notes, "--out", "drafts.csv").status == 0
    given, drafted = (
        clinjudge.score(notes, only="recall", **own) for own in ({"checklist": "drafts.csv"}, {"out": "b"})
    )
    [missed] = given.verdicts.query("severity == 'major'").item
    assert "amoxicillin" in missed
    assert given.verdicts[["item", "verdict"]].equals(drafted.verdicts[["item", "verdict"]])
