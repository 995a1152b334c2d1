"""`qa mcq`, `qa blank` and `qa vqa`, with stored responses and hosted models."""

import base64
import io
import json
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import clinjudge
from tests.loopback import Error, Text
from tests.samples import figures, lines, write_csv

GPT, CLAUDE = "openai/gpt-4o", "anthropic/claude-sonnet-4-6"
WHY = "Metformin lowers glucose and rarely causes hypoglycaemia."


def questions(*responses, **columns):
    return [
        {
            "id": f"q{n}",
            "question": f"Which drug comes first in case {n}?",
            "A": "Insulin",
            "B": "Metformin",
            "C": "Aspirin",
            "answer": "B",
            "system": "s",
            **({} if response is None else {"response": response}),
            **columns,
        }
        for n, response in enumerate(responses)
    ]


def knowing(call):
    return f"Answer: {re.findall(r'([A-C])[.] Metformin', call.prompt)[-1]}"


def test_stored_responses_give_every_figure(cli):
    rows = questions("B", "Give metformin.", "The answer is A.", "No idea.", subject="drugs")
    rows[3] |= {"subject": "diet", "answer": "C"}
    ended = cli(
        "qa", "mcq", write_csv("q.csv", rows), "--out", "run", "--json", "--fail-over", "accuracy.unanswered=0.2"
    )
    summary = json.loads(ended.out)
    found = summary["systems"]["s"]["accuracy"]
    assert [
        (line["id"], line["prediction"], line["correct"], line["rule"]) for line in lines("run", "items.jsonl")
    ] == [
        ("q0", "B", True, "opening"),
        ("q1", "B", True, "words"),
        ("q2", "A", False, "stated"),
        ("q3", None, False, None),
    ]
    assert (ended.status, found["score"], found["macro"], found["unanswered"]) == (1, 0.5, pytest.approx(1 / 3), 0.25)
    assert (found["baseline"], found["baseline_letter"], found["passes"], found["subjects_passed"]) == (
        0.75,
        "B",
        False,
        1,
    )
    assert summary["slices"]["subject"]["diet"]["s"]["accuracy"]["score"] == 0
    assert "drug comes" not in ended.out


def test_a_failed_request_is_unjudged_and_asked_again_alone_and_a_refusal_is_wrong(server, bench):
    outcomes = {"0": "B", "1": Error(400), "2": Text("", "refusal")}
    server.respond = lambda call: outcomes[re.search(r"case (\d)", call.prompt)[1]]
    run = bench("mcq", questions(None, None, None), model=GPT)
    assert (run.status, list(run.items["correct"])) == ("incomplete", [True, None, False])
    server.respond, server.calls = knowing, []
    assert (bench("mcq", questions(None, None, None), model=GPT).status, len(server.calls)) == ("complete", 1)


def test_a_reply_that_is_cut_off_before_its_answer_gets_more_room(server, bench):
    server.respond = lambda call: "Answer: B" if call.body["max_tokens"] > 100 else Text("Insulin is", "length")
    assert list(bench("mcq", questions(None), model=GPT, answer_tokens=50).items["prediction"]) == ["B"]


@pytest.mark.parametrize(("respond", "steady"), [(knowing, 1), (lambda call: "Answer: B", 0)])
def test_shuffles_tell_knowledge_from_a_favourite_letter(server, bench, respond, steady):
    server.respond = respond
    run = bench("mcq", questions(*[None] * 4), model=GPT, shuffles=6)
    assert [figures(run, measure, GPT)["score"] for measure in ("accuracy", "shuffle_consistency")] == [1, steady]


def test_worked_examples_come_from_the_dev_set_and_are_never_tested_questions(server, bench):
    rows = questions(*[None] * 3, explanation=WHY, system="")
    write_csv("drugs_test.csv", rows[:1])
    write_csv("drugs_dev.csv", rows)
    server.respond = knowing
    bench("mcq", "drugs_test.csv", model=GPT, shots=2)
    parts = server.calls[0].parts
    assert [re.search(r"case \d|^Answer: B$", part)[0] for part in parts] == [
        "case 1",
        "Answer: B",
        "case 2",
        "Answer: B",
        "case 0",
    ]
    assert WHY not in "".join(parts)
    with pytest.raises(clinjudge.ClinjudgeError, match="only 2 examples"):
        bench("mcq", "drugs_test.csv", model=GPT, shots=3)


def test_a_wrong_answers_explanation_scores_0_and_is_not_sent_to_the_judge(server, bench):
    server.respond = lambda call: "### Question 1\nIt stops short.\nResponse B: Half right."
    rows = questions(
        f"Answer: B\nExplanation: {WHY}", f"Answer: A\n{WHY}", "Answer: B. Metformin", explanations=["No.", WHY]
    )
    run = bench("mcq", rows, judge=GPT, metrics="rougeL,bleu")
    assert list(run.items["scores"]) == [
        {"accuracy": 1, "rougeL": 1, "bleu": 1, "explanation": 0.5},
        {"accuracy": 0, "rougeL": 0, "bleu": 0, "explanation": 0},
        {"accuracy": 1, "rougeL": 0, "bleu": 0, "explanation": 0},
    ]
    [call] = server.calls
    assert "case 0" in call.prompt


