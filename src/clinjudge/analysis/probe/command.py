"""A probe tests a judge without labels, by planting known changes in the user's own notes."""

from collections import defaultdict
from collections.abc import Callable
from typing import cast

from clinjudge.analysis.options import ProbeOptions
from clinjudge.analysis.probe.planting import HARMLESS
from clinjudge.analysis.probe.results import (
    TRIALS_FILE,
    ProbeDict,
    ProbeSummary,
    VariantRecord,
    error_figures,
    harmless_figures,
    variant_record,
)
from clinjudge.analysis.probe.variants import ERROR_KINDS, draw_variants
from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.items import Measured
from clinjudge.core.judge import Judge
from clinjudge.core.messages import hiding_ids
from clinjudge.core.options import keywords
from clinjudge.core.records import VerdictRecord
from clinjudge.core.signature import signature
from clinjudge.core.summary import as_dict, json_line
from clinjudge.core.tasks import run_blocking
from clinjudge.files.tables import joined_names
from clinjudge.judge.selection import build_judge
from clinjudge.measures.recall import Recall
from clinjudge.measures.veracity import Veracity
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
        with hiding_ids(options.no_text):
            notes = notes_to_score(options.converted(ScoreOptions))
            warnings = list(input_warnings(notes, self._measures[:1]))
        self._variants = draw_variants(notes, options.seed)
        if not self._variants:
            raise ClinjudgeError("The notes are empty, so nothing can be planted in them. Give notes with text.")
        self._notes = list({id(note): note for own in self._variants for note in (own.untouched, own.changed)}.values())
        folder = options.out or default_folder(joined_names(options.data), options.label, "probe")
        super().__init__(options, folder, len(self._notes), warnings)

    def run(self, session: Session) -> tuple[ProbeSummary, list[VariantRecord]]:
        judge, seed = build_judge(self.options, session.calls), self.options.seed
        session.guard(judge_identity=judge.identity())
        collector = Collector(self._notes, self._measures)
        with session.progress("Judging changed notes", self.size) as advance:
            records = self._judged(judge, collector, advance)
        summary = ProbeSummary(
            **session.finish(collector.gaps()),
            signature=signature({**judge.identity(), "revision": sorted(session.calls.revisions), "seed": seed}),
            judge=judge.name,
            judge_identity=judge.identity(),
            notes=len({(record.id, record.system) for record in records}),
            errors={kind: error_figures([r for r in records if r.kind == kind], seed) for kind in ERROR_KINDS},
            harmless={kind: harmless_figures([r for r in records if r.kind == kind], seed) for kind in HARMLESS},
        )
        finished = finished_lines(lambda line: line["judged"] and line)
        session.write(summary, {TRIALS_FILE: map(json_line, records)}, {TRIALS_FILE: finished})
        return summary, records

    def _judged(self, judge: Judge, collector: Collector, advance: Callable[[], None]) -> list[VariantRecord]:
        """A variant is recorded once both its notes are judged, and their other verdicts are then let go."""
        waiting: dict[int, set[int]] = defaultdict(set)
        for number, variant in enumerate(self._variants):
            for note in (variant.untouched, variant.changed):
                waiting[id(note)].add(number)
        verdicts: dict[int, list[VerdictRecord] | None] = {}
        records: dict[int, VariantRecord] = {}

        def on_judged(position: int, measured: dict[str, Measured]) -> None:
            note, judged = id(self._notes[position]), collector.add(position, measured)
            verdicts[note] = None if judged.note.errors else judged.verdicts
            for number in sorted(waiting[note]):
                variant = self._variants[number]
                pair = id(variant.untouched), id(variant.changed)
                if all(member in verdicts for member in pair):
                    records[number] = variant_record(variant, *(verdicts[member] for member in pair))
                    for member in pair:
                        waiting[member].discard(number)
                        if not waiting[member]:
                            del verdicts[member]
            advance()

        run_blocking(judge_cases(self._notes, self._measures, judge, on_judged))
        return [records[number] for number in range(len(self._variants))]
