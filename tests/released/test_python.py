"""The Python names, keywords and results that the docs of 0.1.0 promise. These never change."""

import asyncio
import logging
from pathlib import Path

import pandas as pd
import pytest

import clinjudge
from tests.released.clinic import CHECKLIST, NOTES, assert_has, read

NAMES = (
    "score score_answers benchmark fuzz audit load_metric estimate generate compare write_report probe agree load_run "
    "ClinjudgeError Run Estimate"
)
# None or False leaves a keyword at its default, where a value would need a real model, a cluster or a batch service.
REACH = {
    "config": "clinjudge.toml",
    "context_tokens": 32768,
    "output_tokens": 4096,
    "max_cost": 50,
    "cache": "cache",
    "concurrency": 4,
    "rpm": 600_000,
    "tpm": 10**9,
    "timeout": 30,
    "batch": False,
    "progress": False,
    **dict.fromkeys(["batch_wait", "batch_out", "batch_in", "ray", "ray_workers", "ray_cpus", "models"]),
    "limit": 1,
    "out": "run",
    "overwrite": True,
}
LLM = {"judge": ["gpt-4o"], "repeat": 2, "prompts": "prompts", "batch_size": 40}
EMBEDDED = {"thorough": False, "second_opinion": False, "inference_model": None, "embedding_model": None}
SHOW = {"no_text": True, "markdown": "summary.md", "export": ["all.csv"]}
GATES = {"fail_over": {"usage.cost_usd": 50}}
METRICS = {"metrics": ["none"], "bertscore_model": None, "bertscore_layer": None}
MODEL = {"model": ["gpt-4.1"], "trust_remote_code": False, "columns": {"question": "question"}, "seed": 1}
ASKING = {**MODEL, "shots": 0, "examples": None, "prompt": None, "answer_tokens": 200, "no_chat_template": False}
SHOTS = {"shots": 1, "examples": "examples.jsonl"}
BENCHMARK = {**SHOW, **GATES, **METRICS, **ASKING, "responses": None, "batch_size": None, "by": ["subject"]}
SCORE = {
    **LLM,
    **EMBEDDED,
    **SHOW,
    **GATES,
    **METRICS,
    "checklist": CHECKLIST,
    "rubric": ["safety.yaml"],
    "only": ["recall", "safety"],
    "facts_from": None,
    "columns": {"note": "note"},
    "seed": 1,
    "by": ["ward"],
    "fail_under": {"old:recall": 1},
}


@pytest.fixture
def reach(clinic, shell):
    Path("clinjudge.toml").write_text("format = 1\n")
    shell("prompts prompts")
    return {**REACH, "api_base": clinic.url}


@pytest.fixture
def run(clinic):
    return clinjudge.score(NOTES, checklist=CHECKLIST, judge="gpt-4o", by=["ward"], out="run")


def test_every_name_is_public():
    assert_has([name for name in clinjudge.__all__ if callable(getattr(clinjudge, name))], NAMES)


def test_bad_input_raises_the_one_error(clinic):
    with pytest.raises(clinjudge.ClinjudgeError):
        clinjudge.score("missing.csv", judge="gpt-4o")
    with pytest.raises(clinjudge.ClinjudgeError):
        clinjudge.load_run("missing")


@pytest.mark.parametrize(
    ("name", "arguments", "keywords"),
    [
        ("score", ["notes.jsonl"], {"judge": "gpt-4o"}),
        ("estimate", ["notes.jsonl"], {"judge": "gpt-4o"}),
        ("probe", ["notes.jsonl"], {"judge": "gpt-4o"}),
        ("generate", ["visits.jsonl"], {"model": "gpt-4.1", "out": "written.csv"}),
        ("score_answers", ["open.jsonl"], {"model": "gpt-4.1", "judge": "gpt-4o"}),
        ("benchmark", ["mcq", "exam.jsonl"], {"model": "gpt-4.1"}),
        ("fuzz", ["exam.jsonl"], {"model": "gpt-4.1"}),
        ("audit", ["exam.jsonl"], {"no_models": True}),
    ],
)
def test_an_unknown_keyword_is_refused_so_that_taking_one_proves_it_known(clinic, name, arguments, keywords):
    with pytest.raises((TypeError, clinjudge.ClinjudgeError)):
        getattr(clinjudge, name)(*arguments, **keywords, no_such_keyword=None)


