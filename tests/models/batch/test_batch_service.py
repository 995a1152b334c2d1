from collections import Counter
from pathlib import Path

import pytest

import clinjudge
from clinjudge import ClinjudgeError
from clinjudge.models.batch.anthropic_service import AnthropicService
from clinjudge.models.batch.openai_service import OpenAiService
from clinjudge.models.batch.spool import PartLimits
from tests.batch_service import EXPIRED
from tests.loopback import Error, Text, by_overlap
from tests.samples import KEY, lines, visits, write_csv

JUDGES = pytest.mark.parametrize("judge", ["gpt-4o", "claude-sonnet-4-6"])


@pytest.fixture
def server(batch_server):
    return batch_server


@pytest.fixture
def batched(score):
    return lambda judge="gpt-4o", count=3, **options: score(
        visits(count), **{"judge": judge, "only": "veracity", "batch": True, **options}
    )


def usage(run):
    return run.to_dict()["usage"]


@JUDGES
def test_the_direct_requests_and_verdicts_at_half_the_price(batched, server, judge):
    server.respond = lambda call: by_overlap(call).replace("It is there", "It\u2028is there")
    direct, estimate = batched(judge, batch=False, out="direct"), {}
    for batch in (True, False):
        estimate[batch] = clinjudge.estimate(visits(3), judge=judge, only="veracity", batch=batch).cost_usd
    sent, server.calls = server.calls, []
    run = batched(judge)
    assert (run.status, lines("run"), server.calls) == ("complete", lines("direct"), [])
    assert usage(run)["new"]["cost_usd"] == pytest.approx(usage(direct)["cost_usd"] / 2)
    assert estimate[True] == pytest.approx(estimate[False] / 2)
    bodies = [r.get("body") or r["params"] for batch in server.batches.values() for r in batch.requests]
    assert len(server.batches) == 2 and len(bodies) == len(sent) and all(call.body in bodies for call in sent)
    assert {*server.deleted} == {*server.batches, *server.files} and not list(Path("run/batches").iterdir())


@JUDGES
def test_a_restart_collects_and_pays_nothing_twice(cli, server, judge):
    server.polls, notes = 3, write_csv("n.csv", visits(3))
    command = "score", notes, "--judge", judge, "--api-base", server.url, "--only", "veracity", "--out", "run"
    endings = [cli(*command, "--batch", "--batch-wait", 0) for _ in range(5)]
    assert [ended.status for ended in endings] == [4, 4, 4, 4, 0]
    assert "submitted batch-0, with 3 requests" in endings[0].err and "not answered yet (batch-0)" in endings[1].err
    assert max(Counter(server.submitted).values()) == 1


def test_an_open_batch_is_named_when_the_flag_or_the_key_has_changed(batched, server):
    assert batched(batch_wait=0).status == "stopped"
    assert KEY not in next(Path("run/batches").iterdir()).read_text()
    forgotten, server.batches = server.batches, {}
    with pytest.raises(ClinjudgeError, match=r"does not have the batch batch-0.*or delete run/batches/batch-"):
        batched()
    server.batches = forgotten
    with pytest.raises(ClinjudgeError, match="would be paid for twice"):
        batched(batch=False)
    assert not server.calls


@JUDGES
@pytest.mark.parametrize("mishap", ["lost", Error(500), Error(429)])
def test_a_creation_that_fails_is_looked_for_before_it_is_repeated(batched, server, judge, mishap):
    server.mishaps = [mishap]
    assert batched(judge).status == "complete" and len(server.submitted) == 6


def test_a_service_that_stays_down_stops_the_run(batched, server):
    server.mishaps = [Error(503)] * 3
    assert "HTTP 503" in batched().to_dict()["stopped"]
    assert batched().status == "complete" and len(server.submitted) == 6


