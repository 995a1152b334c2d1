"""Runs a benchmark that has a key: multiple choice, blanks, or questions about images."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from clinjudge.core.items import Measured
from clinjudge.core.questions import Judge, Unjudged
from clinjudge.core.signature import spelled_parts
from clinjudge.core.tasks import run_blocking
from clinjudge.files.decoding import takes_encoding
from clinjudge.judge.dry_run import NoJudge
from clinjudge.judge.judging import Judging
from clinjudge.judge.selection import build_judge
from clinjudge.measures.text_metrics import NO_METRICS
from clinjudge.models.batch.rounds import in_rounds
from clinjudge.models.calls import Calls
from clinjudge.models.forecast import RESTS_ON_STAND_INS, Estimate
from clinjudge.notes.reading import Note
from clinjudge.notes.score.command import judge_plan, write_results
from clinjudge.qa.benchmark.figures import doubts, item_lines, with_choice_figures
from clinjudge.qa.benchmark.inputs import GRADE, Benchmark, prepare_benchmark
from clinjudge.qa.benchmark.marking import Attempt, Marker, choice_of
from clinjudge.qa.benchmark.options import MCQ
from clinjudge.qa.questions.gathering import lacks_an_image
from clinjudge.qa.questions.key_check import most_chosen, shift_warnings
from clinjudge.qa.questions.problems import LETTERS, Problem
from clinjudge.qa.questions.shuffling import shuffled
from clinjudge.qa.systems.lineup import build_responder, options_under_test
from clinjudge.qa.systems.responders import LOGITS, Advance, Responder, Response, StoredResponder
from clinjudge.report.progress import progress_bar
from clinjudge.results.files import ITEMS_FILE, RunFiles
from clinjudge.results.run import Run
from clinjudge.runs.folder import open_run_folder
from clinjudge.runs.pipeline import JudgeNote, judge_notes
from clinjudge.runs.plan import Plan
from clinjudge.runs.scoring import Data
from clinjudge.runs.session import open_dry_session, open_session

T = TypeVar("T")
_NO_IMAGE = Unjudged("its image is not found")
_STAND_IN = "This sentence stands in for an explanation that is yet to be written. " * 6


@takes_encoding
def benchmark(task: str, data: Data, **options: Any) -> Run:
    """Run `clinjudge qa mcq`, `qa blank` or `qa vqa`. `task` names which, and `options` are the command's flags."""
    return run_benchmark(prepare_benchmark(task, data, **options), Run)


@in_rounds
def run_benchmark(prepared: Benchmark, read: Callable[[RunFiles], T]) -> T:
    job = prepared.job
    with (
        open_run_folder(job.folder, overwrite=job.overwrite) as folder,
        open_session(job.options, job.folder) as session,
    ):
        calls = session.calls
        judging, responders = (
            Judging(calls, session.imports, job.options, _judge(prepared, calls)),
            _responders(prepared, calls),
        )
        setup = _setup(prepared, responders)
        if job.is_guarded:
            folder.check_replaceable(judging.judge.identity(), job.plan.rubric_hashes(), "answers", setup)
        asked = sum(not lacks_an_image(p) for own in prepared.problems.values() for p in own) * (
            1 + prepared.own.shuffles
        )
        with progress_bar("Answering", asked, shown=job.progress and bool(prepared.lineup)) as advance:
            attempts = run_blocking(_attempts(prepared, responders, advance))
        signed = spelled_parts(
            {**setup, "answered by": sorted(calls.revisions), "shuffles": prepared.own.shuffles or None}
        )
        calls.revisions.clear()  # what follows is the judge's
        for doubt in (*doubts(attempts), *_doubts_about_keys(prepared, attempts)):
            calls.warn(doubt)
        plan, mark = _to_mark(job.plan, attempts, calls)
        run = judge_plan(replace(job, plan=plan), folder, judging, mark)
        systems = with_choice_figures(run.summary.systems, attempts) if prepared.task == MCQ else run.summary.systems
        added = {
            "kind": "answers",
            "setup": setup,
            "systems": systems,
            "signature": f"{run.summary.signature}|{signed}",
        }
        run = replace(run, summary=run.summary.model_copy(update=added))
        write_results(job, folder, run, {ITEMS_FILE: item_lines(run, attempts)})
        return read(RunFiles(job.folder))


