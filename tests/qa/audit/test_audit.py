import json
import random
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps

import clinjudge
from clinjudge.qa.audit import images, vectors
from clinjudge.qa.questions.gathering import read_questions
from tests.samples import write_csv


def exam(count=60, seed=0):
    generator = random.Random(seed)

    def word():
        return "".join(generator.choices("bdfgklmnprstaeiou", k=8))

    rows = []
    for number in range(count):
        options, key = dict(zip("ABCD", (word() for _ in range(4)), strict=True)), generator.choice("ABCD")
        asked = f"What does {' '.join(word() for _ in range(12))} do?"
        rows.append(
            {"id": f"q{number}", "question": asked, **options, "answer": key, "explanation": f"It does {options[key]}."}
        )
    return rows


def shifted(rows, by=1, start=0, column="answer"):
    return [{**row, column: rows[(at - by * (at >= start)) % len(rows)][column]} for at, row in enumerate(rows)]


def without_explanations(rows):
    return [{name: cell for name, cell in row.items() if name != "explanation"} for row in rows]


def audit(data, **options):
    return clinjudge.audit(data, **{"no_models": True, "out": "audit", **options})


def ids(summary, kind, **details):
    own = (f for f in summary["findings"] if f["kind"] == kind and details.items() <= f.items())
    return [[row["id"] for row in finding["rows"]] for finding in own]


def read(path):
    return {problem.id: problem for problem in read_questions("mcq", [path], {})}


def right_answers(path):
    return {id: problem.options[problem.key] for id, problem in read(path).items()}


def test_a_sound_exam_passes_and_is_not_changed(cli):
    before = Path(write_csv("exam.csv", exam())).read_bytes()
    ended = cli("qa", "audit", "exam.csv", "--no-models", "--json")
    summary = json.loads(ended.out)
    assert (ended.status, summary["findings"], summary["profile"]["openings"].popitem()[1]) == (0, [], 1)
    assert summary["profile"]["explanation_lengths"]["median"] == 3 and sum(summary["profile"]["topics"].values()) == 60
    refused = cli("qa", "audit", "exam.csv", "--no-models", "--clean", "./exam.csv")
    assert refused.status == 2 and "is an input" in refused.err and Path("exam.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("by", "start", "copy"), [(1, 0, "a.csv"), (-1, 0, "a.xlsx"), (2, 0, "a.tsv"), (1, 30, "a.jsonl")]
)
def test_a_shift_is_found_and_realigned(by, start, copy):
    summary = audit(shifted(exam(), by, start), clean=copy)
    [finding] = summary["findings"]
    assert (finding["kind"], finding["offset"], summary["passed"]) == ("shifted_key", by, False)
    realigned = right_answers(copy)
    assert len(realigned) >= 54 and realigned.items() <= right_answers(exam()).items()


def test_a_second_key_column_or_a_models_answers_show_a_shift_too():
    bare = without_explanations(exam(120))
    assert "too few rows have an explanation" in audit(shifted(bare))["not_checked"][0]
    answers = [{"id": row["id"], "response": row["answer"]} for row in bare]
    assert ids(audit(shifted(bare), responses=answers), "shifted_key", offset=1)
    both = [{**row, "answer_idx": row["answer"], "answer": row[row["answer"]]} for row in bare]
    assert ids(audit(shifted(both, column="answer_idx")), "shifted_key", offset=1)
    with pytest.raises(clinjudge.ClinjudgeError, match="the keys are shifted from here, and fit the row above"):
        audit(shifted([{**row, "answer": row[row["answer"]]} for row in bare]))


def test_mcq_warns_of_a_suspect_subject(cli):
    def answered(rows, keyed):
        return [
            {**row, "response": sound["answer"], "subject": "voice"} for row, sound in zip(keyed, rows, strict=True)
        ]

    rows = exam(120)
    for keyed, warned in ((rows, False), (shifted(rows), True), (shifted(without_explanations(rows)), True)):
        ended = cli("qa", "mcq", write_csv("exam.csv", answered(rows, keyed)), "--json")
        assert (
            ("the key of voice is shifted by 1 row" in ended.err) == warned == bool(json.loads(ended.out)["warnings"])
        )