@JUDGES
@pytest.mark.parametrize(("fault", "tries"), [(EXPIRED, 3), (Error(500), 3), (Error(400, "Room 1"), 1)])
def test_a_request_that_keeps_failing_ends_unjudged_and_a_rerun_asks_for_it_alone(batched, server, judge, fault, tries):
    server.respond, server.polls = lambda call: fault if "Room 1" in call.prompt else by_overlap(call), 1
    runs = (batched(judge, batch_wait=0) for _ in range(20))
    run = next(run for run in runs if run.status != "stopped")
    assert len(server.batches) < 5
    assert (run.status, max(Counter(server.submitted).values())) == ("incomplete", tries)
    assert "Room 1" not in str(run.to_dict()["gaps"])
    server.respond, before = by_overlap, len(server.submitted)
    assert (batched(judge).status, len(server.submitted) - before) == ("complete", 2)


@JUDGES
def test_a_cancelled_batch_keeps_its_answers_and_is_not_repeated_unasked(batched, server, judge):
    server.respond, server.cancelled = lambda call: EXPIRED if "Room 1" in call.prompt else by_overlap(call), True
    run = batched(judge)
    assert "was cancelled" in run.to_dict()["stopped"] and (len(server.batches), usage(run)["requests"]) == (1, 2)


@pytest.mark.parametrize("limits", [PartLimits(2, 10**9), PartLimits(99, 6000)])
@pytest.mark.parametrize(("judge", "service"), [("gpt-4o", OpenAiService), ("claude-sonnet-4-6", AnthropicService)])
def test_batches_keep_to_the_limits(batched, server, monkeypatch, judge, service, limits):
    monkeypatch.setattr(service, "limits", limits)
    assert batched(judge, 6).status == "complete" and len(server.batches) > 2
    assert all(
        len(b.requests) <= limits.requests and len(str(b.requests)) < limits.size for b in server.batches.values()
    )


def test_a_small_queue_gets_smaller_batches(batched, server):
    server.refuse = lambda requests: "token_limit_exceeded" if len(requests) > 2 else None
    assert batched(count=7).status == "complete" and len(server.submitted) == 14
    server.refuse = lambda _: "token_limit_exceeded"
    assert "limit on queued tokens" in batched(count=9).to_dict()["stopped"]


def test_the_budget_holds_over_the_rounds(batched):
    whole = usage(batched(count=12, out="whole"))["cost_usd"]
    run = batched(count=12, max_cost=whole * 0.7)
    assert "--max-cost" in run.to_dict()["stopped"] and 0 < usage(run)["cost_usd"] <= whole * 0.7
    assert usage(batched(count=12))["cost_usd"] == pytest.approx(whole)


def test_one_budget_covers_the_batches_and_a_member_that_is_asked_directly(batched):
    Path("clinjudge.toml").write_text('[judges.own]\nmodel = "hosted_vllm/own"\ninput_price = 2\noutput_price = 8\n')
    whole = usage(batched(["gpt-4o", "own"], 24, out="whole"))["cost_usd"]
    run = batched(["gpt-4o", "own"], 24, max_cost=whole * 0.6)
    assert run.status == "stopped" and 0 < usage(run)["cost_usd"] <= whole * 0.6


def test_an_open_batch_counts_against_the_budget_and_not_in_a_dry_run(batched, server):
    server.polls, options = 99, {"judge": "gpt-4o", "only": "veracity", "batch": True, "api_base": server.url}
    before = clinjudge.estimate(visits(12), out="run", **options)
    sizes = []
    for _ in range(2):
        batched(count=12, max_cost=before.highest_cost_usd / 5, batch_wait=0)
        sizes.append(len(server.submitted))
    assert 0 < sizes[0] == sizes[1] < 12
    assert clinjudge.estimate(visits(12), out="run", **options).requests == before.requests - sizes[0]


def test_a_batch_that_may_be_anothers_is_never_deleted_or_waited_for_in_vain(batched, server):
    server.mishaps, judge = ["lost"], "claude-sonnet-4-6"
    assert batched(judge).status == "complete" and server.deleted == ["batch-1"]
    server.mishaps, server.batches, server.polls = ["lost"], {}, 99
    assert batched(judge, out="other", batch_wait=0).status == "stopped"
    server.batches, server.polls = {}, 1
    assert batched(judge, out="other").status == "complete"


