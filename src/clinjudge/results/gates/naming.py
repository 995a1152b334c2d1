"""Reads `--fail-under` and `--fail-over`, before any model is called."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from clinjudge.core.errors import ClinjudgeError, raise_problems
from clinjudge.core.items import ACCURACY
from clinjudge.core.shares import NOTES_CONTRADICTED, NOTES_EMPTY, Share, shares_of
from clinjudge.core.summary import Agreement, Score, Spend
from clinjudge.results.scores import system_score

Limits: TypeAlias = str | Iterable[str] | Mapping[str, float]

USAGE, AGREEMENT = "usage", "agreement"
_LOWER_IS_BETTER = (
    NOTES_CONTRADICTED,
    NOTES_EMPTY,
    "contradicted",
    "unsupported",
    "unanswered",
    "calibration_error",
    "drop",
)
_CHOICE_FIGURES = ("macro", "unanswered", "calibration_error", "drop")
ENDS = ("low", "high")


@dataclass(frozen=True)
class Gate:
    under: bool
    """It fails below the limit. Otherwise, above."""
    limit: float
    figure: str
    measure: str | None = None
    """None for a figure of the whole run, which `figure` then names by its path."""
    section: str | None = None
    system: str | None = None
    parts: str = "sections"
    """What `section` is one of: sections, or tags."""

    def __str__(self) -> str:
        section = f"{self.parts}.{self.section}" if self.section else None
        path = ".".join(filter(None, (self.measure, section, self.figure)))
        return f"{path} at {'least' if self.under else 'most'} {self.limit:g}"


def read_gates(
    fail_under: Limits, fail_over: Limits, measures: Collection[str], systems: Collection[str]
) -> list[Gate]:
    gates, problems = [], []
    for under, limits in ((True, fail_under), (False, fail_over)):
        for text in _texts(limits):
            try:
                gates.append(_gate(text, under, measures, systems))
            except ClinjudgeError as error:
                problems.append(f"--fail-{'under' if under else 'over'} {text}: {error}")
    raise_problems(problems)
    return list(dict.fromkeys(gates))


def _texts(limits: Limits) -> Iterable[str]:
    if isinstance(limits, Mapping):
        return [f"{name}={limit}" for name, limit in limits.items()]
    return [limits] if isinstance(limits, str) else limits


def _gate(text: str, under: bool, measures: Collection[str], systems: Collection[str]) -> Gate:
    path, equals, number = (part.strip() for part in text.rpartition("="))
    limit = _number(number)
    if not (equals and path and math.isfinite(limit)):
        raise ClinjudgeError("give a figure, '=' and a number, as in veracity.strict=0.9.")
    system, path = _opening(path, systems, ":")
    measure, rest = _opening(path, measures, ".")
    if system is None and (whole := next((n for n in _run_figures(measures) if n.casefold() == path.casefold()), None)):
        return Gate(under, limit, whole)
    if measure is None:
        if ":" in path:
            raise ClinjudgeError(f"no system has this name. Choose from: {', '.join(systems)}.")
        if path.casefold().startswith((USAGE, AGREEMENT)):
            raise ClinjudgeError(f"no such figure of the whole run. Choose from: {', '.join(_run_figures(measures))}.")
        raise ClinjudgeError(f"this run has no such measure. Choose from: {', '.join(measures)}.")

    section, figure = _section_and_figure(rest, measure)
    is_share = figure in (share.figure for share in shares_of(measure)) or figure.endswith(
        (*ENDS, *_CHOICE_FIGURES, NOTES_EMPTY)
    )
    low, high = Share(measure).span
    if limit < 0 or (is_share and not low <= limit <= high):
        raise ClinjudgeError(f"this figure runs from {low} to {high}." if is_share else "no figure is negative.")
    if under and figure.startswith(_LOWER_IS_BETTER):
        raise ClinjudgeError("lower is better for this figure. Give --fail-over.")
    return Gate(
        under, limit, figure, measure, section, system, rest.partition(".")[0].casefold() if section else "sections"
    )


def _number(text: str) -> float:
    try:
        return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return math.nan


def _opening(path: str, names: Collection[str], separator: str) -> tuple[str | None, str]:
    """The name that the path opens with, and the rest. A name can hold the separator, as gpt-4.1 and llama3:8b do."""
    for name in sorted(names, key=lambda name: (-len(name), not path.startswith(name))):
        if path[: len(name)].casefold() == name.casefold() and path[len(name) :][:1] in (separator, ""):
            return name, path[len(name) + 1 :].strip()
    return None, path


def _section_and_figure(rest: str, measure: str) -> tuple[str | None, str]:
    keyword, _, within = rest.partition(".")
    if keyword.casefold() in ("sections", "tags") and within:
        known = [name for name in _figures(measure) if name.split(".")[0] in Score.model_fields]
        figure = next((name for name in known if within.casefold().endswith(f".{name}")), None)
        if not figure and "." in within:
            raise ClinjudgeError(f"end it with a figure. Choose from: {', '.join(known)}.")
        return (within[: -len(figure) - 1], figure) if figure else (within, "score")
    if (figure := rest.casefold().replace("-", "_") or "score") not in _figures(measure):
        raise ClinjudgeError(f"{measure} has no such figure. Choose from: {', '.join(_figures(measure))}.")
    return None, figure


def _figures(measure: str) -> Iterator[str]:
    for name, value in system_score(measure, [], seed=0).model_dump(exclude_unset=True).items():
        if name.endswith("interval"):
            yield from (f"{name}.{end}" for end in ENDS)
        elif not isinstance(value, bool | dict):
            yield name
    if measure == ACCURACY:
        yield from _CHOICE_FIGURES
        yield from (f"{name}_interval.{end}" for name in ("macro", "drop") for end in ENDS)


def _run_figures(measures: Collection[str]) -> list[str]:
    spent = [f"{USAGE}.{part}{name}" for part in ("", "new.") for name in Spend.model_fields]
    return spent + [f"{AGREEMENT}.{measure}.{name}" for measure in measures for name in Agreement.model_fields]
