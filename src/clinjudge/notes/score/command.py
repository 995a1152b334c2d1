"""Notes are scored here, from input files to a run folder."""

from collections.abc import Iterator

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.messages import hiding_ids, log
from clinjudge.core.options import keywords
from clinjudge.files.tables import joined_names
from clinjudge.judge.options import EMBEDDED
from clinjudge.judge.selection import build_judge
from clinjudge.measures.catalog import open_run
from clinjudge.measures.outside import OutsideMeasure
from clinjudge.measures.rubric import RubricMeasure, needs_an_llm
from clinjudge.models.forecast import Estimate
from clinjudge.notes.options import EstimateOptions, ScoreOptions
from clinjudge.notes.score.earlier import carried_digest, with_facts_from, with_rated_items
from clinjudge.notes.score.plan import choose_measures, input_warnings, notes_to_score
from clinjudge.notes.selection import unscored_warnings
from clinjudge.results.files import RunFiles
from clinjudge.results.run import Run, run_files
from clinjudge.results.scored import ScoredRun
from clinjudge.runs.runner import Session, default_folder, dry_run, run_job
from clinjudge.runs.scoring import ScoringJob


@keywords(ScoreOptions)
def score(options: ScoreOptions) -> Run:
    """Score notes for recall, style and veracity, as `clinjudge score` does.

    `data` is a file, a folder, a DataFrame or a list of dicts, or a list of those. The keywords are the command's
    flags, such as `judge="gpt-6.1-terra"`, `max_cost=5` or `overwrite=True`, and `progress=False`.
    Bad input raises `ClinjudgeError`. A run that stops early or fails a gate is returned: see `status` and `passed`.
    """
    return run_job(ScoreJob(options), Run)


@keywords(EstimateOptions)
def estimate(options: EstimateOptions) -> Estimate:
    """Count the requests, tokens and dollars that `score` would need with these arguments. Nothing is sent."""
    return dry_run(ScoreJob(options), show_prompts=options.show_prompts)


class ScoreJob(ScoringJob):
    kind = "notes"

    def __init__(self, options: ScoreOptions) -> None:
        self.options, folder = options, default_folder(joined_names(options.data), options.label)
        self._extractor: str | None = None
        options.start_gateway()
        with hiding_ids(options.no_text):
            measures, self.unscored = choose_measures(options)
            notes = notes_to_score(options)
            warnings = list(input_warnings(notes, measures))
        if options.facts_from is not None:
            earlier = open_run(run_files(options.facts_from))
            if earlier.folder.resolve() == (options.out or folder).resolve():
                raise ClinjudgeError(
                    f"--facts-from: this run would replace {earlier.folder}, which it reads. Give another --out DIR."
                )
            notes, lacking = with_facts_from(notes, earlier, needs_facts=any(own.checks_claims for own in measures))
            self._extractor, warnings = earlier.summary.facts_from or earlier.summary.judge, [*lacking, *warnings]
        warnings += unscored_warnings(self.unscored)
        inputs = [*options.data, *options.checklist, *options.rubric]
        super().__init__(options, folder, notes, measures, inputs, warnings)
        self.notes = with_rated_items(notes, self.folder)
        for rubric in (own for own in measures if isinstance(own, RubricMeasure) and own.is_scored_by_question):
            if options.judge == (EMBEDDED,) and (beyond := sum(map(needs_an_llm, rubric.criteria))):
                log.warning(
                    "%s: an LLM judge is needed for %d of its %d questions, which are skipped. The embedded judge "
                    "answers only yes/no questions about what a note contains. Name one with --judge MODEL.",
                    *(rubric.name, beyond, len(rubric.criteria)),
                )

    def run(self, session: Session) -> RunFiles:
        judge = build_judge(self.options, session.calls, verifies=any(own.checks_claims for own in self.measures))
        self.guard(session, judge, {})
        facts = self._extractor and f"{self._extractor} {carried_digest(self.notes)}"
        return self.score(session, judge, self.notes, {"facts": facts})

    def additions(self, run: ScoredRun) -> tuple[dict[str, object], dict[str, Iterator[str]]]:
        outside = {own.name: own.record for own in self.measures if isinstance(own, OutsideMeasure)}
        return {"facts_from": self._extractor, **({"measures": outside} if outside else {})}, {}
