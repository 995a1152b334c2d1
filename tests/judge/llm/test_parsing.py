import pytest
from hypothesis import given
from hypothesis import strategies as st

from clinjudge.core.questions import YES_UNCLEAR_NO, Question, Scale
from clinjudge.judge.llm.lists import parse_draft, parse_facts
from clinjudge.judge.llm.parsing import parse_reply
from clinjudge.text.transcripts import transcript_segments
from tests.samples import TRANSCRIPT

THREE_WAY = Question("q", YES_UNCLEAR_NO)
SCALE = Question("q", Scale(1, 10))


def values(reply, count=1, question=THREE_WAY, **options):
    readings = parse_reply(reply, [question] * count, **options) or {}
    return {index: reading.value for index, reading in readings.items()}


@pytest.mark.parametrize(
    ("block", "value"),
    [
        ("Response A: Yes.", "yes"),
        ("**Response A: Yes**", "yes"),
        ("**Response A:** Yes", "yes"),
        ("response a: yes", "yes"),
        ("```\nResponse C: No.\n```", "no"),
        ("It is said.\r\nResponse A: Yes.\r\n", "yes"),
        ("It is said. Response A: Yes.", "yes"),
        ("Response B: It’s unclear.", "unclear"),
        ("Response B: It's unclear. Some elements\nare missing from the transcript.", "unclear"),
        ("Response B: It's\nunclear. Some elements", "unclear"),
        ("Response C: Definitely not.", "no"),
        ("Response C: Definitely\nnot.", "no"),
        ("One might say Response A: Yes, but the dose differs.\nResponse C: No.", "no"),
        ("Response A: Yes would be wrong here.\nFault: contradicted\nResponse C: No.", "no"),
        ("Response A: No", None),
        ("Response C: Yes", None),
        ("Response D: Maybe", None),
        ("Response A: Yes.\nResponse B: Unclear.\nResponse C: No.", None),
        ('one of "Response A: Yes.", "Response B: Unclear.", "Response C: No."', None),
        ("Response A: Yes or Response C: No", None),
        ("Response A: Yesterday", None),
        ('The note says "Response A: Yes."', None),
        ("I cannot help with that.", None),
        ("", None),
    ],
)
def test_one_block(block, value):
    assert values(f"### Question 1\n{block}").get(0) == value


@pytest.mark.parametrize(
    ("block", "value"),
    [
        ("**Score:** 10", 10),
        ("Score:8/10", 8),
        ("Score: **8**", 8),
        ("Score: 8.5", 8.5),
        ("Score：8", 8),
        ("[[8]]", 8),
        ("Score: 11", None),
        ("Score: 0", None),
        ("Score: 7-8", None),
        ("Score: 7 or 8", None),
        ("Score: 4/5", None),
    ],
)
def test_scales(block, value):
    assert values(f"### Question 1\nFine.\n{block}", question=SCALE).get(0) == value


def test_answers_out_of_order_under_varied_headings():
    reply = "## Question 3:\nResponse C: No.\n**Question 1**\nResponse A: Yes.\n### Question 2\nResponse B: Unclear."
    assert values(reply, 3) == {0: "yes", 1: "unclear", 2: "no"}


def test_a_missing_answer_is_never_filled_in():
    assert values("### Question 1\nResponse A: Yes.\n### Question 3\nResponse C: No.", 3) == {0: "yes", 2: "no"}


def test_two_blocks_for_one_question_must_agree():
    yes, no = "### Question 1\nResponse A: Yes.\n", "### Question 1\nResponse C: No.\n"
    assert values(yes + yes) == {0: "yes"}
    assert values(yes + no) == {}


def test_a_question_never_asked_is_ignored():
    assert values("### Question 1\nResponse A: Yes.\n### Question 7\nResponse C: No.") == {0: "yes"}


@pytest.mark.parametrize("opening", ["<think>", ""])
def test_draft_verdicts_in_hidden_reasoning_are_ignored(opening):
    thinking = f"{opening}### Question 1\nResponse A: Yes.\n### Question 2\nResponse A: Yes.</think>"
    assert values(f"{thinking}\n### Question 2\nResponse C: No.", 2) == {1: "no"}


