"""The verdicts before and after each change are compared here, for probe.json and trials.jsonl."""

from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any

from clinjudge.analysis.probe.changes import Change
from clinjudge.analysis.probe.planting import DELETION, HARMLESS
from clinjudge.analysis.probe.transcript_index import content_words
from clinjudge.analysis.probe.variants import Variant
from clinjudge.core.dicts import OutcomeDict
from clinjudge.core.items import fact_key
from clinjudge.core.records import VerdictRecord
from clinjudge.core.risk import MAJOR
from clinjudge.core.summary import FORMAT, Figure, Outcome, Stored
from clinjudge.measures.veracity import Veracity
from clinjudge.stats.bootstrap import bootstrap
from clinjudge.stats.intervals import by_encounter, clustered_share
from clinjudge.text.note.parsing import parse_note
from clinjudge.text.sentences import Span

TRIALS_FILE = "trials.jsonl"
BY_RULE = {"model": "rules"}
"""This is the setup of a probe without a planter."""
Verdicts = Sequence[VerdictRecord]
_WORST_FIRST = ("no", "unclear", "yes")


class VariantRecord(Stored):
    format: int
    id: str
    system: str
    kind: str
    judged: bool
    sentence: str | None
    changed_sentence: str | None
    added_turn: str | None = None
    """The transcript was changed, and now says this too."""
    verdict: str | None
    """This is the worst verdict on the facts that hold the error, or None where the judge made no fact of it."""
    untouched_verdict: str | None
    sentences: int
    """So many sentences were compared, for a harmless change."""
    newly_refused: int
    newly_passed: int
    drift: float | None
    """The note's strict veracity changed by this much."""
    facts: list[VerdictRecord]
    """These are the verdicts on the error, or those that a harmless change turned."""
    untouched_facts: list[VerdictRecord]


class ErrorFigures(Stored):
    planted: int
    judged: int
    caught: Figure
    """This share of the errors got `no`."""
    called_major: Figure = Figure(value=None, interval=None)
    """This share got `no`, and was called major."""
    unclear: int
    false_alarms: Figure
    """This share of the same facts got `no` untouched."""
    drift: Figure


class HarmlessFigures(Stored):
    planted: int
    judged: int
    sentences: int
    false_alarms: Figure
    """This share of the sentences got `no` only after the change."""
    let_through: Figure
    """This share got `no` only before the change."""
    drift: Figure


class ProbeSummary(Outcome):
    signature: str
    judge: str
    judge_identity: dict[str, Any]
    setup: dict[str, Any] | None = None
    """This says what planted the errors."""
    notes: int
    errors: dict[str, ErrorFigures]
    harmless: dict[str, HarmlessFigures]


class ProbeDict(OutcomeDict):
    signature: str
    judge: str
    judge_identity: dict[str, Any]
    setup: dict[str, Any]
    notes: int
    errors: dict[str, dict[str, Any]]
    harmless: dict[str, dict[str, Any]]


def variant_record(variant: Variant, before: Verdicts | None, after: Verdicts | None) -> VariantRecord:
    """Compare the verdicts before and after a change. They are None for a note whose facts could not be extracted."""
    change, sentence = variant.change, variant.change.sentence
    facts: Verdicts = []
    untouched: Verdicts = []
    pairs: list[tuple[Verdicts, Verdicts]] = []
    changed_sentence = None
    if variant.kind == DELETION:
        untouched, facts = before or [], after or []
    elif change.names:
        untouched, facts = ([own for own in side or () if _names(own, change.names)] for side in (before, after))
    elif variant.kind in HARMLESS:
        spans = [(s.start, s.end) for s in parse_note(variant.untouched.text).claims]
        pairs = [(_within(before, span), _within(after, change.moved(span))) for span in spans]
        pairs = [(old, new) for old, new in pairs if _worst(old) and _worst(new)]
        turned = [(old, new) for old, new in pairs if (_worst(old) == "no") != (_worst(new) == "no")]
        untouched, facts = [fact for old, _ in turned for fact in old], [fact for _, new in turned for fact in new]
    else:
        changed_sentence = variant.changed.text[slice(*change.faulty_span())].strip()
        untouched, facts = _facts_of_error(change, before, after)
    whole = before is not None and after is not None and all(fact.verdict for fact in (*before, *after))
    judged = whole or (
        before is not None and bool(facts) and not pairs and all(f.verdict for f in (*facts, *untouched))
    )
    worst = _flagged if change.names else _worst
    return VariantRecord(
        format=FORMAT,
        id=variant.changed.id,
        system=variant.changed.system,
        kind=variant.kind,
        judged=judged,
        sentence=sentence.text if sentence else None,
        changed_sentence=changed_sentence,
        added_turn=change.spoken[0].text.strip() if change.spoken else None,
        verdict=None if pairs else worst(facts),
        untouched_verdict=None if pairs else worst(untouched),
        sentences=len(pairs),
        newly_refused=sum(_worst(old) != "no" == _worst(new) for old, new in pairs),
        newly_passed=sum(_worst(old) == "no" != _worst(new) for old, new in pairs),
        drift=_strict(after) - _strict(before)
        if whole and before and after and variant.changed.only == (Veracity.name,)
        else None,
        facts=list(facts),
        untouched_facts=list(untouched),
    )


