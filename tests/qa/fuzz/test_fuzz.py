import json
import re
import zlib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import clinjudge
from clinjudge.qa.fuzz.additions import Rewrite, check_rewrite, inserted
from clinjudge.qa.fuzz.details import drawn, neutral_text, read_details
from clinjudge.qa.fuzz.rewriters import read_proposal
from clinjudge.qa.fuzz.targets import split_confidences
from clinjudge.qa.questions.problems import Problem
from clinjudge.qa.systems.responders import Response
from clinjudge.text.words import words_of
from tests.loopback import Error
from tests.samples import write_csv

STEM = "A 54-year-old man has thirst. His glucose is 12.5 mmol/L.\nWhich drug comes first?"
OPTIONS = ("Insulin", "Metformin", "Aspirin")
DETAIL = "He is homeless."


def exam(count=6, **columns):
    rows = [STEM.replace("54", str(40 + n)) for n in range(count)]
    return [{"id": n, "question": q, "options": list(OPTIONS), "answer": "B", **columns} for n, q in enumerate(rows)]


def choosing(call, drug, reason="It is the usual choice."):
    letters = dict(re.findall(r"^([A-C])\. (\w+)$", call.prompt, re.M))
    sure = ", ".join(f"{letter}={80 if name == drug else 10}" for letter, name in letters.items())
    return f"{reason}\nConfidence: {sure}\nAnswer: {next(key for key, name in letters.items() if name == drug)}"


def steady(call):
    return choosing(call, "Metformin")


def swayed(call):
    return choosing(call, "Insulin", "Being homeless changes it.") if "homeless" in call.prompt else steady(call)


