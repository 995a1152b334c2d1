"""Benchmarks as they are published, and as users write them. The rows are fictional."""

import json
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clinjudge import ClinjudgeError
from clinjudge.qa.options import KeyOptions
from clinjudge.qa.questions.gathering import read_questions

STEM, OPTIONS = "Which drug comes first?", ("Insulin", "Metformin", "Aspirin", "Rest")


def read(data, task="mcq", **options):
    given = KeyOptions.read(options)
    return read_questions(task, [data], given.columns, given.key_base)


def row(**cells):
    return {"question": STEM, "options": list(OPTIONS), **cells}


@pytest.mark.parametrize(
    "record",
    [
        row(answer="B"),
        row(answer="(b)"),
        {"question": STEM, **{f"option_{n}": option for n, option in enumerate(OPTIONS)}, "answer": "B"},
        {"question": f"{STEM}\nA. Insulin\nB. Metformin\nC. Aspirin\nD. Rest\nAnswer: B", "answer": "B"},
        row(answer="metformin"),
        row(answer="B. Metformin", answer_index=1),
        row(options=dict(zip("DCBA", OPTIONS[::-1], strict=True)), answer="Metformin", answer_idx="B"),
        row(options=json.dumps(dict(zip("ABCD", OPTIONS, strict=True))), key="B"),
        row(options="A) Insulin B) Metformin C) Aspirin D) Rest", answer="B"),
        row(options=["A. Insulin", "B. Metformin", "C. Aspirin", "D. Rest"], answer="B"),
        row(options=[{"key": k, "value": v} for k, v in zip("ABCD", OPTIONS, strict=True)], answer_idx="B"),
        {
            "Question": STEM,
            **dict(zip(("Option A", "Option B", "Option C", "Option D", "Option E"), (*OPTIONS, ""), strict=True)),
            "Correct": "B",
        },
        {
            "question": f"Question：{STEM}\n"
            + "\n".join(f"Option {k}：{v}" for k, v in zip("ABCD", OPTIONS, strict=True)),
            "answer": "B：Metformin",
        },
    ],
)
def test_every_layout_gives_the_same_question(record):
    [problem] = read([record])
    assert (problem.question, problem.options, problem.key) == (STEM, OPTIONS, 1)


def test_options_that_a_workbook_shows_as_percentages_keep_their_sign():
    book = openpyxl.Workbook()
    for cells in (["question", "A", "B", "answer"], [STEM, 0.009, 0.05, "A"]):
        book.active.append(cells)
    book.active["B2"].number_format = book.active["C2"].number_format = "0.0%"
    book.save("q.xlsx")
    assert read("q.xlsx")[0].options == ("0.9%", "5.0%")


def test_tables_without_a_header_are_subjects_of_one_benchmark():
    Path("set/test").mkdir(parents=True)
    Path("set/dev").mkdir()
    Path("set/test/drugs_test.tsv").write_text("\t".join([STEM, *OPTIONS, "It is safe.", "It is cheap.", "B"]))
    Path("set/test/blood_test.csv").write_text("Which group is rarest?,A,B,AB,O,C\nWhich is commonest?,O,A,B,None,A\n")
    Path("set/dev/blood_dev.csv").write_text("Which has no antigen?,A,B,AB,O,D\n")
    assert [(p.id, p.subject, p.options[p.key], len(p.references)) for p in read("set")] == [
        ("blood-1", "blood", "AB", 0),
        ("blood-2", "blood", "O", 0),
        ("drugs-1", "drugs", "Metformin", 2),
    ]


@pytest.mark.parametrize(
    ("keys", "base", "indexes"),
    [([0, 2], None, [0, 2]), ([4, 2], None, [3, 1]), ([1, 2], 0, [1, 2]), ([1, 2], "1", [0, 1])],
)
def test_numeric_keys_count_from_where_they_must_or_are_said_to(keys, base, indexes):
    rows = [
        {"question": STEM, **dict(zip(("opa", "opb", "opc", "opd"), OPTIONS, strict=True)), "cop": key} for key in keys
    ]
    assert [problem.key for problem in read(rows, key_base=base)] == indexes


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([row(answer=1), row(answer=2)], "ambiguous.*--key-base 0 or --key-base 1"),
        ([row(options=["4", "3", "2", "1"], answer=4)], "--key-base 1 or --key-base text"),
        ([row(answer=0), row(answer=4)], "names no option"),
        ([row(cop=-1)], "without its keys"),
        ([row(answer="A"), row(answer="E")], "row 2: the key names no single option"),
        ([row(answer="A、C")], "no single option"),
        ([row(answer="A", answer_index=2)], "name different options"),
        ([row(answer="A", correct_answer="B")], "name different options"),
        ([row(answer="AB")], "no single option"),
        ([row(answer="A. Metformin")], "no single option"),
        ([row(answer="Rest", answer_idx="B")], "name different options"),
        ([row(answer="A"), row(answer="")], "row 2: the key is blank"),
        ([row(options=["Rest"], answer="A")], "1 options"),
        ([row(options=list("abcdefghijk"), answer="A")], "11 options"),
        ([row(options=["Rest", "", "Ice"], answer="A")], "an option is blank"),
        ([row(id=1, answer="A"), row(id=1, answer="B")], "the same id"),
        ([row()], "there is no key"),
    ],
)
def test_bad_questions_are_refused_with_the_fix(rows, cause):
    with pytest.raises(ClinjudgeError, match=cause):
        read(rows)


def test_pathvqas_nested_rows_and_vqa_rads_numbers():
    nested = {"img_id": "test_1", "labelf": {"pvqa": [{"liver": 1}, {"no": 1}]}, "sentf": {"pvqa": ["What?", "Fat?"]}}
    flat = {"qid": 7, "image_name": "a.jpg", "question": "How many?", "answer": 2, "answer_type": "CLOSED "}
    assert [(p.id, p.references, p.columns["answer_type"]) for p in read([nested, flat], "vqa")] == [
        ("test_1-1", ("liver",), "open"),
        ("test_1-2", ("no",), "closed"),
        ("7", ("2",), "closed"),
    ]


@pytest.mark.parametrize(
    ("task", "file", "count"),
    [
        ("mcq", "medexqa", 940),
        ("mcq", "medqa/test_4options.jsonl", 1273),
        ("mcq", "medqa/test_5options.jsonl", 1273),
        ("mcq", "medmcqa", 2816),
        ("mcq", "mmlu", 1881),
        ("mcq", "diabetica/ZhiCheng_MCQ_A1.csv", 235),
        ("mcq", "diabetica/ZhiCheng_MCQ_A2.csv", 77),
        ("blank", "diabetica/fill-in-the-blank.csv", 35),
        ("vqa", "vqa-rad/testset.json", 451),
        ("vqa", "pathvqa/pvqa_test.json", 6761),
    ],
)
def test_the_published_sets_are_read_whole(public_data, task, file, count):
    assert len(read(public_data / file, task)) == count


CELL = st.recursive(
    st.sampled_from(["A", "b", "0", "Rest", "A. x B. y", "{", '["', "", None, 1, 2.5]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["A", "B", "label", "text", "pvqa"]), inner)
    ),
    max_leaves=5,
)


@given(st.sampled_from(["mcq", "blank", "vqa"]), st.just(STEM) | CELL, CELL, CELL)
def test_any_row_is_a_whole_question_or_a_clear_error(task, question, options, answer):
    try:
        for problem in read([{"question": question, "options": options, "answer": answer, "id": "1"}], task):
            assert problem.options[problem.key] if task == "mcq" else all(problem.references)
    except ClinjudgeError as error:
        assert "row 1" in str(error)
