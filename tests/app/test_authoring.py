"""Rubrics, checklists, drafts and messages, below the pages."""

import ast
import io
import re
import zipfile
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import clinjudge
from clinjudge.app.authoring.checklist_rows import ChecklistRow, read_rows, rows_of
from clinjudge.app.authoring.rubrics import RubricStore, check_draft
from clinjudge.app.authoring.workbooks import DraftRow, RubricWorkbook, uploaded_workbook, workbook_of
from clinjudge.app.drafts import Draft, Drafts
from clinjudge.app.messages import reworded
from clinjudge.app.scoring.columns import choose_columns
from clinjudge.app.scoring.documents import guess_documents
from clinjudge.app.storage import Upload, file_name
from clinjudge.files.workbook_edits import edited_workbook
from clinjudge.rubrics.reading import builtin_names, builtin_rubric, load_rubric
from clinjudge.rubrics.rubric import Criterion, Rubric


def saved(workbook, draft):
    store = RubricStore(Path("shelf"))
    return store.source(store.save(check_draft(draft, workbook).rubric, workbook.edited(draft, "")))


@pytest.mark.parametrize("name", builtin_names())
def test_a_rubric_goes_through_the_editor_unchanged(name):
    workbook = RubricWorkbook(workbook_of(rubric := builtin_rubric(name)))
    assert check_draft(workbook.draft(""), workbook).rubric == rubric
    assert workbook.edited(workbook.draft(""), "") == workbook.content


def test_a_rubrics_name_cannot_lead_out_of_its_folder():
    workbook = RubricWorkbook(workbook_of(Rubric(name="../../x", criteria=[Criterion(question="a")])))
    assert saved(workbook, workbook.draft("")).resolve().parent.parent == Path("shelf").resolve()


def test_a_csv_file_keeps_its_own_column_and_its_description_when_its_first_row_goes():
    table = b"question,source,rubric description\nIs a given?,NICE,For wards\nIs b given?,SIGN,\n"
    workbook = RubricWorkbook(uploaded_workbook(Upload("mine.csv", table)))
    draft = workbook.draft("mine")
    draft.rows[0].is_deleted = True
    draft.rows.append(DraftRow(cells={"question": "=c\x1b?", "points": "2"}))
    rubric = load_rubric(path := saved(workbook, draft))
    assert (rubric.name, rubric.description, [c.points for c in rubric.criteria]) == ("mine", "For wards", [1, 2])
    assert (rubric.criteria[1].question, "SIGN" in list(openpyxl.load_workbook(path).active.values)[1]) == (
        "=c\x1b?",
        True,
    )


def test_formulas_keep_their_values_and_merged_cells_their_meaning():
    sheet = (book := openpyxl.Workbook()).active
    for row in (["A title"], ["section", "question", "points"], ["Plan", "a?", 1], [None, "b?", 1], [None, "c?", 1]):
        sheet.append(row)
    sheet.append([None, "Total", "=SUM(C3:C5)"])
    sheet.merge_cells("A3:A5")
    book.save(plain := io.BytesIO())
    with zipfile.ZipFile(plain) as before, zipfile.ZipFile(valued := io.BytesIO(), "w") as after:
        for name in before.namelist():
            after.writestr(name, re.sub(rb"</f><v ?/>|</f><v></v>", b"</f><v>3</v>", before.read(name)))
    workbook = RubricWorkbook(valued.getvalue())
    draft = workbook.draft("mine")
    draft.rows[0].is_deleted, draft.rows[2].cells["section"] = True, "Assessment"
    path = saved(workbook, draft)
    assert [(c.question, c.section) for c in load_rubric(path).criteria] == [("b?", "Plan"), ("c?", "Assessment")]
    assert openpyxl.load_workbook(path).active["C6"].value == "=SUM(C3:C5)"


LINES = [
    "HISTORY",
    "Plan",
    "Plan:",
    "Must not mention:",
    "Denies:",
    "Cough",
    "*3 days",
    "**at night",
    "- nil",
    "Pain:",
    "1. Rest",
]


