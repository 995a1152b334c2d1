"""Prices, dry runs, budgets and the provider's prompt cache."""

import asyncio
import json
from pathlib import Path

import pytest

import clinjudge
from clinjudge.models.hosted.chat import HostedModel
from clinjudge.models.hosted.tokens import count_tokens
from clinjudge.models.settings import ModelSettings
from tests.loopback import Error, Raw, Text, by_overlap, completion
from tests.samples import TRANSCRIPT, visit, visits, write_csv

LONG_TRANSCRIPT = TRANSCRIPT + "".join(f"\nDoctor: We then talked about day {n} of the year." for n in range(120))
THREE_SYSTEMS = [visit(system=name, transcript=LONG_TRANSCRIPT, facts=[name]) for name in "xyz"]


@pytest.fixture
def estimate(server):
    return lambda data, **options: clinjudge.estimate(
        data, **{"judge": "gpt-4o", "api_base": server.url, "out": "run", **options}
    )


def test_usage_and_cost_are_the_providers(server, score):
    usage = score([visit()], only="veracity").to_dict()["usage"]
    sent, written = (sum(len(text(call)) // 4 for call in server.calls) for text in (lambda c: c.prompt, by_overlap))
    assert (usage["requests"], usage["prompt_tokens"], usage["completion_tokens"]) == (2, sent, written)
    assert usage["cost_usd"] == pytest.approx((sent * 2.5 + written * 10) / 1e6)


@pytest.mark.parametrize("judge", ["openai/gpt-4o-turbo-max", "hosted_vllm/gpt-4o", "anthropic/claude-sonnet-99"])
def test_an_unknown_price_is_unknown_and_cannot_be_budgeted(server, score, estimate, judge):
    with pytest.raises(clinjudge.ClinjudgeError, match=r"price of .* is unknown"):
        score([visit()], judge=judge, max_cost=1)
    assert estimate([visit()], judge=judge).cost_usd is None
    assert not server.calls
    assert score([visit()], judge=judge, only="style").to_dict()["usage"]["cost_usd"] is None
    assert "cost unknown" in Path("run/report.html").read_text(encoding="utf-8")


def test_long_prompts_and_batches_have_their_own_rates():
    prices = HostedModel(ModelSettings(model="gpt-5.4")).prices
    assert [prices.cost(tokens, 0) / tokens * 1e6 for tokens in (1000, 300_000)] == pytest.approx([2.5, 5])
    assert prices.cost(1000, 1000, batch=True) == pytest.approx(prices.cost(1000, 1000) / 2)


def test_a_dry_run_needs_no_key_leaves_no_trace_and_foretells_the_run(server, score, estimate, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delenv("OPENAI_API_KEY")
        foreseen = estimate(visits(3), show_prompts=True)
    assert (server.calls, list(Path().iterdir())) == ([], [])
    score(visits(3))
    sent = [call.prompt for call in server.calls]
    assert foreseen.requests == len(sent) == 15
    assert foreseen.prompt_tokens == pytest.approx(sum(map(count_tokens, sent)), rel=0.15)
    assert 0 < foreseen.cost_usd < foreseen.highest_cost_usd
    exact = [prompt.text for prompt in foreseen.prompts if prompt.exact]
    assert len(exact) == 9
    assert set(exact) <= set(sent)


def test_a_dry_run_counts_only_what_is_not_stored(score, estimate):
    score(visits(2), only="veracity")
    foreseen = estimate(visits(3), only="veracity")
    assert (foreseen.requests, foreseen.stored_replies) == (2, 4)


def test_the_dry_run_command(cli):
    notes = write_csv("n.csv", [visit()])
    assert "Cost: about $" in cli("score", notes, "--judge", "gpt-4o", "--dry-run").out
    assert "dry cough" in cli("score", notes, "--judge", "gpt-4o", "--show-prompts").out
    assert json.loads(cli("score", notes, "--dry-run", "--json").out)["requests"] == 0


@pytest.mark.parametrize("tokens_per_character", [0.25, 5])
def test_a_budget_holds_with_calls_in_flight_and_the_run_resumes(server, score, tokens_per_character):
    async def as_costly_as_allowed(call):
        await asyncio.sleep(0.02)
        usage = {
            "prompt_tokens": int(len(call.prompt) * tokens_per_character),
            "completion_tokens": call.body["max_tokens"],
        }
        return Raw(json.dumps(completion(call, Text(by_overlap(call))) | {"usage": usage}))

    server.respond = as_costly_as_allowed
    rows = [visit(f"v{n}", facts=[f"fact {n}"]) for n in range(10, 60)]
    stopped = score(rows, only="veracity", concurrency=32, max_cost=0.1).to_dict()
    assert stopped["status"] == "stopped"
    assert "--max-cost" in stopped["stopped"]
    assert 0.07 < stopped["usage"]["cost_usd"] <= 0.1
    assert stopped["usage"]["requests"] == len(server.calls)
    assert score(rows, only="veracity").status == "complete"
    assert len(server.calls) == 50


def marked(call):
    return "cache_control" in json.dumps(call.body) or "cachePoint" in json.dumps(call.body)


@pytest.mark.parametrize(
    ("judge", "has_marks"),
    [("claude-sonnet-4-6", True), ("bedrock/anthropic.claude-sonnet-4-6", True), ("gpt-4o", False)],
)
def test_a_shared_transcript_is_cached_by_one_request_before_the_rest(server, score, judge, has_marks):
    events = []

    async def respond(call):
        events.append("in")
        await asyncio.sleep(0.2)
        events.append("out")
        return by_overlap(call)

    server.respond = respond
    score(THREE_SYSTEMS, judge=judge, only="veracity")
    assert events[:2] == ["in", "out"]
    assert [marked(call) for call in server.calls] == [has_marks] * 3
    if has_marks:
        [prefix] = {call.body["messages"][0]["content"][0]["text"] for call in server.calls}
        assert prefix.endswith("### Question 1\n")


@pytest.mark.parametrize(
    ("rows", "is_marked"),
    [
        (THREE_SYSTEMS[:1], False),
        ([visit(system=name, facts=[name]) for name in "xy"], False),
        ([visit(transcript=LONG_TRANSCRIPT, facts=list("abc"))], True),
    ],
)
def test_a_prefix_is_marked_only_if_long_enough_and_reused(server, score, rows, is_marked):
    score(rows, judge="claude-sonnet-4-6", only="veracity", batch_size=2)
    assert {marked(call) for call in server.calls} == {is_marked}


def test_cached_tokens_are_priced_as_such(server, score):
    usage = {
        "input_tokens": 100,
        "output_tokens": 10,
        "cache_read_input_tokens": 1000,
        "cache_creation_input_tokens": 2000,
    }
    server.respond = lambda call: Raw(json.dumps(completion(call, Text(by_overlap(call))) | {"usage": usage}))
    spent = score([visit(facts=["x"])], judge="claude-sonnet-4-6", only="veracity").to_dict()["usage"]
    assert (spent["prompt_tokens"], spent["cache_read_tokens"]) == (3100, 1000)
    assert spent["cost_usd"] == pytest.approx((100 * 3 + 10 * 15 + 1000 * 0.3 + 2000 * 3.75) / 1e6)


@pytest.mark.parametrize("judge", ["claude-sonnet-4-6", "gpt-6.1-terra", "openai/responses/gpt-6.1-terra"])
@pytest.mark.parametrize(("only", "marks"), [("recall,veracity", 2), ("recall", 0), ("veracity", 0)])
def test_a_draft_and_veracity_share_their_transcript(server, score, judge, only, marks):
    score([visit(transcript=LONG_TRANSCRIPT, context="Allergic to latex.")], judge=judge, only=only)
    firsts = [(call.body.get("messages") or call.body["input"])[0]["content"][0] for call in server.calls]
    prefixes = [own["text"] for own in firsts if {"cache_control", "prompt_cache_breakpoint"} & set(own)]
    assert (len(prefixes), len(set(prefixes))) == (marks, marks // 2)
    assert all("day 119" in prefix for prefix in prefixes)
    assert all(("prompt_cache_options" in call.body) == ("gpt" in judge) for call in server.calls)


def test_a_gateway_that_knows_no_cache_marks_is_sent_none(server, score):
    unknown = Error(400, "Unrecognized request argument supplied: prompt_cache_options")
    server.respond = lambda call: unknown if "prompt_cache_" in json.dumps(call.body) else by_overlap(call)
    assert score([visit(transcript=LONG_TRANSCRIPT)], judge="gpt-6.1-terra").status == "complete"


def named(model, parameters="", api_base=""):
    endpoint = f'api_base = "{api_base}"' * bool(api_base)
    Path("clinjudge.toml").write_text(f'[judges.ours]\nmodel = "{model}"\nparameters = {{ {parameters} }}\n{endpoint}')
    return "ours"


@pytest.mark.parametrize("model", ["gpt-6.1-terra", "openai/responses/gpt-6.1-terra"])
@pytest.mark.parametrize(
    ("asked", "billed", "factor"),
    [
        ("", None, 1),
        ("priority", None, 2),
        ("fast", "priority", 2),
        ("priority", "default", 1),
        ("flex", None, 0.5),
        ("", "priority", 2),
    ],
)
def test_the_tier_that_is_billed_and_cache_writes_are_counted(server, score, model, asked, billed, factor):
    server.respond = lambda call: Text(by_overlap(call), cache_write_tokens=100, service_tier=billed)
    judge = named(model, f'service_tier = "{asked}"' * bool(asked))
    for _ in ("sent", "stored"):
        usage = score([visit()], judge=judge, only="style").to_dict()["usage"]
        usual = (usage["prompt_tokens"] + 0.25 * 100 + 5 * usage["completion_tokens"]) / 1e6
        assert (usage["cache_write_tokens"], usage["cost_usd"]) == (100, pytest.approx(factor * usual, abs=1e-8))


@pytest.mark.parametrize(
    ("model", "parameters", "api_base", "factor"),
    [
        ("gpt-6.1-terra", 'service_tier = "priority"', "", 2),
        ("gpt-6.1-terra", 'extra_body = { service_tier = "fast" }', "", 2),
        ("gpt-6.1-terra", "", "https://eu.api.openai.com/v1", 1.1),
        ("claude-sonnet-4-6", 'inference_geo = "us"', "", 1.1),
    ],
)
def test_a_dry_run_prices_what_is_asked_for(estimate, model, parameters, api_base, factor):
    usual, dearer = (
        estimate([visit()], judge=named(model, *own), api_base=None) for own in ((), (parameters, api_base))
    )
    assert (dearer.cost_usd, dearer.highest_cost_usd) == pytest.approx(
        (factor * usual.cost_usd, factor * usual.highest_cost_usd)
    )


@pytest.mark.parametrize(
    "asked",
    ['service_tier = "priority"', "", 'service_tier = "flex"'],
    ids=["asked for", "the account's default", "in place of flex"],
)
def test_a_budget_holds_at_priority(server, score, asked):
    async def respond(call):
        await asyncio.sleep(0.02)
        hidden = call.limit - 20 if len(server.calls) > 1 else 0
        return Text(by_overlap(call), hidden_tokens=hidden, service_tier="priority")

    server.respond = respond
    rows = [visit(f"v{n}", facts=[f"fact {n}"]) for n in range(30)]
    run = score(rows, judge=named("gpt-6.1-terra", asked), only="veracity", concurrency=32, max_cost=1).to_dict()
    assert (run["status"], 0.8 < run["usage"]["cost_usd"] <= 1) == ("stopped", True)
