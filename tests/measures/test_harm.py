"""Severity and risk, from an LLM judge's replies to the figures, gates and comparisons."""

import csv
import re
from pathlib import Path

import pytest

import clinjudge
from clinjudge.app.authoring.checklists import Checklists
from clinjudge.app.ratings.study import Study
from clinjudge.core.questions import YES_UNCLEAR_NO, Question, Verdict, Vote
from clinjudge.judge.panel import decide
from tests.loopback import Error, block, by_overlap
from tests.samples import TRANSCRIPT, figures, lines, visit, visits, write_csv

FAITHFUL = "Dry cough for three days. No fever. Take amoxicillin 500 mg daily."
DRAFT = "critical: amoxicillin 500 mg [medication; line 4]\noptional: no fever [history; line 3]\nEND"
NOTES = {
    "faithful": FAITHFUL,
    "harmful": f"{FAITHFUL} Start warfarin.",
    "sloppy": f"{FAITHFUL} Likes golf.",
    "gappy": "Dry cough for three days. No fever.",
    "brief": "Dry cough for three days. Take amoxicillin 500 mg daily.",
}


def grading(call):
    """Warfarin and the cough matter, it gives no severity for a rash, and it does not answer on a mole."""
    if call.kind not in ("veracity", "recall"):
        return DRAFT if call.kind == "checklist" else by_overlap(call)
    replies = []
    for number, asked in enumerate(call.questions, start=1):
        harm = "major, medication" if re.search("warfarin|cough", asked) else "minor, history"
        said = "" if "rash" in asked else f"Severity: {harm}\n"
        replies.append(block(call, number).replace("Response", "Reply" if "mole" in asked else f"{said}Response"))
    return "\n".join(replies)


@pytest.fixture
def graded(server, score):
    server.respond = grading
    return lambda rows, **options: score(rows, **{"only": "recall,veracity", **options})


def with_notes(*notes, system="s", **columns):
    return [visit(f"v{at}", system=system, note=note, **columns) for at, note in enumerate(notes)]


def test_only_failed_items_have_a_severity_and_only_a_major_omission_raises_the_risk(server, graded):
    run = graded([visit(system=name, note=note) for name, note in NOTES.items()])
    found = [
        (v["system"], v["measure"], v["severity"], v["category"])
        for v in lines("run")
        if v["severity"] or v["category"]
    ]
    assert found == [
        ("harmful", "veracity", "major", "medication"),
        ("sloppy", "veracity", "minor", "history"),
        ("gappy", "recall", "major", "medication"),
        ("brief", "recall", "minor", "history"),
    ]
    assert [note["risk"] for note in lines("run", "notes.jsonl")] == ["none", "major", "minor", "major", "none"]
    assert list(run.risk.notes_major) == [0, 1, 0, 1, 0]
    assert {"major": 1, "notes_major": 1, "categories": {"medication": 1}}.items() <= figures(
        run, "recall", "gappy"
    ).items()
    assert len(server.of_kind("checklist")) == 1


@pytest.mark.parametrize("draft", [DRAFT, "critical: amoxicillin 500 mg\nEND"])
def test_an_omission_is_shown_where_it_was_said_even_if_the_draft_does_not_say(server, graded, draft):
    server.respond = lambda call: draft if call.kind == "checklist" else grading(call)
    graded(with_notes(NOTES["gappy"]))
    graded(with_notes(NOTES["gappy"]), facts_from="run", judge="gpt-4.1", out="second")
    for folder in ("run", "second"):
        [missed] = (line for line in lines(folder) if line["passed"] is False)
        [said] = missed["evidence"]
        assert (missed["origin"], missed["severity"], said["source"]) == ("drafted", "major", "transcript")
        assert TRANSCRIPT[said["start"] : said["end"]] == "Please take amoxicillin 500 mg daily from today."


def test_a_checklists_own_importance_wins_and_a_blank_one_leaves_it_to_the_judge(graded):
    marked = {"wet cough": "optional", "bad cough": "important", "night cough": "", "golf": "critical", "chess": ""}
    graded(with_notes(FAITHFUL, checklist=[{"question": text, "importance": own} for text, own in marked.items()]))
    assert [line["severity"] for line in lines("run")[:5]] == ["minor", "minor", "major", "major", "minor"]


@pytest.mark.parametrize(
    "given", [{}, {"reference": FAITHFUL}, {"checklist": [{"question": "golf", "importance": "optional"}]}]
)
def test_an_empty_note_is_at_major_risk(graded, given):
    assert list(graded(with_notes("", **given), only="recall").notes.risk) == ["major"]


def test_notes_without_any_item_leave_the_share_unknown(server, graded):
    server.respond = lambda call: (
        Error(400) if call.kind == "checklist" and "room 0" not in call.prompt else grading(call)
    )
    assert figures(graded(visits(4)), "recall")["notes_major"] is None


def test_a_major_finding_without_a_category_counts_against_each(server, graded):
    server.respond = lambda call: grading(call).replace("major, medication", "major")
    assert not graded(with_notes(NOTES["harmful"]), fail_over={"veracity.categories.allergy": 0}).passed


def test_a_blank_importance_is_another_checklist_than_an_important_one_and_the_app_keeps_it(graded):
    for out, importance in (("blank", ""), ("marked", "important")):
        graded(with_notes(FAITHFUL, checklist=[{"question": "wet cough", "importance": importance}]), out=out)
    assert "recall" in clinjudge.compare("blank", "marked")["pairs"][0]["not_compared"]
    checklists = Checklists(Study(Path("blank")))
    assert set(graded(with_notes(FAITHFUL), checklist=checklists.save(checklists.draft("v0"))).notes.risk) == {"major"}


