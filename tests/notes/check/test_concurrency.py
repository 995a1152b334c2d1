"""Checks that run at the same time share models and limits, and nothing else."""

import asyncio
import multiprocessing
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import clinjudge
from clinjudge import ClinjudgeError, Judge, Verdict
from clinjudge.models.hosted.gateway import process
from clinjudge.models.local import loading
from clinjudge.models.local.encoders import Entailer
from clinjudge.notes.demo import example_notes
from tests.loopback import Error, Loopback, by_overlap
from tests.samples import FAITHFUL, NOTE, TRANSCRIPT, lines, visits
from tests.serving import wait_until
from tests.tiny_models import TEMPLATE, tiny


def texts(row):
    return {name: row[name] for name in ("transcript", "note")}


def llm(server, **options):
    return {"judge": "openai/gpt-4o", "api_base": server.url, "only": "veracity", **options}


async def slowly(call):
    await asyncio.sleep(0.02)
    return by_overlap(call)


async def never(call):
    await asyncio.Event().wait()


def test_threads_and_loops_share_one_limit_and_each_gets_its_own_result(server):
    server.respond, rows = slowly, visits(24)

    async def gathered(own):
        return await asyncio.gather(*(clinjudge.acheck(**texts(row), **llm(server, concurrency=3)) for row in own))

    with ThreadPoolExecutor(10) as threads:
        loops = [threads.submit(asyncio.run, gathered(rows[at : at + 8])) for at in (0, 8)]
        single = [threads.submit(clinjudge.check, **texts(row), **llm(server, concurrency=3)) for row in rows[16:]]
    results = [*loops[0].result(), *loops[1].result(), *(own.result() for own in single)]
    assert [(own.verdicts[-1].item, own.verdicts[-1].verdict) for own in results] == [
        (f"Room {number}.", "yes") for number in range(24)
    ]
    assert server.most_in_flight == 3 and {own.usage.requests for own in results} == {2}


@pytest.mark.parametrize(
    ("pause", "cause", "held"),
    [
        ("200", "timed out after 2 s, while a request kept failing (openai/gpt-4o: the provider's rate", True),
        ("3600", "60 minutes", False),
    ],
)
def test_a_pause_holds_for_the_next_check_unless_it_is_too_long_to_wait_out(check, server, pause, cause, held):
    assert check(note=FAITHFUL, only="veracity").passed
    server.respond = lambda _: Error(429, headers={"retry-after": pause})
    assert cause in check(only="veracity", timeout=2).reasons[0]
    server.respond, server.calls = by_overlap, []
    assert (check(note=FAITHFUL, only="veracity", timeout=2).passed, server.calls == []) == (not held, held)


def test_one_notes_failure_changes_nothing_for_the_next(check, server):
    assert check(note=FAITHFUL, only="veracity", cache="replies").passed
    for failure in (Error(403), Error(400, "Temperature was only 37"), Error(400, "context length exceeded")):
        server.respond = lambda _, failure=failure: failure
        assert check(only="veracity", cache="replies").status == "incomplete"
    server.respond = by_overlap
    assert check(only="veracity", cache="replies").status == "complete" and server.calls[-1].body["temperature"] == 0


def test_a_stalled_request_is_tried_again_within_the_checks_time(check, server):
    Path("clinjudge.toml").write_text('[judges.ward]\nmodel = "gpt-4o"\ntimeout = 3')
    server.respond = lambda call: never(call) if len(server.calls) == 1 else by_overlap(call)
    assert check(note=FAITHFUL, judge="ward", only="veracity", timeout=60).passed


def test_an_endpoint_that_hangs_holds_up_no_other(check, server):
    with Loopback(never) as hanging, ThreadPoolExecutor(2) as threads:
        stuck = [threads.submit(check, api_base=hanging.url, concurrency=1, timeout=4) for _ in range(2)]
        wait_until(lambda: hanging.in_flight)
        assert check(concurrency=1).status == "complete" and not any(own.done() for own in stuck)


def test_what_a_provider_refuses_is_learnt_once(check, server):
    refusal = Error(400, "Unsupported parameter: 'temperature'")
    server.respond = lambda call: refusal if "temperature" in call.body else by_overlap(call)
    assert [check(only="veracity").status for _ in range(3)] == ["complete"] * 3 and len(server.calls) == 7


def test_an_endpoint_that_changes_between_calls_is_followed(server, monkeypatch):
    with Loopback() as other:
        for own in (server, other):
            monkeypatch.setenv("OPENAI_BASE_URL", own.url)
            clinjudge.check(transcript=TRANSCRIPT, note=NOTE, judge="gpt-4o", only="veracity")
        assert len(server.calls) == len(other.calls) == 2


def test_cancelling_ends_the_request_and_frees_its_place(server):
    async def cancelled():
        task = asyncio.create_task(clinjudge.acheck(transcript=TRANSCRIPT, note=NOTE, **llm(server, concurrency=1)))
        await asyncio.to_thread(wait_until, lambda: server.in_flight)
        task.cancel()
        await asyncio.wait([task])
        return task.cancelled()

    server.respond = never
    assert asyncio.run(cancelled())
    wait_until(lambda: not server.in_flight)
    server.respond = by_overlap
    assert clinjudge.check(transcript=TRANSCRIPT, note=FAITHFUL, **llm(server, concurrency=1)).passed