def test_reasoning_that_never_ends_gives_nothing():
    assert values("<think>### Question 1\nResponse A: Yes.\n", cut_off=True) == {}


def test_the_last_line_of_a_cut_off_reply_is_not_trusted():
    assert values("### Question 1\nScore: 9\n### Question 2\nScore: 1", 2, SCALE, cut_off=True) == {0: 9}


def test_reason_evidence_and_fault_come_apart():
    reply = "### Question 1\nThe dose differs.\nEvidence: 12, 14-15\nFault: contradicted\nResponse C: No."
    reading = parse_reply(reply, [THREE_WAY])[0]
    assert (reading.explanation, reading.evidence, reading.fault) == ("The dose differs.", (12, 14, 15), "contradicted")


@pytest.mark.parametrize(
    ("reply", "facts"),
    [
        ("1: Cough.\n1: No fever.\n2: none\nEND", {0: ["Cough.", "No fever."], 1: []}),
        ("```\n**1:** Cough.\n- Dry.\n2. Rash.\nEND\n```", {0: ["Cough.", "Dry."], 1: ["Rash."]}),
        ("1: Cough.\n2: Rash on the", {0: ["Cough."]}),
        ("1: Cough.\n2: Dry.\n3: Rash.\nEND", {}),
        ("I cannot help with that.", {}),
        ("END", {}),
        ("1: **Takes 2*5 mg.**\nEND", {0: ["Takes 2*5 mg."]}),
        (
            "1: Cough.\n  * Fever.\nRash.\n1b: Pain.\n2: None (title).\nEND",
            {0: ["Cough.", "Fever.", "Rash.", "Pain."], 1: []},
        ),
    ],
)
def test_fact_lists(reply, facts):
    assert parse_facts(reply, 2, trust_ending=False) == facts


@pytest.mark.parametrize(
    ("cited", "numbers"),
    [("12 to 14", (12, 13, 14)), ("Line 23 says 10 mg", (23,)), ("12, 14 both say so", (12, 14)), ("40 mg", ())],
)
def test_evidence_among_words(cited, numbers):
    assert parse_reply(f"Evidence: {cited}\nResponse A: Yes.", [THREE_WAY])[0].evidence == numbers


def test_an_unreadable_heading_never_hands_its_verdict_to_the_question_before():
    assert values("### Question 1\nResponse A: Yes, it was said.\nSecond one\nResponse C: No, never.", 2) == {}


def test_a_draft_can_be_grouped_by_importance():
    items = parse_draft("**Critical:**\n- allergy\n- dose\n**Important:** cough\nEND", [], trust_ending=False)
    assert [item.importance for item in items] == ["critical", "critical", "important"]


def test_a_draft_counts_only_when_whole():
    assert parse_draft("critical: Allergy.\noptional: Job", [], trust_ending=False) is None
    items = parse_draft("critical: Allergy.\n- Optional: Job.\nEND", [], trust_ending=False)
    assert [(item.text, item.importance) for item in items] == [("Allergy.", "critical"), ("Job.", "optional")]


@pytest.mark.parametrize(
    ("line", "text", "category", "cited"),
    [
        ("Sulfa allergy. [allergy; lines 1, 3]", "Sulfa allergy.", "allergy", [0, 2]),
        ("Return if worse (Safety-net, line 2).", "Return if worse", "safety net", [1]),
        ("Aspirin daily. [medications; 2-3]", "Aspirin daily.", "medication", [1, 2]),
        ("Cough. [symptom; lines 2]", "Cough.", "history", [1]),
        ("Review. [follow-up; lines 2 and 3]", "Review.", "plan", [1, 2]),
        ("Penicillin (allergy)", "Penicillin (allergy)", None, []),
        ("Cough [3 days]", "Cough [3 days]", None, []),
        ("Cough. [lines 2, 99]", "Cough.", None, [1]),
        ("Cough. [history]", "Cough.", "history", []),
        ("Cough (3 days)", "Cough (3 days)", None, []),
        ("Pain score (7)", "Pain score (7)", None, []),
        ("Knee pain (left)", "Knee pain (left)", None, []),
    ],
)
def test_a_drafted_item_ends_with_its_category_and_its_lines(line, text, category, cited):
    said = transcript_segments(TRANSCRIPT)
    [item] = parse_draft(f"critical: {line}\nEND", said, trust_ending=False)
    assert (item.text, item.category, item.evidence) == (text, category, tuple(said[at] for at in cited))


