"""Retries, pacing and stopping."""

import asyncio
import socket
import time

import pytest

from clinjudge import ClinjudgeError
from clinjudge.models import pacing
from clinjudge.models.hosted.faults import classify
from clinjudge.models.pacing import Pacer
from clinjudge.models.requests import Cause, Failure, Reply
from tests.loopback import DROP, Error, Raw, by_overlap
from tests.samples import figures, visit, visits

ONE_REQUEST = [visit(facts=["no fever"])]


def distinct(count):
    return [visit(f"v{n}", facts=[f"fact {n}"]) for n in range(count)]


async def hang(call):
    await asyncio.sleep(600)


@pytest.mark.parametrize("judge", ["gpt-4o", "claude-sonnet-4-6"])
@pytest.mark.parametrize("fault", [Error(429), Error(500), Error(503), Error(529), DROP, Raw("{}"), Raw("<html>")])
def test_a_passing_fault_is_retried_by_one_loop(server, score, judge, fault):
    server.respond = lambda call: fault if len(server.calls) <= 2 else by_overlap(call)
    assert figures(score(ONE_REQUEST, judge=judge, only="veracity"))["score"] == 1
    assert len(server.calls) == 3


def test_a_request_that_hangs_is_timed_out_and_retried(server, score):
    server.respond = lambda call: hang(call) if len(server.calls) == 1 else by_overlap(call)
    assert score(ONE_REQUEST, only="veracity", timeout=2).status == "complete"


@pytest.mark.parametrize("judge", ["gpt-4o", "claude-sonnet-4-6"])
def test_retry_after_holds_back_every_request(server, score, judge):
    arrivals = []

    def respond(call):
        arrivals.append(time.monotonic())
        return Error(429, headers={"Retry-After": "1"}) if len(arrivals) == 1 else by_overlap(call)

    server.respond = respond
    score(distinct(2), judge=judge, only="veracity", concurrency=1)
    assert arrivals[1] - arrivals[0] >= 1


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after-ms": "1500"}, 1.5),
        ({"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
        ({"Retry-After": "soon"}, None),
    ],
)
def test_forms_of_retry_after(headers, seconds):
    assert classify(429, "", headers, "").retry_after == seconds


def test_a_pause_of_hours_stops_the_run(server, score):
    server.respond = lambda call: Error(429, headers={"Retry-After": "7200"})
    assert "120 minutes" in score(distinct(3), only="veracity").to_dict()["stopped"]


@pytest.mark.parametrize("fault", [Error(400, "bad request: dry cough"), Error(500, "dry cough")])
def test_one_request_that_always_fails_does_not_stop_the_rest(server, score, fault):
    server.respond = lambda call: fault if call.questions == ["fact 3"] else by_overlap(call)
    for _ in range(2):
        run = score(distinct(8), only="veracity")
        assert (run.status, figures(run)["judged"], figures(run)["total"]) == ("incomplete", 7, 8)
    assert len(server.calls) <= 7 + 2 * 11
    assert "cough" not in str(run.to_dict())


@pytest.mark.parametrize("fault", [DROP, Error(503), Error(400)])
def test_an_endpoint_that_dies_ends_the_run_and_keeps_the_work(server, score, fault):
    server.respond = lambda call: fault if len(server.calls) > 5 else by_overlap(call)
    run = score(distinct(200), only="veracity", concurrency=2)
    assert (run.status, figures(run)["judged"]) == ("stopped", 5)
    assert len(server.calls) < 100
    server.respond = by_overlap
    assert score(distinct(20), only="veracity").to_dict()["usage"]["new"]["requests"] == 15


def test_nobody_listening(score):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        run = score(visits(50), api_base=f"http://127.0.0.1:{reserved.getsockname()[1]}")
    assert "the connection failed" in run.to_dict()["stopped"]


def test_concurrency_is_used_and_not_exceeded(server, score):
    full = asyncio.Event()

    async def respond(call):
        if server.in_flight == 5:
            full.set()
        await asyncio.wait_for(full.wait(), 60)
        await asyncio.sleep(0.02)
        return by_overlap(call)

    server.respond = respond
    score(distinct(20), only="veracity", concurrency=5)
    assert server.most_in_flight == 5


