"""Checks the arguments of `qa mcq`, `qa blank` and `qa vqa`, and reads their input."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.hashing import digest
from clinjudge.core.items import ACCURACY, AVERAGE, CONSISTENCY, EXACT_MATCH
from clinjudge.core.options import one_or_more
from clinjudge.files.columns import header_key
from clinjudge.files.tables import Table
from clinjudge.judge.options import EMBEDDED, JudgeOptions
from clinjudge.measures.text_metrics import TextMetrics, metric_names
from clinjudge.notes.reading import data_name
from clinjudge.qa.benchmark.options import MCQ, TASKS, VQA, BenchmarkOptions
from clinjudge.qa.questions.bare_responses import with_response_bases
from clinjudge.qa.questions.gathering import (
    distinct,
    lacks_an_image,
    read_questions,
    with_images_at_hand,
    with_pictures,
    with_responses,
    worked_examples,
)
from clinjudge.qa.questions.key_check import shift_warnings
from clinjudge.qa.questions.problems import SUBJECT, Problem
from clinjudge.qa.questions.short_reading import ANSWER_TYPE
from clinjudge.qa.systems.lineup import Lineup, line_up
from clinjudge.qa.systems.prompting import Prompter, builtin_prompt
from clinjudge.results.slices import MAX_SLICES
from clinjudge.rubrics.reading import builtin_rubric
from clinjudge.runs.plan import Plan
from clinjudge.runs.scoring import Data, Job, default_folder, job_for, tables_of

GRADE = "explanation"
_FOR_A_JUDGE = ("repeat", "prompts", "second_opinion", "thorough", "inference_model", "embedding_model")
_NEED_A_MODEL = ("model_api_base", "prompt", "shots", "answer_tokens", "no_chat_template", "shuffles")


@dataclass(frozen=True)
class Benchmark:
    task: str
    job: Job
    own: BenchmarkOptions
    problems: Mapping[str, Sequence[Problem]]
    """By system."""
    lineup: Lineup
    """Empty for stored responses."""
    prompter: Prompter
    explain: bool
    questions: Sequence[Problem]
    """All of the files' rows, whatever the limit."""
    suspect_key: bool

    @property
    def is_judged(self) -> bool:
        return GRADE in self.job.plan.measures


def prepare_benchmark(task: str, data: Data, *, by: str | Sequence[str] = (), **given: Any) -> Benchmark:
    if task not in TASKS:
        raise ClinjudgeError(f"There is no task '{task}'. Choose from: {', '.join(TASKS)}.")
    own = BenchmarkOptions.read({name: given.pop(name) for name in BenchmarkOptions.model_fields if name in given})
    options = JudgeOptions.read({name: value for name, value in given.items() if name in JudgeOptions.model_fields})
    judged, tables = "judge" in options.model_fields_set, tables_of(data)
    _check_usage(task, own, options, judged)
    names = metric_names(
        own.metrics or ("none" if task == MCQ and not own.explanations else "all"), TASKS[task].metrics
    )
    explain = task == MCQ and (judged or bool(names))
    lineup = line_up(task, own, options, explain=explain)
    questions = read_questions(task, tables, own)
    problems, warnings = _problems(task, questions, tables, own, lineup)
    asked = [problem for own_problems in problems.values() for problem in own_problems]
    if task == MCQ and names and not any(problem.references for problem in asked):
        raise ClinjudgeError(f"{asked[0].place}: no question has an explanation to compare with. Add 'explanations'.")

    suspect = shift_warnings(questions, asked) if task == MCQ else []
    sources = [] if own.examples is None else tables_of(own.examples)
    examples = worked_examples(task, sources, tables, questions, own) if own.shots else []
    prompter = Prompter(builtin_prompt(task), own.prompt, examples, own.shots, given.get("seed", 0))
    for problem in {(bool(p.context), len(p.pictures)): p for p in asked if lineup}.values():
        prompter.check(problem)

    first = [ACCURACY, *[CONSISTENCY] * bool(own.shuffles)] if task == MCQ else [EXACT_MATCH]
    averaged = task == MCQ and set(names) == set(TASKS[MCQ].metrics)
    plan = Plan(
        [problem.as_note(system, "") for system, own_problems in problems.items() for problem in own_problems],
        [*first, *names, *[AVERAGE] * averaged, *[GRADE] * judged],
        {GRADE: builtin_rubric(GRADE)} if judged else {},
        rules=digest(sorted({(p.id, p.shown, p.key, p.references) for p in asked})),
        metrics=TextMetrics(
            names, own.bertscore_model or TASKS[task].bertscore_model, own.bertscore_layer, options.models
        ),
    )
    given["out"] = given.get("out") or _folder(task, tables, own, lineup, options.label if judged else "")
    idle = [] if judged else [name for name in _FOR_A_JUDGE if name in options.model_fields_set]
    warnings += [f"--{name.replace('_', '-')} is for a judge, and none is named. It is ignored." for name in idle]
    inputs = [*sources, *([] if own.responses is None else tables_of(own.responses))]
    job = job_for(
        plan, tables, [*warnings, *suspect], other_inputs=inputs, by=[*_usual_slices(asked), *one_or_more(by)], **given
    )
    return Benchmark(task, job, own, problems, lineup, prompter, explain, questions, bool(suspect))


