"""Decides gates. What went unjudged counts against the system, so a failing judge never lets a release through."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from statistics import fmean

from clinjudge.core.items import HEALTHBENCH
from clinjudge.core.shares import NOTES_CONTRADICTED, Counts, shares_of
from clinjudge.core.summary import GateResult, Score, Summary, SystemScore
from clinjudge.results.gates.naming import AGREEMENT, ENDS, Gate
from clinjudge.results.scored import ScoredNote
from clinjudge.text.headings import known_section
from clinjudge.text.phrases import NOUNS, counted

_DIGITS = 9
"""Enough to keep 0.9 from failing a limit of 0.9."""
_FAULT_COUNTS = ("contradicted", "unsupported", "review")


def check_gates(gates: Sequence[Gate], summary: Summary, notes: Sequence[ScoredNote]) -> list[GateResult]:
    return [result for gate in gates for result in _check(gate, summary, notes)]


def _check(gate: Gate, summary: Summary, notes: Sequence[ScoredNote]) -> Iterator[GateResult]:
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
            yield _result(
                gate, system, None, None, f"there is no '{gate.section}' among {gate.parts}: {', '.join(parts)}"
            )
            continue
        score = parts[part] if part else whole
        name, _, end = gate.figure.partition(".")
        value = getattr(score, name)
        value = value[ENDS.index(end)] if end and value else value
        counts = [getattr(tally, gate.parts).get(part, Counts()) if part else tally.counts for tally in tallies]
        empty = [bool(tally.counts["empty"]) for tally in tallies]
        worst = None if value is None else value + _worst_shift(gate, name, score, counts, empty)
        yield _result(gate, system, value, worst, _obstacle(whole, NOUNS[summary.kind].note), sum(empty))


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


def _worst_shift(gate: Gate, field: str, score: Score, notes: Sequence[Counts], empty: Sequence[bool]) -> float:
    """How far the figure would move if every unjudged item and every empty note went the wrong way.

    An empty note weighs as much as an average one. An interval moves with its share.
    """
    total = _signed_sum(notes)
    share = next((s for s in shares_of(gate.measure or "") if field in (s.figure, s.interval_field)), None)
    if share is None:
        unsure = total["total"] - total["judged"] + total["fault unnamed"] * (field == "contradicted") + sum(empty)
        return unsure if field in _FAULT_COUNTS and not gate.under else 0
    if share.figure == NOTES_CONTRADICTED:
        known = [(c, is_empty) for c, is_empty in zip(notes, empty, strict=True) if c["total"] or is_empty]
        worst = sum(is_empty or _may_be_contradicted(counts) for counts, is_empty in known) / len(known)
    elif (total["judged"] == total["total"] and not any(empty)) or share.measure == HEALTHBENCH:
        return 0  # where HealthBench lacks a verdict the answer is unjudged, and the gate fails for that
    elif share.counts_points(total):
        worst = max(total["earned"] + total["at risk" if gate.under else "at stake"], 0) / (
            total["possible"] + total["at stake"]
        )
    else:
        (passed, judged), asked = share.of(total), total["critical total" if share.figure == "critical" else "total"]
        worst = (passed + (asked - judged) * (not gate.under)) / asked * (1 - fmean(empty) * gate.under)
    return float(share.shown(worst) - getattr(score, share.figure))


def _may_be_contradicted(note: Counts) -> bool:
    return bool(note["contradicted"] or note["fault unnamed"] or note["judged"] < note["total"])


def _signed_sum(notes: Sequence[Counts]) -> Counts:
    """Adding counters would drop what is negative."""
    total = Counts()
    for counts in notes:
        total.update(counts)
    return total


def _result(
    gate: Gate, system: str | None, value: float | None, worst: float | None, obstacle: str | None, empty: int = 0
) -> GateResult:
    worst = None if worst is None else round(worst, _DIGITS)
    against = f"{counted(empty, 'empty note')} and any unjudged items" if empty else "the unjudged items"
    if value is None or worst is None:
        passed, reason = (
            False,
            obstacle or f"the figure has no value{f' ({empty:,} of the notes are empty)' * bool(empty)}",
        )
    else:
        passed = not obstacle and (worst >= gate.limit if gate.under else worst <= gate.limit)
        reason = f"it is {_shown(value, gate.limit)}"
        if worst != round(value, _DIGITS):
            reason += f", or {_shown(worst, gate.limit)} with {against} counted against it"
        reason += f", but {obstacle}" if obstacle else ""
    return GateResult(gate=str(gate), system=system, passed=passed, value=worst, reason=reason)


def _shown(value: float, limit: float) -> str:
    """With as many digits as it takes to tell it from the limit."""
    digits = next((n for n in range(3, _DIGITS) if round(value, n) != limit), _DIGITS)
    return f"{value:,.{digits}f}".rstrip("0").rstrip(".")
