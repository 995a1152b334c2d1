"""The notes and measures of a run are chosen and checked here."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from clinjudge.core.case import Notice
from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.measure import Measure
from clinjudge.measures.cases import Note
from clinjudge.measures.text_metrics import METRICS, TextMetric, TextMetrics, metric_names
from clinjudge.models.local.bertscore import ENGLISH_BERT
from clinjudge.notes.options import ScoreOptions
from clinjudge.notes.reading import read_notes, whole_checklist
from clinjudge.notes.selection import OfferedMeasures
from clinjudge.rubrics.checklists import read_checklists


def choose_measures(options: ScoreOptions) -> tuple[list[Measure], list[Measure]]:
    """Return the measures to be scored, and those that `--only` leaves out."""
    names = metric_names(options.metrics, list(METRICS))
    metrics = TextMetrics(names, options.bertscore_model or ENGLISH_BERT, options.bertscore_layer, options.models)
    return OfferedMeasures(options, [TextMetric(name, metrics) for name in names]).choose(options.only)


def notes_to_score(options: ScoreOptions) -> list[Note]:
    """Read the notes within the limit, each with its whole checklist."""
    notes = read_notes(options.data, options.columns)
    ids = dict.fromkeys(note.id for note in notes)
    listed, kept = read_checklists(options.checklist, ids), set(list(ids)[: options.limit])
    notes = [note for note in notes if note.id in kept]
    uses = Counter(note.transcript for note in notes)
    return [
        replace(note, checklist=whole_checklist(note, listed), shares_transcript=uses[note.transcript] > 1)
        for note in notes
    ]


def input_warnings(notes: Sequence[Note], measures: Sequence[Measure]) -> Iterator[Notice]:
    """Raise an error if a measure lacks its input, and give what a reader of the scores should know about it."""
    by_measure = [warning for measure in measures for warning in measure.check(notes)]
    if any(isinstance(own, TextMetric) for own in measures) and not any(note.reference for note in notes):
        raise ClinjudgeError(f"{notes[0].place}: --metrics compares a note with its 'reference'. Add that column.")
    # Veracity warns of empty notes itself.
    if not any(own.checks_claims for own in measures) and (empty := [note for note in notes if not note.text]):
        yield Notice("empty. An empty note scores 0.", empty)
    transcripts: dict[str, str] = {}
    if differing := [n for n in notes if transcripts.setdefault(n.id, n.transcript).split() != n.transcript.split()]:
        yield Notice("judged against another transcript than an earlier note with the same id.", differing)
    if len(set(Counter(note.system for note in notes).values()) | {len(transcripts)}) > 1:
        yield Notice("The systems' notes are not all of the same encounters, so their scores are not like for like.")
    yield from by_measure
