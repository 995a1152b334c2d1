"""An item is a question with its answer, and a finding says what that means for the text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, NamedTuple

from clinjudge.core.case import Case
from clinjudge.core.hashing import digest
from clinjudge.core.questions import Answer, Question, Unjudged
from clinjudge.text.sentences import Span

CODE = "code"
"""This stands for the judge where plain code gave the verdict."""


class Origin(StrEnum):
    """An origin says where an item comes from. verdicts.jsonl stores it."""

    CHECKLIST = "checklist"
    DRAFTED_CHECKLIST = "drafted checklist"
    REFERENCE = "reference"
    DRAFTED = "drafted"
    EXTRACTED = "extracted"
    GIVEN = "given"
    RUBRIC = "rubric"
    RULE = "rule"
    KEY = "key"
    METRIC = "metric"
    MEASURE = "measure"
    RATED = "rated"
    """The item is judged only because a rater has answered it."""


WORDED_BY_THE_JUDGE = (Origin.REFERENCE, Origin.DRAFTED, Origin.EXTRACTED)


@dataclass(frozen=True, slots=True)
class Item:
    """An item is a question with its answer. It passes if the answer is the one that the question expects."""

    question: Question
    answer: Answer
    judge: str = CODE
    origin: Origin = Origin.MEASURE
    section: str | None = None
    span: Span | None = None
    """The item is about these characters of the text."""
    repeat: bool = False
    """The same item stands earlier, and only that one is counted."""
    weighted: bool = False
    """Its measure counts points, and not passes."""
    importance_assumed: bool = False
    """Its checklist left the importance blank."""


Measured = Sequence[Item] | Unjudged
"""These are a case's items under one measure, or the reason why there are none."""


def item_ids(case: Case, measure: str, texts: Iterable[str]) -> Iterator[str]:
    text_digest = digest(case.earlier_text or case.text)
    seen: Counter[str] = Counter()
    for text in texts:
        yield digest(case.id, case.system, measure, text_digest, text, seen[text])
        seen[text] += 1


def fact_key(text: str) -> str:
    """Return a key that ignores case, spacing and the final stop. Signs count: HIV+ is not HIV-."""
    return re.sub(r"\s+", " ", text.casefold()).strip(" .")


class Group(NamedTuple):
    """Findings of one kind stand together, and the groups stand in the order of their ranks."""

    rank: int
    title: str


EMPTY_GROUP = Group(0, "Notes with no clinical content")
"""This stands for all the findings of such a note."""
EMPTY_PRIORITY = 200
CRITICAL_FAULTS, LESSER_FINDINGS = Group(40, "Critical faults"), Group(90, "Lesser findings")


class Finding(NamedTuple):
    kind: str
    """This is a word or two, such as "Supported" or "Missed"."""
    tone: Literal["good", "bad", "doubt", "even", "open"]
    priority: float = 0
    """This is over 100 for a major finding, and 0 for an item that has no verdict or passed beyond dispute."""
    group: Group = LESSER_FINDINGS
    is_critical: bool = False
    severity: str | None = None

    @property
    def label(self) -> str:
        return ", ".join(filter(None, (self.kind, self.severity or "critical" * self.is_critical)))
