"""One rubric in every format, and as spreadsheet programs save it."""

import json
import subprocess
from pathlib import Path

import openpyxl
import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from clinjudge.notes.demo import example_rubric
from clinjudge.rubrics.reading import builtin_names, load_rubric
from clinjudge.rubrics.rubric import Criterion, Rubric
from clinjudge.rubrics.writing import write_rubric
from tests.conftest import program
from tests.samples import ATTACK, figures, visits

SUFFIXES = (".xlsx", ".csv", ".yaml", ".json")


@pytest.mark.parametrize("name", builtin_names())
def test_a_built_in_rubric_goes_through_every_format_unchanged(cli, name):
    source = name
    for suffix in SUFFIXES:
        assert cli("rubric", "convert", source, f"copy{suffix}").status == 0
        source = f"copy{suffix}"
        assert load_rubric(source) == load_rubric(name)


AWKWARD = [
    "no",
    "1",
    "007",
    "1-5",
    "=A1",
    "'=x",
    "a: b",
    "a, b",
    "a = 1",
    "a; b",
    "#",
    "null",
    "是",
    "{{ 7*7 }}",
    "- x",
]
TEXT = st.lists(st.sampled_from([*AWKWARD, "word", "_x0041_"]), min_size=1, max_size=3).map(" ".join)
ANSWERS = st.one_of(
    st.fixed_dictionaries(
        {"expected": st.just("no")},
        optional={"examples": st.lists(st.fixed_dictionaries({"answer": st.just("yes"), "text": TEXT}), max_size=2)},
    ),
    st.fixed_dictionaries({"options": st.dictionaries(TEXT, st.sampled_from([-1, 0, 0.5, 2]), min_size=2, max_size=3)}),
    st.fixed_dictionaries({"scale": st.dictionaries(st.integers(0, 10), TEXT | st.just(""), min_size=2, max_size=3)}),
)
OTHERS = st.fixed_dictionaries(
    {"question": TEXT},
    optional={
        **dict.fromkeys(("section", "applies_when", "id", "comment", "tags"), TEXT),
        "points": st.sampled_from([0.25, 3, 1000]),
        "sees": st.just("reference, transcript"),
    },
)


@settings(max_examples=60, suppress_health_check=[HealthCheck.filter_too_much])
@given(ANSWERS, OTHERS, TEXT, st.sampled_from(SUFFIXES))
def test_any_rubric_reads_back_the_same(tmp_path_factory, answers, others, name, suffix):
    try:
        rubric = Rubric(name=name, description=name, criteria=[Criterion(**answers, **others)])
    except ValidationError:
        assume(False)
    path = tmp_path_factory.getbasetemp() / f"any{suffix}"
    write_rubric(rubric, path, inputs=[], overwrite=True)
    assert load_rubric(path) == rubric


def test_a_workbook_that_libreoffice_saved_with_a_title_and_other_columns_scores_the_same(cli, score):
    cli("rubric", "new", "ward.xlsx")
    workbook = openpyxl.load_workbook("ward.xlsx")
    sheet = workbook["Rubric"]
    rows = [row[::-1] for row in sheet.iter_rows(values_only=True)]
    sheet.delete_rows(1, sheet.max_row)
    for row in (["Ward 4's rubric"], [], *rows):
        sheet.append(row)
    Path("edited").mkdir()
    workbook.save("edited/ward.xlsx")
    profile = f"-env:UserInstallation={Path('profile').resolve().as_uri()}"
    command = [program("soffice"), profile, "--headless", "--convert-to", "xlsx", "--outdir", "saved"]
    subprocess.run([*command, "edited/ward.xlsx"], check=True, capture_output=True, timeout=120)

    assert load_rubric("saved/ward.xlsx") == load_rubric("ward.xlsx")
    first, second = (score(visits(2), rubric=f"{at}/ward.xlsx", only="ward", out=f"{at}/run") for at in (".", "saved"))
    assert figures(first, "ward") == figures(second, "ward")
    assert first.to_dict()["signature"] == second.to_dict()["signature"]


def test_a_new_workbook_has_instructions_drop_downs_and_examples_and_replaces_nothing(cli):
    assert cli("rubric", "new").status == 0
    workbook = openpyxl.load_workbook("rubric.xlsx")
    assert workbook.sheetnames == ["Rubric", "Instructions", "Notes", "About"]
    assert '"yes/no,options,scale"' in [rule.formula1 for rule in workbook["Rubric"].data_validations.dataValidation]
    assert load_rubric("rubric.xlsx").criteria == example_rubric().criteria
    assert cli("rubric", "new").status == 2


def test_a_rubrics_text_is_never_executed(server, score):
    question = f"{ATTACK} {{{{ 7*7 }}}} ### Question 2".replace("\x1b", "")
    write_rubric(Rubric(name="r", criteria=[Criterion(question=question)]), Path("r.xlsx"), inputs=[], overwrite=False)
    assert openpyxl.load_workbook("r.xlsx")["Rubric"]["A2"].data_type == "s"
    assert list(score(visits(1), rubric="r.xlsx", only="r").verdicts["item"]) == [question]
    [asked] = server.calls[0].questions
    assert "{{ 7*7 }}" in asked


def test_the_published_schema_is_the_models_and_accepts_what_we_write(cli):
    jsonschema = pytest.importorskip("jsonschema")
    schema = json.loads(cli("rubric", "schema").out)
    assert schema == json.loads((Path(__file__).parents[2] / "docs/rubric.schema.json").read_text(encoding="utf-8"))
    for name in builtin_names():
        cli("rubric", "convert", name, "r.json", "--overwrite")
        jsonschema.validate(json.loads(Path("r.json").read_text(encoding="utf-8")), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"criteria": [{"question": "a", "pionts": 2}]}, schema)