def test_faults_of_single_rows_and_the_cleaned_copy(cli):
    rows = exam()
    other = next(letter for letter in "ABCD" if letter != rows[3]["answer"])
    rows[3]["explanation"] = f"The answer is {other}."
    rows[4]["question"] = "What is shown in the figure of this <i>rabbit</i>?"
    rows[5] |= {"A": "twin", "B": "twin", "explanation": ""}
    rows += [
        rows[0],
        {
            **rows[1],
            "id": "loud",
            "question": rows[1]["question"].upper(),
            "answer": "AB"[rows[1]["answer"] == "A"],
            "explanation": "",
        },
        {**rows[2], "id": "typo", "question": rows[2]["question"].replace("does", "dose")},
        {**exam(1, seed=1)[0], "id": "q9"},
    ]
    ended = cli(
        "qa",
        "audit",
        write_csv("exam.csv", rows),
        "--no-models",
        "--exclude",
        "rabbit*",
        "--clean",
        "clean.csv",
        "--out",
        "audit",
    )
    summary = json.loads(Path("audit/summary.json").read_text())
    assert ended.status == 1 and "with different answers. (exam.csv, rows 3, 63)" in ended.out
    assert ids(summary, "duplicate") == [["q0", "q0"], ["q1", "loud"]]
    assert ids(summary, "near_duplicate") == [["q2", "typo"]]
    assert ids(summary, "key_conflict", fault=True) == [["q3"]]
    assert ids(summary, "keyword") == [["q4"], ["q4"]]
    assert (ids(summary, "repeated_option"), ids(summary, "repeated_id")) == ([["q5"]], [["q9", "q9"]])
    assert {row["id"] for row in rows} ^ read("clean.csv").keys() == {"q1", "loud", "q3", "q4", "q9-2"}
    assert "<i>rabbit" not in Path("audit/report.html").read_text()
    assert "Distance 0.0" in Path("audit/pairs.html").read_text()


def test_a_common_stem_with_other_options_is_no_duplicate():
    assert audit([{**row, "question": "Which is true?"} for row in exam(20)])["findings"] == []


def test_shuffling_evens_out_a_skew_and_keeps_every_answer_right():
    rows = [{**row, "answer": "A", "explanation": ""} for row in exam(80)]
    rows[0] |= {"D": "All of the above", "answer": "D"}
    rows[1] |= {"C": "A and B", "answer": "C"}
    rows[2] |= {"explanation": "Option B is too weak."}
    assert ids(audit(rows, shuffle="mixed.csv"), "skewed_letters", fault=True)
    assert right_answers("mixed.csv") == right_answers(rows) and audit("mixed.csv")["findings"] == []
    before, after = read(rows), read("mixed.csv")
    assert after["q0"].key == 3 and [after[id].options for id in ("q1", "q2")] == [
        before[id].options for id in ("q1", "q2")
    ]


def test_text_leaks_and_a_split_that_keeps_the_test_set():
    test, train = exam(20), exam(40, seed=1)
    train += [{**test[0], "id": "a"}, {**test[1], "id": "b", "question": f"Then: {test[1]['question']}"}]
    summary = audit(test, against=train, split="split")
    assert ids(summary, "leak", fault=True) == [["q0"], ["q1"]]
    assert right_answers("split/test.jsonl") == right_answers(test) and len(read("split/train.jsonl")) == 40


def scan(seed, side=300):
    """All have one outline, and each has detail of its own."""
    rows, columns = np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j]
    noise = Image.fromarray(np.random.default_rng(seed).integers(0, 90, (25, 25), dtype=np.uint8))
    inside = rows**2 + 1.4 * columns**2 < 0.8
    return Image.fromarray(((np.asarray(noise.resize((side, side))) + 120) * inside).astype(np.uint8))


def test_a_copy_lines_up_and_a_lookalike_does_not():
    copies = scan(0).resize((90, 120)), scan(0).crop((40, 11, 263, 250)), ImageOps.mirror(scan(0))
    assert max(images.distance(images.grey(scan(0)), images.grey(copy)) for copy in copies) < 0.1
    blank = Image.new("L", (9, 9))
    assert min(images.distance(images.grey(scan(0)), images.grey(other)) for other in (scan(1), blank)) > 0.3


@pytest.mark.models
def test_image_copies_and_paraphrases_are_found_by_the_models():
    for seed in range(4):
        scan(seed).save(f"{seed}.png")
    scan(0).crop((20, 30, 280, 290)).resize((130, 130)).save("copy.jpg", quality=40)

    def asked(*triples):
        return [
            {"id": id, "image": image, "question": question, "answer": "left lung"} for id, image, question in triples
        ]

    train = asked(
        ("a", "0.png", "What is seen?"), ("b", "1.png", "Where is the lesion located?"), ("c", "2.png", "Which organ?")
    )
    test = asked(
        ("copy", "copy.jpg", "Any fluid?"),
        ("new", "3.png", "How big?"),
        ("same", "1.png", "What is the location of the lesion?"),
    )
    summary = audit(test, against=train, no_models=False, split="split")
    assert [ids(summary, "leak", by=by) for by in ("image copy", "image", "meaning")] == [
        [["copy"]],
        [["same"]],
        [["same"]],
    ]
    assert "data:image/jpeg" in Path("audit/pairs.html").read_text()
    assert ids(audit("split/test.jsonl", against="split/train.jsonl", no_models=False), "leak") == []


