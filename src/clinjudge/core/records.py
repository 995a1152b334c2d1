"""These models define the lines of verdicts.jsonl and notes.jsonl."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from clinjudge.core.items import Origin
from clinjudge.core.risk import Risk
from clinjudge.core.summary import Score, Stored


class Evidence(Stored):
    source: str
    start: int
    end: int
    text: str
    """This is exactly that slice of the source, counted in Unicode code points."""
    speaker: str | None
    time: float | None


class Member(Stored):
    """This holds the answer of one member of a panel."""

    judge: str
    verdict: str | float | None
    fault: str | None
    support: float | None
    explanation: str | None
    evidence: list[Evidence]
    error: str | None


class VerdictRecord(Stored):
    format: int
    id: str
    system: str
    measure: str
    section: str | None
    importance: str | None
    item: str
    item_id: str
    origin: str
    """The item comes from a checklist, a reference, a draft, a rubric, a rule, or the note."""
    note_span: tuple[int, int] | None
    expected: str
    verdict: str | float | None
    passed: bool | None
    fault: str | None
    support: float | None
    explanation: str | None
    evidence: list[Evidence]
    judge: str
    members: list[Member] | None
    tie: bool
    review: bool
    """The second opinion disagrees, so a person should look."""
    error: str | None
    skipped: bool
    repeat: bool
    """The same fact stands on an earlier line, and only that one is counted."""
    severity: str | None = None
    """A failed fact or recall item is `major` or `minor`, unless its judge did not say."""
    category: str | None = None
    importance_assumed: bool = False
    """The checklist left the importance blank, so the judge gave any severity."""
    fault_unnamed: bool = False
    """The judge refused the fact, and did not say whether it is contradicted."""
    points: float | None = None
    """This and `earned` are set only where the measure counts points."""
    earned: float | None = None
    tags: list[str] | None = None
    options: dict[str, float] | None = None
    scale: tuple[int, int] | None = None

    @property
    def is_in_doubt(self) -> bool:
        """Tell whether the item counts, and either failed or needs a person's review."""
        return (self.passed is False or self.review) and not self.repeat

    @property
    def applies(self) -> bool:
        return self.verdict is None or self.passed is not None

    @property
    def value(self) -> float | None:
        """Return the number of an answer on a scale or among options."""
        if self.verdict is None or self.passed is None or not (self.options or self.scale):
            return None
        return self.options[str(self.verdict)] if self.options else float(self.verdict)


class NoteRecord(Stored):
    format: int
    id: str
    system: str
    note: str
    transcript: str
    reference: str
    context: str
    columns: dict[str, str]
    """These are the input's other columns."""
    scores: dict[str, Score]
    errors: dict[str, str]
    """This says, by measure, why the note has no items at all."""
    risk: Risk | None = None
    no_content: bool = False
    """Veracity found no clinical content in the note."""
    images: tuple[str, ...] = ()
    """These are paths. The run folder holds no copy."""
    earlier_note: str | None = None
    """This is the note as it was read when it was first rated, if it is now read differently."""


@dataclass(frozen=True, slots=True)
class JudgedNote:
    note: NoteRecord
    verdicts: list[VerdictRecord]
    passed_over: list[tuple[int, int, str]] | None = None
    """A run in progress keeps the spans that no fact was made of, so that its report need not read each note again."""

    def with_errors(self, reworded: Callable[[str], str]) -> "JudgedNote":
        """Return a copy in which the reasons for missing verdicts are reworded."""
        errors = {measure: reworded(why) for measure, why in self.note.errors.items()}
        verdicts = [v.model_copy(update={"error": reworded(v.error)}) if v.error else v for v in self.verdicts]
        return replace(self, note=self.note.model_copy(update={"errors": errors}), verdicts=verdicts)

    def by_measure(self) -> dict[str, list[VerdictRecord]]:
        """Return the note's own items, without those that are judged only for a rater."""
        return {
            measure: [v for v in self.verdicts if v.measure == measure and v.origin != Origin.RATED]
            for measure in self.note.scores
        }
