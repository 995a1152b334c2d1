"""Gathers a run's results as its notes are judged."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Literal

from clinjudge.core.items import VERACITY, Measured, verdict_records
from clinjudge.core.questions import Unjudged, Verdict
from clinjudge.core.records import NoteRecord, VerdictRecord
from clinjudge.core.summary import FORMAT, Agreement, Gap
from clinjudge.measures.wrong_transcripts import transcript_warnings
from clinjudge.results.index import JudgedNote
from clinjudge.results.scored import ScoredNote, scored_note
from clinjudge.results.scores import note_score
from clinjudge.runs.plan import Plan, some_notes
from clinjudge.stats.agreement import AgreementTally

_LOW_VERACITY = 0.6
_GapKey = tuple[str, Literal["failed", "skipped", "pending"], str]


class Results:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._scored: dict[int, ScoredNote] = {}
        self._agreement: dict[str, AgreementTally] = defaultdict(AgreementTally)
        self._faults_unnamed = 0
        self._low: list[int] = []
        self._items_lacking: Counter[_GapKey] = Counter()
        self._notes_lacking: Counter[_GapKey] = Counter()

    def add(self, position: int, by_measure: dict[str, Measured]) -> JudgedNote:
        """Counts a note in, and gives its stored form."""
        note = self._plan.notes[position]
        verdicts: list[VerdictRecord] = []
        scores, errors = {}, {}
        for measure, measured in by_measure.items():
            if isinstance(measured, Unjudged):
                scores[measure], errors[measure] = note_score(measure, []), measured.reason
                self._notes_lacking[_gap_key(measure, measured)] += 1
                continue
            records = verdict_records(note, measure, measured)
            scores[measure] = note_score(measure, records)
            verdicts += records
            self._faults_unnamed += sum(record.fault_unnamed and not record.repeat for record in records)
            for votes in (item.answer.votes for item in measured if item.answer.votes and not item.repeat):
                cast = (vote.answer for vote in votes if not vote.second_opinion)
                self._agreement[measure].add([answer.value for answer in cast if isinstance(answer, Verdict)])
            lacking = [_gap_key(measure, i.answer) for i in measured if isinstance(i.answer, Unjudged) and not i.repeat]
            self._items_lacking.update(lacking)
            self._notes_lacking.update(set(lacking))
        record = NoteRecord(
            format=FORMAT,
            id=note.id,
            system=note.system,
            note=note.text,
            transcript=note.transcript,
            reference=note.reference,
            context=note.context,
            columns=dict(note.columns),
            scores=scores,
            errors=errors,
            **({"images": note.images} if note.images else {}),
            **({"earlier_note": note.earlier_text} if note.earlier_text else {}),
        )
        skipped = [m for m, found in by_measure.items() if isinstance(found, Unjudged) and found.kind == "skipped"]
        self._scored[position] = scored = scored_note(position, JudgedNote(record, verdicts), skipped)
        veracity = scores[VERACITY].score if VERACITY in scores else None
        if veracity is not None and veracity < _LOW_VERACITY and not scored.is_empty:
            self._low.append(position)
        return JudgedNote(record.model_copy(update={"no_content": True}) if scored.is_empty else record, verdicts)

    def notes(self) -> list[ScoredNote]:
        return [self._scored[position] for position in range(len(self._plan.notes))]

    def agreement(self) -> dict[str, Agreement]:
        return {measure: found for measure in self._plan.measures if (found := self._agreement[measure].result())}

    def warnings(self) -> Iterator[str]:
        if empty := [self._plan.notes[note.position] for note in self.notes() if note.is_empty]:
            yield f"{some_notes(empty)} empty, or without clinical content. That counts against every gate."
        yield from transcript_warnings(self._plan.notes, sorted(self._low))
        if self._faults_unnamed:
            yield (
                f"The judge named no fault for {self._faults_unnamed} of the facts that it refused. The scores count "
                "them as unsupported, and gates as contradicted."
            )

    def gaps(self) -> list[Gap]:
        return [
            Gap(measure=key[0], kind=key[1], reason=key[2], items=self._items_lacking[key], notes=notes)
            for key, notes in sorted(self._notes_lacking.items())
        ]


def _gap_key(measure: str, why: Unjudged) -> _GapKey:
    return measure, "failed" if why.kind == "too long" else why.kind, why.reason
