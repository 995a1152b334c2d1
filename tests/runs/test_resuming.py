import asyncio
import functools
import signal
import subprocess
import sys
import threading
from collections import Counter

import pytest

from tests.loopback import block, by_overlap
from tests.samples import NOTE, lines, veracity_flags, visit, visits, write_csv


def test_the_same_command_asks_nothing_again(server, score):
    first = lines(score(visits(3)).folder)
    server.calls.clear()
    run = score(visits(3))
    assert (server.calls, lines(run.folder)) == ([], first)
    usage = run.to_dict()["usage"]
    assert (usage["requests"], usage["new"]["requests"]) == (15, 0)


def test_only_a_changed_row_is_asked_again(server, score):
    rows = visits(3)
    score(rows, only="veracity")
    server.calls.clear()
    rows[1]["note"] = NOTE + " Changed."
    score(rows, only="veracity")
    assert ["Changed." in call.prompt for call in server.calls] == [True, True]


def test_only_unjudged_items_are_asked_again(server, score):
    rows = [visit(facts=["dry cough", "no fever"])]
    server.respond = lambda call: block(call, 2) if len(call.questions) == 2 else "Sorry."
    assert score(rows, only="veracity").status == "incomplete"
    server.calls.clear()
    server.respond = by_overlap
    assert score(rows, only="veracity").status == "complete"
    assert [call.questions for call in server.calls] == [["dry cough"]]


def test_a_finding_of_no_facts_is_asked_again(server, score):
    server.respond = lambda call: "1: none\n2: none\n3: none\n4: none\nEND"
    assert score([visit()], only="veracity").status == "incomplete"
    server.respond = by_overlap
    assert score([visit()], only="veracity").status == "complete"


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(("name", "status"), [("SIGKILL", -9), ("SIGINT", 130)])
def test_after_a_kill_only_calls_in_flight_are_repeated(server, score, name, status):
    stuck = threading.Event()

    async def hang_after_ten(call):
        if len(server.calls) > 10:
            if len(server.calls) == 14:
                stuck.set()
            await asyncio.sleep(600)
        return by_overlap(call)

    server.respond = hang_after_ten
    notes = write_csv("notes.csv", visits(12))
    command = [sys.executable, "-m", "clinjudge", "score", notes, *veracity_flags(server), "--concurrency", "4"]
    # A test runner in the background ignores SIGINT, and its children would too.
    default_sigint = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=default_sigint) as process:
        try:
            assert stuck.wait(120)
            process.send_signal(getattr(signal, name))
            assert b"Traceback" not in process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert process.returncode == status

    in_flight = {call.prompt for call in server.calls[10:]}
    server.respond = by_overlap
    resumed = lines(score(notes, only="veracity").folder)
    assert {prompt for prompt, count in Counter(call.prompt for call in server.calls).items() if count > 1} == in_flight
    assert resumed == lines(score(notes, only="veracity", out="clean").folder)