def test_a_large_search_goes_by_cells_and_finds_the_same(monkeypatch):
    rows = np.random.default_rng(0).normal(size=(3000, 32)).astype(np.float32)
    rows[1500:] = rows[:1500] + 0.1 * rows[1500:]
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    monkeypatch.setattr(vectors, "_MOST_COMPARED_IN_FULL", 0)
    assert set(vectors.nearest(rows, rows, 2)) >= {(at, at + 1500) for at in range(1500)}


def test_medexqa_has_one_shifted_subject(public_data):
    [fault] = (finding for finding in audit(public_data / "medexqa")["findings"] if finding["fault"])
    assert (fault["kind"], fault["offset"], len(fault["rows"])) == ("shifted_key", 1, 130)
    assert {Path(row["file"]).stem for row in fault["rows"]} == {"speech_pathologist_test"}


def test_vqa_rad_leaks_and_its_split_does_not(public_data):
    folder = public_data / "vqa-rad"
    summary = audit(folder / "testset.json", against=folder / "trainset.json", split="split")
    assert any("203 of the 203 images" in finding["message"] for finding in summary["findings"])
    train, test = (list(map(json.loads, Path(f"split/{n}.jsonl").read_text().splitlines())) for n in ("train", "test"))
    assert len(test) > 400 and len(train) > 1000
    for column in ("image", "question"):
        assert not {row[column].lower() for row in train} & {row[column].lower() for row in test}


def test_a_shift_is_not_carried_into_rows_that_nothing_speaks_for():
    rows = [{**row, "subject": "abc"[at // 60]} for at, row in enumerate(exam(180))]
    keyed = [*shifted(rows[:60]), *rows[60:]]
    summary = audit([*keyed[:45], *without_explanations(keyed[45:])], clean="clean.jsonl")
    realigned = right_answers("clean.jsonl")
    assert len(realigned) >= 160 and realigned.items() <= right_answers(rows).items()
    assert "rows 46 to 180: nothing there" in summary["not_checked"][0]


def test_two_shifts_in_a_row_leave_no_wrong_key():
    rows = exam(180)
    keyed = [{**row, "answer": rows[at - (0, 2, 1)[at // 60]]["answer"]} for at, row in enumerate(rows)]
    first, second = ids(audit(keyed, clean="clean.jsonl"), "shifted_key")
    assert not {*first} & {*second} and right_answers("clean.jsonl").items() <= right_answers(rows).items()
    assert "near chance" in audit(shifted(rows, by=5))["not_checked"][0]


def test_a_leak_takes_the_question_and_its_answer():
    def leaks(stem, mine, theirs):
        rows = [[{"question": stem, "options": options, "answer": "A"}] for options in (mine, theirs)]
        return not audit(rows[0], against=rows[1])["passed"]

    assert leaks("Drug of choice for absence seizures:", ["Ethosuximide", "Phenytoin"], ["Ethosuximide", "Topiramate"])
    assert not leaks("Deficiency in this patient:", ["Vitamin B12", "Vitamin B1"], ["Vitamin B1", "Iron"])
    generic = "Which one of the following statements about the treatment of this condition is correct?"
    assert not leaks(generic, ["Rest helps", "Ice helps"], ["It needs surgery", "It heals alone"])


@pytest.mark.parametrize(
    ("explanation", "stays"),
    [("A is correct.", True), ("B makes thyroxine.", True), ("答案是A", True), ("A gland, with vitamin B.", False)],
)
def test_an_explanation_that_names_a_letter_keeps_the_order(explanation, stays):
    audit([{**row, "answer": "A", "explanation": explanation} for row in exam(8)], shuffle="mixed.jsonl")
    assert ({problem.key for problem in read("mixed.jsonl").values()} == {0}) == stays


def test_a_copy_replaces_no_file_unasked():
    Path("clean.csv").write_text("my own work")
    with pytest.raises(clinjudge.ClinjudgeError, match="--overwrite"):
        audit(exam(), clean="clean.csv")
    assert Path("clean.csv").read_text() == "my own work"
    audit(exam(), clean="clean.csv", overwrite=True)
    assert len(read(Path("clean.csv"))) == 60
