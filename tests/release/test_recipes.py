"""The recipes of docs/check.md run against their real libraries. `make test-recipes` installs each beside clinjudge."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.loopback import by_overlap
from tests.samples import FAITHFUL, NOTE, TRANSCRIPT, write_csv

ROOT = Path(__file__).parents[2]
NOTES = {"faithful": FAITHFUL, "invented": NOTE, "empty": ""}
VISITS = [{"id": id, "transcript": f"{TRANSCRIPT}\nDoctor: Your name for today is {id}."} for id in NOTES]


def judge_or_scribe(call):
    if call.body["model"] == "scribe":
        return NOTES[call.prompt.split()[-1].rstrip(".")]
    return "critical: dry cough\nEND" if call.kind == "checklist" else by_overlap(call)


@pytest.fixture
def recipe(server):
    server.respond = judge_or_scribe
    variables = {
        "ANTHROPIC_API_BASE": server.url,
        "LOOPBACK_BASE_URL": server.url,
        "LOOPBACK_API_KEY": "none",
        "MLFLOW_DISABLE_TELEMETRY": "true",
        "HOME": str(Path.cwd()),
    }

    def run(title, file, *arguments, further=""):
        code = re.search(rf"### {title}\n.*?```python\n(.*?)```", (ROOT / "docs/check.md").read_text("utf-8"), re.S)[1]
        Path(file).write_text(code + further)
        python = ROOT / "build" / f"recipe-{title.lower()}" / "bin" / "python"
        ended = subprocess.run([python, *arguments], env=os.environ | variables, capture_output=True, text=True)
        return ended.stdout + ended.stderr

    return run


def test_pytest(recipe):
    Path("visits").mkdir()
    for visit in VISITS:
        Path(f"visits/{visit['id']}.txt").write_text(visit["transcript"])
    Path("my_scribe.py").write_text(f"def write_note(said):\n    return {NOTES!r}[said.split()[-1].rstrip('.')]\n")
    shown = recipe("pytest", "test_scribe.py", "-m", "pytest")
    assert "2 failed, 1 passed" in shown and re.search(r"E +Refer to cardiology.\nE +Reason: It is not there.", shown)


def test_inspect(recipe):
    write_csv("visits.csv", VISITS)
    flags = "--model", "openai-api/loopback/scribe", "--log-format", "json", "--log-dir", "logs"
    shown = recipe("Inspect", "scribe.py", "-m", "inspect_ai", "eval", "scribe.py", *flags)
    log = json.loads(next(Path("logs").glob("*.json")).read_text())
    assert log["status"] == "success", shown
    scores = {sample["id"]: sample["scores"]["faithful"] for sample in log["samples"]}
    assert {id: own["value"] for id, own in scores.items()} == {"faithful": "C", "invented": "I", "empty": "I"}
    assert "Refer to cardiology." in scores["invented"]["explanation"]
    assert log["results"]["scores"][0]["metrics"]["accuracy"]["value"] == pytest.approx(1 / 3)


def test_mlflow(recipe):
    write_csv("notes.csv", [visit | {"note": NOTES[visit["id"]]} for visit in VISITS])
    stored = (
        "print([own.rationale for trace in mlflow.search_traces(return_type='list') for own in trace.info.assessments])"
    )
    shown = recipe("MLflow", "evaluate_notes.py", "evaluate_notes.py", further=stored)
    assert re.search(r"'faithful/mean': \S*0\.333", shown) and "Refer to cardiology." in shown, shown
