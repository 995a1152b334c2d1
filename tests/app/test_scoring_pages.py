"""Scoring notes in the app, in headless Chromium."""

import asyncio
import re
import threading
from pathlib import Path

import openpyxl
import pytest

import clinjudge
from clinjudge.app.scoring.setups import Setup
from clinjudge.app.tasks import Task
from tests.loopback import by_overlap
from tests.pages import Person
from tests.samples import APP_JUDGE, NOTE, TRANSCRIPT, lines, visits, word_file, write_csv
from tests.serving import die, free_port, running_app, wait_until

CHECK = "Check where it goes and what it costs"


@pytest.mark.slow
def test_a_table_with_own_headers_is_scored_as_score_does_and_goes_on_after_a_power_cut(browser, server, tmp_path):
    rows = [{"Patient": own["id"], "Talk": own["transcript"], "Letter": own["note"]} for own in visits(4)]
    table, checklist = write_csv("clinic.csv", rows, delimiter=";"), write_csv("list.csv", [{"item": "a rash"}])
    rubric, judge, port = write_csv("own.csv", [{"question": "amoxicillin"}]), ["--judge", APP_JUDGE], free_port()
    shown = clinjudge.score(visits(1), judge=APP_JUDGE, api_base=server.url, only="style", out="shown").folder
    server.respond = lambda call: asyncio.sleep(3600) if "oom 3" in call.prompt else by_overlap(call)
    with running_app(tmp_path, shown, *judge, "--api-base", server.url, port=port) as (address, _):
        person = Person(browser, address).follow("Score my notes")
        person.upload("Excel, CSV", table)
        person.press("Upload the table")
        for ours, theirs in (("The note ", "Letter"), ("The transcript", "Talk"), ("The visit's id", "Patient")):
            person.choose(ours, theirs)
        person.sees("4 notes of 4 visits, 4 with a transcript")
        person.upload("Checklist", checklist)
        person.sees("Using list.csv")
        person.upload("Or upload a rubric", rubric)
        server.calls.clear()
        person.press(CHECK)
        person.sees(re.compile(r"Text goes to another program.*It will cost about \$0\.\d+", re.S))
        assert server.calls == []
        person.press("Start scoring")
        person.sees("3 of 4 notes done")
    wait_until(lambda: not server.in_flight)
    server.respond, server.calls = by_overlap, []
    with running_app(tmp_path, shown, *judge, "--api-base", server.url, port=port) as (_, log):
        person.sees("Can these notes be trusted?")
        assert server.calls and all("oom 3" in call.prompt for call in server.calls)
        assert "Verdicts" in openpyxl.load_workbook(person.download("all results for Excel")).sheetnames
        assert "You are" not in person.download("this report").read_text()
        person.follow("Runs").sees("4 notes")
        person.page.locator(".card", has_text="clinic").get_by_role("link", name="Review the judge").click()
        person.answer("Does the transcript support", "Yes")
    columns = {"note": "Letter", "transcript": "Talk", "id": "Patient"}
    given = {"columns": columns, "checklist": checklist, "rubric": rubric, "judge": APP_JUDGE, "api_base": server.url}
    [folder] = Path("runs/app").glob("2*")
    assert lines(folder) == lines(clinjudge.score(table, **given, out="by-command").folder)
    assert "cough" not in log.read_text() and person.errors == []


@pytest.mark.slow
def test_documents_are_paired_and_a_run_is_cancelled_and_sends_nothing_to_another_judge(app, server):
    server.respond = lambda _: asyncio.sleep(3600)
    Path("Lee letter.docx").write_bytes(word_file("<w:p><w:r><w:t>No fever.</w:t></w:r></w:p>"))
    for name, text in {"lee_transcript.txt": TRANSCRIPT, "Kim.txt": NOTE, "talk 2.txt": TRANSCRIPT}.items():
        Path(name).write_text(text)
    person = app.start().person("/score")
    person.upload("Notes and transcripts", "Lee letter.docx", "lee_transcript.txt", "Kim.txt", "talk 2.txt")
    person.press("Upload the documents")
    person.sees("3 notes of 3 visits, 1 with a transcript")
    person.choose("It is", "transcript", nth=3)
    person.sees("talk 2.txt: no note has the visit 'talk 2'")
    person.write("Visit", "kim", nth=3)
    person.sees("2 notes of 2 visits, 2 with a transcript")
    person.press(CHECK)
    person.press("Start scoring")
    person.sees("The judge is reading")
    [folder] = Path("runs/app").glob("2*")
    under_way = Setup.open(folder)
    person.press("Cancel")
    person.sees("This run is not finished")
    assert Setup.open(folder).choices.running is None

    under_way.choices.running = "the address of another server"
    under_way.store()
    app.site.resume_runs()
    person.page.reload()
    person.sees("this judge is not the same as before")
    person.press("Delete these notes from the app")
    person.sees("No notes are scored yet")
    assert not folder.exists()


def test_a_pasted_note_and_an_earlier_run_are_made_ready_and_bad_uploads_leave_nothing(app, score):
    person = app.start(score(visits(2, checklist=["Rest"]), only="recall")).person("/score")
    Path("scan.png").write_bytes(b"\x89PNG\0\0")
    person.upload("Notes and transcripts", "scan.png")
    person.press("Upload the documents")
    person.sees("scan.png: this is no document")
    assert list(Path("runs/app").glob("2*")) == []
    person.write("Note ", NOTE)
    person.press("Use this note")
    person.sees("Without transcripts, veracity is not scored")
    person.field("Style").uncheck()
    person.press(CHECK)
    person.sees("Nothing would be scored")
    person.follow("Runs").press("Delete")
    person.page.get_by_text("A pasted note").wait_for(state="detached")
    person.press("Score again")
    person.sees("2 notes of 2 visits")
    person.sees("Using checklist.csv")


def test_work_whose_process_is_killed_ends_with_an_error():
    ended = []
    Task(die, threading.Semaphore(), on_end=ended.append)
    wait_until(lambda: ended)
    assert "ended without a result" in ended[0].error
