"""Each provider's real litellm route, against the loopback server."""

import json
import os
import subprocess
import sys
from datetime import date
from pathlib import Path
from types import SimpleNamespace

import pytest

from clinjudge import ClinjudgeError
from clinjudge.models.hosted import routes
from tests.loopback import Error, Raw, Text, by_overlap, watched
from tests.samples import KEY, lines, visit, visits, write_csv

ROUTES = {
    "gpt-4o": "/chat/completions",
    "gpt-5": "/chat/completions",
    "azure/our-deployment": "/openai/deployments/our-deployment/chat/completions",
    "claude-sonnet-4-6": "/v1/messages",
    "bedrock/anthropic.claude-sonnet-4-6": "/model/anthropic.claude-sonnet-4-6/converse",
    "ollama_chat/llama3.1": "/api/chat",
    "ollama/our-own-model": "/api/chat",
    "hosted_vllm/our-model": "/chat/completions",
    "openai_like/our-model": "/chat/completions",
    "gpt-6.1-terra": "/chat/completions",
    "gpt-5.5-pro": "/responses",
    "gemini/gemini-3.8-flash": "/models/gemini-3.8-flash:generateContent",
}


@pytest.mark.parametrize(("judge", "path"), ROUTES.items())
def test_one_flag_swaps_the_provider(server, score, judge, path):
    run = score([visit()], judge=judge, only="veracity")
    assert list(run.verdicts.verdict) == ["yes", "yes", "yes", "no"]
    assert {call.path for call in server.calls} == {path}
    assert "top_p" not in json.dumps(server.calls[0].body).lower().replace("topp", "top_p")
    assert ("store" in server.calls[0].body) == judge.startswith("gpt")


@pytest.mark.parametrize("judge", ROUTES)
def test_every_route_reports_a_cut_off_reply(server, score, judge):
    server.respond = lambda call: Text("1: Dry cough", "length")
    [gap] = score([visit(note="Dry cough and fever.")], judge=judge, only="veracity").to_dict()["gaps"]
    assert "cut off" in gap["reason"]


def test_only_parameters_that_the_model_takes_are_sent_and_recorded(server, score):
    signatures = [
        score([visit(facts=["x"])], judge=j, only="veracity", out=j).to_dict()["signature"] for j in ("gpt-4o", "gpt-5")
    ]
    plain, reasoning = (call.body for call in server.calls)
    assert (plain["temperature"], plain["store"]) == (0, False)
    assert not {"temperature", "max_tokens"} & reasoning.keys()
    assert reasoning["max_completion_tokens"] > plain["max_tokens"] + 4000
    assert ["temperature=0" in signature for signature in signatures] == [True, False]


def test_ollama_is_told_the_context_that_we_pack_for(server, score):
    score([visit(facts=["x"])], judge="ollama_chat/llama3.1", only="veracity", context_tokens=16000)
    assert server.calls[0].body["options"]["num_ctx"] == 16000


def test_a_deployment_that_turns_out_to_reason_is_adapted_to(server, score):
    def respond(call):
        if "max_tokens" in call.body:
            return Error(
                400, "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead."
            )
        if "temperature" in call.body:
            return Error(400, "Unsupported value: 'temperature' does not support 0 with this model.")
        return by_overlap(call)

    server.respond = respond
    run = score([visit()], judge="azure/our-deployment", only="veracity")
    assert (run.status, len(server.calls)) == ("complete", 4)
    assert "without temperature" in run.to_dict()["signature"]


