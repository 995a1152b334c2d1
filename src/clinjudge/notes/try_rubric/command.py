"""Tries a rubric on a few notes, so that its author sees how it is judged."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from clinjudge.core.errors import ClinjudgeError, raise_problems
from clinjudge.core.messages import log
from clinjudge.core.records import VerdictRecord
from clinjudge.core.summary import FORMAT
from clinjudge.files.columns import Columns
from clinjudge.files.decoding import read_bytes
from clinjudge.files.tables import Table, is_workbook, read_table
from clinjudge.files.workbooks import has_rows
from clinjudge.judge.options import EMBEDDED, JudgeOptions
from clinjudge.measures.facts import fact_key
from clinjudge.measures.rubric import needs_an_llm
from clinjudge.notes.demo import example_notes
from clinjudge.notes.try_rubric.results import Tried, TriedCriterion
from clinjudge.results.files import RunFiles
from clinjudge.results.run import read_note_records, read_summary, read_verdicts
from clinjudge.rubrics.answers import did_you_mean, verdict_word
from clinjudge.rubrics.reading import read_rubric_file
from clinjudge.rubrics.rubric import Criterion, Rubric, own_answer
from clinjudge.rubrics.writing import NOTES_SHEET
from clinjudge.runs.scoring import Job, default_folder, prepare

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
"""By question, note id and system. A blank system stands for all."""


@dataclass(frozen=True)
class Trial:
    job: Job
    rubric: Rubric
    expected: _Expected
    fictional: bool
    """The notes are the built-in examples."""


def prepare_trial(
    source: str,
    data: Sequence[Table],
    expected: "Table | None",
    *,
    columns: Mapping[str, str],
    limit: int | None,
    out: Path | None,
    overwrite: bool,
    progress: bool = True,
    **judge_options: Any,
) -> Trial:
    rubric, options, path = (
        read_rubric_file(source).rubric(),
        JudgeOptions.read(judge_options),
        Path(source).expanduser(),
    )
    if options.judge == (EMBEDDED,) and all(map(needs_an_llm, rubric.criteria)):
        raise ClinjudgeError(
            "This rubric needs an LLM judge: the embedded judge answers only yes/no questions about what a note "
            "contains. Name one with --judge MODEL, such as gpt-4o, or ollama_chat/NAME for a model on this machine."
        )
    own = not data and path.is_file() and is_workbook(path) and has_rows(read_bytes(path), source, NOTES_SHEET)
    job = prepare(
        list(data) or ([path] if own else example_notes()),
        rubric=source,
        only=[rubric.name],
        columns=columns,
        limit=DEFAULT_ENCOUNTERS if data and limit is None else limit,
        out=out or default_folder(rubric.name, options.label, "try"),
        overwrite=overwrite,
        progress=progress,
        **judge_options,
    )
    # Its own folder is for trying one edit of the rubric after another.
    job = replace(job, is_guarded=job.is_guarded and out is not None)
    answers = {(c.question, id, ""): answer for c in rubric.criteria for id, answer in c.expected_for.items()}
    answers |= {} if expected is None else _read_expected(expected, rubric.criteria)
    tried = {(note.id.casefold(), system) for note in job.plan.notes for system in (note.system, "")}
    if unused := sorted({id for _, id, system in answers if (id.casefold(), system) not in tried}):
        log.warning("There are expected answers for notes that are not tried: %s.", ", ".join(unused[:10]))
    return Trial(
        job, rubric, {(q, id.casefold(), s): answer for (q, id, s), answer in answers.items()}, not (data or own)
    )


def read_trial(trial: Trial, files: RunFiles) -> Tried:
    [measure] = trial.job.plan.measures
    summary, records = read_summary(files), [_with_author(record, trial.expected) for record in read_verdicts(files)]
    marks = [record.model_extra or {} for record in records]
    return Tried(
        format=FORMAT,
        rubric=trial.rubric.name,
        **summary.model_dump(include={"judge", "status", "stopped", "gaps"}),
        scores=[(note.id, note.system, note.scores[measure].score) for note in read_note_records(files)],
        criteria=list(_criteria(trial.rubric, records)),
        expected=sum(mark["mismatch"] is not None for mark in marks),
        mismatches=sum(bool(mark["mismatch"]) for mark in marks),
    )


def _with_author(record: VerdictRecord, expected: _Expected) -> VerdictRecord:
    key = record.item, record.id.casefold()
    author = expected.get((*key, record.system)) or expected.get((*key, ""))
    mismatch = None if author is None or record.verdict is None else verdict_word(record.verdict) != author
    return record.model_copy(update={"author": author, "mismatch": mismatch})


def _criteria(rubric: Rubric, records: Sequence[VerdictRecord]) -> Iterator[TriedCriterion]:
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
            hint = (
                did_you_mean(row.name("question"), (c.question for c in criteria)) or ". Copy it, or give its number."
            )
            problems.append(f"{row.cell_place('question')}: the rubric has no such question{hint}")
            continue
        try:
            answer = own_answer(row.name("expected"), criterion.options, criterion.scale)
            expected[criterion.question, row.name("id"), row.name("system")] = answer
        except ValueError as error:
            problems.append(
                f"{row.cell_place('expected')}: {error}".removesuffix(".") + "." * (not str(error).endswith("?"))
            )
    raise_problems(problems)
    return expected
