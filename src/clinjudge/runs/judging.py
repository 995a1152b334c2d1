"""Every measure is applied to every case here, and the results are gathered."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from clinjudge.core.case import Case
from clinjudge.core.items import Measured
from clinjudge.core.judge import Judge
from clinjudge.core.measure import Measure
from clinjudge.core.questions import Answer, Unjudged, Verdict
from clinjudge.core.records import JudgedNote, NoteRecord, VerdictRecord
from clinjudge.core.risk import note_risk
from clinjudge.core.signature import signature
from clinjudge.core.summary import FORMAT, Agreement, Gap, Summary
from clinjudge.core.tasks import in_turn, together
from clinjudge.models.calls import Calls
from clinjudge.models.forecast import RESTS_ON_STAND_INS
from clinjudge.results.risk import risk_counts
from clinjudge.results.scored import ScoredNote, scored_note, system_risks, system_scores
from clinjudge.results.scores import note_score
from clinjudge.results.verdicts import verdict_records
from clinjudge.stats.concordance import AgreementTally


async def judge_cases(
    cases: Sequence[Case],
    measures: Sequence[Measure],
    judge: Judge,
    on_judged: Callable[[int, dict[str, Measured]], None],
) -> None:
    """Give each case's position and its items by measure to `on_judged`, as soon as it is judged."""
    first_seen: dict[str, int] = {}
    for position, case in enumerate(cases):
        first_seen.setdefault(case.id, position)
    # An encounter's notes go together, while its transcript is still indexed here or cached by the provider.
    order = sorted(range(len(cases)), key=lambda position: first_seen[cases[position].id])

    async def work(position: int) -> None:
        case = cases[position]
        RESTS_ON_STAND_INS.set(case.is_stand_in)
        own = [measure for measure in measures if not case.only or measure.name in case.only]
        found = await together(measure.items(case, judge) for measure in own)
        on_judged(position, {measure.name: items for measure, items in zip(own, found, strict=True)})

    try:
        await in_turn(work, order, judge.notes_at_once, staggered=True)
    finally:
        await judge.close()


def setups(measures: Iterable[Measure]) -> dict[str, str]:
    return {measure.name: measure.setup for measure in measures if measure.setup}


class Collector:
    """A collector keeps a small tally of each judged case, from which the summary is made."""

    def __init__(self, cases: Sequence[Case], measures: Sequence[Measure]) -> None:
        self._cases, self.measures = cases, {measure.name: measure for measure in measures}
        self._scored: dict[int, ScoredNote] = {}
        self._agreement: dict[str, AgreementTally] = defaultdict(AgreementTally)
        self._items_lacking: Counter[tuple[str, Unjudged]] = Counter()
        self._notes_lacking: Counter[tuple[str, Unjudged]] = Counter()

    def add(self, position: int, by_measure: Mapping[str, Measured]) -> JudgedNote:
        """Count a case in, and return its stored form."""
        case, verdicts = self._cases[position], list[VerdictRecord]()
        errors = {name: why for name, why in by_measure.items() if isinstance(why, Unjudged)}
        scores = {}
        for name, measured in by_measure.items():
            items = [] if isinstance(measured, Unjudged) else measured
            verdicts += (records := verdict_records(case, self.measures[name], items))
            scores[name] = note_score(self.measures[name], records)
            self._count(name, [item.answer for item in items if not item.repeat])
        self._notes_lacking.update((name, replace(why, votes=())) for name, why in errors.items())
        record = NoteRecord(
            format=FORMAT,
            id=case.id,
            system=case.system,
            note=case.text,
            transcript=case.source,
            reference=case.reference,
            context=case.context,
            columns=dict(case.columns),
            scores=scores,
            errors={name: why.reason for name, why in errors.items()},
            **({"images": case.images} if case.images else {}),
            **({"earlier_note": case.earlier_text} if case.earlier_text else {}),
        )
        skipped = [name for name, why in errors.items() if why.kind == "skipped"]
        self._scored[position] = scored = scored_note(position, JudgedNote(record, verdicts), self.measures, skipped)
        counts = risk_counts(scored.tallies, self.measures)
        found = {"risk": note_risk(counts) if counts else None} | ({"no_content": True} if scored.is_empty else {})
        return JudgedNote(record.model_copy(update=found), verdicts)

    def notes(self) -> list[ScoredNote]:
        return [self._scored[position] for position in range(len(self._cases))]

    def agreement(self) -> dict[str, Agreement]:
        return {name: found for name in self.measures if (found := self._agreement[name].result())}

    def warn(self, calls: Calls) -> None:
        for name, measure in self.measures.items():
            own = [note for note in self.notes() if name in note.tallies]
            cases = [self._cases[note.position] for note in own]
            for warning in measure.warnings(cases, [note.tallies[name] for note in own]):
                calls.warn(warning.words(with_ids=False))

    def summary(
        self,
        outcome: Mapping[str, Any],
        judge: Judge,
        calls: Calls,
        signed: Mapping[str, object],
        seed: int,
        unscored: Sequence[Measure] = (),
    ) -> Summary:
        """`outcome` has the fields of an `Outcome`, and `signed` further parts of the signature."""
        identity, notes = judge.identity(), self.notes()
        parts = {**identity, "revision": sorted(calls.revisions), "rubrics": setups(self.measures.values())}
        for measure in self.measures.values():
            parts |= measure.signed(self._cases)
        risks = system_risks(notes, self.measures, seed)
        return Summary(
            **outcome,
            signature=signature({**parts, **signed, "seed": seed}),
            judge=judge.name,
            judge_identity=identity,
            rubrics=setups([*unscored, *self.measures.values()]),
            facts_from=None,
            **({"risk": risks} if risks else {}),
            systems=system_scores(notes, self.measures, seed),
            agreement=self.agreement(),
        )

    def gaps(self) -> list[Gap]:
        gaps = (
            why.as_gap(name, notes, self._items_lacking[name, why], may_skip=self.measures[name].may_be_skipped)
            for (name, why), notes in self._notes_lacking.items()
        )
        return sorted(gaps, key=lambda gap: (gap.measure, gap.kind, gap.reason))

    def _count(self, measure: str, answers: Sequence[Answer]) -> None:
        for answer in (answer for answer in answers if answer.votes):
            cast = (vote.answer for vote in answer.votes if not vote.second_opinion)
            self._agreement[measure].add([own.value for own in cast if isinstance(own, Verdict)])
        lacking = [(measure, replace(answer, votes=())) for answer in answers if isinstance(answer, Unjudged)]
        self._items_lacking.update(lacking)
        self._notes_lacking.update(set(lacking))
