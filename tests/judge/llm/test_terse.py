"""Replies are short, and still no verdict goes without its grounds."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clinjudge.core.questions import YES_UNCLEAR_NO, Question
from clinjudge.judge.llm.lists import parse_draft, parse_facts
from clinjudge.judge.llm.parsing import parse_reply
from clinjudge.prompts.loader import Prompts
from clinjudge.text.transcripts import transcript_segments
from tests.loopback import by_overlap
from tests.samples import TRANSCRIPT, lines, visit

THREE_WAY = Question("q", YES_UNCLEAR_NO)
DRUGS = "aspirin warfarin insulin digoxin codeine lithium heparin statin tramadol zinc iron folate".split()


@pytest.mark.parametrize(
    ("line", "read"),
    [
        ("2 @14 Response A: Yes.", ("yes", "", (14,))),
        ("**2** @14, 16-17 **Response A: Yes.**", ("yes", "", (14, 16, 17))),
        ("2. @14 @16: Response A: Yes", ("yes", "", (14, 16))),
        ("Q2 [14, 16] Response A: Yes.", ("yes", "", (14, 16))),
        ("2 Response A: Yes. @14", ("yes", "", (14,))),
        ("2 She says so @14. Response A: Yes.", ("yes", "She says so", (14,))),
        ("### Question 2\n@14 Response A: Yes.", ("yes", "", (14,))),
        ("### Question 2\n2 @14 Response A: Yes.", ("yes", "", (14,))),
        ("2 @none Nobody said it; Response C: No.", ("no", "Nobody said it;", ())),
        ('2 @4 She said "Fine." Response A: Yes.', ("yes", 'She said "Fine."', (4,))),
        ("2 @3 4 Response A: Yes.", ("yes", "", (3, 4))),
        ("2 @L3,L5-L6 Response A: Yes.", ("yes", "", (3, 5, 6))),
        ("2 @none REASON. Response A: Yes.", ("yes", "", ())),
        ("### Question 2\nHR @ 72.\nEvidence: 3\nResponse A: Yes.", ("yes", "HR @ 72.", (3,))),
        ("2 @4 This would be Response A: Yes, but the dose was 250 mg, so C.", None),
        ("2 @4 Not said, so I can't give Response A: Yes.", None),
        ("2 @14 20 mg was said.\nResponse C: No.", ("no", "20 mg was said.", (14,))),
        ("2 @14, 20 mg was said. Response C: No.", ("no", "20 mg was said.", (14,))),
        ("2 @14 It was @ 5 mg. Response C: No.", ("no", "It was @ 5 mg.", (14,))),
        ("2 @14 Response C: No. It is not Response A: Yes.", None),
        ("2 @14 Response A: Yes. or Response C: No.", None),
        ("2 @14 Response A: No.", None),
        ("2 @14 Yes", None),
    ],
)
def test_an_answer_on_one_line(line, read):
    found = parse_reply(f"1 @1 Response A: Yes.\n{line}\n3 @3 Response A: Yes.", [THREE_WAY] * 3)
    assert (found.get(1) and (found[1].value, found[1].explanation, found[1].evidence)) == read
    assert (found[0].evidence, found[2].evidence) == ((1,), (3,))


def test_a_late_correction_lands_on_no_other_question():
    reply = "1 @1 Response A: Yes.\n2 @2 Response A: Yes.\nCorrection for question 1: it was 250 mg. Response C: No."
    assert parse_reply(reply, [THREE_WAY] * 2) is None


def test_two_answers_on_one_line():
    found = parse_reply("1 @3 Wrong. Response C: No. 2 @4 Said. Response A: Yes.", [THREE_WAY] * 2)
    assert [own.value for own in found.values()] == ["no", "yes"]


@pytest.mark.parametrize("stop", [".", ",", ""])
def test_a_failure_keeps_its_reason_fault_and_harm(stop):
    reply = f"1 @3,9 It was 20 mg{stop} Fault: contradicted{stop} Severity: major, medication{stop} Response C: No."
    [own] = parse_reply(reply, [THREE_WAY]).values()
    assert (own.explanation.rstrip("."), own.fault, own.severity, own.category) == (
        "It was 20 mg",
        "contradicted",
        "major",
        "medication",
    )


@pytest.mark.parametrize("asked", [1, 2])
def test_the_echoed_form_is_no_answer(asked):
    prompt = Prompts().render("veracity", text="", questions=[], partial=False, reasons=False)
    form = [line for line in prompt.split("\n") if line.startswith("N @")]
    numbered = [line.replace("N", str(number), 1) for number, line in enumerate(form, 1)]
    assert len(form) == 2
    assert not any(parse_reply("\n".join(echo), [THREE_WAY] * asked) for echo in (form, numbered))


ANSWERS = st.tuples(
    st.sampled_from(["A: Yes", "B: Unclear", "C: No"]), st.lists(st.integers(1, 999), max_size=3, unique=True)
)


@given(st.lists(ANSWERS, min_size=1, max_size=8), st.integers(0, 300))
def test_a_reply_cut_anywhere_gives_only_its_own_answers(answers, cut):
    reply = "".join(
        f"{n} @{','.join(map(str, cited)) or 'none'} Response {said}.\n" for n, (said, cited) in enumerate(answers, 1)
    )
    found = parse_reply(reply[:cut], [THREE_WAY] * len(answers), cut_off=cut < len(reply))
    assert len(found) >= reply[:cut].count("\n")
    assert all(
        (own.value, list(own.evidence)) == (answers[i][0][3:].lower(), answers[i][1]) for i, own in found.items()
    )


def test_facts_share_a_line_and_plain_sentences_are_not_written_again():
    reply = "1: No fever | No cough\n2-3, 5: same\n4: Same.\nEND"
    assert parse_facts(reply, 5, trust_ending=False) == {0: ["No fever", "No cough"], 1: [], 2: [], 3: [], 4: []}
    assert parse_facts("1-6: same\nEND", 5, trust_ending=False) == {}
    assert parse_facts("1: Gout\n2-3: same", 35, trust_ending=False) == {0: ["Gout"], 1: [], 2: []}


def test_a_sentence_that_is_left_as_it_is_keeps_its_heading(server, score):
    server.respond = lambda call: "1-2: same\nEND" if call.kind == "facts" else by_overlap(call)
    score([visit(note="Allergies: Penicillin.\nPlan: Refer to cardiology.")], only="veracity")
    assert [line["item"] for line in lines("run")] == ["Allergies: Penicillin.", "Refer to cardiology."]


def test_a_draft_in_groups():
    reply = "critical:\nFACT @LINES CATEGORY\nAmoxicillin @ 500 mg @4 medication\n"
    reply += "**Important items:**\nSymptoms\n1. Dry cough (@1,2 history)\nNo fever @3 red flag\n"
    reply += "optional: Oxygen @2 L [medication; lines 4]\nNothing else.\nEND"
    items = parse_draft(reply, transcript_segments(TRANSCRIPT), trust_ending=False)
    assert [(own.text, own.importance, own.category, len(own.evidence)) for own in items] == [
        ("Amoxicillin @ 500 mg", "critical", "medication", 1),
        ("Dry cough", "important", "history", 2),
        ("No fever", "important", None, 1),
        ("Oxygen @2 L", "optional", "medication", 1),
    ]


def test_an_item_under_an_unknown_heading_is_not_lost():
    assert (
        parse_draft("Vital:\nLatex allergy @4 allergy\nimportant:\nGolf @5 history\nEND", [], trust_ending=False)
        is None
    )


def test_the_prompts_example_is_no_fact_of_the_note(server, score):
    copied = "1: No fever | No cough | Takes aspirin 81 mg daily | same\nEND"
    server.respond = lambda call: copied if call.kind == "facts" else by_overlap(call)
    score([visit(note="No fever or cough.")], only="veracity")
    assert [line["item"] for line in lines("run")] == ["No fever", "No cough"]


@pytest.fixture
def verify_drugs(score):
    transcript = "\n".join(
        ["Doctor: Good morning to you.", *(f"Doctor: Please take {drug} with food." for drug in DRUGS[:-1])]
    )
    return lambda **options: score([visit(transcript=transcript, facts=DRUGS)], only="veracity", **options)


def until_asked_for_reasons(first):
    return lambda call: by_overlap(call) if "Every answer needs" in call.prompt else first(call)


def test_plain_passes_rest_on_their_evidence(server, verify_drugs):
    verify_drugs()
    assert len(server.calls) == 1
    assert [(bool(line["explanation"]), len(line["evidence"])) for line in lines("run")] == [(True, 1)] * 11 + [
        (True, 0)
    ]


@pytest.mark.parametrize("answer", ["@none Response A: Yes.", "@99 Response A: Yes.", "@2 Response C: No."])
def test_a_verdict_without_grounds_is_asked_again_alone(server, verify_drugs, answer):
    server.respond = until_asked_for_reasons(lambda call: by_overlap(call).rpartition("\n")[0] + f"\n12 {answer}")
    verify_drugs()
    assert [call.questions for call in server.calls[1:]] == [DRUGS[-1:]]
    assert (lines("run")[-1]["verdict"], lines("run")[-1]["explanation"]) == ("no", "It is not there.")


@pytest.mark.parametrize(
    "cited",
    [[1] * 12, [2] * 12, [2, 3, 4, *[4] * 9], [2, 3, *range(5, 13), 12, 12]],
    ids=["at random", "in a loop", "in a late loop", "shifted"],
)
def test_a_judge_that_cites_the_wrong_lines_passes_nothing_unseen(server, verify_drugs, cited):
    careless = "\n".join(f"{number} @{line} Response A: Yes." for number, line in enumerate(cited, 1))
    server.respond = until_asked_for_reasons(lambda call: careless if call.questions == DRUGS else by_overlap(call))
    assert list(verify_drugs().verdicts.verdict) == ["yes"] * 11 + ["no"]


def test_one_lost_count_does_not_split_a_note_down_to_single_facts(server, score):
    server.respond = lambda call: (
        by_overlap(call).rpartition("\n")[0]
        if len(server.calls) == 1
        else "\n".join(
            f"{n} @1 {f'It names {drug}. ' * ('Every answer needs' in call.prompt)}Response A: Yes."
            for n, drug in enumerate(call.questions, 1)
        )
    )
    run = score([visit(transcript=f"Doctor: Take {' '.join(DRUGS)}.", facts=DRUGS)], only="veracity")
    assert (run.status, len(server.calls)) == ("complete", 3)


def test_an_unwanted_item_is_given_its_reason(server, score):
    score([visit(checklist=[{"question": "cardiology", "expected": "no"}])], only="recall")
    assert (len(server.calls), lines("run")[0]["passed"], lines("run")[0]["explanation"]) == (1, False, "It is there.")
