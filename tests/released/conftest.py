import logging
import runpy
import sys
from dataclasses import dataclass

import pytest

from tests.released.clinic import respond, write_inputs


@dataclass
class Ended:
    status: int
    out: str
    err: str


@pytest.fixture
def shell(monkeypatch, capsys):
    """Runs `python -m clinjudge LINE` in this process, and checks the exit status."""

    def call(line, status=0):
        log = logging.getLogger("clinjudge")
        for name, value in {"handlers": [], "propagate": True, "level": log.level}.items():
            monkeypatch.setattr(log, name, value)
        monkeypatch.setattr(sys, "argv", ["clinjudge", *line.split()])
        code = 0
        try:
            runpy.run_module("clinjudge", run_name="__main__")
        except SystemExit as ending:
            code = ending.code or 0
        ended = Ended(code, *capsys.readouterr())
        assert ended.status == status, ended
        return ended

    return call


@pytest.fixture
def clinic(isolated, server, monkeypatch):
    """The input files, and a loopback server that stands in for every OpenAI model."""
    write_inputs()
    server.respond = respond
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    return server
