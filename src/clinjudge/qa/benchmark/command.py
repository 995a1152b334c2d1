"""A benchmark that has a key is run here: multiple choice, blanks, or questions about images."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain

from clinjudge.core.case import Case, Notice
from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.hashing import digest
from clinjudge.core.judge import Judge
from clinjudge.core.options import keywords
from clinjudge.core.questions import Unjudged
from clinjudge.core.signature import spelled_parts
from clinjudge.core.tasks import run_blocking
from clinjudge.judge.selection import build_judge
from clinjudge.measures.cases import KeyedAnswer
from clinjudge.measures.text_metrics import TextMetrics
from clinjudge.qa.benchmark.attempts import Attempt
from clinjudge.qa.benchmark.figures import item_lines, run_warnings, with_choice_figures
from clinjudge.qa.benchmark.inputs import (
    BERTSCORE_MODELS,
    answered_problems,
    benchmark_folder,
    benchmark_measures,
    check_usage,
    chosen_metrics,
    problems_to_ask,
    usual_slices,
)
from clinjudge.qa.options import MCQ, BenchmarkOptions
from clinjudge.qa.questions.gathering import columns_of_questions, lacks_an_image, read_questions, worked_examples
from clinjudge.qa.questions.key_check import most_chosen, shift_warnings
from clinjudge.qa.questions.problems import LETTERS
from clinjudge.qa.questions.shuffling import shuffled
from clinjudge.qa.systems.prompting import Prompter, builtin_prompt
from clinjudge.qa.systems.responders import LOGITS, STORED, Advance, Responder, Response
from clinjudge.qa.systems.selection import build_responder, choose_systems
from clinjudge.results.files import ITEMS_FILE, RunFiles
from clinjudge.results.run import Run
from clinjudge.results.scored import ScoredRun
from clinjudge.runs.runner import Session, run_job
from clinjudge.runs.scoring import ScoringJob

_NO_IMAGE = Unjudged("its image is not found")
_NO_RESPONSE = Unjudged("there is no stored response")
_STAND_IN = "This sentence stands in for an explanation that is yet to be written. " * 6


@keywords(BenchmarkOptions)
def benchmark(options: BenchmarkOptions) -> Run:
    """Run `clinjudge qa mcq`, `qa blank` or `qa vqa`. `task` names which, and the keywords are the command's flags."""
    return run_job(BenchmarkJob(options), Run)


