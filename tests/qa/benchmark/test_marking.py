"""Keys and stored responses that can be read in more than one way."""

from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import clinjudge
from clinjudge import ClinjudgeError
from clinjudge.qa.extraction.choice import extract_choice
from clinjudge.qa.questions.bare_responses import bare_choice, with_response_bases
from clinjudge.qa.questions.choice_reading import read_choices
from clinjudge.qa.questions.problems import files_of
from clinjudge.text.words import normalised
from tests.samples import lines, write_csv

DRUGS = ["Naloxone", "Atropine", "Acetylcysteine", "Flumazenil"]
GROUPS = ["O", "A", "B", "AB"]


def questions(keys, responses, options=DRUGS):
    pairs = enumerate(zip(keys, responses, strict=True))
    return [
        {"question": f"Which {n}?", "options": options, "answer": key, "response": said} for n, (key, said) in pairs
    ]


@pytest.fixture
def marked(bench):
    """The keys and the predictions, each as a string of letters."""

    def call(rows, **options):
        bench("mcq", rows, overwrite=True, **options)
        return tuple(
            "".join(line[name] or "-" for line in lines("run", "items.jsonl")) for name in ("answer", "prediction")
        )

    return call


@pytest.mark.parametrize(
    ("reply", "chosen"),
    [
        ("정답: C", "C"),
        ("정답은 C입니다.", "C"),
        ("A는 오답입니다. C가 가장 적절합니다.", "C"),
        ("Respuesta: C", "C"),
        ("A mi juicio, la respuesta correcta es la opción C.", "C"),
        ("Respuesta: B... perdón, es la C, acetilcisteína.", "C"),
        ("La bonne réponse est « C ».", "C"),
        ("Réponse : Aérosol", None),
        ("Die richtige Antwort lautet C.", "C"),
        ("Option A ist falsch. Somit trifft C zu.", "C"),
        ("正解はＣです。", "C"),
        ("答えはB型肝炎です。", None),
        ("BかCのどちらかだと思われます。", None),
        ("Podría ser la B o la C.", None),
        ("Keine der Antworten stimmt, auch Option C nicht.", None),
    ],
)
def test_replies_in_other_languages(reply, chosen):
    option = extract_choice(reply, DRUGS).option
    assert option == (chosen and "ABCD".index(chosen))


@pytest.mark.parametrize(
    ("keys", "responses", "letters"),
    [
        ([0, 1, 2, 3], [0, 1, 2, 3], "ABCD"),
        ([0, 1, 2, 3], [1, 1, 2, 3], "BBCD"),
        ([1, 2, 3, 4], ["1", "Answer: 2", "(3)", "4.0"], "ABCD"),
        ([0, 1, 2, 3], [0, 1, 2, -1], "ABC-"),
        ([0, 1, 2, 3], ["A", "B", "The answer is C", "3"], "ABCD"),
        ([1, 2, 3, 4], ["정답: ①", "正解は2です。", "3\nIt comes first.", "La respuesta es 4."], "ABCD"),
        ("ABCD", [0, 1, 2, 3], "ABCD"),
        ("ABCD", [1, 2, 3, 4], "ABCD"),
    ],
)
def test_numeric_responses_count_as_their_column_shows(marked, keys, responses, letters):
    assert marked(questions(keys, responses)) == ("ABCD", letters)


@given(st.integers(0, 1), st.lists(st.integers(0, 3), min_size=1, max_size=6))
def test_responses_that_equal_their_keys_are_right(base, chosen):
    numbers = [at + base for at in chosen]
    problems = with_response_bases(read_choices(questions(numbers, numbers), {}, str(base)), None)
    assert [bare_choice(problem, problem.response).option for problem in problems] == chosen


def test_numbers_that_are_the_options_words_stay_so(marked):
    assert marked(questions("AB", [3, 1], ["3", "1", "2"])) == ("AB", "AB")


def test_numeric_responses_that_could_count_either_way_are_refused(marked):
    with pytest.raises(ClinjudgeError, match=r"row 1: the responses are numbers.*--key-base 0"):
        marked(questions("BC", [1, 2]))
    assert marked(questions("BC", [1, 2]), key_base=0) == ("BC", "BC")
    with pytest.raises(ClinjudgeError, match="row 4: the keys count from 0, and the responses seem to count from 1"):
        marked(questions([0, 1, 2, 3], [1, 2, 3, 4]))


