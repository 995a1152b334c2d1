"""Store model replies, which makes any run resumable."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.messages import log
from clinjudge.files.database import DATABASE_ERRORS, outside_cause
from clinjudge.files.writing import PRIVATE_FILE, write_failure

REPLIES_FILE = "replies.sqlite"
_FORMAT = 1
_LOCK_WAIT_SECONDS = 60


class ReplyStore:
    """Keeps JSON values by key, and commits each as it arrives. Without a folder, nothing is kept."""

    def __init__(self, folder: Path | None, shared: "ReplyStore | None" = None, *, read_only: bool = False) -> None:
        """`shared` is a store that other runs use too. This one copies what it takes from there, and closes it."""
        self._path = folder / REPLIES_FILE if folder else Path(":memory:")
        self._shared, self._read_only, self._is_kept = shared, read_only, folder is not None
        self._has_warned = False
        with self._explaining_errors():
            if folder is None:
                self._db = self._connect()
                return
            # Two processes that set up one new file at once would find it locked, without waiting.
            with FileLock(folder / ".replies.lock", timeout=_LOCK_WAIT_SECONDS, mode=PRIVATE_FILE):
                if not self._path.exists():  # SQLite gives its side files the permissions of this one
                    os.close(os.open(self._path, os.O_CREAT | os.O_RDWR, PRIVATE_FILE))
                self._db = self._connect()

    def get(self, key: str, is_valid: Callable[[Any], bool] = lambda _: True) -> Any:
        own = self._read(key, is_valid)
        if self._shared is None:
            return own
        theirs = self._shared.get(key, is_valid)
        if (own is None) != (theirs is None):
            self.put({key: theirs if own is None else own})
        return theirs if own is None else own

    def put(self, values: Mapping[str, object]) -> None:
        """Store values by key. The first one under a key stands, so that a rerun follows the same path."""
        self._write("INSERT OR IGNORE INTO replies VALUES (?, ?)", [(key, json.dumps(v)) for key, v in values.items()])
        if self._shared is not None:
            self._shared.put(values)

    def mark(self, kind: str, key: str) -> None:
        """Note how a request failed. That may not hold for other runs, so it is not shared."""
        self._write("INSERT OR IGNORE INTO replies VALUES (?, 'true')", [(f"{kind}:{key}",)])

    def is_marked(self, kind: str, key: str) -> bool:
        stands_in_for = None if self._is_kept else self._shared
        return bool(self._read(f"{kind}:{key}") or (stands_in_for and stands_in_for.is_marked(kind, key)))

    def unmark_all(self, kind: str) -> None:
        self._write("DELETE FROM replies WHERE key GLOB ?", [(f"{kind}:*",)])

    def close(self) -> None:
        self._db.close()
        if self._shared is not None:
            self._shared.close()

    def _write(self, statement: str, rows: Sequence[tuple[str, ...]]) -> None:
        if not self._read_only:
            with self._explaining_errors(), self._db:
                self._db.executemany(statement, rows)

    def _read(self, key: str, is_valid: Callable[[Any], bool] = bool) -> Any:
        with self._explaining_errors():
            row = self._db.execute("SELECT CAST(value AS BLOB) FROM replies WHERE key = ?", (key,)).fetchone()
        if row is None:
            return None
        with suppress(ValueError, TypeError):
            if is_valid(value := json.loads(row[0])):
                return value
        # It makes room for a new one. The other replies are worth keeping.
        self._write("DELETE FROM replies WHERE key = ?", [(key,)])
        if not self._has_warned:
            self._has_warned = True
            log.warning("%s holds a damaged reply. Any such reply is asked for again.", self._path)
        return None

    def _connect(self) -> sqlite3.Connection:
        db = sqlite3.connect(self._path, timeout=_LOCK_WAIT_SECONDS, check_same_thread=False)
        version = db.execute("PRAGMA user_version").fetchone()[0]
        if version > _FORMAT:
            db.close()
            raise ClinjudgeError(f"{self._path} was written by a newer clinjudge. Upgrade to use it.")
        if version < _FORMAT:
            db.executescript(
                "PRAGMA journal_mode = WAL;"
                "CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, value TEXT NOT NULL);"
                f"PRAGMA user_version = {_FORMAT};"
            )
        db.execute("PRAGMA synchronous = NORMAL")
        return db

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise write_failure(self._path, error.strerror) from None
        except DATABASE_ERRORS as error:
            if cause := outside_cause(error):
                raise write_failure(self._path, cause) from None
            raise ClinjudgeError(
                f"{self._path} is damaged. Move it away and run again; its replies will be requested anew."
            ) from None


def no_store() -> ReplyStore:
    """Return a store that keeps nothing, not even in memory."""
    return ReplyStore(None, read_only=True)
