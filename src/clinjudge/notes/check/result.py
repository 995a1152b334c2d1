"""`check` returns this."""

from typing import Self, cast

from clinjudge.core.dicts import CheckDict
from clinjudge.core.summary import as_dict
from clinjudge.notes.check.printer import marked_note, plain_text
from clinjudge.notes.check.record import CheckRecord


class CheckResult(str):
    """This is the outcome of checking one note. It is true if the note passed, and prints as a report.

    It is a `str` because pytest shows only a `str` whole as the message of an `assert`.
    """

    def __new__(cls, record: CheckRecord) -> Self:
        return super().__new__(cls, plain_text(record))

    def __init__(self, record: CheckRecord) -> None:
        self._record = record
        self.passed = record.passed
        self.reasons = record.reasons
        """These say why the note did not pass, and quote no patient text."""
        self.risk = record.risk
        self.findings = record.findings
        """These are the verdicts that failed or need review, the worst first, each with a `label`."""
        self.scores = record.scores
        self.verdicts = record.verdicts
        self.note, self.transcript = record.note, record.transcript
        """These are the texts as they were read, in which spans and evidence count code points."""
        self.status = record.status
        """This is "complete" unless the judge failed or timed out."""
        self.warnings = record.warnings
        self.usage = record.usage

    def to_dict(self) -> CheckDict:
        """Return what `clinjudge check --json` prints, and the service sends."""
        return cast("CheckDict", as_dict(self._record))

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return str(self)

    def __reduce__(self) -> tuple[type[Self], tuple[CheckRecord]]:
        return type(self), (self._record,)

    def _repr_html_(self) -> str:
        return marked_note(self._record)
