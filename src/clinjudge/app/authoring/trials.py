"""The app offers these judges, and tries a rubric with one of them. A trial leaves nothing on disk."""

import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from clinjudge.app.authoring.storage import put_upload, scratch_folder
from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.extensions import JUDGES, installed
from clinjudge.files.documents.cells import text_from_files
from clinjudge.judge.options import EMBEDDED, JudgeOptions
from clinjudge.models.config import named_models
from clinjudge.models.hosted.routes import STAYS_HERE, Destination, destination_of
from clinjudge.models.options import EndpointOptions
from clinjudge.models.selection import model_settings
from clinjudge.notes.options import TryOptions
from clinjudge.notes.reading import read_notes
from clinjudge.notes.try_rubric.command import DEFAULT_ENCOUNTERS, Tried, TryJob
from clinjudge.rubrics.rubric import Criterion, Rubric
from clinjudge.rubrics.writing import write_rubric
from clinjudge.runs.runner import run_job

_Options = TypeVar("_Options", bound=JudgeOptions)
Notes = Sequence[Mapping[str, str]]

_TEST_NOTE = {"id": "test", "note": "The patient has had a cough for three days."}
_TEST = {"Does the note mention a cough?": "yes", "Does the note mention a rash?": "no"}
# Each trial loads its own copy of the embedded judge's models.
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Judges:
    named: Sequence[str]
    """These judges were named on the command line."""
    options: EndpointOptions

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.named, EMBEDDED, *named_models(self.options.config)]))

    def destination(self, name: str) -> Destination:
        if name == EMBEDDED:
            return STAYS_HERE
        if name in installed(JUDGES):
            return Destination(None, "It comes from an installed package, which could send text on. Ask who set it up.")
        options = self._options(name, JudgeOptions)
        return destination_of(model_settings(name, named_models(options.config), options, shares_api_base=False))

    def test(self, name: str) -> float:
        """Test the judge on a fictional note, and return the seconds that it took."""
        start, criteria = time.monotonic(), tuple(Criterion(question=question) for question in _TEST)
        tried = self.try_out(name, Rubric(name="test", criteria=criteria), [_TEST_NOTE])
        verdicts = [criterion.verdicts[0] for criterion in tried.criteria]
        if failed := next(filter(None, (verdict.error for verdict in verdicts)), None):
            raise ClinjudgeError(f"The judge gave no answer: {failed}.")
        if [verdict.verdict for verdict in verdicts] != list(_TEST.values()):
            raise ClinjudgeError("The judge replied, but got a simple question wrong. Choose another.")
        return time.monotonic() - start

    def try_out(self, name: str, rubric: Rubric, notes: Notes) -> Tried:
        with _ONE_AT_A_TIME, scratch_folder() as folder:
            write_rubric(rubric, path := folder / "rubric.json", inputs=[], overwrite=False)
            job = TryJob(self._options(name, TryOptions, rubric=path, data=notes, out=folder / "run", progress=False))
            if (tried := run_job(job, job.read)).stopped:
                raise ClinjudgeError(f"The judge stopped: {tried.stopped}")
            return tried

    def _options(self, name: str, kind: type[_Options], **others: object) -> _Options:
        """--api-base is for the judges that were named with it."""
        api_base = self.options.api_base if name in self.named and name != EMBEDDED else None
        return self.options.converted(kind, judge=name, api_base=api_base, **others)


ONE_NOTE = ("txt", "md", "docx", "rtf", "pdf", "html", "htm")


def is_one_note(file_name: str) -> bool:
    return file_name.lower().endswith(tuple(f".{kind}" for kind in ONE_NOTE))


def uploaded_notes(name: str, content: bytes) -> list[dict[str, str]]:
    """Read an uploaded note, or the first few encounters of a table."""
    with scratch_folder() as folder:
        path = put_upload(folder, name, content)
        if is_one_note(name):
            return [{"id": path.stem, "note": text_from_files("note", [(path, None)])}]
        notes = read_notes([path], {})
    kept = list(dict.fromkeys(note.id for note in notes))[:DEFAULT_ENCOUNTERS]
    texts = ("id", "system", "transcript", "reference", "context")
    return [{"note": note.text, **{name: getattr(note, name) for name in texts}} for note in notes if note.id in kept]