@pytest.mark.parametrize("judge", ["gpt-4o", "claude-sonnet-4-6"])
@pytest.mark.parametrize(
    ("error", "status", "advice"),
    [
        (Error(401, f"Incorrect API key provided: {KEY}"), 2, "_API_KEY"),
        (Error(404, "The model does not exist"), 2, "Check its name"),
        (Error(400, "max_tokens is too large: 9000"), 2, "output_tokens"),
        (Error(429, "You exceeded your current quota: insufficient_quota"), 4, "Add credit"),
        (Error(400, "Your credit balance is too low"), 4, "Add credit"),
    ],
)
def test_what_retrying_cannot_mend_stops_at_once_with_one_line(cli, server, judge, error, status, advice):
    server.respond = lambda call: error
    ended = cli("score", write_csv("n.csv", visits(20)), "--judge", judge, "--api-base", server.url, "--concurrency", 2)
    assert (ended.status, ended.err.count("\n")) == (status, 1)
    assert advice in ended.err
    assert KEY not in ended.err + ended.out
    assert len(server.calls) <= 2


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"judge": "gpt-4o"}, "Set OPENAI_API_KEY"),
        ({"judge": "nonesuch"}, "not a known judge"),
        ({"judge": "vllm/x"}, "hosted_vllm/x"),
        ({"judge": "hosted_vllm/x", "api_base": None}, "Give --api-base"),
        ({"api_base": "localhost:8000"}, "is not a URL"),
        ({"judge": "local"}, "--api-base is for an LLM judge"),
    ],
)
def test_a_judge_that_is_not_set_up_sends_nothing(server, score, monkeypatch, options, advice):
    monkeypatch.delenv("OPENAI_API_KEY")
    with pytest.raises(ClinjudgeError, match=advice):
        score([visit()], **options)
    assert not server.calls


@pytest.mark.parametrize(
    ("today", "warning"),
    [
        (date(2026, 11, 1), ""),
        (date(2026, 12, 15), "gpt-4o will be retired on 2027-01-14. Its successor is gpt-6-luna"),
        (date(2027, 1, 14), "gpt-4o was retired on 2027-01-14"),
    ],
)
def test_a_retirement_is_warned_of_some_weeks_ahead(score, caplog, monkeypatch, today, warning):
    monkeypatch.setattr(routes, "date", SimpleNamespace(today=lambda: today))
    score([visit()], judge="gpt-4o", only="style")
    assert warning in caplog.text if warning else not caplog.text


def test_a_self_hosted_server_is_not_sent_another_providers_key(server, score):
    score([visit()], judge="hosted_vllm/x", only="style")
    assert KEY not in str(server.calls[0].headers)


def test_a_reply_that_ended_in_an_error_is_not_taken_as_whole(server, score):
    choice = {"index": 0, "finish_reason": "error", "message": {"role": "assistant", "content": "1: Cough.\n2: No f"}}
    server.respond = lambda call: Raw(json.dumps({"id": "1", "model": "x", "choices": [choice]}))
    run = score([visit(note="Cough. No fever.")], judge="hosted_vllm/x", only="veracity")
    assert (run.status, lines(run.folder)) == ("incomplete", [])
    assert run.to_dict()["usage"]["prompt_tokens"] > 0


WATCHED_RUN = """
import os, sys, clinjudge

for number, judge in enumerate(sys.argv[1:]):
    url = f"http://127.0.0.1:{os.environ['JUDGE_PORT']}"
    run = clinjudge.score("n.csv", judge=judge, api_base=url, out=f"runs/{number}")
    assert run.status == "complete"
"""


def test_a_run_connects_only_to_the_named_judge_and_stores_no_key(server):
    write_csv("n.csv", [visit()])
    Path(".env").write_text("OPENAI_ORGANIZATION=from-a-dotenv-file\n")
    subprocess.run([sys.executable, "-c", WATCHED_RUN, *ROUTES], env=os.environ | watched(server), check=True)
    assert set(Path("connections").read_text().splitlines()) == {"judge"}
    assert len(server.calls) == 5 * len(ROUTES)
    assert "dotenv" not in str([call.headers for call in server.calls])
    assert not [file for file in Path("runs").glob("*/*") if KEY.encode() in file.read_bytes()]


def test_a_password_in_the_endpoint_is_not_stored(server, score):
    run = score([visit()], judge="hosted_vllm/x", api_base=server.url.replace("//", "//user:hunter2@"), only="style")
    assert (run.status, server.calls[0].headers["authorization"]) == ("complete", "Basic dXNlcjpodW50ZXIy")
    assert not [file for file in run.folder.iterdir() if b"hunter2" in file.read_bytes()]


def test_the_version_in_azures_own_url_is_kept(server, score):
    url = f"{server.url}/openai/deployments/ours/chat/completions?api-version=2024-10-21"
    score([visit()], judge="azure/ours", api_base=url, only="style")
    assert server.calls[0].query == "api-version=2024-10-21"


def test_a_badly_pasted_key(server, score, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"“{KEY}”")
    with pytest.raises(ClinjudgeError, match="OPENAI_API_KEY holds quotes"):
        score([visit()], only="style")
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\r")
    assert score([visit()], only="style").status == "complete"
