"""Finds any note of a run with its verdicts, without holding the run in memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeVar

from pydantic import BaseModel

from clinjudge.core.records import JudgedNote, NoteRecord, VerdictRecord
from clinjudge.results.files import NOTES_FILE, VERDICTS_FILE, RunFiles
from clinjudge.results.run import parsed

_Record = TypeVar("_Record", bound=BaseModel)
_Key = tuple[str, str]


class _Owner(BaseModel):
    id: str
    system: str


@dataclass(slots=True)
class _Block:
    """Lines in a row that belong to one note."""

    line: int
    start: int
    size: int = 0


class NoteIndex:
    def __init__(self, files: RunFiles) -> None:
        self._files = files
        self._notes = list(_blocks(files, NOTES_FILE).items())
        self._verdicts = _blocks(files, VERDICTS_FILE)

    def __len__(self) -> int:
        return len(self._notes)

    def load(self, position: int) -> JudgedNote:
        key, blocks = self._notes[position]
        [note, *_] = _read(self._files, NOTES_FILE, blocks, NoteRecord)
        return JudgedNote(note, list(_read(self._files, VERDICTS_FILE, self._verdicts.get(key, []), VerdictRecord)))


def _blocks(files: RunFiles, name: str) -> dict[_Key, list[_Block]]:
    blocks: dict[_Key, list[_Block]] = {}
    path, previous, start = files.folder / name, None, 0
    with files.open(name) as file:
        for number, line in enumerate(file, start=1):
            if line.strip():
                owner = parsed(line, _Owner, path, number)
                if previous != (owner.id, owner.system):
                    previous = owner.id, owner.system
                    blocks.setdefault(previous, []).append(_Block(number, start))
            if previous:
                blocks[previous][-1].size += len(line)
            start += len(line)
    return blocks


def _read(files: RunFiles, name: str, blocks: list[_Block], model: type[_Record]) -> Iterator[_Record]:
    path = files.folder / name
    with files.open(name) as file:
        for block in blocks:
            file.seek(block.start)
            lines = enumerate(file.read(block.size).split(b"\n"), start=block.line)
            yield from (parsed(line, model, path, number) for number, line in lines if line.strip())
