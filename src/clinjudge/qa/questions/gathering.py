"""A benchmark run's questions, stored responses, images and worked examples are read here."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from clinjudge.core.errors import ClinjudgeError, each_read, raise_problems
from clinjudge.files.tables import Table, read_table, system_names, table_path
from clinjudge.models.pictures import Picture, read_picture
from clinjudge.qa.options import BLANK, MCQ, PromptOptions
from clinjudge.qa.questions.choice_reading import read_choices
from clinjudge.qa.questions.problems import HEADERS, Problem, files_of, question_columns, read_problems
from clinjudge.qa.questions.short_reading import find_image, image_folders, read_blanks, read_visual


def read_questions(
    task: str, tables: Sequence[Table], columns: Mapping[str, str], key_base: str | None = None
) -> list[Problem]:
    def read(table: Table) -> list[Problem]:
        if task == MCQ:
            return read_choices(table, columns, key_base)
        return (read_blanks if task == BLANK else read_visual)(table, columns)

    return read_problems(tables, read)


def columns_of_questions(columns: Mapping[str, str], responses: Sequence[Table]) -> dict[str, str]:
    """A name for the responses' column is meant for their own file, if they have one."""
    return {name: header for name, header in columns.items() if name != "response" or not responses}


def distinct(problems: Sequence[Problem]) -> list[Problem]:
    """Return one problem for each id, where several systems' responses stand in the table."""
    first: dict[str, Problem] = {}
    for problem in problems:
        if (earlier := first.setdefault(problem.id, problem)).shown != problem.shown:
            raise ClinjudgeError(f"{problem.place}: {earlier.place} has this id, and another question. Change one id.")
    return list(first.values())


def with_responses(problems: Sequence[Problem], tables: Sequence[Table], renamed: Mapping[str, str]) -> list[Problem]:
    """Return every question for each system. One that a system left out has no response."""
    ids, errors = {problem.id for problem in problems}, []
    systems: dict[str, dict[str, str]] = {}
    own_name = {name: header for name, header in renamed.items() if name == "response"}
    headers = {name: HEADERS[name] for name in ("id", "response", "system")}
    columns = question_columns(headers, own_name, ["id", "response"])
    for table, name in zip(tables, system_names(tables), strict=True):
        for row in read_table(table, columns):
            own = systems.setdefault(row.name("system") or name, {})
            if row.name("id") not in ids:
                errors.append(f"{row.place}: no question has this id. The first question's is '{problems[0].id}'.")
            elif row.name("id") in own:
                errors.append(f"{row.place}: an earlier row has this id. Delete one, or name each 'system'.")
            own[row.name("id")] = row.text("response")
    raise_problems(errors)
    return [replace(p, system=system, response=own.get(p.id)) for system, own in systems.items() for p in problems]


def with_pictures(problems: Sequence[Problem], tables: Sequence[Table], given: Path | None) -> list[Problem]:
    """A question with an image that is not found gets none of its pictures."""
    folders, places = image_folders(tables, given), {n: p.place for p in reversed(problems) for n in p.image_names}

    @cache
    def picture(name: str) -> Picture | None:
        return read_picture(path.resolve(), places[name]) if (path := find_image(name, folders)) else None

    def pictured(problem: Problem) -> Problem:
        found = tuple(filter(None, map(picture, problem.image_names)))
        return replace(problem, pictures=found if len(found) == len(problem.image_names) else ())

    return each_read(problems, pictured)


def with_images_at_hand(problems: Sequence[Problem], tables: Sequence[Table], given: Path | None) -> list[Problem]:
    folders = image_folders(tables, given)
    return [problem for problem in problems if all(find_image(name, folders) for name in problem.image_names)]


def lacks_an_image(problem: Problem) -> bool:
    return len(problem.pictures) < len(problem.image_names)


def worked_examples(
    options: PromptOptions,
    read: Callable[[Sequence[Table]], list[Problem]],
    tables: Sequence[Table],
    tested: Sequence[Problem],
    images: Path | None = None,
) -> list[Problem]:
    """Return the examples for `--shots`, without any that is itself tested."""
    options.check_needed("shots", "examples")
    if not options.shots:
        return []
    sources = options.examples or [
        split for table in tables for file in files_of(table) if (split := _other_split(file))
    ]
    if not sources:
        raise ClinjudgeError("--shots needs worked examples that are not tested. Name them with --examples FILE.")
    asked = {problem.shown for problem in tested}
    examples = [problem for problem in distinct(read(sources)) if problem.shown not in asked]
    if any(example.image_names for example in examples):
        at_hand = with_images_at_hand(examples, sources, images)
        # A training set has thousands of images, and only a few are drawn.
        examples = with_pictures(at_hand[:: max(len(at_hand) // (20 * options.shots), 1)], sources, images)
    if len(examples) < options.shots:
        raise ClinjudgeError(
            f"--shots {options.shots}: only {len(examples)} examples are usable, since a tested question or one "
            "without its image cannot serve. Give fewer shots, or more --examples."
        )
    return examples


def _other_split(file: Table) -> Path | None:
    """Find the dev or training file that is published beside a test file."""
    if (path := table_path(file)) is None:
        return None
    for split in ("dev", "train"):
        folder = path.parent.with_name(split) if path.parent.name == "test" else path.parent
        if (other := folder / re.sub(r"(?<![a-z])test", split, path.name)) != path and other.is_file():
            return other
    return None
