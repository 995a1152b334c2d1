"""Writing rubrics and checklists, in headless Chromium."""

import asyncio
import re
from pathlib import Path

import openpyxl
import pytest

from clinjudge.app import tasks
from clinjudge.app.pages import judges
from clinjudge.rubrics.checklists import read_checklist
from clinjudge.rubrics.reading import load_rubric
from clinjudge.rubrics.rubric import Criterion, Rubric
from clinjudge.rubrics.writing import write_rubric
from tests.samples import APP_JUDGE, visits, write_csv


def workbook(name, rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(name)
    return Path(name)


def cells(path):
    return {sheet.title: [list(row) for row in sheet.values] for sheet in openpyxl.load_workbook(path)}


@pytest.fixture
def ward():
    """A workbook with its author's own notes, answers, column and sheet."""
    criteria = [Criterion(question="latex", expected_for={"A": "yes", "B": "yes"}), Criterion(question="knee")]
    notes = [{"id": "A", "note": "Allergic to latex."}, {"id": "B", "note": "Sore knee."}]
    write_rubric(Rubric(name="Ward 7", criteria=criteria), path := Path("ward.xlsx"), notes, inputs=[], overwrite=False)
    book = openpyxl.load_workbook(path)
    book["Rubric"]["O1"], book["Rubric"]["O2"], book.create_sheet("Minutes")["A1"] = "Source", "A guideline", "Agreed"
    book.save(path)
    return path


def opened(app, file=None, source=None):
    author = app.start().person("/rubrics")
    if file:
        author.upload("A workbook", file)
    elif source:
        author.choose("A saved or ready-made", source)
    author.press("Open this file" if file else "Open" if source else "Write a rubric")
    author.sees("Question 1")
    return author


def test_a_rubric_is_written_and_mended_and_outlives_a_restart(app):
    author = opened(app)
    author.write("Question 1", "cough and fever")
    author.sees("two questions in one")
    author.write("Points", "two")
    author.press("Save")
    author.sees("Not saved. Mend row 1")
    author.write("Points", "2")
    author.press("Add a question")
    author.page.keyboard.type("a rash")
    author.sees("A yes earns 1 point")
    app.stop()
    author.write("Question 1", "dry cough")
    author.sees("Not saved. The app does not answer")
    app.start()
    author.sees("Your draft is kept")
    author.page.reload()
    author.press("Save")
    author.sees(", version 1")
    author.press("Delete row 1")
    author.press("Save")
    author.sees(", version 2")
    saved = [[(c.question, c.points) for c in load_rubric(f"rubrics/my rubric/v{n}.xlsx").criteria] for n in (1, 2)]
    assert saved == [[("dry cough", 2), ("a rash", 1)], [("a rash", 1)]]


def test_loosely_typed_cells_that_are_not_edited_stay_as_they_are(app):
    rows = [
        ["question", "type", "expected", "answers", "points", "importance"],
        ["Are allergies given?", "Yes/No", "Yes", None, "two", "High"],
        ["Is the patient blamed?", "Y/N", "No", None, "1", None],
        ["Is there a plan?", "yes/no", None, "Full = 1\nNone = 0", "1", None],
    ]
    author = opened(app, workbook("loose.xlsx", rows))
    author.sees("a yes/no question has no options".capitalize())
    assert author.field("Answers", nth=2).is_visible()
    author.write("Points", "3")
    rows[1][4] = 3
    assert cells(author.download("Download for Excel")) == {"Sheet": rows}


def test_a_download_has_what_was_just_typed_and_keeps_the_authors_notes_sheets_and_columns(app, ward):
    author, expected = opened(app, ward), cells(ward)
    for text in ("one", "two", "three"):
        author.write("Question 2", text)
        expected["Rubric"][2][0] = text
        assert cells(author.download("Download for Excel")) == expected


def test_own_answers_that_no_longer_fit_can_be_seen_and_mended(app, ward):
    author = opened(app, ward)
    author.choose("Kind of answer", "options")
    author.write("Answers", "Named = 1\nAbsent = 0")
    author.sees("For your own answers, the answer must be one of: Named, Absent")
    author.write("Your answer for A", "Named")
    author.write("Your answer for B", "")
    author.press("Save")
    author.sees(", version 1")
    assert load_rubric("rubrics/Ward 7/v1.xlsx").criteria[0].expected_for == {"A": "Named"}


def test_a_code_check_is_shown_and_can_be_removed(app):
    author = opened(app, source="Ready-made: style")
    author.write("Question 1", "Is the note rude?")
    author.sees("Code answers it, whatever it asks: yes if the note has repeated sentences")
    author.choose("Code answers it", "")
    assert [own.check for own in load_rubric(author.download("Download for Excel")).criteria[:2]] == [
        None,
        "placeholders",
    ]


@pytest.mark.slow
def test_a_trial_uses_the_authors_notes_and_its_answers_name_their_judge(app, ward):
    author = opened(app, ward)
    author.press("Try the rubric")
    author.sees(f"Answered by {APP_JUDGE}")
    assert author.texts(".tried .pane:first-child .text") == ["Allergic to latex.", "Sore knee."]
    assert author.page.get_by_text("You expected: yes").count() == 1
    author.field("The built-in judge").check()
    author.write("Question 2", "hip")
    author.sees("You have changed the rubric")
    author.sees(f"Answered by {APP_JUDGE}")
    author.field(APP_JUDGE).check()
    author.field("Three fictional notes").check()
    author.press("Try the rubric")
    author.sees("C: score")
    assert "You expected" not in author.page.content()


@pytest.mark.slow
def test_a_table_with_its_own_headers_is_matched_on_the_page(app):
    author = opened(app)
    author.write("Question 1", "cough")
    author.field("A file").check()
    author.upload(
        "A note, or a table", workbook("own.xlsx", [["Patient", "Letter"], ["p1", "A cough."], ["p2", "Well."]])
    )
    author.sees("Choose the column that holds the note")
    author.choose("The note ", "Letter")
    author.choose("The visit's id", "Patient")
    author.press("Try the rubric")
    author.sees("p1: score 1.00")
    assert not re.search("--[a-z]|command", author.page.inner_text("body"))


@pytest.mark.slow
def test_a_judge_that_never_replies_holds_up_nobody_and_can_be_cancelled(app, server, monkeypatch):
    server.respond = lambda _: asyncio.sleep(3600)
    monkeypatch.setattr(tasks, "SLOW_SECONDS", 0.5)
    ann, bo = app.start().person("/judges"), app.person("/judges", "Bo")
    ann.press("Test this judge")
    ann.sees("No answer has come")
    monkeypatch.setattr(judges, "HOSTED_SECONDS", 1)
    bo.press("Test this judge")
    bo.sees("It gave no answer within 1 seconds")
    ann.press("Cancel")
    ann.sees("Cancelled.")
    assert not app.site.task("Ann", f"test {APP_JUDGE}").is_active


def test_checklist_rows_read_as_in_a_file_and_outlive_a_restart(app, score):
    run = score(visits(2, checklist=["Dry cough", "*3 days", "Rest"]), only="recall")
    editor = app.start(run).person("checklist")
    editor.press("Delete row 1")
    editor.sees("Deleted: *3 days")
    for number, text in enumerate(("HISTORY", "Fever\nRash", "Must not mention:", "Diabetes", "- smoking"), start=4):
        editor.press("Add a row")
        editor.write(f"Item {number}", text)
    editor.sees("Diabetes: smoking")
    assert [line.partition(" · ")[0] for line in editor.texts(".reading")] == [
        "The note must record: Rest",
        "A heading, which is not scored: HISTORY",
        "The note must record: Fever",
        "The note must record: Rash",
        "A heading, which is not scored: Must not mention:",
        "The note must not record: Diabetes",
        "The note must not record: Diabetes: smoking",
    ]
    editor.write("Item 3", "Bed rest")
    downloaded = read_checklist(editor.download("Download all"), None)
    app.stop()
    app.start(run)
    editor.page.reload()
    editor.press("Save")
    editor.sees("Saved as version 1")
    Path("typed.txt").write_text("Bed rest\nHISTORY\nFever\nRash\nMust not mention:\nDiabetes\n- smoking")
    assert downloaded == read_checklist("run/checklists/v1.csv", None)
    assert downloaded["v0"] == read_checklist("typed.txt", None)[""]
    assert [item.text for item in downloaded["v1"]] == ["Dry cough", "Dry cough: 3 days", "Rest"]


def test_a_checklist_is_uploaded_and_two_people_who_save_one_visit_are_told(app, score):
    app.start(score(visits(2, checklist=["Rest"]), only="recall"))
    ann, bo = app.person("checklist"), app.person("checklist", "Bo")
    bo.write("Item 1", "Gout")
    ann.upload(
        "Upload a checklist", write_csv("list.csv", [{"id": "v0", "item": "Fever"}, {"id": "v1", "item": "Rash"}])
    )
    ann.sees("1 other visit")
    ann.press("Save")
    ann.sees("Saved as version 1")
    bo.page.get_by_role("button", name="Save", exact=True).dblclick()
    bo.sees("Someone else has saved v0 meanwhile, as: Fever")
    bo.press("Save mine in its place")
    bo.sees("Saved as version 2")
    saved = read_checklist("run/checklists/v2.csv", None)
    assert {id: items[0].text for id, items in saved.items()} == {"v0": "Gout", "v1": "Rash"}


def test_a_draft_that_is_not_kept_or_a_save_that_failed_never_turns_into_reassurance(app):
    author = opened(app)
    other = app.person(author.page.url)
    other.write("Question 1", "from the other window")
    other.sees("A yes earns")
    author.write("Question 1", "mine")
    author.sees("changed this draft in another window")
    author.field("A file").check()
    with author.page.expect_response("**/trial"):
        author.upload("A note, or a table", write_csv("notes.csv", visits(1)))
    author.sees("The visit's id")
    author.sees("changed this draft in another window")
    other.page.context.set_offline(True)
    other.press("Save")
    other.sees("Not saved")
    with other.page.expect_response(other.page.url):
        other.page.context.set_offline(False)
    other.page.wait_for_timeout(200)
    assert (other.texts(".mover .news.problem") != [], Path("rubrics").exists()) == (True, False)


def test_a_colleagues_rubric_of_the_same_name_is_not_taken_over_unasked(app):
    for author in (opened(app), app.person("/rubrics", "Bo")):
        if author.name == "Bo":
            author.press("Write a rubric")
        author.write("Question 1", author.name)
        author.page.get_by_role("button", name="Save", exact=True).dblclick()
        author.sees("my rubric, version 1")
    author.sees("Not saved yet")
    author.press("save it as the next version")
    author.sees("Saved as my rubric, version 2")