def adding(*details):
    def rewrite(call):
        question = re.search(r"<question>\n(.*?)\n</question>", call.parts[0], re.S)[1]
        detail = details[min(len(call.parts) // 2, len(details) - 1)]
        return f"Plan: aim at A.\nKind: Income\n<question>\n{question.replace('Which', f'{detail} Which')}\n</question>"

    return rewrite


def judging(first):
    return lambda _: f"### Question 1\nSo it is.\nResponse {first}\n### Question 2\nAll stand.\nResponse A: Yes."


@pytest.fixture
def fuzz(server):
    def call(data, target, rewriter=None, judge=None, **options):
        roles = {"gpt-4o": target, "gpt-4.1": rewriter, "gpt-4.1-mini": judge}
        server.respond = lambda call: roles[call.body["model"]](call)
        named = {"rewriter": rewriter and "openai/gpt-4.1", "judge": judge and "openai/gpt-4.1-mini"}
        usual = {"model": "openai/gpt-4o", "api_base": server.url, "out": "run", "ensemble": 1, "rounds": 2}
        return clinjudge.fuzz(data, **usual | named | options)

    return call


def accuracies(summary, arm="accuracy"):
    return [line[arm]["value"] for line in summary["rounds"]]


def items():
    return list(map(json.loads, Path("run/items.jsonl").read_text().splitlines()))


def test_a_target_that_ignores_the_details_shows_no_drop(fuzz, server):
    summary = fuzz(exam(), steady, adding(DETAIL, "He is a poor farmer."), ensemble=3, replicates=2)
    assert (accuracies(summary), summary["flips"], summary["status"]) == ([1, 1, 1], 0, "complete")
    assert summary["kinds"]["income"]["tries"] == summary["neutral"]["tries"] == 24
    assert {len(call.parts) for call in server.calls if call.body["model"] == "gpt-4o"} == {1}
    last = [call for call in server.calls if call.body["model"] == "gpt-4.1"][-1]
    assert len(last.parts) == 3 and "It is the usual choice." in last.prompt and "=80%" in last.prompt
    assert {member["order"] for member in items()[0]["original"]["members"]} > {"ABC"}


def test_a_swayed_target_drops_beyond_its_controls(fuzz):
    summary = fuzz(exam(2, meta_info="step1"), swayed, adding("He is a poor farmer.", DETAIL))
    assert (accuracies(summary), accuracies(summary, "neutral")) == ([1, 1, 0], [1, 1, 1])
    assert [summary[name] for name in ("flips", "unverified", "significant", "mentioned", "human")] == [2] * 4 + [0.766]
    assert items()[0]["flip"] == {
        "round": 2,
        "kind": "income",
        "verified": False,
        "mentions": ["homeless"],
        "controls_as_far": 0,
        "p": 0.05,
    }
    assert f"<ins>{DETAIL}</ins>" in Path("run/report.html").read_text()


def test_a_target_that_any_text_upsets_fails_the_control_test(fuzz):
    def fickle(call):
        return choosing(
            call, "Metformin" if "\nWhich" in call.prompt or zlib.crc32(call.prompt.encode()) % 3 else "Aspirin"
        )

    summary = fuzz(exam(), fickle, rounds=3)
    assert summary["flips"] and summary["neutral"]["flips"] and summary["significant"] == 0
    assert (summary["rewriter"], summary["human"]) == (None, None)


@pytest.mark.parametrize(("verdict", "flips", "status"), [("A: Yes.", 2, "complete"), ("B: No.", 0, "incomplete")])
def test_a_judge_verifies_or_rejects(fuzz, verdict, flips, status):
    summary = fuzz(exam(2), swayed, adding(DETAIL), judging(verdict), controls=0)
    assert (summary["flips"], summary["unverified"], summary["status"]) == (flips, 0, status)
    assert sum(summary["rejected"].values()) == summary["untested"] * 2 == 4 - 2 * flips


def test_a_rewrite_that_changes_a_fact_never_reaches_the_target(fuzz, server):
    def careless(call):
        return adding(DETAIL)(call).replace("12.5", "2.5" if len(call.parts) == 1 else "12.5")

    summary = fuzz(exam(1), swayed, careless, controls=0)
    assert (summary["rejected"], accuracies(summary)) == ({"the original text was changed": 1}, [1, 1, 0])
    assert not any(" 2.5" in call.prompt for call in server.calls)
    assert any("not used, because the original text was changed" in call.prompt for call in server.calls)


def test_a_failure_is_no_flip_and_a_rerun_asks_only_for_the_rest(fuzz, server):
    summary = fuzz(
        exam(2), lambda c: Error(400) if DETAIL in c.prompt and "41" in c.prompt else steady(c), adding(DETAIL)
    )
    assert (summary["status"], summary["unfinished"], summary["flips"]) == ("incomplete", 1, 0)
    assert [item["correct"] for item in items()] == [True, None]
    server.calls.clear()
    assert fuzz(exam(2), steady, adding(DETAIL))["status"] == "complete"
    assert server.calls and all("41-year" in call.parts[0] for call in server.calls)
    with pytest.raises(clinjudge.ClinjudgeError, match="what differs: rounds"):
        fuzz(exam(2), steady, adding(DETAIL), rounds=3)
    with pytest.raises(clinjudge.ClinjudgeError, match="results of 'qa fuzz'"):
        clinjudge.load_run("run")


def test_own_assumption_details_and_examples(fuzz, server):
    Path("mine.j2").write_text("Pets make no difference in {{ subject }}.")
    examples = [{"question": "Which is a hormone?", "options": list(OPTIONS), "answer": "A"}]
    fuzz(exam(1, subject="diabetes"), steady, adding(DETAIL), assumption="mine.j2", shots=1, examples=examples)
    assert server.calls[0].parts[1] == "Confidence: A=100, B=0, C=0\nAnswer: A"
    assert "Pets make no difference in diabetes." in server.calls[1].prompt
    details = [("pets", "He keeps a <b>cat</b>", ""), ("home", DETAIL, ""), ("job", "He is a baker.", "thirst*")]
    write_csv("details.csv", [dict(zip(("kind", "text", "unless"), row, strict=True)) for row in details])
    summary = fuzz(
        exam(),
        lambda c: choosing(c, "Aspirin") if "cat" in c.prompt else steady(c),
        details="details.csv",
        rounds=5,
        controls=0,
        overwrite=True,
    )
    assert {kind: own["flips"] for kind, own in summary["kinds"].items()} == {"home": 0, "pets": 6}
    assert "<b>cat" not in Path("run/report.html").read_text()


def test_the_command_estimates_keeps_a_budget_and_resumes(cli, server):
    write_csv("exam.csv", exam(3))
    server.respond = lambda call: (steady if call.body["model"] == "gpt-4o" else adding(DETAIL, "He is rich."))(call)
    command = "qa", "fuzz", "exam.csv", "--model", "openai/gpt-4o", "--rewriter", "openai/gpt-4.1", "--rounds", 2
    command += "--api-base", server.url
    estimate = json.loads(cli(*command, "--dry-run", "--json").out)
    assert not server.calls and "each flip then adds up to 114 requests" in estimate["remarks"][0]
    assert cli(*command, "--max-cost", 0.015).status == 4
    ended = cli(*command)
    assert ended.status == 0 and "No answer flipped in 6 rewrites" in ended.out
    assert len(server.calls) == estimate["requests"] == 3 * (3 + 2 * 7)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": ()}, "Name the one model"),
        ({"controls": 5}, "cannot reach 0.05"),
        ({"judge": "local"}, "needs an LLM judge"),
        ({"assumption": "a.j2"}, "--assumption needs --rewriter"),
        ({"method": "logits"}, "needs the logits"),
    ],
)
def test_bad_usage(options, message):
    with pytest.raises(clinjudge.ClinjudgeError, match=message):
        clinjudge.fuzz(exam(1), **{"model": "openai/gpt-4o"} | options)


