"""Write copies of a benchmark, in a layout that the `qa` commands read."""

import json
import os
import random
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from clinjudge.files.columns import header_key
from clinjudge.files.sheets import write_csv, write_workbook
from clinjudge.files.writing import make_private_folder, replace_together
from clinjudge.qa.audit.entries import Entry
from clinjudge.qa.audit.overlap import Comparer
from clinjudge.qa.audit.results import Written
from clinjudge.qa.extraction.naming import names_a_thing
from clinjudge.qa.questions.keys import KEY_HEADERS
from clinjudge.qa.questions.problems import LETTERS, Problem
from clinjudge.qa.questions.shuffling import shuffled

TRAIN_FILE, TEST_FILE = "train.jsonl", "test.jsonl"
SUFFIXES = (".jsonl", ".csv", ".tsv", ".xlsx")
_KEY_NAMES = {header_key(name) for names in KEY_HEADERS.values() for name in names}
_SMALL_LETTER = re.compile(r"(?i:\b(?:options?|choices?|answers?(?: is)?|ans\.?(?: is)?)\W{1,4})(?:[a-j][).']|A\b)")
_CAPITAL = re.compile(r"(?<![A-Za-z\d°-])(?:A(?! (?!(?:is|was|and|or|has|would|does)\b)\w)|[B-J])(?![A-Za-z\d-])")


def write_copy(
    path: Path, problems: Sequence[Problem], left_out: Mapping[Entry, str], remark: str | None = None
) -> Written:
    records = list(_records(problems, path.parent))
    header = list(dict.fromkeys(name for record in records for name in record)) or ["question", "answer"]
    make_private_folder(path.parent)
    grid: list[Sequence[object]] = [header, *([_cell(record.get(name, "")) for name in header] for record in records)]
    if path.suffix.lower() == ".jsonl":
        replace_together({path: (json.dumps(record) + "\n" for record in records)})
    elif path.suffix.lower() == ".xlsx":
        write_workbook(path, {"Questions": grid})
    else:
        write_csv(path, grid)
    return Written(file=str(path), rows=len(records), left_out=dict(Counter(left_out.values())), remark=remark)


def write_shuffled(path: Path, entries: Sequence[Entry], left_out: Mapping[Entry, str], seed: int) -> Written:
    """A row whose explanation names an option by its letter keeps its order, or the explanation would be wrong."""
    problems = [entry.problem for entry in entries]
    fixed = list(map(_names_a_letter, problems))
    mixed = [
        p if stays else shuffled(p, (seed, p.row), must_differ=False)[0]
        for p, stays in zip(problems, fixed, strict=True)
    ]
    remark = f"Rows kept in their order, since an explanation names a letter: {sum(fixed):,}." if any(fixed) else None
    return write_copy(path, mixed, left_out, remark)


def _names_a_letter(problem: Problem) -> bool:
    text = " ".join(problem.references)
    capitals = (found for found in _CAPITAL.finditer(text) if found[0] in problem.letters)
    return bool(_SMALL_LETTER.search(text)) or any(not names_a_thing(text, found.start()) for found in capitals)


def _records(problems: Sequence[Problem], folder: Path) -> Iterator[dict[str, object]]:
    taken, ids = set[str](), {problem.id for problem in problems}
    for problem in problems:
        name, number = problem.id, 1
        while name in taken or (number > 1 and name in ids):
            name = f"{problem.id}-{(number := number + 1)}"
        taken.add(name)
        yield _record(replace(problem, id=name), folder)


def _record(problem: Problem, folder: Path) -> dict[str, object]:
    record: dict[str, object] = {"id": problem.id, **({"context": problem.context} if problem.context else {})}
    record["question"] = problem.question
    if problem.options:
        record |= {**dict(zip(problem.letters, problem.options, strict=True)), "answer": LETTERS[problem.key]}
        record |= {"explanations": list(problem.references)} if problem.references else {}
    else:
        record["answer"] = _one_or_all(problem.references)
    found = [Path(os.path.relpath(picture.path, folder.resolve())).as_posix() for picture in problem.pictures]
    record |= {"image": _one_or_all(found or problem.image_names)} if problem.image_names else {}
    own = _KEY_NAMES | set(map(header_key, record))
    return record | {header: cell for header, cell in problem.columns.items() if header_key(header) not in own}


def _one_or_all(texts: Sequence[str]) -> object:
    return texts[0] if len(texts) == 1 else list(texts)


def _cell(value: object) -> object:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list) else value


def leak_free(
    entries: Sequence[Entry], tested: Collection[Entry], share: float, comparer: Comparer, seed: int
) -> tuple[list[Entry], list[Entry]]:
    """Return training and test rows. Those now `tested` stay so where they can, and what would leak is left out."""
    groups = _by_image(entries)
    random.Random(seed).shuffle(groups)
    groups.sort(key=lambda group: -sum(entry in tested for entry in group) / len(group))
    chosen: set[Entry] = set()
    for group in groups[:-1]:
        if len(chosen) < max(round(share * len(entries)), 1):
            chosen.update(group)
    test, train = [e for e in entries if e in chosen], [e for e in entries if e not in chosen]
    # A search names only the nearest few, so it is repeated until it finds nothing.
    while leaking := {other for match in comparer.between(test, train).matches for other in match.others}:
        train = [entry for entry in train if entry not in leaking]
    return train, test


def _by_image(entries: Sequence[Entry]) -> list[list[Entry]]:
    from scipy.cluster.hierarchy import DisjointSet

    joined, first = DisjointSet(range(len(entries))), dict[str, int]()
    for at, entry in enumerate(entries):
        for image in entry.images:
            joined.merge(first.setdefault(image, at), at)
    return [[entries[at] for at in sorted(group)] for group in joined.subsets()]
