import json
import subprocess
import sys
from pathlib import Path

import pytest

from clinjudge.models.local import checkpoints
from clinjudge.runs import scoring
from tests.samples import visit, write_csv


@pytest.fixture
def run_score(cli, server):
    notes = write_csv("my notes.csv", [visit()])
    return lambda *flags: cli("score", notes, "--judge", "openai/gpt-4o", "--api-base", server.url, *flags)


@pytest.mark.parametrize("command", [[], ["score"]])
def test_help_imports_nothing_heavy(command):
    arguments = [sys.executable, "-X", "importtime", "-m", "clinjudge", *command, "--help"]
    imported = {
        line.split("|")[-1].strip()
        for line in subprocess.run(arguments, capture_output=True, text=True, check=True).stderr.split("\n")
    }
    assert "typer" in imported
    assert not imported & {"litellm", "torch", "pandas"}


def test_json_is_all_that_stdout_gets(run_score):
    ended = run_score("--json", "--only", "style,veracity")
    summary = json.loads(ended.out)
    assert ended.status == 0
    assert summary == json.loads(Path("runs/my-notes-openai-gpt-4o/summary.json").read_text())
    assert list(summary["systems"]["s"]) == ["style", "veracity"]


def test_unjudged_items_exit_with_3(server, run_score):
    server.respond = lambda call: "No."
    ended = run_score()
    assert ended.status == 3
    assert "not judged" in ended.out


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (["--column", "note"], "--column takes"),
        (["--checklist", "gone.csv"], "gone.csv: no such file"),
        (["--limit", "x"], "--limit"),
    ],
)
def test_bad_usage_exits_with_2(run_score, flags, complaint):
    ended = run_score(*flags)
    assert (ended.status, ended.out) == (2, "")
    assert complaint in ended.err


def test_a_bug_shows_no_traceback_and_no_patient_text(run_score, monkeypatch):
    def broken(*_, **__):
        raise KeyError("dry cough")

    monkeypatch.setattr(scoring, "judge_cases", broken)
    ended = run_score()
    assert ended.status == 70
    assert "KeyError" in ended.err
    assert "cough" not in ended.err


def test_without_the_local_extra_both_ways_on_are_named(cli, monkeypatch):
    monkeypatch.setattr(checkpoints, "find_spec", lambda name: None)
    ended = cli("score", write_csv("notes.csv", [visit()]))
    assert (ended.status, ended.err.count("\n")) == (2, 1)
    assert '"clinjudge[local]"' in ended.err
    assert "--judge" in ended.err
