import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clinjudge import ClinjudgeError
from clinjudge.models.batch.results import import_results
from clinjudge.models.batch.spool import PartLimits
from clinjudge.models.calls import Calls
from clinjudge.models.store import ReplyStore
from tests.loopback import Call, Text, by_overlap, completion
from tests.samples import lines, visit, visits, write_csv


def results(respond=by_overlap, requests="out.jsonl"):
    calls = [(line["custom_id"], Call("/chat/completions", {}, line["body"])) for line in lines(".", requests)]
    return [
        {
            "custom_id": name,
            "error": None,
            "response": {"status_code": 200, "body": completion(call, Text(respond(call)))},
        }
        for name, call in calls
    ]


def write(entries):
    Path("in.jsonl").write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    return "in.jsonl"


def test_rounds_of_batch_files_give_the_live_verdicts_at_the_batch_price(cli, server, score, monkeypatch):
    notes = write_csv("n.csv", visits(3))
    live = score(notes, judge="gpt-4o", out="live")
    server.calls.clear()
    monkeypatch.delenv("OPENAI_API_KEY")
    command = [
        "score",
        notes,
        "--judge",
        "gpt-4o",
        "--api-base",
        server.url,
        "--out",
        "run",
        "--batch-out",
        "out.jsonl",
    ]

    ended = cli(*command)
    assert ended.status == 4
    assert "wrote out.jsonl (9 requests)" in ended.err
    assert "--batch-in" in ended.err
    first = lines(".", "out.jsonl")[0]
    assert (first["method"], first["url"], first["body"]["model"]) == ("POST", "/v1/chat/completions", "gpt-4o")
    assert cli(*command, "--batch-in", write(results()[::-1])).status == 4
    assert cli(*command, "--batch-in", write(results()[::-1])).status == 0

    assert (server.calls, Path("out.jsonl").read_text()) == ([], "")
    assert lines("run") == lines("live")
    cost = json.loads(Path("run/summary.json").read_text())["usage"]["cost_usd"]
    assert cost == pytest.approx(live.to_dict()["usage"]["cost_usd"] / 2, abs=1e-7)


def test_errors_gaps_and_damaged_lines_stay_pending(score, caplog):
    rows = [visit(f"v{n}", facts=[f"fact {n}"]) for n in range(6)]
    score(rows, only="veracity", batch_out="out.jsonl")
    good, expired, failed, malformed, _missing, cut = results()
    expired |= {"response": None, "error": {"code": "batch_expired"}}
    failed["response"] = {"status_code": 500, "body": {"error": {"message": "dry cough"}}}
    malformed["response"]["body"] = {"choices": []}
    Path("in.jsonl").write_text(
        "\n".join([json.dumps(cut)[:90], *map(json.dumps, (good, good, expired, failed, malformed))])
    )

    run = score(rows, only="veracity", batch_in="in.jsonl", batch_out="out.jsonl")
    assert (run.status, run.summary.judged[0], len(lines(".", "out.jsonl"))) == ("stopped", 1, 5)
    assert [record.getMessage().split(":")[0] for record in caplog.records] == [
        f"in.jsonl, line {n}" for n in (1, 4, 5, 6)
    ]
    assert "cough" not in caplog.text


@pytest.mark.parametrize("change", [{}, {"response": {"status_code": 400, "body": {}}}])
def test_useless_results_are_asked_again_and_the_rounds_end(score, change):
    rows, rounds = [visit(facts=["x"])], 0
    run = score(rows, only="veracity", batch_out="out.jsonl")
    while run.status == "stopped" and rounds < 9:
        run = score(
            rows,
            only="veracity",
            batch_in=write(r | change for r in results(lambda call: "Sorry.")),
            batch_out="out.jsonl",
        )
        rounds += 1
    assert (run.status, rounds) == ("incomplete", 3)


def test_an_overflow_in_a_batch_splits_the_request(score):
    rows = [visit(facts=["a", "b", "c", "d"])]
    score(rows, only="veracity", batch_out="out.jsonl")
    [result] = results()
    result["response"] = {"status_code": 400, "body": {"error": {"code": "context_length_exceeded"}}}
    score(rows, only="veracity", batch_in=write([result]), batch_out="out.jsonl")
    assert [Call("", {}, line["body"]).questions for line in lines(".", "out.jsonl")] == [["a", "b"], ["c", "d"]]


def test_batch_in_alone_calls_nothing_and_says_what_is_next(server, score):
    score([visit()], only="veracity", batch_out="out.jsonl")
    assert "--batch-out FILE" in score([visit()], only="veracity", batch_in=write(results())).to_dict()["stopped"]
    assert not server.calls
    score([visit()], only="veracity")
    assert [call.kind for call in server.calls] == ["veracity"]


def test_another_judges_results_are_not_used(score, caplog):
    score([visit(facts=["x"])], only="veracity", batch_out="out.jsonl")
    run = score([visit(facts=["x"])], only="veracity", judge="gpt-4o-mini", batch_in=write(results()))
    assert run.summary.judged[0] == 0
    assert "1 of 1 results answer no request of this run" in caplog.text


def test_files_are_split_by_model_and_by_size(score, monkeypatch):
    monkeypatch.setattr("clinjudge.models.batch.spool.OPENAI_LIMITS", PartLimits(2, 10**6))
    score(visits(3), only="style", judge=["gpt-5", "hosted_vllm/ours"], api_base=None, batch_out="out.jsonl")
    files = [[line["body"] for line in lines(".", path.name)] for path in Path().glob("out*.jsonl")]
    assert sorted([body["model"] for body in file] for file in files) == [
        ["gpt-5"],
        ["gpt-5"] * 2,
        ["ours"],
        ["ours"] * 2,
    ]
    assert all(("max_completion_tokens" in body) == (body["model"] == "gpt-5") for file in files for body in file)
    score(visits(1), only="style", batch_out="out.jsonl")
    assert [path.name for path in Path().glob("out*.jsonl")] == ["out.jsonl"]


def test_mixed_up_files_are_refused_and_left_alone(score):
    score([visit()], batch_out="out.jsonl")
    before = Path(write(results())).read_text()
    for options, complaint in (
        ({"batch_in": "out.jsonl"}, "this is a request"),
        ({"batch_out": "in.jsonl"}, "is not a file of requests"),
        ({"batch_in": write_csv("n.csv", [visit()])}, "no line is a result of ours"),
        ({"batch_out": "out.jsonl", "max_cost": 1}, "cannot limit a batch"),
    ):
        with pytest.raises(ClinjudgeError, match=complaint):
            score([visit()], **options)
    assert Path("in.jsonl").read_text() == before


FIELDS = st.sampled_from(["status_code", "body", "choices", "message", "content", "usage", "prompt_tokens", "error"])
VALUES = st.recursive(
    st.none() | st.integers(0, 600) | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(FIELDS, inner, max_size=3),
)


@given(VALUES, st.sampled_from([None, 2]), st.booleans())
def test_an_odd_result_never_costs_its_neighbour(tmp_path_factory, response, indent, as_array):
    good = {"custom_id": "cj-" + "b" * 40, "response": {"body": {"choices": [{"message": {"content": "kept"}}]}}}
    entries = [{"custom_id": "cj-" + "a" * 40, "response": response}, good]
    path = tmp_path_factory.getbasetemp() / "any.jsonl"
    path.write_text(
        json.dumps(entries, indent=indent) if as_array else "\n".join(json.dumps(e, indent=indent) for e in entries)
    )
    calls = Calls(ReplyStore(None))
    import_results(path, calls)
    assert calls.stored("b" * 40).text == "kept"
