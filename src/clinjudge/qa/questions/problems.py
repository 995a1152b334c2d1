"""A problem is a benchmark's question with its key. What all their readers share is here too."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import cast

from clinjudge.core.errors import ClinjudgeError, raise_problems
from clinjudge.core.messages import log
from clinjudge.files.columns import Columns, Row, RowPlace, cell_text
from clinjudge.files.tables import Table, data_name, renamed_columns, system_names, table_path
from clinjudge.models.pictures import MARK, Picture

LETTERS = "ABCDEFGHIJ"
SUBJECT = "subject"
HEADERS = {
    "question": ("question", "stem", "prompt", "query"),
    "id": ("id", "question_id", "qid", "realidx"),
    "response": ("response", "generated_text", "model_answer", "model_response", "completion", "output", "prediction"),
    "system": ("system", "model"),
    SUBJECT: (SUBJECT, "subject_name", "specialty", "category", "meta_info", "resource"),
    "context": ("context", "vignette", "case"),
}
_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".xlsx", ".parquet")
_OF_A_TEST_SET = re.compile(r"(?<![a-z])test(?:set)?(?![a-z])")
_OF_ANOTHER_SPLIT = re.compile(r"(?<![a-z])(?:dev|val|valid|validation|train|training)(?:set)?(?![a-z])")
_SPLIT = re.compile(r"[_-](?:test|dev|val|train)$")


@dataclass(frozen=True)
class Problem:
    id: str
    question: str
    place: str
    context: str = ""
    options: tuple[str, ...] = ()
    key: int = 0
    """This is the right option's index."""
    references: tuple[str, ...] = ()
    """These are the accepted answers or, with options, the explanations."""
    image_names: tuple[str, ...] = ()
    pictures: tuple[Picture, ...] = ()
    system: str = ""
    response: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    file: str = ""
    second_key: int | None = None
    """Another key column names this option."""
    key_base: str = ""
    """Its file gives keys in this way, as `--key-base` names it."""
    response_base: str = ""
    """A stored response that is a bare number or letter is read in this way."""

    @property
    def row(self) -> int:
        return cast("RowPlace", self.place).number

    @property
    def letters(self) -> str:
        return LETTERS[: len(self.options)]

    @property
    def subject(self) -> str:
        return self.columns.get(SUBJECT, "")

    @property
    def shown(self) -> str:
        """Return all that is asked. Two runs' questions pair up only if this is the same."""
        options = (f"{letter}. {option}" for letter, option in zip(self.letters, self.options, strict=True))
        images = (f"[Image: {Path(name).stem}]" for name in self.image_names)
        return "\n".join(filter(None, (self.context, *images, self.question, *options)))


def question_columns(
    headers: Mapping[str, Sequence[str]], renamed: Mapping[str, str], required: Sequence[str]
) -> Columns:
    return replace(renamed_columns(headers, renamed, required), numbers_as_shown=True)


def common_fields(row: Row) -> Problem:
    """Read the columns that every kind of question has. The id is blank if the row has none."""
    question, context = (row.text(name).replace(MARK, "").strip() for name in ("question", "context"))
    response = row.text("response") if "response" in row.cells else None
    if not question:
        raise ClinjudgeError(f"{row.place}: the question is blank. Write it, or delete the row.")
    columns = {cell_text(h): cell_text(cell) for h, cell in row.others.items() if not isinstance(cell, list | dict)}
    columns |= {SUBJECT: subject} if (subject := row.name(SUBJECT)) else {}
    id, system = row.name("id"), row.name("system")
    return Problem(id, question, row.place, context, system=system, response=response, columns=columns)


def read_problems(
    tables: Sequence[Table], read: Callable[[Table], list[Problem]], *, ids_repeat: bool = False
) -> list[Problem]:
    """Files with responses are each a system's. Files without are the subjects of one benchmark."""
    files = [file for table in tables for file in files_of(table)]
    found: dict[tuple[str, str], Problem] = {}
    problems, errors = [], []
    for file, system in zip(files, system_names(files), strict=True):
        name, numbers = _SPLIT.sub("", data_name(file)), Counter[str]()
        for problem in read(file):
            is_part = problem.response is None and (len(files) > 1 or name != data_name(file))
            numbers[problem.system] += 1
            problem = replace(
                problem,
                id=problem.id or f"{f'{name}-' if is_part else ''}{numbers[problem.system]}",
                system=problem.system or ("" if problem.response is None else system),
                columns={SUBJECT: name, **problem.columns} if is_part else problem.columns,
                file=str(table_path(file) or system),
            )
            problems.append(problem)
            if (first := found.setdefault((problem.id, problem.system), problem)) is not problem and not ids_repeat:
                fix = "Change it, or delete the id column" if problem.response is None else "Name each 'system'"
                errors.append(f"{problem.place}: the same id as {first.place}. {fix}.")
    raise_problems(errors)
    return problems


def files_of(table: Table) -> list[Table]:
    """A folder stands for its tables, or for its test set if it holds several splits."""
    folder = table_path(table)
    if folder is None or not folder.is_dir():
        return [table]
    files = sorted(path for path in folder.rglob("[!.~]*") if path.suffix.lower() in _SUFFIXES and path.is_file())
    if not files:
        raise ClinjudgeError(f"{folder}: there is no table in this folder. Name a file of questions.")
    names = {path: str(path.relative_to(folder)) for path in files}
    tests = [path for path in files if _OF_A_TEST_SET.search(names[path])]
    if tests and (others := [p for p in files if p not in tests and not _OF_ANOTHER_SPLIT.search(names[p])]):
        log.warning(
            "%s: its test set is read, and %d other files, such as %s, are not.", folder, len(others), others[0].name
        )
    return list(tests or files)
