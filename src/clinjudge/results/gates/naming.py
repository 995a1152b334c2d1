"""`--fail-under` and `--fail-over` are read here, before any model is called."""

import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeAlias, get_args

from clinjudge.core.errors import ClinjudgeError, raise_problems
from clinjudge.core.measure import Measure
from clinjudge.core.options import one_or_more
from clinjudge.core.questions import CATEGORIES, Fault
from clinjudge.core.risk import MAJOR
from clinjudge.core.shares import Share
from clinjudge.core.summary import Agreement, Spend
from clinjudge.results.risk import AT_RISK
from clinjudge.results.scores import note_score, system_score

GivenLimits: TypeAlias = str | Iterable[str] | Mapping[str, float]

USAGE, AGREEMENT, RISK, BY_CATEGORY = "usage", "agreement", "risk", "categories"
ENDS = ("low", "high")
_FAULT_COUNTS = (*get_args(Fault), MAJOR, BY_CATEGORY)
_LOWER_IS_BETTER = "lower is better for this figure. Give --fail-over."


@dataclass(frozen=True)
class Gate:
    under: bool
    """The gate fails below the limit if this is true, and above it otherwise."""
    limit: float
    figure: str
    measure: str | None = None
    """This is None for a figure of the whole run or of a system's risk, which `figure` then names by its path."""
    section: str | None = None
    system: str | None = None
    parts: str = "sections"
    """This says whether `section` is among the "sections" or the "tags" of a score."""

    def __str__(self) -> str:
        section = f"{self.parts}.{self.section}" if self.section else None
        path = ".".join(filter(None, (self.measure, section, self.figure)))
        return f"{path} at {'least' if self.under else 'most'} {self.limit:g}"


def read_gates(
    fail_under: GivenLimits, fail_over: GivenLimits, measures: Mapping[str, Measure], systems: Collection[str]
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


def _texts(limits: GivenLimits) -> Iterable[str]:
    if isinstance(limits, Mapping):
        return [f"{name}={limit}" for name, limit in limits.items()]
    return map(str, one_or_more(limits))


def _gate(text: str, under: bool, measures: Mapping[str, Measure], systems: Collection[str]) -> Gate:
    path, equals, number = (part.strip() for part in text.rpartition("="))
    limit = _number(number)
    if not (equals and path and math.isfinite(limit)):
        raise ClinjudgeError("give a figure, '=' and a number, as in veracity.strict=0.9.")
    system, path = _split_name(path, systems, ":")
    measure, rest = _split_name(path, measures, ".")
    if system is None and (whole := next((n for n in _run_figures(measures) if n.casefold() == path.casefold()), None)):
        return Gate(under, limit, whole)
    if measure is None and path.casefold().startswith(RISK) and any(own.grades_harm for own in measures.values()):
        return _risk_gate(path.casefold(), under, limit, system)
    if measure is None:
        if ":" in path:
            raise ClinjudgeError(f"no system has this name. Choose from: {', '.join(systems)}.")
        if path.casefold().startswith((USAGE, AGREEMENT)):
            raise ClinjudgeError(f"no such figure of the whole run. Choose from: {', '.join(_run_figures(measures))}.")
        raise ClinjudgeError(f"this run has no such measure. Choose from: {', '.join(measures)}.")

    own = measures[measure]
    section, figure = _section_and_figure(rest, own)
    name = figure.partition(".")[0]
    share = share_of(own, name)
    low, high = share.span if share else (0, 1)
    is_share = share is not None or name in own.command_figures
    if limit < 0 or (is_share and not low <= limit <= high):
        raise ClinjudgeError(f"this figure runs from {low} to {high}." if is_share else "no figure is negative.")
    if under and (share.lower_is_better if share else name in _FAULT_COUNTS or own.command_figures.get(name)):
        raise ClinjudgeError(_LOWER_IS_BETTER)
    return Gate(
        under, limit, figure, measure, section, system, rest.partition(".")[0].casefold() if section else "sections"
    )


def _risk_gate(path: str, under: bool, limit: float, system: str | None) -> Gate:
    known = [f"{RISK}.{AT_RISK.figure}", *(f"{RISK}.{AT_RISK.interval_field}.{end}" for end in ENDS)]
    if (figure := known[0] if path == RISK else path.replace("-", "_")) not in known:
        raise ClinjudgeError(f"{RISK} has no such figure. Choose from: {', '.join(known)}.")
    if under or not 0 <= limit <= 1:
        raise ClinjudgeError(_LOWER_IS_BETTER if under else "this figure runs from 0 to 1.")
    return Gate(under, limit, figure, system=system)


def share_of(measure: Measure, field: str) -> Share | None:
    """Return the share that this field of a score holds, or holds the interval of."""
    return next((share for share in measure.shares if field in (share.figure, share.interval_field)), None)


def _number(text: str) -> float:
    try:
        return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return math.nan


def _split_name(path: str, names: Collection[str], separator: str) -> tuple[str | None, str]:
    """Split off the name that the path opens with. A name can hold the separator, as gpt-5.5 and llama3:8b do."""
    for name in sorted(names, key=lambda name: (-len(name), not path.startswith(name))):
        if path[: len(name)].casefold() == name.casefold() and path[len(name) :][:1] in (separator, ""):
            return name, path[len(name) + 1 :].strip()
    return None, path


def _section_and_figure(rest: str, measure: Measure) -> tuple[str | None, str]:
    keyword, _, within = rest.partition(".")
    if keyword.casefold() in ("sections", "tags") and within:
        known = [name for name in _figures(measure) if name.split(".")[0] in note_score(measure, []).model_fields_set]
        figure = next((name for name in known if within.casefold().endswith(f".{name}")), None)
        if not figure and "." in within:
            raise ClinjudgeError(f"end it with a figure. Choose from: {', '.join(known)}.")
        return (within[: -len(figure) - 1], figure) if figure else (within, "score")
    if (figure := re.sub("[- ]", "_", rest.casefold()) or "score") not in _figures(measure):
        raise ClinjudgeError(f"{measure.name} has no such figure. Choose from: {', '.join(_figures(measure))}.")
    return None, figure


def _figures(measure: Measure) -> Iterator[str]:
    stored = system_score(measure, [], seed=0).model_dump(exclude_unset=True)
    for name, value in (stored | dict.fromkeys(measure.command_figures)).items():
        if name.endswith("interval"):
            yield from (f"{name}.{end}" for end in ENDS)
        elif name == BY_CATEGORY:
            yield from (f"{name}.{category.replace(' ', '_')}" for category in CATEGORIES)
        elif not isinstance(value, bool | dict):
            yield name


def _run_figures(measures: Collection[str]) -> list[str]:
    spent = [f"{USAGE}.{part}{name}" for part in ("", "new.") for name in Spend.model_fields]
    return spent + [f"{AGREEMENT}.{measure}.{name}" for measure in measures for name in Agreement.model_fields]
