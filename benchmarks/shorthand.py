"""GP shorthand: each consultation's own clauses, mixed with clauses from the notes most like its own.

Whether the transcript supports each is model-labelled, in model_labels/shorthand.json.
"""

import json
import random
import re
from pathlib import Path

from benchmarks.labelled import LabelledNote, Marked, primock_transcript
from clinjudge.core.hashing import digest

LABELS = Path(__file__).with_name("model_labels") / "shorthand.json"
OWN_CLAUSES, FOREIGN_CLAUSES, NEIGHBOURS = 26, 18, 3


def mixed_clauses(data):
    """By consultation. Those that a clinician labelled are left out, so that they stay a test."""
    folder = data / "primock57"
    labelled = (folder / "derived" / "note_clauses.csv").read_text(encoding="utf-8")
    notes = {p.stem: json.loads(p.read_text(encoding="utf-8"))["note"] for p in sorted(folder.glob("notes/*.json"))}
    words = {visit: set(re.findall(r"[a-z]{3,}", note.lower())) for visit, note in notes.items()}
    mixed = {}
    for visit in (visit for visit in notes if visit not in labelled):
        others = sorted(set(notes) - {visit}, key=lambda o: (-len(words[o] & words[visit]) / len(words[o]), o))
        own = _clauses(notes[visit])
        foreign = [c for other in others[:NEIGHBOURS] for c in _clauses(notes[other]) if c not in own]
        draw = random.Random(visit)
        chosen = draw.sample(own, min(OWN_CLAUSES, len(own))) + draw.sample(foreign, FOREIGN_CLAUSES)
        mixed[visit] = sorted(set(chosen), key=digest)
    return mixed


def shorthand(data):
    """Clauses that the model could not decide are left out."""
    labels = json.loads(LABELS.read_text(encoding="utf-8"))["labels"]
    notes = []
    for visit, clauses in mixed_clauses(data).items():
        marks = zip(clauses, labels[visit], strict=True)
        sentences = [Marked(clause, (int(mark == "y"),)) for clause, mark in marks if mark != "u"]
        text = "\n".join(sentence.text for sentence in sentences)
        notes.append(LabelledNote(visit, "mixed", primock_transcript(data, visit), text, sentences))
    return notes


def _clauses(note):
    sentences = (re.sub(r"^\W*(?:\d\.\s)?", "", s).strip() for s in re.split(r"\n|(?<=[a-zA-Z)]\.)\s+", note))
    # After a denial, a comma may only part the things denied.
    parts = (
        p for s in sentences for p in re.split(r", (?=no |nil )" if re.search(r"(?i)\b(no|nil)\b", s) else ", ", s)
    )
    return [part for part in parts if len(part) > 3 and not part.endswith(":") and len(part.split()) <= 25]
