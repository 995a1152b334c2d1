"""A run's result files are read from its folder, or from a copy in memory that later commands cannot change."""

import io
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from clinjudge.core.errors import ClinjudgeError

SUMMARY_FILE = "summary.json"
VERDICTS_FILE = "verdicts.jsonl"
NOTES_FILE = "notes.jsonl"
ITEMS_FILE = "items.jsonl"
REPORT_FILE = "report.html"
PROBE_FILE = "probe.json"
RUN_FILES = (SUMMARY_FILE, VERDICTS_FILE, NOTES_FILE, REPORT_FILE)
REBUILD = "Run the same command again, with --overwrite, to rebuild it from the stored replies."

_CHUNK_BYTES = 2**20


class RunFiles:
    def __init__(self, folder: Path, packed: Mapping[str, bytes] | None = None) -> None:
        """With `packed`, the files are read from that, and `folder` only names them."""
        self.folder, self._packed = folder, packed
        self._unpacked: dict[str, bytes] = {}

    def has(self, name: str) -> bool:
        return (self.folder / name).is_file() if self._packed is None else name in self._packed

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        try:
            with (self.folder / name).open("rb") if self._packed is None else self._copy(self._packed, name) as file:
                yield file
        except OSError as error:
            raise ClinjudgeError(f"{self.folder / name}: cannot be read ({error.strerror}). {REBUILD}") from None

    def packed(self) -> Mapping[str, bytes]:
        """Return the results as they are now, compressed, by file name."""
        while self._packed is None:
            before = edition(self.folder)
            names = filter(self.has, (SUMMARY_FILE, VERDICTS_FILE, NOTES_FILE, ITEMS_FILE))
            packed = {name: b"".join(self._compressed(name)) for name in names}
            if edition(self.folder) == before:  # or else some of the files are another run's
                return packed
        return self._packed

    def is_same(self, other: "RunFiles") -> bool:
        """Tell whether both are the same run. Two runs that used one folder in turn are not."""
        in_one_folder = self.folder.resolve() == other.folder.resolve()
        return in_one_folder and (self._packed is other._packed or self.packed() == other.packed())

    def _compressed(self, name: str) -> Iterator[bytes]:
        compressor = zlib.compressobj(level=1)
        with self.open(name) as file:
            yield from map(compressor.compress, chunks(file))
        yield compressor.flush()

    def _copy(self, packed: Mapping[str, bytes], name: str) -> IO[bytes]:
        if name not in packed:
            raise FileNotFoundError(0, "it is missing")
        if name not in self._unpacked:
            self._unpacked[name] = zlib.decompress(packed[name])
        return io.BytesIO(self._unpacked[name])


def chunks(file: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: file.read(_CHUNK_BYTES), b"")


def edition(folder: Path) -> int | None:
    """Return a number that changes when the run is scored again, or None while there is no finished run."""
    try:
        return (folder / SUMMARY_FILE).stat().st_mtime_ns
    except OSError:
        return None


def replies_folder(out: Path) -> Path:
    """Return the folder of a command whose result is one file."""
    return out.with_name(f"{out.name}.replies")
