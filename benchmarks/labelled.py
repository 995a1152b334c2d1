"""Reads the public sets in which clinicians marked sentences as faithful or not."""

import csv
import json
import re
from collections import defaultdict
from dataclasses import dataclass

SOAP = ("subjective", "objective", "assessment", "plan")


@dataclass(frozen=True)
class Sentence:
    conversation: str
    section: str
    text: str
    labels: tuple
    """Each rater's mark: 1 for faithful."""


def read_csv(path):
    csv.field_size_limit(2**31 - 1)
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def tn_eval(data):
    """The transcripts by conversation, and the sentences that two therapists marked."""
    folder = data / "tn-eval"
    turns = defaultdict(list)
    for row in sorted(read_csv(folder / "AnnoMI-simple.csv"), key=lambda row: int(row["utterance_id"])):
        turns[row["transcript_id"]].append(f"{row['interlocutor']}: {row['utterance_text']}")
    sentences = []
    for path in sorted(folder.glob("notes_part*.json")):
        for item in json.loads(path.read_text(encoding="utf-8")):
            for note in (value for value in item.values() if isinstance(value, dict) and "note" in value):
                for section in SOAP:
                    sentences += _marked(str(int(item["id"])), section, note)
    return {s.conversation: "\n".join(turns[s.conversation]) for s in sentences}, sentences


def _marked(conversation, section, note):
    texts = re.split(r"(?:(?<=[.!?])|(?<=[.!?][\"')\]”’]))\s+", note["note"][section].strip())
    marks = [list(rater[section]["rubric_faithfulness_raw"].values()) for rater in note["metrics_human"]]
    # The set stores no sentence text, so a section that splits otherwise here cannot be matched to its marks.
    if any(len(rater) != len(texts) for rater in marks):
        return []
    return [Sentence(conversation, section.title(), t, tuple(m)) for t, *m in zip(texts, *marks, strict=True) if t]
