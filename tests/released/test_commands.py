"""The commands, flags, defaults, variables and exit statuses that the docs of 0.1.0 promise. These never change."""

import json
import re
import sqlite3
from pathlib import Path

import pytest

from tests.loopback import Error
from tests.released.clinic import assert_has, read, respond

# A flag that ends in = takes a value.
REACH = (
    "--api-base= --config= --context-tokens= --output-tokens= --max-cost= --concurrency= --rpm= --tpm= --timeout= "
    "--cache= --batch --batch-wait= --batch-out= --batch-in= --ray= --ray-workers= --ray-cpus= --models= --batch-size="
)
LLM = f"{REACH} --judge= --repeat= --prompts="
JUDGE = f"{LLM} --thorough --inference-model= --embedding-model= --second-opinion"
RUN = "--column= --limit= --out= --overwrite --dry-run --show-prompts --json"
SHOW = "--by= --no-text --markdown= --export="
RESULTS = f"{SHOW} --fail-under= --fail-over="
METRICS = "--metrics= --bertscore-model= --bertscore-layer="
MODEL = "--model= --model-api-base= --trust-remote-code"
ASKING = f"{MODEL} --shots= --examples= --prompt= --answer-tokens= --no-chat-template"
BENCHMARK = f"{RUN} --seed= {RESULTS} {METRICS} {ASKING} --responses="
COMMANDS = {
    "demo": JUDGE,
    "generate": f"{RUN} {REACH} --model= --prompt= --system= --trust-remote-code",
    "score": f"{RUN} --seed= {RESULTS} {METRICS} {JUDGE} --checklist= --rubric= --only= --facts-from=",
    "compare": f"{SHOW} --baseline= --fail-on-regression --out= --seed= --json",
    "report": f"{RESULTS} --out= --json",
    "probe": f"{RUN} --seed= {JUDGE} --no-text",
    "agree": "--disagreements= --no-text --seed= --json",
    "rubric new": "--from= --overwrite",
    "rubric check": "--checklist",
    "rubric try": f"{JUDGE} --expected= --overwrite",
    "rubric draft": f"{JUDGE} --from= --out= --overwrite",
    "rubric convert": "--overwrite",
    "rubric schema": "",
    "qa mcq": f"{BENCHMARK} {LLM} --shuffles= --explanations --method= --key-base=",
    "qa blank": f"{BENCHMARK} {REACH}",
    "qa vqa": f"{BENCHMARK} {REACH} --images=",
    "qa open": f"{RUN} --seed= {RESULTS} {LLM} {MODEL}",
    "qa fuzz": (
        f"{RUN} --seed= {REACH} {ASKING} --judge= --method= --key-base= --rewriter= --rewriter-api-base= --assumption= "
        "--details= --rounds= --replicates= --ensemble= --controls= --human="
    ),
    "qa audit": (
        "--responses= --key-base= --images= --against= --against-images= --exclude= --require= --wording-threshold= "
        "--meaning-threshold= --image-threshold= --no-models --image-model= --clean= --shuffle= --split= "
        "--test-share= --overwrite"
    ),
    "app": "--port= --host= --for-raters --rubrics= --judge= --api-base= --config= --models=",
    "prompts": "",
    "models fetch": "--also=",
}
DEFAULTS = {
    "score": "--seed=0 --batch-size=80 --concurrency=8 --timeout=300 --context-tokens=32768 --ray-cpus=4 --judge=local",
    "generate": "--prompt=soap",
    "qa mcq": "--answer-tokens=1024",
    "qa fuzz": "--rounds=5 --replicates=1 --ensemble=3 --controls=19 --human=0.766",
    "qa audit": "--wording-threshold=0.1 --meaning-threshold=0.1 --image-threshold=0.2",
    "app": "--port=8501 --host=127.0.0.1 --rubrics=rubrics --config=clinjudge.toml",
}
SCORE = "score notes.jsonl --judge gpt-4o --only veracity --out run"


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_takes_its_flags_and_keeps_their_defaults(shell, command):
    entries = re.split(r"^  (?=-)", shell(f"{command} --help").out, flags=re.M)[1:]
    flags = {}
    for entry in entries:
        *words, last = re.split(r"\s{2,}|\n", entry)[0].split()
        value = "" if last.startswith("-") else "="
        flags |= {word.rstrip(",") + value: entry for word in [*words, last] if word.startswith("--")}
    assert_has(flags, COMMANDS[command])
    for flag, default in (pair.split("=") for pair in DEFAULTS.get(command, "").split()):
        assert default in re.findall(r"\w+(?:\.\w+)*", flags[f"{flag}="]), flag


