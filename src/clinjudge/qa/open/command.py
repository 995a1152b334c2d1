"""Scores answers to open questions by physicians' rules."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.hashing import digest
from clinjudge.core.items import Measured
from clinjudge.core.options import check_limit, one_or_more
from clinjudge.core.questions import Judge, Unjudged
from clinjudge.core.tasks import run_blocking
from clinjudge.files.decoding import takes_encoding
from clinjudge.files.tables import PathLike
from clinjudge.judge.judging import open_judging
from clinjudge.judge.llm.asking import with_context
from clinjudge.judge.options import EMBEDDED
from clinjudge.judge.selection import build_judge
from clinjudge.measures.open_answers import grade, measures_of
from clinjudge.models.batch.rounds import in_rounds
from clinjudge.models.calls import Calls
from clinjudge.models.client import Client
from clinjudge.models.forecast import RESTS_ON_STAND_INS, Estimate
from clinjudge.notes.reading import Note
from clinjudge.notes.score.command import judge_plan, write_results
from clinjudge.qa.open.insights import answer_insights, item_lines
from clinjudge.qa.open.reading import CATEGORY, Case, answered_by, read_cases
from clinjudge.qa.open.rules import may_hold_more
from clinjudge.qa.systems.lineup import local_batch_size, options_under_test
from clinjudge.report.progress import progress_bar
from clinjudge.results.files import ITEMS_FILE, RunFiles
from clinjudge.results.run import Run
from clinjudge.runs.folder import open_run_folder
from clinjudge.runs.pipeline import JudgeNote, judge_notes
from clinjudge.runs.plan import Plan
from clinjudge.runs.scoring import Data, Job, job_for, tables_of
from clinjudge.runs.session import open_dry_session
from clinjudge.runs.writers import LocalWriting, Written, ask_for_text, write_with, writer_clients
from clinjudge.text.phrases import counted

T = TypeVar("T")
_STAND_IN_ANSWER = "This sentence stands in for an answer that is yet to be written. " * 30


@dataclass(frozen=True)
class OpenJob:
    job: Job
    cases: Sequence[Case]
    models: Sequence[str]
    model_api_base: str | None
    local: LocalWriting


@takes_encoding
def score_answers(data: Data, *, judge: str | Sequence[str], **options: Any) -> Run:
    """Score answers to open questions, as `clinjudge qa open` does. `options` are the command's other flags."""
    return run_open(prepare_open(data, judge=judge, **options), Run)


def prepare_open(
    data: Data,
    *,
    model: str | Sequence[str] | None = None,
    model_api_base: str | None = None,
    trust_remote_code: bool = False,
    columns: Mapping[str, str] | None = None,
    limit: int | None = None,
    by: str | Sequence[str] = (),
    out: PathLike | None = None,
    **options: Any,
) -> OpenJob:
    if EMBEDDED in one_or_more(options.get("judge") or EMBEDDED):
        raise ClinjudgeError(
            "'qa open' needs an LLM judge: the embedded judge cannot weigh an answer. Name one with --judge MODEL, "
            "such as gpt-4o, claude-sonnet-4-6, or ollama_chat/NAME for a model on this machine."
        )
    if options.get("second_opinion"):
        raise ClinjudgeError("--second-opinion checks a note's facts, and cannot weigh an answer. Leave it out.")
    if (model_api_base or trust_remote_code) and not model:
        idle = "--model-api-base" if model_api_base else "--trust-remote-code"
        raise ClinjudgeError(f"{idle} needs a model to answer. Name one with --model M.")
    check_limit(limit)
    tables, models = tables_of(data), list(one_or_more(model or ()))
    cases = read_cases(tables, columns or {}, limit)
    if models:
        cases = [answered_by(case, name, "") for name in models for case in _one_for_each_question(cases)]
    elif lacking := next((c for c in cases if not c.answered), None if any(c.note.text for c in cases) else cases[0]):
        raise ClinjudgeError(
            f"{lacking.note.place}: there is no 'response' column, or it is blank. Add it, name yours with "
            "--column response=NAME, or have a model answer with --model M."
        )
    by = [*([CATEGORY] if any(CATEGORY in case.note.columns for case in cases) else []), *one_or_more(by)]
    warnings = [*_doubts_about_rules(cases), *([] if models else _warnings(cases))]
    job = job_for(_plan(cases), tables, warnings, purpose="+".join(models), by=by, out=out, **options)
    local = LocalWriting.read({"batch_size": local_batch_size(job.options), "trust_remote_code": trust_remote_code})
    return OpenJob(job, cases, models, model_api_base, local)


