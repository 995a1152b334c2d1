"""These models define what `qa audit` stores in summary.json."""

from typing import Any, Literal, TypedDict

from clinjudge.core.summary import Stored

PAIRS_FILE = "pairs.html"
SHIFTED_KEY, KEY_CONFLICT, SKEWED_LETTERS = "shifted_key", "key_conflict", "skewed_letters"
DUPLICATE, NEAR_DUPLICATE, LEAK = "duplicate", "near_duplicate", "leak"
REPEATED_ID, REPEATED_OPTION, KEYWORD = "repeated_id", "repeated_option", "keyword"


class Place(Stored):
    file: str
    row: int
    id: str


class FindingRow(Place):
    match: Place | None = None
    """The row repeats this one."""
    distance: float | None = None
    key: str | None = None
    suggested_key: str | None = None


class Finding(Stored):
    kind: str
    fault: bool
    """This is false for what a person should look at, and may well be sound."""
    by: str | None = None
    """This names the comparison or the keyword rule that shows it."""
    message: str
    rows: list[FindingRow]
    offset: int | None = None


class Lengths(Stored):
    """Lengths are counted in words."""

    count: int
    shortest: int
    median: float
    longest: int
    bin_width: int
    bins: list[int]


class Profile(Stored):
    letters: dict[str, int]
    explanation_lengths: Lengths | None
    words: dict[str, int]
    openings: dict[str, int]
    topics: dict[str, int]


class Written(Stored):
    file: str
    rows: int
    left_out: dict[str, int]
    """The rows that were left out are counted by reason."""
    remark: str | None = None


class AuditSummary(Stored):
    format: int
    kind: Literal["audit"]
    signature: str
    passed: bool
    questions: int
    against: int | None
    images: int
    findings: list[Finding]
    not_checked: list[str]
    profile: Profile
    written: list[Written]


class AuditDict(TypedDict):
    format: int
    kind: Literal["audit"]
    signature: str
    passed: bool
    questions: int
    against: int | None
    images: int
    findings: list[dict[str, Any]]
    not_checked: list[str]
    profile: dict[str, Any]
    written: list[dict[str, Any]]
