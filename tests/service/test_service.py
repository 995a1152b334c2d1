"""`clinjudge serve` as a real process, with a loopback server for its judge."""

import asyncio
import json
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from clinjudge.notes.demo import example_notes
from clinjudge.service.schema import MAX_BODY_BYTES
from tests.loopback import Error, Loopback, by_overlap
from tests.samples import CHECKLIST, FAITHFUL, KEY, NOTE, TRANSCRIPT, visits
from tests.serving import is_open, running_service, send, wait_until

TEXTS = {"transcript": TRANSCRIPT, "note": NOTE}
SECRET, TOKEN = "Zebulon", "0123456789abcdefghij"


def llm(server):
    return "--judge", "openai/gpt-4o", "--api-base", server.url


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """It judges two notes at once, and lets three more wait."""
    folder = tmp_path_factory.mktemp("service")
    with Loopback() as judge:
        flags = *llm(judge), "--concurrency", 1, "--queue", 3, "--rubric", "soap"
        with running_service(folder, *flags, OPENAI_API_KEY=KEY, TMPDIR=str(folder)) as (url, log, _):
            yield judge, url, log


@pytest.fixture
def server(shared):
    judge, _, log = shared
    judge.respond, judge.calls = by_overlap, []
    yield judge
    assert list(log.parent.iterdir()) == [log]
    assert not any(text in log.read_text() for text in (SECRET, "cardiology", KEY, "Traceback"))


@pytest.fixture
def url(shared, server):
    return f"{shared[1]}/v1/check"


class Held:
    """A judge that answers nothing until it is released."""

    def __init__(self):
        self.released = threading.Event()

    async def __call__(self, call):
        while not self.released.is_set():
            await asyncio.sleep(0.01)
        return by_overlap(call)


def connection(url, head):
    client = socket.create_connection(("127.0.0.1", urlsplit(url).port), timeout=60)
    client.sendall(f"POST /v1/check HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n{head}".encode())
    return client


@pytest.mark.parametrize(
    "further",
    [{}, {"only": ["veracity"], "context": {"plan": "cardiology"}}, {"only": "recall,soap", "checklist": CHECKLIST}],
)
def test_it_answers_with_to_dict(url, check, further):
    assert send(url, TEXTS | further) == (200, check(rubric="soap", **further).to_dict())


def test_the_schema_describes_it_and_there_is_no_page(url):
    base = url.removesuffix("/v1/check")
    status, schema = send(f"{base}/openapi.json")
    described = schema["components"]["schemas"]
    assert (status, set(schema["paths"])) == (200, {"/health", "/v1/check"})
    assert set(described["CheckRecord"]["properties"]) == set(send(url, TEXTS)[1])
    assert set(described["CheckRequest"]["properties"]) == {*TEXTS, "context", "reference", "checklist", "only"}
    assert [send(f"{base}/{page}?q={SECRET}")[0] for page in ("", "docs", "redoc")] == [404] * 3


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (f'{{"note": "{SECRET}'.encode(), 422, "breaks at character 9 (Unterminated string"),
        (f'{{"note": "{SECRET}\xe9"}}'.encode("cp1252"), 422, "must be a JSON object in UTF-8"),
        (b"[" * 100_000, 422, "must be a JSON object"),
        (b"", 422, "must be a JSON object"),
        ([SECRET], 422, "must be a JSON object"),
        ({"transcript": SECRET}, 422, "'note' must be given"),
        ({"note": SECRET}, 422, "The transcript is missing"),
        (TEXTS | {SECRET: 1}, 422, "only these fields"),
        (TEXTS | {"judge": "local", "api_base": "http://127.0.0.1:9", "rubric": "soap"}, 422, "only these fields"),
        (TEXTS | {"only": SECRET}, 422, "this server's measures (recall, style, veracity, soap)"),
        (TEXTS | {"checklist": f"{SECRET}.csv"}, 422, "'checklist' must be a list"),
        (TEXTS | {"checklist": [{"question": "rash", "importance": SECRET}]}, 422, "Item 1 is wrong. 'checklist' must"),
        (TEXTS | {"checklist": [SECRET, {"question": SECRET, "expected": "no"}]}, 422, "expects the opposite"),
        (TEXTS | {"transcript": [{SECRET: 1}]}, 422, "turn"),
        (TEXTS | {"transcript": f'[{{"speaker": "{SECRET}", "text": '}, 422, "JSON"),
        (TEXTS | {"note": f"{SECRET} " * 20_000}, 413, "'note' is over 100,000 characters"),
        (TEXTS | {"context": f"{SECRET} " * 300_000}, 413, "'context' is over"),
    ],
    ids=lambda own: str(own)[-25:],
)
def test_a_bad_request_is_told_the_cause_and_is_never_quoted(url, server, body, status, cause):
    found, reply = send(url, body)
    assert (found, server.calls) == (status, []) and cause in reply["detail"]
    assert SECRET.lower() not in json.dumps(reply).lower()


_JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(st.characters(), max_size=30),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["text", "speaker", "start", "resourceType", "question", "plan"]), inner)
    ),
    max_leaves=6,
)


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(["note", "transcript", "context", "reference", "checklist", "only"]), _JSON)
def test_any_json_gets_a_result_or_a_refusal(url, field, value):
    assert send(url, TEXTS | {"only": "recall,veracity", field: value})[0] in (200, 422)


def test_a_request_can_name_no_file(url, server, tmp_path):
    (file := tmp_path / "other.txt").write_text(f"{SECRET} has a cough.")
    assert [send(url, TEXTS | {name: str(file)})[0] for name in ("note", "transcript", "reference")] == [422] * 3
    status, result = send(url, TEXTS | {"context": str(file), "checklist": [str(file)]})
    assert status == 200 and SECRET not in json.dumps([result, *(call.prompt for call in server.calls)])


def test_a_body_that_is_too_large_gets_its_refusal_however_it_is_sent(url):
    body = b" " * (MAX_BODY_BYTES + 2**20)
    for sent in (body, iter([body[: 2**20]] * 20)):
        status, reply = send(url, sent)
        assert status == 413 and "16 MiB" in reply["detail"]
    with connection(url, f"Content-Length: {10**12}\r\n\r\n") as unsent:
        assert b" 413 " in unsent.recv(100)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"origin": "http://127.0.0.1:3000"}, 403),
        ({"origin": "null"}, 403),
        ({"sec_fetch_site": "cross-site"}, 403),
        ({"host": "rebound.test:8000"}, 403),
        ({"content_type": "text/plain"}, 415),
        ({"host": "[::1]:8000", "content_type": "application/json; charset=utf-8", "sec_fetch_mode": "cors"}, 200),
    ],
)
def test_what_a_browser_would_send_is_refused(url, server, headers, status):
    assert (send(url, TEXTS, **headers)[0], bool(server.calls)) == (status, status == 200)


def test_a_page_in_a_real_browser_cannot_call_it(url, server, browser):
    page, statuses = browser.new_page(), []
    page.on("response", lambda response: statuses.append(response.status))
    page.goto(url.replace("v1/check", "health"))  # even a page of its own origin
    script = "([url, body]) => fetch(url, {method: 'POST', body, headers: {'content-type': 'application/json'}})"
    page.evaluate(script, [url, json.dumps(TEXTS)])
    assert (statuses[0], 403 in statuses, server.calls) == (200, True, [])


def test_beyond_the_queue_requests_are_refused_at_once_and_the_rest_get_their_own_results(url, server):
    server.respond = held = Held()
    bodies = [{"transcript": own["transcript"], "note": own["note"], "only": "veracity"} for own in visits(30)]
    with ThreadPoolExecutor(30) as clients:
        asked = [clients.submit(send, url, body) for body in bodies]
        wait_until(lambda: sum(own.done() for own in asked) == 25)
        assert send(url.replace("v1/check", "health")) == (200, {"status": "ready"})
        held.released.set()
    replies = [own.result() for own in asked]
    served = {number: reply["verdicts"][-1]["item"] for number, (status, reply) in enumerate(replies) if status == 200}
    assert len(served) == 5 and all(item == f"Room {number}." for number, item in served.items())
    assert {(status, reply["detail"][:17]) for status, reply in replies if status != 200} == {
        (503, "The queue is full")
    }


def test_a_client_that_leaves_cancels_its_check(url, server):
    server.respond, body = Held(), json.dumps(TEXTS)
    with connection(url, f"Content-Length: {len(body)}\r\n\r\n{body}"):
        wait_until(lambda: server.in_flight)
    wait_until(lambda: not server.in_flight)
    server.respond = by_overlap
    assert send(url, TEXTS)[0] == 200


