"""What the load benchmarks share: notes of real size, a quick stand-in judge, and a measured child process."""

import argparse
import json
import os
import re
import subprocess
import sys
import time
import zlib
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

from benchmarks.labelled import read_csv
from tests.loopback import by_overlap

ENVIRONMENT = os.environ | {"OPENAI_API_KEY": "loopback"}
ENDINGS = ["Response A: Yes."] * 8 + ["Response B: Unclear.", "Fault: unsupported\nResponse C: No."]


def validation_file(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds aci-bench")
    return parser.parse_args().data / "aci-bench" / "challenge_data" / "valid.csv"


def write_notes(source, count, path, mark_sentences=False):
    """A file's visits over and over, each made unique. With `mark_sentences`, so is any part of a note."""
    with path.open("w", encoding="utf-8") as file:
        for number, row in enumerate(islice(cycle(read_csv(source)), count)):
            transcript = f"[doctor] this is visit number {number} .\n{row.get('dialogue') or row['transcript']}"
            note = f"{row['note']}\nVisit {number}."
            note = re.sub(r"(?<=[a-z]{3})\.(?=\s)", f" v{number}.", note) if mark_sentences else note
            file.write(json.dumps({"id": number, "system": "s", "transcript": transcript, "note": note}) + "\n")
    return path


def by_hash(call):
    """Each sentence is a fact, and a fact's verdict depends on its text alone."""
    if call.kind in ("facts", "checklist"):
        return by_overlap(call)
    endings = ENDINGS if call.kind == "veracity" else ENDINGS[:8] + ["Response B: No."] * 2
    hashes = {question: zlib.crc32(question.encode()) for question in call.questions}
    return "\n".join(
        f"### Question {n}\nOf: {question}\nEvidence: {hashes[question] % 20 + 1}\n{endings[hashes[question] % 10]}"
        for n, question in enumerate(call.questions, start=1)
    )


def score_command(notes, server, out, *flags, only="veracity"):
    judge = ["--judge", "gpt-6-luna", "--api-base", server.url]
    return [sys.executable, "-m", "clinjudge", "score", notes, "--only", only, *judge, "--out", out, *flags]


@dataclass
class Measured:
    seconds: float
    cpu_seconds: float
    peak_megabytes: float


def measure(command, statuses=(0,)):
    started = time.monotonic()
    process = subprocess.Popen(command, env=ENVIRONMENT, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in statuses:
        raise SystemExit(f"exit status {process.returncode}: {command}")
    megabytes = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Measured(time.monotonic() - started, used.ru_utime + used.ru_stime, megabytes)