@pytest.mark.parametrize(
    "line",
    [
        "no-such-command",
        f"{SCORE} --no-such-flag",
        "score missing.csv --judge gpt-4o",
        f"{SCORE} --fail-under veracity.misspelt=0.5",
        f"{SCORE} --config missing.toml",
        f"{SCORE} --batch-out requests.jsonl --max-cost 1",
        "score notes.jsonl --judge openai/unpriced --max-cost 1",
        "rubric check missing.yaml",
        "rubric convert safety.yaml safety.yaml",
        "report missing",
    ],
)
def test_bad_input_exits_with_2_before_any_request(shell, clinic, line):
    shell(line, 2)
    assert clinic.calls == []


def test_a_wrong_key_exits_with_2(shell, clinic):
    clinic.respond = lambda _: Error(401)
    assert shell(SCORE, 2).err


def test_unjudged_items_exit_with_3_and_a_failed_gate_wins(shell, clinic):
    clinic.respond = lambda call: Error(400) if "cardiology" in call.prompt else respond(call)
    summary = json.loads(shell(f"{SCORE} --json", 3).out)
    assert (summary["status"], summary["gaps"][0]["kind"]) == ("incomplete", "failed")
    assert_has(summary["gaps"][0], "measure kind reason items notes")
    shell(f"{SCORE} --fail-under veracity=0.9", 1)
    shell("report run --fail-under old:veracity=0.9")
    clinic.respond = respond
    shell(SCORE)


def test_a_note_that_is_not_generated_exits_with_3_and_has_no_row(shell, clinic):
    clinic.respond = lambda call: Error(400) if "room 1" in call.prompt else respond(call)
    shell("generate visits.jsonl --model gpt-4.1 --out written.jsonl", 3)
    assert [row["id"] for row in read("written.jsonl")] == ["v0"]


def test_a_spent_budget_exits_with_4_and_the_run_resumes(shell, clinic):
    summary = json.loads(shell(f"{SCORE} --max-cost 0.000001 --json", 4).out)
    assert (summary["status"], bool(summary["stopped"]), clinic.calls) == ("stopped", True, [])
    shell(SCORE)


def test_batch_files_exit_with_4_until_the_last_round(shell, clinic):
    line = "qa mcq exam.jsonl --model gpt-4.1 --out run --batch-out requests.jsonl"
    shell(line, 4)
    choices = [{"index": 0, "message": {"role": "assistant", "content": "Answer: B"}, "finish_reason": "stop"}]
    response = {"status_code": 200, "body": {"choices": choices, "usage": {"prompt_tokens": 9, "completion_tokens": 2}}}
    with Path("results.jsonl").open("w") as results:
        for request in read("requests.jsonl"):
            assert_has(request, "custom_id method url body")
            print(json.dumps({"custom_id": request["custom_id"], "response": response}), file=results)
    shell(f"{line} --batch-in results.jsonl")
    assert ([item["correct"] for item in read("run/items.jsonl")], clinic.calls) == ([True, True], [])


class BugError(Exception):
    pass


def failing(error):
    def connect(*_, **__):
        raise error

    return connect


def test_a_bug_exits_with_70_and_only_the_debug_variable_shows_it(shell, clinic, monkeypatch):
    monkeypatch.setattr(sqlite3, "connect", failing(BugError("Dry cough")))
    assert "Dry cough" not in shell(SCORE, 70).err
    monkeypatch.setenv("CLINJUDGE_DEBUG", "1")
    with pytest.raises(BugError):
        shell(SCORE)


def test_an_interrupt_exits_with_130(shell, clinic, monkeypatch):
    monkeypatch.setattr(sqlite3, "connect", failing(KeyboardInterrupt()))
    shell(SCORE, 130)


