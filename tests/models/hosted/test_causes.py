"""A failure is named for its real cause, with its fix. The bodies are those that the providers send."""

import os
import socketserver
import sys
import threading
import time
from datetime import datetime

import pytest

from clinjudge import ClinjudgeError
from clinjudge.models.hosted.gateway import process
from tests.certificates import authority_file, serving
from tests.loopback import Error, Loopback, Raw, by_overlap
from tests.samples import KEY, visit, visits

ROUTES = pytest.mark.parametrize("judge", ["gpt-6-luna", "claude-sonnet-4-6"])
GEMINI = "gemini/gemini-3.8-flash"


@pytest.fixture
def verify(score):
    return lambda judge, **options: score([visit(facts=["dry cough"])], judge=judge, only="veracity", **options)


@pytest.fixture
def new_gateway(monkeypatch):
    """litellm keeps its HTTP clients, with the certificates and proxies that they were made for."""
    monkeypatch.setattr(process, "_running", running := {})
    yield
    for own in running.values():
        own._stop(os.getpid())


def error(status, message, **fields):
    return Error(status, body={"error": {"message": message, **fields}})


@pytest.mark.parametrize(
    ("judge", "refusal", "named"),
    [
        ("azure/ours", error(403, "Access denied due to Virtual Network/Firewall rules."), "a firewall or a network"),
        ("azure/ours", error(403, "Public access is disabled. Please configure private endpoint."), "a firewall"),
        ("gpt-6-luna", Error(403, body="<h1>Blocked</h1>"), "a firewall"),
        ("gpt-6-luna", error(403, "Country, region, or territory not supported"), "does not serve the region"),
        ("claude-sonnet-4-6", error(403, "Request not allowed", type="forbidden"), "may not serve this region"),
        (GEMINI, error(400, "User location is not supported for the API use."), "does not serve the region"),
        ("gpt-6-luna", error(403, "Project `p` does not have access to model `m`"), "refused the key"),
        ("gpt-6-luna", error(403, "No."), "may use this model, and that no firewall"),
        ("hosted_vllm/ours", error(401, "Unauthorized"), "there is none. Set HOSTED_VLLM_API_KEY"),
        ("gpt-6-luna", Error(407, body="Sign in"), "the proxy wants a sign-in"),
        ("hosted_vllm/ours", Error(405), "no requests at that path"),
        ("hosted_vllm/ours", Error(400, body="The plain HTTP request was sent to HTTPS port"), "speaks only HTTPS"),
        ("hosted_vllm/ours", error(400, "You must provide a chat template"), "Serve an instruct model"),
        ("ollama_chat/ours", Error(404, body={"error": "model not found, try pulling it first"}), "ollama pull"),
        ("azure/ours", error(410, "Gone", code="ModelDeprecated"), "has been retired"),
        ("gpt-6-luna", error(404, "The model `m` has been deprecated"), "has been retired"),
        (
            "ollama_chat/ours",
            Error(500, body={"error": "model requires more system memory (41 GiB) than is available (7 GiB)"}),
            "lacks the memory for this model. Name a smaller one, or lower --context-tokens",
        ),
    ],
)
def test_what_no_retry_can_mend_is_named_after_one_request(server, verify, judge, refusal, named):
    server.respond = lambda call: refusal
    with pytest.raises(ClinjudgeError, match=named):
        verify(judge)
    assert len(server.calls) == 1


@pytest.mark.parametrize(
    ("judge", "variable"),
    [(GEMINI, "GEMINI_API_KEY"), ("fireworks_ai/ours", "FIREWORKS_API_KEY"), ("databricks/ours", "DATABRICKS_API_KEY")],
)
def test_a_missing_key_is_named_and_nothing_is_sent(server, verify, monkeypatch, judge, variable):
    monkeypatch.delenv(variable, raising=False)
    with pytest.raises(ClinjudgeError, match=variable):
        verify(judge)
    assert not server.calls


def test_a_lack_of_memory_passes_once_the_server_has_answered(server, score):
    full = Error(500, body={"error": "cudaMalloc failed: out of memory"})
    server.respond = lambda call: full if len(server.calls) == 3 else by_overlap(call)
    assert score(visits(3), judge="ollama_chat/ours", only="veracity", concurrency=1).status == "complete"


def test_an_echoed_note_names_no_cause(server, score):
    server.respond = lambda call: (
        Error(400, f"The model refused: {call.prompt}") if "retired" in call.prompt else by_overlap(call)
    )
    rows = [visit("a"), visit("b", note="She is retired, and the drug is no longer available in your country.")]
    assert [gap["notes"] for gap in score(rows, only="veracity").to_dict()["gaps"]] == [1]


def test_openai_like_is_sent_its_own_key(server, verify, monkeypatch):
    monkeypatch.setenv("OPENAI_LIKE_API_KEY", "ours")
    assert (verify("openai_like/m").status, server.calls[0].headers["authorization"]) == ("complete", "Bearer ours")


def quota(name, limit=15):
    message = f"You exceeded your current quota, please check your plan and billing details. limit: {limit}, model: m"
    return error(429, message, details=[{"violations": [{"quotaId": name}]}, {"retryDelay": "0.3s"}])


def test_geminis_limit_for_a_minute_is_waited_out(server, verify):
    arrivals = []

    def respond(call):
        arrivals.append(time.monotonic())
        return by_overlap(call) if arrivals[1:] else quota("GenerateRequestsPerMinutePerProjectPerModel-FreeTier")

    server.respond = respond
    assert verify(GEMINI).status == "complete"
    assert arrivals[1] - arrivals[0] >= 0.3


