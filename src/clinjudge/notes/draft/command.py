"""Drafts a checklist for each encounter, as a file for a clinician to edit."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from clinjudge.core.errors import ClinjudgeError, raise_problems
from clinjudge.core.items import RECALL
from clinjudge.core.options import check_limit
from clinjudge.core.questions import Judge, Unjudged
from clinjudge.core.summary import FORMAT, Gap, Status, Stored, Usage
from clinjudge.core.tasks import in_turn, run_blocking
from clinjudge.files.forms import Form, write_forms
from clinjudge.files.sheets import write_csv
from clinjudge.files.tables import table_path
from clinjudge.files.writing import check_new_file
from clinjudge.judge.judging import open_judging
from clinjudge.judge.options import EMBEDDED, JudgeOptions
from clinjudge.judge.selection import build_judge
from clinjudge.measures.recall import recall_items
from clinjudge.models.batch.rounds import in_rounds
from clinjudge.models.forecast import Estimate
from clinjudge.notes.generate.output import replies_folder
from clinjudge.notes.reading import Note, read_notes
from clinjudge.report.progress import progress_bar
from clinjudge.rubrics.checklists import MODEL_DRAFTED, SHEET, ChecklistItem
from clinjudge.rubrics.instructions import CHECKLIST_INSTRUCTIONS
from clinjudge.rubrics.writing import IMPORTANCES
from clinjudge.runs.folder import open_run_folder
from clinjudge.runs.scoring import Data, tables_of
from clinjudge.runs.session import open_dry_session

_HEADER = ("id", "question", "expected", "importance", "section", "origin")

_Drafted = Sequence[ChecklistItem] | Unjudged


class Draft(Stored):
    format: int
    status: Status
    stopped: str | None
    file: str | None
    encounters: int
    items: int
    gaps: list[Gap]
    usage: Usage


@dataclass(frozen=True)
class DraftJob:
    visits: Sequence[Note]
    """Each with its reference only if the draft is to come from that."""
    options: JudgeOptions
    out: Path


def prepare_draft(
    data: Data,
    out: Path,
    source: str | None,
    columns: Mapping[str, str],
    limit: int | None,
    overwrite: bool,
    **judge: Any,
) -> DraftJob:
    options, tables = JudgeOptions.read(judge), tables_of(data)
    if source not in (None, "transcript", "reference"):
        raise ClinjudgeError("--from must be transcript or reference.")
    if options.second_opinion or options.repeat > 1:
        raise ClinjudgeError("A draft has no verdicts to check. Leave out --second-opinion and --repeat.")
    check_limit(limit)
    check_new_file(out, "--out", (".xlsx", ".csv"), list(filter(None, map(table_path, tables))), overwrite=overwrite)
    rows = {note.id: note for note in read_notes(tables, columns, needed=source)}
    visits = [replace(v, checklist=(), reference="" if source == "transcript" else v.reference) for v in rows.values()]
    visits = visits[:limit]
    lacking = [v for v in visits if not (v.reference or (v.transcript and source != "reference"))]
    raise_problems(
        [f"{v.place}: there is no {source or 'transcript or reference'} to draft from. Add one." for v in lacking]
    )
    if options.judge == (EMBEDDED,) and not all(visit.reference for visit in visits):
        raise ClinjudgeError(
            "Drafting from a transcript needs an LLM judge. Name one with --judge MODEL, such as gpt-4o or "
            "ollama_chat/NAME. The embedded judge can draft from a 'reference' column."
        )
    return DraftJob(visits, options, out)


def rehearse_draft(job: DraftJob, *, show_prompts: bool) -> Estimate:
    with open_dry_session(job.options, replies_folder(job.out), show_prompts=show_prompts) as session:
        run_blocking(_draft_all(job.visits, build_judge(job.options, session.calls), lambda: None))
    return session.estimate(len(job.visits), "encounter")


@in_rounds
def run_draft(job: DraftJob) -> Draft:
    folder = replies_folder(job.out)
    with open_run_folder(folder), open_judging(job.options, folder) as judging:
        with progress_bar("Drafting", len(job.visits), shown=True) as advance:
            drafts = run_blocking(_draft_all(job.visits, judging.judge, advance))
        failures = Counter(draft for draft in drafts if isinstance(draft, Unjudged))
        gaps = [why.as_gap(RECALL, count) for why, count in failures.items()]
        status, stopped = judging.finish(gaps)
        done = {
            visit.id: draft for visit, draft in zip(job.visits, drafts, strict=True) if not isinstance(draft, Unjudged)
        }
        # A stopped run writes nothing, so that resuming it replaces no file that someone has begun to edit.
        if written := bool(done) and status != "stopped":
            _write(job, done)
        return Draft(
            format=FORMAT,
            status=status,
            stopped=stopped,
            file=str(job.out) if written else None,
            encounters=len(done),
            items=sum(map(len, done.values())),
            gaps=gaps,
            usage=judging.calls.usage(),
        )


async def _draft_all(visits: Sequence[Note], judge: Judge, advance: Callable[[], None]) -> list[_Drafted]:
    try:
        return await in_turn(lambda visit: recall_items(visit, judge), visits, judge.notes_at_once, advance)
    finally:
        await judge.close()


def _write(job: DraftJob, drafts: Mapping[str, Sequence[ChecklistItem]]) -> None:
    rows = [
        [id, item.text, item.expected, item.importance or "important", item.section or "", MODEL_DRAFTED]
        for id, items in drafts.items()
        for item in items
    ]
    if job.out.suffix.lower() == ".csv":
        write_csv(job.out, [_HEADER, *rows])
        return
    sources = [[visit.id, visit.transcript, visit.reference] for visit in job.visits]
    forms = [
        Form(SHEET, _HEADER, rows, {"expected": ("yes", "no"), "importance": IMPORTANCES}),
        Form("Sources", ("id", "transcript", "reference"), sources),
    ]
    write_forms(job.out, forms, CHECKLIST_INSTRUCTIONS)
