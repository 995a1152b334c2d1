"""What a run is to judge: the notes, each with its checklist, and the measures."""

import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from clinjudge.core.errors import ClinjudgeError, raise_problems
from clinjudge.core.hashing import digest
from clinjudge.core.items import RECALL, VERACITY
from clinjudge.core.shares import is_reserved
from clinjudge.files.tables import PathLike, Table
from clinjudge.measures.recall import recall_source
from clinjudge.measures.text_metrics import NO_METRICS, TextMetrics
from clinjudge.notes.reading import Note, read_notes
from clinjudge.rubrics.checklists import EVERY_NOTE, Checklist, ChecklistItem, read_checklists
from clinjudge.rubrics.reading import builtin_rubric, load_rubric
from clinjudge.rubrics.rubric import STYLE, Rubric


@dataclass(frozen=True)
class Plan:
    notes: Sequence[Note]
    measures: Sequence[str]
    rubrics: Mapping[str, Rubric]
    facts_from: str | None = None
    """The judge whose facts the notes carry."""
    rules: str | None = None
    """For answers, the hash of their questions' rules or keys."""
    metrics: TextMetrics = NO_METRICS

    def identity(self) -> dict[str, object]:
        """All in the plan, apart from the notes themselves, that can change a score."""
        recalled = self.notes if RECALL in self.measures else []
        checklists = {(n.id, i.text, i.expected, str(i.importance)) for n in recalled for i in n.checklist}
        referring = self.notes if self.metrics.names else [n for n in recalled if recall_source(n) == "reference"]
        references = {(note.id, digest(note.reference)) for note in referring}
        return {
            "rubrics": {name: content for name, content in self.rubric_hashes().items() if name in self.measures},
            "recall": sorted({recall_source(note) for note in recalled}),
            "checklists": digest(sorted(checklists)) if checklists else None,
            "references": digest(sorted(references)) if references else None,
            "rules": self.rules,
            "facts": f"{self.facts_from} {self._carried_digest()}" if self.facts_from else None,
        }

    def _carried_digest(self) -> str:
        carried = (note.carried for note in self.notes)
        return digest(sorted(([f.text for f in c.facts or ()], [i.text for i in c.recall]) for c in carried))

    def rubric_hashes(self) -> dict[str, str]:
        return {name: rubric.digest for name, rubric in self.rubrics.items()} | self.metrics.identities(self.measures)

    @cached_property
    def shared_transcripts(self) -> set[str]:
        return {
            transcript for transcript, notes in Counter(note.transcript for note in self.notes).items() if notes > 1
        }

    def warnings(self) -> list[str]:
        """What a reader of the scores should know about the input."""
        found = []
        if VERACITY not in self.measures and (empty := [note for note in self.notes if not note.text]):
            found.append(f"{some_notes(empty)} empty. An empty note scores 0.")  # veracity counts them itself
        transcripts: dict[str, str] = {}
        if differing := [
            n for n in self.notes if transcripts.setdefault(n.id, n.transcript).split() != n.transcript.split()
        ]:
            found.append(
                f"{some_notes(differing)} judged against another transcript than an earlier note with the same id."
            )
        if len(set(Counter(note.system for note in self.notes).values()) | {len(transcripts)}) > 1:
            found.append(
                "The systems' notes are not all of the same encounters, so their scores are not like for like."
            )
        if RECALL in self.measures and len(sources := Counter(map(recall_source, self.notes))) > 1:
            counts = ", ".join(f"{source} for {count}" for source, count in sources.items())
            found.append(f"Recall pools items of different sources ({counts} of the notes).")
        return found


def make_plan(
    tables: Sequence[Table],
    checklists: Sequence[Table],
    rubrics: Sequence[PathLike],
    only: Sequence[str],
    columns: Mapping[str, str],
    limit: int | None,
    metrics: TextMetrics = NO_METRICS,
) -> Plan:
    by_name = _rubrics(rubrics)
    known = [RECALL, STYLE, VERACITY, *(name for name in by_name if name != STYLE), *metrics.names]
    wanted = {name.strip().casefold() for name in only if name.strip()}
    if unknown := wanted - {name.casefold() for name in known}:
        raise ClinjudgeError(
            f"--only: '{min(unknown)}' is not a measure. Choose from: {', '.join(known)}. "
            "A text metric needs --metrics too."
        )
    measures = [name for name in known if not wanted or name.casefold() in wanted or name in metrics.names]

    notes = read_notes(tables, columns)
    ids = dict.fromkeys(note.id for note in notes)
    listed = read_checklists(checklists, ids)
    kept = set(list(ids)[:limit])
    notes = [replace(note, checklist=_whole_checklist(note, listed)) for note in notes if note.id in kept]
    if VERACITY in measures:
        _require_transcripts(notes, metrics.names or [name for name in measures if name != VERACITY] or [RECALL, STYLE])
    if metrics.names and not any(note.reference for note in notes):
        raise ClinjudgeError(f"{notes[0].place}: --metrics compares a note with its 'reference'. Add that column.")
    for name in (name for name in measures if name in by_name):
        _require_what_it_sees(notes, by_name[name])
    return Plan(notes, measures, by_name, metrics=metrics)


def _require_what_it_sees(notes: Sequence[Note], rubric: Rubric) -> None:
    for source in ("transcript", "reference"):
        lacking = [note for note in notes if not getattr(note, source)]
        if lacking and any(source in criterion.sees for criterion in rubric.criteria):
            raise ClinjudgeError(
                f"{some_notes(lacking)} without a {source}, and the rubric '{rubric.name}' shows it to the judge. "
                f"Add a '{source}' column, fill it in, or change the rubric's 'judge sees'."
            )


def _rubrics(given: Sequence[PathLike]) -> dict[str, Rubric]:
    rubrics: dict[str, Rubric] = {}
    for source in given:
        rubric = load_rubric(source)
        if is_reserved(rubric.name) or rubric.name.casefold() in map(str.casefold, rubrics):
            raise ClinjudgeError(f"{source}: another measure is named '{rubric.name}'. Rename the rubric or its file.")
        rubrics[STYLE if rubric.name.casefold() == STYLE else rubric.name] = rubric
    return rubrics if STYLE in rubrics else {STYLE: builtin_rubric(STYLE), **rubrics}


def _whole_checklist(note: Note, listed: Checklist) -> tuple[ChecklistItem, ...]:
    """An item counts once, as its most specific source gives it."""
    items: dict[str, ChecklistItem] = {}
    for item in (*listed.get(EVERY_NOTE, ()), *listed.get(note.id, ()), *note.checklist):
        items[item.text.casefold()] = item
    return tuple(items.values())


def _require_transcripts(notes: Sequence[Note], others: Sequence[str]) -> None:
    lacking = [note for note in notes if not note.transcript]
    without = f"or leave veracity out with --only {shlex.quote(','.join(others))}"
    if len(lacking) == len(notes):
        raise ClinjudgeError(
            f"{lacking[0].place}: there is no 'transcript' column, or it is blank, and veracity needs it. "
            f"Add it, name yours with --column transcript=NAME, {without}."
        )
    raise_problems([f"{note.place}: the transcript is missing. Add it, {without}." for note in lacking])


def some_notes(notes: Sequence[Note]) -> str:
    return f"The note at {notes[0].place} is" if len(notes) == 1 else f"{len(notes)} notes, from {notes[0].place}, are"
