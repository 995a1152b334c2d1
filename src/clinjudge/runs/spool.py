"""Cases finish in any order. Their lines wait on disk, so that memory does not grow with the run."""

import json
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from clinjudge.core.records import JudgedNote, NoteRecord, VerdictRecord
from clinjudge.core.summary import json_line
from clinjudge.files.writing import close_quietly, write_failure
from clinjudge.results.earlier import finished_lines
from clinjudge.results.files import NOTES_FILE, VERDICTS_FILE


class Spool:
    def __init__(self, folder: Path) -> None:
        self._folder, self._places = folder, dict[int, tuple[int, int, int, int]]()
        with self._explained():
            self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115

    def add(self, position: int, judged: JudgedNote) -> None:
        note_line, verdict_lines = json_line(judged.note).encode(), "".join(map(json_line, judged.verdicts)).encode()
        spans = json.dumps(judged.passed_over).encode()
        with self._explained():
            self._places[position] = (self._file.seek(0, 2), len(note_line), len(verdict_lines), len(spans))
            self._file.write(note_line + verdict_lines + spans)
            self._file.flush()

    def load(self, position: int) -> JudgedNote:
        start, *sizes = self._places[position]
        note, *lines, spans = self._read(start, sum(sizes)).splitlines()
        verdicts = list(map(VerdictRecord.model_validate_json, lines))
        return JudgedNote(NoteRecord.model_validate_json(note), verdicts, json.loads(spans))

    def files(self) -> dict[str, Iterator[str]]:
        places = [place for _, place in sorted(self._places.items())]
        return {
            VERDICTS_FILE: (self._read(start + skip, size) for start, skip, size, _ in places),
            NOTES_FILE: (self._read(start, size) for start, size, *_ in places),
        }

    def close(self) -> None:
        close_quietly(self._file)

    def _read(self, start: int, size: int) -> str:
        self._file.seek(start)
        return self._file.read(size).decode()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise write_failure(self._folder, error.strerror) from None


def _verdict(line: Mapping[str, Any]) -> object:
    return line["verdict"] is not None and (line["item_id"], line["verdict"], line["fault"], line["judge"])


def _judged_texts(line: Mapping[str, Any]) -> object:
    """An item's id does not change with the transcript, and its verdict means nothing without that."""
    texts = [line[name] for name in ("id", "system", "note", "transcript", "reference", "context", "columns")]
    return any(score["judged"] for score in line["scores"].values()) and texts


FINISHED = {VERDICTS_FILE: finished_lines(_verdict), NOTES_FILE: finished_lines(_judged_texts)}
"""These read the results that a rerun must not lose."""
