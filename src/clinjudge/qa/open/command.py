"""Answers to open questions are scored here, by physicians' rules."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from operator import attrgetter

from clinjudge.core.case import Notice
from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.hashing import digest
from clinjudge.core.options import keywords
from clinjudge.core.tasks import run_blocking
from clinjudge.files.tables import joined_names
from clinjudge.judge.selection import build_judge, require_an_llm
from clinjudge.measures.cases import OpenAnswer
from clinjudge.measures.open_answers import CATEGORY, HealthBench, Overall, RulesMet
from clinjudge.qa.open.insights import answer_insights, item_lines
from clinjudge.qa.open.reading import read_cases
from clinjudge.qa.open.rules import may_hold_more
from clinjudge.qa.options import OpenOptions
from clinjudge.results.files import ITEMS_FILE, RunFiles
from clinjudge.results.run import Run
from clinjudge.results.scored import ScoredRun
from clinjudge.runs.runner import Session, default_folder, run_job
from clinjudge.runs.scoring import ScoringJob
from clinjudge.runs.writers import Written, write_texts, writer_clients
from clinjudge.text.phrases import counted

_STAND_IN = "This sentence stands in for an answer that is yet to be written. " * 30


@keywords(OpenOptions)
def score_answers(options: OpenOptions) -> Run:
    """Score answers to open questions, as `clinjudge qa open` does. The keywords are the command's flags."""
    return run_job(OpenJob(options), Run)


class OpenJob(ScoringJob):
    kind, unit = "answers", "answer"

    def __init__(self, options: OpenOptions) -> None:
        require_an_llm(options, "'qa open'")
        if not options.model and (idle := options.flags_given("model_api_base", "trust_remote_code")):
            raise ClinjudgeError(f"{idle[0]} needs a model to answer. Name one with --model M.")
        self.options, cases = options, read_cases(options.data, options.columns, options.limit)
        if options.model:
            cases = [replace(case, system=name, text="") for name in options.model for case in _one_for_each_id(cases)]
        elif (lacking := [c for c in cases if not c.has_response]) or not any(c.text for c in cases):
            raise ClinjudgeError(
                f"{(lacking or cases)[0].place}: there is no 'response' column, or it is blank. Add it, name yours "
                "with --column response=NAME, or have a model answer with --model M."
            )
        self._cases = cases
        super().__init__(
            options,
            default_folder(joined_names(options.data), options.label, "+".join(options.model)),
            cases,
            [HealthBench()] if cases[0].by_points else [Overall(), RulesMet()],
            options.data,
            map(Notice, _warnings(cases, are_answered=not options.model)),
            [CATEGORY] * any(CATEGORY in case.columns for case in cases),
        )

    def run(self, session: Session) -> RunFiles:
        options, cases, judge = self.options, self._cases, build_judge(self.options, session.calls)
        writing = options.under_test(options.model_api_base)
        clients = writer_clients(options.model, writing, session.calls, shares_api_base=not options.model_api_base)
        self._setup = {"systems": {client.name: client.model.identity for client in clients}} if clients else {}
        self.guard(session, judge, self._setup)
        if clients:
            writers = [(client, attrgetter("turns")) for client in clients]
            with session.progress("Answering", len(cases)) as advance:
                answers = chain(*run_blocking(write_texts(writers, _one_for_each_id(cases), advance)))
            cases = [_answered(*both, n, session.is_dry) for n, both in enumerate(zip(cases, answers, strict=True))]
            session.calls.revisions.clear()  # the signature names the judge's
        rules = {(case.id, *((rule.question, rule.points) for rule in case.rules)) for case in cases}
        return self.score(session, judge, cases, {"rules": digest(sorted(rules))})

    def additions(self, run: ScoredRun) -> tuple[dict[str, object], dict[str, Iterator[str]]]:
        insights = answer_insights(run, self.options.seed, with_text=not self.options.no_text)
        added = {"kind": self.kind, "answers": insights, **({"setup": self._setup} if self._setup else {})}
        return dict(added), {ITEMS_FILE: item_lines(run)}


def _answered(case: OpenAnswer, answer: Written, number: int, is_dry: bool) -> OpenAnswer:
    if isinstance(answer, str):
        return replace(case, text=answer)
    # A stand-in is numbered, or two models' would share one request.
    return replace(case, text=f"{_STAND_IN}{number}", is_stand_in=True) if is_dry else replace(case, failure=answer)


def _one_for_each_id(cases: Sequence[OpenAnswer]) -> list[OpenAnswer]:
    first: dict[str, OpenAnswer] = {}
    for case in cases:
        if first.setdefault(case.id, case).turns != case.turns:
            raise ClinjudgeError(f"{case.place}: an earlier row has this id, and another question. Change one id.")
    return list(first.values())


def _warnings(cases: Sequence[OpenAnswer], *, are_answered: bool) -> Iterator[str]:
    scored = [case for case in cases if not case.by_points]
    if merged := next((case for case in scored if may_hold_more([rule.question for rule in case.rules])), None):
        yield f"{merged.place}: a rule may hold the next one too. If so, start each rule on a line of its own."
    if are_answered and (empty := sum(not case.text for case in cases)):
        yield f"{counted(empty, 'response')} of {len(cases):,} had no text, and earned nothing."
