"""These models define what `agree` finds."""

from typing import Literal

from clinjudge.core.records import Evidence
from clinjudge.core.summary import Figure, Stored


class RaterAgreement(Stored):
    items: int
    statistics: dict[str, Figure]
    agreed: int | None = None
    """On so many items both pass or both fail, or give the same number."""


class Correction(Stored):
    """A correction gives one figure of a system, as the judge has it and as the raters would."""

    system: str
    figure: str
    judge: float
    corrected: Figure
    labelled: int


class SeverityAgreement(Stored):
    items: int
    """The judge and a rater both gave these faults a severity."""
    major: int
    """The raters' majority calls so many items major."""
    ungraded: int
    """The judge failed these without a severity, so they are left out."""
    statistics: dict[str, Figure]
    among_raters: RaterAgreement | None


class Comparison(Stored):
    """A comparison sets the judge against the raters, on one measure."""

    measure: str
    unit: Literal["items", "notes"]
    sample: Literal["random", "targeted"]
    items: int
    encounters: int
    unjudged: int
    """These have a label but no verdict, and so are left out."""
    statistics: dict[str, Figure]
    raters: dict[str, RaterAgreement]
    among_raters: RaterAgreement | None
    confusion: dict[str, dict[str, int]] | None
    """Items are counted by the raters' majority label, or `split`, and then by verdict."""
    corrections: list[Correction]
    severity: SeverityAgreement | None = None


class Disagreement(Stored):
    id: str
    system: str
    measure: str
    item_id: str | None
    item: str | None
    verdict: str | float
    support: float | None
    labels: dict[str, str | float]
    explanation: str | None
    evidence: list[Evidence]


class MissedFinding(Stored):
    id: str
    system: str
    kind: str
    words: str
    raters: list[str]


class MajorFindings(Stored):
    """These are the faults that any rater called major, and how many of them the judge had."""

    total: int
    found: int
    called_major: int
    share: Figure
    marked: int
    """So many were marked in a text. The rest are the judge's own items, which a rater graded."""
    marked_found: int
    unjudged: int
    """These marks are left out, since their notes were not wholly judged for such faults."""
    missed: list[MissedFinding]


class JudgeAgreement(Stored):
    format: int
    judge: str
    signature: str
    labels: int
    unmatched: list[str]
    comparisons: list[Comparison]
    major_findings: MajorFindings | None = None
    disagreements: list[Disagreement]
    warnings: list[str]
