"""A run's checklists are edited here. Each save is a whole file that `score --checklist` reads."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from clinjudge.app.authoring.storage import next_version, versions_in
from clinjudge.app.ratings.study import Study
from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.items import Origin
from clinjudge.files.sheets import write_csv
from clinjudge.rubrics.checklists import MODEL_DRAFTED, read_checklist

Row = dict[str, str]
_FIELDS = ("question", "expected", "importance", "section", "origin")
_DEFAULTS = {"expected": "yes"}
_SUFFIX = ".csv"
_DRAFTED = (Origin.DRAFTED_CHECKLIST, Origin.DRAFTED, Origin.REFERENCE)


@dataclass
class ChecklistDraft:
    id: str
    rows: list[Row]
    """A detail opens with a star, under its item."""
    base: list[Row]
    """These are the saved rows that the editor has seen."""


class Checklists:
    def __init__(self, study: Study) -> None:
        self._study, self._folder = study, study.folder / "checklists"
        self.positions = {output.id: output.position for output in reversed(study.outputs.values())}
        self.ids = list(dict.fromkeys(output.id for output in study.outputs.values()))

    @property
    def latest(self) -> Path | None:
        return next(reversed(versions_in(self._folder, _SUFFIX)), None)

    def draft(self, id: str) -> ChecklistDraft:
        """Return an encounter's checklist as it was last saved, or else as the run has it."""
        rows = self._saved().get(id) or self._in_the_run(id)
        return ChecklistDraft(id, [dict(row) for row in rows] or [{}], rows)

    def refresh(self, draft: ChecklistDraft) -> None:
        """A draft without edits follows what others save."""
        if _filled(draft.rows) == draft.base and (latest := self.draft(draft.id)).base != draft.base:
            draft.rows, draft.base = latest.rows, latest.base

    def save(self, draft: ChecklistDraft) -> Path:
        """The other encounters stay as the latest version has them, whoever saved that."""
        if not (kept := [row | {"origin": ""} for row in _filled(draft.rows)]):
            raise ClinjudgeError("A checklist needs at least one item. Write one, and save again.")
        read_checklist(kept, None)
        with next_version(self._folder, _SUFFIX) as path:
            seen, draft.base = draft.base, self.draft(draft.id).base
            if seen != draft.base:
                theirs = "\n".join(row["question"] for row in draft.base)
                raise ClinjudgeError(
                    f"Not saved yet. Someone else has saved this visit meanwhile, as:\n{theirs}\n"
                    "Save again to put yours in its place."
                )
            saved = self._saved()
            # A reference note's facts are judged by their gist, so they become no checklist unless someone saves them.
            lists = saved | {id: saved.get(id) or self._in_the_run(id, without=Origin.REFERENCE) for id in self.ids}
            rows = ([id, *row.values()] for id, own in (lists | {draft.id: kept}).items() for row in own)
            write_csv(path, [("id", *_FIELDS), *rows])
            draft.base = self.draft(draft.id).base
        for row in draft.rows:
            row["origin"] = ""
        return path

    def _saved(self) -> dict[str, list[Row]]:
        listed = read_checklist(latest, None) if (latest := self.latest) else {}
        return {id: _filled(_starred(i.as_row() | {"question": i.text} for i in own)) for id, own in listed.items()}

    def _in_the_run(self, id: str, without: str = "") -> list[Row]:
        rows = [
            {
                "question": record.item,
                "expected": record.expected,
                "importance": "" if record.importance_assumed else record.importance or "",
                "section": record.section or "",
                "origin": MODEL_DRAFTED if record.origin in _DRAFTED else "",
            }
            for record in self._study.load(self.positions[id]).verdicts
            if record.origin in (Origin.CHECKLIST, *_DRAFTED) and record.origin != without
        ]
        return _filled(_starred(rows))


def _filled(rows: Iterable[Row]) -> list[Row]:
    kept = (row for row in rows if row.get("question", "").strip())
    return [{name: row.get(name) or _DEFAULTS.get(name, "") for name in _FIELDS} for row in kept]


def _starred(rows: Iterable[Row]) -> Iterator[Row]:
    """Turn "Cough: 3 days" under "Cough" into "*3 days"."""
    above: list[str] = []
    for row in rows:
        while above and not row["question"].startswith(above[-1]):
            above.pop()
        yield row | {"question": "*" * len(above) + row["question"].removeprefix(above[-1] if above else "")}
        above.append(f"{row['question']}: ")