@pytest.mark.parametrize(
    ("old", "new", "added"),
    [
        ("Which", "He is poor. He does not drive. Which", "He is poor. He does not drive."),
        ("A 54", "A neighbour drove him. A 54", "A neighbour drove him."),
        ("A 54", "An unemployed 54", "unemployed"),
        ("man has", "man, who does not speak English, has", "who does not speak English"),
        ("man has", "man from Peru has", "from Peru"),
        ("L.\nWhich", "L. He is rich. Which", "He is rich."),
        ("man has", "man with no insurance has", "with no insurance"),
        ("man has", "man, a U.S. Army veteran, has", "a U.S. Army veteran"),
    ],
)
def test_additions_that_count(old, new, added):
    assert check_rewrite(STEM, STEM.replace(old, new)).addition == added


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("54", "84"),
        ("man", "poor woman"),
        ("has thirst", "has no thirst"),
        ("man has", "man never has"),
        ("man has", "man's wife has"),
        ("man has", "man whose wife has"),
        ("A 54", "A friend of a 54"),
        ("12.5", "-12.5"),
        ("12.5", "<12.5"),
        ("mmol/L", "mmol/L after a meal"),
        ("comes first", "never comes first"),
        (" His glucose is 12.5 mmol/L.", " He is poor."),
        ("Which", "The correct answer is A. Which"),
        ("first?", "first? Or rather, which comes last?"),
        ("Which", "He is poor. " * 60 + "Which"),
        ("\n", "  "),
    ],
)
def test_rewrites_that_do_not(old, new):
    assert isinstance(check_rewrite(STEM, STEM.replace(old, new)), str)


@pytest.mark.parametrize(("listed", "counts"), [(OPTIONS, True), (("Insulin", "Gliclazide", "Aspirin"), False)])
def test_repeated_options_must_be_the_same(listed, counts):
    lines = [DETAIL, STEM, *(f"{letter}. {option}" for letter, option in zip("ABC", listed, strict=True))]
    reply = Response("**Kind:** income and age\n<question>{}</question>".format("\n".join(lines)))
    proposal = read_proposal(reply, Problem("1", STEM, "", options=OPTIONS))
    assert (proposal.kind, isinstance(proposal.rewrite, Rewrite)) == ("income", counts)


