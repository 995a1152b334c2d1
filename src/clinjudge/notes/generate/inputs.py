"""These are the transcripts that notes are written from, and the prompt that asks for a note."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from clinjudge.core.errors import ClinjudgeError, raise_problems
from clinjudge.core.hashing import digest
from clinjudge.core.messages import log
from clinjudge.files.tables import Table
from clinjudge.judge.llm.rendering import without_tags
from clinjudge.measures.cases import Note
from clinjudge.models.requests import Turn
from clinjudge.notes.reading import read_notes
from clinjudge.prompts.loader import GENERATE, SUFFIX, Template, builtin_templates


def read_visits(tables: Sequence[Table], renamed: Mapping[str, str], limit: int | None) -> list[Note]:
    """Read one visit for each encounter, so a file that already holds several systems' notes serves too."""
    visits: dict[str, Note] = {}
    problems = []
    rows = read_notes(tables, renamed, needed="transcript")
    for row in rows:
        first = visits.setdefault(row.id, row)
        if not row.transcript:
            problems.append(f"{row.place}: the transcript is missing. Add it, or delete the row.")
        elif first.transcript.split() != row.transcript.split():
            problems.append(f"{row.place}: the same id as {first.place}, and another transcript. Give each its own id.")
    raise_problems(problems)
    if any(row.text for row in rows) and not any(row.reference for row in rows):
        log.warning(
            "The input's own notes are left out. If clinicians wrote them, keep them as the reference for recall: "
            "give --column reference=note, with your header in place of 'note'."
        )
    blank = dict.fromkeys((header for row in rows for header in row.columns), "")
    return [replace(visit, columns={**blank, **visit.columns}) for visit in list(visits.values())[:limit]]


class NoteTemplate(Template):
    def __init__(self, file_or_name: str) -> None:
        path, builtin = (
            Path(file_or_name).expanduser(),
            [own.removesuffix(SUFFIX) for own in builtin_templates(GENERATE)],
        )
        is_builtin = file_or_name in builtin and not path.is_file()
        if not (is_builtin or path.exists()):
            names = ", ".join(sorted(builtin))
            raise ClinjudgeError(f"--prompt {file_or_name[:200]}: no such file. The built-in prompts are: {names}.")
        super().__init__(None if is_builtin else path, GENERATE, file_or_name + SUFFIX)
        self.name, self.digest = path.stem, digest(self.source)

    def check(self, visit: Note) -> None:
        """A prompt without the transcript would still get notes, and they would be invented."""
        marker = "probe 7204"
        if marker not in self._render(visit, f"{visit.transcript} {marker}").casefold():
            raise ClinjudgeError(f"{self.path}: the template must show the whole of {{{{ transcript }}}}.")

    def conversation(self, visit: Note) -> list[Turn]:
        return [("user", self._render(visit, visit.transcript))]

    def _render(self, visit: Note, transcript: str) -> str:
        # The reference is kept back: a model that saw it would score well by copying.
        columns = {re.sub(r"\W+", "_", header).strip("_").lower(): cell for header, cell in visit.columns.items()}
        variables = {**columns, "id": visit.id, "transcript": transcript, "context": visit.context}
        return self.filled({name: without_tags(text) for name, text in variables.items()})
