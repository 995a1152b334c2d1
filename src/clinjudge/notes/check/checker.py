"""One note goes through the same measures, judge and gates as a run's notes, with nothing kept of it."""

import asyncio
from collections.abc import Hashable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from weakref import WeakValueDictionary

from clinjudge.core.background import once_per_process
from clinjudge.core.case import Notice
from clinjudge.core.errors import ClinjudgeError, ResumableError
from clinjudge.core.items import Measured
from clinjudge.core.judge import Judge
from clinjudge.core.measure import Measure
from clinjudge.core.questions import Unjudged
from clinjudge.core.tasks import together
from clinjudge.files.tables import IN_MEMORY
from clinjudge.judge.options import JudgeOptions
from clinjudge.judge.selection import JudgeBuilder, load_judge
from clinjudge.measures.cases import Note
from clinjudge.measures.recall import Recall
from clinjudge.models.calls import Calls
from clinjudge.models.settings import REQUEST_SECONDS
from clinjudge.models.shared import Shared
from clinjudge.notes.check.options import CheckerOptions
from clinjudge.notes.check.reading import read_given_checklist
from clinjudge.notes.check.record import CheckRecord, check_record
from clinjudge.notes.reading import whole_checklist
from clinjudge.notes.selection import OfferedMeasures, unscored_warnings
from clinjudge.results.gates.naming import Gate, read_gates
from clinjudge.results.scored import ScoredRun
from clinjudge.runs.calls import budget_of, open_store, outcome_fields
from clinjudge.runs.judging import Collector

_shared = once_per_process(Shared)
_turns = once_per_process(WeakValueDictionary[Hashable, asyncio.Semaphore])
"""Each judge that is at work has a semaphore here, since it takes only so many notes at once."""


class Checker:
    """A checker reads the options' files once, and prepares any number of checks. Its methods may block."""

    def __init__(self, options: CheckerOptions) -> None:
        self._options, self.offered = options, OfferedMeasures(options)
        self._checklist, self._warnings = read_given_checklist(options.checklist, options.id)
        # A short limit on the whole check leaves a request's own as it is, so that one which stalls is tried again.
        is_long = (options.timeout or 0) > REQUEST_SECONDS
        judging = options.converted(JudgeOptions, timeout=options.timeout if is_long else None)
        self._builder = JudgeBuilder(judging, _shared())

    def gates(self, measures: Sequence[Measure]) -> list[Gate]:
        by_name = {own.name: own for own in measures}
        return read_gates(self._options.fail_under, self._options.fail_over, by_name, [IN_MEMORY])

    def judge(self, *, verifies: bool = False) -> tuple[Judge, Calls]:
        """Build the judge with calls of its own, so that no check has another's budget, warnings or failure."""
        calls = Calls(open_store(None, self._options), budget_of(self._options), shared=_shared())
        return self._builder.build(calls, verifies=verifies), calls

    def prepare(self, note: Note, only: Sequence[str]) -> "Check":
        """Refuse bad input, before any model is called."""
        measures, left_out = self.offered.choose(only)
        note = replace(note, checklist=whole_checklist(note, self._checklist), place="")
        if not note.transcript and any(own.checks_claims for own in measures):
            raise ClinjudgeError(
                "The transcript is missing or blank, and veracity needs it. Give it, or leave veracity out with 'only'."
            )
        by_measure = [warning for own in measures for warning in own.check([note])]
        warnings, gates = [*self._warnings, *by_measure, *unscored_warnings(left_out)], self.gates(measures)
        if note.checklist and any(isinstance(own, Recall) for own in left_out):
            warnings.append(Notice("The checklist is not used, since 'only' leaves out recall."))
        judge, calls = self.judge(verifies=any(own.checks_claims for own in measures))
        key = tuple(id(own) for own in self._builder.given if isinstance(own, Judge)) or str(judge.identity())
        return Check(note, measures, gates, warnings, judge, calls, key)


@dataclass(frozen=True)
class Check:
    note: Note
    measures: Sequence[Measure]
    gates: Sequence[Gate]
    warnings: Sequence[Notice]
    judge: Judge
    calls: Calls
    judge_key: Hashable
    """Checks with the same key take turns at one judge."""

    async def run(self, seconds: float | None) -> CheckRecord:
        """Judge the note. This belongs on the background loop."""
        with closing(self.calls.store):
            for warning in self.warnings:
                self.calls.warn(warning.words(with_ids=False))
            await load_judge(self.judge)
            return self._record(await self._measured(seconds))

    def why_late(self, seconds: float) -> str:
        cause = f", while a request kept failing ({self.calls.failing})" if self.calls.failing else ""
        return f"the check timed out after {seconds:g} s{cause}"

    async def _measured(self, seconds: float | None) -> dict[str, Measured]:
        """The measures that finish in time keep their verdicts."""
        found: dict[str, Measured] = {}

        async def measure(own: Measure) -> None:
            found[own.name] = await own.items(self.note, self.judge)

        at_once, missing = self.judge.notes_at_once, Unjudged("the check stopped early", "pending")
        turn = _turns().setdefault((self.judge_key, at_once), asyncio.Semaphore(at_once))
        try:
            async with asyncio.timeout(seconds), turn:
                await together(map(measure, self.measures))
        except TimeoutError:
            missing = Unjudged(self.why_late(seconds or 0))
        except ResumableError as error:
            self.calls.stop(str(error))
        return {own.name: found.get(own.name, missing) for own in self.measures}

    def _record(self, measured: dict[str, Measured]) -> CheckRecord:
        collector = Collector([self.note], self.measures)
        judged = collector.add(0, measured)
        collector.warn(self.calls)
        outcome = outcome_fields(self.calls, collector.gaps(), self.calls.stopped)
        summary = collector.summary(outcome, self.judge, self.calls, {}, seed=0)
        run = ScoredRun(Path(), summary, collector.measures, collector.notes(), lambda _: judged)
        return check_record(self.note, run, self.gates)
