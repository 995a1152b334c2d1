"""What a command prints may be kept in a log."""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.samples import two_systems, veracity_flags, visit, write_csv


@pytest.mark.parametrize(
    ("is_terminal", "in_ci", "flags", "quotes"),
    [
        (False, "", [], False),
        (True, "", [], True),
        (True, "true", [], False),
        (False, "true", ["--show-text"], True),
        (True, "", ["--no-text"], False),
    ],
)
def test_patient_text_is_quoted_only_to_a_terminal_unless_asked(
    cli, server, monkeypatch, is_terminal, in_ci, flags, quotes
):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: is_terminal)
    monkeypatch.setenv("CI", in_ci)
    write_csv("notes.csv", two_systems(8))
    for command in (["score", "notes.csv", *veracity_flags(server)], ["report", "run"]):
        ended = cli(*command, *flags)
        assert (ended.status, "cardiology" in ended.out + ended.err) == (0, quotes)


@pytest.mark.parametrize(
    "rows",
    [
        [visit("MRN77", note=""), visit("b")],
        [visit("MRN77"), visit("MRN77")],
        [visit("MRN77", transcript=""), visit("b")],
    ],
    ids=["empty", "twice", "no transcript"],
)
def test_without_text_no_message_has_an_id(cli, server, rows):
    Path("visits").mkdir()
    for row in rows:
        for part in ("note", "transcript"):
            Path(f"visits/{row['id']}.{part}.txt").write_text(row[part])
    write_csv("checklist.csv", [{"id": "MRN77", "item": "cough"}, {"id": "MRN77x", "item": "rash"}])
    for data in (write_csv("notes.csv", rows), "visits"):
        ended = cli(
            "score", data, *veracity_flags(server), "--only", "recall", "--checklist", "checklist.csv", "--no-text"
        )
        assert ended.err and "MRN77" not in ended.out + ended.err


def test_a_damaged_reply_is_asked_for_again_and_never_quoted(cli, server):
    command = ["score", write_csv("notes.csv", [visit()]), *veracity_flags(server)]
    cli(*command)
    with closing(sqlite3.connect("run/replies.sqlite")) as db, db:
        db.execute("UPDATE replies SET value = CAST(x'ff' || value AS TEXT) WHERE value LIKE '%amoxicillin%'")
    server.calls.clear()
    ended = cli(*command)
    assert (ended.status, len(server.calls), "damaged reply" in ended.err) == (0, 1, True)
    assert "amoxicillin" not in ended.err and "disk" not in ended.err
