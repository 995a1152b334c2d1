"""Checklists as clinicians write them."""

from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import clinjudge
from clinjudge.rubrics.checklists import read_checklist, read_checklists
from tests.samples import visit

SHORTHAND = [
    ("PC/HPC", ""),
    ("Cough", "c"),
    ("*2weeks", "nc"),
    ("*Sputum", "nc"),
    ("**green", "c"),
    ("PMH", ""),
    ("Nil", "nc"),
    ("Likes golf", "i"),
]


def items(rows, header=("item", "importance")):
    [found] = read_checklist([dict(zip(header, row, strict=False)) for row in rows], None).values()
    return [(item.text, item.importance) for item in found]


def test_stars_make_details_and_unmarked_rows_headings():
    assert items(SHORTHAND) == [
        ("Cough", "critical"),
        ("Cough: 2 weeks", "important"),
        ("Cough: Sputum", "important"),
        ("Cough: Sputum: green", "critical"),
        ("Past medical history: Nil", "important"),
        ("Likes golf", "optional"),
    ]


@pytest.mark.parametrize(
    ("lines", "texts"),
    [
        (["1. Cough", "2) e. coli", "---", "- [ ] Rash"], ["Cough", "e. coli", "e. coli: Rash"]),
        (["Pain", "*> 3 days", "- ve D&V"], ["Pain", "Pain: > 3 days", "- ve D&V"]),
        (["Denies:", "Fever", "No rash", "Plan", "Rest"], ["No Fever", "No rash", "Rest"]),
        (["Denies", "- fever", "Cough"], ["No fever", "Cough"]),
        (["Allergies", "Plan", "Medications"], ["Allergies", "Plan", "Medications"]),
    ],
)
def test_list_marks_go_and_headings_keep_their_meaning(lines, texts):
    assert [text for text, _ in items([[line] for line in lines])] == texts


def test_items_under_must_not_expect_no():
    rows = [{"item": text} for text in ("Cough", "Must not mention:", "Cancer")]
    assert [item.expected for item in read_checklist(rows, None)[""]] == ["yes", "no"]


def test_an_id_that_is_written_once_gets_a_warning(caplog):
    read_checklist([{"id": id, "item": text} for id, text in (("a", "Cough"), ("", "Rash"), ("b", "Gout"))], None)
    assert "row 2 has no id" in caplog.text


def test_y_and_n_under_a_header_that_asks_if_it_is_critical():
    assert items([("Cough", "Y"), ("Rash", "N")], ("fact", "Critical?")) == [
        ("Cough", "critical"),
        ("Rash", "important"),
    ]


def test_indents_in_text_and_in_a_workbook_make_details():
    Path("list.txt").write_text("# Plan\n- Amoxicillin\n  - 500 mg\n- Rest\n")
    book = openpyxl.Workbook()
    for text in ("checklist", "PLAN:", "Amoxicillin", "500 mg", "Rest"):
        book.active.append([text])
    book.active["A4"].alignment = openpyxl.styles.Alignment(indent=1)
    book.save("list.xlsx")
    for file in ("list.txt", "list.xlsx"):
        found = [(item.section, item.text) for item in read_checklist(file, None)[""]]
        assert found == [("Plan", "Amoxicillin"), ("Plan", "Amoxicillin: 500 mg"), ("Plan", "Rest")]


def test_files_in_a_folder_belong_to_the_encounters_that_they_are_named_after():
    Path("lists").mkdir()
    Path("lists/Visit 1 - Checklist.txt").write_text("Cough")
    Path("lists/visit10.txt").write_text("Rash")
    found = read_checklists(["lists"], ["visit_01", "visit_10", "visit_11"])
    assert {id: own[0].text for id, own in found.items()} == {"visit_01": "Cough", "visit_10": "Rash"}


def test_an_llm_is_told_what_a_detail_is_a_detail_of(server, score):
    score([visit(checklist=["Dry cough", "*3days"])], only="recall")
    assert server.calls[0].questions == ["Dry cough", "Dry cough: 3 days"]


@pytest.mark.models
@pytest.mark.parametrize(
    ("note", "verdicts"),
    [
        ("3/7 hx of diarrhoea.", ["yes", "yes"]),
        ("Diarrhoea for 2 weeks.", ["yes", "no"]),
        ("3/7 hx of diarrhoea. Wife also unwell with vomiting, but no diarrhoea.", ["yes", "yes"]),
        ("Diarrhoea for 2 weeks. Headache for 3 days.", ["yes", "no"]),
    ],
)
def test_the_embedded_judge_reads_a_detail_with_its_parent(note, verdicts):
    run = clinjudge.score([visit(note=note, checklist=["Diarrhoea", "*3days"])], only="recall", out="run")
    assert list(run.verdicts["verdict"]) == verdicts


def test_primocks_workbooks_give_each_marked_row_once(public_data):
    files = sorted((public_data / "primock57/consultation_checklists").rglob("*.xlsx"))
    found = [read_checklist(file, None)[""] for file in files]
    assert [len(own) for own in found] == [44, 48, 23, 26, 44, 32, 53]
    assert "Diarrhoea: 3 days" in [item.text for item in found[0]]


LINE = st.lists(
    st.sampled_from(["*", "  ", "-", "#", "PLAN", ":", "cough", "3days", "nil", "?"]), min_size=1, max_size=4
)


@given(st.lists(st.tuples(LINE.map("".join), st.sampled_from(["", "c", "nc", "y", "?"])), min_size=1, max_size=6))
def test_any_outline_gives_items_with_words_or_a_clear_error(rows):
    try:
        assert all(text.strip() for text, _ in items(rows))
    except clinjudge.ClinjudgeError as error:
        assert "row" in str(error)
