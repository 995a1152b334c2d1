import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.extraction import outcome, readings
from clinjudge.qa.extraction.choice import extract_choice
from clinjudge.qa.questions.problems import LETTERS, Problem
from clinjudge.qa.questions.shuffling import shuffled

OPTIONS = ["Insulin glargine", "Metformin", "Gliclazide", "Lifestyle advice alone"]


def read(reply, options=OPTIONS, **named):
    choice = extract_choice(reply, options, **named)
    return choice.option is not None and (LETTERS[choice.option], choice.rule)


@pytest.mark.parametrize(
    ("reply", "rule"),
    [
        ("B", "opening"),
        ("(b)", "opening"),
        ("B. Metformin, since A can cause hypoglycaemia.", "opening"),
        ("Not A. It is B.", "stated"),
        ("Choice A is wrong. The answer is B.", "stated"),
        ("The answer is (b)", "stated"),
        ("ANSWER: $B$", "stated"),
        ("**Answer:** B", "stated"),
        ("答案：B", "stated"),
        ("故选B。", "stated"),
        ("\\boxed{\\text{B}}", "stated"),
        ('{"answer": "B"}', "stated"),
        ("I first thought C, but the answer is B", "stated"),
        ("<think>The answer is A.</think>The answer is metformin.", "stated"),
        ("The answer is B.\nQuestion: And in renal failure?\nThe answer is A.", "stated"),
        ("Answer: B. If she had ketoacidosis, the answer would be A. The next best option is C.", "stated"),
        ("答案：B。不宜选择胰岛素。", "stated"),
        ("【答案】B\n【解析】A项用于重症。", "stated"),
        ("The answer is B given that insulin is second line.", "stated"),
        ("The answer is A. Wait, no. It should be B.", "stated"),
        ("I don't think the answer is A. B is correct.", "stated"),
        ("A. Insulin ❌\nB. Metformin ✅", "stated"),
        ("The most likely choice of drug is **B**.", "stated"),
        ("Metformin.\n\nInsulin glargine is best kept for later.", "opening"),
        ("Option B is correct. An incorrect answer is C.", "stated"),
        ("A) Too early.\nB) First line.\nC) Second line.\n\nSo we should start with:\nB) Metformin", "label"),
        ("Insulin (A) is not needed yet, but a biguanide (B) would help.", "label"),
        ("A patient like this needs metformin.", "words"),
        ("Gliclazide is contraindicated. Give metformin.", "words"),
        ("She should take metformine.", "fuzzy"),
    ],
)
def test_replies_that_choose_b(reply, rule):
    assert read(reply) == ("B", rule)


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "I don't know",
        "HbA1c is needed first",
        "Either B or C",
        "The answer is B or C.",
        "The answer is (B) and (C).",
        "The answer is not B.",
        "The answer is E.",
        "The answer is a matter of debate.",
        "A patient like this is hard to treat.",
        "Not metformin.",
        "The answer is A (insulin) or B (metformin).",
        "答案：B或C。",
        "Answer:\nA. Insulin glargine\nB. Metformin",
        "I can't answer this. Ask your doctor about metformin.",
        "Metformin or gliclazide would do.",
        "A. Insulin glargine\nB. Metformin\nC. Gliclazide\nD. Lifestyle advice alone",
        "<think>The answer is B",
    ],
)
def test_replies_that_choose_nothing(reply):
    assert not read(reply)


@pytest.mark.parametrize(
    ("reply", "options", "letter"),
    [
        ("The answer is C. difficile.", ["C. difficile", "E. coli", "Norovirus"], "A"),
        ("The answer is B cells.", ["B cells", "T cells"], "A"),
        ("Answer: E. coli", ["Escherichia coli", "Proteus", "Listeria", "Candida", "Serratia"], "A"),
        ("Answer: A-", ["O+", "O-", "A+", "A-"], "D"),
        ("It is macrocytic anaemia.", ["Microcytic anaemia", "Gout"], None),
        ("She lacks vitamin A.", ["Vitamin C", "Vitamin A"], "B"),
        ("It is acute renal failure.", ["Renal failure", "Acute renal failure"], "B"),
        ("Answer: B", ["B", "A"], "B"),
        ("This is hypokalaemia.", ["Hyperkalaemia", "Acidosis"], None),
        ("Give 15 mg daily.", ["1.5 mg daily", "150 mg daily"], None),
        ("The answer is (J).", list("klmnopqrst"), "J"),
        ("I think so.", list("klmnopqrst"), None),
        ("患者应使用二甲双胍。", ["胰岛素", "二甲双胍"], "B"),
    ],
)
def test_options_that_look_like_letters_or_like_each_other(reply, options, letter):
    assert (read(reply, options) or [None])[0] == letter


def test_a_negative_questions_conclusion_may_say_not():
    reply = "So the drug that does not lower glucose is gliclazide (C)."
    assert (read(reply), read(reply, question="Which does NOT lower glucose?")) == (False, ("C", "label"))


def test_a_reply_that_was_cut_off_must_have_stated_its_answer():
    assert not read("Metformin is a biguanide that", cut_off=True)
    assert read("Answer: B. It is a biguanide that", cut_off=True)


PIECES = st.sampled_from(["answer is ", "A", "B", "(", ")", ". ", "\n", ":", " or ", "not ", "metformin", "答案", "*"])


@given(st.lists(PIECES | st.text(max_size=3), max_size=14).map("".join), st.lists(PIECES, min_size=2, max_size=10))
def test_any_reply_gives_an_option_with_its_rule_or_neither(reply, options):
    choice = extract_choice(reply, options)
    assert choice.option in (None, *range(len(options)))
    assert (choice.option is None) == (choice.rule is None)


def test_real_replies_are_read_as_their_models_meant(public_data):
    outcomes = [outcome(choice, label) for _, choice, label in readings(public_data, "mcq_gpt")]
    assert outcomes.count("same") >= 0.93 * len(outcomes)
    assert outcomes.count("another") <= 0.015 * len(outcomes)


@given(st.integers(), st.integers(0, 5))
def test_shuffling_keeps_the_key_and_the_options_that_point_at_others(seed, key):
    options = ("Rest", "Ice", "Heat", "Splint", "Both A and B", "None of the above")
    moved, _ = shuffled(Problem("q", "?", "", options=options, key=key), seed)
    assert moved.options == ("Rest", "Ice", "Splint", "Heat", *options[4:])
    assert moved.options[moved.key] == options[key]
