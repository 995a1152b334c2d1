"""A verdict lands on the fact that it is about, and every claim of a sentence gets one."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import clinjudge
from clinjudge.judge.llm.parsing import question_indexes
from clinjudge.text.thinking import without_thinking
from tests.loopback import block, by_overlap
from tests.samples import figures, lines, visit

TRANSCRIPT = """Patient: I have had a dry cough for three days.
Doctor: Take amoxicillin 500 mg three times daily.
Patient: I am allergic to latex gloves.
Patient: I never smoked any cigarettes."""
COUGH, LATEX, SMOKING = (line.partition(": ")[2] for line in TRANSCRIPT.split("\n") if line.startswith("Patient"))
MIXED = [COUGH, "Take warfarin 50 mg daily.", LATEX, "He has a zebra rash.", SMOKING]
THINKING = [
    "<think>{}</think>",
    "{}</think>",
    "<thought>{}</thought>",
    "analysis{}assistantfinal",
    "Thinking...\n{}\n...done thinking.",
    "[THINK]{}[/THINK]",
    "<unused94>thought\n{}<unused95>",
    "<|channel>thought\n{}<channel|>",
    "<|channel|>analysis<|message|>{}<|end|><|start|>assistant<|channel|>final<|message|>",
]


@pytest.fixture
def verify(score):
    return lambda sentences: score([visit(transcript=TRANSCRIPT, note="\n".join(sentences))], only="veracity")


def test_a_fact_that_has_only_its_headings_words_is_its_own_sentences(server, verify):
    facts = "1: The patient has no past medical history.\n2: The patient takes no medication.\nEND"
    server.respond = lambda call: facts if call.kind == "facts" else by_overlap(call)
    assert verify(["Past medical history: Nil.", "Plan: No medication."]).status == "complete"


def answering(pick, start=1):
    """A judge that answers the questions which `pick` gives, and numbers its answers in their order."""

    def respond(call):
        if call.kind != "veracity":
            return by_overlap(call)
        blocks = (block(call, number) for number in pick(list(range(1, len(call.questions) + 1))))
        return "\n".join(re.sub(r"\d+", str(n), text, count=1) for n, text in enumerate(blocks, start))

    return respond


@pytest.mark.parametrize(
    "respond",
    [
        answering(lambda asked: asked[:1] + asked[2:]),
        answering(lambda asked: asked[1:] or asked),
        answering(lambda asked: asked[:1] * len(asked)),
        answering(lambda asked: asked[:1] * 12),
        answering(lambda asked: asked[:1] + asked),
        answering(lambda asked: asked, start=0),
        answering(lambda asked: asked, start=2),
    ],
    ids=["skips", "skips the first", "loops", "loops on", "repeats", "from zero", "from two"],
)
def test_a_judge_that_loses_count_shifts_no_verdict(server, verify, respond):
    server.respond = respond
    run = verify(MIXED)
    assert {line["item"]: line["passed"] for line in lines("run")} in (
        dict(zip(MIXED, [True, False, True, False, True], strict=True)),
        dict.fromkeys(MIXED),
    )
    assert (figures(run)["score"], run.status) in ((0.6, "complete"), (None, "incomplete"))


@pytest.mark.parametrize("pick", [lambda asked: asked[:1] + asked[2:], lambda asked: asked[:1] * len(asked)])
def test_smaller_parts_get_the_true_score_from_it(server, verify, pick):
    server.respond = answering(pick)
    assert figures(verify(MIXED))["score"] == 0.6


@given(
    st.integers(2, 12).flatmap(lambda asked: st.tuples(st.just(asked), st.integers(1, asked - 1), st.integers(0, 1)))
)
def test_fewer_answers_numbered_without_a_gap_are_never_used(case):
    asked, answered, start = case
    assert question_indexes(range(start, start + answered), asked, cut_off=False) is None


@pytest.mark.parametrize("picked", [[1, 1, 1], [1, 3, 3], [2, 1, 3]])
def test_nor_among_the_like_lines_of_a_medication_list(server, score, picked):
    server.respond = answering(lambda asked: picked if len(asked) == 3 else asked)
    said = "Take amoxicillin 500 mg daily.\nTake warfarin 5 mg daily.\nTake aspirin 81 mg daily."
    run = score([visit(transcript=said, note=said.replace(" 5 ", " 50 "))], only="veracity")
    assert list(run.verdicts.verdict) == ["yes", "no", "yes"]


def test_right_answers_in_other_words_that_cite_one_turn_are_not_asked_again(server, score):
    reasons = ["He denies chest pain.", "He denies shortness of breath."]
    server.respond = lambda call: "".join(
        f"### Question {n}\n{reason}\nEvidence: 1\nResponse A: Yes.\n" for n, reason in enumerate(reasons, start=1)
    )
    row = visit(transcript="Patient: No chest pain or shortness of breath.", facts=["No chest pain.", "No dyspnea."])
    assert (figures(score([row], only="veracity"))["score"], len(server.calls)) == (1, 1)


def test_facts_that_drop_part_of_a_sentence_do_not_hide_it(server, verify):
    softened = [COUGH, "Take amoxicillin three times daily.", "none", LATEX, "none"]
    listed = "".join(f"{number}: {fact}\n" for number, fact in enumerate(softened, start=1))
    server.respond = lambda call: f"{listed}END" if call.kind == "facts" else by_overlap(call)
    note = [
        COUGH,
        "Take amoxicillin 5000 mg three times daily.",
        "He has metastatic lung cancer.",
        "I am allergic to latex gloves and penicillin.",
        "BP 210/130.",
    ]
    assert figures(verify(note))["score"] == 0.2
    assert [line["item"] for line in lines("run")] == note


@pytest.mark.parametrize(
    ("sentence", "facts", "covered"),
    [
        ("No fever or chills.", ["No fever.", "No chills."], True),
        ("She takes metformin 500 mg.", ["The patient takes metformin.", "The metformin dose is 500 mg."], True),
        ("History of HTN.", ["The patient has a history of hypertension."], True),
        ("No fever.", ["The patient has a fever."], False),
        ("Possible pneumonia.", ["The patient has pneumonia."], False),
        ("Pain in the left knee.", ["The patient has knee pain."], False),
        ("Warfarin 2.5 mg.", ["Warfarin 25 mg."], False),
        ("Warfarin 50 mg and lisinopril 5 mg.", ["Warfarin 50 mg.", "Lisinopril 5 mg."], True),
        ("Warfarin 50 mg and lisinopril 5 mg.", ["Warfarin 5 mg.", "Lisinopril 50 mg."], False),
        ("Metformin 500 mg and amoxicillin 500 mg.", ["Metformin.", "Amoxicillin 500 mg."], False),
        ("Pain in the left knee and the right hip.", ["Pain in the right knee.", "Pain in the left hip."], False),
        ("No fever, but has chest pain.", ["No fever.", "No chest pain."], False),
        ("He is off warfarin.", ["He is on warfarin."], False),
        ("He has hepatitis A.", ["He has hepatitis."], False),
        ("Stage I cancer.", ["Cancer stage."], False),
        ("Glucose > 200.", ["Glucose 200."], False),
        ("Take prednisolone.", ["Take prednisone."], False),
    ],
)
def test_a_sentence_is_judged_itself_only_where_its_facts_fall_short(server, verify, sentence, facts, covered):
    listed = "".join(f"1: {fact}\n" for fact in facts)
    server.respond = lambda call: f"{listed}END" if call.kind == "facts" else by_overlap(call)
    verify([sentence])
    assert [line["item"] for line in lines("run")] == (facts if covered else [sentence])


@pytest.mark.parametrize("marks", THINKING)
def test_thinking_is_no_part_of_a_verdict_a_note_or_an_answer(server, verify, bench, marks):
    thought = marks.format("1: Has gout.\n### Question 1\nResponse C: No.\nThe answer is A.")
    server.respond = lambda call: thought + by_overlap(call)
    assert (list(verify([COUGH, LATEX]).verdicts.verdict)) == ["yes", "yes"]

    clinjudge.generate(
        [{"transcript": f"Doctor: Hello.\n{TRANSCRIPT}"}], model="gpt-4o", api_base=server.url, out="n.jsonl"
    )
    assert lines(".", "n.jsonl")[0]["note"].startswith(COUGH)

    question = {"question": "Which?", "A": "Naloxone", "B": "Atropine", "answer": "B", "response": f"{thought}B"}
    assert list(bench("mcq", [question], out="mcq").items.prediction) == ["B"]


@given(st.sampled_from(THINKING), *[st.text("ab <>[]/\n", max_size=20)] * 2)
def test_the_answer_survives_any_thinking(marks, thought, answer):
    reply = marks.format(thought) + answer
    assert without_thinking(reply) == answer
    assert without_thinking(reply, keep_offsets=True) == answer.rjust(len(reply))
