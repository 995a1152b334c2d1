"""Installs clinjudge as a user would, outside the checkout. This needs a package index."""

import json
import shutil
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest

from tests.house_rules import EXAMPLE, classifier
from tests.pages import Person
from tests.samples import NOTE, TRANSCRIPT, visit, write_csv
from tests.serving import running_app, running_service, send

ROOT = Path(__file__).parents[2]
EXAM = [{"question": "Which drug comes first?", "A": "Insulin", "B": "Metformin", "answer": "B", "response": "B"}]


def run(*command, status=0):
    ended = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert ended.returncode == status, ended.stdout + ended.stderr
    return ended.stdout + ended.stderr


class Environment:
    def __init__(self, folder, requirement):
        venv.create(folder, with_pip=True)
        self.python, self.program = folder / "bin" / "python", folder / "bin" / "clinjudge"
        self.install(requirement)

    def install(self, *arguments):
        run(self.python, "-m", "pip", "install", "--no-compile", "--constraint", ROOT / "constraints.txt", *arguments)

    def __call__(self, *arguments, status=0):
        return run(self.program, *arguments, status=status)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from the source distribution, so that is checked too."""
    run(sys.executable, "-m", "build", "--outdir", folder := tmp_path_factory.mktemp("dist"), ROOT)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def base(wheel, tmp_path_factory):
    return Environment(tmp_path_factory.mktemp("base"), wheel)


def scores_with_an_llm(installed, server):
    judge = "--judge", "gpt-4o", "--api-base", server.url
    installed(
        "score", write_csv("n.csv", [visit()]), *judge, "--rubric", "soap", "--export", "run.xlsx", "--out", "run"
    )
    veracity = json.loads(Path("run/summary.json").read_text())["systems"]["s"]["veracity"]
    return (veracity["judged"], veracity["score"]) == (4, 0.75) and Path("run/report.html").is_file()


def test_the_wheel_holds_every_file_of_the_package(wheel):
    tracked = {name.removeprefix("src/") for name in run("git", "-C", ROOT, "ls-files", "src").split()}
    assert tracked and tracked <= set(zipfile.ZipFile(wheel).namelist())


def test_the_base_install_works_with_an_llm_judge(base, server):
    assert "torch" not in run(base.python, "-m", "pip", "list") and scores_with_an_llm(base, server)
    base("demo", "--judge", "claude-sonnet-4-6", "--api-base", server.url)
    base("probe", "n.csv", "--judge", "gpt-4o", "--api-base", server.url)
    Path("visit.txt").write_text(TRANSCRIPT), Path("note.txt").write_text(NOTE)
    texts = "--transcript", "visit.txt", "--note", "note.txt"
    assert "1 fact unsupported" in base("check", *texts, "--judge", "gpt-4o", "--api-base", server.url, status=1)
    base("qa", "mcq", write_csv("exam.csv", EXAM))
    base("prompts", "prompts")
    base("rubric", "new", "ward.xlsx", "--from", "soap")
    base("rubric", "check", "ward.xlsx")


def test_without_an_extra_a_command_names_the_ways_on(base):
    notes, exam = write_csv("n.csv", [visit()]), write_csv("exam.csv", EXAM)
    assert 'pip install "clinjudge[local]", or name an LLM judge with --judge' in base("score", notes, status=2)
    needs = {
        "app": ["app"],
        "serve": ["serve"],
        "audit": ["qa", "audit", exam],
        "metrics": ["qa", "blank", exam],
        "ray": ["score", notes, "--ray", "local"],
        "local": ["qa", "mcq", exam, "--model", "hf:any/model"],
    }
    assert all(f'"clinjudge[{extra}]"' in base(*command, status=2) for extra, command in needs.items())


def test_an_outside_package_adds_a_measure_and_a_judge(base, server, monkeypatch):
    base.install(EXAMPLE)
    notes, llm = write_csv("n.csv", [visit()]), ("--judge", "gpt-4o", "--api-base", server.url)
    assert "Gate FAILED" in base(
        "score", notes, *llm, "--measure", "follow_up", "--fail-under", "follow_up=1", status=1
    )
    with classifier() as service:
        monkeypatch.setenv("CLASSIFIER_URL", service.url)
        assert "Judge: endpoint" in base("score", notes, "--judge", "endpoint", "--only", "veracity")
    assert len(service.claims) == 4


def test_from_a_git_url(base, server):
    base.install("--force-reinstall", "--no-deps", f"git+{ROOT.as_uri()}")
    assert "git+file" in run(base.python, "-m", "pip", "freeze") and scores_with_an_llm(base, server)


@pytest.mark.extras
@pytest.mark.parametrize("extra", ["local", "metrics", "app", "serve", "audit", "ray", "azure", "vertex"])
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_each_extra_alone(wheel, server, tmp_path, request, extra, source):
    # The pip that comes with Python 3.11 refuses a git URL without a host here.
    from_git = f"clinjudge[{extra}] @ git+{ROOT.as_uri().replace('file://', 'file://localhost', 1)}"
    installed = Environment(tmp_path / "venv", from_git if source == "git" else wheel)
    installed.install(f"clinjudge[{extra}]")  # as the message for a missing extra has it
    assert scores_with_an_llm(installed, server)
    exam = write_csv("exam.csv", EXAM)
    match extra:
        case "local":
            assert "gives 10 mg, not 40 mg" in installed("demo")
        case "metrics":
            assert "bertscore" in installed("qa", "blank", exam, "--bertscore-model", "bert-base-uncased").lower()
            run(installed.python, "-c", "import clinjudge; clinjudge.load_metric('rougeL')")
        case "app":
            with running_app(tmp_path, python=installed.python) as (address, _):
                Person(request.getfixturevalue("browser"), address).sees("Score my notes")
        case "serve":
            llm = "--judge", "gpt-4o", "--api-base", server.url
            with running_service(tmp_path, *llm, python=installed.python) as (address, *_):
                assert send(f"{address}/v1/check", {"transcript": TRANSCRIPT, "note": NOTE})[1]["findings"]
        case "azure" | "vertex":
            run(
                installed.python,
                "-c",
                f"import {'azure.identity' if extra == 'azure' else 'google.auth.transport.requests'}",
            )
            assert f"Installed: {extra}." in installed("doctor", "--judge", "gpt-6-luna", "--api-base", server.url)
        case "audit":
            assert "no fault" in installed("qa", "audit", exam)
        case "ray":
            said = run(ROOT / ".ci" / "loopback-only", installed.program, "demo", "--ray", "local")
            assert "gives 10 mg, not 40 mg" in said
    shutil.rmtree(tmp_path / "venv")