def _check_usage(task: str, own: BenchmarkOptions, options: JudgeOptions, judged: bool) -> None:
    def flags(names: Sequence[str]) -> list[str]:
        return [f"--{name.replace('_', '-')}" for name in names if getattr(own, name)]

    foreign = flags([name for other in TASKS if other != task for name in TASKS[other].own_options])
    if judged and task != MCQ:
        foreign.append("--judge")
    if foreign:
        raise ClinjudgeError(f"{foreign[0]} is not for 'qa {task}'. Leave it out.")
    if judged and (EMBEDDED in options.judge or options.second_opinion):
        raise ClinjudgeError("Grading explanations needs an LLM judge. Name one with --judge MODEL, such as gpt-4o.")
    if not own.model and (
        idle := flags(_NEED_A_MODEL) + [f"--method {own.method}"] * (own.method in ("logits", "both"))
    ):
        raise ClinjudgeError(f"{idle[0]} needs a model to answer. Name one with --model M.")
    if own.model and own.responses is not None:
        raise ClinjudgeError("--responses stands in for a model's answers. Give it or --model, and not both.")
    if own.examples is not None and not own.shots:
        raise ClinjudgeError("--examples are shown only with --shots N. Give that too.")


def _problems(
    task: str, problems: list[Problem], tables: Sequence[Table], own: BenchmarkOptions, lineup: Lineup
) -> tuple[dict[str, list[Problem]], list[str]]:
    if lineup:
        problems = distinct(problems)
    elif own.responses is not None:
        problems = with_responses(distinct(problems), tables_of(own.responses), own.columns)
    elif lacking := next(
        (p for p in problems if p.response is None), None if any(p.response for p in problems) else problems[0]
    ):
        raise ClinjudgeError(
            f"{lacking.place}: there is no 'response' column, or it is blank. Have a model answer with --model M, "
            "name your column with --column response=NAME, or give --responses FILE."
        )
    problems = problems if lineup else with_response_bases(problems, own.key_base)
    askable = with_images_at_hand(problems, tables, own.images) if task == VQA and lineup and own.limit else problems
    kept = set(list(dict.fromkeys(problem.id for problem in askable or problems))[: own.limit])
    problems, warnings = [problem for problem in problems if problem.id in kept], []
    if task == VQA:
        problems = with_pictures(problems, tables, own.images)
        warnings = _missing_images(problems) if lineup else []
    if lineup:
        return dict.fromkeys(lineup, problems), [*warnings, *_asked_without(task, problems)]
    systems = dict.fromkeys(problem.system for problem in problems)
    return {system: [problem for problem in problems if problem.system == system] for system in systems}, warnings


def _missing_images(problems: Sequence[Problem]) -> list[str]:
    lacking = list(filter(lacks_an_image, problems))
    if not any(problem.pictures for problem in problems):
        cause = "its image is not found, nor is any other" if lacking else "no question has an 'image'"
        raise ClinjudgeError(
            f"{problems[0].place}: {cause}. Name their folder with --images DIR, and check the column."
        )
    found = f"{len(lacking):,} of {len(problems):,} questions"
    return [f"The images of {found} are not found, first at {lacking[0].place}. They are not asked."] if lacking else []


def _asked_without(task: str, problems: Sequence[Problem]) -> Iterator[str]:
    if task == VQA and (bare := [problem for problem in problems if not problem.image_names]):
        yield f"Questions without an image, {len(bare):,} from {bare[0].place}, are asked as they are."
    filled = {header for problem in problems for header, cell in problem.columns.items() if cell}
    for header in sorted(h for h in filled if header_key(h) in ("image", "images", "labs", "passage")):
        yield f"The column '{header}' is not shown to the model. Text belongs in 'context', and images in 'qa vqa'."


def _usual_slices(problems: Sequence[Problem]) -> list[str]:
    values = {name: {p.columns[name] for p in problems if name in p.columns} for name in (ANSWER_TYPE, SUBJECT)}
    fewest = {ANSWER_TYPE: 1, SUBJECT: 2}
    return [name for name, own in values.items() if fewest[name] <= len(own) <= MAX_SLICES]


def _folder(task: str, tables: Sequence[Table], own: BenchmarkOptions, lineup: Lineup, judge: str) -> Path:
    methods = "+".join(dict.fromkeys(method for _, method in lineup.values())) if task == MCQ else ""
    who = own.model or ([] if own.responses is None else list(map(data_name, tables_of(own.responses))))
    shots = f"{own.shots}-shot" if own.shots else ""
    return default_folder("+".join(map(data_name, tables)), "+".join(who), methods or task, shots, judge)
