"""A study is a run as raters go through it. Only a small index stays in memory, and a note is read when shown."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.hashing import digest
from clinjudge.core.items import Origin
from clinjudge.core.records import JudgedNote, VerdictRecord
from clinjudge.measures.catalog import measures_of
from clinjudge.results.files import RunFiles
from clinjudge.results.ratings import RatingStore
from clinjudge.results.run import read_note_records, read_summary, read_verdicts
from clinjudge.results.scored import NoteIndex
from clinjudge.text.phrases import NOUNS

RANDOM, DOUBTFUL = "random", "doubtful"
SEVERITY, SHOWN = "severity", "shown"
"""A rater's grade of a fault is stored under the first task, and a look at a note's findings under the second."""
IMAGE_PIXELS = 1600
_LEAST_DOUBT = 0.3
_GONE = "These notes have been scored again, and this is no longer among them. Reload the page."


@dataclass(frozen=True, slots=True)
class Output:
    """An output is one system's note or answer."""

    position: int
    id: str
    system: str
    key: str
    measures: tuple[str, ...]
    """It has a score on these measures."""


@dataclass(frozen=True, slots=True)
class Item:
    output: Output
    item_id: str
    measure: str
    expected: str


class Study:
    def __init__(self, folder: Path) -> None:
        self.folder, self._files = folder, RunFiles(folder)
        self.summary, self.store = read_summary(self._files), RatingStore(folder)
        self.measures = measures_of(self.summary)
        self.nouns, self.load = NOUNS[self.summary.kind], NoteIndex(self._files).load
        self.outputs: dict[str, Output] = {}
        by_id: dict[str, list[Output]] = defaultdict(list)
        for position, note in enumerate(read_note_records(self._files)):
            scored = tuple(measure for measure, score in note.scores.items() if score.score is not None)
            key = digest(note.id, note.system, note.earlier_note or note.note, length=24)
            # A model that gave no answer has nothing to rate.
            if note.note or scored:
                by_id[note.id].append(self.outputs.setdefault(key, Output(position, note.id, note.system, key, scored)))
        # One order for all raters, so that their work overlaps, and any first part of it is a random sample.
        self.cases = [by_id[id] for id in sorted(by_id, key=digest)]
        self._read_items()

    def output(self, key: str) -> Output:
        if key not in self.outputs:
            raise ClinjudgeError(_GONE)
        return self.outputs[key]

    def load_item(self, item_id: str) -> tuple[JudgedNote, VerdictRecord]:
        judged = self.load(self.items[item_id].output.position) if item_id in self.items else None
        if not judged or not (found := [record for record in judged.verdicts if record.item_id == item_id]):
            raise ClinjudgeError(_GONE)
        return judged, found[0]

    def _read_items(self) -> None:
        outputs = {(output.id, output.system): output for output in self.outputs.values()}
        self.items: dict[str, Item] = {}
        doubts: dict[str, float] = {}
        for record in filter(_can_be_reviewed, read_verdicts(self._files)):
            if output := outputs.get((record.id, record.system)):
                self.items[record.item_id] = Item(output, record.item_id, record.measure, record.expected)
                if record.origin != Origin.RATED:  # its answers count, but nobody else is asked
                    doubts[record.item_id] = _doubt(record)
        shuffled = [self.items[item_id] for item_id in sorted(doubts)]  # an id is a hash
        doubtful = sorted((i for i in shuffled if doubts[i.item_id] >= _LEAST_DOUBT), key=lambda i: -doubts[i.item_id])
        self.reviewable = list(dict.fromkeys(self.items[item_id].measure for item_id in doubts))
        self.queues = {
            (queue, measure): [item for item in items if item.measure == measure]
            for queue, items in ((RANDOM, shuffled), (DOUBTFUL, doubtful))
            for measure in self.reviewable
        }


def _can_be_reviewed(record: VerdictRecord) -> bool:
    return (
        record.passed is not None
        and (not record.repeat or record.origin == Origin.RATED)
        and record.origin not in (Origin.KEY, Origin.METRIC)
    )


def _doubt(record: VerdictRecord) -> float:
    """Return the doubt, from 0 to 1. Without any sign of the judge's own, a failure is the more worth a look."""
    split = len({member.verdict for member in record.members or () if member.verdict is not None}) > 1
    signs = [
        1.0 * (record.review or record.tie),
        0.9 * split,
        0.8 * (record.verdict == "unclear"),
        0 if record.support is None else 0.85 - 1.7 * abs(record.support - 0.5),
        0.5 * (record.verdict == "yes" and not record.evidence),
        0.4 * (not record.passed),
    ]
    return max(signs)
