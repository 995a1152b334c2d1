"""A table of labels is read here, and each label is matched to its item or note."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from clinjudge.analysis.agree.marks import MARKED_TEXTS
from clinjudge.core.errors import ClinjudgeError, each_read
from clinjudge.core.items import fact_key
from clinjudge.core.messages import log
from clinjudge.core.records import VerdictRecord
from clinjudge.files.columns import Columns, Row
from clinjudge.files.tables import Table, read_table
from clinjudge.results.files import RunFiles
from clinjudge.results.run import read_note_records, read_verdicts
from clinjudge.rubrics.rubric import own_answer

PASS, FAIL = "pass", "fail"
_UNNAMED_RATER = "rater"
_NUMBER = re.compile(r"[+-]?(?:\d+(?:[.,]\d+)?|\.\d+)(?:e-\d+)?")
_COLUMNS = Columns(
    {
        "label": ("label", "rating"),
        "item_id": ("item_id",),
        "id": ("id", "encounter_id"),
        "system": ("system", "model"),
        "measure": ("measure",),
        "item": ("item", "fact", "question"),
        "rater": ("rater", "annotator", "reviewer", "clinician"),
        "sample": ("sample",),
        "severity": ("severity",),
        "rater_severity": ("rater_severity",),
        "verdict": ("verdict",),
        "marked_as": ("marked_as",),
        "start": ("start",),
        "same_as": ("same_as",),
    },
    required=("label",),
)
_WORDS = {
    **dict.fromkeys(("yes", "y", "true", "supported", "faithful", "present"), "yes"),
    **dict.fromkeys(("no", "n", "false", "unsupported", "contradicted", "unfaithful", "absent"), "no"),
    "unclear": "unclear",
    **dict.fromkeys(("pass", "passed"), PASS),
    **dict.fromkeys(("fail", "failed"), FAIL),
}
_SEVERITIES = {"major": "major", "critical": "major", "minor": "minor"}


@dataclass(frozen=True, slots=True)
class Label:
    place: str
    rater: str
    value: str | float | None
    """It is `yes`, `unclear`, `no`, `pass`, `fail` or a number. Another word, such as a rubric's option, gives None."""
    word: str
    targeted: bool
    severity: str | None
    item_id: str
    id: str
    system: str
    measure: str
    item: str
    marked_as: str = ""
    """If it is `error` or `omission`, the `item` is words that the rater marked, near the offset `start`."""
    start: int = 0
    same_as: str = ""

    @property
    def rates_a_note(self) -> bool:
        return not self.item_id and not self.item


def read_labels(table: Table) -> list[Label]:
    """Rows whose label is blank are left out, so that a sheet can be used before it is full."""
    rows = read_table(table, _COLUMNS)
    if odd := [row for row in rows if _severity_word(row) not in ("", "none", *_SEVERITIES)]:
        log.warning(
            "%s: 'severity' is neither major nor minor. All %d such severities are left out.", odd[0].place, len(odd)
        )
    filled = [row for row in rows if row.name("label")]
    if not filled:
        raise ClinjudgeError(f"{rows[0].place}: 'label' is blank, as in every other row. Fill in at least one.")
    if blank := len(rows) - len(filled):
        log.warning("%s of the %s rows have no label, and are left out.", f"{blank:,}", f"{len(rows):,}")
    named = any(row.name("rater") for row in filled)
    return each_read(filled, lambda row: _label(row, named))


def _label(row: Row, raters_are_named: bool) -> Label:
    sample = row.name("sample").casefold()
    if sample not in ("", "random", "targeted"):
        raise ClinjudgeError(f"{row.place}: 'sample' must be random or targeted, or blank for random.")
    if not row.name("item_id") and not row.name("id"):
        raise ClinjudgeError(f"{row.place}: the row names no item. Give item_id, or id, system, measure and item.")
    if raters_are_named and not row.name("rater"):
        raise ClinjudgeError(f"{row.place}: 'rater' is blank here, and filled in elsewhere. Name the rater.")
    keys = {column: row.name(column) for column in ("item_id", "id", "system", "measure", "item")}
    rater = row.name("rater") or _UNNAMED_RATER
    marked_as, start = row.name("marked_as").casefold(), row.name("start")
    if marked_as and not (marked_as in MARKED_TEXTS and keys["id"] and keys["item"]):
        raise ClinjudgeError(
            f"{row.place}: a mark needs 'marked_as' (error or omission), an id, and its words as 'item'."
        )
    return Label(
        row.place,
        rater,
        _value(row),
        row.name("label"),
        sample == "targeted",
        _SEVERITIES.get(_severity_word(row)),
        **keys,
        marked_as=marked_as,
        same_as=row.name("same_as"),
        start=int(start[:9]) if start.isdecimal() else 0,
    )


def _severity_word(row: Row) -> str:
    """A table that was made from a run's verdicts has the judge's own severity, which would agree with itself."""
    is_the_judges = "verdict" in row.cells
    word = row.name("rater_severity" if is_the_judges or "rater_severity" in row.cells else "severity")
    return unicodedata.normalize("NFKC", word).rstrip(".").casefold()


def _value(row: Row) -> str | float | None:
    text = row.name("label").rstrip(".").casefold()
    if text in _WORDS:
        return _WORDS[text]
    if _NUMBER.fullmatch(text) and math.isfinite(number := float(text.replace(",", "."))):
        return number
    return None