def rehearse_benchmark(prepared: Benchmark, *, show_prompts: bool) -> Estimate:
    job = prepared.job
    with open_dry_session(job.options, job.folder, show_prompts=show_prompts) as session:
        attempts = run_blocking(_attempts(prepared, _responders(prepared, session.calls), lambda: None))
        if prepared.is_judged:
            graded = replace(job.plan, measures=[GRADE], metrics=NO_METRICS)
            plan, mark = _to_mark(graded, list(map(_as_if_right, attempts)), session.calls)

            async def rehearsed(note: Note, judge: Judge) -> dict[str, Measured]:
                RESTS_ON_STAND_INS.set(_STAND_IN in note.text)
                return await mark(note, judge)

            run_blocking(judge_notes(plan, _judge(prepared, session.calls), lambda *_: None, rehearsed))
    return session.estimate(len(attempts), "answer")


def _doubts_about_keys(prepared: Benchmark, attempts: Sequence[Attempt]) -> list[str]:
    """The answers are evidence too, where nothing in the file showed a shift."""
    if prepared.task != MCQ or prepared.suspect_key:
        return []
    chosen = most_chosen((attempt.problem, attempt.choice.option) for attempt in attempts)
    scored = [attempt.problem for attempt in attempts]
    return shift_warnings(prepared.questions, scored, lambda problem: chosen.get(problem.id))


def _as_if_right(attempt: Attempt) -> Attempt:
    """Only a right answer's explanation goes to the judge, so this is the most that it could be asked."""
    if isinstance(attempt.responded, Response) or attempt.method == LOGITS:
        return attempt
    guess = Response(f"Answer: {LETTERS[attempt.problem.key]}\n{_STAND_IN}{attempt.system}")
    return replace(attempt, responded=guess, choice=choice_of(attempt.problem, guess))


def _judge(prepared: Benchmark, calls: Calls) -> Judge:
    return build_judge(prepared.job.options, calls) if prepared.is_judged else NoJudge()


def _responders(prepared: Benchmark, calls: Calls) -> dict[str, Responder]:
    own = prepared.own
    options = options_under_test(prepared.job.options, own.model_api_base, judged=prepared.is_judged)
    return {
        system: build_responder(
            prepared.task,
            chosen,
            own,
            options,
            prepared.prompter,
            calls,
            explain=prepared.explain,
            has_company=prepared.is_judged,
        )
        for system, chosen in prepared.lineup.items()
    } or dict.fromkeys(prepared.problems, StoredResponder())


def _setup(prepared: Benchmark, responders: Mapping[str, Responder]) -> dict[str, Any]:
    systems = {system: {"method": own.method, **own.identity} for system, own in responders.items()}
    return {"task": prepared.task, "systems": systems, **(prepared.prompter.identity if prepared.lineup else {})}


async def _attempts(prepared: Benchmark, responders: dict[str, Responder], advance: Advance) -> list[Attempt]:
    attempts = []
    for system, problems in prepared.problems.items():
        responder = responders.pop(system)  # so that a local model's memory is freed for the next
        orders = [
            [p, *(shuffled(p, (prepared.job.seed, n))[0] for n in range(prepared.own.shuffles))] for p in problems
        ]

        def is_asked(problem: Problem) -> bool:
            return not (prepared.lineup and lacks_an_image(problem))

        try:
            found = iter(await responder.respond([p for own in orders for p in own if is_asked(p)], advance))
        finally:
            await responder.close()
        for own in orders:
            (problem, responded), *others = ((p, next(found) if is_asked(p) else _NO_IMAGE) for p in own)
            attempts.append(
                Attempt(problem, system, responder.method, responded, others, choice_of(problem, responded))
            )
    return attempts


def _to_mark(plan: Plan, attempts: Sequence[Attempt], calls: Calls) -> tuple[Plan, JudgeNote]:
    marker = Marker(plan.measures, plan.metrics, plan.rubrics.get(GRADE), calls.store)
    by_key = {(attempt.problem.id, attempt.system): attempt for attempt in attempts}

    async def mark(note: Note, judge: Judge) -> dict[str, Measured]:
        return await marker.mark(by_key[note.id, note.system], judge)

    return replace(plan, notes=[attempt.note for attempt in attempts]), mark
