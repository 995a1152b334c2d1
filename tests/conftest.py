import logging
import os
import shutil
import sys
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

import clinjudge
from clinjudge.cli.main import main
from clinjudge.models import client
from clinjudge.models.batch import submitter
from clinjudge.models.hosted import routes
from tests.batch_service import BatchLoopback
from tests.loopback import Loopback
from tests.samples import KEY, NOTE, TRANSCRIPT

settings.register_profile("seeded", derandomize=True, max_examples=150, deadline=None, database=None)
settings.load_profile("seeded")

PROVIDER_PREFIXES = (
    "OPENAI_",
    "ANTHROPIC_",
    "AZURE_",
    "AWS_",
    "OLLAMA_",
    "HOSTED_VLLM_",
    "GEMINI_",
    "GOOGLE_",
    "FIREWORKS",
    "CLINJUDGE_",
)


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """A folder of its own, dummy keys, no real waiting between retries, and a day when no model here is to retire."""
    monkeypatch.chdir(tmp_path)
    for name in os.environ:
        if name.startswith(PROVIDER_PREFIXES):
            monkeypatch.delenv(name)
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "AZURE_API_KEY", "GEMINI_API_KEY"):
        monkeypatch.setenv(name, KEY)
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("AWS_REGION_NAME", "us-east-1")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setattr(client, "FIRST_WAIT_SECONDS", 0.001)
    monkeypatch.setattr(routes, "date", SimpleNamespace(today=lambda: date(2026, 1, 1)))


@pytest.fixture
def server():
    with Loopback() as running:
        yield running


@pytest.fixture
def batch_server(monkeypatch):
    monkeypatch.setattr(submitter, "FIRST_POLL_SECONDS", 0.001)
    with BatchLoopback() as running:
        yield running


@pytest.fixture
def score(server):
    """`clinjudge.score`, with the loopback server as its judge."""

    def call(data, **options):
        return clinjudge.score(data, **{"judge": "openai/gpt-4o", "api_base": server.url, "out": "run", **options})

    return call


@pytest.fixture
def check(server):
    """`clinjudge.check` of the sample note, with the loopback server as its judge."""
    usual = {"transcript": TRANSCRIPT, "note": NOTE, "judge": "openai/gpt-4o", "api_base": server.url}
    return lambda **options: clinjudge.check(**usual | options)


@pytest.fixture
def bench(server):
    """`clinjudge.benchmark`, with the loopback server for any model that is named."""
    return lambda task, data, **options: clinjudge.benchmark(
        task, data, **{"api_base": server.url, "out": "run", **options}
    )


@dataclass
class Ended:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(monkeypatch, capsys):
    def call(*arguments):
        log = logging.getLogger("clinjudge")
        monkeypatch.setattr(log, "handlers", [])
        monkeypatch.setattr(log, "propagate", True)
        monkeypatch.setattr(sys, "argv", ["clinjudge", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return Ended(ending.value.code or 0, *capsys.readouterr())

    return call


@pytest.fixture
def public_data():
    folder = Path(os.environ.get("PUBLIC_DATA") or Path(__file__).parents[2] / "shared" / "data")
    if not (folder / "aci-bench").is_dir():
        pytest.skip("the public data sets are absent; set PUBLIC_DATA to their folder")
    return folder


def lacking(name):
    (pytest.fail if os.environ.get("REQUIRE_PROGRAMS") else pytest.skip)(f"{name} is not installed")


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or lacking(names[0])


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path)
