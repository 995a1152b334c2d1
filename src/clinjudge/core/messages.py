"""All warnings and news go to this logger, which can hide encounters' ids, since one may be a record number."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from clinjudge.core.errors import ClinjudgeError

log = logging.getLogger("clinjudge")

_STAND_INS = ContextVar[dict[str, str] | None]("stand-ins for ids", default=None)


@contextmanager
def hiding_ids(wanted: bool) -> Iterator[None]:
    """While input is read under `--no-text`, warnings and errors show "ID" for what the two functions below name."""
    token = _STAND_INS.set({} if wanted else None)
    try:
        yield
    except ClinjudgeError as error:
        error.args = (_hidden(str(error)),)
        raise
    finally:
        _STAND_INS.reset(token)


def quoted_id(id: str) -> str:
    return f"'{id[:60]}'" if _STAND_INS.get() is None else "(ID)"


def named_by_id(path: Path, id: str = "", *, below: Path | None = None) -> Path:
    """Mark a file that is named after its encounter. Without `id`, its whole stem may be that.

    So may the name of any folder between `below` and the file.
    """
    if (stand_ins := _STAND_INS.get()) is not None:
        stand_ins[path.name] = "ID" + path.name.removeprefix(id or path.stem)
        if below:
            stand_ins[str(path)] = str(below / stand_ins[path.name])
    return path


def _hidden(message: str) -> str:
    stand_ins = _STAND_INS.get() or {}
    for name in sorted((name for name in stand_ins if name in message), key=len, reverse=True):
        message = message.replace(name, stand_ins[name])
    return message


def _hide_in_record(record: logging.LogRecord) -> bool:
    if _STAND_INS.get():
        record.msg, record.args = _hidden(record.getMessage()), ()
    return True


log.addFilter(_hide_in_record)
