"""Any chat model writes notes from transcripts here, into a file that `score` reads."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.options import keywords
from clinjudge.core.questions import Unjudged
from clinjudge.core.summary import Gap, as_dict
from clinjudge.core.tasks import run_blocking
from clinjudge.files.tables import table_paths
from clinjudge.measures.cases import Note
from clinjudge.notes.generate.inputs import NoteTemplate, read_visits
from clinjudge.notes.generate.output import (
    Generation,
    GenerationDict,
    check_name,
    check_notes_replaceable,
    keep_lost_notes,
    note_row,
    write_notes,
)
from clinjudge.notes.options import GenerateOptions
from clinjudge.results.files import replies_folder
from clinjudge.runs.runner import Job, Session, run_job
from clinjudge.runs.writers import Written, write_texts, writer_clients


@keywords(GenerateOptions)
def generate(options: GenerateOptions) -> GenerationDict:
    """Write a note for each transcript, as `clinjudge generate` does. The keywords are the command's flags.

    It returns what the command prints as JSON, so check its `status`.
    """
    return cast("GenerationDict", run_job(GenerateJob(options), as_dict))


class GenerateJob(Job[Generation]):
    def __init__(self, options: GenerateOptions) -> None:
        self.options, self._templates = options, list(map(NoteTemplate, options.prompt or GenerateOptions.prompt))
        systems = len(options.model) * len(self._templates)
        if not systems:
            raise ClinjudgeError("Name the model that writes the notes with --model M.")
        if options.system is not None and (systems > 1 or not options.system.strip()):
            raise ClinjudgeError("--system takes a name, for one model with one prompt. Leave it out to run several.")
        if len({template.name for template in self._templates}) < len(self._templates):
            raise ClinjudgeError("Two prompts have the same file name, which names their notes. Rename one.")
        self._visits = read_visits(options.data, options.columns, options.limit)
        for template in self._templates:
            template.check(self._visits[0])
        check_name(options.out, [*table_paths(*options.data), *(own.path for own in self._templates)], self._visits)
        super().__init__(options, replies_folder(options.out), systems * len(self._visits))

    def check_replaceable(self, now: Mapping[str, Any]) -> None:
        check_notes_replaceable(self.options.out, now["systems"], self._visits)

    def run(self, session: Session) -> Generation:
        options, out = self.options, self.options.out
        writers = {
            self._system(client.name, template): (client, template)
            for client in writer_clients(options.model, options, session.calls, shares_api_base=False)
            for template in self._templates
        }
        systems = {name: client.model.identity | {"prompt": own.digest} for name, (client, own) in writers.items()}
        session.guard(systems=systems)
        with session.progress("Writing notes", self.size) as advance:
            asked = [(client, template.conversation) for client, template in writers.values()]
            written = dict(zip(writers, run_blocking(write_texts(asked, self._visits, advance)), strict=True))
        # A note that failed gets no row: scored as an empty note, an outage would pass for a bad model.
        rows = [
            note_row(visit, system, note)
            for system, notes in written.items()
            for visit, note in zip(self._visits, notes, strict=True)
            if isinstance(note, str)
        ]
        outcome = session.finish(list(_gaps(written, self._visits)))
        generation = Generation(
            **outcome, file=str(out), file_hash=None, systems=systems, notes_written=len(rows), notes_total=self.size
        )
        if rows and not self.overwrite:
            keep_lost_notes(out, rows)
        return write_notes(out, rows, generation) if rows else generation

    def _system(self, model: str, template: NoteTemplate) -> str:
        return (self.options.system or (f"{model} {template.name}" if len(self._templates) > 1 else model)).strip()


def _gaps(written: Mapping[str, Sequence[Written]], visits: Sequence[Note]) -> Iterator[Gap]:
    for system, notes in written.items():
        for why, count in Counter(note for note in notes if isinstance(note, Unjudged)).items():
            where = "" if why.kind == "pending" else f" (first at {visits[notes.index(why)].place})"
            yield replace(why, reason=why.reason + where).as_gap(system, count)
