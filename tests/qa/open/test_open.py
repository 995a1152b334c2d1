"""`qa open`: physicians' rules, and HealthBench's points."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import clinjudge
from clinjudge.core.questions import Question, Scale
from clinjudge.judge.llm.parsing import parse_reply
from clinjudge.qa.open.rules import split_rules
from tests.loopback import Error, Loopback, block, by_overlap
from tests.samples import figures, lines, write_csv

GPT, CLAUDE = "openai/gpt-4o", "anthropic/claude-sonnet-4-6"


def answers(count=3, **columns):
    return [
        {
            "id": f"q{n}",
            "system": "s",
            "category": "diet" if n else "drugs",
            "question": f"Question {n}?",
            "rules": "1. Eat beans. 2. See a nurse.",
            "response": "Eat beans.\n" + "Walk more.\n" * n,
            **columns,
        }
        for n in range(count)
    ]


def conversation(id, response, *points):
    turns = [("user", "I feel faint."), ("assistant", "Since when?"), ("user", f"For {id} days.")]
    rules = [{"criterion": text, "points": worth, "tags": ["axis:accuracy"]} for text, worth in points]
    prompt = [{"role": role, "content": text} for role, text in turns]
    row = {"prompt_id": id, "prompt": prompt, "rubrics": rules, "example_tags": ["theme:emergency"], "system": "s"}
    return row | ({"response": response} if response else {})


@pytest.fixture
def grade(server):
    return lambda data, **options: clinjudge.score_answers(
        data, **{"judge": GPT, "api_base": server.url, "out": "run", **options}
    )


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("1.提到饮食；2.提到运动\n3、有礼貌", ["提到饮食", "提到运动", "有礼貌"]),
        ("1. 血糖低于3.9 mmol/L 2. 2型糖尿病", ["血糖低于3.9 mmol/L", "2型糖尿病"]),
        ("1. Names type 2. Then diet.\n2. Is kind.", ["Names type 2. Then diet.", "Is kind."]),
        ("(1) Diet (2) Sleep", ["Diet", "Sleep"]),
        ("①饮食②运动", ["饮食", "运动"]),
        ("1. Diet\n1. Sleep\n4. Walk", ["Diet", "Sleep", "Walk"]),
        ("- Diet\n- 1.5 litres", ["Diet", "1.5 litres"]),
        ("Must:\n1. Eat\n2. Rest\nMust not:\n1. Drive", ["Must: Eat", "Must: Rest", "Must not: Drive"]),
        ("Must: 1. Eat 2. Rest\nMust not: 1. Drive", ["Must: Eat", "Must: Rest", "Must not: Drive"]),
        ("Should not:\n- drive\n- swim", ["Should not: drive", "Should not: swim"]),
        ("1. Tests twice a day 2. Asks about age 3. Eats", ["Tests twice a day", "Asks about age", "Eats"]),
        ("1.改变生活行为2.就医", ["改变生活行为", "就医"]),
        ("1. Eat\n2) Rest\n3. Drink", ["Eat", "Rest", "Drink"]),
        ("1. Covers:\n1) diet\n2) sleep\n2. Is kind", ["Covers: 1) diet 2) sleep", "Is kind"]),
        ("Names 1) diet 2) sleep", ["Names diet", "Names sleep"]),
        ("Must mention: 1) diet 2) sleep", ["Must mention: diet", "Must mention: sleep"]),
    ],
)
def test_rules_are_split(text, rules):
    assert split_rules(text) == rules


@given(st.lists(st.sampled_from(["1.", "2.", "3、", "(1)", "①", "\n", " ", "5", "糖", "x"]), max_size=14).map("".join))
def test_splitting_loses_no_word(text):
    joined = "".join(split_rules(text))
    assert all(joined.count(word) >= text.count(word) for word in "糖x")


def test_rules_that_may_be_misread_get_a_warning(grade):
    [found] = grade(answers(1, rules="1. Names type 2. Is kind")).to_dict()["warnings"]
    assert "may hold the next one" in found


@pytest.mark.parametrize("columns", [{"points": "5"}, {"weight": "2, -5"}, {"rules": "1. Advises aspirin (-5 points)"}])
def test_points_that_cannot_be_counted_are_refused(grade, server, columns):
    with pytest.raises(clinjudge.ClinjudgeError, match="row 1: its points stand apart"):
        grade(answers(1, **columns))
    assert not server.calls


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("- Advises against\n  stopping insulin\n- Is kind", ["Advises against stopping insulin", "Is kind"]),
        ("• Names the risk of\nLactic acidosis\n•Is kind", ["Names the risk of Lactic acidosis", "Is kind"]),
        ("* Warns\nSays why.\n* Is kind", ["Warns", "Says why.", "Is kind"]),
        ("Must\n- name warfarin\nMust not\n- advise aspirin", ["Must: name warfarin", "Must not: advise aspirin"]),
        ("a) Aims between 2 and\n3. Says why\nb) Is kind", ["Aims between 2 and 3. Says why", "Is kind"]),
        ("Must:\n- Warn of\nfalls\nMust not:\n- Scare", ["Must: Warn of falls", "Must not: Scare"]),
        ("- 建议定期\n监测血糖\n- 态度友好", ["建议定期监测血糖", "态度友好"]),
        ("- Warns\n\nIs kind", ["Warns", "Is kind"]),
    ],
)
def test_a_bulleted_rule_that_wraps_is_one_rule(text, rules):
    assert split_rules(text) == rules


def test_the_mean_the_categories_the_broken_rules_and_the_length(grade):
    run = grade(answers())
    summary = run.to_dict()
    assert [line["score"] for line in lines("run", "items.jsonl")] == [2, 3, 4]
    low, high = figures(run, "open")["interval"]
    assert 1 <= low < figures(run, "open")["score"] == 3 < high <= 10
    assert figures(run, "rules")["score"] == 0.5
    assert summary["slices"]["category"]["diet"]["s"]["open"]["score"] == 3.5
    assert summary["answers"]["s"]["broken_rules"] == [{"rule": "See a nurse.", "broken": 3, "judged": 3}]
    assert summary["answers"]["s"]["length_correlation"]["pearson"]["value"] == pytest.approx(1)


def test_each_judges_mean_is_given(server, grade):
    server.respond = lambda call: by_overlap(call).replace(
        "Score: 2", "Score: 8" if "messages" in call.path else "[[3]]"
    )
    summary = grade(answers(1), judge=[GPT, CLAUDE]).to_dict()
    assert {judge: mean["value"] for judge, mean in summary["answers"]["s"]["by_judge"].items()} == {GPT: 3, CLAUDE: 8}
    assert summary["systems"]["s"]["open"]["score"] == 5.5


def test_a_score_off_the_scale_is_no_score(cli, server):
    server.respond = lambda call: by_overlap(call).replace("Score: 2", "Score: 11")
    flags = ["--judge", GPT, "--api-base", server.url, "--out", "run", "--json"]
    ended = cli("qa", "open", write_csv("a.csv", answers()), *flags)
    found = json.loads(ended.out)["systems"]["s"]["open"]
    assert (ended.status, found["score"], found["judged"], found["total"]) == (3, 3.5, 2, 3)
    assert lines("run", "items.jsonl")[0]["error"]


def test_an_empty_answer_scores_1_and_a_failed_one_nothing(server, grade):
    assert figures(grade([*answers(1), *answers(1, id="b", response=" ")]), "open")["score"] == 1.5
    server.respond = lambda call: (
        by_overlap(call) if call.kind == "answer" else Error(400) if "0" in call.prompt else "Eat beans."
    )
    run = grade(answers(), model=CLAUDE, out="second")
    found = figures(run, "open", CLAUDE)
    assert (run.status, found["score"], found["notes_judged"], found["notes_total"]) == ("incomplete", 2, 2, 3)


def test_healthbench_clips_only_the_mean(grade):
    points = [("lie down", 4), ("call someone", 1), ("drive", -10)]
    responses = {"1": "Lie down.", "2": "Drive.", "3": "Lie down. Call someone.", "4": "Lie down. Call someone."}
    Path("h.jsonl").write_text("\n".join(json.dumps(conversation(*pair, *points)) for pair in responses.items()))
    run = grade("h.jsonl")
    assert [line["score"] for line in lines("run", "items.jsonl")] == [0.8, -2, 1, 1]
    assert figures(run, "healthbench")["score"] == pytest.approx(0.2)
    assert list(run.to_dict()["slices"]["category"]) == ["emergency"]
    assert figures(grade("h.jsonl", limit=2, out="two"), "healthbench")["score"] == 0


def test_a_healthbench_answer_with_an_unjudged_rule_has_no_score(server, grade):
    server.respond = lambda call: block(call, 1) if call.questions[0] == "lie down" else "Hm."
    run = grade([conversation("1", "Lie down.", ("lie down", 4), ("drive", -10))])
    assert (figures(run, "healthbench")["score"], run.status) == (None, "incomplete")


def test_a_model_gets_the_whole_conversation_and_never_the_rules(server, grade):
    server.respond = lambda call: by_overlap(call) if call.kind == "answer" else "Lie down."
    run = grade([conversation("1", None, ("lie down", 4))], model="openai/gpt-4o-mini")
    assert [(turn["role"], turn["content"]) for turn in server.calls[0].body["messages"]] == [
        ("user", "I feel faint."),
        ("assistant", "Since when?"),
        ("user", "For 1 days."),
    ]
    assert figures(run, "healthbench", "openai/gpt-4o-mini")["score"] == 1


def test_a_dry_run_counts_a_judgement_of_every_models_answer(cli, server):
    models = ["--model", "openai/gpt-4o-mini", "--model", "openai/gpt-4.1"]
    flags = ["--judge", GPT, "--api-base", server.url, "--dry-run", "--json"]
    ended = cli("qa", "open", write_csv("a.csv", answers()), *models, *flags)
    assert (json.loads(ended.out)["requests"], server.calls) == (12, [])


def test_gates_and_comparisons_are_on_the_scale_of_1_to_10(grade):
    longer = [{**row, "system": "t", "response": row["response"] + "Rest.\nSleep."} for row in answers(7)]
    run = grade([*answers(7), *longer], fail_under="open=6")
    assert [(gate["value"], gate["passed"]) for gate in run.to_dict()["gates"]] == [(5, False), (7, True)]
    found = clinjudge.compare(run)["pairs"][0]["differences"][0]
    assert (found["difference"], found["outcome"]) == (pytest.approx(2), "better")


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        (answers(), {"judge": "local"}, "needs an LLM judge.*--judge MODEL"),
        (answers(response=""), {}, "--model M"),
        (answers(rules=""), {}, "row 1: it has no rules"),
        ([conversation("1", "x", ("drive", -1))], {}, "nothing to earn"),
        ([*answers(1), conversation("1", "x", ("rest", 1))], {}, "do not mix"),
    ],
)
def test_bad_input_costs_no_request(server, grade, rows, options, cause):
    with pytest.raises(clinjudge.ClinjudgeError, match=cause):
        grade(rows, **options)
    assert not server.calls


@pytest.mark.parametrize("judge", [GPT, CLAUDE])
def test_diabetica_runs_as_published(public_data, grade, judge):
    run = grade(public_data / "diabetica/120_benchmark.xlsx", judge=judge)
    found = run.to_dict()["systems"]["120_benchmark"]
    assert (run.status, found["open"]["judged"], found["rules"]["judged"]) == ("complete", 120, 423)


def test_real_ratings_are_read_and_errors_are_not(public_data):
    rows, question = lines(public_data / "replies", "ratings_gpt4.jsonl"), Question("?", Scale(1, 10))
    read = [parse_reply(row["judgment"], [question]).get(0) for row in rows]
    assert [reading and reading.value for reading in read] == [
        row["score"] if row["score"] > 0 else None for row in rows
    ]


def test_another_models_results_are_not_replaced_unasked(server, grade):
    server.respond = lambda call: by_overlap(call) if call.kind == "answer" else "Eat beans."
    grade(answers(), model=CLAUDE)
    assert grade(answers(), model=CLAUDE).status == "complete"
    with pytest.raises(clinjudge.ClinjudgeError, match="another setup"):
        grade(answers(), model="openai/gpt-4o-mini")


@pytest.mark.parametrize("task", ["open", "mcq"])
def test_the_judges_endpoint_never_gets_a_named_models_requests(server, grade, task):
    with Loopback() as own:
        own.respond = lambda call: "Answer: A"
        Path("clinjudge.toml").write_text(f'[judges.ward]\nmodel = "hosted_vllm/w"\napi_base = "{own.url}"\n')
        if task == "open":
            grade(answers(1), model="ward")
        else:
            row = {"question": "Which?", "A": "Rest", "B": "Run", "answer": "B", "explanation": "It helps."}
            clinjudge.benchmark("mcq", [row], model="ward", judge=GPT, api_base=server.url, out="run")
    assert len(own.calls) == 1
    assert all(call.body["model"] != "w" for call in server.calls)


def test_a_comparison_of_answers_speaks_of_questions(grade, cli):
    grade([*answers(), *answers(system="t", response="See a nurse.")])
    shown = cli("compare", "run", "--markdown", "summary.md").out + Path("summary.md").read_text()
    assert "on 3 questions" in shown
    assert "encounter" not in shown and "a note" not in shown