def test_runs_of_two_models_are_compared_and_one_does_not_replace_the_other(server, bench):
    server.respond = lambda call: knowing(call) if "messages" in call.path else "Answer: A"
    rows = questions(*[None] * 8)
    runs = bench("mcq", rows, model=GPT), bench("mcq", rows, model=CLAUDE, out="second")
    [pair] = clinjudge.compare(*runs, out="both")["pairs"]
    assert (pair["differences"][0]["outcome"], pair["items_gained"]) == ("better", 8)
    with pytest.raises(clinjudge.ClinjudgeError, match="--overwrite"):
        bench("mcq", rows, model=CLAUDE)


def test_responses_in_a_file_of_their_own(bench):
    run = bench("mcq", questions(None, None), responses=write_csv("mine.csv", [{"id": "q1", "response": "B"}]))
    found = figures(run, "accuracy", "mine")
    assert (run.status, found["judged"], found["total"], found["passes"]) == ("incomplete", 1, 2, False)


def test_a_dry_run_and_a_batch_file_send_nothing(cli, server):
    command = "qa", "mcq", write_csv("q.csv", questions(None, None)), "--model", GPT, "--api-base", server.url
    assert json.loads(cli(*command, "--judge", CLAUDE, "--dry-run", "--json").out)["requests"] == 4
    assert (cli(*command, "--batch-out", "b.jsonl").status, len(lines(".", "b.jsonl")), server.calls) == (4, 2, [])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "--model M"),
        ({"model": GPT, "method": "logits"}, "a model on this machine"),
        ({"model": "hf:any", "method": "logits", "explanations": True}, "no explanation"),
        ({"model": GPT, "judge": "local"}, "LLM judge"),
        ({"model": GPT, "metrics": "rouge9"}, "no metric"),
        ({"model": GPT, "metrics": "bleu"}, "no question has an explanation"),
        ({"model": GPT, "shots": 1}, "--examples"),
        ({"model": GPT, "prompt": "mine.j2"}, "must show the options"),
        ({"shuffles": 2}, "needs a model"),
    ],
)
def test_bad_usage_costs_no_request(server, bench, options, cause):
    Path("mine.j2").write_text("{{ question }}")
    with pytest.raises(clinjudge.ClinjudgeError, match=cause):
        bench("mcq", questions(None), **options)
    assert not server.calls


def test_blanks_in_chinese_are_scored_by_character(bench):
    rows = [
        {"question": "胰岛素由（）分泌", "answer": "β细胞", "response": text} for text in ("答案：β细胞。", "α细胞", "")
    ]
    scores = list(bench("blank", rows, metrics="rouge1,rouge2").items["scores"])
    assert [list(own.values()) for own in scores] == [[1, 1, 1], [0, pytest.approx(2 / 3, abs=1e-5), 0.5], [0, 0, 0]]


def pictured(*names):
    Path("images").mkdir(exist_ok=True)
    for shade, name in enumerate(names):
        Image.new("RGB", (8, 8), (shade * 60, 0, 0)).save(f"images/{name}.png")
    return [{"id": name, "image": name, "question": "Is it broken?", "answer": "Yes"} for name in names]


@pytest.mark.parametrize("model", [GPT, CLAUDE])
def test_images_are_interleaved_with_the_examples(server, bench, model):
    server.respond = lambda call: "yes."
    example, first, second = pictured("a", "b", "c")
    second |= {"answer": "The femur", "vignette": "She fell.", "labs": {"Calcium": "2.2 mmol/L"}}
    run = bench("vqa", [first, second], model=model, shots=1, examples=[example], metrics="none")
    [parts] = [call.parts for call in server.calls if "She fell.\nCalcium: 2.2 mmol/L" in call.prompt]
    assert [part[:8] for part in parts] == ["Answer t", "IMAGE", "Question", "Yes", "She fell", "IMAGE", "Question"]
    slices = run.to_dict()["slices"]["answer_type"]
    assert {kind: own[model]["exact_match"]["score"] for kind, own in slices.items()} == {"closed": 1, "open": 0}
    assert "data:image/jpeg" in Path("run/report.html").read_text(encoding="utf-8")
    clinjudge.write_report(run, no_text=True)
    assert "data:image/jpeg" not in Path("run/report.html").read_text(encoding="utf-8")


def test_another_image_is_another_request_and_a_missing_one_is_not_asked(server, bench):
    server.respond = lambda call: "Yes"
    rows = pictured("a", "b", "c")
    Path("images/c.png").unlink()
    run = bench("vqa", rows, model=GPT, metrics="none")
    assert (len(server.calls), run.status, run.items["error"][2]) == (2, "incomplete", "its image is not found")


def test_a_16_bit_scan_keeps_its_shades_and_a_file_that_is_no_image_is_never_sent(server, bench):
    server.respond = lambda call: "Yes"
    rows = pictured("a")
    Image.fromarray(np.array([[0, 2000, 4000]], np.uint16)).save("images/a.png")
    bench("vqa", rows, model=GPT, metrics="none")
    [url] = re.findall(r'base64,([^"]+)', json.dumps(server.calls[0].body))
    assert np.asarray(Image.open(io.BytesIO(base64.b64decode(url))))[0, :, 0].tolist() == [0, 127, 255]
    Path("images/a.png").write_text("a password")
    with pytest.raises(clinjudge.ClinjudgeError, match="row 1: its image cannot be read"):
        bench("vqa", rows, model=GPT, metrics="none")
