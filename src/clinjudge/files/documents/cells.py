"""Turns a cell or a file in any of the formats into its text. The content decides the format."""

import csv
import io
import json
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.messages import named_by_id
from clinjudge.files.columns import cell_text, python_value
from clinjudge.files.decoding import read_bytes, unfenced, unify_line_endings
from clinjudge.files.documents.documents import file_text, without_formatting
from clinjudge.files.documents.fhir import Recordings, document_text, is_resource
from clinjudge.files.documents.json_turns import json_turns
from clinjudge.files.documents.section_maps import note_text
from clinjudge.files.documents.subtitles import is_subtitles, subtitle_turns
from clinjudge.files.documents.textgrid import is_textgrid, textgrid_turns
from clinjudge.files.documents.turns import Turn, transcript_text
from clinjudge.files.limits import SOURCE_FILE, check_cell
from clinjudge.files.records import json_values
from clinjudge.text.thinking import without_thinking

SUFFIXES = "txt|md|jsonl?|vtt|srt|textgrid|docx?|rtf|x?html?|pdf"
_FILE_NAME = re.compile(rf"[^\n\0]{{1,250}}(?<=\S)\.(?:{SUFFIXES})", re.I)
_STRUCTURED = re.compile(r"""\s*+(?:(?:\[\s*+)?\{\s*+["'][^"'\n]{1,80}["']\s*+:|\[\s*+\[?\s*+["']|\[\]\s*+$)""")
_TABLE_OF_TURNS = re.compile(r"(?i)(?:\"?[\w ]{1,20}\"?([,;\t])){1,8}\"?(?:text|transcript|utterance)\"?\n")
_OPENING_COMMENTS = re.compile(r"\A\s*+(?://[^\n]*+\s++)++")
_LONGEST_PYTHON_VALUE = 2_000_000


class Converted(str):
    """This text was made from JSON, HTML or RTF, which `given` keeps."""

    given: str


def text_from_cell(column: str, value: object, place: str, folder: Path | None) -> str:
    """Return the text in a cell, or in the file that it names within `folder`, which is the table's."""
    if column != "context" and (path := _named_file(column, value, place, folder)):
        return text_from_files(column, [(named_by_id(path, below=folder or Path()), None)])
    return _converted(column, value, place)


def text_from_files(column: str, files: Sequence[tuple[Path, str | None]]) -> str:
    """Return the text in one file, or merge a transcript's files, each of which comes with its speaker's name."""
    texts = [_read_file(path) for path, _ in files]
    if not files[0][1]:
        return _converted(column, texts[0], str(files[0][0]))
    turns = []
    for text, (path, speaker) in zip(texts, files, strict=True):
        own = _turns(_parsed("transcript", text, str(path)), str(path))
        if own is None or any(turn.start is None for turn in own):
            raise ClinjudgeError(
                f"{path}: it has no times, so it cannot be merged with other speakers. Join them in ID.transcript.txt."
            )
        # A lone voice is often just "Speaker" or 0, in each of the files.
        is_alone = len({turn.speaker for turn in own}) == 1
        named = (replace(turn, speaker=speaker if is_alone else turn.speaker or speaker) for turn in own)
        turns += sorted(named, key=lambda turn: turn.start or 0)
    return transcript_text(turns)


def _read_file(path: Path) -> str:
    raw = read_bytes(path, SOURCE_FILE)
    if not raw and path.name.lower().endswith((".docx", ".pdf", ".rtf")):
        raise ClinjudgeError(f"{path}: the file has no content at all. Export it again.")
    return unfenced(file_text(raw, str(path)))


def _named_file(column: str, value: object, place: str, folder: Path | None) -> Path | None:
    if isinstance(value, os.PathLike):
        return Path(value).expanduser()
    if not (isinstance(value, str) and _FILE_NAME.fullmatch(name := value.strip())):
        return None
    # A table may come from anyone, so it cannot have a file from elsewhere sent to a judge.
    with suppress(OSError, ValueError):
        path = folder and (folder / name.replace("\\", "/")).resolve()
        if folder and path and path.is_relative_to(folder.resolve()) and path.is_file():
            return path
    if len(name.split()) > 3:
        return None  # a sentence that ends in a file's name
    fix = (
        "Put the file there, and give its path from the table"
        if folder
        else "Give its content, or in Python a pathlib.Path"
    )
    where = "that is not in the table's folder or below it" if folder else "as text"
    raise ClinjudgeError(f"{place}: '{column}' names a file {where}. {fix}.")


def _converted(column: str, value: object, place: str) -> str:
    if isinstance(value, Recordings):
        return check_cell("\n".join(_converted(column, own, place) for own in value), column, place)
    try:
        value = _parsed(column, file_text(value, place) if isinstance(value, bytes) else value, place)
        if is_resource(value):
            value = _parsed(column, document_text(value, column, place), place)
        if column == "transcript" and (turns := _turns(value, place)) is not None:
            value = transcript_text(turns)
        given = (
            json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)
            if isinstance(value, list | dict)
            else cell_text(value)
        )
        if isinstance(value, list | Mapping):
            value = _parsed(column, note_text(value, place), place)  # a chat model's reply may hold JSON in turn
        text = note_text(value, place) if isinstance(value, list | Mapping) else cell_text(value)
        text = without_formatting(text, place)
    except RecursionError:
        raise ClinjudgeError(f"{place}: '{column}' is nested too deeply. Flatten it.") from None
    if column == "note" and text != given:
        text = Converted(text)
        text.given = given
    return check_cell(text, column, place)


def _parsed(column: str, value: object, place: str) -> object:
    """Parse any JSON or Python value in a text. A generator's broken JSON is its note, and is judged as it stands."""
    if not isinstance(value, str) or len(value) > SOURCE_FILE.size:
        return value
    text = _OPENING_COMMENTS.sub("", value.lstrip("\ufeff").rstrip("\0"))
    text = unfenced((without_thinking(text) if column != "transcript" and text.lstrip()[:1] == "<" else text).strip())
    if not _STRUCTURED.match(text):
        return value
    try:
        values = [own for _, own in json_values(text, f"{place}, '{column}'")]
    except ClinjudgeError:
        if len(text) > _LONGEST_PYTHON_VALUE and re.match(r"[\s\[{]*'", text):
            raise ClinjudgeError(
                f"{place}: '{column}' is a Python value of over {_LONGEST_PYTHON_VALUE:,} characters. Save it as JSON."
            ) from None
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            if len(text) <= _LONGEST_PYTHON_VALUE and isinstance(found := python_value(text.strip()), list | dict):
                return found
        if column == "transcript" and "{" in text[:100]:
            raise
        return value
    return values[0] if len(values) == 1 else values


def _turns(value: object, place: str) -> list[Turn] | None:
    """Return the turns of a structured transcript, or None for plain text."""
    if isinstance(value, list | Mapping):
        return json_turns(value, place)
    text = unify_line_endings(cell_text(value)).lstrip("\ufeff")
    if header := _TABLE_OF_TURNS.match(text):
        with suppress(csv.Error):
            rows = list(csv.DictReader(io.StringIO(text), delimiter=header[1]))
            if not any(None in row for row in rows):  # or some of what was said would be left out
                return json_turns(rows, place)
    if is_textgrid(text):
        return textgrid_turns(text, place)
    return subtitle_turns(text, place) if is_subtitles(text) else None
