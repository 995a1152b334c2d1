"""A rater reads a whole note, marks its errors and omissions, and then grades the judge's findings."""

from dataclasses import dataclass

from clinjudge.analysis.agree.marks import MARKED_TEXTS, find_words, judges_finding, text_marked, was_looked_for
from clinjudge.app.ratings.review import NO_FAULT, SEVERITIES, grades_of
from clinjudge.app.ratings.study import DOUBTFUL, RANDOM, SHOWN, Output, Study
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
        for mark in (own for own in self._study.store.marks() if (own.rater, own.subject) == (self._rater, output.key)):
            marks.append(beside_the_judge(self._study, mark, judged) if is_shown else ShownMark(mark, ""))
            items.append(_as_item(mark, _place(mark, judged)))
        records = [own for own in shown_records(judged) if is_shown and self._is_a_finding(own)]
        found, grades = view_items(judged.note, records, self._study.measures), self._grades(records)
        findings = [ShownFinding(r.item_id, item, grades[r.item_id]) for r, item in zip(records, found, strict=True)]
        (view := EncounterView()).add(sources_of(judged.note, with_reference=False), [*items, *found])
        return MarkedNote(marks, findings if is_shown else None, view.as_json())

    def show_findings(self, output: Output) -> None:
        """This is stored, since the rater's later answers about this note are no longer blind."""
        self._study.store.add(Rating(self._rater, SHOWN, output.key, "", output.id, output.system, "yes"))

    def mark(
        self, output: Output, kind: str, words: str, near: int, *, severity: str, category: str, comment: str
    ) -> None:
        if kind not in MARKED_TEXTS or severity not in SEVERITIES or category not in CATEGORIES:
            raise ClinjudgeError("Say what kind of fault it is, how serious, and what it is about.")
        if len(comment) > LONGEST_COMMENT:
            raise ClinjudgeError(f"The comment is over {LONGEST_COMMENT:,} characters. Shorten it.")
        text = text_marked(self._study.load(output.position).note, kind)
        if not (span := find_words(text, words, near)):
            raise ClinjudgeError(f"These words do not stand in the {MARKED_TEXTS[kind]}. Select them there.")
        place = output.key, kind, *span, text[slice(*span)], output.id, output.system
        self._study.store.add(Mark(self._rater, *place, severity, category, comment.strip()))

    def unmark(self, output: Output, kind: str, start: int, end: int) -> None:
        place = self._rater, output.key, kind, start, end
        self._study.store.add(*(own._replace(severity="") for own in self._study.store.marks() if own[:5] == place))

    def _is_a_finding(self, record: VerdictRecord) -> bool:
        return record.passed is False and self._study.measures[record.measure].grades_harm

    def _grades(self, records: list[VerdictRecord]) -> dict[str, str | None]:
        """The rater may have answered an item again in a review, and then that answer stands."""
        answers = {own.subject: own.value for own in self._study.store.history(self._rater, RANDOM, DOUBTFUL)}
        grades = {id: grade for id, grade in grades_of(self._study, self._rater).items() if grade != NO_FAULT}
        return {r.item_id: NO_FAULT if answers.get(r.item_id) == r.expected else grades.get(r.item_id) for r in records}


def beside_the_judge(study: Study, mark: Mark, judged: JudgedNote) -> ShownMark:
    if (span := _place(mark, judged)) and (record := judges_finding(mark.kind, span, judged, study.measures)):
        return ShownMark(mark, f"The judge had this: {record.item}")
    if span and was_looked_for(mark.kind, judged, study.measures):
        return ShownMark(mark, "The judge missed this.")
    return ShownMark(mark, f"The judge did not look for every {mark.kind} in this note.")


def _place(mark: Mark, judged: JudgedNote) -> tuple[int, int] | None:
    """Find the words anew, since a later release may read the note differently."""
    return find_words(text_marked(judged.note, mark.kind), mark.words, mark.start)


def _as_item(mark: Mark, span: tuple[int, int] | None) -> ViewItem:
    item = ViewItem("", f"Your {mark.kind}, {mark.severity}", "even", 1, mark.words, reason=mark.comment)
    if span and mark.kind == "omission":
        return item._replace(evidence=[Quote("transcript", *span)])
    return item._replace(span=span)
