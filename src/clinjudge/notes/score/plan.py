"""The notes and measures of a run are chosen and checked here."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from clinjudge.core.case import Notice
from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.measure import Measure
from clinjudge.measures.cases import Note
from clinjudge.measures.catalog import is_reserved
from clinjudge.measures.outside import OutsideMeasure
from clinjudge.measures.recall import Recall
from clinjudge.measures.rubric import RubricMeasure, Style
from clinjudge.measures.text_metrics import METRICS, TextMetric, TextMetrics, metric_names
from clinjudge.measures.veracity import Veracity
from clinjudge.models.local.bertscore import ENGLISH_BERT
from clinjudge.notes.options import ScoreOptions
from clinjudge.notes.reading import read_notes
from clinjudge.rubrics.checklists import EVERY_NOTE, Checklist, ChecklistItem, read_checklists
from clinjudge.rubrics.reading import builtin_rubric, load_rubric
from clinjudge.rubrics.rubric import STYLE


def choose_measures(options: ScoreOptions) -> tuple[list[Measure], list[Measure]]:
    """Return the measures to be scored, and those that `--only` leaves out."""
    names = metric_names(options.metrics, list(METRICS))
    metrics = TextMetrics(names, options.bertscore_model or ENGLISH_BERT, options.bertscore_layer, options.models)
    style, further = _further_measures(options)
    whole = {own.name.casefold() for own in further}  # a rubric's name can hold a comma
    given = (text.casefold() for text in options.only)
    wanted = {name.strip() for text in given for name in ([text] if text in whole else text.split(","))} - {""}
    others = [own.name for own in (Recall(), style, *further) if not wanted or own.name.casefold() in wanted]
    veracity = Veracity(names or others or [Recall.name, style.name])
    offered = [Recall(), style, veracity, *further, *(TextMetric(name, metrics) for name in names)]
    if unknown := wanted - {own.name.casefold() for own in offered}:
        raise ClinjudgeError(
            f"--only: '{min(unknown)}' is not a measure. Choose from: {', '.join(own.name for own in offered)}. "
            "A text metric needs --metrics too."
        )
    left_out = [own for own in offered if wanted and own.name.casefold() not in wanted and own.name not in names]
    return [own for own in offered if own not in left_out], left_out


def _further_measures(options: ScoreOptions) -> tuple[Measure, list[Measure]]:
    """Return style, which a rubric of that name replaces, and the user's other rubrics and measures."""
    taken = set[str]()
    style, further = Style(builtin_rubric(STYLE)), list[Measure]()
    for source, rubric in zip(options.rubric, map(load_rubric, options.rubric), strict=True):
        if (key := rubric.name.casefold()) in taken or is_reserved(key):
            raise ClinjudgeError(f"{source}: another measure is named '{rubric.name}'. Rename the rubric or its file.")
        taken.add(key)
        if key == STYLE:
            style = Style(rubric)
        else:
            further.append(RubricMeasure(rubric.name, rubric))
    for measure in map(OutsideMeasure.of, options.measures):
        if (key := measure.name.casefold()) in (*taken, STYLE) or is_reserved(key):
            raise ClinjudgeError(f"Another measure is named '{measure.name}'. Give yours a name of its own.")
        taken.add(key)
        further.append(measure)
    return style, further


def notes_to_score(options: ScoreOptions) -> list[Note]:
    """Read the notes within the limit, each with its whole checklist."""
    notes = read_notes(options.data, options.columns)
    ids = dict.fromkeys(note.id for note in notes)
    listed, kept = read_checklists(options.checklist, ids), set(list(ids)[: options.limit])
    notes = [note for note in notes if note.id in kept]
    uses = Counter(note.transcript for note in notes)
    return [
        replace(note, checklist=_whole_checklist(note, listed), shares_transcript=uses[note.transcript] > 1)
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


def _whole_checklist(note: Note, listed: Checklist) -> tuple[ChecklistItem, ...]:
    """An item counts once, as its most specific source gives it."""
    items = (*listed.get(EVERY_NOTE, ()), *listed.get(note.id, ()), *note.checklist)
    return tuple({item.text.casefold(): item for item in items}.values())
