"""The docs' examples run, and their tables keep up with the code."""

import re
import runpy
import shlex
from pathlib import Path

import pandas as pd
import pytest
import typer

from clinjudge.analysis.probe.results import ErrorFigures, HarmlessFigures
from clinjudge.cli.main import app
from clinjudge.core.records import VerdictRecord
from clinjudge.core.summary import AnswerInsights, Summary, SystemScore
from clinjudge.models.config import named_models
from clinjudge.models.hosted.routes import find_route
from clinjudge.models.settings import ModelSettings
from clinjudge.notes.check.record import CheckRecord
from clinjudge.notes.reading import read_notes
from clinjudge.qa.audit.results import AuditSummary
from clinjudge.qa.fuzz.details import read_details
from clinjudge.qa.fuzz.results import FuzzSummary
from clinjudge.qa.open.reading import read_cases
from clinjudge.results.pairs.comparison import Difference, JudgePair, Pair
from clinjudge.rubrics.checklists import read_checklist
from clinjudge.rubrics.reading import load_rubric
from clinjudge.rubrics.rubric import Criterion
from clinjudge.service.schema import ChecklistEntry, CheckRequest
from clinjudge.text.transcripts import transcript_segments
from tests.loopback import by_overlap
from tests.samples import TRANSCRIPT, visit, write_csv
from tests.tiny_models import ROWS, TEMPLATE, tiny

ROOT = Path(__file__).parents[1]
PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md"))]


def page(name):
    """Return a page, or for `PAGE#Heading` that section of it."""
    file, _, heading = name.partition("#")
    text = (ROOT / file).read_text(encoding="utf-8")
    return text.split(f"\n## {heading}\n")[1].split("\n## ")[0] if heading else text


def example(name, language):
    path = Path(f"example.{language}")
    path.write_text(re.search(rf"```{language}\n(.*?)```", page(name), re.S)[1], encoding="utf-8")
    return path


def test_no_model_that_we_suggest_is_to_retire():
    texts = [*map(page, PAGES), *(path.read_text(encoding="utf-8") for path in ROOT.glob("src/clinjudge/**/*.py"))]
    names = set(re.findall(r"\b(?:gpt-\d|claude-[a-z])[\w.-]*\w", " ".join(texts)))
    listed = {name: find_route(ModelSettings(model=name)).facts for name in names}
    assert listed
    assert [name for name, facts in listed.items() if not facts or "deprecation_date" in facts] == []


def test_the_command_reference_is_current(capsys):
    runpy.run_path(str(ROOT / "scripts/commands.py"), run_name="__main__")
    assert page("docs/commands.md") == capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("results.md#summary.json", Summary),
        ("results.md#summary.json, qa.md#Multiple choice", SystemScore),
        ("results.md#verdicts.jsonl", VerdictRecord),
        ("rubrics.md", Criterion),
        ("qa.md#Open questions", AnswerInsights),
        ("audit.md#Fuzzing a model", FuzzSummary),
        ("audit.md#Auditing a benchmark", AuditSummary),
        ("results.md#comparison.json", Pair),
        ("results.md#comparison.json", Difference),
        ("results.md#comparison.json", JudgePair),
        ("check.md#The result", CheckRecord),
        ("service.md", CheckRequest),
        ("service.md", ChecklistEntry),
        ("judges.md#LLM judges", ModelSettings),
        ("judges.md#Checking a judge", ErrorFigures),
        ("judges.md#Checking a judge", HarmlessFigures),
    ],
)
def test_every_field_is_documented(name, model):
    text = "".join(page(f"docs/{own}") for own in name.split(", "))
    assert [field for field in model.model_fields if f"`{field}`" not in text] in ([], ["format"])


@pytest.mark.parametrize(
    "name",
    [
        "README.md",
        "docs/python.md",
        pytest.param("docs/architecture.md", marks=pytest.mark.models),
        "docs/judges.md",
        "docs/check.md",
    ],
)
def test_python_examples_run(server, monkeypatch, name):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("ANTHROPIC_API_BASE", server.url)
    write_csv("notes.csv", [visit()])
    pd.DataFrame({"fact": ["dry cough"]}).to_excel("checklist.xlsx")
    names = {}
    exec(example(name, "python").read_text(encoding="utf-8"), names)
    assert names["run" if "run" in names else "result"].status == "complete"


