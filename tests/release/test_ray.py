import json
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest

import clinjudge
from clinjudge.notes.demo import example_notes
from tests.ray_cluster import has_only_loopback, ray_cluster
from tests.samples import lines
from tests.tiny_models import ROWS, TEMPLATE, tiny

pytestmark = pytest.mark.skipif(not has_only_loopback(), reason="run it through .ci/loopback-only")


@pytest.fixture(scope="module")
def cluster():
    with ray_cluster(2) as running:
        yield running


def stored_replies():
    with suppress(sqlite3.Error), closing(sqlite3.connect("file:run/replies.sqlite?mode=ro", uri=True)) as db:
        return db.execute("SELECT count(*) FROM replies").fetchone()[0]
    return 0


def started(command, replies):
    """Returns once it has stored so many more."""
    wanted, process = stored_replies() + replies, subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    while stored_replies() < wanted:
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.05)
    return process


def split_support(folder):
    found = lines(folder)
    return [line.pop("support") or 0 for line in found], found


@pytest.mark.parametrize("method", ["logits", "chat"])
def test_a_local_model_answers_as_in_one_process(cluster, method):
    tiny("llama", template=TEMPLATE)
    options = {"model": "hf:tiny", "method": method, "answer_tokens": 6}
    alone = clinjudge.benchmark("mcq", ROWS, out="alone", **options).items
    spread = clinjudge.benchmark("mcq", ROWS, out="run", ray=cluster.address, **options).items
    assert spread["response"].tolist() == alone["response"].tolist() and stored_replies() == len(ROWS)
    if method == "logits":
        assert spread["probabilities"].tolist() == [pytest.approx(own, abs=1e-4) for own in alone["probabilities"]]


def test_fuzzing_gives_the_curve_of_one_process(cluster):
    tiny("llama", template=TEMPLATE)
    rows = [{"question": "A man aches. Which helps?", "options": ["Rest", "Ice"], "answer": key} for key in "AB"]
    options = {"model": "hf:tiny", "method": "chat", "rounds": 2, "controls": 0, "answer_tokens": 4}
    alone = clinjudge.fuzz(rows, out="alone", **options)
    spread = clinjudge.fuzz(rows, out="run", ray=cluster.address, **options)
    assert (spread["status"], spread["rounds"], spread["warnings"]) == ("complete", alone["rounds"], alone["warnings"])
    assert lines("run", "items.jsonl") == lines("alone", "items.jsonl")


def test_wrong_addresses_and_nothing_to_run(cluster, score):
    for address, message in (("127.0.0.1:1", "nothing answers there"), ("ray://head:10001", "not a cluster's address")):
        with pytest.raises(clinjudge.ClinjudgeError, match=message):
            score(example_notes(), ray=address)
    assert "--ray had nothing to run" in score(example_notes(), ray=cluster.address).to_dict()["warnings"][-1]


def test_verdicts_match_one_process_after_a_lost_node_and_a_killed_driver(cluster):
    rows = [
        {**row, "id": f"{row['id']}-{n}", "transcript": f"Doctor: You are number {n} today.\n{row['transcript']}"}
        for n in range(20)
        for row in example_notes()
    ]
    Path("notes.json").write_text(json.dumps(rows))
    alone = clinjudge.score("notes.json", only="veracity", out="alone")
    command = [sys.executable, "-m", "clinjudge", "score", "notes.json", "--only", "veracity", "--out", "run"]
    command += ["--ray", cluster.address]

    first = started(command, 1)
    first.send_signal(signal.SIGKILL)
    first.communicate()
    kept = stored_replies()
    second = started(command, 1)
    cluster.remove_node(cluster.workers[0], allow_graceful=False)
    said = second.communicate()[1]
    assert second.returncode == 0 and "A Ray worker was lost" in said and 0 < kept < len(rows) == stored_replies()

    (support, verdicts), (support_alone, verdicts_alone) = split_support("run"), split_support("alone")
    assert verdicts == verdicts_alone and support == pytest.approx(support_alone, abs=0.02)
    assert clinjudge.load_run("run").to_dict()["signature"] == alone.to_dict()["signature"]
    logs = [path for path in Path(cluster.folder).rglob("*") if path.suffix in (".log", ".out", ".err")]
    assert logs and not any(b"You are number" in path.read_bytes() for path in logs)
