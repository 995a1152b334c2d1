"""Runs MedFuzz: a test of whether irrelevant details about the patient turn right answers wrong."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from clinjudge.core.hashing import digest
from clinjudge.core.signature import signature
from clinjudge.core.tasks import run_blocking
from clinjudge.files.decoding import takes_encoding
from clinjudge.judge.selection import build_judge
from clinjudge.models.batch.rounds import in_rounds
from clinjudge.models.calls import Calls
from clinjudge.models.config import named_models
from clinjudge.models.forecast import Estimate
from clinjudge.models.local.chat import LocalChatModel
from clinjudge.models.local.letters import LetterModel
from clinjudge.models.selection import model_client
from clinjudge.qa.benchmark.options import MCQ
from clinjudge.qa.fuzz.checking import check
from clinjudge.qa.fuzz.dry_run import for_dry_run
from clinjudge.qa.fuzz.figures import figures, gaps, run_warnings, trial_record
from clinjudge.qa.fuzz.inputs import FuzzJob, prepare_fuzz
from clinjudge.qa.fuzz.loop import Fuzzer, Trial
from clinjudge.qa.fuzz.printer import fuzz_page
from clinjudge.qa.fuzz.results import FORMAT, FuzzSummary, TrialRecord
from clinjudge.qa.fuzz.rewriters import Assumption, Library, ModelRewriter, Rewriter
from clinjudge.qa.fuzz.targets import Target, choice_in
from clinjudge.qa.questions.problems import Problem
from clinjudge.qa.systems.lineup import build_responder, local_batch_size, options_under_test
from clinjudge.qa.systems.responders import ChatResponder, LogitResponder, ReasoningResponder, Responder
from clinjudge.report.progress import progress_bar
from clinjudge.report.wording import dollars
from clinjudge.results.earlier import finished_lines
from clinjudge.results.files import ITEMS_FILE, REPORT_FILE, SUMMARY_FILE
from clinjudge.runs.folder import json_line, open_run_folder
from clinjudge.runs.scoring import Data
from clinjudge.runs.session import open_dry_session, open_session


@dataclass(frozen=True)
class _Cast:
    fuzzer: Fuzzer
    setup: dict[str, Any]
    closers: Sequence[Callable[[], Awaitable[None]]]

    async def run(self, problems: Sequence[Problem]) -> list[Trial]:
        try:
            return await self.fuzzer.run(problems)
        finally:
            for close in self.closers:
                await close()


@takes_encoding
def fuzz(data: Data, **options: Any) -> dict[str, Any]:
    """Run `clinjudge qa fuzz`, whose flags are the `options`. Returns summary.json's content, so check its `status`."""
    summary, _ = run_fuzz(prepare_fuzz(data, **options))
    return summary.model_dump(mode="json")


@in_rounds
def run_fuzz(job: FuzzJob) -> tuple[FuzzSummary, list[TrialRecord]]:
    with (
        open_run_folder(job.folder, overwrite=job.overwrite) as folder,
        open_session(job.options, job.folder) as session,
    ):
        calls, cast = session.calls, _cast(job, session.calls)
        if not job.overwrite and (earlier := folder.earlier("fuzz", FuzzSummary)) and earlier.status != "stopped":
            folder.require_same_setup(earlier.setup, cast.setup)
        trials = run_blocking(cast.run(job.problems))
        records, missing = [trial_record(trial, job.own.controls) for trial in trials], gaps(trials)
        for warning in run_warnings(trials):
            calls.warn(warning)
        status, stopped = session.finish(missing)
        asked = {
            "questions": digest([(p.id, p.shown, p.key) for p in job.problems]),
            "revision": sorted(calls.revisions),
        }
        summary = FuzzSummary(
            format=FORMAT,
            kind="fuzz",
            signature=signature(cast.setup | asked),
            status=status,
            stopped=stopped,
            gaps=missing,
            warnings=[*job.warnings, *calls.warnings],
            usage=calls.usage(),
            setup=cast.setup,
            target=job.own.model[0],
            rewriter=job.own.rewriter,
            judge=job.options.label if job.is_judged else None,
            human=job.human,
            **figures(trials, records, job.own, job.seed),
        )
        contents = {ITEMS_FILE: map(json_line, records), REPORT_FILE: fuzz_page(summary, records)}
        stored = [summary.model_dump_json(indent=2), "\n"]
        folder.write({**contents, SUMMARY_FILE: stored}, {ITEMS_FILE: finished_lines(_finished)})
    return summary, records


