"""A measure asks questions about each case, and says what their answers come to."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import ClassVar

from clinjudge.core.case import Case, Notice
from clinjudge.core.fingerprint import Versioned
from clinjudge.core.hashing import digest
from clinjudge.core.items import CODE, CRITICAL_FAULTS, LESSER_FINDINGS, Finding, Item, Measured, Origin
from clinjudge.core.judge import Judge
from clinjudge.core.questions import YES_NO, Answer, Brief, Fault, Question, Source, Unjudged, Verdict
from clinjudge.core.records import JudgedNote, NoteRecord, VerdictRecord
from clinjudge.core.shares import EMPTY, Share, Tally
from clinjudge.core.summary import Score, Summary
from clinjudge.core.tasks import together
from clinjudge.text.note.parsing import parse_note
from clinjudge.text.phrases import capitalised
from clinjudge.text.transcripts import context_segments, transcript_segments


class Measure(Versioned):
    """Subclass this, set `name` and write `questions`. Pass an instance in `measures`, or name it in an entry point.

    The score is the share of questions that get their expected answer.
    """

    name: str
    """Gates, `--only` and the stored results use this name."""
    title: str = ""
    """People are shown this in place of the name."""
    meaning: str = "The share of its questions, or of their points, that the notes earn"
    """The report explains the score with this."""
    failure: str = "Fault"
    """A failed item gets this label."""
    priority: float = 20
    """A failed item ranks so high, from 1 to 100. A missed item has 30, an invented fact 60, a contradiction 90."""
    further: tuple[Share, ...] = ()
    """These figures stand beside the score."""
    tags: tuple[str, ...] = ()
    """Questions may have these tags, each with a score of its own. They are fixed, so none can hold patient text."""
    by_points: bool = False
    """The score is then the share of points earned, and questions may have points or a scale."""

    def questions(self, case: Case) -> Sequence[Question]:
        """Return what the judge is asked about this case."""
        return ()

    async def items(self, case: Case, judge: Judge) -> Measured:
        """Return the case's questions with their answers. Override this where code gives the answers."""
        questions = self.questions(case)
        by = judge.name if case.sentences else CODE
        answers = zip(questions, await ask(case, judge, questions), strict=True)
        return [Item(own, answer, by) for own, answer in answers]

    # The rest is for built-in measures, since a stored run must open without the code of any other.

    noun: ClassVar[str] = "note"
    asks_a_judge: ClassVar[bool] = True
    may_be_skipped: ClassVar[bool] = True
    """A run is complete though the judge skipped some of these items."""
    needs_every_item: ClassVar[bool] = False
    """A case has no score unless all its items have verdicts."""
    checks_claims: ClassVar[bool] = False
    """The items are the text's own claims, each held against its source."""
    grades_harm: ClassVar[bool] = False
    """Its failed items have a severity and a category, and make up a note's risk."""
    has_shared_items: ClassVar[bool] = True
    """Two systems' texts get the same items, so one can gain or lose an item against the other."""
    is_scored_by_question: ClassVar[bool] = False
    is_one_grade: ClassVar[bool] = False
    """Its one item is the case's score, which a reader always sees."""
    counted: ClassVar[tuple[str, ...]] = ()
    """The items with each of these marks are counted as faults, in a figure of that name."""
    command_figures: ClassVar[Mapping[str, bool]] = {}
    """Its command adds these shares to the summary. Each is True if lower is better."""
    other_setup: ClassVar[str] = "the rubrics differ"
    other_basis: ClassVar[str] = "the rules, keys or references differ"

    @property
    def setup(self) -> str | None:
        """Return a hash or a model's name. Runs in which it differs are not compared, and do not replace each other."""
        return None

    def signed(self, cases: Sequence[Case]) -> dict[str, object]:
        """Return what else can change this measure's score, for the run's signature."""
        return {}

    def check(self, cases: Sequence[Case]) -> Iterable[Notice]:
        """Raise an error if the cases lack what is needed, and return any warnings. No model has been called yet."""
        return ()

    def warnings(self, cases: Sequence[Case], tallies: Sequence[Tally]) -> Iterator[Notice]:
        """Give what a reader should know once the cases are judged."""
        if empty := [case for case, tally in zip(cases, tallies, strict=True) if tally.counts[EMPTY]]:
            yield Notice("empty, or without clinical content. That counts against every gate.", empty)

    @cached_property
    def score(self) -> Share:
        return Share("score", self.title or self.name, self.meaning)

    @cached_property
    def shares(self) -> tuple[Share, ...]:
        return self.score, *self.further

    @property
    def strict(self) -> Share:
        """Return the share that counts only the items which passed."""
        return self.score

    def fault(self, verdict: Verdict) -> Fault | None:
        return None

    def marks(self, record: VerdictRecord) -> list[str]:
        """Return the item's marks, beside those that every measure counts."""
        return []

    def finds_empty(self, note: NoteRecord, records: Sequence[VerdictRecord]) -> bool:
        """Tell whether the note has no clinical content."""
        return False

    def system_figures(self, tallies: Sequence[Tally]) -> dict[str, object]:
        return {}

    def remarks(self, share: Share, score: Score) -> Iterable[str]:
        """Return the words that stand beside one figure in a table."""
        return ()

    def credit(self, answer: str | float, expected: str) -> dict[str, float]:
        """Return what an answer adds to each figure that raters' labels can correct."""
        return {"score": answer == expected if isinstance(answer, str) else answer}

    def basis(self, judged: JudgedNote, records: Sequence[VerdictRecord]) -> str:
        """Return what the note was judged against. Two notes are compared only if it is the same."""
        # A judge words the facts of a reference or a draft anew in each run, so their source stands for them.
        origin = records[0].origin
        if origin in (Origin.CHECKLIST, Origin.DRAFTED_CHECKLIST, Origin.RULE):
            return digest(
                sorted(
                    (r.item.casefold().split(), r.expected, r.importance, r.points, r.importance_assumed)
                    for r in records
                )
            )
        by_reference = origin in (Origin.REFERENCE, Origin.KEY, Origin.METRIC)
        return digest(judged.note.reference.split()) if by_reference else origin

    def obstacle(self, first: Summary, second: Summary) -> str | None:
        """Return any further reason why systems of these two runs cannot be compared."""
        return None

    def finding(self, record: VerdictRecord) -> Finding:
        """Label and rank any item."""
        if record.passed is None:
            kind = "Skipped" if record.skipped else "Not judged" if record.applies else "Not applicable"
            return Finding(kind, "open" if record.applies else "even")
        found = self.outcome(record)
        if not (record.is_in_doubt and found.priority):
            return found._replace(priority=0)
        support = record.support if record.support is not None else 0 if record.judge == CODE else 0.5
        return found._replace(priority=found.priority + 1 - support)

    def outcome(self, record: VerdictRecord) -> Finding:
        """Label an item that has a verdict, and rank it in case it failed."""
        is_critical = record.importance == "critical"
        rank = (max(self.priority, 65), CRITICAL_FAULTS) if is_critical else (self.priority, LESSER_FINDINGS)
        if record.value is not None:
            graded = f"{record.value:.3g} of {record.scale[1]}" if record.scale else str(record.verdict)
            return Finding(graded.partition(": ")[0][:40], "good" if record.passed else "bad", *rank)
        return Finding("Passed", "good") if record.passed else Finding(self.failure, "bad", *rank, is_critical)

    @property
    def heading(self) -> str:
        """Return the heading above a note's failed items in the report."""
        return f"{capitalised(self.title or self.name)} faults"

    @property
    def title_for_raters(self) -> str:
        return self.title or self.name

    def question_for_raters(self, item: str) -> str:
        return "Your answer"


