"""Reads the files in `data`, and turns each case's lines into labelled facts as the judge would make them."""

import json
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from benchmarks.labelled import primock_transcript, read_csv
from clinjudge.core.hashing import digest
from clinjudge.judge.embedded.facts import split_facts, whole_statement
from clinjudge.text.note.parsing import parse_note
from clinjudge.text.transcripts import transcript_segments

DATA = Path(__file__).with_name("data")
SUPPORTED, UNSUPPORTED, CONTRADICTED = "supported", "unsupported", "contradicted"
ROUNDS = ("first", "second", "third", "fourth")


@dataclass(frozen=True)
class Example:
    text: str
    label: str | None
    """None for a part of a false line, if that part may be true. It serves to train the search alone."""
    evidence: tuple
    """The positions of the passages that decide its line."""
    line: int
    kind: str = ""
    is_a_part: bool = False
    """Its line has other facts too, so it may need only some of that evidence."""
    is_a_fact: bool = True
    """Otherwise it is a whole line that the judge would split, as a user's own fact or an LLM's may be."""


@dataclass
class Case:
    id: str
    file: str
    task: str
    segments: list
    number: int = 0
    """Its place in the data. A conversation can have several notes."""
    examples: list = field(default_factory=list)

    @property
    def split(self):
        return split_of(self.id, self.file)


def split_of(conversation, file=""):
    """By conversation, so that nothing that is tested was seen in another note."""
    share = int(digest(conversation), 16) % 100
    return "test" if file.startswith("test") or share < 8 else "dev" if share < 20 else "train"


def round_of(file):
    """A later round's files were written for the kinds of error that the earlier ones left."""
    prefix = file.partition("-")[0]
    return prefix if prefix in ROUNDS else "first"


@cache
def public_visits(public):
    """Each visit's transcript, and the note that came with it. Those named `gp-` or `gpt4-` are for tests alone."""
    visits = {}
    for row in read_csv(public / "aci-bench/challenge_data/train.csv"):
        visits[row["encounter_id"]] = row["dialogue"], row["note"]
    for row in read_csv(public / "aci-bench/predictions/test1GPT-4_.csv"):
        visits[f"gpt4-{row['encounter_id']}"] = row["Dialogues"], row["note"]
    trainable = (public / "primock57/trainable.txt").read_text().split()
    for path in (public / "primock57/notes").glob("*.json"):
        name = path.stem if path.stem in trainable else f"gp-{path.stem}"
        visits[name] = primock_transcript(public, path.stem), json.loads(path.read_text(encoding="utf-8"))["note"]
    for row in read_csv(public / "mts-dialog/Main-Dataset/MTS-Dialog-TrainingSet.csv"):
        visits[f"mts-{row['ID']}"] = row["dialogue"], row["section_text"]
    return visits


def stored_cases():
    for path in sorted(DATA.glob("*.jsonl")):
        for line in path.read_text(encoding="utf-8").splitlines():
            yield json.loads(line) | {"file": path.stem}


def read_cases(public, split, rounds=ROUNDS):
    visits = public_visits(public)
    for number, stored in enumerate(stored_cases()):
        if split_of(stored["id"], stored["file"]) == split and round_of(stored["file"]) in rounds:
            source, note = (stored["source"], "") if "source" in stored else visits[stored["id"]]
            task = stored.get("task", "veracity")
            segments = list(parse_note(source).sentences) if task == "recall" else transcript_segments(source)
            case = Case(stored["id"], stored["file"], task, segments, number)
            read = _of_a_real_note(stored, note, segments) if "labels" in stored else _of_lines(stored, segments)
            case.examples = list(read)
            yield case


def with_line(lines, number, text):
    """The faithful note with one line put in, and that line's span."""
    before = "".join(f"{own['true']}\n" for own in lines[:number] if "true" in own)
    after = "".join(f"\n{own['true']}" for own in lines[number + 1 :] if "true" in own)
    return before + text + after, (len(before), len(before) + len(text))


def facts_in(note, span):
    claims = parse_note(note).claims
    facts = [fact.text for fact in split_facts(claims) if span[0] <= fact.sentence.start < span[1]]
    own = [claim for claim in claims if span[0] <= claim.start < span[1]]
    return facts, " ".join([whole_statement(own[0]), *(claim.words for claim in own[1:])]) if own else ""


def positions(spans, segments):
    return tuple(
        at for at, own in enumerate(segments) if any(own.start < end and start < own.end for start, end in spans)
    )


def _of_lines(stored, segments):
    for number, line in enumerate(lines := stored["lines"]):
        if "evidence" not in line:
            continue  # a heading
        evidence, true_facts = positions(line["evidence"], segments), []
        # Lines that stand alone are not read under each other's labels.
        own, at = ([line], 0) if stored.get("apart") else (lines, number)
        if "true" in line and evidence:
            true_facts, whole = facts_in(*with_line(own, at, line["true"]))
            yield from _examples(true_facts, whole, SUPPORTED, evidence, number)
        if "false" in line:
            facts, whole = facts_in(*with_line(own, at, line["false"]))
            yield from _examples(facts, whole, line["fault"], evidence, number, line["kind"], true_facts)


def _of_a_real_note(stored, note, segments):
    for number, line in enumerate(stored["labels"]):
        evidence = positions(line["evidence"], segments)
        if evidence or line["label"] != SUPPORTED:
            yield from _examples(*facts_in(note, line["span"]), line["label"], evidence, number, "real")


def _examples(facts, whole, label, evidence, line, kind="", known_true=()):
    """Of a false line's facts, the one that its true twin lacks is false. If there are several, only the whole is."""
    own = [fact for fact in facts if fact not in known_true]
    if label == SUPPORTED or len(own) == 1:
        yield from (Example(fact, label, evidence, line, kind, is_a_part=len(facts) > 1) for fact in own)
    else:
        yield from (Example(fact, None, evidence, line, kind, is_a_part=True) for fact in own)
    if len(facts) > 1:
        yield Example(whole, label, evidence, line, kind, is_a_fact=False)
