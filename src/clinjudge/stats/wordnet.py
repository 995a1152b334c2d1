"""Finds WordNet, without which METEOR would give other scores."""

import functools
import io
import os
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

from clinjudge.core.errors import ClinjudgeError

_DEBIAN_FOLDER = "/usr/share/wordnet"
_LEXICOGRAPHERS_FILES = 45


@functools.cache
def load_wordnet() -> Any:
    from nltk.corpus import wordnet

    with suppress(LookupError):
        wordnet.ensure_loaded()
        return wordnet
    if (folder := Path(os.environ.get("WNSEARCHDIR") or _DEBIAN_FOLDER)).joinpath("data.noun").is_file():
        return _read_folder(folder)
    raise ClinjudgeError(
        "METEOR needs WordNet. Run 'python -m nltk.downloader wordnet', or install Debian's wordnet-base, or set "
        "WNSEARCHDIR to a folder with WordNet 3.0. Or choose other metrics with --metrics."
    )


def _read_folder(folder: Path) -> Any:
    import nltk.data
    from nltk.corpus.reader import WordNetCorpusReader

    class Reader(WordNetCorpusReader):  # type: ignore[misc]
        def open(self, file: str) -> Any:
            if file == "lexnames":  # Debian leaves it out, and no score depends on the names in it
                return io.StringIO("".join(f"{n} file{n} 0\n" for n in range(_LEXICOGRAPHERS_FILES)))
            return super().open(file)

        def map_wn(self, version: str = "") -> None:
            """Do nothing. The inherited method would load nltk's own copy, to map other languages to it."""

    nltk.data.path.append(str(folder))  # nltk reads only from the folders listed there
    with warnings.catch_warnings(action="ignore"):
        return Reader(str(folder), None)