@pytest.mark.parametrize(
    ("refusal", "named"),
    [
        (quota("GenerateRequestsPerDayPerProjectPerModel-FreeTier"), "daily quota is used up"),
        (quota("GenerateRequestsPerMinutePerProjectPerModel-FreeTier", limit=0), "no quota for this model"),
    ],
)
def test_geminis_other_limits_stop_the_run(server, verify, refusal, named):
    server.respond = lambda call: refusal
    assert named in verify(GEMINI).to_dict()["stopped"]
    assert len(server.calls) == 1


def test_azures_filter_is_named_after_one_try_and_tried_again_by_a_rerun(server, score):
    filtered = error(400, "The prompt triggered Azure OpenAI's content management policy.", code="content_filter")
    server.respond = lambda call: filtered if "Room 1" in call.prompt else by_overlap(call)
    [gap] = score(visits(2), judge="azure/ours", only="veracity").to_dict()["gaps"]
    assert "content filter stopped the request" in gap["reason"]
    assert sum("Room 1" in call.prompt for call in server.calls) == 1
    server.respond = by_overlap
    assert score(visits(2), judge="azure/ours", only="veracity").status == "complete"


def test_azures_filter_on_a_reply_is_named(server, verify):
    choice = '{"finish_reason": "content_filter", "message": {}, "content_filter_results": {"self_harm": {}}}'
    server.respond = lambda call: Raw(f'{{"id": "1", "model": "m", "choices": [{choice}]}}')
    assert "content filter stopped the reply" in verify("azure/ours").to_dict()["gaps"][0]["reason"]


@ROUTES
@pytest.mark.parametrize("batch", [False, True])
@pytest.mark.parametrize(
    ("tls", "named"), [(serving(), "not trusted.*SSL_CERT_FILE"), (None, "does not speak HTTPS on that port")]
)
def test_a_certificate_that_is_not_trusted_is_named(verify, judge, batch, tls, named):
    with Loopback(tls=tls) as server, pytest.raises(ClinjudgeError, match=named):
        verify(judge, api_base=f"https://127.0.0.1:{server.port}", batch=batch)
    assert not server.calls


def test_litellms_own_switch_does_not_turn_the_check_off(verify, monkeypatch, new_gateway):
    monkeypatch.setenv("SSL_VERIFY", "False")
    with Loopback(tls=serving()) as server, pytest.raises(ClinjudgeError, match="not trusted"):
        verify("hosted_vllm/ours", api_base=server.url)


def test_a_proxy_that_is_no_url_is_named(verify, monkeypatch, new_gateway):
    monkeypatch.setenv("https_proxy", "http://localhost:pass#word@127.0.0.1:9")
    with pytest.raises(ClinjudgeError, match="Percent-encode"):
        verify("hosted_vllm/ours", api_base="https://judge.invalid")


def test_ssl_cert_file_is_the_fix(verify, monkeypatch, new_gateway):
    monkeypatch.setenv("SSL_CERT_FILE", authority_file())
    with Loopback(tls=serving()) as server:
        for judge in ("gpt-6-luna", "claude-sonnet-4-6", "azure/ours", "hosted_vllm/ours", "ollama_chat/ours"):
            assert verify(judge, api_base=server.url, overwrite=True).status == "complete"
    for tls, named in ((serving("ward.example"), "another name"), (serving(not_after=datetime(2020, 1, 1)), "expired")):
        with Loopback(tls=tls) as server, pytest.raises(ClinjudgeError, match=named):
            verify("hosted_vllm/ours", api_base=server.url, overwrite=True)


@pytest.mark.parametrize("batch", [False, True])
def test_a_file_that_holds_no_certificate_is_named(verify, monkeypatch, new_gateway, batch):
    monkeypatch.setenv("SSL_CERT_FILE", __file__)
    with Loopback(tls=serving()) as server, pytest.raises(ClinjudgeError, match="SSL_CERT_FILE does not name"):
        verify("gpt-6-luna", api_base=server.url, batch=batch)


class Proxy(socketserver.StreamRequestHandler):
    def handle(self):
        while self.rfile.readline().strip():
            pass
        self.wfile.write(b"HTTP/1.1 %d Refused\r\nContent-Length: 0\r\n\r\n" % self.server.status)


def test_a_proxy_that_refuses_the_tunnel_is_named(verify, monkeypatch, new_gateway):
    with socketserver.TCPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        monkeypatch.setenv("https_proxy", f"http://127.0.0.1:{proxy.server_address[1]}")
        for proxy.status, named in ((407, "proxy wants a sign-in"), (403, "proxy forbids this endpoint")):
            for judge, batch in (("gpt-6-luna", False), ("claude-sonnet-4-6", False), ("gpt-6-luna", True)):
                with pytest.raises(ClinjudgeError, match=named):
                    verify(judge, api_base="https://judge.invalid", batch=batch)
        proxy.shutdown()


@pytest.mark.parametrize(
    ("judge", "package", "extra"),
    [("azure/ours", "azure.identity", "azure"), ("vertex_ai/gemini-3.8-flash", "google.auth", "vertex")],
)
def test_a_sign_in_names_the_extra_that_it_needs(server, verify, monkeypatch, judge, package, extra):
    monkeypatch.delenv("AZURE_API_KEY")
    for name in ("AZURE_TENANT_ID", "AZURE_CLIENT_ID", "AZURE_CLIENT_SECRET"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(ClinjudgeError, match=rf"clinjudge\[{extra}\]"):
        verify(judge)
    assert not server.calls
