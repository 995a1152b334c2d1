"""MedFuzz tests whether irrelevant details about the patient turn right answers wrong."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, cast

from clinjudge.core.case import Notice
from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.hashing import digest
from clinjudge.core.options import keywords
from clinjudge.core.signature import signature
from clinjudge.core.summary import as_dict, json_line
from clinjudge.core.tasks import run_blocking
from clinjudge.files.tables import joined_names
from clinjudge.judge.embedded.language import seems_english
from clinjudge.judge.selection import build_judge, require_an_llm
from clinjudge.models.calls import Calls
from clinjudge.models.config import named_models
from clinjudge.models.forecast import Forecast
from clinjudge.models.local.chat import LocalChatModel
from clinjudge.models.local.letters import LetterModel
from clinjudge.models.selection import model_client
from clinjudge.prompts.loader import FUZZ
from clinjudge.qa.fuzz.additions import check
from clinjudge.qa.fuzz.details import read_details
from clinjudge.qa.fuzz.dry_run import for_dry_run
from clinjudge.qa.fuzz.figures import figures, gaps, run_warnings, trial_record
from clinjudge.qa.fuzz.loop import Fuzzer, Trial
from clinjudge.qa.fuzz.options import FuzzOptions
from clinjudge.qa.fuzz.printer import fuzz_page
from clinjudge.qa.fuzz.results import FuzzDict, FuzzSummary, TrialRecord
from clinjudge.qa.fuzz.rewriters import Assumption, Library, ModelRewriter, Rewriter
from clinjudge.qa.fuzz.targets import Target, choice_in, worked_answer
from clinjudge.qa.options import MCQ
from clinjudge.qa.questions.gathering import distinct, read_questions, worked_examples
from clinjudge.qa.questions.key_check import shift_warnings
from clinjudge.qa.systems.prompting import BuiltinPrompt, Prompter, builtin_prompt
from clinjudge.qa.systems.responders import LOGITS, ChatResponder, LogitResponder, ReasoningResponder, Responder
from clinjudge.qa.systems.selection import build_responder, choose_systems
from clinjudge.report.wording import dollars
from clinjudge.results.earlier import finished_lines
from clinjudge.results.files import ITEMS_FILE, REPORT_FILE
from clinjudge.runs.runner import Job, Session, default_folder, run_job
from clinjudge.runs.writers import require_writers

USMLE_TAKERS = 0.766
_OF_THE_USMLE = re.compile(r"(?i)usmle|^step ?[123]")
_FEWEST_CONTROLS = 19
_REASONING_PROMPT = BuiltinPrompt(FUZZ, "target.j2", worked_answer)


@keywords(FuzzOptions)
def fuzz(options: FuzzOptions) -> FuzzDict:
    """Run `clinjudge qa fuzz`, whose flags are the keywords. It returns summary.json's content: see `status`."""
    return cast("FuzzDict", run_job(FuzzJob(options), lambda result: as_dict(result[0])))


