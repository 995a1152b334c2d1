"""Reads a folder that has files for each encounter."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from clinjudge.core.errors import ClinjudgeError, raise_problems
from clinjudge.core.messages import named_by_id
from clinjudge.files.documents.cells import SUFFIXES, text_from_files
from clinjudge.text.transcripts import is_role

TEXTS = ("note", "transcript", "reference", "context")
_BY_KIND = re.compile(rf"([^.].*)\.({'|'.join(TEXTS)})(?:[._-]([^.]+))?\.(?:{SUFFIXES})", re.I)
_RECORDING = re.compile(r"([^.].*)\.(?:vtt|srt|textgrid)", re.I)
_NAMES_NOBODY = re.compile(
    r"(?i)(?:part|take|rec|v)?[ _-]?\d*|(?-i:[a-z]{2}(?:[_-][A-Z]{2})?)|final|draft|old|new|copy"
)

_Files = list[tuple[Path, str | None]]


def folder_texts(folder: Path, needed: str | None) -> Iterator[tuple[str, str, dict[str, str]]]:
    """Yield each encounter's id, its place for messages, and its texts by kind."""
    encounters: dict[str, dict[str, _Files]] = {}
    for path in sorted(folder.glob("*")):
        if not path.name.startswith("~$") and (named := _parse_name(path.name)):  # Word's lock on a file that is open
            encounters.setdefault(named[0], {}).setdefault(named[1], []).append((named_by_id(path, named[0]), named[2]))
    if not encounters:
        raise ClinjudgeError(
            f"{folder}: the folder has no ID.note.txt and ID.transcript.txt files. Name a table instead."
        )
    raise_problems([problem for pair in encounters.items() for problem in _problems(*pair, needed)])
    for encounter, kinds in encounters.items():
        place = str(kinds[needed or min(kinds)][0][0])
        yield encounter, place, {kind: text_from_files(kind, files) for kind, files in kinds.items()}


def text_from_named_files(kind: str, paths: Sequence[Path]) -> str:
    """Read a text from one file, or a transcript from a file for each speaker."""
    if len(paths) == 1:
        return text_from_files(kind, [(paths[0], None)])
    speakers = [path.stem if is_role(path.stem) else (_parse_name(path.name) or (None,))[-1] for path in paths]
    if kind != "transcript" or len(set(speakers) - {None}) < len(paths):
        raise ClinjudgeError(
            f"{paths[0]} and {paths[1]} are both the {kind}. Join them. A transcript can also have a file for each "
            "speaker, as in ID.transcript.doctor.vtt."
        )
    return text_from_files(kind, list(zip(paths, speakers, strict=True)))


def id_in_name(path: Path) -> str | None:
    return named[0] if (named := _parse_name(path.name)) else None


def _parse_name(name: str) -> tuple[str, str, str | None] | None:
    """Return the encounter, the kind and any speaker that a file's name gives, or None for another file."""
    if found := _BY_KIND.fullmatch(name):
        kind, addition = found[2].lower(), found[3]
        speaker = None if _NAMES_NOBODY.fullmatch(addition or "") and not is_role(addition or "") else addition
        return (found[1], kind, speaker) if not addition or kind == "transcript" else None
    if not (found := _RECORDING.fullmatch(name)):
        return None
    if (by_speaker := re.fullmatch(r"(.+)[._-]([A-Za-z]+\d?)", found[1])) and is_role(by_speaker[2]):
        return by_speaker[1], "transcript", by_speaker[2]
    return found[1], "transcript", None


def _problems(encounter: str, kinds: dict[str, _Files], needed: str | None) -> Iterator[str]:
    if needed and needed not in kinds:
        [(path, _), *_] = next(iter(kinds.values()))
        wanted = named_by_id(path.with_name(f"{encounter}.{needed}.txt"), encounter)
        yield f"{path}: there is no {wanted.name} beside it. Add one, or move it away."
    for kind, files in kinds.items():
        if files[1:] and len({speaker for _, speaker in files} - {None}) < len(files):
            yield f"{files[0][0]} and {files[1][0].name} are both the {kind} of one encounter. Join them, or move one."
