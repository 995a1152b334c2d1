"""Find the item, or the note, that each label is about."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from clinjudge.analysis.agree.reading import FAIL, PASS, Label
from clinjudge.core.errors import ClinjudgeError, raise_problems
from clinjudge.core.items import fact_key
from clinjudge.core.records import VerdictRecord
from clinjudge.results.files import RunFiles
from clinjudge.results.run import read_note_records, read_verdicts
from clinjudge.rubrics.rubric import own_answer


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
    targeted: bool = False
    """Marks that were given because it was picked stand apart, even where another rater drew it at random."""
    places: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Matched:
    items: list[Labelled]
    """They are in the run's order."""
    unmatched: list[str]
    """The labels at these places name nothing in the run."""


def match_labels(files: RunFiles, labels: Sequence[Label]) -> Matched:
    candidates = [*_items(files, labels), *_notes(files, labels)]
    by_key: dict[tuple[str, str], list[Labelled]] = {}
    for candidate in candidates:
        record = candidate.record
        for key in [("", record.item_id), (record.id, fact_key(record.item))] if record else [(candidate.id, "")]:
            by_key.setdefault(key, []).append(candidate)

    picked = {id(candidate): replace(candidate, marks={}, places={}, targeted=True) for candidate in candidates}
    unmatched, problems = [], []
    seen: Counter[tuple[int, str]] = Counter()
    for label in labels:
        found = [c for c in by_key.get(_key(label), ()) if label.item_id or _fits(c, label)]
        try:
            if not found:
                unmatched.append(label.place)
            elif len({(c.system, c.measure) for c in found}) > 1:
                raise ClinjudgeError(f"{label.place}: this fits several notes or measures. Give system and measure.")
            else:
                # A note that says a thing twice has a line for each, and a rater's rows take them in turn.
                item = found[min(seen[id(found[0]), label.rater], len(found) - 1)]
                _mark(picked[id(item)] if label.targeted else item, label)
                seen[id(found[0]), label.rater] += 1
        except ClinjudgeError as error:
            problems.append(str(error))
    raise_problems(problems)
    return Matched([item for own in candidates for item in (own, picked[id(own)]) if item.marks], unmatched)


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
