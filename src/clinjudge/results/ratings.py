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
FORMAT = 1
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
PRAGMA user_version = {FORMAT};
"""


class Rating(NamedTuple):
    rater: str
    task: str
    """This is a queue's name, or a scale's key."""
    subject: str
    """This is an item_id, or a whole note's hash. It changes when the text does, and not when it is scored again."""
    question: str
    id: str
    system: str
    value: str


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
        if not 0 < len(name := tidy(name)) <= LONGEST_NAME:
            raise ClinjudgeError(f"Give a name of up to {LONGEST_NAME} characters.")
        with self._open() as db:
            db.execute("INSERT OR IGNORE INTO raters VALUES (?, ?)", (name.casefold(), name))
            return str(db.execute("SELECT name FROM raters WHERE key = ?", (name.casefold(),)).fetchone()[0])

    def add(self, answer: Rating) -> None:
        with self._open() as db:
            time = datetime.now(UTC).isoformat(timespec="seconds")
            db.execute("INSERT INTO answers VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", (time, *answer))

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
