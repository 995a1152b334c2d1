"""The prompt that asks a model for a note."""

import re
from pathlib import Path

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.hashing import digest
from clinjudge.files.decoding import read_text
from clinjudge.files.limits import SETTINGS_FILE
from clinjudge.files.tables import PathLike
from clinjudge.judge.llm.rendering import without_tags
from clinjudge.measures.cases import Note
from clinjudge.models.requests import Turn
from clinjudge.prompts.loader import GENERATE, SUFFIX, builtin_templates, render_explained, sandbox


class NoteTemplate:
    def __init__(self, file_or_name: PathLike) -> None:
        builtin = {name.removesuffix(SUFFIX): text for name, text in builtin_templates(GENERATE).items()}
        self.path = Path(file_or_name).expanduser()
        if not self.path.is_file() and str(file_or_name) in builtin:
            source = builtin[str(file_or_name)]
        elif self.path.exists():
            source = read_text(self.path, SETTINGS_FILE)
        else:
            names = ", ".join(sorted(builtin))
            raise ClinjudgeError(
                f"--prompt {str(file_or_name)[:200]}: no such file. The built-in prompts are: {names}."
            )
        self.name, self.digest = self.path.stem, digest(source)
        self._environment = sandbox({self.path.name: source})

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
        inert = {name: without_tags(text) for name, text in variables.items()}
        return render_explained(self._environment, self.path.name, self.path.parent, inert, list(variables))
