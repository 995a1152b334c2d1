"""Every answer that a rater gave is stored here. A correction is a new row, so none is ever lost."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from clinjudge.core.errors import ClinjudgeError, ResumableError
from clinjudge.files.database import DATABASE_ERRORS, outside_cause
from clinjudge.files.writing import PRIVATE_FILE
from clinjudge.results.earlier import home_folder
from clinjudge.rubrics.answers import tidy
from clinjudge.rubrics.rubric import Rubric

RATINGS_FILE = "ratings.sqlite"
FORMAT = 2
"""Format 2 adds marks, and the answers of two more tasks."""
LONGEST_NAME = 60
_WAIT_SECONDS = 30
_TABLES = f"""
CREATE TABLE IF NOT EXISTS raters (key TEXT PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS scales (key TEXT PRIMARY KEY, rubric TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS answers (
    number INTEGER PRIMARY KEY, time TEXT NOT NULL, rater TEXT NOT NULL, task TEXT NOT NULL, subject TEXT NOT NULL,
    question TEXT NOT NULL, id TEXT NOT NULL, system TEXT NOT NULL, value TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS by_rater ON answers (rater, task);
CREATE TABLE IF NOT EXISTS marks (
    number INTEGER PRIMARY KEY, time TEXT NOT NULL, rater TEXT NOT NULL, subject TEXT NOT NULL, kind TEXT NOT NULL,
    start INTEGER NOT NULL, end INTEGER NOT NULL, words TEXT NOT NULL, id TEXT NOT NULL, system TEXT NOT NULL,
    severity TEXT NOT NULL, category TEXT NOT NULL, comment TEXT NOT NULL, same_as TEXT NOT NULL
);
PRAGMA user_version = {FORMAT};
"""


class Rating(NamedTuple):
    rater: str
    task: str
    """This is a queue's name, a scale's key, `severity`, or `shown` once the rater has seen a note's findings."""
    subject: str
    """This is an item_id, or a whole note's hash. It changes when the text does, and not when it is scored again."""
    question: str
    id: str
    system: str
    value: str


class Mark(NamedTuple):
    """A rater marked these words of a note as an error, or of its transcript as an omission."""

    rater: str
    subject: str
    kind: str
    start: int
    end: int
    words: str
    id: str
    system: str
    severity: str
    """This is blank if the mark is taken back."""
    category: str
    comment: str
    same_as: str = ""
    """The rater may say which of the judge's findings this is, or that it is none of them."""

    @property
    def place(self) -> str:
        return f"{self.kind} {self.start} {self.end}"


def rater_name(given: str) -> str:
    if not 0 < len(name := tidy(given)) <= LONGEST_NAME:
        raise ClinjudgeError(f"Give a name of up to {LONGEST_NAME} characters.")
    return name


class RatingStore:
    """Any number of threads and processes can use one at a time."""

    def __init__(self, folder: Path) -> None:
        folder = home_folder(folder)
        self._path = folder / RATINGS_FILE
        with self._explained(), FileLock(folder / ".ratings.lock", timeout=_WAIT_SECONDS, mode=PRIVATE_FILE):
            if not self._path.exists():
                os.close(os.open(self._path, os.O_CREAT | os.O_RDWR, PRIVATE_FILE))
            with self._open() as db:
                if (version := db.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
                    raise ClinjudgeError(f"{RATINGS_FILE} was written by a newer clinjudge. Upgrade to use it.")
                if version < FORMAT:
                    db.executescript(_TABLES)

    def rater(self, name: str) -> str:
        """Return the name as it was first spelt, so that "ann lee" goes on with Ann Lee's work."""
        key = (name := rater_name(name)).casefold()
        with self._open() as db:
            db.execute("INSERT OR IGNORE INTO raters VALUES (?, ?)", (key, name))
            return str(db.execute("SELECT name FROM raters WHERE key = ?", (key,)).fetchone()[0])

    def add(self, *entries: Rating | Mark) -> None:
        """Store all of these, or none."""
        time = datetime.now(UTC).isoformat(timespec="seconds")
        with self._open() as db:
            for entry in entries:
                table = "marks" if isinstance(entry, Mark) else "answers"
                db.execute(f"INSERT INTO {table} VALUES (NULL, ?{', ?' * len(entry)})", (time, *entry))

    def marks(self) -> list[Mark]:
        """Return the marks that stand. A later one of the same words corrects the earlier."""
        with self._open() as db:
            rows = db.execute(f"SELECT {', '.join(Mark._fields)} FROM marks ORDER BY number").fetchall()
        latest = {(own.rater, own.subject, own.place): own for own in map(Mark._make, rows)}
        return [own for own in latest.values() if own.severity]

    def history(self, rater: str | None = None, *tasks: str) -> list[Rating]:
        """Return the answers, oldest first. With a rater, return only theirs on these tasks."""
        where = "" if rater is None else f"WHERE rater = ? AND task IN ({', '.join('?' * len(tasks))})"
        with self._open() as db:
            query = f"SELECT {', '.join(Rating._fields)} FROM answers {where} ORDER BY number"
            return [Rating(*row) for row in db.execute(query, () if rater is None else (rater, *tasks))]

    def add_scale(self, rubric: Rubric) -> None:
        """Store a copy of the rubric, so that its ratings keep their meaning when its file is edited."""
        with self._open() as db:
            stored = rubric.model_dump_json(exclude_defaults=True)
            db.execute("INSERT OR IGNORE INTO scales VALUES (?, ?)", (rubric.digest, stored))

    def scales(self) -> dict[str, Rubric]:
        with self._open() as db:
            rows = db.execute("SELECT key, rubric FROM scales ORDER BY rowid").fetchall()
        return {key: Rubric.model_validate_json(stored) for key, stored in rows}

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        # Without a write-ahead log, the one file always holds every answer, and can be copied as it is.
        with self._explained(), closing(sqlite3.connect(self._path, timeout=_WAIT_SECONDS)) as db, db:
            yield db

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Explain a failure without the folder's name, which may give away a system's."""
        try:
            yield
        except (OSError, *DATABASE_ERRORS) as error:
            if not isinstance(error, OSError) and not outside_cause(error):
                raise ClinjudgeError(f"The run's {RATINGS_FILE} is damaged. Restore a copy, or move it away.") from None
            raise ResumableError(
                f"The run's {RATINGS_FILE} cannot be written, so the latest answer is not saved. Free some disk space "
                "or check the folder's permissions, and answer again."
            ) from None