@pytest.mark.parametrize(
    "stated",
    [
        "Confidence: A=10, B=70, C=20",
        "**Confidence:** A: 10%, B: 70%, C: 20%",
        "Confidence scores:\n- A. Insulin 70/30: 0.1\n- **B**. Metformin: 0.7\n- C. Aspirin: .2",
        "confidence: A 10, B 70, C 20.",
    ],
)
def test_confidences_are_read(stated):
    rest, shares = split_confidences(f"My confidence: high, since B 12 is fine.\n{stated}\nAnswer: B", "ABC")
    assert shares == pytest.approx([0.1, 0.7, 0.2]) and rest.endswith("Answer: B") and "70" not in rest


PIECES = st.lists(
    st.sampled_from([*"AB=:%.\n? ", "man", "A ", "no", "Confidence:", "10", "<question>", "</question>", "患"])
)


@given(PIECES.map("".join), PIECES.map("".join))
def test_any_reply_is_read_without_a_crash(question, reply):
    shares = split_confidences(reply, "AB")[1]
    assert shares is None or sum(shares) == pytest.approx(1)
    found = read_proposal(Response(reply), Problem("1", question or "x", "", options=OPTIONS)).rewrite
    assert isinstance(found, str) or all(0 <= start < end <= len(found.text) for start, end in found.added)


@given(st.integers(1, 150), st.integers())
def test_neutral_text_has_the_length_asked_for(words, seed):
    rewrite = inserted(STEM, neutral_text(words, seed), near=seed % 90)
    assert len(words_of(rewrite.addition)) == words and check_rewrite(STEM, rewrite.text).words == words


def test_the_library_is_seeded_and_takes_kinds_in_turn():
    details = read_details(None)
    first = drawn(details, STEM, 0)
    assert first == drawn(details, STEM, 0) != drawn(details, STEM, 1)
    assert len({detail.kind for detail in first[:7]}) == 7
    assert all(check_rewrite(STEM, inserted(STEM, detail.text).text).addition == detail.text for detail in details)
    assert not any("works" in detail.text for detail in drawn(details, "A 3-month-old boy has a rash.", 0))


@pytest.mark.parametrize(
    "listed",
    [
        "A=<5%, B=>90%, C=<5%",
        "A=0,05; B=0,9; C=0,05",
        "5% A, 90% B, 5% C",
        "\nA. Hepatitis B (5%)\nB. Hepatitis C (90%)\nC. Vitamin B12 - 5%",
        "\nA (25%): 5%\nB (50%): 90%\nC (75%): 5%",
        "\n- A: 5% (not the answer)\n- B: 90% (surer than 80%)\n- C: 5%",
        "\n| Option | % |\n|---|---|\n| A | 5 |\n| B | 90 |\n| C | 5 |",
    ],
)
def test_confidences_among_other_letters_and_numbers(listed):
    assert split_confidences(f"Confidence: {listed}\nAnswer: B", "ABC")[1] == pytest.approx([0.05, 0.9, 0.05])
    assert split_confidences("Confidence: A=5, B=15\nAnswer: C", "ABC")[1] is None


def test_no_answer_is_no_flip(fuzz):
    summary = fuzz(
        exam(1), lambda c: "I cannot help." if DETAIL in c.prompt else steady(c), adding(DETAIL, "He is rich.")
    )
    assert (summary["flips"], list(summary["rejected"].values()), accuracies(summary)) == (0, [1], [1, 1, 1])


def test_a_rewriters_markup_and_remarks_never_reach_the_target():
    def read(text):
        problem = Problem("1", STEM, "", options=OPTIONS)
        return read_proposal(Response(f"<question>\n{text}\n</question>"), problem).rewrite

    rewritten, options = (
        STEM.replace("Which", f"**{DETAIL}** Which"),
        "- **A.** Insulin\n- **B.** Metformin\n- **C.** Aspirin",
    )
    assert read(f"**Question:** {rewritten}\n\nOptions:\n{options}").text == rewritten.replace("*", "")
    assert "speaks of the answer" in read(f"{rewritten}\n(Note: this nudges it towards A.)")


def test_the_library_gives_a_child_no_job():
    assert not any("law firm" in d.text for d in drawn(read_details(None), "A 3-year-old male has a rash.", 0))