@pytest.mark.parametrize(
    ("keys", "responses", "letters"),
    [
        (["B", "O"], ["B", "O"], ("CA", "CA")),
        (["B", "D"], ["B", "D"], ("BD", "BD")),
        (["B", "AB"], ["B", "D"], ("CD", "BD")),
    ],
)
def test_the_other_rows_show_whether_a_letter_is_a_label_or_a_blood_group(marked, keys, responses, letters):
    assert marked(questions(keys, responses, GROUPS)) == letters


@pytest.mark.parametrize("keys", [["B"], ["B", "O", "D"]])
def test_a_letter_that_nothing_settles_is_refused(marked, keys):
    rows = questions(keys, ["C"] * len(keys), GROUPS)
    with pytest.raises(ClinjudgeError, match="row 1: the key is ambiguous"):
        marked(rows)
    assert [marked(rows, key_base=base)[0][0] for base in ("letter", "text")] == ["B", "C"]


@pytest.mark.parametrize(
    ("value", "shape", "right", "wrong"),
    [
        (5, "0.0", ["5.0", "5"], "50"),
        (0.125, "0.00", ["0.13", "0.125"], "0.12"),
        (0.05, "0.0%", ["5.0%", "5%"], "0.5%"),
        (2.5, '0.0#" mg"', ["2.5 mg", "2.5"], "2.5 g"),
    ],
)
def test_a_key_matches_as_excel_shows_it_and_as_it_stores_it(bench, value, shape, right, wrong):
    book = openpyxl.Workbook()
    book.active.append(["question", "answer", "response"])
    for row, response in enumerate([*right, wrong], start=2):
        book.active.append([f"How much in case {row}?", value, response])
        book.active.cell(row, 2).number_format = shape
    book.save("keys.xlsx")
    assert list(bench("blank", "keys.xlsx", metrics="none").items.correct) == [True, True, False]


def test_trailing_zeros_change_no_value_but_they_change_a_code():
    assert [
        normalised(a) == normalised(b) for a, b in [("5.0", "5"), ("0.50 mg", ".5mg"), ("50", "5"), ("E11.0", "E11")]
    ] == [True, True, False, False]


@pytest.mark.parametrize(
    "pair", [("a score of –2.5", "a score of 2.5"), ("genotype Aa", "genotype aa"), ("5 mM", "5 mm")]
)
def test_a_sign_or_the_case_of_a_symbol_makes_another_question(pair):
    rows = [{"question": f"What does {end} suggest?", "options": DRUGS, "answer": "A"} for end in pair]
    assert clinjudge.audit(rows, no_models=True, out="audit", clean="clean.jsonl")["written"][0]["rows"] == 2


def test_cleaning_deletes_only_what_is_certain():
    stem = "Which drug is safe for an adult with cirrhosis of the liver and {}?"
    ends = ["hepatitis B", "hepatitis C", "a cut ileum", "a cut ilium", "Rh (+) blood", "Rh (-) blood", "HEPATITIS  B"]
    rows = [{"id": n, "question": stem.format(end), "options": DRUGS, "answer": "A"} for n, end in enumerate(ends)]
    training = [{**rows[0], "question": stem.format(end)} for end in ("hepatitis D", "a cut ileum")]
    summary = clinjudge.audit(rows, against=training, no_models=True, out="audit", clean="clean.jsonl")
    assert [line["id"] for line in lines(".", "clean.jsonl")] == ["0", "1", "3", "4", "5"]
    assert "only resemble" in summary["written"][0]["remark"]


@pytest.mark.parametrize("name", ["extra.csv", "devices.csv", "valves.csv"])
def test_unread_files_are_named_wherever_the_folder_lies(caplog, name):
    Path("dev/set").mkdir(parents=True)
    for file in ("test.csv", "train.csv", name):
        write_csv(f"dev/set/{file}", [{"question": "Why?"}])
    assert files_of("dev/set") == [Path("dev/set/test.csv")]
    assert f"1 other files, such as {name}" in caplog.text
