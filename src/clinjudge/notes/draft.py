"""`clinjudge rubric draft` drafts a checklist for each encounter, as a file for a clinician to edit."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from clinjudge.core.errors import ClinjudgeError, raise_problems
from clinjudge.core.judge import Judge
from clinjudge.core.questions import Unjudged
from clinjudge.core.summary import Outcome
from clinjudge.core.tasks import in_turn, run_blocking
from clinjudge.files.sheets import Form, write_csv, write_forms
from clinjudge.files.tables import table_paths
from clinjudge.files.writing import check_new_file
from clinjudge.judge.selection import build_judge
from clinjudge.measures.cases import Note
from clinjudge.measures.recall import Recall, recall_items
from clinjudge.notes.options import DraftOptions
from clinjudge.notes.reading import read_notes
from clinjudge.results.files import replies_folder
from clinjudge.rubrics.checklists import MODEL_DRAFTED, SHEET, ChecklistItem
from clinjudge.rubrics.instructions import CHECKLIST_INSTRUCTIONS
from clinjudge.rubrics.writing import IMPORTANCES
from clinjudge.runs.runner import Job, Session

_HEADER = ("id", "question", "expected", "importance", "section", "origin")

_Drafted = Sequence[ChecklistItem] | Unjudged


class Draft(Outcome):
    file: str | None
    encounters: int
    items: int


class DraftJob(Job[Draft]):
    unit = "encounter"

    def __init__(self, options: DraftOptions) -> None:
        self.options, source = options, options.source
        if options.second_opinion or options.repeat > 1:
            raise ClinjudgeError("A draft has no verdicts to check. Leave out --second-opinion and --repeat.")
        check_new_file(options.out, "--out", (".xlsx", ".csv"), table_paths(*options.data), overwrite=options.overwrite)
        rows = {note.id: note for note in read_notes(options.data, options.columns, needed=source)}
        self._visits = [
            replace(visit, checklist=(), reference="" if source == "transcript" else visit.reference)
            for visit in list(rows.values())[: options.limit]
        ]
        lacking = [own for own in self._visits if not (own.reference or (own.transcript and source != "reference"))]
        raise_problems(
            [f"{v.place}: there is no {source or 'transcript or reference'} to draft from. Add one." for v in lacking]
        )
        super().__init__(options, replies_folder(options.out), len(self._visits))

    def run(self, session: Session) -> Draft:
        with session.progress("Drafting", self.size) as advance:
            drafts = run_blocking(_draft_all(self._visits, build_judge(self.options, session.calls), advance))
        failures = Counter(draft for draft in drafts if isinstance(draft, Unjudged))
        outcome = session.finish([why.as_gap(Recall.name, count) for why, count in failures.items()])
        done = {visit.id: own for visit, own in zip(self._visits, drafts, strict=True) if not isinstance(own, Unjudged)}
        # A stopped run writes nothing, so that resuming it replaces no file that someone has begun to edit.
        file = str(self.options.out) if done and not outcome["stopped"] else None
        if file:
            _write(self.options.out, self._visits, done)
        return Draft(**outcome, file=file, encounters=len(done), items=sum(map(len, done.values())))


async def _draft_all(visits: Sequence[Note], judge: Judge, advance: Callable[[], None]) -> list[_Drafted]:
    try:
        return await in_turn(lambda visit: recall_items(visit, judge), visits, judge.notes_at_once, advance)
    finally:
        await judge.close()


def _write(out: Path, visits: Sequence[Note], drafts: Mapping[str, Sequence[ChecklistItem]]) -> None:
    rows = [
        [id, item.text, item.expected, item.importance or "", item.section or "", MODEL_DRAFTED]
        for id, items in drafts.items()
        for item in items
    ]
    if out.suffix.lower() == ".csv":
        write_csv(out, [_HEADER, *rows])
        return
    sources = [[visit.id, visit.transcript, visit.reference] for visit in visits]
    forms = [
        Form(SHEET, _HEADER, rows, {"expected": ("yes", "no"), "importance": IMPORTANCES}),
        Form("Sources", ("id", "transcript", "reference"), sources),
    ]
    write_forms(out, forms, CHECKLIST_INSTRUCTIONS)
