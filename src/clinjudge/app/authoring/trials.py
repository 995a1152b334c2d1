"""A rubric is tried on a few notes here, and a judge is tested. Neither leaves anything on disk."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from clinjudge.app.judges import Judges
from clinjudge.app.messages import reworded
from clinjudge.app.tasks import Work
from clinjudge.core.errors import ClinjudgeError
from clinjudge.measures.cases import Note
from clinjudge.measures.rubric import RubricMeasure
from clinjudge.notes.options import TryOptions
from clinjudge.notes.try_rubric.command import DEFAULT_ENCOUNTERS, Tried, TriedVerdict, TryJob
from clinjudge.report.page.view import EncounterView, sources_of, view_items
from clinjudge.results.files import RunFiles
from clinjudge.results.run import read_note_records
from clinjudge.rubrics.answers import verdict_word
from clinjudge.rubrics.rubric import Criterion, Rubric
from clinjudge.rubrics.writing import write_rubric
from clinjudge.runs.runner import run_job

Notes = Sequence[Mapping[str, str]]

_TEST_NOTE = {"id": "test", "note": "The patient has had a cough for three days."}
_TEST = {"Does the note mention a cough?": "yes", "Does the note mention a rash?": "no"}


@dataclass(frozen=True)
class TriedNote:
    title: str
    score: float | None
    verdicts: list[TriedVerdict]
    view: str


@dataclass(frozen=True)
class Trial:
    judge: str
    rubric: Rubric
    notes: list[TriedNote]
    undiscriminating: list[int]
    """Every note got the same answer on the questions with these numbers."""


def try_rubric(judges: Judges, name: str, rubric: Rubric, notes: Notes, work: Work) -> Trial:
    tried, files = _run(judges, name, rubric, notes, work)
    measures, shown = {own.measure: RubricMeasure(own.measure) for own in tried.criteria[0].verdicts}, []
    has_systems = len({system for _, system, _ in tried.scores}) > 1
    for at, (note, (id, system, score)) in enumerate(zip(read_note_records(files), tried.scores, strict=True)):
        verdicts, view = [criterion.verdicts[at] for criterion in tried.criteria], EncounterView()
        view.add(sources_of(note, with_reference=True), view_items(note, verdicts, measures))
        shown.append(TriedNote(f"{id}, by {system}" if has_systems else id, score, verdicts, view.as_json()))
    same = [number for number, own in enumerate(tried.criteria, start=1) if own.discriminates is False]
    return Trial(name, rubric, shown, same)


def try_judge(judges: Judges, name: str, work: Work) -> float:
    """Ask the judge about a fictional note, and return the seconds that it took."""
    start, criteria = time.monotonic(), tuple(Criterion(question=question) for question in _TEST)
    tried, _ = _run(judges, name, Rubric(name="test", criteria=criteria), [_TEST_NOTE], work)
    verdicts = [criterion.verdicts[0] for criterion in tried.criteria]
    if failed := next(filter(None, (verdict.error for verdict in verdicts)), None):
        raise ClinjudgeError(f"The judge gave no answer: {failed}.")
    if [verdict.verdict for verdict in verdicts] != list(_TEST.values()):
        raise ClinjudgeError("The judge replied, but got a simple question wrong. Choose another.")
    return time.monotonic() - start


def first_encounters(notes: Sequence[Note], most: int | None) -> Notes:
    kept = list(dict.fromkeys(note.id for note in notes))[: most or DEFAULT_ENCOUNTERS]
    texts = ("id", "system", "transcript", "reference", "context")
    return [{"note": note.text, **{name: getattr(note, name) for name in texts}} for note in notes if note.id in kept]


def without_own_answers(rubric: Rubric) -> Rubric:
    """The author's answers are for the author's notes, whose ids another note may share."""
    criteria = tuple(criterion.model_copy(update={"expected_for": {}}) for criterion in rubric.criteria)
    return rubric.model_copy(update={"criteria": criteria})


def answer_in_words(verdict: TriedVerdict) -> str:
    if verdict.verdict is None:
        return (
            "Skipped: this needs a larger judge" if verdict.skipped else f"No answer: {reworded(verdict.error or '')}"
        )
    return verdict_word(verdict.verdict).capitalize() + {True: " (passes)", False: " (fails)", None: ""}[verdict.passed]


def _run(judges: Judges, name: str, rubric: Rubric, notes: Notes, work: Work) -> tuple[Tried, RunFiles]:
    write_rubric(rubric, path := work.folder / "rubric.json", inputs=[], overwrite=False)
    given = {"rubric": path, "data": notes, "limit": len(notes), "out": work.folder / "run", "progress": False}
    job = TryJob(judges.options_for(name, TryOptions, **given))
    if (tried := run_job(job, job.read, work.watch)).stopped:
        raise ClinjudgeError(f"The judge stopped: {tried.stopped}")
    return tried, RunFiles(job.folder)
