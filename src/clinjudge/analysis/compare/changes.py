"""Find the checklist items and rubric questions that a system gains and loses against another."""

from itertools import chain

from clinjudge.core.items import WORDED_BY_THE_JUDGE, fact_key
from clinjudge.core.records import VerdictRecord
from clinjudge.results.pairs.comparison import Change, Pair
from clinjudge.results.pairs.pairing import Pairing
from clinjudge.text.phrases import counted


def with_changes(pair: Pair, pairing: Pairing) -> Pair:
    paired = {
        name: {note.id for note, _ in notes}
        for name, notes in pairing.by_measure.items()
        if pairing.measures[name].has_shared_items
    }
    gained: list[Change] = []
    lost: list[Change] = []
    unshared = 0
    for first, second in pairing.notes:
        if not (measures := {measure for measure, ids in paired.items() if first.id in ids}):
            continue
        old, new = pairing.baseline.run.load(first.position), pairing.candidate.run.load(second.position)
        earlier = {(v.measure, fact_key(v.item)): v for v in chain(*old.by_measure().values())}
        for now in chain(*new.by_measure().values()):
            if now.measure not in measures:
                continue
            before = earlier.get((now.measure, fact_key(now.item)))
            unshared += before is None and now.origin in WORDED_BY_THE_JUDGE
            if before and {before.passed, now.passed} == {True, False}:
                (gained if now.passed else lost).append(_change(before, now))
    reworded = (
        f"The judge worded {counted(unshared, 'recall item')} differently in the two runs. They count in recall, but "
        "not as gained or lost. To have one list, score both systems in one run, or give both the same --cache DIR."
    )
    return pair.model_copy(
        update={
            "gained": sorted(gained, key=lambda change: change.importance != "critical"),
            "lost": sorted(lost, key=lambda change: change.importance != "critical"),
            "items_gained": len(gained) if paired else None,
            "items_lost": len(lost) if paired else None,
            "notices": [*pair.notices, *([reworded] if unshared else [])],
        }
    )


def _change(before: VerdictRecord, now: VerdictRecord) -> Change:
    passing, failing = (now, before) if now.passed else (before, now)
    return Change(
        id=now.id,
        measure=now.measure,
        item=now.item,
        item_id=now.item_id,
        importance=now.importance,
        explanation=failing.explanation,
        evidence=(passing if passing.verdict == "yes" else failing).evidence,
    )
