"""Results that a command is about to replace are kept, so that no finished verdict is lost."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

from clinjudge.core.messages import log
from clinjudge.files.writing import make_private_folder, replace_together
from clinjudge.models.store import REPLIES_FILE
from clinjudge.results.files import chunks

EARLIER_FOLDER = "earlier"

Finished = Callable[[Path], Iterable[object]]
"""Such a function reads from a file, in order, the results that must not be lost."""


def finished_lines(result_of: Callable[[dict[str, Any]], object]) -> Finished:
    """Return a reader for JSON Lines. `result_of` gives a false value for a line whose work is still to do."""

    def read(path: Path) -> Iterator[object]:
        with path.open("rb") as file:
            yield from filter(None, (result_of(json.loads(line)) for line in file if line.strip()))

    return read


def replace_results(folder: Path, contents: Mapping[str, Iterable[str]], finished: Mapping[str, Finished]) -> None:
    """Write these files. Those that are there are kept first, if the new ones lack a result that `finished` names."""

    def keep_if_lost(drafts: Mapping[Path, Path]) -> None:
        if any(_loses(folder / name, drafts[folder / name], read) for name, read in finished.items()):
            keep_earlier(folder, drafts)

    replace_together({folder / name: pieces for name, pieces in contents.items()}, keep_if_lost)


def keep_earlier(folder: Path, files: Iterable[Path]) -> None:
    """Copy the files that exist to a new folder below this one, named after the time at which they were written."""
    existing = [path for path in files if path.is_file()]
    name = datetime.fromtimestamp(max(path.stat().st_mtime for path in existing)).strftime("%Y-%m-%d-%H%M%S")
    places = (folder / EARLIER_FOLDER / f"{name}{f'-{number}' * (number > 1)}" for number in count(1))
    kept = next(place for place in places if not any(place.glob("[!.]*")))
    make_private_folder(kept.parent)
    make_private_folder(kept)
    replace_together({kept / path.name: _content(path) for path in existing})
    log.warning("The new results differ from those that were there, which are now in %s.", kept)


def home_folder(folder: Path) -> Path:
    """Return the run folder whose stored replies and raters' answers serve these results."""
    above = folder.resolve().parent
    return above.parent if above.name == EARLIER_FOLDER and (above.parent / REPLIES_FILE).exists() else folder


def _loses(earlier: Path, draft: Path, read: Finished) -> bool:
    """Look for a lost result in one pass, so that memory does not grow with the run. Another order counts as a loss."""
    if not earlier.is_file():
        return False
    new = iter(read(draft))
    try:
        return not all(result in new for result in read(earlier))
    except (ValueError, LookupError, TypeError, RecursionError):
        return True  # it is damaged or not ours, and may be worth something still


def _content(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from chunks(file)
