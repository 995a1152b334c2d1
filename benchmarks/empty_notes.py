"""How many of a scribe's failures count as empty notes, and how many short true notes are taken for one."""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

import clinjudge

NOTES = Path(__file__).parent / "model_labels" / "empty_notes.jsonl"
VISIT = """Doctor: What brings you in today?
Patient: My left knee has hurt for two weeks, since I slipped on the stairs.
Doctor: There is mild swelling. Take ibuprofen 400 mg with food, and come back in ten days."""


def outcomes(cases):
    """A failure stands beside an ordinary visit. A true note stands beside that visit and its own dictation."""
    rows = [
        {"id": str(n), "note": case["note"], "transcript": VISIT + f"\nDoctor: {case['note']}" * (not case["empty"])}
        for n, case in enumerate(cases)
    ]
    with tempfile.TemporaryDirectory() as folder:
        notes = clinjudge.score(rows, only="veracity", out=folder).notes
    for note in notes.itertuples():
        judged = "passed" if note.score == 1 else "failed" if note.score < 1 else "unjudged"
        yield cases[int(note.id)], "empty" if note.no_content else judged


if __name__ == "__main__":
    lines = Path(sys.argv[1] if sys.argv[1:] else NOTES).read_text(encoding="utf-8").splitlines()
    found = list(outcomes([json.loads(line) for line in lines]))
    for name, empty in (("failures", True), ("short true notes", False)):
        print(name, dict(Counter(outcome for case, outcome in found if case["empty"] == empty)))