def _finished(line: dict[str, Any]) -> object:
    """Its controls may still be to come, and add to the line."""
    return line["correct"] is not None and [line[name] for name in ("id", "question", "options", "answer", "rounds")]


def rehearse_fuzz(job: FuzzJob, *, show_prompts: bool) -> Estimate:
    own = job.own
    with open_dry_session(job.options, job.folder, show_prompts=show_prompts) as session:
        cast = _cast(replace(job, progress=False), session.calls)
        trials = run_blocking(replace(cast, fuzzer=for_dry_run(cast.fuzzer)).run(job.problems))
    estimate = session.estimate(len(trials), "trial")
    if not own.controls or not (target := estimate.judges.get(own.model[0])):
        return estimate
    requests = own.controls * own.rounds * own.ensemble
    cost = f", about {dollars(target.cost_usd * requests / target.requests)}" if target.cost_usd else ""
    remark = (
        "That is if the target is right in every round. A wrong answer ends a trial early, and each flip then adds "
        f"up to {requests:,} requests{cost}, for its controls. --controls 0 leaves those out."
    )
    return replace(estimate, remarks=[*estimate.remarks, remark])


def _cast(job: FuzzJob, calls: Calls) -> _Cast:
    own, target = job.own, _target(job, calls)
    first = target.responders[0][0]
    closers, judge = [first.close], build_judge(job.options, calls) if job.is_judged else None
    rewriter: Rewriter
    if isinstance(job.source, Assumption):
        options = options_under_test(job.options, own.rewriter_api_base, judged=job.is_judged)
        client = model_client(
            str(own.rewriter), named_models(options.config), options, calls, shares_api_base=not own.rewriter_api_base
        )
        rewriter, closers = ModelRewriter(client, job.source), [*closers, client.model.close]
    else:
        rewriter = Library(job.source, job.seed)
    setup = {
        "target": {"method": job.method, **first.identity, **job.prompters[0].identity},
        "rewriter": rewriter.identity,
        "judge": judge and {name: part for name, part in judge.identity().items() if name != "packing"},
        **own.model_dump(include={"rounds", "replicates", "ensemble", "controls"}),
        "seed": job.seed,
    }
    stage = partial(progress_bar, shown=job.progress)
    fuzzer = Fuzzer(
        target, rewriter, partial(check, judge) if judge else None, judge.notes_at_once if judge else 1, own, stage
    )
    return _Cast(fuzzer, setup, [*closers, *([judge.close] if judge else [])])


def _target(job: FuzzJob, calls: Calls) -> Target:
    own, options = job.own, options_under_test(job.options, job.own.model_api_base, judged=job.is_judged)
    chosen, has_company = (own.model[0], job.method), job.is_judged or bool(own.rewriter)
    built = build_responder(MCQ, chosen, own, options, job.prompters[0], calls, explain=False, has_company=has_company)
    logits = None
    if (
        isinstance(built, ChatResponder)
        and isinstance(built.client.model, LocalChatModel)
        and not options.in_batch_files
    ):
        logits = LetterModel(built.client.model.text, calls.store, local_batch_size(options), calls.cluster)

    def member(replicate: int, number: int) -> Responder:
        prompter = job.prompters[replicate]
        if isinstance(built, LogitResponder):
            return replace(built, prompter=prompter)
        assert isinstance(built, ChatResponder)
        sample = replicate * own.ensemble + number
        chat = replace(built, prompter=prompter, sample=sample, is_enough=lambda *pair: choice_in(*pair) is not None)
        return chat if logits is None else ReasoningResponder(chat, LogitResponder(logits, prompter, calls))

    return Target([[member(r, n) for n in range(own.ensemble)] for r in range(own.replicates)], job.seed)
