"""Gather what a report, a Markdown summary or an export shows, of one run or of several."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from clinjudge.core.items import Origin
from clinjudge.core.records import JudgedNote, VerdictRecord
from clinjudge.core.signature import seed_of
from clinjudge.core.summary import GateResult, Summary, SystemRisk
from clinjudge.report.wording import gap_sentence
from clinjudge.results.pairs.comparison import Comparison, JudgePair, Pair
from clinjudge.results.pairs.differences import systems_within
from clinjudge.results.pairs.systems import ScoredSystem, run_names, systems_of
from clinjudge.results.scored import ScoredNote, ScoredRun
from clinjudge.results.scores import section_name
from clinjudge.results.slices import Slicer, with_slices
from clinjudge.text.phrases import NOUNS, Nouns


@dataclass(frozen=True)
class Contents:
    runs: Sequence[ScoredRun]
    slicers: Sequence[Slicer]
    pairs: Sequence[Pair]
    gates: Sequence[GateResult]
    with_text: bool
    judges: Sequence[JudgePair] = ()
    warnings: Sequence[str] = ()
    is_comparison: bool = False
    reworded: Callable[[str], str] = str
    """The app rewords our advice with this, since its users have no terminal."""

    @classmethod
    def of_comparison(
        cls, comparison: Comparison, runs: Sequence[ScoredRun], slicers: Sequence[Slicer], seed: int, *, with_text: bool
    ) -> "Contents":
        sliced = [with_slices(run, slicers, seed) for run in runs]
        found = comparison.pairs, comparison.gates, with_text, comparison.judges, comparison.warnings
        return cls(sliced, slicers, *found, is_comparison=True)

    @classmethod
    def of_run(cls, run: ScoredRun, slicers: Sequence[Slicer], gates: Sequence[GateResult], *, with_text: bool) -> Self:
        seed = seed_of(run.summary.signature)
        run = with_slices(run, slicers, seed)
        return cls([run], slicers, systems_within(run, slicers, seed), gates, with_text)

    def summary(self) -> Summary:
        """Return the one run's summary, with its slices, conclusions and gates."""
        return self.runs[0].summary.model_copy(update={"conclusions": self.conclusions, "gates": list(self.gates)})

    @cached_property
    def systems(self) -> list[ScoredSystem]:
        return systems_of(self.runs)

    @cached_property
    def named_runs(self) -> dict[str, ScoredRun]:
        return dict(zip(run_names(self.runs), self.runs, strict=True))

    @property
    def risks(self) -> dict[str, SystemRisk]:
        return {own.name: risk for own in self.systems if (risk := own.run.summary.risk.get(own.name_in_run))}

    @property
    def nouns(self) -> Nouns:
        return NOUNS[self.runs[0].summary.kind]

    @property
    def conclusions(self) -> list[str]:
        return [*(pair.conclusion for pair in self.judges), *(pair.conclusion for pair in self.pairs)]

    def notices(self) -> Iterator[str]:
        """Say what went unjudged, and give any other reason for care. No notice holds patient text."""
        yield from self.warnings
        for name, run in self.named_runs.items():
            summary, opening = run.summary, f"{name}: " if len(self.runs) > 1 else ""
            stopped = [f"The run stopped early: {summary.stopped}"] if summary.stopped else []
            for notice in (*stopped, *(gap_sentence(gap, self.nouns.note) for gap in summary.gaps), *summary.warnings):
                yield opening + self.reworded(notice)

    def shown_id(self, encounter: str) -> str:
        return encounter if self.with_text else f"{self.nouns.encounter.capitalize()} {self._numbers[encounter]}"

    def load(self, run: ScoredRun, note: ScoredNote) -> JudgedNote:
        """Load a note, without its texts if they are not wanted. Every output must get its notes from here."""
        judged = run.load(note.position).with_errors(self.reworded)
        if self.with_text:
            return judged
        id, columns = self.shown_id(note.id), {slicer.column: slicer.value(note.columns) for slicer in self.slicers}
        texts = dict.fromkeys(("note", "transcript", "reference", "context"), "")
        return JudgedNote(
            judged.note.model_copy(update={"id": id, "columns": columns, "images": (), **texts}),
            [_without_text(record, id) for record in judged.verdicts],
        )

    @cached_property
    def _numbers(self) -> dict[str, int]:
        ids = dict.fromkeys(note.id for run in self.runs for note in run.notes)
        return {id: number for number, id in enumerate(ids, start=1)}


def _without_text(record: VerdictRecord, id: str) -> VerdictRecord:
    return record.model_copy(
        update={
            "id": id,
            "item": record.item if record.origin in (Origin.RUBRIC, Origin.METRIC) else "",
            "item_id": "",
            "section": record.section and section_name(record.section, record.origin),
            "evidence": [],
            **dict.fromkeys(("note_span", "explanation", "members")),
        }
    )
