"""Read questions with short answers: blanks, and those about images, as VQA-RAD's and PathVQA's."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from clinjudge.core.errors import ClinjudgeError, each_read
from clinjudge.files.columns import Columns, Number, Row, cell_text, rows_from_records
from clinjudge.files.tables import Table, read_table, table_path
from clinjudge.qa.questions.choice_reading import texts_in
from clinjudge.qa.questions.problems import HEADERS, Problem, common_fields, question_columns
from clinjudge.text.words import normalised

ANSWER_TYPE, OPEN_ENDED, CLOSED = "answer_type", "open", "closed"
_BLANK_HEADERS = {**HEADERS, "answer": ("answer", "answers", "reference", "correct_answer", "gold", "target")}
VISUAL_HEADERS = {
    **_BLANK_HEADERS,
    "question": (*HEADERS["question"], "sentf"),
    "answer": (*_BLANK_HEADERS["answer"], "labelf"),
    "image": ("image", "images", "image_name", "image_path", "img_id", "img_name", "file_name"),
    ANSWER_TYPE: (ANSWER_TYPE,),
    "labs": ("labs", "lab_values"),
}
_IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff")


def read_blanks(table: Table, renamed: Mapping[str, str]) -> list[Problem]:
    return each_read(read_table(table, question_columns(_BLANK_HEADERS, renamed, ["question", "answer"])), _answered)


def read_visual(table: Table, renamed: Mapping[str, str]) -> list[Problem]:
    """Read questions about images, with each image as the table names it."""
    columns = question_columns(VISUAL_HEADERS, renamed, ["question", "answer"])
    return each_read((own for row in read_table(table, columns) for own in _unnested(row, columns)), _visual)


def image_folders(tables: Sequence[Table], given: Path | None) -> list[Path]:
    if given is not None:
        if not given.is_dir():
            raise ClinjudgeError(f"--images {given}: no such folder. Name the one that holds the images.")
        return [given]
    homes = [path if path.is_dir() else path.parent for path in (table_path(table) or Path() for table in tables)]
    return list(dict.fromkeys(folder for home in homes for folder in (home, home / "images")))


def find_image(name: str, folders: Sequence[Path]) -> Path | None:
    """PathVQA's names have no ending, and open with their split's folder."""
    name = name.replace("\\", "/")
    endings = [""] if name.lower().endswith(_IMAGE_SUFFIXES) else _IMAGE_SUFFIXES
    places = (f / inner / f"{name}{end}" for f in folders for inner in ("", name.partition("_")[0]) for end in endings)
    try:
        return next((path for path in places if path.is_file()), None)
    except (OSError, ValueError):
        return None


def _answered(row: Row) -> Problem:
    def spelt(answer: object) -> str:
        return ("yes" if answer else "no") if isinstance(answer, bool) else cell_text(answer).strip()

    given = row.cells.get("answer")
    answers = tuple(filter(None, map(spelt, [given] if isinstance(given, bool) else texts_in(row, "answer"))))
    if not answers:
        raise ClinjudgeError(f"{row.cell_place('answer')}: the right answer is blank. Write it, or delete the row.")
    if isinstance(given, Number):
        answers = tuple({normalised(form): form for form in (*given.other_forms[::-1], str(given))}.values())
    return replace(common_fields(row), references=answers)


def _unnested(row: Row, columns: Columns) -> Iterator[Row]:
    """PathVQA has a row for each image, with lists of its questions and answers."""
    questions, answers, image = (row.cells.get(name) for name in ("question", "answer", "image"))
    if not isinstance(questions, Mapping):
        yield row
        return
    asked, keys = (cell.get("pvqa") if isinstance(cell, Mapping) else None for cell in (questions, answers))
    if not (isinstance(asked, list) and isinstance(keys, list) and len(asked) == len(keys)):
        raise ClinjudgeError(f"{row.place}: its questions and answers do not pair up. Fetch the file again.")
    for number, (question, key) in enumerate(zip(asked, keys, strict=True), start=1):
        accepted = list(key) if isinstance(key, Mapping) else key
        record = {"id": f"{image}-{number}", "question": question, "answer": accepted, "image": image}
        yield from rows_from_records([(f"{row.place}, question {number}", record)], columns)


def _visual(row: Row) -> Problem:
    problem, named = _answered(row), row.name(ANSWER_TYPE).casefold()
    yes_or_no = named == "yes/no" or all(normalised(answer) in ("yes", "no") for answer in problem.references)
    kind = named if named in (OPEN_ENDED, CLOSED) else CLOSED if yes_or_no else OPEN_ENDED
    if isinstance(row.cells.get("image"), Mapping):
        raise ClinjudgeError(f"{row.place}: the image is inside the table. Save it as a file, and give its name.")
    return replace(
        problem,
        context="\n".join(filter(None, (problem.context, _labs(row.cells.get("labs"))))),
        image_names=tuple(cell_text(name).strip() for name in row.items("image") or ()),
        columns={**problem.columns, ANSWER_TYPE: kind},
    )


def _labs(value: object) -> str:
    if isinstance(value, Mapping):
        return "\n".join(f"{cell_text(name)}: {cell_text(result)}" for name, result in value.items())
    if isinstance(value, list):
        rows = (row.values() if isinstance(row, Mapping) else row if isinstance(row, list) else [row] for row in value)
        return "\n".join(" | ".join(map(cell_text, cells)) for cells in rows)
    return cell_text(value).strip()
