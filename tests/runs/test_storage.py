import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from clinjudge import ClinjudgeError
from clinjudge.models.store import ReplyStore
from tests.samples import lines, veracity_flags, visits, write_csv


def test_a_cache_shares_replies_and_each_run_keeps_its_own_copy(server, score):
    score(visits(2), only="veracity", out="first", cache="shared")
    second = score(visits(3), only="veracity", out="second", cache="shared")
    assert (len(server.calls), second.to_dict()["usage"]["new"]["requests"]) == (6, 2)
    score(visits(3), only="veracity", out="second")
    assert len(server.calls) == 6
    score(visits(2), only="veracity", out="third", cache="shared", judge="gpt-4o-mini")
    assert len(server.calls) == 10


WRITER = """
import sys, pathlib
from clinjudge.models.store import ReplyStore
store = ReplyStore(pathlib.Path())
for number in range(300):
    store.put({f"{sys.argv[1]}{number}": number})
"""


def test_several_processes_can_fill_one_cache():
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, name]) for name in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    store = ReplyStore(Path())
    assert all(store.get(f"{name}{number}") == number for name in "abc" for number in range(300))


def test_a_damaged_store_is_explained(score):
    Path("run").mkdir()
    Path("run/replies.sqlite").write_text("not a database" * 99)
    with pytest.raises(ClinjudgeError, match=r"replies\.sqlite is damaged"):
        score(visits(1))


# Writes past this size fail as they do on a full disk.
SMALL_DISK = """
import resource
resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, 150_000))
from clinjudge.cli.main import main
main()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX resource limits")
def test_a_full_disk_gives_a_clear_error_and_a_resumable_run(server, score):
    notes = write_csv("n.csv", visits(30))
    flags = [*veracity_flags(server), "--concurrency", "2"]
    ended = subprocess.run(
        [sys.executable, "-B", "-c", SMALL_DISK, "score", notes, *flags], capture_output=True, text=True
    )
    assert (ended.returncode, re.sub("Warning: .*\n", "", ended.stderr).count("\n")) == (4, 1), ended.stderr
    assert "Free some disk space" in ended.stderr
    assert len(server.calls) > 6
    resumed = lines(score(notes, only="veracity").folder)
    assert sum(count > 1 for count in Counter(call.prompt for call in server.calls).values()) <= 4
    assert resumed == lines(score(notes, only="veracity", out="clean").folder)