def critical_share(name: str, meaning: str) -> Share:
    return Share("critical", f"critical {name}", meaning, "critical passed", short_label="critical items")


async def ask(case: Case, judge: Judge, questions: Sequence[Question]) -> list[Answer]:
    """Have the judge answer questions about a case, with one brief for each set of texts that they need."""
    if not (sentences := case.sentences):
        return [question.of_an_empty_text() for question in questions]
    seen = {name for question in questions for name in question.sees}
    texts = {"transcript": case.source, "reference": case.reference}
    if lacking := [name for name, text in texts.items() if name in seen and not text]:
        return [Unjudged(f"there is no {min(lacking)} to show the judge. Add that column")] * len(questions)
    groups: dict[tuple[Source, ...], list[Question]] = {}
    for question in dict.fromkeys(questions):
        groups.setdefault(question.sees, []).append(question)

    def brief(sees: tuple[Source, ...], asked: Sequence[Question]) -> Brief:
        segments = list(sentences)
        if "reference" in sees:
            segments += parse_note(case.reference, "reference").claims
        if "transcript" in sees:
            segments += transcript_segments(case.source) + context_segments(case.context)
        is_plain = sees == ("note",) and all(own.answers == YES_NO and not own.guidance for own in asked)
        return Brief("rubric" if is_plain else "criteria", segments, asked)

    found = await together(judge.answer(brief(*group)) for group in groups.items())
    answers = dict(zip(chain(*groups.values()), chain(*found), strict=True))
    return [answers[question] for question in questions]