@in_rounds
def run_open(prepared: OpenJob, read: Callable[[RunFiles], T]) -> T:
    job = prepared.job
    with (
        open_run_folder(job.folder, overwrite=job.overwrite) as folder,
        open_judging(job.options, job.folder) as judging,
    ):
        clients = _clients(prepared, judging.calls)
        setup = {"systems": {client.name: client.model.identity for client in clients}} if clients else {}
        if job.is_guarded:
            folder.check_replaceable(judging.judge.identity(), job.plan.rubric_hashes(), "answers", setup)
        with progress_bar("Answering", len(prepared.cases), shown=job.progress and bool(prepared.models)) as advance:
            answers = _answers(prepared, clients, advance)
        judging.calls.revisions.clear()  # the signature names the judge's
        plan, judge_one = _to_judge(prepared.cases, answers)
        run = judge_plan(replace(job, plan=plan), folder, judging, judge_one)
        insights = answer_insights(run, job.seed, with_text=job.outputs.with_text)
        added = {"kind": "answers", "answers": insights, **({"setup": setup} if setup else {})}
        run = replace(run, summary=run.summary.model_copy(update=added))
        write_results(job, folder, run, {ITEMS_FILE: item_lines(run)})
        return read(RunFiles(job.folder))


def rehearse_open(prepared: OpenJob, *, show_prompts: bool) -> Estimate:
    job = prepared.job
    with open_dry_session(job.options, job.folder, show_prompts=show_prompts) as session:
        answers = _answers(prepared, _clients(prepared, session.calls), lambda: None)
        # Numbered, or two models' stand-ins would share one request.
        guessed = [f"{_STAND_IN_ANSWER}{n}" if isinstance(a, Unjudged) else a for n, a in enumerate(answers)]
        plan, judge_one = _to_judge(prepared.cases, guessed)

        async def rehearsed(note: Note, judge: Judge) -> dict[str, Measured]:
            RESTS_ON_STAND_INS.set(note.text.startswith(_STAND_IN_ANSWER))
            return await judge_one(note, judge)

        run_blocking(judge_notes(plan, build_judge(job.options, session.calls), lambda *_: None, rehearsed))
    return session.estimate(len(plan.notes), "answer")


def _one_for_each_question(cases: Sequence[Case]) -> list[Case]:
    first: dict[str, Case] = {}
    for case in cases:
        if first.setdefault(case.note.id, case).turns != case.turns:
            raise ClinjudgeError(f"{case.note.place}: an earlier row has this id, and another question. Change one id.")
    return list(first.values())


def _doubts_about_rules(cases: Sequence[Case]) -> Iterator[str]:
    scored = [case for case in cases if not case.by_points]
    if merged := next((c for c in scored if may_hold_more([rule.question for rule in c.rules])), None):
        yield f"{merged.note.place}: a rule may hold the next one too. If so, start each rule on a line of its own."


def _warnings(cases: Sequence[Case]) -> list[str]:
    empty = sum(not case.note.text for case in cases)
    return [f"{counted(empty, 'response')} of {len(cases):,} had no text, and earned nothing."] if empty else []


def _plan(cases: Sequence[Case]) -> Plan:
    rules = {(case.note.id, *((rule.question, rule.points) for rule in case.rules)) for case in cases}
    return Plan([case.note for case in cases], measures_of(cases[0]), {}, rules=digest(sorted(rules)))


def _clients(prepared: OpenJob, calls: Calls) -> list[Client]:
    options = options_under_test(prepared.job.options, prepared.model_api_base, judged=True)
    return writer_clients(prepared.models, options, prepared.local, calls, shares_api_base=not prepared.model_api_base)


def _answers(prepared: OpenJob, clients: Sequence[Client], advance: Callable[[], None]) -> list[Written]:
    if not clients:
        return [case.note.text for case in prepared.cases]

    async def answer(client: Client, case: Case) -> Written:
        return await ask_for_text(client, case.turns[-1][1], case.turns[:-1])

    questions = prepared.cases[: len(prepared.cases) // len(clients)]
    tasks = [(client, partial(answer, client)) for client in clients]
    return [written for own in run_blocking(write_with(tasks, questions, advance)) for written in own]


def _to_judge(cases: Sequence[Case], answers: Sequence[Written]) -> tuple[Plan, JudgeNote]:
    answered = [
        answered_by(c, c.note.system, a if isinstance(a, str) else "") for c, a in zip(cases, answers, strict=True)
    ]
    by_key = {(case.note.id, case.note.system): (case, answer) for case, answer in zip(answered, answers, strict=True)}

    async def judge_one(note: Note, judge: Judge) -> dict[str, Measured]:
        case, answer = by_key[note.id, note.system]
        if isinstance(answer, Unjudged):
            return dict.fromkeys(measures_of(case), with_context(answer, "there is no answer"))
        return await grade(case, judge)

    return _plan(answered), judge_one