class BenchmarkJob(ScoringJob):
    kind, unit = "answers", "answer"
    _setup: dict[str, object]

    def __init__(self, options: BenchmarkOptions) -> None:
        check_usage(options)
        self.options, metrics, task = options, chosen_metrics(options), options.task
        self._explains = task == MCQ and bool(options.judge or metrics)
        self._systems = choose_systems(task, options, explain=self._explains)
        columns = columns_of_questions(options.columns, options.responses)
        read = partial(read_questions, task, columns=columns, key_base=options.key_base)
        self._questions = read(options.data)
        if self._systems:
            self._problems, warnings = problems_to_ask(options, self._questions, self._systems)
        else:
            self._problems, warnings = answered_problems(options, self._questions), []
        self._asked = asked = list(chain(*self._problems.values()))
        if task == MCQ and metrics and not any(problem.references for problem in asked):
            raise ClinjudgeError(
                f"{asked[0].place}: no question has an explanation to compare with. Add 'explanations'."
            )
        self._shifts = shift_warnings(self._questions, asked) if task == MCQ else []
        examples = worked_examples(options, read, options.data, self._questions, options.images)
        self._prompter = Prompter(builtin_prompt(task), options.prompt, examples, options.shots, options.seed)
        for problem in {(bool(p.context), len(p.pictures)): p for p in asked if self._systems}.values():
            self._prompter.check(problem)
        model = options.bertscore_model or BERTSCORE_MODELS[task]
        self._metrics = TextMetrics(metrics, model, options.bertscore_layer, options.models)
        idle = [] if options.judge else options.flags_given("repeat", "prompts")
        warnings += [f"{flag} is for a judge, and none is named. It is ignored." for flag in idle]
        # Nothing is answered yet, and gates and slices need only each case's system and columns.
        planned = [Case(p.id, system, "", columns=p.columns) for system, own in self._problems.items() for p in own]
        super().__init__(
            options,
            benchmark_folder(options, self._systems.values()),
            planned,
            benchmark_measures(options, self._metrics),
            [*options.data, *options.examples, *options.responses],
            map(Notice, [*warnings, *self._shifts]),
            usual_slices(asked),
        )

    def run(self, session: Session) -> RunFiles:
        options, calls = self.options, session.calls
        judge = build_judge(options, calls)
        self._attempts = self._ask_models(session, judge) if self._systems else self._read_stored(session, judge)
        answered_by = {"answered by": sorted(calls.revisions), "shuffles": options.shuffles or None}
        self._signed = spelled_parts(self._setup | answered_by)
        calls.revisions.clear()  # what follows is the judge's
        for warning in (*run_warnings(self._attempts), *self._shifts_in_answers()):
            calls.warn(warning)
        self._metrics.store = calls.store
        cases = [_as_if_right(own) if session.is_dry else own.case() for own in self._attempts]
        keys = digest(sorted({(p.id, p.shown, p.key, p.references) for p in self._asked}))
        return self.score(session, judge, cases, {"rules": keys})

    def additions(self, run: ScoredRun) -> tuple[dict[str, object], dict[str, Iterator[str]]]:
        systems = run.summary.systems
        if self.options.task == MCQ:
            systems = with_choice_figures(systems, self._attempts, self._systems)
        added = {"setup": self._setup, "systems": systems, "signature": f"{run.summary.signature}|{self._signed}"}
        return {"kind": self.kind, **added}, {ITEMS_FILE: item_lines(run, self._attempts)}

    def _read_stored(self, session: Session, judge: Judge) -> list[Attempt]:
        self._setup = {"task": self.options.task, "systems": {name: {"method": STORED} for name in self._problems}}
        self.guard(session, judge, self._setup)
        return [
            Attempt(p, p.system, STORED, _NO_RESPONSE if p.response is None else Response(p.response))
            for p in self._asked
        ]

    def _ask_models(self, session: Session, judge: Judge) -> list[Attempt]:
        options = self.options
        build = partial(build_responder, options.task, explain=self._explains, alone=not options.judge)
        responders = {name: build(own, options, self._prompter, session.calls) for name, own in self._systems.items()}
        systems = {name: {"method": own.method, **responders[name].identity} for name, own in self._systems.items()}
        self._setup = {"task": options.task, "systems": systems, **self._prompter.identity}
        self.guard(session, judge, self._setup)
        asked = sum(not lacks_an_image(problem) for problem in self._asked) * (1 + options.shuffles)
        with session.progress("Answering", asked) as advance:
            return run_blocking(self._answers(responders, advance))

    async def _answers(self, responders: dict[str, Responder], advance: Advance) -> list[Attempt]:
        attempts, seed = [], self.options.seed
        for name, problems in self._problems.items():
            responder = responders.pop(name)  # so that a local model's memory is freed for the next
            orders = [[p, *(shuffled(p, (seed, n))[0] for n in range(self.options.shuffles))] for p in problems]
            try:
                found = iter(await responder.respond([p for p in chain(*orders) if not lacks_an_image(p)], advance))
            finally:
                await responder.close()
            for own in orders:
                (problem, responded), *others = ((p, _NO_IMAGE if lacks_an_image(p) else next(found)) for p in own)
                attempts.append(Attempt(problem, name, self._systems[name].method, responded, others))
        return attempts

    def _shifts_in_answers(self) -> list[str]:
        """The answers are evidence too, where nothing in the file showed a shifted key."""
        if self.options.task != MCQ or self._shifts:
            return []
        chosen = most_chosen((attempt.problem, attempt.choice.option) for attempt in self._attempts)
        return shift_warnings(self._questions, self._asked, lambda problem: chosen.get(problem.id))


def _as_if_right(attempt: Attempt) -> KeyedAnswer:
    """Only a right answer's explanation goes to the judge, so this is the most that it could be asked."""
    if isinstance(attempt.responded, Response) or attempt.method == LOGITS:
        return attempt.case()
    guess = Response(f"Answer: {LETTERS[attempt.problem.key]}\n{_STAND_IN}{attempt.system}")
    return replace(replace(attempt, responded=guess).case(), is_stand_in=True)
