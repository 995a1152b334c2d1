"""One process at a time writes a run folder, and none replaces results that were made otherwise."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, get_args

from filelock import FileLock, Timeout

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.signature import judge_differences
from clinjudge.core.summary import FORMAT, Kind, Stored
from clinjudge.files.decoding import read_text
from clinjudge.files.writing import PRIVATE_FILE, make_private_folder
from clinjudge.results.files import ITEMS_FILE, NOTES_FILE, SUMMARY_FILE, VERDICTS_FILE

_FIX = "Give --out DIR to keep them, or --overwrite to replace them."


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    make_private_folder(folder)
    try:
        lock = FileLock(folder / ".lock", timeout=0, mode=PRIVATE_FILE).acquire()
    except Timeout:
        raise ClinjudgeError(f"{folder} is in use by another run. Wait for it to end, or give --out DIR.") from None
    except OSError as error:
        raise ClinjudgeError(f"{folder} cannot be written ({error.strerror}). Give --out DIR.") from None
    with lock:
        yield


def check_replaceable(path: Path, kind: str, record: type[Stored], now: Mapping[str, Any]) -> None:
    """Refuse if the record is of another command or, unless its run stopped, of another judge, setup or rubric."""
    earlier = _read(path, kind, record) if path.exists() else {}
    if earlier.get("status") == "stopped":
        return
    other = None
    if changed := earlier.get("judge_identity") and judge_differences(earlier["judge_identity"], now["judge_identity"]):
        other = f"judge ({earlier['judge']}; what differs: {changed})"
    elif changed := earlier.get("setup") and judge_differences(earlier["setup"], now["setup"]):
        other = f"setup (what differs: {changed})"
    elif names := [name for name, own in earlier.get("rubrics", {}).items() if now["rubrics"].get(name) != own]:
        other = f"{'measure' if names[0] in earlier.get('measures', ()) else 'rubric'} ({', '.join(names)})"
    if other:
        raise ClinjudgeError(f"{path.parent} holds finished results of another {other}. {_FIX}")


def _read(path: Path, kind: str, record: type[Stored]) -> dict[str, Any]:
    with suppress(ValueError, KeyError, TypeError, RecursionError):
        if (stored := json.loads(read_text(path)))["format"] <= FORMAT:
            if (other := stored.get("kind", "notes")) != kind:
                held = f"the scores of {other}" if other in get_args(Kind) else "another command's results"
                raise ClinjudgeError(f"{path.parent} holds {held}. {_FIX}")
            record.model_validate(stored)
            return dict(stored)
    raise ClinjudgeError(f"{path.parent} holds results that this version cannot read. {_FIX}")


def check_inputs_stay(folder: Path, inputs: Iterable[Path]) -> None:
    """A run's own notes.jsonl may be scored again in its place. A user's file of that name may not."""
    written = {(folder / name).resolve() for name in (NOTES_FILE, VERDICTS_FILE, ITEMS_FILE)}
    if not (folder / SUMMARY_FILE).exists() and (own := next((p for p in inputs if p.resolve() in written), None)):
        raise ClinjudgeError(f"--out: {own} is an input, and the results would replace it. Name another folder.")