def test_another_judges_results_are_replaced_only_with_overwrite(shell, clinic):
    shell(SCORE)
    other = SCORE.replace("gpt-4o", "gpt-4o-mini")
    shell(other, 2)
    shell(f"{other} --overwrite")


def test_gates_take_every_form_of_figure(shell, clinic):
    under = "recall veracity.strict veracity.strict_interval.low veracity.sections.Plan.strict"
    under += " safety.tags.medicines.score"
    over = "veracity.notes_contradicted veracity.strict_interval.high usage.cost_usd agreement.veracity.kappa"
    gates = [f"--fail-under {name}=0" for name in under.split()] + [f"--fail-over {name}=1" for name in over.split()]
    line = "score notes.jsonl --checklist checklist.jsonl --rubric safety.yaml --judge gpt-4o --repeat 2 --out run"
    shell(f"{line} {' '.join(gates)} --fail-under old:recall.critical=1")
    assert [gate["passed"] for gate in read("run/summary.json")["gates"]] == [True] * 17
    gates = json.loads(shell("report run --fail-under recall.critical=1 --json", 1).out)["gates"]
    assert [(gate["system"], gate["passed"], gate["value"]) for gate in gates] == [("old", True, 1), ("new", False, 0)]
    assert_has(gates[0], "gate system passed value reason")


def test_a_regression_gate_passes_equal_runs_and_fails_a_lost_encounter(shell, clinic):
    for flags in ("", "-same", "-short --limit 1"):
        shell(SCORE + flags)
    shell("compare run run-same --fail-on-regression")
    shell("compare run run-short --fail-on-regression", 1)


@pytest.mark.parametrize(
    ("file", "flags", "variable", "endpoint"),
    [
        ("clinjudge.toml", "", "", "api_base"),
        ("ward.toml", "--config ward.toml", "", "endpoint"),
        ("ward.toml", "", "CLINJUDGE_CONFIG", "api_base"),
    ],
)
def test_a_named_judge_takes_every_setting(shell, clinic, monkeypatch, file, flags, variable, endpoint):
    Path(file).write_text(
        f'format = 1\n[judges.ward]\nmodel = "hosted_vllm/ward"\n{endpoint} = "{clinic.url}"\n'
        'api_key_env = "WARD_KEY"\n'
        "context_tokens = 65536\noutput_tokens = 4096\nconcurrency = 2\nrpm = 60000\ntpm = 100000000\ntimeout = 30\n"
        "input_price = 0\noutput_price = 0\ncached_input_price = 0\nparameters = { seed = 7 }\n"
    )
    monkeypatch.setenv("WARD_KEY", "sk-ward")
    if variable:
        monkeypatch.setenv(variable, file)
    summary = json.loads(shell(f"score notes.jsonl --judge ward --only veracity --limit 1 --json {flags}").out)
    assert {(call.headers["authorization"], call.body["seed"]) for call in clinic.calls} == {("Bearer sk-ward", 7)}
    assert summary["usage"]["cost_usd"] == 0


@pytest.mark.parametrize(
    ("judge", "variable"),
    [
        ("openai/gpt-4o --api-base URL", "OPENAI_API_KEY"),
        ("anthropic/claude-sonnet-4-6 --api-base URL", "ANTHROPIC_API_KEY"),
        ("azure/ward", "AZURE_API_KEY"),
    ],
)
def test_a_provider_gets_the_key_in_its_variable(shell, clinic, monkeypatch, judge, variable):
    monkeypatch.setenv(variable, "sk-own-key")
    monkeypatch.setenv("AZURE_API_BASE", clinic.url)
    shell(f"score notes.jsonl --only veracity --limit 1 --judge {judge.replace('URL', clinic.url)}")
    assert {"sk-own-key" in str(call.headers) for call in clinic.calls} == {True}


def test_the_models_variable_names_a_folder_as_the_flag_does(shell, clinic, monkeypatch):
    Path("no-models-here").mkdir()
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    by_flag = shell("score notes.jsonl --models no-models-here", 2)
    monkeypatch.setenv("CLINJUDGE_MODELS", "no-models-here")
    assert shell("score notes.jsonl", 2) == by_flag
