"""A rubric is tried on a few notes here, so that its author sees how it is judged."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from clinjudge.core.errors import ClinjudgeError, raise_problems
from clinjudge.core.items import fact_key
from clinjudge.core.messages import log
from clinjudge.core.records import VerdictRecord
from clinjudge.core.summary import Outcome, Stored
from clinjudge.files.columns import Columns
from clinjudge.files.decoding import read_bytes
from clinjudge.files.tables import Table, is_workbook, read_table
from clinjudge.files.workbooks import has_rows
from clinjudge.judge.options import EMBEDDED
from clinjudge.measures.rubric import needs_an_llm
from clinjudge.notes.demo import example_notes
from clinjudge.notes.options import ScoreOptions, TryOptions
from clinjudge.notes.score.command import ScoreJob
from clinjudge.results.files import RunFiles
from clinjudge.results.run import read_note_records, read_summary, read_verdicts
from clinjudge.rubrics.answers import did_you_mean, full_stop, verdict_word
from clinjudge.rubrics.reading import read_rubric_file
from clinjudge.rubrics.rubric import Criterion, Rubric, own_answer
from clinjudge.rubrics.writing import NOTES_SHEET
from clinjudge.runs.runner import default_folder

DEFAULT_ENCOUNTERS = 3
_EXPECTED = Columns(
    {
        "expected": ("expected", "label", "verdict", "answer"),
        "question": ("question", "criterion", "item"),
        "id": ("id", "encounter_id", "note_id"),
        "system": ("system", "model"),
    },
    required=("expected", "question", "id"),
)

_Expected = dict[tuple[str, str, str], str]
"""The keys are a question, a note's id and a system. A blank system stands for all."""


class TriedVerdict(VerdictRecord):
    author: str | None
    """The rubric's author expected this answer."""
    mismatch: bool | None


class TriedCriterion(Stored):
    question: str
    verdicts: list[TriedVerdict]
    discriminates: bool | None
    """This is None unless two notes have a verdict."""


class Tried(Outcome):
    rubric: str
    judge: str
    scores: list[tuple[str, str, float | None]]
    """Each note has its id, system and score here."""
    criteria: list[TriedCriterion]
    expected: int
    mismatches: int


class TryJob(ScoreJob):
    def __init__(self, options: TryOptions) -> None:
        self._rubric, path = read_rubric_file(options.rubric).rubric(), Path(options.rubric).expanduser()
        criteria, self._is_in_its_own_folder = self._rubric.criteria, options.out is None
        if options.judge == (EMBEDDED,) and all(map(needs_an_llm, criteria)):
            raise ClinjudgeError(
                "This rubric needs an LLM judge: the embedded judge answers only yes/no questions about what a note "
                "contains. Name one with --judge MODEL, such as gpt-6.1-terra, or ollama_chat/NAME on this machine."
            )
        has_notes = path.is_file() and is_workbook(path) and has_rows(read_bytes(path), options.rubric, NOTES_SHEET)
        self.is_fictional = not (options.data or has_notes)
        scoring = options.converted(
            ScoreOptions,
            data=example_notes() if self.is_fictional else options.data or path,
            only=self._rubric.name,
            limit=options.limit or (DEFAULT_ENCOUNTERS if options.data else None),
            out=options.out or default_folder(self._rubric.name, options.label, "try"),
        )
        super().__init__(scoring)
        answers = {(c.question, id, ""): answer for c in criteria for id, answer in c.expected_for.items()}
        answers |= {} if options.expected is None else _read_expected(options.expected, criteria)
        tried = {(note.id.casefold(), system) for note in self.notes for system in (note.system, "")}
        if unused := sorted({id for _, id, system in answers if (id.casefold(), system) not in tried}):
            log.warning("There are expected answers for notes that are not tried: %s.", ", ".join(unused[:10]))
        self._expected = {(question, id.casefold(), system): own for (question, id, system), own in answers.items()}

    def check_replaceable(self, now: Mapping[str, Any]) -> None:
        """Its own folder is for trying one edit of the rubric after another."""
        if not self._is_in_its_own_folder:
            super().check_replaceable(now)

    def read(self, files: RunFiles) -> Tried:
        [measure] = self.measures
        summary, records = read_summary(files), [_with_author(own, self._expected) for own in read_verdicts(files)]
        return Tried(
            **summary.model_dump(include={*Outcome.model_fields, "judge"}),
            rubric=self._rubric.name,
            scores=[(note.id, note.system, note.scores[measure.name].score) for note in read_note_records(files)],
            criteria=list(_criteria(self._rubric, records)),
            expected=sum(record.mismatch is not None for record in records),
            mismatches=sum(bool(record.mismatch) for record in records),
        )


def _with_author(record: VerdictRecord, expected: _Expected) -> TriedVerdict:
    key = record.item, record.id.casefold()
    author = expected.get((*key, record.system)) or expected.get((*key, ""))
    mismatch = None if author is None or record.verdict is None else verdict_word(record.verdict) != author
    return TriedVerdict(**dict(record), author=author, mismatch=mismatch)


def _criteria(rubric: Rubric, records: Sequence[TriedVerdict]) -> Iterator[TriedCriterion]:
    for criterion in rubric.criteria:
        own = [record for record in records if record.item == criterion.question]
        given = [record.verdict for record in own if record.verdict is not None]
        discriminates = len(set(given)) > 1 if len(given) > 1 else None
        yield TriedCriterion(question=criterion.question, verdicts=own, discriminates=discriminates)


def _read_expected(table: Table, criteria: Sequence[Criterion]) -> _Expected:
    by_name = {str(number): criterion for number, criterion in enumerate(criteria, start=1)}
    by_name |= {
        fact_key(name): criterion for criterion in criteria for name in (criterion.id, criterion.question) if name
    }
    expected, problems = {}, []
    for row in (row for row in read_table(table, _EXPECTED) if row.name("expected")):
        if (criterion := by_name.get(fact_key(row.name("question")))) is None:
            hint = did_you_mean(row.name("question"), (c.question for c in criteria))
            hint = hint or ". Copy it, or give its number."
            problems.append(f"{row.cell_place('question')}: the rubric has no such question{hint}")
            continue
        try:
            answer = own_answer(row.name("expected"), criterion.options, criterion.scale)
            expected[criterion.question, row.name("id"), row.name("system")] = answer
        except ValueError as error:
            problems.append(full_stop(f"{row.cell_place('expected')}: {error}".removesuffix(".")))
    raise_problems(problems)
    return expected