@given(
    st.lists(st.tuples(st.sampled_from(LINES), st.sampled_from(["", "", "critical"]), st.sampled_from(["", "", "no"])))
)
def test_items_that_are_shown_as_rows_read_as_the_same_items(typed):
    read = read_rows([ChecklistRow(question=q, importance=i, expected=e) for q, i, e in typed])
    again = read_rows(rows_of(read.items)).items
    assert [(i.text, i.expected, i.importance) for i in again] == [
        (i.text, i.expected, i.importance) for i in read.items
    ]


def test_a_window_that_was_left_open_does_not_undo_a_newer_draft():
    drafts = Drafts(Path("drafts"), "Ann")
    drafts.keep("a", Draft(opened=2))
    drafts.keep("a", Draft(opened=2))
    with pytest.raises(clinjudge.ClinjudgeError, match="another window"):
        drafts.keep("a", Draft(opened=1))
    assert Drafts(Path("drafts"), "Bo").get("a", Draft) is None
    drafts.path("a").write_text('{"format": 2}')
    with pytest.raises(clinjudge.ClinjudgeError, match="newer"):
        drafts.get("a", Draft)


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_own_headers_are_found_whatever_the_separator_and_a_known_one_can_be_left_unread(separator):
    rows = [["An export"], [" "], ["Patient", "Letter", "Model"], ["p1", '"Cough, fever; rest, fluids, tea"', "a"]]
    Path("t.csv").write_text("\n".join(map(separator.join, rows)))
    Path("own.csv").write_text(Path("t.csv").read_text().replace("Model", "Ward"))
    assert list(choose_columns([Path("own.csv")], {}).examples) == ["Patient", "Letter", "Ward"]
    found = choose_columns([Path("t.csv")], {"note": "Letter", "system": "", "id": "gone"})
    assert (sorted(found.examples), found.renamed) == (["Letter", "Patient", "model"], {"note": "Letter", "system": ""})


def test_no_message_that_a_page_can_show_gives_advice_about_a_terminal():
    source = Path(clinjudge.__file__).parent
    folders = ("files", "rubrics", "measures", "judge", "models", "runs", "results", "notes/score", "notes/try_rubric")
    texts = [
        node.value
        for folder in folders
        for path in (source / folder).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Constant)
        and isinstance(node.value, str)
        and re.search(r" --[a-z]|same command", node.value)
    ]
    assert len(texts) > 50
    assert [text for text in texts if re.search(r" --[a-z]|same command", reworded(f"A cause. Do {text}"))] == []
    assert (
        reworded("it cannot judge this. Name an LLM judge with --judge MODEL")
        == "it cannot judge this. Choose a larger judge"
    )


@pytest.mark.parametrize(
    ("names", "visits"),
    [
        (["lee_note.txt", "kim_transcript.txt"], ["lee", "kim"]),
        (["Lee letter.docx", "transcript.txt"], ["Lee", "Lee"]),
        (["राम_note.txt", "रोम.vtt", "note.txt"], ["राम", "रोम", ""]),
    ],
)
def test_documents_that_name_different_visits_are_not_paired(names, visits):
    assert [own.visit for own in guess_documents(list(map(file_name, names)))] == visits


def test_a_formula_that_was_filled_down_outlives_its_first_row():
    (book := openpyxl.Workbook()).active.append(["question"])
    for row in (2, 3):
        book.active.append(["a", f"=A{row}"])
    book.save(plain := io.BytesIO())
    shared = {b"<f>A2</f>": b'<f t="shared" si="0" ref="B2:B3">A2</f>', b"<f>A3</f>": b'<f t="shared" si="0"/>'}
    with zipfile.ZipFile(plain) as before, zipfile.ZipFile(filled := io.BytesIO(), "w") as after:
        for name in before.namelist():
            after.writestr(name, re.sub(rb"<f>A\d</f>", lambda found: shared[found[0]], before.read(name)))
    edited = edited_workbook(filled.getvalue(), "Sheet", {}, [2])
    assert openpyxl.load_workbook(io.BytesIO(edited)).active["B3"].value == "=A3"