def test_score(reach):
    run = clinjudge.score(data="notes.jsonl", **reach, **SCORE)
    assert (run.status, run.passed, set(run.notes["measure"])) == ("complete", True, {"recall", "safety"})
    assert set(run.notes["id"]) == {"v0"}
    assert all(Path(name).exists() for name in ("summary.md", "all.csv", "cache"))


def test_estimate(reach, clinic):
    estimate = clinjudge.estimate(data="notes.jsonl", show_prompts=True, **reach, **SCORE)
    assert isinstance(estimate, clinjudge.Estimate)
    for name in "notes stored_replies requests prompt_tokens completion_tokens cost_usd highest_cost_usd".split():
        assert getattr(estimate, name) == estimate.to_dict()[name]
    assert 0 < estimate.cost_usd <= estimate.highest_cost_usd
    assert (estimate.notes, len(estimate.judges) > 0, clinic.calls) == (2, True, [])
    prompt = estimate.prompts[0]
    assert (bool(prompt.judge), "amoxicillin" in prompt.text, prompt.exact) == (True, True, True)
    assert clinjudge.estimate(NOTES, judge="openai/unpriced").cost_usd is None


def test_a_run(run):
    for own in (run, clinjudge.load_run(folder="run")):
        assert isinstance(own, clinjudge.Run)
        assert (own.status, own.passed, own.to_dict()) == ("complete", True, read("run/summary.json"))
        assert own.folder.samefile("run")
        for name in ("summary", "sections", "slices", "notes"):
            assert_has(getattr(own, name).columns, "system measure score judged total")
        assert_has(own.notes.columns, "id")
        assert_has(own.verdicts.columns, " ".join(read("run/verdicts.jsonl")[0].keys() - {"format"}))
        assert len(own.verdicts.query("measure == 'veracity' and verdict == 'no' and not repeat")) == 2


@pytest.mark.parametrize(
    "data",
    ["notes.jsonl", Path("notes.jsonl"), NOTES, pd.DataFrame(NOTES), [NOTES[:2], pd.DataFrame(NOTES[2:])]],
    ids=["str", "path", "dicts", "frame", "list"],
)
def test_data_takes_every_form(clinic, data):
    assert clinjudge.estimate(data, judge="gpt-4o", checklist=pd.DataFrame(CHECKLIST)).notes == 4


def test_a_stopped_run_and_a_failed_gate_are_returned_inside_an_event_loop(clinic):
    async def cell(**keywords):
        return clinjudge.score(NOTES, judge="gpt-4o", only=["veracity"], **keywords)

    assert asyncio.run(cell(max_cost=1e-6)).status == "stopped"
    assert asyncio.run(cell(fail_under={"veracity": 1})).passed is False


def test_warnings_go_to_the_logger(clinic, caplog):
    clinjudge.estimate(NOTES, judge="gpt-4o", checklist=[{"question": "dry cough", "colour": "green"}])
    assert any(
        name.split(".")[0] == "clinjudge" and level == logging.WARNING for name, level, _ in caplog.record_tuples
    )


def test_generate(reach):
    own = {"model": ["gpt-4.1"], "prompt": ["detailed"], "system": "scribe", "columns": {"id": "id"}}
    local = {"batch_size": None, "trust_remote_code": False}
    assert clinjudge.generate(data="visits.jsonl", **reach | {"out": "w.jsonl"}, **own, **local)["status"] == "complete"
    assert [row["system"] for row in read("w.jsonl")] == ["scribe"]


def test_probe(reach):
    own = {"columns": {"note": "note"}, "seed": 1, "repeat": None}
    assert clinjudge.probe(data=NOTES[:1], **reach, **LLM | own, **EMBEDDED) == read("run/probe.json")


def test_compare(run):
    assert len(clinjudge.compare(run)["pairs"]) == 1
    assert not Path("runs").exists()
    comparison = clinjudge.compare("run", baseline="new", by=["ward"], fail_on_regression=True, out="c", seed=1, **SHOW)
    assert (comparison, comparison["pairs"][0]["baseline"]) == (read("c/comparison.json"), "new")


