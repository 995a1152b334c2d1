"""Text and keys reach the endpoint that the user named. `other` is a second loopback server that must get nothing."""

import os
import signal
from pathlib import Path

import httpx
import pytest

from clinjudge import ClinjudgeError
from clinjudge.models.hosted.gateway import process
from clinjudge.models.hosted.network import WrongHostError, refuse_other_host
from tests.loopback import Error, Loopback, by_overlap
from tests.samples import KEY, visit, visits

JUDGES = [
    "gpt-4o",
    "azure/ours",
    "claude-sonnet-4-6",
    "ollama_chat/ours",
    "hosted_vllm/ours",
    "bedrock/anthropic.claude-sonnet-4-6",
]
FALL_BACK_ON_OPENAIS_KEY = [
    "deepinfra",
    "perplexity",
    "cerebras",
    "sambanova",
    "together_ai",
    "groq",
    "nvidia_nim",
    "xai",
    "openrouter",
    "custom_openai",
    "lm_studio",
]


class Counting(Loopback):
    def __init__(self):
        super().__init__()
        self.requests = 0

    async def _handle(self, request):
        self.requests += 1
        return await super()._handle(request)


@pytest.fixture
def other():
    with Counting() as running:
        yield running


@pytest.fixture
def proxied(other, monkeypatch):
    for name in ("HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy"):
        monkeypatch.setenv(name, other.url)
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def verify(score):
    return lambda judge, **options: score([visit(facts=["dry cough"])], judge=judge, only="veracity", **options)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
@pytest.mark.parametrize("judge", JUDGES)
def test_a_judge_on_this_machine_is_not_reached_through_a_proxy(verify, server, other, proxied, judge, host):
    run = verify(judge, api_base=f"http://{host}:{server.port}")
    assert (run.status, len(server.calls), other.requests) == ("complete", 1, 0)


@pytest.mark.parametrize("judge", ["gpt-4o", "claude-sonnet-4-6"])
def test_nor_is_its_batch(verify, batch_server, other, proxied, judge):
    run = verify(judge, api_base=batch_server.url, batch=True)
    assert (run.status, len(batch_server.submitted), other.requests) == ("complete", 1, 0)


def test_a_judge_elsewhere_is_still_reached_through_the_proxy(verify, other, proxied):
    assert verify("hosted_vllm/ours", api_base="http://judge.invalid/v1").status == "complete"
    assert [call.headers["host"] for call in other.calls] == ["judge.invalid"]


@pytest.mark.parametrize("judge", JUDGES)
def test_litellms_variables_redirect_nothing(verify, server, other, monkeypatch, judge):
    monkeypatch.setenv("USE_LITELLM_PROXY", "True")
    monkeypatch.setenv("LITELLM_PROXY_API_BASE", other.url)
    monkeypatch.setenv("LITELLM_PROXY_API_KEY", "the-proxys-key")
    assert (verify(judge).status, len(server.calls), other.requests) == ("complete", 1, 0)
    assert "the-proxys-key" not in str(server.calls[0].headers)