def test_the_benchmarks_examples_run(bench):
    exec(example("docs/qa.md", "python").read_text(encoding="utf-8"), names := {})
    assert names["scores"]["rougeL"] == pytest.approx(0.8)
    assert bench("mcq", example("docs/qa.md", "csv"), responses=[{"id": 1, "response": "B"}]).items["correct"].all()


def commands_in(name):
    blocks = "".join(re.findall(r"```sh\n(.*?)```", page(name), re.S)).replace("\\\n", "")
    split = (shlex.split(line, comments=True) for line in blocks.split("\n"))
    return [words[words.index("clinjudge") + 1 :] for words in split if "clinjudge" in words[:2]]


@pytest.mark.parametrize("name", PAGES)
def test_commands_parse_and_links_lead_somewhere(name):
    for words in commands_in(name):
        command = typer.main.get_command(app)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        command.make_context("clinjudge", words)
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page(name)):
        target = (ROOT / name).parent / file if file else ROOT / name
        headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M) if anchor else []
        assert target.exists() and anchor in [
            "",
            *(re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings),
        ]
    assert name in page("README.md") or name == "README.md"


@pytest.mark.models
@pytest.mark.parametrize("name", ["README.md", "docs/gates.md", "docs/qa.md"])
def test_the_guides_commands_run(cli, server, monkeypatch, name):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("ANTHROPIC_API_BASE", server.url)
    server.respond = lambda call: "Answer: B" if "\nB. " in call.prompt else by_overlap(call)
    write_csv("notes.csv", [visit()])
    write_csv("visits.csv", [{"id": "a", "transcript": TRANSCRIPT}])
    pd.DataFrame({"fact": ["dry cough"], "importance": ["critical"]}).to_excel("checklist.xlsx")
    pd.read_csv(example("docs/qa.md#Open questions", "csv")).to_excel("answers.xlsx", index=False)
    pd.read_csv(example("docs/qa.md", "csv")).to_json("test.jsonl", orient="records", lines=True)
    pd.DataFrame(ROWS[:1]).to_json("train.jsonl", orient="records", lines=True)
    tiny("llama", template=TEMPLATE, max_position_embeddings=400)
    for words in commands_in(name):
        ended = cli(*(re.sub("^hf:.*", "hf:tiny", word) for word in words))
        assert ended.status == 0, (words, ended.err)


def test_file_examples_are_valid():
    [note] = read_notes([[{"note": "Cough.", "transcript": example("docs/input.md", "json")}]], {})
    assert [(line.speaker, line.time) for line in transcript_segments(note.transcript)] == [
        ("Doctor", 1.5),
        ("Patient", 4),
    ]
    assert list(named_models(example("docs/judges.md", "toml"))) == ["ward", "careful"]
    assert load_rubric(example("docs/rubrics.md", "yaml")).name == "safety"
    assert list(read_checklist(example("docs/rubrics.md", "csv"), ["visit-1"])) == ["", "visit-1"]
    assert len(read_cases([example("docs/qa.md#Open questions", "csv")], {}, None)[0].rules) == 2
    assert len(read_details(example("docs/audit.md", "csv"))) == 2


@pytest.mark.parametrize("name", ["measure.py", "judge.py"])
def test_the_examples_of_extending_are_the_packages_own(name):
    assert f"```python\n{page(f'examples/house_rules/house_rules/{name}')}```" in page("docs/extending.md")


def test_the_architecture_has_the_layers_of_the_tree_in_their_order():
    shown = re.findall(r"`(\w+)/`", "".join(re.findall(r"^\| `[^|]*", page("docs/architecture.md"), re.M)))
    assert [*shown, "version"] == re.findall(r"\w+", page(".importlinter").partition("layers =")[2])
    assert set(shown) == {path.parent.name for path in ROOT.glob("src/clinjudge/*/__init__.py")}
