"""Tells SQLite's errors apart by their codes. Their messages can quote what is stored, and are never passed on."""

import sqlite3

_CAUSES = {
    "FULL": "the disk is full",
    "IOERR": "the disk failed",
    "READONLY": "it is read-only",
    "CANTOPEN": "it cannot be opened",
    "PERM": "permission is denied",
    "BUSY": "another program has locked it",
    "LOCKED": "another program has locked it",
    "PROTOCOL": "another program has locked it",
}
DATABASE_ERRORS = (sqlite3.DatabaseError, UnicodeDecodeError)
"""The second is raised where SQLite's own message holds a damaged byte."""


def outside_cause(error: Exception) -> str | None:
    """Return the cause of an error in words, or None if the file itself is damaged."""
    return _CAUSES.get([*getattr(error, "sqlite_errorname", "").split("_"), ""][1])
