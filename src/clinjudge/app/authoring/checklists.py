"""A run's checklists are edited here. Each save is a whole file that `score --checklist` reads."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import cast

from clinjudge.app.authoring.checklist_rows import ChecklistRow, meaning, read_rows, rows_of
from clinjudge.app.drafts import Draft
from clinjudge.app.ratings.study import Study
from clinjudge.app.storage import next_version, versions_in
from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.hashing import digest
from clinjudge.core.items import Origin
from clinjudge.core.questions import Importance
from clinjudge.files.sheets import write_csv
from clinjudge.rubrics.answers import Expected
from clinjudge.rubrics.checklists import Checklist, ChecklistItem, read_checklist

_FIELDS = ("question", "expected", "importance", "section", "origin", "parent")
_SUFFIX = ".csv"
_DRAFTED = (Origin.DRAFTED_CHECKLIST, Origin.DRAFTED, Origin.REFERENCE)


class ChecklistDraft(Draft):
    id: str
    rows: list[ChecklistRow]
    base: str
    """This is a hash of the saved items that the editor has seen."""


class SavedMeanwhileError(ClinjudgeError):
    def __init__(self, id: str, theirs: Sequence[ChecklistItem]) -> None:
        super().__init__(
            f"Not saved yet. Someone else has saved {id} meanwhile, as: {'; '.join(item.text for item in theirs)}."
        )


class Checklists:
    def __init__(self, study: Study) -> None:
        if study.summary.kind != "notes":
            raise ClinjudgeError("Checklists are for notes, and this run holds answers to questions.")
        self._study, self._folder = study, study.folder / "checklists"
        self.positions = {output.id: output.position for output in reversed(study.outputs.values())}
        self.ids = list(dict.fromkeys(output.id for output in study.outputs.values()))

    @property
    def latest(self) -> Path | None:
        return next(reversed(versions_in(self._folder, _SUFFIX)), None)

    def draft(self, id: str, items: Sequence[ChecklistItem] | None = None) -> ChecklistDraft:
        """Begin a draft with these items, or else those that were last saved, or else the run's."""
        standing = self._standing(id)
        return ChecklistDraft(id=id, rows=rows_of(items or standing) or [ChecklistRow()], base=_digest(standing))

    def is_changed(self, draft: ChecklistDraft) -> bool:
        read = read_rows(draft.rows)
        return bool(read.problems) or _digest(read.items) != draft.base

    def is_outdated(self, draft: ChecklistDraft) -> bool:
        """Tell whether the draft has no changes, and someone has saved other items since."""
        return not self.is_changed(draft) and draft.base != _digest(self._standing(draft.id))

    def write(self, path: Path, drafts: Sequence[ChecklistDraft]) -> int:
        """Write every encounter's checklist, with these drafts in place of what is saved. Return how many items."""
        return self._write(path, {draft.id: _items(draft) for draft in drafts})

    def save(self, checked: ChecklistDraft, *others: ChecklistDraft, over_theirs: bool = False) -> Path:
        """The first draft's items no longer count as a model's. Encounters without a draft stay as last saved."""
        edited = {draft.id: _items(draft) for draft in others}
        edited[checked.id] = [replace(item, drafted=False) for item in _items(checked)]
        with next_version(self._folder, _SUFFIX) as path:
            for draft in () if over_theirs else (checked, *others):
                standing = self._standing(draft.id)
                if _digest(standing) not in (draft.base, _digest(edited[draft.id])):
                    raise SavedMeanwhileError(draft.id, standing)
            self._write(path, edited)
            return path

    def _write(self, path: Path, edited: Mapping[str, Sequence[ChecklistItem]]) -> int:
        saved = self._saved()
        # A reference note's facts are judged by their gist, so they become no checklist unless someone saves them.
        standing = {id: saved.get(id) or self._in_the_run(id, without=Origin.REFERENCE) for id in self.ids}
        rows = [
            [id, *(item.as_row().get(name, "") for name in _FIELDS)]
            for id, items in {**saved, **standing, **edited}.items()
            for item in items
        ]
        write_csv(path, [("id", *_FIELDS), *rows])
        return len(rows)

    def _standing(self, id: str) -> list[ChecklistItem]:
        return self._saved().get(id) or self._in_the_run(id)

    def _saved(self) -> Checklist:
        return _read_version(latest, latest.stat().st_mtime_ns) if (latest := self.latest) else {}

    def _in_the_run(self, id: str, without: str = "") -> list[ChecklistItem]:
        items = (
            ChecklistItem(
                record.item,
                cast("Expected", record.expected),
                None if record.importance_assumed else cast("Importance | None", record.importance),
                record.section,
                drafted=record.origin in _DRAFTED,
            )
            for record in self._study.load(self.positions[id]).verdicts
            if record.origin in (Origin.CHECKLIST, *_DRAFTED) and record.origin != without
        )
        return list(_with_parents(items))


@lru_cache(maxsize=4)
def _read_version(path: Path, edition: int) -> Checklist:
    return read_checklist(path, None)


def _items(draft: ChecklistDraft) -> list[ChecklistItem]:
    if (read := read_rows(draft.rows)).problems or not read.items:
        cause = read.problems[0] if read.problems else "it needs at least one item. Write one."
        raise ClinjudgeError(f"The checklist of {draft.id}: {cause}")
    return read.items


def _digest(items: Sequence[ChecklistItem]) -> str:
    return digest(meaning(items))


def _with_parents(items: Iterator[ChecklistItem]) -> Iterator[ChecklistItem]:
    """A run stores "Cough: 3 days" whole. Under "Cough", it is a detail of that."""
    above: list[str] = []
    for item in items:
        while above and not item.detail.startswith(f"{above[-1]}: "):
            above.pop()
        yield replace(item, parent=above[-1], detail=item.detail.removeprefix(f"{above[-1]}: ")) if above else item
        above.append(item.detail)