def test_a_judge_that_fails_is_no_pass_and_the_service_goes_on(url, server):
    body = {"transcript": TRANSCRIPT, "note": FAITHFUL, "only": "veracity"}
    server.respond = lambda _: Error(429, f"insufficient_quota {SECRET}")
    status, result = send(url, body)
    assert (status, result["passed"]) == (200, False) and "quota" in result["reasons"][0]
    server.respond = lambda _: Error(401, SECRET)
    status, refusal = send(url, body)
    assert status == 503 and "refused the key" in refusal["detail"]
    server.respond = by_overlap
    assert send(url, body)[1]["passed"]


@pytest.mark.slow
def test_with_a_token_only_health_is_open_and_time_is_bounded(server, tmp_path):
    flags = *llm(server), "--timeout", 4, "--concurrency", 1, "--only", "veracity", "--fail-under", "veracity=0.5"
    with running_service(tmp_path, *flags, CLINJUDGE_SERVE_TOKEN=TOKEN) as (base, log, _):
        url, bearer = f"{base}/v1/check", {"authorization": f"Bearer {TOKEN}", "host": "notes.test"}
        for wrong in ("", "Bearer", f"Bearer {TOKEN}x", f"Basic {TOKEN}", "Bearer é"):
            assert send(url, TEXTS, authorization=wrong)[0] == 401
        assert (send(f"{base}/openapi.json")[0], server.calls) == (401, [])
        status, result = send(url, TEXTS, **bearer)
        assert (status, result["passed"], list(result["scores"])) == (200, True, ["veracity"])
        assert send(url, TEXTS | {"only": "veracity,style"}, **bearer)[0] == 422
        server.respond = Held()
        with ThreadPoolExecutor(3) as clients:
            late = clients.map(lambda _: send(url, TEXTS, **bearer), range(3))
        assert sorted((status, reply["detail"].partition(".")[0]) for status, reply in late) == [
            (503, "The queue took over 2 s"),
            *[(503, "There is no result: the check timed out after 4 s")] * 2,
        ]
        wait_until(lambda: not server.in_flight)
        assert TOKEN not in log.read_text() and "timed out after 4 s" in log.read_text()


def test_sigterm_to_every_process_finishes_the_requests_in_flight(server, tmp_path):
    server.respond = held = Held()
    with running_service(tmp_path, *llm(server)) as (base, _, process), ThreadPoolExecutor(1) as client:
        asked = client.submit(send, f"{base}/v1/check", TEXTS)
        wait_until(lambda: server.in_flight)
        children = psutil.Process(process.pid).children()
        for own in (process, *children):
            own.send_signal(signal.SIGTERM)
        wait_until(lambda: not is_open("127.0.0.1", urlsplit(base).port))
        held.released.set()
        status, result = asked.result()
        assert (status, result["status"], process.wait(60)) == (200, "complete", 0)
        assert children and not any(own.is_running() for own in children)


@pytest.mark.slow
def test_it_does_not_start_unless_it_is_safe_and_can_work(server, monkeypatch, url):
    def refusal(*flags):
        command = sys.executable, "-m", "clinjudge", "serve", *llm(server), "--port", 0, *flags
        ended = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=120)
        return ended.stderr if ended.returncode == 2 else ""

    assert "needs a token. Set CLINJUDGE_SERVE_TOKEN" in refusal("--host", "0.0.0.0")
    assert "is in use" in refusal("--port", urlsplit(url).port)
    assert "no such measure" in refusal("--fail-under", "truth=1")
    monkeypatch.delenv("OPENAI_API_KEY")
    assert "there is no key" in refusal()
    monkeypatch.setenv("CLINJUDGE_SERVE_TOKEN", "secret")
    assert "too weak" in refusal()


@pytest.mark.models
@pytest.mark.slow
def test_the_embedded_judge_serves_from_fetched_models(cli, tmp_path):
    cli("models", "fetch", "models")
    variables = {"CLINJUDGE_MODELS": "models", "HF_HOME": "none", "HF_HUB_OFFLINE": "1"}
    with running_service(tmp_path, **variables) as (base, log, _), ThreadPoolExecutor(3) as clients:
        bodies = ({"transcript": own["transcript"], "note": own["note"]} for own in example_notes())
        results = [result for _, result in clients.map(lambda body: send(f"{base}/v1/check", body), bodies)]
    assert [own["passed"] for own in results] == [True, True, False]
    assert set(Path().iterdir()) == {Path("models"), Path(log.name)}