async def admitted(pacer, tokens=1):
    """As many tickets as the pacer gives without waiting."""
    tickets = []
    while True:
        try:
            tickets.append(await asyncio.wait_for(pacer.admit(tokens), 0.02))
        except TimeoutError:
            return tickets


def test_concurrency_backs_off_once_for_a_burst_of_429s_and_recovers():
    async def widths():
        pacer, seen = Pacer(10, None, None), []
        for outcome in [Failure(Cause.RATE_LIMIT, "")] * 2 + [Reply("")] * 6:
            tickets = await admitted(pacer)
            seen.append(len(tickets))
            for ticket in tickets:
                pacer.release(ticket, outcome)
        return seen

    assert asyncio.run(widths()) == [10, 7, 4, 5, 7, 8, 10, 10]


def test_tokens_a_minute_count_the_most_until_the_reply_tells():
    async def counts():
        pacer = Pacer(99, None, 1000)
        first = await admitted(pacer, 400)
        pacer.release(first[0], Reply("", prompt_tokens=100, completion_tokens=50))
        return len(first), len(await admitted(pacer, 400)), len(await admitted(Pacer(99, None, 1000), 5000))

    assert asyncio.run(counts()) == (2, 1, 1)


@pytest.mark.parametrize("limit", [{"rpm": 1}, {"tpm": 10}])
def test_limits_by_the_minute_pace_a_run(score, monkeypatch, limit):
    score(ONE_REQUEST, only="veracity")  # loads litellm, which would count as waiting
    monkeypatch.setattr(pacing, "WINDOW_SECONDS", 0.4)
    started = time.monotonic()
    assert score(distinct(4), only="veracity", **limit).status == "complete"
    assert time.monotonic() - started >= 1.2


@pytest.mark.parametrize("fault", [Error(400), Error(403), DROP])
def test_requests_that_failed_before_do_not_keep_a_rerun_from_the_rest(server, score, fault):
    def respond(call):
        number = int(call.questions[0].split()[1])
        return fault if number % 2 and (number == 3 or (3 < number < 50 and fault is not DROP)) else by_overlap(call)

    server.respond = respond
    first = score(distinct(50), only="veracity", concurrency=1)
    second = score(distinct(55), only="veracity", concurrency=1)
    assert (first.status, second.status) == ("incomplete", "incomplete")
    assert figures(second)["judged"] == figures(first)["judged"] + 5


def test_replies_in_flight_are_stored_before_a_setup_error_ends_the_run(server, score):
    async def respond(call):
        while len(server.calls) < 2:
            await asyncio.sleep(0.01)
        await asyncio.sleep(0.3 * (call.questions == ["fact 0"]))
        return by_overlap(call) if call.questions == ["fact 0"] else Error(401)

    server.respond = respond
    with pytest.raises(ClinjudgeError, match="refused the key"):
        score(distinct(2), only="veracity")
    server.respond = by_overlap
    assert score(distinct(2), only="veracity").to_dict()["usage"]["new"]["requests"] == 1


def test_what_was_too_long_is_tried_again_once_the_limit_is_raised(server, score):
    server.respond = lambda call: Error(429, "Request too large for this tier")
    assert score(ONE_REQUEST, only="veracity", cache="shared").status == "incomplete"
    server.respond = by_overlap
    assert score(ONE_REQUEST, only="veracity", cache="shared").status == "complete"


def test_a_budget_counts_dropped_requests_and_not_refused_connections(server, score):
    server.respond = lambda call: DROP
    assert "--max-cost" in score(ONE_REQUEST, only="veracity", max_cost=0.01).to_dict()["stopped"]
    assert len(server.calls) == 2
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        run = score(
            ONE_REQUEST, only="veracity", max_cost=0.01, api_base=f"http://127.0.0.1:{reserved.getsockname()[1]}"
        )
    assert "the connection failed" in run.to_dict()["stopped"]
