"""Keeps raters' answers with their items when a run is scored again, and an unchanged note is now read differently."""

import re
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from html import unescape
from itertools import product
from pathlib import Path

from clinjudge.core.items import RECALL, VERACITY, Measured, item_ids
from clinjudge.core.questions import Fact, Unjudged
from clinjudge.core.records import RATED, NoteRecord
from clinjudge.files.documents.bookkeeping import key_words
from clinjudge.files.documents.cells import Converted
from clinjudge.measures.recall import recall_source
from clinjudge.notes.reading import Carried, Note
from clinjudge.results.files import NOTES_FILE, RunFiles
from clinjudge.results.ratings import RATINGS_FILE, Answer, RatingStore
from clinjudge.results.run import read_note_records
from clinjudge.rubrics.checklists import ChecklistItem
from clinjudge.runs.plan import Plan


def with_rated_items(plan: Plan, folder: Path) -> Plan:
    if not (folder / RATINGS_FILE).is_file():
        return plan
    answers: dict[tuple[str, str], list[Answer]] = defaultdict(list)
    for answer in RatingStore(folder).history():
        answers[answer.id, answer.system].append(answer)
    files = RunFiles(folder)
    stored = read_note_records(files) if files.has(NOTES_FILE) and answers else ()
    earlier = {(own.id, own.system): own for own in stored if (own.id, own.system) in answers}
    notes = [
        _with_rated(note, answers[key], earlier.get(key)) if (key := (note.id, note.system)) in answers else note
        for note in plan.notes
    ]
    return replace(plan, notes=notes)


async def judge_rated(
    note: Note, name: str, found: Measured, measure: Callable[[Note], Awaitable[Measured]]
) -> Measured:
    """Adds each rated item that is no longer among the note's own, in its old words. It counts in no score."""
    if isinstance(found, Unjudged):
        return found
    own = {item.text for item in found}
    if not (texts := [text for of, text in note.rated if of == name and text not in own]):
        return found
    carried = Carried(tuple(Fact(text, None) for text in texts), tuple(map(ChecklistItem, texts)))
    further = await measure(replace(note, carried=carried))
    return [
        *found,
        *(replace(item, origin=RATED, repeat=True) for item in ([] if isinstance(further, Unjudged) else further)),
    ]


def _with_rated(note: Note, answers: Sequence[Answer], earlier: NoteRecord | None) -> Note:
    if earlier and (earlier.note == note.text or _was_read_from(earlier.note, note.text)):
        first_reading = earlier.earlier_note or earlier.note
        note = replace(note, earlier_text=first_reading if first_reading != note.text else None)
    # Only the items that are made from a note or its reference depend on how those are read.
    measures = [VERACITY] * (note.facts is None) + [RECALL] * (recall_source(note) == "reference")
    rated = (
        (measure, answer.question)
        for answer, measure in product(answers, measures)
        if answer.subject == next(item_ids(note, measure, [answer.question]))
    )
    return replace(note, rated=tuple(dict.fromkeys(rated)))


def _was_read_from(stored: str, text: str) -> bool:
    """Whether the stored text is another reading of the same JSON, HTML or RTF: it has the new words and no others."""
    if not isinstance(text, Converted):
        return False
    given = _words(unescape(re.sub(r"\\[nrt]", " ", text.given)).replace("true", "yes").replace("false", "no"))
    return stored == text.given or (_words(text) <= _words(stored) and _words(stored) <= given | _words(text))


def _words(text: str) -> Counter[str]:
    return Counter(key_words(re.sub(r"(?m)^ *\d+\. ", "", text)).split())