@given(
    st.lists(st.sampled_from([*"[]();, -\n7", "critical: ", "lines ", "plan", "99999999"]) | st.text(max_size=3)).map(
        "".join
    )
)
def test_any_draft_has_items_with_text_and_real_evidence(reply):
    said = transcript_segments(TRANSCRIPT)
    for item in parse_draft(reply, said, trust_ending=True) or ():
        assert item.text
        assert set(item.evidence) <= set(said)


@pytest.mark.parametrize(
    ("said", "harm"),
    [
        ("Severity: major, medication", ("major", "medication")),
        ("**Severity:** Minor (history)", ("minor", "history")),
        ("- Severity: major\n- Category: safety_net", ("major", "safety net")),
        ("Evidence: 2 Severity: major; category: allergy.", ("major", "allergy")),
        ("Severity: major/allergies", ("major", "allergy")),
        ('Severity: "major"', ("major", None)),
        ("Severity: minor, plan\nSeverity: major, plan", (None, "plan")),
        ("Severity: n/a\nCategory: none", (None, None)),
        ("", (None, None)),
    ],
)
def test_severity_and_category_are_read_and_are_no_part_of_the_reason(said, harm):
    [found] = parse_reply(f"It differs.\n{said}\nResponse C: No.", [Question("Q", YES_UNCLEAR_NO)]).values()
    assert ((found.severity, found.category), found.explanation) == (harm, "It differs.")


@pytest.mark.parametrize(
    "said",
    [
        "Severity: minor or major",
        "Severity: minor/major",
        "Severity: moderate",
        "Severity: minor, possibly major",
        "Severity: not minor",
        "The pain severity: minor",
        "A minor slip.",
    ],
)
def test_a_doubtful_severity_is_none(said):
    [found] = parse_reply(f"{said}\nResponse C: No.", [Question("Q", YES_UNCLEAR_NO)]).values()
    assert found.severity is None


PIECES = st.sampled_from(
    ["### Question 1", "### Question 2", "Response ", "A: Yes", "C: No", "Score: ", "\n", "**", "."]
)


@given(st.lists(PIECES | st.text(max_size=6)).map("".join), st.booleans())
def test_any_reply_gives_only_offered_answers(reply, cut_off):
    found = values(reply, 2, cut_off=cut_off)
    assert set(found) <= {0, 1}
    assert set(found.values()) <= {"yes", "unclear", "no"}
    assert all(1 <= value <= 10 for value in values(reply, 2, SCALE).values())
    assert set(parse_facts(reply, 2, trust_ending=cut_off)) <= {0, 1}


@given(st.data(), st.lists(st.integers(0, 2), min_size=1, max_size=8), st.sampled_from(["\n", "\r\n", "\n\n"]))
def test_well_formed_replies_are_read_whole_in_any_order(data, picks, newline):
    dress = data.draw(st.sampled_from([str, str.lower, "**{}**".format]))
    blocks = [
        newline.join(
            [f"### Question {n + 1}", "A reason.", dress(f"Response {'ABC'[p]}: {YES_UNCLEAR_NO[p].labels[0]}")]
        )
        for n, p in enumerate(picks)
    ]
    reply = newline.join(data.draw(st.permutations(blocks)))
    assert values(reply, len(picks)) == {n: YES_UNCLEAR_NO[pick].value for n, pick in enumerate(picks)}
