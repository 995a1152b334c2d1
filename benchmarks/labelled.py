"""Reads the public sets that clinicians labelled, as rows that `clinjudge.score` takes."""

import csv
import json
import re
from collections import defaultdict
from dataclasses import dataclass, field

from clinjudge.files.documents.textgrid import textgrid_turns

SOAP = ("subjective", "objective", "assessment", "plan")
_SENTENCE_END = re.compile(r"(?:(?<=[.!?])|(?<=[.!?][\"')\]”’]))\s+")


@dataclass(frozen=True)
class Marked:
    """A sentence or a checklist item, with each rater's mark: 1 for faithful, or present."""

    text: str
    labels: tuple
    span: tuple = (0, 0)
    section: str = ""


@dataclass
class LabelledNote:
    id: str
    system: str
    transcript: str
    text: str
    sentences: list
    items: list = field(default_factory=list)
    released: dict = field(default_factory=dict)
    """The set's own record of the note, with its authors' automatic scores."""

    def row(self, **columns):
        return {"id": self.id, "system": self.system, "transcript": self.transcript, "note": self.text, **columns}

    def row_with_sentences(self):
        return self.row(facts=[sentence.text for sentence in self.sentences])

    def row_with_items(self):
        return self.row(checklist=[item.text for item in self.items])


def read_csv(path):
    csv.field_size_limit(2**31 - 1)
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def tn_eval(data):
    """Three notes of each therapy conversation, marked by two therapists."""
    folder = data / "tn-eval"
    turns = defaultdict(list)
    for row in sorted(read_csv(folder / "AnnoMI-simple.csv"), key=lambda row: int(row["utterance_id"])):
        turns[int(row["transcript_id"])].append(f"{row['interlocutor']}: {row['utterance_text']}")
    rubric = json.loads((folder / "rubric.json").read_text(encoding="utf-8"))
    return [
        _therapy_note(int(visit["id"]), system, "\n".join(turns[int(visit["id"])]), released, rubric)
        for path in sorted(folder.glob("notes_part*.json"))
        for visit in json.loads(path.read_text(encoding="utf-8"))
        for system, released in visit.items()
        if isinstance(released, dict) and "note" in released
    ]


def _therapy_note(conversation, system, transcript, released, rubric):
    note = LabelledNote(str(conversation), system, transcript, "", [], [], released)
    for section in SOAP:
        body, raters = released["note"][section].strip(), [rater[section] for rater in released["metrics_human"]]
        position = len(note.text)
        note.text += f"{section.title()}:\n{body}\n\n"
        texts, marks = _SENTENCE_END.split(body), [rater["rubric_faithfulness_raw"].values() for rater in raters]
        # The set stores no sentence text, so a section that splits otherwise here cannot be matched to its marks.
        if body and all(len(rater) == len(texts) for rater in marks):
            for text, *labels in zip(texts, *marks, strict=True):
                start = note.text.index(text, position)
                position = start + len(text)
                note.sentences.append(Marked(text, tuple(labels), (start, position), section))
        for key in (key for key in rubric if key.startswith(section)):
            question = f"Does the {section} section include this? {rubric[key]}"
            labels = tuple(rater["rubric_completeness_raw"][key] for rater in raters)
            note.items.append(Marked(question, labels, section=key))
    return note


def primock(data):
    """Generated notes of GP consultations, whose clauses one clinician marked."""
    notes = {}
    for row in read_csv(data / "primock57" / "derived" / "note_clauses.csv"):
        visit, system = row["consultation"], f"{row['clinician']}-{row['note']}"
        if (visit, system) not in notes:
            notes[visit, system] = LabelledNote(visit, system, primock_transcript(data, visit), "", [])
        note, text = notes[visit, system], row["clause"].removeprefix("↳").strip()
        if text and row["label"] in ("c", "i"):
            note.text += " " if row["clause"].startswith("↳") else "\n"
            span = (len(note.text), len(note.text) + len(text))
            note.text += text
            note.sentences.append(Marked(text, (int(row["label"] == "c"),), span))
    return list(notes.values())


def primock_transcript(data, visit):
    turns = []
    for speaker in ("doctor", "patient"):
        grid = (data / "primock57" / "transcripts" / f"{visit}_{speaker}.TextGrid").read_text(encoding="utf-8")
        turns += [(turn.start, f"{speaker.title()}: {turn.text}") for turn in textgrid_turns(grid, visit)]
    return "\n".join(line for _, line in sorted(turns))


def mts_dialog(data):
    """Short summaries with their references, and the experts' scores under `manual`."""
    folder = data / "mts-dialog" / "Correlation-Study"
    summaries = read_csv(folder / "MTS-Dialog-Automatic-Summaries-ValidationSet.csv")
    scores = read_csv(folder / "MTS-Dialog-Manual-Scores4CorrelationStudy.csv")
    seen = defaultdict(int)
    rows = []
    for summary, manual in zip(summaries, scores, strict=True):
        seen[summary["ID"]] += 1
        texts = {"transcript": "Dialogue", "reference": "Reference Summary", "note": "Automatic Summary"}
        row = {"id": summary["ID"], "system": str(seen[summary["ID"]]), "manual": manual}
        rows.append(row | {ours: summary[theirs] for ours, theirs in texts.items()})
    return rows
