"""The embedded judge on the test split of the model-labelled data in training/data, through the whole pipeline.

python -m benchmarks.held_out DATA [--thorough] [--file NAME]...
"""

import argparse
from collections import Counter
from pathlib import Path

from benchmarks.marks import judged, lines_by_note
from training.cases import SUPPORTED, public_visits, split_of, stored_cases, with_line

FILES = ("test-changed-minds", "test-real-gpt4-notes", "test-real-gp-notes")


def labelled_notes(case, visits):
    """Each note, with the span of each labelled line and whether that line is true."""
    if "labels" in case:
        yield visits[case["id"]][1], [(own["span"], own["label"] == SUPPORTED) for own in case["labels"]]
        return
    placed = [(number, line) for number, line in enumerate(case["lines"]) if "evidence" in line]
    true = [with_line(case["lines"], number, line["true"]) for number, line in placed if "true" in line]
    yield true[0][0], [(span, True) for _, span in true]
    for note, span in (with_line(case["lines"], number, line["false"]) for number, line in placed if "false" in line):
        yield note, [(span, False)]


def report(cases, visits, thorough):
    notes = [(case, *own) for case in cases for own in labelled_notes(case, visits)]
    rows = [
        {"id": case["id"], "system": str(at), "note": note, "transcript": case.get("source") or visits[case["id"]][0]}
        for at, (case, note, _) in enumerate(notes)
    ]
    lines, counts = lines_by_note(judged(rows, "veracity", thorough=thorough)), Counter()
    for row, (_, _, labels) in zip(rows, notes, strict=True):
        for (start, end), is_true in labels:
            own = [v for v in lines[row["id"], row["system"]] if v["note_span"][0] < end and start < v["note_span"][1]]
            worst = min((fact["verdict"] for fact in own), key=["no", "unclear", "yes"].index, default="yes")
            counts[is_true, worst] += 1
            counts[is_true, "contradicted"] += any(fact["fault"] == "contradicted" for fact in own)
    for is_true, name in ((False, "false"), (True, "true")):
        shown = {verdict: counts[is_true, verdict] for verdict in ("no", "unclear", "yes")}
        print(f"  {sum(shown.values())} {name} lines: {shown}, {counts[is_true, 'contradicted']} called contradicted")
    facts = [fact["verdict"] for own in lines.values() for fact in own]
    print(f"  {sum(verdict != 'yes' for verdict in facts)} of all {len(facts)} facts get no or unclear")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--thorough", action="store_true")
    parser.add_argument("--file", action="append")
    given = parser.parse_args()
    tested = [case for case in stored_cases() if split_of(case["id"], case["file"]) == "test"]
    for name in given.file or FILES:
        print(name, flush=True)
        report([case for case in tested if case["file"] == name], public_visits(given.data), given.thorough)


if __name__ == "__main__":
    main()
