"""The service's rare paths, with no socket: a model that is still loading, a stalled body, and a bug."""

import asyncio

import httpx
import pytest

from clinjudge.notes.check.checker import Check
from clinjudge.service import guard
from clinjudge.service.api import build_service
from clinjudge.service.checks import Checks
from clinjudge.service.options import ServeOptions
from tests.samples import NOTE, TRANSCRIPT

TEXTS = {"transcript": TRANSCRIPT, "note": NOTE}


@pytest.fixture
def checks(server):
    return Checks(ServeOptions.read({"judge": "openai/gpt-4o", "api_base": server.url}))


@pytest.fixture
def call(checks):
    transport = httpx.ASGITransport(build_service(checks, None))

    async def request(method, path, **given):
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            return await client.request(method, path, **given)

    return lambda *arguments, **given: asyncio.run(request(*arguments, **given))


def test_health_is_good_only_once_the_judge_is_loaded(checks, call):
    before = call("GET", "/health")
    asyncio.run(checks.load())
    after = call("GET", "/health")
    assert [(own.status_code, own.json()["status"]) for own in (before, after)] == [(503, "loading"), (200, "ready")]


def test_a_body_that_stalls_is_refused(call, monkeypatch):
    async def stalling():
        yield b'{"note": '
        await asyncio.sleep(30)

    monkeypatch.setattr(guard, "BODY_SECONDS", 0.05)
    reply = call("POST", "/v1/check", content=stalling(), headers={"content-type": "application/json"})
    assert reply.status_code == 408 and "did not arrive" in reply.json()["detail"]


def test_a_bug_is_logged_by_its_place_and_quotes_nothing(call, monkeypatch, caplog):
    def broken(self, measured):
        raise KeyError(self.note.text)

    with monkeypatch.context() as patched:
        patched.setattr(Check, "_record", broken)
        reply = call("POST", "/v1/check", json=TEXTS)
    assert reply.status_code == 500 and "KeyError in test_faults.py" in caplog.text
    assert "cough" not in reply.text + caplog.text
    assert call("POST", "/v1/check", json=TEXTS).headers["cache-control"] == "no-store"
