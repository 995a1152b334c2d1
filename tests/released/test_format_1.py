"""All that a release stored opens whole. The folder `format-1` was written by version 0.1.0, and must never change."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import yaml

import clinjudge
from clinjudge.app.ratings.marking import Marking, Said
from clinjudge.app.ratings.outcomes import Outcomes
from clinjudge.app.ratings.study import Study
from clinjudge.models.store import ReplyStore
from clinjudge.rubrics.reading import load_rubric
from tests.samples import lines

RUNS = ["notes-local", "notes-llm", "mcq"]


@pytest.fixture(autouse=True)
def released(isolated):
    shutil.copytree(Path(__file__).with_name("format-1"), ".", dirs_exist_ok=True)


def stored_rows(path, query):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(query).fetchall()


def assert_holds(frame, stored):
    read = json.loads(frame.to_json(orient="records", double_precision=15))
    assert len(read) == len(stored) > 0
    for row, line in zip(read, stored, strict=True):
        assert {name: row[name] for name in line.keys() - {"format"}} == {n: line[n] for n in line.keys() - {"format"}}


@pytest.mark.parametrize("name", RUNS)
def test_a_run_opens_with_every_field(name):
    run = clinjudge.load_run(name)
    assert run.to_dict() == json.loads(Path(name, "summary.json").read_text())
    assert_holds(run.verdicts, lines(name))
    scores = [
        {"id": note["id"], "system": note["system"], "measure": measure, "judged": score["judged"]}
        for note in lines(name, "notes.jsonl")
        for measure, score in note["scores"].items()
    ]
    assert_holds(run.notes, scores)


def test_a_benchmarks_items_open():
    assert_holds(clinjudge.load_run("mcq").items, lines("mcq", "items.jsonl"))


@pytest.mark.parametrize("name", RUNS)
def test_a_run_gets_a_report_and_exports_and_does_not_change(cli, name):
    before = {path: path.read_bytes() for path in Path(name).iterdir()}
    ended = cli("report", name, "--export", "all.csv", "--json")
    for system, scores in json.loads(before[Path(name, "summary.json")])["systems"].items():
        for measure, figures in scores.items():
            assert figures.items() <= json.loads(ended.out)["systems"][system][measure].items()
    assert lines(name, "notes.jsonl")[0]["note"][:12] in Path(name, "report.html").read_text(encoding="utf-8")
    assert {path: path.read_bytes() for path in before} == before


def test_runs_are_compared_and_gated(cli):
    [judges] = clinjudge.compare("notes-local", "notes-llm")["judges"]
    assert judges["notes"] == 6
    assert cli("report", "notes-local", "--fail-under", "careful:veracity=0.9").status == 0
    assert cli("report", "notes-local", "--fail-over", "hasty:veracity.notes_contradicted=0").status == 1


@pytest.mark.parametrize(("name", "count"), [("notes-local", 22), ("notes-llm", 24), ("mcq", 0)])
def test_every_stored_reply_is_read(name, count):
    stored = {key: json.loads(value) for key, value in stored_rows(f"{name}/replies.sqlite", "SELECT * FROM replies")}
    with closing(ReplyStore(Path(name))) as store:
        assert ({key: store.get(key) for key in stored}, len(stored)) == (stored, count)


def test_stored_replies_serve_the_prompts_that_they_answered():
    Path("none.jsonl").touch()  # with --batch-in, nothing is sent
    before = lines("notes-llm")
    endpoint = clinjudge.load_run("notes-llm").to_dict()["judge_identity"]["endpoint"]
    inputs = {"data": "notes-local/notes.csv", "checklist": "notes-local/checklist.csv"}
    inputs["prompts"] = Path(__file__).with_name("prompts-0.1.0")
    run = clinjudge.score(**inputs, judge="openai/gpt-4o", api_base=endpoint, out="notes-llm", batch_in="none.jsonl")
    assert (run.status, run.to_dict()["usage"]["requests"]) == ("complete", 24)
    assert [{name: now[name] for name in then} for then, now in zip(before, lines("notes-llm"), strict=True)] == before


@pytest.mark.parametrize("name", ["notes-local", "notes-llm"])
def test_a_run_without_severity_has_no_risk_and_passes_no_gate_on_it(cli, name):
    run = clinjudge.load_run(name)
    assert (set(run.verdicts.severity), set(run.verdicts.category), set(run.notes.risk)) == ({None}, {None}, {None})
    for figure in ("risk", "veracity.notes_major", "veracity.major", "recall.categories.allergy"):
        ended = cli("report", name, "--fail-over", f"hasty:{figure}=1")
        assert (ended.status, "gave no severity" in ended.out) == (1, True)


def test_ratings_of_format_1_take_marks_and_keep_every_row():
    tables = [f"SELECT * FROM {table}" for table in ("answers", "raters", "scales")]
    before = [stored_rows("notes-local/ratings.sqlite", query) for query in tables]
    marking = Marking(study := Study(Path("notes-local")), "Ann")
    first_word = study.load(marking.outputs[0].position).note.note.split()[1]
    marking.mark(marking.outputs[0], Said("error", first_word, "minor", "other"), 0)
    assert [stored_rows("notes-local/ratings.sqlite", query) for query in tables] == before
    assert len(Outcomes(study).labels(None)) == 13


def test_every_raters_answer_finds_its_item():
    stored = stored_rows("notes-local/ratings.sqlite", "SELECT subject, rater, value FROM answers")
    labels = Outcomes(Study(Path("notes-local"))).labels(None)
    assert [(label["item_id"], label["rater"], label["label"]) for label in labels] == stored
    agreement = clinjudge.agree("notes-local", labels)
    assert (agreement["labels"], agreement["unmatched"]) == (12, [])


@pytest.mark.parametrize("name", ["ward.xlsx", "ward.yaml"])
def test_a_rubric_keeps_every_field(cli, name):
    assert cli("rubric", "convert", name, "copy.yaml").status == 0
    assert yaml.safe_load(Path("copy.yaml").read_text()) == yaml.safe_load(Path("ward.yaml").read_text())
    assert len(load_rubric(name).criteria) == 6


@pytest.mark.models
def test_a_run_of_the_old_embedded_judge_is_no_baseline_for_the_new(cli):
    clinjudge.score("notes-local/notes.csv", only="veracity", out="now")
    assert clinjudge.compare("notes-local", "now")["judges"]
    ended = cli("compare", "notes-local", "now", "--fail-on-regression")
    assert (ended.status, "have different judges" in ended.err) == (1, True)
