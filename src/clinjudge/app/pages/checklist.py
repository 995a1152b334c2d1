"""On this page a clinician edits an encounter's checklist beside its transcript."""

from fastapi import APIRouter, Response

from clinjudge.app.authoring.checklist_rows import ChecklistRow, read_rows, with_details
from clinjudge.app.authoring.checklists import ChecklistDraft, Checklists, SavedMeanwhileError
from clinjudge.app.messages import collected_warnings, reworded
from clinjudge.app.runs import ShownRun
from clinjudge.app.storage import put_uploads, scratch_folder, without_folder
from clinjudge.app.web.visit import Admitted, Visit, download, go_to
from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.hashing import digest
from clinjudge.rubrics.checklists import EVERY_NOTE, read_checklist
from clinjudge.rubrics.writing import IMPORTANCES

router = APIRouter(prefix="/runs/{key}/checklist")


class Editor:
    def __init__(self, visit: Visit, run: ShownRun) -> None:
        self.visit, self.run, self.checklists = visit, run, Checklists(run.study)

    def keep(self, draft: ChecklistDraft) -> str | None:
        return self.visit.keep(self.name(draft.id), draft)

    def name(self, id: str) -> str:
        return f"checklist-{self.run.key}-{digest(id)}"

    def drafts(self) -> dict[str, ChecklistDraft]:
        """Return the person's drafts by visit. One without changes gives way to what others have saved since."""
        own = self.visit.drafts.all(f"checklist-{self.run.key}-", ChecklistDraft).values()
        return {d.id: d for d in own if d.id in self.checklists.ids and not self.checklists.is_outdated(d)}

    def others(self, id: str = "") -> list[ChecklistDraft]:
        """Return the unsaved changes, but for those of this visit."""
        return [own for own in self.drafts().values() if own.id != id and self.checklists.is_changed(own)]

    def page(self, draft: ChecklistDraft, **further: object) -> Response:
        transcript = self.run.study.load(self.checklists.positions[draft.id]).note.transcript
        state = {"is_changed": self.checklists.is_changed(draft), "others": self.others(draft.id)}
        shown = {"saved": None, "unkept": None, "notices": (), "conflict": None} | further
        own = {"draft": draft, "read": read_rows(draft.rows), "ids": self.checklists.ids, "transcript": transcript}
        return self.visit.page(
            "checklist", 200, run=self.run, importances=IMPORTANCES, blank=ChecklistRow(), **own, **state, **shown
        )


@router.get("")
def show(visit: Admitted, key: str, n: int = 1) -> Response:
    """The address has the visit's number, since an id could be a record number, and a browser keeps its history."""
    editor = Editor(visit, visit.run(key))
    if not 0 < n <= len(editor.checklists.ids):
        return go_to(f"/runs/{key}/checklist")
    id = editor.checklists.ids[n - 1]
    return editor.page(editor.drafts().get(id) or editor.checklists.draft(id))


@router.post("")
def edit(visit: Admitted, key: str) -> Response:
    editor, (verb, _, number) = Editor(visit, visit.run(key)), visit.text("action").partition(" ")
    if (id := visit.text("id")) not in editor.checklists.ids:
        raise ClinjudgeError("The run no longer has this visit. Reload the page.")
    rows = [ChecklistRow.model_validate(row | {"is_deleted": bool(row.get("is_deleted"))}) for row in visit.rows("row")]
    draft, shown = ChecklistDraft(id=id, rows=rows, base=visit.text("base")), dict[str, object]()
    if verb == "upload":
        draft, shown["notices"] = _uploaded(editor, draft)
    elif verb == "discard":
        draft = editor.checklists.draft(id)
    elif number.isdecimal() and int(number) < len(rows):
        for at in with_details(rows, int(number)):
            draft.rows[at].is_deleted = verb == "delete"
    elif verb in ("save", "replace"):
        draft, shown = _saved(editor, draft, over_theirs=verb == "replace")
    shown["unkept"] = editor.keep(draft)
    if verb == "download":
        with scratch_folder() as folder:
            editor.checklists.write(path := folder / "checklist.csv", [draft, *editor.others(id)])
            return download(path.name, path.read_bytes())
    return editor.page(draft, **shown)


def _saved(editor: Editor, draft: ChecklistDraft, *, over_theirs: bool) -> tuple[ChecklistDraft, dict[str, object]]:
    others = editor.others(draft.id)
    try:
        path = editor.checklists.save(draft, *others, over_theirs=over_theirs)
    except SavedMeanwhileError as conflict:
        return draft, {"conflict": str(conflict)}
    for own in others:
        editor.visit.drafts.discard(editor.name(own.id))
    rows = [row.model_copy(update={"origin": ""}) for row in draft.rows if not row.is_deleted]
    return editor.checklists.draft(draft.id).model_copy(update={"rows": rows}), {"saved": path}


def _uploaded(editor: Editor, draft: ChecklistDraft) -> tuple[ChecklistDraft, list[str]]:
    """A file without ids is for the visit on screen. With ids, each of its visits gets a draft."""
    if not (uploads := editor.visit.uploads("file")):
        raise ClinjudgeError("Choose a file first.")
    with scratch_folder() as folder, collected_warnings() as warnings:
        listed = read_checklist(put_uploads(folder, uploads[:1])[0], editor.checklists.ids)
    for_all = listed.pop(EVERY_NOTE, [])
    visits = [id for id in editor.checklists.ids if for_all or id in listed] if listed else [draft.id]
    drafts = {id: editor.checklists.draft(id, [*for_all, *listed.get(id, ())]) for id in visits}
    warnings += filter(None, map(editor.keep, drafts.values()))
    return drafts.get(draft.id, draft), [reworded(without_folder(warning, folder)) for warning in warnings]
