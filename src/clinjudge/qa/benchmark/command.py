"""A benchmark that has a key is run here: multiple choice, blanks, or questions about images."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain

from clinjudge.core.case import Case, Notice
from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.hashing import digest
from clinjudge.core.options import keywords
from clinjudge.core.questions import Unjudged
from clinjudge.core.signature import spelled_parts
from clinjudge.core.tasks import run_blocking
from clinjudge.judge.selection import build_judge
from clinjudge.measures.cases import KeyedAnswer
from clinjudge.measures.text_metrics import TextMetrics
from clinjudge.models.calls import Calls
from clinjudge.qa.benchmark.attempts import Attempt, choice_of
from clinjudge.qa.benchmark.figures import item_lines, run_warnings, with_choice_figures
from clinjudge.qa.benchmark.inputs import (
    BERTSCORE_MODELS,
    benchmark_folder,
    benchmark_measures,
    check_usage,
    chosen_metrics,
    problems_by_system,
    usual_slices,
)
from clinjudge.qa.options import MCQ, BenchmarkOptions
from clinjudge.qa.questions.gathering import columns_of_questions, lacks_an_image, read_questions, worked_examples
from clinjudge.qa.questions.key_check import most_chosen, shift_warnings
from clinjudge.qa.questions.problems import LETTERS, Problem
from clinjudge.qa.questions.shuffling import shuffled
from clinjudge.qa.systems.lineup import build_responder, line_up
from clinjudge.qa.systems.prompting import Prompter, builtin_prompt
from clinjudge.qa.systems.responders import LOGITS, Advance, Responder, Response, StoredResponder
from clinjudge.results.files import ITEMS_FILE, RunFiles
from clinjudge.results.run import Run
from clinjudge.results.scored import ScoredRun
from clinjudge.runs.runner import Session, run_job
from clinjudge.runs.scoring import ScoringJob

_NO_IMAGE = Unjudged("its image is not found")
_STAND_IN = "This sentence stands in for an explanation that is yet to be written. " * 6


@keywords(BenchmarkOptions)
def benchmark(options: BenchmarkOptions) -> Run:
    """Run `clinjudge qa mcq`, `qa blank` or `qa vqa`. `task` names which, and the keywords are the command's flags."""
    return run_job(BenchmarkJob(options), Run)


class BenchmarkJob(ScoringJob):
    kind, unit = "answers", "answer"

    def __init__(self, options: BenchmarkOptions) -> None:
        check_usage(options)
        self.options, metrics, task = options, chosen_metrics(options), options.task
        self._explains = task == MCQ and bool(options.judge or metrics)
        self._lineup = line_up(task, options, explain=self._explains)
        columns = columns_of_questions(options.columns, options.responses)
        read = partial(read_questions, task, columns=columns, key_base=options.key_base)
        self._questions = read(options.data)
        self._problems, warnings = problems_by_system(options, self._questions, self._lineup)
        self._asked = asked = list(chain(*self._problems.values()))
        if task == MCQ and metrics and not any(problem.references for problem in asked):
            raise ClinjudgeError(
                f"{asked[0].place}: no question has an explanation to compare with. Add 'explanations'."
            )
        self._shifts = shift_warnings(self._questions, asked) if task == MCQ else []
        examples = worked_examples(options, read, options.data, self._questions, options.images)
        self._prompter = Prompter(builtin_prompt(task), options.prompt, examples, options.shots, options.seed)
        for problem in {(bool(p.context), len(p.pictures)): p for p in asked if self._lineup}.values():
            self._prompter.check(problem)
        model = options.bertscore_model or BERTSCORE_MODELS[task]
        self._metrics = TextMetrics(metrics, model, options.bertscore_layer, options.models)
        idle = [] if options.judge else options.flags_given("repeat", "prompts")
        warnings += [f"{flag} is for a judge, and none is named. It is ignored." for flag in idle]
        super().__init__(
            options,
            benchmark_folder(options, self._lineup),
            [Case(p.id, system, "", columns=p.columns) for system, own in self._problems.items() for p in own],
            benchmark_measures(options, self._metrics, None),
            [*options.data, *options.examples, *options.responses],
            map(Notice, [*warnings, *self._shifts]),
            usual_slices(asked),
        )

    def run(self, session: Session) -> RunFiles:
        options, calls = self.options, session.calls
        judge, responders = build_judge(options, calls), self._responders(calls)
        systems = {system: {"method": own.method, **own.identity} for system, own in responders.items()}
        self._setup = {"task": options.task, "systems": systems, **(self._prompter.identity if self._lineup else {})}
        self.guard(session, judge, self._setup)
        asked = sum(not lacks_an_image(problem) for problem in self._asked) * (1 + options.shuffles)
        with session.progress("Answering", asked * bool(self._lineup)) as advance:
            self._attempts = run_blocking(self._answers(responders, advance))
        answered_by = {"answered by": sorted(calls.revisions), "shuffles": options.shuffles or None}
        self._signed = spelled_parts(self._setup | answered_by)
        calls.revisions.clear()  # what follows is the judge's
        for warning in (*run_warnings(self._attempts), *self._shifts_in_answers()):
            calls.warn(warning)
        self.measures = benchmark_measures(options, self._metrics, calls.store)
        cases = [_as_if_right(own) if session.is_dry else own.case() for own in self._attempts]
        keys = digest(sorted({(p.id, p.shown, p.key, p.references) for p in self._asked}))
        return self.score(session, judge, cases, {"rules": keys})

    def additions(self, run: ScoredRun) -> tuple[dict[str, object], dict[str, Iterator[str]]]:
        summary = run.summary
        systems = with_choice_figures(summary.systems, self._attempts) if self.options.task == MCQ else summary.systems
        added = {"setup": self._setup, "systems": systems, "signature": f"{summary.signature}|{self._signed}"}
        return {"kind": self.kind, **added}, {ITEMS_FILE: item_lines(run, self._attempts)}

    def _responders(self, calls: Calls) -> dict[str, Responder]:
        options = self.options
        build = partial(build_responder, options.task, explain=self._explains, has_company=bool(options.judge))
        built = {system: build(chosen, options, self._prompter, calls) for system, chosen in self._lineup.items()}
        return built or dict.fromkeys(self._problems, StoredResponder())

    async def _answers(self, responders: dict[str, Responder], advance: Advance) -> list[Attempt]:
        def is_asked(problem: Problem) -> bool:
            return not (self._lineup and lacks_an_image(problem))

        attempts, seed = [], self.options.seed
        for system, problems in self._problems.items():
            responder = responders.pop(system)  # so that a local model's memory is freed for the next
            orders = [[p, *(shuffled(p, (seed, n))[0] for n in range(self.options.shuffles))] for p in problems]
            try:
                found = iter(await responder.respond(list(filter(is_asked, chain(*orders))), advance))
            finally:
                await responder.close()
            for own in orders:
                (problem, responded), *others = ((p, next(found) if is_asked(p) else _NO_IMAGE) for p in own)
                attempts.append(
                    Attempt(problem, system, responder.method, responded, others, choice_of(problem, responded))
                )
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
    return replace(replace(attempt, responded=guess, choice=choice_of(attempt.problem, guess)).case(), is_stand_in=True)