class FuzzJob(Job[tuple[FuzzSummary, list[TrialRecord]]]):
    kind, record, unit = "fuzz", FuzzSummary, "trial"

    def __init__(self, options: FuzzOptions) -> None:
        _check_usage(options)
        [self._system] = choose_systems(MCQ, options, explain=False).values()
        read = partial(read_questions, MCQ, columns=options.columns, key_base=options.key_base)
        self.options, questions = options, read(options.data)
        chosen, examples = distinct(questions)[: options.limit], worked_examples(options, read, options.data, questions)
        builtin = builtin_prompt(MCQ) if self._system.method == LOGITS else _REASONING_PROMPT
        seeds = range(options.seed, options.seed + options.replicates)
        self._prompters = [Prompter(builtin, options.prompt, examples, options.shots, seed) for seed in seeds]
        # The details belong in the vignette, wherever the table keeps that.
        self._problems = [
            replace(p, question="\n".join(filter(None, (p.context, p.question))), context="") for p in chosen
        ]
        self._prompters[0].check(self._problems[0])
        self._source = Assumption(options.assumption) if options.rewriter else read_details(options.details)
        if isinstance(self._source, Assumption):
            self._source.render(self._problems[0])
        warnings = shift_warnings(questions, chosen)
        if not (options.rewriter or options.details or seems_english(" ".join(p.question for p in chosen[:50]))):
            warnings.append(
                "The library's details are in English, and the questions are not. Give --details or --rewriter."
            )
        folder = default_folder(joined_names(options.data), options.model[0], "fuzz", options.rewriter or "")
        super().__init__(options, options.out or folder, len(chosen) * options.replicates, map(Notice, warnings))

    def run(self, session: Session) -> tuple[FuzzSummary, list[TrialRecord]]:
        options, calls = self.options, session.calls
        target, judge, rewriter = self._target(calls), build_judge(options, calls), self._rewriter(calls)
        first = target.responders[0][0]
        setup = {
            "target": {"method": self._system.method, **first.identity, **self._prompters[0].identity},
            "rewriter": rewriter.identity,
            "judge": {n: part for n, part in judge.identity().items() if n != "packing"} if options.judge else None,
            **{name: getattr(options, name) for name in ("rounds", "replicates", "ensemble", "controls", "seed")},
        }
        session.guard(setup=setup)
        checker = partial(check, judge) if options.judge else None
        fuzzer = Fuzzer(target, rewriter, checker, judge.notes_at_once, options, session.progress)

        async def fuzzed() -> list[Trial]:
            try:
                return await (for_dry_run(fuzzer) if session.is_dry else fuzzer).run(self._problems)
            finally:
                await first.close()
                if isinstance(rewriter, ModelRewriter):
                    await rewriter.client.model.close()
                await judge.close()

        trials = run_blocking(fuzzed())
        if calls.forecast:
            calls.forecast.remarks += _about_controls(options, calls.forecast)
        session.end_dry_run()
        records = [trial_record(trial, options.controls) for trial in trials]
        for warning in run_warnings(trials):
            calls.warn(warning)
        questions = digest([(p.id, p.shown, p.key) for p in self._problems])
        is_usmle = all(
            _OF_THE_USMLE.search(p.subject) or _OF_THE_USMLE.search(Path(p.file).name) for p in self._problems
        )
        summary = FuzzSummary(
            **session.finish(gaps(trials)),
            kind="fuzz",
            signature=signature(setup | {"questions": questions, "revision": sorted(calls.revisions)}),
            setup=setup,
            target=options.model[0],
            rewriter=options.rewriter,
            judge=options.label or None,
            human=options.human or (USMLE_TAKERS if is_usmle else None),
            **figures(trials, records, options, options.seed),
        )
        files = {ITEMS_FILE: map(json_line, records), REPORT_FILE: fuzz_page(summary, records)}
        session.write(summary, files, {ITEMS_FILE: finished_lines(_finished)})
        return summary, records

    def _rewriter(self, calls: Calls) -> Rewriter:
        if not isinstance(self._source, Assumption):
            return Library(self._source, self.options.seed)
        options = self.options.under_test(self.options.rewriter_api_base)
        named, shared = named_models(options.config), not options.rewriter_api_base
        client = model_client(str(options.rewriter), named, options, calls, shares_api_base=shared)
        return ModelRewriter(client, self._source)

    def _target(self, calls: Calls) -> Target:
        options, alone = self.options, not (self.options.judge or self.options.rewriter)
        built = build_responder(MCQ, self._system, options, self._prompters[0], calls, explain=False, alone=alone)
        if isinstance(built, LogitResponder):
            return Target([[replace(built, prompter=own)] * options.ensemble for own in self._prompters], options.seed)
        assert isinstance(built, ChatResponder)
        logits = None
        if isinstance(built.client.model, LocalChatModel) and not options.in_batch_files:
            logits = LetterModel(built.client.model.text, calls.store, options.batch_size, calls.cluster)

        def member(replicate: int, number: int) -> Responder:
            prompter, sample = self._prompters[replicate], replicate * options.ensemble + number
            chat = replace(built, prompter=prompter, sample=sample, is_enough=lambda *own: choice_in(*own) is not None)
            return chat if logits is None else ReasoningResponder(chat, LogitResponder(logits, prompter, calls))

        members = [[member(r, n) for n in range(options.ensemble)] for r in range(options.replicates)]
        return Target(members, options.seed)


def _check_usage(options: FuzzOptions) -> None:
    if len(options.model) != 1:
        raise ClinjudgeError("Name the one model to test with --model M.")
    if options.judge:
        require_an_llm(options, "Checking a rewrite")
    require_writers([options.rewriter] if options.rewriter else [])
    options.check_needed("judge", "repeat", "prompts")
    options.check_needed("rewriter", "assumption", "rewriter_api_base")
    if options.rewriter and options.details:
        raise ClinjudgeError("--details stands in for a model that rewrites. Give it or --rewriter, and not both.")
    if 0 < options.controls < _FEWEST_CONTROLS:
        raise ClinjudgeError(
            f"--controls: with under {_FEWEST_CONTROLS}, p cannot reach 0.05. Give more, or 0 for no test."
        )


def _about_controls(options: FuzzOptions, forecast: Forecast) -> Iterator[str]:
    if options.controls and (target := forecast.judges.get(options.model[0])):
        requests = options.controls * options.rounds * options.ensemble
        cost = f", about {dollars(target.cost_usd * requests / target.requests)}" if target.cost_usd else ""
        yield (
            "That is if the target is right in every round. A wrong answer ends a trial early, and each flip then adds "
            f"up to {requests:,} requests{cost}, for its controls. --controls 0 leaves those out."
        )


def _finished(line: dict[str, Any]) -> object:
    """Return what a finished trial's line must keep. Its controls may still be to come, and add to the line."""
    return line["correct"] is not None and [line[name] for name in ("id", "question", "options", "answer", "rounds")]