def test_write_report(run):
    summary = clinjudge.write_report(run=run, by=["ward"], fail_under={"new:recall": 1}, out="a.html", **SHOW, **GATES)
    assert sorted(gate["passed"] for gate in summary["gates"]) == [False, True]
    assert Path("a.html").exists()


def test_agree(run, shell):
    labels = run.verdicts.query("measure == 'veracity'")[["item_id", "id", "system", "item"]].assign(label="yes")
    labels.to_json("labels.json", orient="records")
    Path("printed.json").write_text(shell("agree run labels.json --json").out)
    assert clinjudge.agree(run, labels) == clinjudge.agree("run", "labels.json") == read("printed.json")
    assert "cardiology" not in str(clinjudge.agree(run=run, labels=labels, seed=1, no_text=True))


def test_score_answers(reach, clinic):
    own = {"model_api_base": clinic.url, "by": ["category"], "fail_under": {"rules": 0.5}}
    run = clinjudge.score_answers(data="open.jsonl", **reach, **LLM, **MODEL, **SHOW, **GATES, **own)
    assert (run.status, run.passed, list(run.items["response"])) == ("complete", True, ["Eat whole fruit."])


@pytest.mark.parametrize(
    ("task", "data", "own"),
    [
        ("mcq", "exam.jsonl", {**SHOTS, "method": "chat", "shuffles": 1, "explanations": False, "key_base": "0"}),
        ("mcq", "exam.jsonl", dict.fromkeys(LLM)),
        ("blank", "blanks.jsonl", {}),
        ("vqa", "scans.jsonl", {"images": "images"}),
    ],
)
def test_benchmark(reach, clinic, task, data, own):
    gate = {"accuracy" if task == "mcq" else "exact_match": 0}
    run = clinjudge.benchmark(task, data, **reach, **BENCHMARK | own, model_api_base=clinic.url, fail_under=gate)
    assert (run.status, run.passed, list(run.items["correct"])) == ("complete", True, [task == "mcq"])


def test_benchmark_scores_stored_responses(clinic):
    run = clinjudge.benchmark(task="mcq", data="exam.jsonl", responses="responses.jsonl")
    assert (list(run.items["prediction"]), list(run.items["rule"]), clinic.calls) == (["B", "B"], ["stated"] * 2, [])


def test_fuzz(reach, clinic):
    Path("assumption.j2").write_text("A patient's job makes no difference.")
    usual = {**reach, **ASKING, **SHOTS, "model": "gpt-4.1", "model_api_base": clinic.url, "batch_size": None}
    usual |= {"method": "chat", "key_base": "0", "rounds": 1, "replicates": 2, "ensemble": 1, "controls": 0}
    rewriting = {"rewriter": "gpt-4.1-mini", "rewriter_api_base": clinic.url, "assumption": "assumption.j2"}
    for own in ({"details": "details.jsonl", "judge": "gpt-4o"}, rewriting):
        summary = clinjudge.fuzz(data="exam.jsonl", human=0.8, **usual, **own)
        assert (summary, summary["trials"], summary["human"]) == (read("run/summary.json"), 2, 0.8)


def test_audit(clinic):
    sets = {"against": "examples.jsonl", "images": "images", "against_images": "images", "responses": "responses.jsonl"}
    search = {"wording_threshold": 0.1, "meaning_threshold": 0.1, "image_threshold": 0.2, "image_model": None}
    words = {"exclude": ["tired"], "require": ["drug"], "key_base": "0", "no_models": True, "progress": False}
    copies = {"clean": "a.jsonl", "shuffle": "b.jsonl", "split": "parts", "test_share": 0.5, "overwrite": True}
    summary = clinjudge.audit(data="exam.jsonl", out="run", **sets, **search, **words, **copies)
    assert (summary, [row["id"] for row in read("a.jsonl")]) == (read("run/summary.json"), ["q0"])


def test_load_metric():
    import evaluate

    rouge = clinjudge.load_metric(name="rouge", bertscore_model="allenai/scibert_scivocab_uncased", bertscore_layer=8)
    scores = rouge.compute(predictions=["Dry cough."], references=[["Dry cough.", "Cough."]])
    assert isinstance(rouge, evaluate.Metric)
    assert [scores[name] for name in ("rouge1", "rouge2", "rougeL")] == [1, 1, 1]
