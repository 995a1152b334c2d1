"""Reads `data/harm`: what matters in each visit, where its notes record that, and which errors could harm."""

import json
from collections import Counter
from dataclasses import dataclass

from clinjudge.text.transcripts import transcript_segments
from training.cases import DATA, facts_in, positions, public_visits, split_of, stored_cases, with_line


@dataclass(frozen=True)
class Fact:
    major: bool
    category: str
    said: list
    """For each time that it is said, the positions of the passages."""
    words: list
    lines: dict
    """For each note that records it, the spans of all the statements that do."""

    def is_in(self, note, claim):
        return any(start < claim.end and claim.start < end for start, end in self.lines.get(note, ()))


@dataclass(frozen=True)
class Error:
    claim: str
    evidence: tuple
    major: bool
    category: str


@dataclass(frozen=True)
class Visit:
    id: str
    transcript: str
    segments: list
    notes: dict
    facts: list
    withdrawn: tuple
    errors: list
    is_recorded: bool
    """It is a whole visit of a public set, and no short fictional one."""


def read_visits(public, *splits):
    known, cases, seen = public_visits(public), {}, Counter()
    for case in stored_cases():
        cases[case["id"], f"{case['file']} {seen[case['id'], case['file']]}"] = case
        seen[case["id"], case["file"]] += 1
    for line in (DATA / "harm" / "visits.jsonl").read_text(encoding="utf-8").splitlines():
        labels = json.loads(line)
        own = {name: cases[labels["id"], name] for name in labels["notes"]}
        if split_of(labels["id"], labels["notes"][0]) in splits:
            yield _visit(labels, own, known)


def _visit(labels, cases, known):
    id, first = labels["id"], next(iter(cases.values()))
    transcript = first.get("source") or known[id][0]
    segments = transcript_segments(transcript)
    notes = {
        name: "\n".join(line["true"] for line in case["lines"] if "true" in line) if "lines" in case else known[id][1]
        for name, case in cases.items()
    }
    facts = [
        Fact(
            **own
            | {"said": [positions([span], segments) for span in own["said"]]}
            | {"words": [transcript[slice(*span)] for span in own["words"]]}
        )
        for own in labels["facts"]
    ]
    errors = [
        error
        for name, graded in labels["errors"].items()
        for own in graded
        for error in _errors(cases[name], segments, *own)
    ]
    is_recorded = "source" not in first and not id.startswith("mts")
    return Visit(id, transcript, segments, notes, facts, positions(labels["withdrawn"], segments), errors, is_recorded)


def _errors(case, segments, number, major, category):
    """The facts that a false line has and its true twin lacks, as the judge would make them."""
    line = case["lines"][number]
    lines, at = ([line], 0) if case.get("apart") else (case["lines"], number)
    true_facts = facts_in(*with_line(lines, at, line["true"]))[0] if "true" in line else []
    facts, whole = facts_in(*with_line(lines, at, line["false"]))
    own = [fact for fact in facts if fact not in true_facts]
    if claim := own[0] if len(own) == 1 else whole:
        yield Error(claim, positions(line["evidence"], segments), major, category)
