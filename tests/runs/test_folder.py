import errno
import json
import os
import sys
from pathlib import Path

import pytest

from clinjudge import ClinjudgeError, load_run
from clinjudge.runs.runner import locked
from tests.loopback import Loopback
from tests.samples import KEY, lines, visit


def contents():
    return {name: Path("run", name).read_bytes() for name in ("summary.json", "verdicts.jsonl", "report.html")}


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
def test_results_are_private_and_hold_no_key(score):
    folder = score([visit()]).folder
    assert folder.stat().st_mode & 0o777 == 0o700
    assert {file.stat().st_mode & 0o777 for file in folder.iterdir()} == {0o600}
    assert not any(KEY.encode() in file.read_bytes() for file in folder.iterdir())
    assert "cough" not in (folder / "summary.json").read_text()


def test_another_judges_results_are_replaced_only_on_request(server, score):
    score([visit()])
    before = contents()
    with Loopback() as elsewhere:
        for other in ({"judge": "openai/gpt-4o-mini"}, {"api_base": elsewhere.url}):
            with pytest.raises(ClinjudgeError, match=r"another judge.*--overwrite"):
                score([visit()], **other)
        assert (contents(), elsewhere.calls) == (before, [])
        score([visit()], api_base=elsewhere.url, overwrite=True)
        assert len(elsewhere.calls) == len(server.calls)


def test_another_rubrics_results_are_replaced_only_on_request(score):
    score([visit()])
    Path("style.yaml").write_text("criteria:\n- question: no fever\n")
    with pytest.raises(ClinjudgeError, match=r"another rubric \(style\)"):
        score([visit()], rubric="style.yaml")
    assert list(score([visit()], rubric="style.yaml", only="style", overwrite=True).verdicts.item) == ["no fever"]


def test_one_run_at_a_time(server, score):
    with locked(Path("run")), pytest.raises(ClinjudgeError, match="in use by another run"):
        score([visit()])
    assert not server.calls


def test_a_failed_write_leaves_the_earlier_results_whole(score, monkeypatch):
    score([visit()])
    before, synced = contents(), []

    def full_at_the_third_file(descriptor):
        synced.append(descriptor)
        if len(synced) == 3:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_at_the_third_file)
    with pytest.raises(ClinjudgeError, match="No space left on device"):
        score([visit(), visit("b")])
    assert contents() == before
    assert not list(Path("run").glob("*.part"))


def test_unusual_line_breaks_stay_inside_their_line(score):
    assert [line["item"] for line in lines(score([visit(facts=["a\u2028b\x85c"])], only="veracity").folder)] == [
        "a\u2028b\x85c"
    ]


def test_newer_or_damaged_results_are_explained(score):
    summary = score([visit()]).to_dict()
    Path("run/verdicts.jsonl").write_text("{}")
    with pytest.raises(ClinjudgeError, match="line 1: the line is damaged"):
        len(load_run("run").verdicts)
    for text, complaint in ((json.dumps(summary | {"format": 2}), "newer clinjudge"), ("[", "damaged")):
        Path("run/summary.json").write_text(text)
        with pytest.raises(ClinjudgeError, match=complaint):
            load_run("run")
