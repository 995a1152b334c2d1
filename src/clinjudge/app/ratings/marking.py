"""A rater reads a whole note, marks its errors and omissions, and then grades the judge's findings."""

from dataclasses import dataclass
from typing import NamedTuple

from clinjudge.analysis.agree.marks import (
    MARKED_TEXTS,
    find_words,
    judges_finding,
    none_of,
    text_marked,
    was_looked_for,
)
from clinjudge.app.ratings.review import NO_FAULT, SEVERITIES, answers_of, grades_of
from clinjudge.app.ratings.study import SHOWN, Output, Study
from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.questions import CATEGORIES
from clinjudge.core.records import JudgedNote, VerdictRecord
from clinjudge.report.page.view import EncounterView, Quote, ViewItem, shown_records, sources_of, view_items
from clinjudge.results.ratings import Mark, Rating

LONGEST_COMMENT = 2000


@dataclass(frozen=True)
class ShownMark:
    mark: Mark
    outcome: str
    """This says whether the judge had it, once its findings are shown."""
    item_id: str = ""


class Said(NamedTuple):
    """A rater says this of the words that they mark."""

    kind: str
    words: str
    severity: str
    category: str
    comment: str = ""


@dataclass(frozen=True)
class ShownFinding:
    item_id: str
    item: ViewItem
    grade: str | None


@dataclass(frozen=True)
class MarkedNote:
    marks: list[ShownMark]
    findings: list[ShownFinding] | None
    """This is None until the rater asks for them."""
    view: str
    """Its items are the marks, and then any findings."""


class Marking:
    def __init__(self, study: Study, rater: str) -> None:
        if not any(measure.grades_harm for measure in study.measures.values()):
            raise ClinjudgeError("This run was not scored for veracity or recall, so there is nothing to mark.")
        self._study, self._rater = study, rater
        self._shown = {answer.subject for answer in study.store.history(rater, SHOWN)}
        self.outputs = [own for case in study.cases for own in sorted(case, key=lambda output: output.key)]
        self.done = [output.key in self._shown for output in self.outputs]

    def note(self, output: Output) -> MarkedNote:
        judged, is_shown = self._study.load(output.position), output.key in self._shown
        marks, items = [], []
        for mark in self._marks(output):
            marks.append(beside_the_judge(self._study, mark, judged) if is_shown else ShownMark(mark, ""))
            items.append(mark_as_item(mark, judged, "Your"))
        records = [own for own in shown_records(judged) if is_shown and self._is_a_finding(own)]
        found, grades = view_items(judged.note, records, self._study.measures), self._grades(records)
        findings = [ShownFinding(r.item_id, item, grades[r.item_id]) for r, item in zip(records, found, strict=True)]
        (view := EncounterView()).add(sources_of(judged.note, with_reference=False), [*items, *found])
        return MarkedNote(marks, findings if is_shown else None, view.as_json())

    def show_findings(self, output: Output) -> None:
        """This is stored, since the rater's later answers about this note are no longer blind."""
        self._study.store.add(Rating(self._rater, SHOWN, output.key, "", output.id, output.system, "yes"))

    def mark(self, output: Output, said: Said, near: int, replaces: str = "") -> None:
        """`replaces` is the place of a mark that this one corrects."""
        if said.kind not in MARKED_TEXTS or said.severity not in SEVERITIES or said.category not in CATEGORIES:
            raise ClinjudgeError("Say what kind of fault it is, how serious, and what it is about.")
        if len(said.comment) > LONGEST_COMMENT:
            raise ClinjudgeError(f"The comment is over {LONGEST_COMMENT:,} characters. Shorten it.")
        text = text_marked(self._study.load(output.position).note, said.kind)
        if not (span := find_words(text, said.words, near)):
            raise ClinjudgeError(f"These words do not stand in the {MARKED_TEXTS[said.kind]}. Select them there.")
        standing = self._marks(output)
        earlier = [own for own in standing if own.place == replaces]
        place = output.key, said.kind, *span, text[slice(*span)], output.id, output.system
        new = Mark(self._rater, *place, said.severity, said.category, said.comment.strip())
        new = new._replace(same_as=next((own.same_as for own in earlier if own.place == new.place), ""))
        if any(own.place == new.place != replaces and own != new for own in standing):
            raise ClinjudgeError(
                "You have marked these words already. Change that mark, or keep only the words at fault."
            )
        self._study.store.add(*(own._replace(severity="") for own in earlier), new)

    def unmark(self, output: Output, place: str) -> None:
        self._study.store.add(*(own._replace(severity="") for own in self._marks(output) if own.place == place))

    def match(self, output: Output, place: str, item_id: str) -> None:
        """Say which of the judge's findings a mark is. A blank says that it is none of them."""
        same_as = item_id or none_of(self._study.load(output.position))
        self._study.store.add(*(own._replace(same_as=same_as) for own in self._marks(output) if own.place == place))

    def _marks(self, output: Output) -> list[Mark]:
        return [own for own in self._study.store.marks() if (own.rater, own.subject) == (self._rater, output.key)]

    def _is_a_finding(self, record: VerdictRecord) -> bool:
        return record.passed is False and self._study.measures[record.measure].grades_harm

    def _grades(self, records: list[VerdictRecord]) -> dict[str, str | None]:
        """The rater may have answered an item again in a review, and then that answer stands."""
        answers = answers_of(self._study, self._rater)
        grades = {id: grade for id, grade in grades_of(self._study, self._rater).items() if grade != NO_FAULT}
        return {r.item_id: NO_FAULT if answers.get(r.item_id) == r.expected else grades.get(r.item_id) for r in records}


def beside_the_judge(study: Study, mark: Mark, judged: JudgedNote) -> ShownMark:
    if (span := _place(mark, judged)) and (
        record := judges_finding(mark.kind, span, judged, study.measures, mark.same_as)
    ):
        return ShownMark(mark, f"The judge had this: {record.item}", record.item_id)
    if span and was_looked_for(mark.kind, judged, study.measures):
        return ShownMark(mark, "The judge missed this.")
    return ShownMark(mark, f"The judge did not look for every {mark.kind} in this note.")


def _place(mark: Mark, judged: JudgedNote) -> tuple[int, int] | None:
    """Find the words anew, since a later release may read the note differently."""
    return find_words(text_marked(judged.note, mark.kind), mark.words, mark.start)


def mark_as_item(mark: Mark, judged: JudgedNote, whose: str) -> ViewItem:
    span = _place(mark, judged)
    item = ViewItem(
        "The raters' marks", f"{whose} {mark.kind}, {mark.severity}", "even", 1, mark.words, reason=mark.comment
    )
    if span and mark.kind == "omission":
        return item._replace(evidence=[Quote("transcript", *span)])
    return item._replace(span=span)
