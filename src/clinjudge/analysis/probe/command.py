"""Tests a judge without labels, by planting known changes in the user's own notes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from clinjudge.analysis.probe.outcomes import error_figures, harmless_figures, trial_record
from clinjudge.analysis.probe.planting import HARMLESS
from clinjudge.analysis.probe.results import FORMAT, SUMMARY_FILE, TRIALS_FILE, ProbeSummary, TrialRecord
from clinjudge.analysis.probe.variants import ERROR_KINDS, Trial, draw_trials
from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.items import VERACITY, Measured
from clinjudge.core.records import VerdictRecord
from clinjudge.core.signature import signature
from clinjudge.core.tasks import run_blocking
from clinjudge.files.decoding import takes_encoding
from clinjudge.files.tables import PathLike
from clinjudge.judge.judging import Judging, open_judging
from clinjudge.models.batch.rounds import in_rounds
from clinjudge.report.progress import progress_bar
from clinjudge.results.earlier import finished_lines
from clinjudge.runs.collector import Results
from clinjudge.runs.folder import json_line, open_run_folder, require_same_judge
from clinjudge.runs.pipeline import judge_notes
from clinjudge.runs.plan import Plan
from clinjudge.runs.scoring import Data, Job, prepare

_ONLY_FOR_SCORE = "checklist rubric only facts_from metrics by fail_under fail_over markdown export".split()


@takes_encoding
def probe(
    data: Data,
    *,
    columns: Mapping[str, str] | None = None,
    limit: int | None = None,
    out: PathLike | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Plant known errors and harmless changes in notes, and see what a judge makes of them, as `clinjudge probe` does.

    `data` and `options` are those of `score`, but for its measures and results. Returns the content of probe.json, so
    check its `status`.
    """
    summary, _ = run_probe(*prepare_probe(data, columns=columns, limit=limit, out=out, **options))
    return summary.model_dump(mode="json")


def prepare_probe(data: Data, **arguments: Any) -> tuple[Job, list[Trial]]:
    """The job's plan holds the notes that the judge is to see."""
    if foreign := [name for name in _ONLY_FOR_SCORE if name in arguments]:
        raise ClinjudgeError(f"'{foreign[0]}' is not for 'probe'. Leave it out.")
    job = prepare(data, purpose="probe", only=VERACITY, **arguments)
    if not (trials := draw_trials(job.plan.notes, job.seed)):
        raise ClinjudgeError("The notes are empty, so nothing can be planted in them. Give notes with text.")
    notes = {id(note): note for trial in trials for note in (trial.untouched, trial.changed)}
    return replace(job, plan=Plan(list(notes.values()), job.plan.measures, {})), trials


@in_rounds
def run_probe(job: Job, trials: Sequence[Trial]) -> tuple[ProbeSummary, list[TrialRecord]]:
    with (
        open_run_folder(job.folder, overwrite=job.overwrite) as folder,
        open_judging(job.options, job.folder) as judging,
    ):
        if job.is_guarded:
            _check_replaceable(job.folder, judging.judge.identity())
        results = Results(job.plan)
        records = _judge_trials(job, trials, judging, results)
        gaps = results.gaps()
        status, stopped = judging.finish(gaps)
        summary = ProbeSummary(
            format=FORMAT,
            signature=signature({**judging.identity_with_revisions(), "seed": job.seed}),
            status=status,
            stopped=stopped,
            judge=judging.judge.name,
            judge_identity=judging.judge.identity(),
            notes=len({(record.id, record.system) for record in records}),
            errors={k: error_figures([r for r in records if r.kind == k], job.seed) for k in ERROR_KINDS},
            harmless={k: harmless_figures([r for r in records if r.kind == k], job.seed) for k in HARMLESS},
            gaps=gaps,
            warnings=[*job.warnings, *judging.calls.warnings],
            usage=judging.calls.usage(),
        )
        contents = {TRIALS_FILE: map(json_line, records), SUMMARY_FILE: [summary.model_dump_json(indent=2), "\n"]}
        folder.write(contents, {TRIALS_FILE: finished_lines(lambda line: line["judged"] and line)})
    return summary, records


def _judge_trials(job: Job, trials: Sequence[Trial], judging: Judging, results: Results) -> list[TrialRecord]:
    """A trial is recorded once both its notes are judged, and their other verdicts are then let go."""
    waiting: dict[int, set[int]] = {}
    for number, trial in enumerate(trials):
        for note in (trial.untouched, trial.changed):
            waiting.setdefault(id(note), set()).add(number)
    verdicts: dict[int, list[VerdictRecord] | None] = {}
    records: dict[int, TrialRecord] = {}
    with progress_bar("Judging changed notes", len(job.plan.notes), shown=job.progress) as advance:

        def on_judged(position: int, measured: dict[str, Measured]) -> None:
            note, judged = id(job.plan.notes[position]), results.add(position, measured)
            verdicts[note] = None if judged.note.errors else judged.verdicts
            for number in sorted(waiting[note]):
                pair = id(trials[number].untouched), id(trials[number].changed)
                if all(member in verdicts for member in pair):
                    records[number] = trial_record(trials[number], *(verdicts[member] for member in pair))
                    for member in pair:
                        waiting[member].discard(number)
                        if not waiting[member]:
                            del verdicts[member]
            advance()

        run_blocking(judge_notes(job.plan, judging.judge, on_judged))
    return [records[number] for number in range(len(trials))]


def _check_replaceable(folder: Path, judge_identity: Mapping[str, Any]) -> None:
    if not (path := folder / SUMMARY_FILE).exists():
        return
    try:
        earlier = ProbeSummary.model_validate_json(path.read_bytes())
    except (ValueError, OSError):
        raise ClinjudgeError(f"{path} cannot be read. Give --out DIR to keep it, or --overwrite.") from None
    if earlier.status != "stopped":
        require_same_judge(folder, earlier.judge, earlier.judge_identity, judge_identity)