def test_a_timeout_is_no_pass_and_keeps_the_measures_that_finished(check, server):
    server.respond = lambda call: never(call) if call.kind == "veracity" else by_overlap(call)
    result = check(note=FAITHFUL, checklist="dry cough", timeout=3)
    assert (result.passed, result.risk, result.status) == (False, None, "incomplete")
    assert result.reasons == ["veracity: not judged: the check timed out after 3 s."]
    assert (result.scores["recall"].score, result.scores["veracity"].score) == (1, None)


def test_losing_the_process_that_calls_the_model_fails_that_check_alone(check, server):
    def kill(call):
        for own in process._running.values():
            own._child.kill()
        return never(call)

    server.respond = kill
    assert "The process that calls the model has ended" in check(only="veracity").reasons[0]
    server.respond = by_overlap
    assert check(note=FAITHFUL, only="veracity").passed


class Scripted(Judge):
    name = "scripted"

    def __init__(self, act):
        self.act = act

    async def answer(self, brief):
        await self.act()
        return [Verdict("yes", "Fine.")] * len(brief.questions)


def with_judge(act):
    return {"transcript": TRANSCRIPT, "note": NOTE, "only": "veracity", "judge": Scripted(act)}


def test_acheck_leaves_the_callers_loop_free_even_if_the_judge_blocks():
    started, released = threading.Event(), threading.Event()

    async def block():
        started.set()
        assert released.wait(30)

    async def main():
        task = asyncio.create_task(clinjudge.acheck(**with_judge(block)))
        while not started.is_set():
            await asyncio.sleep(0.001)
        released.set()
        return await task

    assert asyncio.run(main()).passed


def test_check_works_where_a_loop_is_running_as_in_a_notebook():
    async def cell():
        return clinjudge.check(**with_judge(lambda: asyncio.sleep(0)))

    assert asyncio.run(cell()).passed


def test_a_users_judge_gets_no_more_notes_at_once_than_it_takes():
    inside, most = set(), []

    async def count():
        inside.add(task := asyncio.current_task())
        most.append(len(inside))
        await asyncio.sleep(0.05)
        inside.remove(task)

    options = with_judge(count)
    with ThreadPoolExecutor(6) as threads:
        assert all(threads.map(lambda _: clinjudge.check(**options), range(6)))
    assert most == [1] * 6


def test_a_judge_that_exits_or_calls_check_hangs_nothing():
    async def leave():
        sys.exit(3)

    async def recurse():
        clinjudge.check(**with_judge(leave))

    with pytest.raises(SystemExit):
        clinjudge.check(**with_judge(leave))
    with pytest.raises(ClinjudgeError, match="would wait for itself"):
        clinjudge.check(**with_judge(recurse))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_checks_by_itself(check):
    assert check(note=FAITHFUL, only="veracity").passed
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(7 * check(only="veracity").usage.requests)
    )
    child.start()
    child.join(120)
    child.kill()
    assert child.exitcode == 14


@pytest.mark.models
def test_the_embedded_judge_gives_the_verdicts_of_score_and_stays_loaded(monkeypatch):
    rows = list(map(texts, example_notes()))
    clinjudge.score(rows, out="run", progress=False)
    monkeypatch.setattr(loading, "load_part", None)
    found = [line for row in rows for line in clinjudge.check(**row).to_dict()["verdicts"]]
    assert found == [own | {"support": pytest.approx(own["support"], abs=0.002)} for own in lines("run")]
    assert "no" in {own["verdict"] for own in found if own["measure"] == "veracity"}


@pytest.mark.models
def test_checks_share_the_models_batches_and_a_cancelled_one_leaves_nothing_behind(monkeypatch):
    batches, infer, entered, released = [], Entailer._infer, threading.Event(), threading.Event()
    entailers = set()

    def held(self, pairs):
        entailers.add(self), batches.append({claim.split()[0] for _, claim in pairs}), entered.set()
        assert released.wait(30)
        return infer(self, pairs)

    def start(word, count):
        note = " ".join(f"{word} for {number} days." for number in range(2, 2 + count))
        return asyncio.create_task(clinjudge.acheck(transcript=TRANSCRIPT, note=note, only="veracity"))

    async def main():
        first = start("Rash", 100)
        await asyncio.to_thread(entered.wait, 120)
        others = [start(word, 2) for word in ("Cough", "Fever")]
        await asyncio.sleep(1)
        first.cancel()
        await asyncio.sleep(0.1)
        released.set()
        return await asyncio.gather(*others)

    monkeypatch.setattr(Entailer, "_infer", held)
    assert [own.scores["veracity"].judged for own in asyncio.run(main())] == [2, 2]
    assert batches == [{"Rash"}, {"Cough", "Fever"}] and [own._waiting for own in entailers] == [{}]


def test_a_local_llm_stays_loaded_and_stops_writing_when_time_is_up(monkeypatch):
    tiny("llama", template=TEMPLATE, max_position_embeddings=8000)
    options = {"transcript": TRANSCRIPT, "note": NOTE, "judge": f"hf:{Path('tiny')}", "only": "veracity"}
    clinjudge.check(**options, timeout=0.01)
    [model] = (own for key, own in loading._IN_USE.items() if key[0].folder == Path("tiny"))
    steps = []
    model.generation_config.eos_token_id = None
    model.register_forward_hook(lambda *_: steps.append(time.sleep(0.05)))
    monkeypatch.setattr(loading, "load_part", None)
    assert "timed out" in clinjudge.check(**options, timeout=1).reasons[0]
    asyncio.run(loading.in_model_thread(lambda: None))
    assert 0 < len(steps) < 100
