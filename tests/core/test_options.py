"""The public functions have typed keywords and typed results."""

import inspect
import re
from dataclasses import fields
from pathlib import Path

import pytest
from mypy import api

import clinjudge
from clinjudge.analysis.agree.results import JudgeAgreement
from clinjudge.analysis.options import CompareOptions
from clinjudge.analysis.probe.results import ProbeSummary
from clinjudge.core.summary import Summary
from clinjudge.notes.generate.output import Generation
from clinjudge.qa.audit.results import AuditSummary
from clinjudge.qa.fuzz.results import FuzzSummary
from clinjudge.results.pairs.comparison import Comparison
from tests.house_rules import EXAMPLE
from tests.samples import visit

RESULTS = {
    "agree": JudgeAgreement,
    "audit": AuditSummary,
    "compare": Comparison,
    "fuzz": FuzzSummary,
    "generate": Generation,
    "probe": ProbeSummary,
    "write_report": Summary,
}
PROGRAM = """
from pathlib import Path
import clinjudge
from house_rules.judge import Endpoint
from house_rules.measure import FollowUp

run = clinjudge.score("n.csv", judge="gpt-4o", only=["veracity"], out=Path("r"), fail_under={"veracity": 0.9})
clinjudge.score(data=[{"note": "x"}], judge=[Endpoint(), "local"], measures=[FollowUp()], rubric="soap", out="r")
clinjudge.benchmark("mcq", ["a.csv", "b.csv"], model="hf:x", key_base=0, columns={"id": "n"})
clinjudge.compare(run, "other", margin=0.1)["pairs"]
clinjudge.agree(run, "labels.csv", no_text=True)["comparisons"]
clinjudge.generate("v.csv", model=["a", "b"], out="n.csv")["usage"]["cost_usd"]
clinjudge.score("n.csv", max_costs=5)  # wrong
clinjudge.estimate("n.csv", limit="5")  # wrong
clinjudge.score("n.csv", only=5)  # wrong
clinjudge.score_answers("n.csv", thorough=True)  # wrong
clinjudge.generate("v.csv", model="a")  # wrong
clinjudge.probe("n.csv")["staus"]  # wrong
clinjudge.scores("n.csv")  # wrong
"""


def test_mypy_takes_right_calls_and_names_each_wrong_one(monkeypatch, pytestconfig):
    monkeypatch.setenv("MYPYPATH", str(EXAMPLE))
    Path("program.py").write_text(PROGRAM)
    # The types of the heavy libraries take minutes to read, and no public signature needs them.
    Path("mypy.ini").write_text(
        "[mypy]\nstrict = True\nfollow_imports = skip\nignore_missing_imports = True\n"
        "[mypy-clinjudge.*,pydantic.*]\nfollow_imports = silent\n[mypy-house_rules.*]\nfollow_imports = normal"
    )
    said, _, _ = api.run(["program.py", "--cache-dir", str(pytestconfig.cache.mkdir("mypy"))])
    wrong = {f"program.py:{n}" for n, line in enumerate(PROGRAM.split("\n"), start=1) if line.endswith("# wrong")}
    assert set(re.findall(r"^(\S+:\d+): error", said, re.M)) == wrong, said


@pytest.mark.parametrize("name", [*RESULTS, "score", "estimate", "benchmark", "score_answers"])
def test_a_signature_names_every_keyword(name):
    kinds = [parameter.kind for parameter in inspect.signature(getattr(clinjudge, name)).parameters.values()]
    assert inspect.Parameter.VAR_KEYWORD not in kinds and inspect.Parameter.KEYWORD_ONLY in kinds


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_type_has_the_keys_of_its_record(name):
    returned = inspect.signature(getattr(clinjudge, name)).return_annotation
    assert returned.__annotations__.keys() == RESULTS[name].model_fields.keys()


def test_compare_spells_out_its_options():
    parameters = inspect.signature(clinjudge.compare).parameters
    assert {own.name: own.default for own in fields(CompareOptions) if own.kw_only} == {
        name: own.default for name, own in parameters.items() if name != "runs"
    }


def test_a_misspelt_keyword_is_named_with_the_likely_one():
    with pytest.raises(clinjudge.ClinjudgeError, match=r"'max_costs' is not an option\. Did you mean 'max_cost'"):
        clinjudge.score("n.csv", max_costs=5)


@pytest.mark.parametrize("data", [(), []])
def test_no_data_passes_no_gate(data):
    with pytest.raises(clinjudge.ClinjudgeError, match="no rows"):
        clinjudge.score(data, only="recall", fail_under={"recall": 0.9})


def test_a_blank_value_and_a_comma_in_a_name_mean_what_they_say(bench, score):
    row = {"question": "The pump is the ___.", "answer": "heart", "response": "heart"}
    assert list(bench("blank", [row], metrics="", out="blank").to_dict()["systems"]["data"]) == ["exact_match"]
    Path("own.yaml").write_text("name: a, b\ncriteria:\n- question: dry cough")
    assert list(score([visit()], rubric="own.yaml", only=["a, b"], by="").to_dict()["systems"]["s"]) == ["a, b"]
