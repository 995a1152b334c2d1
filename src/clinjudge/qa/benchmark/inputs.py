"""The options of `qa mcq`, `qa blank` and `qa vqa` are checked here, and their input is read."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.measure import Measure
from clinjudge.files.columns import header_key
from clinjudge.files.tables import joined_names
from clinjudge.judge.selection import require_an_llm
from clinjudge.measures.keyed import Accuracy, ExactMatch, ExplanationGrade, ShuffleConsistency
from clinjudge.measures.text_metrics import MetricAverage, TextMetric, TextMetrics, metric_names
from clinjudge.models.local.bertscore import ENGLISH_BERT, MULTILINGUAL_BERT, SCIBERT
from clinjudge.qa.options import BLANK, MCQ, TASKS, VQA, BenchmarkOptions, options_of_other_tasks
from clinjudge.qa.questions.bare_responses import with_response_bases
from clinjudge.qa.questions.gathering import (
    distinct,
    lacks_an_image,
    with_images_at_hand,
    with_pictures,
    with_responses,
)
from clinjudge.qa.questions.problems import SUBJECT, Problem
from clinjudge.qa.questions.short_reading import ANSWER_TYPE
from clinjudge.qa.systems.selection import System
from clinjudge.results.slices import MAX_SLICES
from clinjudge.runs.runner import default_folder

BERTSCORE_MODELS = {MCQ: SCIBERT, BLANK: MULTILINGUAL_BERT, VQA: ENGLISH_BERT}


def check_usage(options: BenchmarkOptions) -> None:
    if options.task not in TASKS:
        raise ClinjudgeError(f"There is no task '{options.task}'. Choose from: {', '.join(TASKS)}.")
    if foreign := options.flags_given(*options_of_other_tasks(options.task)):
        raise ClinjudgeError(f"{foreign[0]} is not for 'qa {options.task}'. Leave it out.")
    if options.judge:
        require_an_llm(options, "Grading explanations")
    idle = options.flags_given("model_api_base", "prompt", "shots", "answer_tokens", "no_chat_template", "shuffles")
    if options.method in ("logits", "both"):
        idle.append(f"--method {options.method}")
    if idle and not options.model:
        raise ClinjudgeError(f"{idle[0]} needs a model to answer. Name one with --model M.")
    if options.model and options.responses:
        raise ClinjudgeError("--responses stands in for a model's answers. Give it or --model, and not both.")


def chosen_metrics(options: BenchmarkOptions) -> list[str]:
    usual = ["none" if options.task == MCQ and not options.explanations else "all"]
    return metric_names(options.metrics or usual, TASKS[options.task].metrics)


def benchmark_measures(options: BenchmarkOptions, metrics: TextMetrics) -> list[Measure]:
    measures: list[Measure] = [Accuracy() if options.task == MCQ else ExactMatch()]
    if options.shuffles:
        measures.append(ShuffleConsistency())
    measures += [TextMetric(name, metrics) for name in metrics.names]
    if options.task == MCQ and set(metrics.names) == set(TASKS[MCQ].metrics):
        measures.append(MetricAverage(MetricAverage.name, metrics))
    return [*measures, ExplanationGrade()] if options.judge else measures


def problems_to_ask(
    options: BenchmarkOptions, questions: Sequence[Problem], systems: Collection[str]
) -> tuple[dict[str, list[Problem]], list[str]]:
    """Return what each system under test is asked, within the limit, and any warnings."""
    problems, warnings = distinct(questions), []
    at_hand = options.task == VQA and options.limit and with_images_at_hand(problems, options.data, options.images)
    problems = (at_hand or problems)[: options.limit]
    if options.task == VQA:
        problems = with_pictures(problems, options.data, options.images)
        warnings = _missing_images(problems)
    return dict.fromkeys(systems, problems), [*warnings, *_asked_without(options.task, problems)]


def answered_problems(options: BenchmarkOptions, problems: list[Problem]) -> dict[str, list[Problem]]:
    """Return each system's questions with its stored responses, within the limit."""
    if options.responses:
        problems = with_responses(distinct(problems), options.responses, options.columns)
    elif (lacking := [p for p in problems if p.response is None]) or not any(p.response for p in problems):
        raise ClinjudgeError(
            f"{(lacking or problems)[0].place}: there is no 'response' column, or it is blank. Have a model answer "
            "with --model M, name your column with --column response=NAME, or give --responses FILE."
        )
    kept = set(list(dict.fromkeys(problem.id for problem in problems))[: options.limit])
    problems = [problem for problem in with_response_bases(problems, options.key_base) if problem.id in kept]
    if options.task == VQA:
        problems = with_pictures(problems, options.data, options.images)
    systems = dict.fromkeys(problem.system for problem in problems)
    return {system: [problem for problem in problems if problem.system == system] for system in systems}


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


def usual_slices(problems: Sequence[Problem]) -> list[str]:
    values = {name: {p.columns[name] for p in problems if name in p.columns} for name in (ANSWER_TYPE, SUBJECT)}
    fewest = {ANSWER_TYPE: 1, SUBJECT: 2}
    return [name for name, own in values.items() if fewest[name] <= len(own) <= MAX_SLICES]


def benchmark_folder(options: BenchmarkOptions, systems: Iterable[System]) -> Path:
    methods = "+".join(dict.fromkeys(system.method for system in systems)) if options.task == MCQ else ""
    who = "+".join(options.model) or joined_names(options.responses)
    shots = f"{options.shots}-shot" if options.shots else ""
    return default_folder(joined_names(options.data), who, methods or options.task, shots, options.label)
