"""A note is packed here for viewer.js, which draws it in the report and in the app."""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.items import Origin
from clinjudge.core.measure import Measure
from clinjudge.core.records import Evidence, JudgedNote, NoteRecord, VerdictRecord
from clinjudge.models.pictures import read_picture
from clinjudge.report.wording import figure, score_lines
from clinjudge.results.passed_over import passed_over
from clinjudge.results.said import is_an_omission, where_said
from clinjudge.text.phrases import capitalised
from clinjudge.text.segment import Segment

_THUMBNAIL_PIXELS = 400
_GROUPS = {"open": "Not judged", "even": "Not applicable"}


class Quote(NamedTuple):
    source: str
    start: int
    end: int
    speaker: str | None = None
    time: float | None = None


class ViewItem(NamedTuple):
    """It travels as a list, since names would take as much room as the values."""

    group: str
    label: str
    tone: str
    priority: int
    text: str
    span: tuple[int, int] | None = None
    reason: str = ""
    evidence: Sequence[Quote] = ()
    is_grade: bool = False


class EncounterView:
    """These are one encounter's notes. A text that they share is held once."""

    def __init__(self, image_pixels: int = _THUMBNAIL_PIXELS) -> None:
        self._texts, self._notes, self._image_pixels = dict[str, int](), list[dict[str, object]](), image_pixels

    def add(
        self,
        sources: Mapping[str, str],
        items: Iterable[ViewItem],
        *,
        images: Iterable[str] = (),
        figures: Iterable[str] = (),
        errors: Mapping[str, str] | None = None,
        unchecked: Sequence[tuple[int, int, str]] = (),
    ) -> None:
        urls = filter(None, (thumbnail(path, self._image_pixels) for path in images))
        self._notes.append(
            {
                "sources": {name: self._number(text) for name, text in sources.items()},
                "figures": list(figures),
                "errors": errors or {},
                "passedOver": unchecked,
                "images": list(map(self._number, urls)),
                "items": list(items),
            }
        )

    def add_judged(
        self, judged: JudgedNote, measures: Mapping[str, Measure], *figures: str, further: Iterable[ViewItem] = ()
    ) -> None:
        """Add a note with all that the judge said of it, and then any further items."""
        note, records = judged.note, shown_records(judged)
        cited = any(quote.source == "reference" for record in records for quote in record.evidence)
        self.add(
            sources_of(note, with_reference=cited),
            [*view_items(note, records, measures), *further],
            images=note.images,
            figures=[*figures, *_figures(note, measures)],
            errors=note.errors,
            unchecked=passed_over(judged, measures) if note.note else [],
        )

    def as_json(self) -> str:
        return page_json({"texts": list(self._texts), "notes": self._notes})

    def _number(self, text: str) -> int:
        return self._texts.setdefault(text, len(self._texts))


def shown_records(judged: JudgedNote) -> list[VerdictRecord]:
    return [
        own for own in judged.verdicts if own.item and not own.repeat and (own.origin != Origin.METRIC or own.error)
    ]


def sources_of(note: NoteRecord, *, with_reference: bool) -> dict[str, str]:
    reference = note.reference if with_reference else ""
    return {"note": note.note, "transcript": note.transcript, "context": note.context, "reference": reference}


def view_items(note: NoteRecord, records: Sequence[VerdictRecord], measures: Mapping[str, Measure]) -> list[ViewItem]:
    said = where_said((own for own in records if is_an_omission(measures[own.measure], own)), note.transcript)
    return [_item(measures[own.measure], own, said.get(own.item_id)) for own in records]


@lru_cache(maxsize=512)
def thumbnail(path: str, pixels: int) -> str | None:
    """Return a thumbnail's URL, or None if the image has moved since the run."""
    try:
        return read_picture(Path(path), "").thumbnail_url(pixels)
    except ClinjudgeError:
        return None


def page_json(value: object) -> str:
    # No note can then close the element that holds it, and none reads as markup to any other program.
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return text.replace("<", "\\u003c").replace(">", "\\u003e")


def _figures(note: NoteRecord, measures: Mapping[str, Measure]) -> Iterable[str]:
    for measure, score in note.scores.items():
        for line in score_lines(measures[measure], score):
            yield f"{line.share.label} {figure(line.value)}{' (partial)' if score.skipped and not line.detail else ''}"


def _item(measure: Measure, record: VerdictRecord, closest: Segment | None) -> ViewItem:
    finding = measure.finding(record)
    votes = "; ".join(f"{m.judge}: {'none' if m.verdict is None else m.verdict}" for m in record.members or ())
    has_points = record.earned is not None and not measure.is_one_grade
    sentences = (
        record.error and f"{capitalised(record.error)}.",
        record.explanation,
        f"Points: {record.earned:.3g} of {max(record.points or 0, 0):g}." if has_points else "",
        votes and f"Votes: {votes}.",
        "The transcript's closest sentence, found by its words:" if closest else "",
    )
    cited: list[Segment | Evidence] = [*([closest] if closest else []), *record.evidence]
    evidence = [Quote(own.source, own.start, own.end, own.speaker, own.time) for own in cited]
    is_grade = measure.is_one_grade and record.passed is not None
    group = _GROUPS.get(finding.tone) or (measure.heading if finding.priority or is_grade else "Passed")
    shown = group, finding.label, finding.tone, round(finding.priority)
    return ViewItem(*shown, record.item, record.note_span, " ".join(filter(None, sentences)), evidence, is_grade)
