"""Read any benchmark's rows for an audit, with what makes two of them the same."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePosixPath

from clinjudge.files.tables import Table
from clinjudge.qa.audit.results import FindingRow, Place
from clinjudge.qa.questions.choice_reading import choice_rows, choices_in, has_options
from clinjudge.qa.questions.gathering import with_pictures
from clinjudge.qa.questions.problems import Problem, read_problems
from clinjudge.qa.questions.short_reading import VISUAL_HEADERS, read_visual
from clinjudge.text.words import EMPTY_WORDS, normalised, words_of

_TELLING_WORDS = 12
"""A shorter stem, such as "Which is true?", is told from another by its options."""
_ROWS_THAT_TELL = 50
_SYMBOL = re.compile(r"(?<![^\W\d])(?:[A-Z][A-Za-z]|[a-z][A-Z])(?![^\W\d])")
_SIGN = re.compile(r"[+±%‰×÷=≠≈←→↔♀♂]|(?<=[(/])-|(?<=\w)-(?![\w-])|(?<=\d)-(?=\d)")


@dataclass(frozen=True, eq=False)
class Entry:
    problem: Problem

    @cached_property
    def stem(self) -> str:
        return f"{self.problem.context}\n{self.problem.question}".strip()

    @cached_property
    def text(self) -> str:
        """Return the text that is compared with other rows."""
        is_short = len(words_of(self.stem)) < _TELLING_WORDS
        return " ".join([self.stem, *sorted(self.problem.options if is_short else (), key=normalised)])

    @cached_property
    def wording(self) -> str:
        return exact_form(self.text)

    @cached_property
    def images(self) -> tuple[str, ...]:
        """Identify each image by its content or, if it is not found, by its name."""
        return tuple(picture.digest for picture in self.problem.pictures) or self.image_names

    @property
    def image_names(self) -> tuple[str, ...]:
        return tuple(str(PurePosixPath(name.replace("\\", "/"))).casefold() for name in self.problem.image_names)

    @property
    def identity(self) -> tuple[object, ...]:
        return self.wording, frozenset(map(exact_form, self.problem.options)), frozenset(self.images)

    @property
    def answers(self) -> set[str]:
        problem = self.problem
        texts = [problem.options[problem.key]] if problem.options else problem.references
        return {normalised(text) or text for text in texts}

    def answers_alike(self, other: "Entry") -> bool:
        """Compare answers, plurals aside. Nothing looser will do: one letter tells vitamin B1 from B12."""
        return not {a.removesuffix("s") for a in self.answers}.isdisjoint(a.removesuffix("s") for a in other.answers)

    def shares_an_option(self, other: "Entry") -> bool:
        mine, theirs = (set(map(normalised, entry.problem.options)) for entry in (self, other))
        return not (mine and theirs and mine.isdisjoint(theirs))

    @property
    def place(self) -> Place:
        return Place(file=self.problem.file, row=self.problem.row, id=self.problem.id)

    def finding_row(self, **details: object) -> FindingRow:
        return FindingRow.model_validate({**self.place.model_dump(), **details})


def exact_form(text: str) -> str:
    """Normalise it, but keep signs and the case of symbols: "Rh (+)" is not "Rh (-)", nor "Aa" the same as "aa"."""
    text = re.sub("[‐‑‒–−]", "-", unicodedata.normalize("NFKC", text))
    symbols = [word for word in _SYMBOL.findall(text) if word.lower() not in EMPTY_WORDS and not text.isupper()]
    return " ".join([normalised(text) or text, *_SIGN.findall(text), *symbols])


def read_rows(
    tables: Sequence[Table], columns: Mapping[str, str], key_base: str | None, images: Path | None
) -> list[Problem]:
    """What the other commands refuse is read here, to be reported: repeated ids, and key columns at odds."""

    def read(table: Table) -> list[Problem]:
        if "image" not in columns:
            rows = choice_rows(table, columns)
            if 2 * sum(map(has_options, rows[:_ROWS_THAT_TELL])) > len(rows[:_ROWS_THAT_TELL]):
                return choices_in(rows, key_base, strict=False)
        return read_visual(table, {name: header for name, header in columns.items() if name in VISUAL_HEADERS})

    problems = read_problems(tables, read, ids_repeat=True)
    return with_pictures(problems, tables, images) if any(p.image_names for p in problems) else problems


def questions_in(rows: Sequence[Problem]) -> list[Problem]:
    """A table with several systems' responses has each question once for each."""
    first: dict[tuple[str, str], str] = {}
    return [replace(p, system="") for p in rows if first.setdefault((p.id, p.shown), p.system) == p.system]