@dataclass
class Labelled:
    """This is an item or a whole note, with the judge's mark and each rater's."""

    id: str
    system: str
    measure: str
    verdict: str | float | None
    record: VerdictRecord | None = None
    """This is None for a whole note, whose verdict is its score."""
    marks: dict[str, str | float] = field(default_factory=dict)
    severities: dict[str, str] = field(default_factory=dict)
    """These are the grades of the raters who failed the item."""
    targeted: bool = False
    """Marks that were given because it was picked stand apart, even where another rater drew it at random."""
    places: dict[str, str] = field(default_factory=dict)


def match_labels(files: RunFiles, labels: Sequence[Label]) -> tuple[list[Labelled], list[str]]:
    """Return the labelled items in the run's order, and the places of the labels that name nothing in the run."""
    candidates = [*_items(files, labels), *_notes(files, labels)]
    by_key: dict[tuple[str, str], list[Labelled]] = {}
    for candidate in candidates:
        record = candidate.record
        for key in [("", record.item_id), (record.id, fact_key(record.item))] if record else [(candidate.id, "")]:
            by_key.setdefault(key, []).append(candidate)

    picked = {
        id(candidate): replace(candidate, marks={}, severities={}, places={}, targeted=True) for candidate in candidates
    }
    unmatched = []
    seen: Counter[tuple[int, str]] = Counter()

    def match(label: Label) -> None:
        if not (found := [c for c in by_key.get(_key(label), ()) if label.item_id or _fits(c, label)]):
            unmatched.append(label.place)
            return
        if len({(c.system, c.measure) for c in found}) > 1:
            raise ClinjudgeError(f"{label.place}: this fits several notes or measures. Give system and measure.")
        # A note that says a thing twice has a line for each, and a rater's rows take them in turn.
        item = found[min(seen[id(found[0]), label.rater], len(found) - 1)]
        _mark(picked[id(item)] if label.targeted else item, label)
        seen[id(found[0]), label.rater] += 1

    each_read(labels, match)
    return [item for own in candidates for item in (own, picked[id(own)]) if item.marks], unmatched


def _key(label: Label) -> tuple[str, str]:
    return ("", label.item_id.lower()) if label.item_id else (label.id, fact_key(label.item))


def _fits(candidate: Labelled, label: Label) -> bool:
    return label.system in ("", candidate.system) and label.measure.casefold() in ("", candidate.measure.casefold())


def _items(files: RunFiles, labels: Sequence[Label]) -> Iterator[Labelled]:
    wanted = {_key(label) for label in labels if not label.rates_a_note}
    for record in read_verdicts(files) if wanted else ():
        if ("", record.item_id) in wanted or (record.id, fact_key(record.item)) in wanted:
            yield Labelled(record.id, record.system, record.measure, _mark_of(record), record)


def _mark_of(record: VerdictRecord) -> str | float | None:
    """An option counts as its value, and an item that does not apply has no mark."""
    return None if record.passed is None else record.verdict if record.value is None else record.value


def _notes(files: RunFiles, labels: Sequence[Label]) -> Iterator[Labelled]:
    wanted = {label.id for label in labels if label.rates_a_note}
    for note in read_note_records(files) if wanted else ():
        if note.id in wanted:
            yield from (Labelled(note.id, note.system, name, score.score) for name, score in note.scores.items())


def _mark(item: Labelled, label: Label) -> None:
    value = _in_the_verdicts_terms(item, label)
    if item.record is None and label.rater in item.marks:
        raise ClinjudgeError(
            f"{label.place}: the row has no item, so it rates the whole note, as {item.places[label.rater]} does. "
            "If the rows are about single items, name their column 'item'. If not, name each rater."
        )
    if item.marks.setdefault(label.rater, value) != value:
        raise ClinjudgeError(
            f"{label.place}: the same rater labels this otherwise at {item.places[label.rater]}. "
            "Keep one, or name each rater in a 'rater' column."
        )
    item.places.setdefault(label.rater, label.place)
    if label.severity and item.record and value != item.record.expected:
        item.severities.setdefault(label.rater, label.severity)


def _in_the_verdicts_terms(item: Labelled, label: Label) -> str | float:
    value, options = label.value, item.record.options if item.record else None
    if options and item.verdict is not None and value not in options.values():
        try:
            return options[own_answer(label.word, options, {})]
        except (ValueError, KeyError):
            raise ClinjudgeError(f"{label.place}: 'label' must be one of: {', '.join(options)}.") from None
    if item.verdict is None:
        return label.word
    if value is None:
        # "Correct" is refused on purpose: it could be said of the note or of the judge.
        raise ClinjudgeError(f"{label.place}: 'label' must be yes, unclear or no; pass or fail; or a number.")
    if item.record is None or not isinstance(item.verdict, str):
        if isinstance(value, str):
            what = "an item on a scale" if item.record else "a whole note, since it has no item or item_id"
            raise ClinjudgeError(f"{label.place}: the row rates {what}. Give a number as its label.")
        return value
    if value in (PASS, FAIL):
        return "yes" if (value == PASS) == (item.record.expected == "yes") else "no"
    if not isinstance(value, str) and value not in (0, 1):
        raise ClinjudgeError(f"{label.place}: this item takes yes (or 1), unclear, or no (or 0). Give one of them.")
    return value if isinstance(value, str) else "yes" if value else "no"
