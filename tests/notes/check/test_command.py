"""`clinjudge check`."""

import base64
import json
import sys
from pathlib import Path

import pytest

from tests.loopback import Error
from tests.samples import FAITHFUL, NOTE, TRANSCRIPT, lines, word_file, write_csv


@pytest.fixture
def command(cli, server):
    Path("t.txt").write_text(TRANSCRIPT), Path("bad.txt").write_text(NOTE), Path("good.txt").write_text(FAITHFUL)
    return lambda *flags: cli("check", "--judge", "gpt-4o", "--api-base", server.url, *flags)


def test_the_exit_status_says_whether_it_passed(command, server):
    def status(note, *flags):
        return command("--transcript", "t.txt", "--note", note, "--only", "veracity", *flags).status

    assert [status(note) for note in ("good.txt", "bad.txt", "none.txt")] == [0, 1, 2]
    assert status("bad.txt", "--fail-under", "veracity=0.5") == 0
    server.respond = lambda _: "No comment."
    assert status("good.txt") == 1
    server.respond = lambda _: Error(503)
    assert status("good.txt") == 4
    assert sorted(path.name for path in Path().iterdir()) == ["bad.txt", "good.txt", "t.txt"]


@pytest.mark.parametrize(("is_terminal", "flags"), [(False, []), (True, []), (False, ["--show-text"])])
def test_patient_text_is_quoted_only_to_a_terminal_unless_asked(command, monkeypatch, is_terminal, flags):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: is_terminal)
    monkeypatch.setenv("CI", "")
    ended = command("--transcript", "t.txt", "--note", "bad.txt", *flags)
    assert "Not passed" in ended.out and "Unsupported (veracity, line 2)" in ended.out
    assert ("cardiology" in ended.out + ended.err) == bool(is_terminal or flags)


def test_json_is_to_dict(command, check):
    ended = command("--transcript", "t.txt", "--note", "bad.txt", "--json")
    assert (ended.status, json.loads(ended.out)) == (1, check(judge="gpt-4o").to_dict())


def cues(*said):
    return "WEBVTT\n\n" + "".join(f"00:0{at}.000 --> 00:0{at}.900\n{text}\n\n" for at, text in said)


def document(text, kind="Visit"):
    attachment = {"contentType": "text/plain", "data": base64.b64encode(text.encode()).decode()}
    return json.dumps(
        {"resourceType": "DocumentReference", "type": {"text": kind}, "content": [{"attachment": attachment}]}
    )


PARAGRAPHS = "".join(f"<w:p><w:r><w:t>{line}</w:t></w:r></w:p>" for line in NOTE.split("\n"))
BY_SPEAKER = {
    "transcript.doctor.vtt": cues((1, "What brings you in?"), (3, "Take amoxicillin 500 mg daily.")),
    "transcript.patient.vtt": cues((2, "A dry cough for three days.")),
}


@pytest.mark.parametrize(
    "files",
    [
        {"transcript.txt": TRANSCRIPT.replace("\n", "\r\n").encode("utf-16"), "note.docx": word_file(PARAGRAPHS)},
        {**BY_SPEAKER, "note.html": f"<p>{NOTE}</p>", "context.txt": "Plan: refer to cardiology"},
        {"transcript.json": document(TRANSCRIPT), "note.rtf": rf"{{\rtf1 {NOTE}}}", "reference.json": '{"S": "Rash."}'},
    ],
)
def test_it_reads_files_as_score_does(command, score, files):
    Path("visits").mkdir()
    flags = []
    for name, content in files.items():
        (path := Path("visits", f"a.{name}")).write_bytes(content if isinstance(content, bytes) else content.encode())
        flags += [f"--{name.partition('.')[0]}", path]
    score("visits")
    found = json.loads(command(*flags, "--json").out)["verdicts"]
    same = ("id", "item", "verdict", "note_span", "evidence")
    assert [[own[name] for name in same] for own in found] == [[own[name] for name in same] for own in lines("run")]
    assert any(own["evidence"] for own in found if own["measure"] == "veracity")


def test_one_bundle_can_hold_both_texts(command):
    entries = [{"resource": json.loads(own)} for own in (document(TRANSCRIPT, "Transcript"), document(NOTE))]
    Path("visit.json").write_text(json.dumps({"resourceType": "Bundle", "entry": entries}))
    found = json.loads(command("--transcript", "visit.json", "--note", "visit.json", "--json").out)
    assert (found["transcript"], found["note"]) == (TRANSCRIPT, NOTE)


def test_no_file_that_is_given_goes_unread(command):
    ended = command("--transcript", "t.txt", "--transcript", "good.txt", "--note", "bad.txt")
    assert ended.status == 2 and "t.txt and good.txt are both the transcript" in ended.err
    ended = command("--transcript", "t.txt", "--note", "bad.txt", "--note", "good.txt")
    assert ended.status == 2 and "bad.txt and good.txt are both given" in ended.err


def test_the_notes_name_picks_the_visits_checklist(command):
    write_csv("list.csv", [{"id": "a", "fact": "dry cough"}, {"id": "b", "fact": "rash"}])
    Path("b.note.txt").write_text(NOTE)
    flags = "--note", "b.note.txt", "--checklist", "list.csv", "--only", "recall"
    assert (command(*flags).status, command(*flags, "--id", "a").status) == (1, 0)
