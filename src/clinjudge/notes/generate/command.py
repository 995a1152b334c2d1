"""Writes notes from transcripts with any chat model, into a file that `score` reads."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.options import check_limit, one_or_more
from clinjudge.core.questions import Unjudged
from clinjudge.core.summary import Gap
from clinjudge.core.tasks import run_blocking
from clinjudge.files.decoding import takes_encoding
from clinjudge.files.tables import PathLike, table_path
from clinjudge.models.batch.rounds import in_rounds
from clinjudge.models.calls import Calls
from clinjudge.models.forecast import Estimate
from clinjudge.models.options import ModelOptions
from clinjudge.notes.generate import output
from clinjudge.notes.generate.output import FORMAT, Generation
from clinjudge.notes.generate.templates import DEFAULT_PROMPT, NoteTemplate
from clinjudge.notes.generate.visits import read_visits
from clinjudge.notes.reading import Note
from clinjudge.report.progress import progress_bar
from clinjudge.runs.folder import open_run_folder
from clinjudge.runs.scoring import Data, tables_of
from clinjudge.runs.session import open_dry_session, open_session
from clinjudge.runs.writers import LocalWriting, Writer, Written, build_writers, write_notes


@dataclass(frozen=True)
class GenerationJob:
    visits: Sequence[Note]
    models: Sequence[str]
    templates: Sequence[NoteTemplate]
    system: str | None
    options: ModelOptions
    local: LocalWriting
    out: Path

    def writers(self, calls: Calls) -> list[Writer]:
        return build_writers(self.models, self.templates, self.system, self.options, self.local, calls)


@takes_encoding
def generate(
    data: Data,
    *,
    model: str | Sequence[str],
    out: PathLike,
    prompt: PathLike | Sequence[PathLike] = DEFAULT_PROMPT,
    overwrite: bool = False,
    progress: bool = True,
    **options: Any,
) -> dict[str, Any]:
    """Write a note for each transcript, as `clinjudge generate` does. `options` are the command's other flags.

    Returns what the command prints as JSON, so check its `status`.
    """
    job = prepare_generation(data, model=model, out=out, prompt=prompt, **options)
    return run_generation(job, overwrite=overwrite, progress=progress).model_dump(mode="json")


def prepare_generation(
    data: Data,
    *,
    model: str | Sequence[str],
    out: PathLike,
    prompt: PathLike | Sequence[PathLike],
    system: str | None = None,
    columns: Mapping[str, str] | None = None,
    limit: int | None = None,
    batch_size: int | None = None,
    trust_remote_code: bool | None = None,
    **model_options: Any,
) -> GenerationJob:
    options, models, path = ModelOptions.read(model_options), one_or_more(model), Path(out).expanduser()
    if not (models and all(models)):
        raise ClinjudgeError("Name the model that writes the notes with --model M.")
    check_limit(limit)
    local = LocalWriting.read({"batch_size": batch_size, "trust_remote_code": trust_remote_code})
    tables, templates = tables_of(data), [NoteTemplate(given) for given in one_or_more(prompt or DEFAULT_PROMPT)]
    visits = read_visits(tables, columns or {}, limit)
    for template in templates:
        template.check(visits[0])
    output.check_name(path, [*filter(None, map(table_path, tables)), *(t.path for t in templates)], visits)
    return GenerationJob(visits, models, templates, system, options, local, path)


def rehearse_generation(job: GenerationJob, *, show_prompts: bool) -> Estimate:
    with open_dry_session(job.options, output.replies_folder(job.out), show_prompts=show_prompts) as session:
        writers = job.writers(session.calls)
        run_blocking(write_notes(writers, job.visits, lambda: None))
    return session.estimate(len(writers) * len(job.visits))


@in_rounds
def run_generation(job: GenerationJob, *, overwrite: bool, progress: bool) -> Generation:
    folder = output.replies_folder(job.out)
    with open_run_folder(folder), open_session(job.options, folder) as session:
        writers = job.writers(session.calls)
        systems, total = {writer.system: writer.identity() for writer in writers}, len(writers) * len(job.visits)
        if not overwrite:
            output.check_replaceable(job.out, systems, job.visits)
        with progress_bar("Writing notes", total, shown=progress) as advance:
            written = dict(zip(systems, run_blocking(write_notes(writers, job.visits, advance)), strict=True))
        # A note that failed gets no row: scored as an empty note, an outage would pass for a bad model.
        rows = [
            output.note_row(visit, system, note)
            for system, notes in written.items()
            for visit, note in zip(job.visits, notes, strict=True)
            if isinstance(note, str)
        ]
        gaps = list(_gaps(written, job.visits))
        status, stopped = session.finish(gaps)
        generation = Generation(
            format=FORMAT,
            status=status,
            stopped=stopped,
            file=str(job.out),
            file_hash=None,
            systems=systems,
            notes_written=len(rows),
            notes_total=total,
            gaps=gaps,
            usage=session.calls.usage(),
        )
        if rows:
            if not overwrite:
                output.keep_lost_notes(job.out, rows)
            output.write_record(job.out, generation)  # first without a hash, in case the next step is the last
            output.write_notes_file(job.out, rows)
            generation = generation.model_copy(update={"file_hash": output.file_hash(job.out)})
            output.write_record(job.out, generation)
        return generation


def _gaps(written: Mapping[str, Sequence[Written]], visits: Sequence[Note]) -> Iterator[Gap]:
    for system, notes in written.items():
        for why, count in Counter(note for note in notes if isinstance(note, Unjudged)).items():
            where = "" if why.kind == "pending" else f" (first at {visits[notes.index(why)].place})"
            yield replace(why, reason=why.reason + where).as_gap(system, count)
