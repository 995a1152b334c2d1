"""A model that reasons, and that litellm does not list, is given room once it has run out."""

import json
from pathlib import Path

import pytest

from tests.loopback import Error, Text, by_overlap
from tests.samples import visit, visits

THOUGHT = "Let me weigh this. "
WAYS = {
    "hidden": lambda limit: Text("", "length", hidden_tokens=limit),
    "in tags": lambda limit: Text(f"<think>{THOUGHT * (limit // 5)}", "length"),
    "opened by the template": lambda limit: Text(THOUGHT * (limit // 4), "length"),
    "and half an answer": lambda limit: Text("1: Dry", "length", hidden_tokens=limit),
}


def needing(tokens, way="hidden"):
    thought = f"{THOUGHT * 200}</think>" * (way == "opened by the template")
    return lambda call: thought + by_overlap(call) if call.limit >= tokens else WAYS[way](call.limit)


@pytest.mark.parametrize(
    ("judge", "way"),
    [
        ("azure/our-deployment", "hidden"),
        ("ollama_chat/qwen3", "hidden"),
        *(("hosted_vllm/Qwen/Qwen3-32B", way) for way in WAYS),
    ],
)
def test_the_first_cut_off_reply_teaches_the_whole_run(server, score, judge, way):
    server.respond = needing(6000, way)
    assert score(visits(10), judge=judge, concurrency=2).status == "complete"
    # Where only its closing tag shows the thinking, those that wait for their turn before that are cut off too.
    assert sum(call.limit < 6000 for call in server.calls) <= (16 if way == "opened by the template" else 2)
    assert sum(call.limit >= 6000 for call in server.calls) <= 10 * 4 + 2 * 2 + 10

    server.calls.clear()
    assert (score(visits(10), judge=judge, concurrency=5).status, server.calls) == ("complete", [])


def test_the_room_grows_past_the_assumed_limit_and_keeps_to_a_stated_one(server, score):
    server.respond = needing(20_000)
    assert score([visit()], judge="hosted_vllm/r1", only="veracity").status == "complete"
    server.calls.clear()
    [gap] = score([visit()], judge="hosted_vllm/r1", only="veracity", output_tokens=9000, out="less").to_dict()["gaps"]
    assert "Set --output-tokens" in gap["reason"]
    assert max(call.limit for call in server.calls) == 9000


def test_a_model_that_never_stops_reasoning_costs_a_few_requests(server, score):
    server.respond = needing(10**6)
    run = score([visit(facts=[f"fact {n}" for n in range(60)])], judge="hosted_vllm/r1", only="veracity")
    assert (run.status, len(server.calls) <= 5) == ("incomplete", True)


@pytest.mark.parametrize(
    "odd", [lambda limit: Text("the " * limit, "length"), lambda limit: Text("", "error")], ids=["a loop", "an error"]
)
def test_one_odd_reply_widens_no_other_request(server, score, odd):
    server.respond = lambda call: odd(call.limit) if len(server.calls) == 1 else by_overlap(call)
    assert score(visits(4), judge="hosted_vllm/plain", only="veracity", concurrency=1).status == "complete"
    assert sum(call.limit > 6000 for call in server.calls) <= 1


def test_the_room_shrinks_to_what_the_server_allows(server, score):
    too_large = Error(400, "max_tokens is too large. This model supports at most 4096 completion tokens.")
    server.respond = lambda call: too_large if call.limit > 4096 else needing(2000)(call)
    assert score(visits(8), judge="hosted_vllm/r1", only="veracity", concurrency=1).status == "complete"
    assert sum(call.limit > 4096 for call in server.calls) == 2


def test_the_room_shrinks_to_a_small_context(server, score):
    overflow = Error(400, "This model's maximum context length is 4096 tokens.")
    server.respond = lambda call: overflow if call.limit + len(call.prompt) // 4 > 4096 else needing(1500)(call)
    assert score([visit()], judge="hosted_vllm/r1", only="veracity").status == "complete"


@pytest.mark.parametrize("model", ["azure/ward-7", "openai/ward-7", "azure/responses/ward-7"])
def test_an_unlisted_model_takes_a_reasoning_effort_and_has_room_from_the_start(server, score, model):
    Path("clinjudge.toml").write_text(f'[judges.ward]\nmodel = "{model}"\nparameters = {{ reasoning_effort = "low" }}')
    assert score([visit()], judge="ward", only="style").status == "complete"
    [call] = server.calls
    assert (call.body.get("reasoning_effort") or call.body["reasoning"]["effort"], call.limit > 4096) == ("low", True)


def test_the_budget_counts_the_room(server, score):
    Path("clinjudge.toml").write_text('[judges.ward]\nmodel = "hosted_vllm/r1"\ninput_price = 1\noutput_price = 10')
    server.respond = lambda call: Text(
        by_overlap(call) * (call.limit > 6000), "stop" if call.limit > 6000 else "length", call.limit - 200
    )
    run = score(visits(20), judge="ward", only="veracity", max_cost=0.5).to_dict()
    assert (run["status"], 0.3 < run["usage"]["cost_usd"] <= 0.5) == ("stopped", True)


def test_later_checks_keep_the_room(server, check):
    server.respond = needing(6000)
    assert check(judge="hosted_vllm/r1", only="veracity").verdicts
    server.calls.clear()
    check(judge="hosted_vllm/r1", only="veracity")
    assert [call.limit >= 6000 for call in server.calls] == [True, True]


def test_the_next_round_of_a_batch_has_the_room(batch_server, score):
    batch_server.respond = needing(6000)
    run = score(visits(3), judge="openai/unlisted", api_base=batch_server.url, only="veracity", batch=True)
    assert (run.status, len(batch_server.batches)) == ("complete", 3), json.dumps(run.to_dict()["gaps"])
