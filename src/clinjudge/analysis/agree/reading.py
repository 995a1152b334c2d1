"""Read a table of labels."""

import math
import re
from dataclasses import dataclass

from clinjudge.core.errors import ClinjudgeError, raise_problems
from clinjudge.core.messages import log
from clinjudge.files.columns import Columns, Row
from clinjudge.files.tables import Table, read_table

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


@dataclass(frozen=True, slots=True)
class Label:
    place: str
    rater: str
    value: str | float | None
    """It is `yes`, `unclear`, `no`, `pass`, `fail` or a number. Another word, such as a rubric's option, gives None."""
    word: str
    targeted: bool
    item_id: str
    id: str
    system: str
    measure: str
    item: str

    @property
    def rates_a_note(self) -> bool:
        return not self.item_id and not self.item


def read_labels(table: Table) -> list[Label]:
    """Rows whose label is blank are left out, so that a sheet can be used before it is full."""
    rows = read_table(table, _COLUMNS)
    filled = [row for row in rows if row.name("label")]
    if not filled:
        raise ClinjudgeError(f"{rows[0].place}: 'label' is blank, as in every other row. Fill in at least one.")
    if blank := len(rows) - len(filled):
        log.warning("%s of the %s rows have no label, and are left out.", f"{blank:,}", f"{len(rows):,}")
    named = any(row.name("rater") for row in filled)
    labels, problems = [], []
    for row in filled:
        try:
            labels.append(_label(row, named))
        except ClinjudgeError as error:
            problems.append(str(error))
    raise_problems(problems)
    return labels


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
    return Label(row.place, rater, _value(row), row.name("label"), sample == "targeted", **keys)


def _value(row: Row) -> str | float | None:
    text = row.name("label").rstrip(".").casefold()
    if text in _WORDS:
        return _WORDS[text]
    if _NUMBER.fullmatch(text) and math.isfinite(number := float(text.replace(",", "."))):
        return number
    return None
