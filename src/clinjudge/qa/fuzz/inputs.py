"""Checks the arguments of `qa fuzz`, and reads its input."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.messages import log
from clinjudge.core.options import check_seed
from clinjudge.files.tables import PathLike
from clinjudge.judge.embedded.language import seems_english
from clinjudge.judge.options import EMBEDDED, JudgeOptions
from clinjudge.judge.selection import require_writers
from clinjudge.notes.reading import data_name
from clinjudge.prompts.loader import FUZZ
from clinjudge.qa.benchmark.options import MCQ
from clinjudge.qa.fuzz.details import Detail, read_details
from clinjudge.qa.fuzz.options import FuzzOptions
from clinjudge.qa.fuzz.rewriters import Assumption
from clinjudge.qa.fuzz.targets import worked_answer
from clinjudge.qa.questions.gathering import distinct, read_questions, worked_examples
from clinjudge.qa.questions.key_check import shift_warnings
from clinjudge.qa.questions.problems import Problem
from clinjudge.qa.systems.lineup import line_up
from clinjudge.qa.systems.prompting import Builtin, Prompter, builtin_prompt
from clinjudge.qa.systems.responders import LOGITS
from clinjudge.runs.scoring import Data, default_folder, tables_of

USMLE_TAKERS = 0.766
_OF_THE_USMLE = re.compile(r"(?i)usmle|^step ?[123]")
_FEWEST_CONTROLS = 19
_OF_OTHER_TASKS = ("responses", "metrics", "bertscore_model", "bertscore_layer", "shuffles", "explanations", "images")


@dataclass(frozen=True)
class FuzzJob:
    problems: Sequence[Problem]
    own: FuzzOptions
    options: JudgeOptions
    method: str
    prompters: Sequence[Prompter]
    """By replicate."""
    source: Assumption | Sequence[Detail]
    human: float | None
    folder: Path
    warnings: list[str]
    overwrite: bool
    seed: int
    progress: bool

    @property
    def is_judged(self) -> bool:
        return "judge" in self.options.model_fields_set


def prepare_fuzz(
    data: Data,
    *,
    out: PathLike | None = None,
    overwrite: bool = False,
    seed: int = 0,
    progress: bool = True,
    **given: Any,
) -> FuzzJob:
    own = FuzzOptions.read({name: given.pop(name) for name in FuzzOptions.model_fields if name in given})
    options, tables = JudgeOptions.read(given), tables_of(data)
    _check_usage(own, options)
    check_seed(seed)
    [(_, method)] = line_up(MCQ, own, options, explain=False).values()
    questions = read_questions(MCQ, tables, own)
    chosen = distinct(questions)[: own.limit]
    sources = [] if own.examples is None else tables_of(own.examples)
    examples = worked_examples(MCQ, sources, tables, questions, own) if own.shots else []
    builtin = builtin_prompt(MCQ) if method == LOGITS else Builtin(FUZZ, "target.j2", worked_answer)
    prompters = [Prompter(builtin, own.prompt, examples, own.shots, seed + n) for n in range(own.replicates)]
    # The details belong in the vignette, wherever the table keeps that.
    problems = [replace(p, question="\n".join(filter(None, (p.context, p.question))), context="") for p in chosen]
    prompters[0].check(problems[0])
    source = Assumption(own.assumption) if own.rewriter else read_details(own.details)
    if isinstance(source, Assumption):
        source.render(problems[0])
    warnings = shift_warnings(questions, chosen)
    if not (own.rewriter or own.details or seems_english(" ".join(problem.question for problem in chosen[:50]))):
        warnings.append(
            "The library's details are in English, and the questions are not. Give --details or --rewriter."
        )
    for warning in warnings:
        log.warning("%s", warning)
    is_usmle = all(_OF_THE_USMLE.search(p.subject) or _OF_THE_USMLE.search(Path(p.file).name) for p in problems)
    named = default_folder("+".join(map(data_name, tables)), own.model[0], "fuzz", own.rewriter or "")
    folder, human = named if out is None else Path(out).expanduser(), own.human or (USMLE_TAKERS if is_usmle else None)
    return FuzzJob(
        problems, own, options, method, prompters, source, human, folder, warnings, overwrite, seed, progress
    )


def _check_usage(own: FuzzOptions, options: JudgeOptions) -> None:
    require_writers([own.rewriter] if own.rewriter else [])
    is_embedded = options.second_opinion or ("judge" in options.model_fields_set and EMBEDDED in options.judge)
    foreign = next((name for name in _OF_OTHER_TASKS if getattr(own, name)), None)
    faults = {
        "Name the one model to test with --model M.": len(own.model) != 1,
        f"'{foreign}' is not for 'qa fuzz'. Leave it out.": foreign,
        "Checking a rewrite needs an LLM judge. Name one with --judge MODEL, such as gpt-4o.": is_embedded,
        "--assumption and --rewriter-api-base are for a model that rewrites. Name one with --rewriter M.": (
            not own.rewriter and (own.assumption or own.rewriter_api_base)
        ),
        "--details stands in for a model that rewrites. Give it or --rewriter, and not both.": own.rewriter
        and own.details,
        f"--controls: with under {_FEWEST_CONTROLS}, p cannot reach 0.05. Give more, or 0 for no test.": (
            0 < own.controls < _FEWEST_CONTROLS
        ),
        "--examples are shown only with --shots N. Give that too.": own.examples is not None and not own.shots,
    }
    if fault := next((message for message, holds in faults.items() if holds), None):
        raise ClinjudgeError(fault)
