import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.certificates import serving
from tests.loopback import Error, Loopback, by_overlap
from tests.samples import KEY


@pytest.fixture
def doctor(cli, server):
    def call(*flags, judge="gpt-6.1-terra", url=server.url):
        ended = cli("doctor", "--judge", judge, "--api-base", url, "--json", *flags)
        report = json.loads(ended.out)
        assert (ended.status, ended.err) == (0 if report["passed"] else 1, "")
        return {(own["state"], own["topic"]): own["text"] for own in report["findings"]}

    return call


def failures(findings):
    return {topic: text for (state, topic), text in findings.items() if state == "FAIL"}


def test_a_working_judge_is_sent_one_fictional_note_and_nothing_is_written(doctor, server):
    found = doctor()
    assert not failures(found)
    assert "caught the fictional note's wrong dose" in found["ok", "trial"]
    assert "$1.00 for a million prompt tokens, and $5.00" in found["ok", "price"]
    assert ([call.kind for call in server.calls], list(Path().iterdir())) == (["facts", "veracity"], [])


@pytest.mark.parametrize(
    ("answer", "named"),
    [
        ("Said. Response A: Yes.", "passed the fictional note's wrong dose. Name a more capable model"),
        ("Unsaid. Response C: No.", "passed none of the fictional note's true statements"),
        ("I like turtles.", "no readable answer. Name a more capable model"),
    ],
)
def test_a_judge_that_cannot_tell_fails(doctor, server, answer, named):
    server.respond = lambda call: (
        "\n".join(f"{n} @1 {answer}" for n, _ in enumerate(call.questions, 1)) or by_overlap(call)
    )
    assert named in failures(doctor())["trial"]


def test_without_a_key_nothing_is_sent(doctor, server, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    assert ("Set OPENAI_API_KEY" in failures(doctor())["access"], server.calls) == (True, [])


def test_faults_on_the_way_name_their_fix(doctor, monkeypatch):
    with Loopback(tls=serving()) as server:
        assert "SSL_CERT_FILE" in failures(doctor(url=server.url))["trial"]
    assert "the connection failed" in failures(doctor(url=server.url))["trial"]
    monkeypatch.setenv("SSL_CERT_FILE", "absent.pem")
    assert "Correct it" in failures(doctor())["certificates"]


def test_every_judge_is_examined_though_one_fails(cli, server):
    Path("clinjudge.toml").write_text(f'[judges.ward]\nmodel = "hosted_vllm/ours"\napi_base = "{server.url}"')
    ended = cli("doctor", "--judge", "nonesuch", "--judge", "ward")
    assert (ended.status, ended.out.splitlines()[-1]) == (1, "1 failure.")
    assert all(said in ended.out for said in ("not a known judge", "It caught", "input_price", "--context-tokens"))


def test_the_output_is_safe_to_share(cli, server, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("https_proxy", "http://nurse:hunter2@127.0.0.1:9")
    server.respond = lambda call: Error(401, f"Incorrect API key provided: {KEY}")
    url = server.url.replace("//", "//nurse:hunter2@") + "/hunter2"
    out = cli("doctor", "--judge", "gpt-6-luna", "--judge", "local", "--api-base", url, "--models", tmp_path / "m").out
    assert all(said in out for said in ("refused the name and password", "127.0.0.1:9", "~/m lacks the model"))
    assert not any(secret in out for secret in (KEY, "nurse", "hunter2", str(tmp_path)))


def test_where_text_would_go_is_said_before_any_is_sent(cli, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.setenv("http_proxy", "http://127.0.0.1:9")
    out = cli("doctor", "--judge", "gpt-6-luna", "--api-base", "http://192.0.2.1/v1").out
    assert "It is sent to 192.0.2.1. It passes through the proxy. It is not encrypted" in out


def test_absent_models_are_not_downloaded():
    variables = os.environ | {"HF_HOME": "empty", "HF_HUB_CACHE": "empty", "HF_HUB_OFFLINE": "1"}
    ended = subprocess.run([sys.executable, "-m", "clinjudge", "doctor"], env=variables, capture_output=True, text=True)
    assert (ended.returncode, "clinjudge models fetch DIR" in ended.stdout, ended.stderr) == (1, True, "")


@pytest.mark.models
def test_the_embedded_judge_passes_its_trial(cli):
    ended = cli("doctor", "--judge", "local")
    assert (ended.status, "It caught" in ended.out, "No text leaves" in ended.out) == (0, True, True)
