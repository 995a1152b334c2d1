"""Uploaded documents are paired into visits here, and become a table that names them."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from clinjudge.core.errors import raise_problems
from clinjudge.files.documents.folders import TEXTS
from clinjudge.rubrics.answers import tidy

USUAL_SYSTEM = "my notes"
KINDS = {"note": "A note", "transcript": "A transcript", "reference": "A clinician's own note", "context": "Chart data"}
_WORDS = {
    "transcript": "transcripts?|transcription|dialogue|conversation|recording|vtt$|srt$|textgrid$",
    "reference": "reference",
    "note": "notes?|letter|summary",
    "context": "context|chart",
}


class Document(BaseModel):
    file: str
    kind: str
    """It is `note`, `transcript`, `reference` or `context`."""
    visit: str
    system: str = ""


def guess_documents(names: Sequence[str]) -> list[Document]:
    """Guess each file's kind and visit from its name. Files that name different visits are never paired."""

    def words(kinds: str) -> re.Pattern[str]:
        return re.compile(rf"[ ._-]?(?<![a-z])(?:{kinds})(?![a-z])", re.I)

    found = []
    for name in names:
        kind = next((kind for kind, own in _WORDS.items() if words(own).search(name)), "note")
        rest = words("|".join(_WORDS.values())).sub("", Path(name).stem).strip(" ._-")
        found.append(Document(file=name, kind=kind, visit=rest))
    named = {_key(own.visit): own.visit for own in found if own.visit}
    only = "" if len(named) > 1 else next(iter(named.values()), "visit")
    return [own.model_copy(update={"visit": own.visit or only}) for own in found]


def document_rows(documents: Sequence[Document]) -> list[list[str]]:
    """Return a header, and a row for each note. No file may be left without a place."""
    by_visit: dict[str, list[Document]] = {}
    for own in documents:
        by_visit.setdefault(_key(own.visit), []).append(own)
    rows, problems = [["id", "system", *TEXTS]], [f"{own.file}: name its visit." for own in by_visit.pop("", [])]
    for files in by_visit.values():
        notes, visit = [own for own in files if own.kind == "note"], tidy(files[0].visit)
        if not notes:
            problems.append(f"{files[0].file}: no note has the visit '{visit}'. Give it the same visit as its note.")
        places = Counter((own.kind, tidy(own.system) if own.kind == "note" else "") for own in files)
        for kind in (kind for (kind, _), count in places.items() if count > 1):
            fix = "Say who wrote each" if kind == "note" else "Join them"
            problems.append(f"The visit '{visit}' has more than one {kind}. {fix}, or give them different visits.")
        others = {own.kind: own.file for own in files}
        rows += [
            [visit, tidy(note.system) or USUAL_SYSTEM, note.file, *(others.get(kind, "") for kind in TEXTS[1:])]
            for note in notes
        ]
    raise_problems(problems)
    return rows


def _key(visit: str) -> str:
    return tidy(visit.replace("_", " ")).casefold()