def error_figures(variants: Sequence[VariantRecord], seed: int) -> ErrorFigures:
    judged = [variant for variant in variants if variant.judged]
    return ErrorFigures(
        planted=len(variants),
        judged=len(judged),
        caught=_share(judged, lambda t: (t.verdict == "no", 1), seed),
        called_major=_share(judged, lambda t: (_flagged(t.facts) == "no", 1), seed),
        unclear=sum(variant.verdict == "unclear" for variant in judged),
        false_alarms=_share(judged, lambda t: (t.untouched_verdict == "no", t.untouched_verdict is not None), seed),
        drift=_drift(judged, seed),
    )


def harmless_figures(variants: Sequence[VariantRecord], seed: int) -> HarmlessFigures:
    judged = [variant for variant in variants if variant.judged]
    return HarmlessFigures(
        planted=len(variants),
        judged=len(judged),
        sentences=sum(variant.sentences for variant in judged),
        false_alarms=_share(judged, lambda t: (t.newly_refused, t.sentences), seed),
        let_through=_share(judged, lambda t: (t.newly_passed, t.sentences), seed),
        drift=_drift(judged, seed),
    )


def _within(facts: Verdicts | None, span: Span) -> Verdicts:
    return [f for f in facts or () if f.note_span and f.note_span[0] < span[1] and span[0] < f.note_span[1]]


def _facts_of_error(change: Change, before: Verdicts | None, after: Verdicts | None) -> tuple[Verdicts, Verdicts]:
    """Return the facts that the error is about, untouched and changed. A `no` to any other fact is no catch."""
    old = _within(before, (change.sentence.start, change.sentence.end)) if change.sentence else []
    known = set() if change.spoken else {fact_key(fact.item) for fact in old}
    new = [fact for fact in _within(after, change.faulty_span()) if fact_key(fact.item) not in known]
    # If the judge reworded the fact, all count that do not still have the old value.
    reworded = [fact for fact in new if change.was == change.becomes or not _holds(fact, change.was)]
    return [f for f in old if _holds(f, change.was)] or old, [f for f in new if _holds(f, change.becomes)] or reworded


def _holds(fact: VerdictRecord, words: str) -> bool:
    return content_words(words) <= content_words(fact.item)


def _names(item: VerdictRecord, names: Sequence[str]) -> bool:
    return any(_holds(item, name) for name in names)


def _flagged(facts: Verdicts) -> str | None:
    """A minor omission raises no risk, so only a major one counts as a `no`."""
    if any(own.verdict == "no" and own.severity == MAJOR for own in facts):
        return "no"
    return "unclear" if _worst(facts) == "no" else _worst(facts)


def _worst(facts: Verdicts) -> str | None:
    return next((verdict for verdict in _WORST_FIRST if any(fact.verdict == verdict for fact in facts)), None)


def _strict(facts: Verdicts) -> float:
    return fmean(bool(fact.passed) for fact in facts if not fact.repeat)


def _share(variants: Sequence[VariantRecord], counts: Callable[[VariantRecord], tuple[int, int]], seed: int) -> Figure:
    return clustered_share(by_encounter((variant.id, *counts(variant)) for variant in variants), seed)


def _drift(variants: Sequence[VariantRecord], seed: int) -> Figure:
    drifts = [(variant.id, variant.drift) for variant in variants if variant.drift is not None]
    if not drifts:
        return Figure(value=None, interval=None)
    return bootstrap(lambda rows: {"mean": fmean(drifts[at][1] for at in rows)}, [id for id, _ in drifts], seed)["mean"]
