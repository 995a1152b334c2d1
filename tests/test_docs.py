"""The docs' examples run, and their tables keep up with the code."""

import re
from pathlib import Path

import pandas as pd
import pytest

from clinjudge.comparison.results import Difference, JudgePair, Pair
from clinjudge.models.config import named_models
from clinjudge.models.settings import ModelSettings
from clinjudge.probes.results import ErrorFigures, HarmlessFigures
from clinjudge.qa.audit.results import AuditSummary
from clinjudge.qa.cases import read_cases
from clinjudge.qa.fuzz.details import read_details
from clinjudge.qa.fuzz.results import FuzzSummary
from clinjudge.rubrics.checklists import read_checklist
from clinjudge.rubrics.reading import load_rubric
from clinjudge.rubrics.rubric import Criterion
from clinjudge.runs.records import VerdictRecord
from clinjudge.runs.summary import AnswerInsights, Summary, SystemScore
from tests.samples import visit, write_csv

ROOT = Path(__file__).parents[1]
COMMANDS = (
    "generate",
    "score",
    "compare",
    "report",
    "probe",
    "agree",
    "models fetch",
    "qa open",
    "qa mcq",
    "qa vqa",
    "qa fuzz",
    "qa audit",
    "app",
)
COMMANDS += tuple(f"rubric {name}" for name in ("new", "check", "try", "draft", "convert"))


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def example(name, language):
    path = Path(f"example.{language}")
    path.write_text(re.search(rf"```{language}\n(.*?)```", page(name), re.S)[1], encoding="utf-8")
    return path


def test_the_reference_has_exactly_the_flags_that_help_shows(cli):
    def flags(text):
        return set(re.findall(r"--[a-z][a-z-]+[a-z]\b", text)) - {"--help"}

    shown = "".join(cli(*command.split(), "--help").out for command in COMMANDS)
    assert flags(page("docs/reference.md")) == flags(shown)


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("results", Summary),
        ("results qa", SystemScore),
        ("results", VerdictRecord),
        ("rubrics", Criterion),
        ("open-questions", AnswerInsights),
        ("fuzzing", FuzzSummary),
        ("audit", AuditSummary),
        ("comparing", Pair),
        ("comparing", Difference),
        ("comparing", JudgePair),
        ("llm-judges", ModelSettings),
        ("checking-a-judge", ErrorFigures),
        ("checking-a-judge", HarmlessFigures),
    ],
)
def test_every_field_is_documented(name, model):
    text = "".join(page(f"docs/{own}.md") for own in name.split())
    assert [field for field in model.model_fields if f"`{field}`" not in text] in ([], ["format"])


@pytest.mark.parametrize("name", ["README.md", "docs/reference.md", "docs/checking-a-judge.md"])
def test_python_examples_run(server, monkeypatch, name):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("ANTHROPIC_API_BASE", server.url)
    write_csv("notes.csv", [visit()])
    pd.DataFrame({"fact": ["dry cough"]}).to_excel("checklist.xlsx")
    names = {}
    exec(example(name, "python").read_text(encoding="utf-8"), names)
    assert names["run"].status == "complete"


def test_the_benchmarks_examples_run(bench):
    exec(example("docs/text-metrics.md", "python").read_text(encoding="utf-8"), names := {})
    assert names["scores"]["rougeL"] == pytest.approx(0.8)
    assert bench("mcq", example("docs/qa.md", "csv"), responses=[{"id": 1, "response": "B"}]).items["correct"].all()


def test_file_examples_are_valid():
    assert list(named_models(example("docs/llm-judges.md", "toml"))) == ["ward", "careful"]
    assert load_rubric(example("docs/rubrics.md", "yaml")).name == "safety"
    assert list(read_checklist(example("docs/input.md", "csv"), ["visit-1"])) == ["", "visit-1"]
    assert len(read_cases([example("docs/open-questions.md", "csv")], {}, None)[0].rules) == 2
    assert len(read_details(example("docs/fuzzing.md", "csv"))) == 2