@JUDGES
def test_a_batch_is_collected_before_anything_is_asked_again_and_is_then_deleted(batched, server, judge):
    batched(judge, batch_wait=0)
    with pytest.raises(ClinjudgeError, match="paid for twice"):
        batched(judge, batch=False)
    assert batched(judge).to_dict()["warnings"] == [] and "batch-0" in server.deleted
    assert not list(Path("run/batches").iterdir())


def test_a_poll_that_fails_and_a_refused_temperature_are_named(batched, server):
    server.is_down = True
    assert "HTTP 503" in batched(batch_wait=0).to_dict()["stopped"]
    server.is_down, server.respond = False, lambda _: Error(400, "Unsupported value: 'temperature' does not support 0")
    assert "temperature = 1" in str(batched().to_dict()["gaps"])


def test_other_commands_use_it_and_a_server_of_ones_own_is_asked_directly(server):
    options = {"api_base": server.url, "batch": True}
    models = ["gpt-4o", "hosted_vllm/own"]
    assert clinjudge.generate(visits(2), model=models, out="n.csv", **options)["status"] == "complete"
    assert (len(server.submitted), len(server.calls)) == (2, 2)
    assert clinjudge.probe(visits(1), judge="gpt-4o", **options)["status"] == "complete"
    exam = [{"question": "Which?", "options": ["a", "b"], "answer": "A"}]
    server.respond = lambda _: "Confidence: A=90, B=10\nAnswer: A"
    assert clinjudge.benchmark("mcq", exam, model="gpt-4o", **options).items["correct"].all()
    assert clinjudge.fuzz(exam, model="gpt-4o", ensemble=1, rounds=1, **options)["rewrites"] == 1
    assert len(server.calls) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"judge": "azure/gpt-4o"}, "OpenAI and Anthropic alone"),
        ({"judge": "local", "api_base": None}, "--batch is for an LLM judge"),
        ({"batch_out": "out.jsonl"}, "Leave out --batch-out"),
        ({"batch": False, "batch_wait": 0}, "--batch-wait needs --batch"),
    ],
)
def test_bad_usage(batched, options, message):
    with pytest.raises(ClinjudgeError, match=message):
        batched(**options)


@JUDGES
def test_a_wrong_key_or_model_ends_the_run(batched, server, judge):
    server.mishaps = [Error(401)]
    with pytest.raises(ClinjudgeError, match="refused the key"):
        batched(judge)
    server.respond = lambda _: Error(404)
    with pytest.raises(ClinjudgeError, match="does not know this model"):
        batched(judge)


@pytest.mark.parametrize("judge", ["gpt-5.5-pro", "openai/responses/gpt-6.1-terra"])
def test_a_responses_model_is_batched_to_its_own_endpoint(batched, server, judge):
    Path("clinjudge.toml").write_text(f'[judges.ours]\nmodel = "{judge}"\nparameters = {{ reasoning_effort = "high" }}')
    direct, in_batches = batched("ours", batch=False, out="direct"), batched("ours")
    assert (in_batches.status, lines(in_batches.folder)) == ("complete", lines(direct.folder))
    assert usage(in_batches)["cost_usd"] == pytest.approx(usage(direct)["cost_usd"] / 2)
    for request in (request for batch in server.batches.values() for request in batch.requests):
        body = request["body"]
        assert (request["url"], body["store"], body["reasoning"]) == ("/v1/responses", False, {"effort": "high"})


@pytest.mark.parametrize("batch", [False, True])
def test_a_refusal_on_the_responses_route_is_a_refusal(batched, server, batch):
    server.respond = lambda call: Text("I cannot help with that.", "refusal")
    assert "refused to answer" in batched("gpt-5.5-pro", count=1, batch=batch).to_dict()["gaps"][0]["reason"]


@pytest.mark.parametrize("judge", ["openai/o9-unlisted", "anthropic/claude-unlisted"])
def test_an_unlisted_model_is_batched_with_nothing_that_it_may_refuse(batched, server, judge):
    server.respond = lambda call: (
        Error(400, "temperature is deprecated") if "temperature" in call.body else by_overlap(call)
    )
    run = batched(judge)
    assert (run.status, "without temperature" in run.to_dict()["signature"]) == ("complete", True)
