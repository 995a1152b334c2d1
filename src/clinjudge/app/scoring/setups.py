"""A setup holds the uploads and choices of one run, in its folder, so that the run can go on after a restart."""

import re
import secrets
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from pydantic import Field

from clinjudge.app.drafts import Record
from clinjudge.app.judges import Judges
from clinjudge.app.messages import collected_warnings, reworded
from clinjudge.app.scoring.columns import ColumnChoice, choose_columns
from clinjudge.app.scoring.documents import Document, document_rows, guess_documents
from clinjudge.app.storage import Upload, put_uploads, unnamed, without_folder
from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.hashing import digest
from clinjudge.files.documents.cells import SUFFIXES
from clinjudge.files.sheets import write_csv
from clinjudge.files.writing import make_private_folder
from clinjudge.measures.cases import Note
from clinjudge.notes.options import ScoreOptions
from clinjudge.notes.reading import read_notes
from clinjudge.rubrics.reading import read_rubric_file

SETUP_FILE = "setup.json"
MEASURES = {
    "veracity": "Veracity: does the transcript support each fact?",
    "recall": "Recall: does the note hold what mattered?",
    "style": "Style: is it well written?",
}
_DOCUMENTS_TABLE = "documents.csv"
_NOTES_SHOWN = 3


class Choices(Record):
    title: str
    by: str
    created: datetime = Field(default_factory=datetime.now)
    tables: Sequence[str] = ()
    is_own_table: bool = False
    """The app made the table, so its columns need no matching."""
    columns: dict[str, str] = Field(default_factory=dict)
    documents: Sequence[Document] = ()
    judge: str
    measures: Sequence[str] = tuple(MEASURES)
    checklists: Sequence[str] = ()
    rubric: str = ""
    """This is its title. A copy of it stands among the input."""
    running: str | None = None
    """While the run is meant to go on, this is the plan that a person agreed to."""
    was_started: bool = False
    problem: str | None = None

    @property
    def digest(self) -> str:
        return digest(self.model_dump_json(exclude={"title", "running", "was_started", "problem"}))


@dataclass
class Preview:
    columns: ColumnChoice | None = None
    first: list[Note] = field(default_factory=list)
    notes: int = 0
    visits: int = 0
    transcripts: int = 0
    empty: int = 0
    can_recall: bool = False
    """Some note has a transcript, a reference or a checklist of its own."""
    error: str | None = None
    warnings: list[str] = field(default_factory=list)


@dataclass
class Setup:
    folder: Path
    choices: Choices

    @classmethod
    def create(cls, runs: Path, choices: Choices, uploads: Sequence[Upload], *, are_tables: bool) -> "Setup":
        make_private_folder(runs)
        setup = cls(runs / f"{choices.created:%Y-%m-%d-%H%M%S}-{secrets.token_hex(2)}", choices)
        make_private_folder(setup.folder)
        try:
            names = [path.name for path in put_uploads(setup.inputs, uploads)]
            if are_tables:
                choices.tables = names
                with unnamed(setup.inputs), collected_warnings():
                    choose_columns(setup.tables, {})
            elif other := next((name for name in names if not re.search(rf"(?i)\.(?:{SUFFIXES})$", name)), None):
                raise ClinjudgeError(f"{other}: this is no document that can be read. Save it as Word, PDF or text.")
            else:
                choices.documents = guess_documents(names)
            setup.store()
        except ClinjudgeError:
            shutil.rmtree(setup.folder)
            raise
        return setup

    @classmethod
    def open(cls, folder: Path) -> "Setup | None":
        return cls(folder, choices) if (choices := Choices.read(folder / SETUP_FILE)) else None

    @property
    def inputs(self) -> Path:
        return self.folder / "input"

    @property
    def tables(self) -> list[Path]:
        return [self.inputs / name for name in self.choices.tables or [_DOCUMENTS_TABLE]]

    def store(self) -> None:
        self.choices.write(self.folder / SETUP_FILE)

    def set_checklists(self, uploads: Iterable[Upload]) -> None:
        self.choices.checklists = [path.name for path in self._replace("checklists", uploads)]

    def set_rubric(self, title: str, upload: Upload | None) -> None:
        self._replace("rubric", filter(None, [upload]))
        self.choices.rubric = title

    def _replace(self, folder: str, uploads: Iterable[Upload]) -> list[Path]:
        new = put_uploads(self.inputs / folder, uploads)
        for earlier in set((self.inputs / folder).iterdir()) - set(new):
            earlier.unlink()
        return new

    def preview(self) -> Preview:
        """Read the notes as the run would."""
        found = Preview()
        with collected_warnings() as warnings:
            try:
                if self.choices.documents:
                    write_csv(self.tables[0], document_rows(self.choices.documents))
                else:
                    found.columns = choose_columns(self.tables, self.choices.columns)
                    if found.columns.problem:
                        raise ClinjudgeError(found.columns.problem)
                notes = read_notes(self.tables, found.columns.renamed if found.columns else {})
                found.first, found.notes, found.visits = notes[:_NOTES_SHOWN], len(notes), len({n.id for n in notes})
                found.transcripts = sum(bool(note.transcript) for note in notes)
                found.empty = sum(not note.text for note in notes)
                found.can_recall = any(note.transcript or note.reference or note.checklist for note in notes)
            except ClinjudgeError as error:
                found.error = self.shown(str(error))
        found.warnings = list(dict.fromkeys(map(self.shown, warnings)))
        return found

    def options(self, judges: Judges, preview: Preview) -> ScoreOptions:
        """Return the options with which `score` makes this run."""
        if preview.error:
            raise ClinjudgeError(preview.error)
        rubrics, checklists = sorted(self.inputs.glob("rubric/[!.]*")), sorted(self.inputs.glob("checklists/[!.]*"))
        with unnamed(self.inputs / "rubric"):
            is_possible = {"veracity": preview.transcripts, "recall": preview.can_recall or checklists}
            only = [own for own in self.choices.measures if is_possible.get(own, True)]
            only += [read_rubric_file(path).rubric().name for path in rubrics]
        if not only:
            raise ClinjudgeError("Nothing would be scored. Tick style, or add a checklist or a rubric.")
        return judges.options_for(
            self.choices.judge,
            ScoreOptions,
            data=self.tables,
            columns=preview.columns.renamed if preview.columns else {},
            checklist=[self.inputs / "checklists"] if checklists[1:] else tuple(checklists),
            rubric=rubrics,
            only=only,
            out=self.folder,
            progress=False,
        )

    def shown(self, message: str) -> str:
        """Reword a message for the page, with each file as it was uploaded."""
        for folder in (self.inputs / "checklists", self.inputs / "rubric", self.inputs):
            message = without_folder(without_folder(message, folder.resolve()), folder)
        return reworded(message)
