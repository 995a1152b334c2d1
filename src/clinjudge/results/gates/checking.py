"""Gates are decided here. Unjudged items count against the system, so a failing judge lets no release through."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from typing import cast

from clinjudge.core.measure import Measure
from clinjudge.core.risk import MAJOR, UNGRADED, is_undecided
from clinjudge.core.shares import EMPTY, Counts, summed
from clinjudge.core.summary import GateResult, Score, Summary, SystemRisk, SystemScore
from clinjudge.results.gates.naming import AGREEMENT, BY_CATEGORY, ENDS, RISK, Gate, share_of
from clinjudge.results.scored import ScoredRun, risk_by_system
from clinjudge.text.headings import known_section
from clinjudge.text.phrases import NOUNS, counted

_DIGITS = 9
"""So many digits keep 0.9 from failing a limit of 0.9."""


def check_gates(gates: Sequence[Gate], run: ScoredRun) -> list[GateResult]:
    return [result for gate in gates for result in _check(gate, run)]


def _check(gate: Gate, run: ScoredRun) -> Iterator[GateResult]:
    summary, notes = run.summary, run.notes
    if gate.measure is None and gate.figure.startswith(RISK):
        yield from _check_risk(gate, run)
        return
    if gate.measure is None:
        value = _run_figure(gate.figure, summary)
        yield _result(gate, None, value, value, None)
        return
    for system in [gate.system] if gate.system else summary.systems:
        if (whole := summary.systems[system].get(gate.measure)) is None:
            if gate.system:
                yield _result(gate, system, None, None, "this system was not scored for it")
            continue  # logits come with no explanation to score
        parts, tallies = getattr(whole, gate.parts), [n.tallies[gate.measure] for n in notes if n.system == system]
        part = gate.section and _named(parts, gate.section)
        if gate.section and not part:
            obstacle = f"there is no '{gate.section}' among {gate.parts}: {', '.join(parts)}"
            yield _result(gate, system, None, None, obstacle)
            continue
        score = parts[part] if part else whole
        name, value = gate.figure.partition(".")[0], _value(score, gate.figure)
        counts = [getattr(tally, gate.parts).get(part, Counts()) if part else tally.counts for tally in tallies]
        empty = [bool(tally.counts[EMPTY]) for tally in tallies]
        measure = run.measures[gate.measure]
        worst = None if value is None else value + _worst_shift(gate, measure, name, score, counts, empty)
        hindrance = _obstacle(whole, NOUNS[summary.kind].note)
        if value is None and (ungraded := summed(counts)[UNGRADED]) and (MAJOR in name or name == BY_CATEGORY):
            hindrance = _no_severity(ungraded)
        yield _result(gate, system, value, worst, hindrance, sum(empty))


def _check_risk(gate: Gate, run: ScoredRun) -> Iterator[GateResult]:
    """Every note whose risk is not known counts as one at major risk."""
    for system, notes in risk_by_system(run.notes, run.measures).items():
        if gate.system in (None, system):
            risk, undecided = run.summary.risk[system], sum(map(is_undecided, notes))
            if (value := _value(risk, gate.figure.partition(".")[2])) is None:
                why = _no_severity(risk.ungraded) if risk.ungraded else f"{counted(undecided, 'note')} went unjudged"
                yield _result(gate, system, None, None, why)
            else:
                shift = (risk.notes_at_risk + undecided) / risk.notes_total - (risk.notes_major or 0)
                yield _result(gate, system, value, value + shift, None)


def _no_severity(ungraded: int) -> str:
    return f"the judge gave no severity for {counted(ungraded, 'finding')}"


def _value(figures: Score | SystemRisk, path: str) -> float | None:
    name, _, part = path.partition(".")
    if name == BY_CATEGORY and isinstance(figures, SystemScore):
        return None if figures.major is None else (figures.categories or {}).get(part.replace("_", " "), 0)
    value = getattr(figures, name)
    return cast("float | None", value[ENDS.index(part)] if part and value else value)


def _run_figure(path: str, summary: Summary) -> float | None:
    if path.startswith(AGREEMENT):
        measure, _, name = path.removeprefix(f"{AGREEMENT}.").rpartition(".")
        return getattr(summary.agreement.get(measure), name, None)
    value: float | None = reduce(getattr, path.split("."), summary)  # type: ignore[assignment]
    return value


def _named(parts: Iterable[str], wanted: str) -> str | None:
    return next((part for part in parts if part.casefold() == wanted.casefold() or part == known_section(wanted)), None)


def _obstacle(score: SystemScore, noun: str) -> str | None:
    if score.skipped:
        return f"this judge skipped {counted(score.skipped, 'question')}"
    if score.notes_skipped:
        return f"this judge skipped {counted(score.notes_skipped, noun)}"
    if unjudged := score.notes_total - score.notes_judged:
        return f"{counted(unjudged, noun)} could not be judged"
    return None


def _worst_shift(
    gate: Gate, measure: Measure, field: str, score: Score, notes: Sequence[Counts], empty: Sequence[bool]
) -> float:
    """Return how far the figure would move if all that is unjudged or empty went the wrong way.

    An interval moves with its share.
    """
    if share := share_of(measure, field):
        worst = share.at_worst(notes, empty, lowest=gate.under)
        return 0 if worst is None else float(share.shown(worst) - getattr(score, share.figure))
    total = summed(notes)
    unsure = total["total"] - total["judged"] + total["fault unnamed"] * (field == "contradicted") + sum(empty)
    if field in (MAJOR, BY_CATEGORY):
        may_be_any = field == BY_CATEGORY and not gate.figure.endswith(".other")
        return unsure + total[UNGRADED] + total[f"{MAJOR} other"] * may_be_any
    return unsure if field in measure.counted and not gate.under else 0


def _result(
    gate: Gate, system: str | None, value: float | None, worst: float | None, obstacle: str | None, empty: int = 0
) -> GateResult:
    worst = None if worst is None else round(worst, _DIGITS)
    against = f"{counted(empty, 'empty note')} and any unjudged items" if empty else "the unjudged items"
    if value is None or worst is None:
        passed = False
        reason = obstacle or f"the figure has no value{f' ({empty:,} of the notes are empty)' * bool(empty)}"
    else:
        passed = not obstacle and (worst >= gate.limit if gate.under else worst <= gate.limit)
        reason = f"it is {_shown(value, gate.limit)}"
        if worst != round(value, _DIGITS):
            reason += f", or {_shown(worst, gate.limit)} with {against} counted against it"
        reason += f", but {obstacle}" if obstacle else ""
    return GateResult(gate=str(gate), system=system, passed=passed, value=worst, reason=reason)


def _shown(value: float, limit: float) -> str:
    """Show a value with as many digits as it takes to tell it from the limit."""
    digits = next((n for n in range(3, _DIGITS) if round(value, n) != limit), _DIGITS)
    return f"{value:,.{digits}f}".rstrip("0").rstrip(".")
