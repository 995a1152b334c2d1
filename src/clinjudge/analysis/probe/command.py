"""A probe tests a judge without labels, by planting known changes in the user's own notes."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import cast

from clinjudge.analysis.options import ProbeOptions
from clinjudge.analysis.probe.planter import Planted, Planter
from clinjudge.analysis.probe.planting import HARMLESS
from clinjudge.analysis.probe.results import (
    BY_RULE,
    TRIALS_FILE,
    ProbeDict,
    ProbeSummary,
    VariantRecord,
    error_figures,
    harmless_figures,
    variant_record,
)
from clinjudge.analysis.probe.variants import RULE_KINDS, WRITTEN_KINDS, Variant, draw_variants
from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.items import Measured
from clinjudge.core.judge import Judge
from clinjudge.core.messages import hiding_ids
from clinjudge.core.options import keywords
from clinjudge.core.questions import Unjudged
from clinjudge.core.records import VerdictRecord
from clinjudge.core.signature import signature
from clinjudge.core.summary import Gap, as_dict, json_line
from clinjudge.core.tasks import in_turn, run_blocking
from clinjudge.files.tables import joined_names
from clinjudge.judge.options import EMBEDDED
from clinjudge.judge.selection import build_judge
from clinjudge.measures.cases import Note
from clinjudge.measures.recall import Recall
from clinjudge.measures.veracity import Veracity
from clinjudge.models.config import named_models
from clinjudge.models.selection import model_client
from clinjudge.notes.options import ScoreOptions
from clinjudge.notes.score.plan import input_warnings, notes_to_score
from clinjudge.results.earlier import finished_lines
from clinjudge.results.files import PROBE_FILE
from clinjudge.rubrics.rubric import STYLE
from clinjudge.runs.judging import Collector, judge_cases
from clinjudge.runs.runner import Job, Session, default_folder, run_job


@keywords(ProbeOptions)
def probe(options: ProbeOptions) -> ProbeDict:
    """Plant known errors and harmless changes in notes, and see what a judge makes of them, as `clinjudge probe` does.

    The arguments are those of `score`, but for its measures and results. It returns the content of probe.json, so
    check its `status`.
    """
    return cast("ProbeDict", run_job(ProbeJob(options), lambda result: as_dict(result[0])))


class ProbeJob(Job[tuple[ProbeSummary, list[VariantRecord]]]):
    kind, record, record_file = "notes", ProbeSummary, PROBE_FILE

    def __init__(self, options: ProbeOptions) -> None:
        self.options, self._measures = options, [Veracity([Recall.name, STYLE]), Recall()]
        if options.planter == EMBEDDED:
            raise ClinjudgeError(f"--planter {EMBEDDED}: the embedded judge cannot write. Name a chat model.")
        with hiding_ids(options.no_text):
            self._notes = notes_to_score(options.converted(ScoreOptions))
            warnings = list(input_warnings(self._notes, self._measures[:1]))
        self._by_rule = [own for note in self._notes for own in draw_variants(note, options.seed)]
        if not self._by_rule:
            raise ClinjudgeError("The notes are empty, so nothing can be planted in them. Give notes with text.")
        folder = options.out or default_folder(
            joined_names(options.data), options.label, "probe", options.planter or ""
        )
        super().__init__(options, folder, len(_notes_of(self._by_rule)), warnings)

    def run(self, session: Session) -> tuple[ProbeSummary, list[VariantRecord]]:
        options, seed, planter = self.options, self.options.seed, None
        if options.planter:
            shares = options.judge != (EMBEDDED,)
            planter = Planter(
                model_client(
                    options.planter, named_models(options.config), options, session.calls, shares_api_base=shares
                )
            )
        judge = build_judge(options, session.calls, is_the_only_model=not planter)
        setup = planter.identity if planter else BY_RULE
        session.guard(judge_identity=judge.identity(), setup=setup)
        variants, gaps = self._written(planter, session) if planter else (self._by_rule, [])
        notes = _notes_of(variants)
        collector = Collector(notes, self._measures)
        with session.progress("Judging changed notes", len(notes)) as advance:
            records = self._judged(variants, notes, judge, collector, advance)
        kinds = WRITTEN_KINDS if planter else RULE_KINDS
        signed = {"revision": sorted(session.calls.revisions), "planter": options.planter, "seed": seed}
        summary = ProbeSummary(
            **session.finish([*gaps, *collector.gaps()]),
            signature=signature({**judge.identity(), **signed}),
            judge=judge.name,
            judge_identity=judge.identity(),
            setup=setup,
            notes=len({(record.id, record.system) for record in records}),
            errors={kind: error_figures([r for r in records if r.kind == kind], seed) for kind in kinds},
            harmless={kind: harmless_figures([r for r in records if r.kind == kind], seed) for kind in HARMLESS},
        )
        finished = finished_lines(lambda line: line["judged"] and line)
        session.write(summary, {TRIALS_FILE: map(json_line, records)}, {TRIALS_FILE: finished})
        return summary, records

    def _written(self, planter: Planter, session: Session) -> tuple[list[Variant], list[Gap]]:
        async def plant_all(advance: Callable[[], None]) -> list[Planted]:
            try:
                return await in_turn(planter.plant, self._notes, 2 * planter.client.concurrency, advance)
            finally:
                await planter.client.model.close()

        with session.progress("Planting errors", len(self._notes)) as advance:
            planted = run_blocking(plant_all(advance))
        variants: list[Variant] = []
        for note, written in zip(self._notes, planted, strict=True):
            if not isinstance(written, Unjudged):
                variants += draw_variants(note, self.options.seed, written)
            elif session.is_dry:  # the rules' errors stand in for those that are yet to be written
                variants += draw_variants(replace(note, is_stand_in=True), self.options.seed)
        failures = Counter(own for own in planted if isinstance(own, Unjudged))
        return variants, [why.as_gap("planting", count) for why, count in failures.items()]

    def _judged(
        self,
        variants: Sequence[Variant],
        notes: Sequence[Note],
        judge: Judge,
        collector: Collector,
        advance: Callable[[], None],
    ) -> list[VariantRecord]:
        """A variant is recorded once both its notes are judged, and their other verdicts are then let go."""
        waiting: dict[int, set[int]] = defaultdict(set)
        for number, variant in enumerate(variants):
            for note in (variant.untouched, variant.changed):
                waiting[id(note)].add(number)
        verdicts: dict[int, list[VerdictRecord] | None] = {}
        records: dict[int, VariantRecord] = {}

        def on_judged(position: int, measured: dict[str, Measured]) -> None:
            note, judged = id(notes[position]), collector.add(position, measured)
            verdicts[note] = None if judged.note.errors else judged.verdicts
            for number in sorted(waiting[note]):
                variant = variants[number]
                pair = id(variant.untouched), id(variant.changed)
                if all(member in verdicts for member in pair):
                    records[number] = variant_record(variant, *(verdicts[member] for member in pair))
                    for member in pair:
                        waiting[member].discard(number)
                        if not waiting[member]:
                            del verdicts[member]
            advance()

        run_blocking(judge_cases(notes, self._measures, judge, on_judged))
        return [records[number] for number in range(len(variants))]


def _notes_of(variants: Sequence[Variant]) -> list[Note]:
    return list({id(note): note for own in variants for note in (own.untouched, own.changed)}.values())