def test_the_host_programs_litellm_settings_are_neither_used_nor_changed(verify, server, other, monkeypatch):
    monkeypatch.setenv("LITELLM_OFFLINE_MODE", "true")
    monkeypatch.setenv("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    import litellm
    from litellm.integrations.custom_logger import CustomLogger

    heard = []

    class Listener(CustomLogger):
        def log_pre_api_call(self, model, messages, kwargs):
            heard.append(messages)

    settings = {
        "api_base": other.url,
        "model_fallbacks": ["hosted_vllm/fallback"],
        "model_alias_map": {"ollama_chat/ours": "ollama_chat/alias"},
        "input_callback": [Listener(), heard.append],
    }
    for name, value in settings.items():
        monkeypatch.setattr(litellm, name, value)
    assert verify("ollama_chat/ours").status == "complete"
    server.respond = lambda call: Error(500)
    assert verify("ollama_chat/ours", out="failing").status != "complete"
    assert ({call.body["model"] for call in server.calls}, other.requests, heard) == ({"ours"}, 0, [])

    other.respond = lambda call: "Hello."
    litellm.completion(model="ollama_chat/ours", messages=[{"role": "user", "content": "Hi."}], fallbacks=None)
    assert (other.calls[0].body["model"], bool(heard)) == ("alias", True)


@pytest.mark.parametrize("provider", FALL_BACK_ON_OPENAIS_KEY)
def test_a_provider_gets_its_own_key_or_none(verify, server, monkeypatch, provider):
    variable = f"{provider.upper()}_API_KEY"
    monkeypatch.delenv(variable, raising=False)
    try:
        verify(f"{provider}/ours")
    except ClinjudgeError as error:
        assert variable in str(error)
    assert KEY not in str([call.headers for call in server.calls])
    monkeypatch.setenv(variable, "its-own")
    assert verify(f"{provider}/ours", out="keyed").status == "complete"
    assert server.calls[-1].headers["authorization"] == "Bearer its-own"


@pytest.mark.parametrize("judge", JUDGES)
def test_a_redirect_to_another_server_is_not_followed(verify, server, other, judge):
    server.respond = lambda call: Error(307, headers={"location": other.url + call.path})
    with pytest.raises(ClinjudgeError, match="redirects"):
        verify(judge)
    assert other.requests == 0


def test_a_route_that_ignores_its_endpoint_may_fetch_a_token_there_and_send_no_prompt():
    endpoint, prompt = "http://127.0.0.1:8000", 'Check "this":\nDry cough for three days'
    refuse_other_host(httpx.Request("POST", "https://login.invalid", json={"grant": "x"}), endpoint, prompt)
    with pytest.raises(WrongHostError):
        refuse_other_host(httpx.Request("POST", "https://api.invalid", json={"text": prompt}), endpoint, prompt)


def test_batch_results_come_from_the_configured_endpoint(verify, batch_server, other, monkeypatch):
    shown = batch_server._anthropic
    monkeypatch.setattr(batch_server, "_anthropic", lambda batch: shown(batch) | {"results_url": other.url})
    assert (verify("claude-sonnet-4-6", api_base=batch_server.url, batch=True).status, other.requests) == (
        "complete",
        0,
    )


@pytest.mark.parametrize("judge", ["azure/gpt-5.4-pro", "azure/responses/ours", "gpt-5.4-pro", "openai/responses/ours"])
def test_the_responses_api_is_told_not_to_keep_the_text(verify, server, judge):
    assert verify(judge).status == "complete"
    assert [(call.path.endswith("/responses"), call.body["store"]) for call in server.calls] == [(True, False)]


def test_ollama_is_told_not_to_cut_a_prompt_and_its_refusal_is_an_overflow(score, server):
    def respond(call):
        too_long = len(call.questions) > 1 and (call.body["truncate"], call.body["shift"]) == (False, False)
        return Error(400, "the input length exceeds the context length") if too_long else by_overlap(call)

    server.respond = respond
    run = score([visit(facts=["dry cough", "a rash"])], judge="ollama_chat/ours", only="veracity")
    assert (list(run.verdicts.verdict), [len(call.questions) for call in server.calls]) == (["yes", "no"], [2, 1, 1])


def test_a_run_stops_and_resumes_if_litellms_process_is_killed(score, server):
    def respond(call):
        server.respond = by_overlap
        os.kill(process._running[os.getpid()]._child.pid, signal.SIGKILL)
        return by_overlap(call)

    server.respond = respond
    try:
        stopped = score(visits(2), only="veracity", concurrency=1).to_dict()["stopped"]
    except ClinjudgeError as error:
        stopped = str(error)
    assert "run the same command again" in stopped
    assert score(visits(2), only="veracity").status == "complete"
    assert Path("run/report.html").exists()