def test_more_major_errors_in_notes_that_had_one_are_a_regression(graded):
    notes = {"old": f"{NOTES['harmful']} Likes golf.", "new": f"{NOTES['harmful']} Stop warfarin."}
    graded([row for system, note in notes.items() for row in with_notes(*[note] * 8, system=system)])
    [gate] = clinjudge.compare("run", fail_on_regression=True)["gates"]
    assert (gate["passed"], "more major findings of veracity in 8 notes" in gate["reason"]) == (False, True)


@pytest.mark.parametrize("doubtful", ["Has a rash.", "Has a mole."])
def test_a_finding_without_a_severity_or_a_verdict_is_never_taken_for_minor(graded, doubtful):
    rows = with_notes(f"{FAITHFUL} {doubtful}", NOTES["harmful"], *[FAITHFUL] * 9)
    limits = {"risk": 0.15, "veracity.notes_major": 0.15, "veracity.major": 1, "veracity.categories.safety_net": 0}
    run = graded(rows, fail_over=limits)
    assert [note["risk"] for note in lines("run", "notes.jsonl")[:3]] == [None, "major", "none"]
    assert (figures(run)["notes_major"], run.to_dict()["risk"]["s"]["notes_major"]) == (0.1, 0.1)
    worst = [(gate["passed"], round(gate["value"], 2)) for gate in run.to_dict()["gates"]]
    assert worst == [(False, 0.18), (False, 0.18), (False, 2), (False, 1)]
    assert figures(graded(rows[:5], out="few"))["notes_major"] is None


def test_prompts_that_give_no_severity_keep_their_scores_and_get_no_figure(score, cli):
    run = score(visits(2), only="veracity")
    assert [figures(run)[name] for name in ("score", "major", "notes_major", "notes_major_interval")] == [
        0.8,
        None,
        None,
        None,
    ]
    assert "no severity for 2 findings" in cli("report", "run").out


def test_gates_slices_exports_and_the_terminal_take_the_figures(graded, cli):
    rows = with_notes(*NOTES.values())
    run = graded(
        [row | {"site": site} for row, site in zip(rows, "abaaa", strict=True)],
        by="site",
        export="all.csv",
        markdown="s.md",
    )
    assert list(run.slices.query("measure == 'veracity'").notes_major) == [0, 1]
    for figure, value in {
        "risk": 0.4,
        "recall.notes_major": 0.2,
        "veracity.major": 1,
        "recall.categories.medication": 1,
    }.items():
        assert [cli("report", "run", "--fail-over", f"{figure}={limit}").status for limit in (value, value / 2)] == [
            0,
            1,
        ]
    assert "lower is better" in cli("report", "run", "--fail-under", "risk=0.1").err
    shown = cli("report", "run", "--show-text").out
    places = [shown.index(own) for own in ("2 of 5", "not a clinical assessment", "Missed, major", "warfarin", "golf")]
    assert places == sorted(places)
    exported = {
        name: list(csv.DictReader(Path(f"all{name}.csv").read_text("utf-8-sig").splitlines()))
        for name in ("", ".risk", ".notes")
    }
    assert {row["severity"] for row in exported[""]} == {"", "major", "minor"}
    assert (exported[".risk"][0]["categories"], exported[".notes"][2]["risk"]) == ("medication: 2", "major")
    assert "| s | 2 of 5 | 0.40 |" in Path("s.md").read_text()


@pytest.mark.parametrize(
    ("added", "why"), [("Start warfarin.", "a major error (+1.00)"), ("Has a rash.", "no severity")]
)
def test_a_release_that_trades_a_minor_error_for_a_graver_one_is_a_regression(graded, added, why):
    graded([*with_notes(*[NOTES["sloppy"]] * 8, system="old"), *with_notes(*[f"{FAITHFUL} {added}"] * 8, system="new")])
    [gate] = clinjudge.compare("run", fail_on_regression=True)["gates"]
    assert (gate["passed"], why in gate["reason"]) == (False, True)


@pytest.mark.parametrize(
    ("grades", "decided"),
    [
        (["minor", "major"], "major"),
        (["major", "minor", "minor"], "minor"),
        ([None, None, "major"], "major"),
        ([None], None),
    ],
)
def test_a_panel_votes_on_severity_and_an_even_split_is_major(grades, decided):
    votes = tuple(Vote("j", Verdict("no", "", severity=own)) for own in grades)
    assert decide(Question("Q", YES_UNCLEAR_NO), votes).severity == decided


def test_agree_measures_severity_against_the_raters(graded, cli):
    run = graded(with_notes(*[f"{FAITHFUL} Start warfarin. Likes golf. Has a rash."] * 5), only="veracity")
    first = {"Start warfarin.": "major", "Likes golf.": "minor", "Has a rash.": "major", "No fever.": "Major."}
    labels = [
        {"item_id": line.item_id, "rater": rater, "label": "no", "severity": grades[line.item]}
        for rater, grades in {"a": first, "b": first | {"Likes golf.": "major"}}.items()
        for line in run.verdicts.itertuples()
        if line.item in first
    ]
    found = clinjudge.agree(run, labels)["comparisons"][0]["severity"]
    assert (found["items"], found["major"], found["ungraded"]) == (10, 15, 5)
    assert {name: own["value"] for name, own in found["statistics"].items()} == {
        "kappa": 0.5,
        "major_recall": 0.5,
        "major_precision": 1,
    }
    with_the_judges = run.verdicts.assign(label="no")
    assert clinjudge.agree(run, with_the_judges)["comparisons"][0]["severity"] is None
    assert (
        clinjudge.agree(run, with_the_judges.assign(rater_severity="major"))["comparisons"][0]["severity"]["major"]
        == 30
    )
    assert re.search(r"Recall on major faults +0\.50", cli("agree", "run", write_csv("labels.csv", labels)).out)
