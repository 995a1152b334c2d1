"""1,000 notes through a provider that fails one request in five, and three kill -9s, against a clean run.

python -m benchmarks.faults DATA
"""

import asyncio
import json
import random
import re
import sqlite3
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

from benchmarks.load import ENVIRONMENT, by_hash, measure, score_command, validation_file, write_notes
from tests.loopback import DROP, Error, Loopback, Raw, Text

NOTES, FAILING_SHARE, KILLS_AT = 1000, 0.2, (500, 1100, 1700)
FLAGS = ("--concurrency", "32", "--timeout", "10")
FAULTS = {
    "429": lambda text: Error(429),
    "429 with Retry-After": lambda text: Error(429, headers={"retry-after-ms": "200"}),
    "500": lambda text: Error(500),
    "503": lambda text: Error(503),
    "529": lambda text: Error(529),
    "dropped": lambda text: DROP,
    "hung": lambda text: asyncio.sleep(600),
    "not JSON": lambda text: Raw("<html>"),
    "empty": lambda text: "",
    "cut off": lambda text: Text(text[: len(text) // 2], "length"),
}


def identity(call):
    return hash((call.prompt, call.limit))


class Unreliable:
    def __init__(self):
        self.random = random.Random(0)
        self.requests = 0
        self.faults = Counter()
        self.answered = []
        """The prompt of each good reply. The reply carries its position here, to be known again in the store."""
        self.stored = set()
        self.asked_though_stored = 0

    def __call__(self, call):
        self.requests += 1
        self.asked_though_stored += identity(call) in self.stored
        if self.random.random() < FAILING_SHARE:
            fault = self.random.choice(list(FAULTS))
            self.faults[fault] += 1
            return FAULTS[fault](by_hash(call))
        self.answered.append(identity(call))
        return f"Reply #{len(self.answered) - 1}\n{by_hash(call)}"

    def note_stored(self, folder):
        with closing(sqlite3.connect(folder / "replies.sqlite")) as db:
            marks = (
                re.match(r"Reply #(\d+)", json.loads(value)["text"])
                for [value] in db.execute("SELECT value FROM replies")
            )
            self.stored |= {self.answered[int(mark[1])] for mark in marks if mark}


def main():
    source = validation_file(__doc__)
    with tempfile.TemporaryDirectory() as scratch, Loopback(by_hash, keep_calls=False) as server:
        notes = write_notes(source, NOTES, Path(scratch, "notes.jsonl"), mark_sentences=True)
        clean, rough = Path(scratch, "clean"), Path(scratch, "rough")
        measure(score_command(notes, server, clean, *FLAGS))

        server.respond = provider = Unreliable()
        for kill_at in KILLS_AT:
            with subprocess.Popen(score_command(notes, server, rough, *FLAGS), env=ENVIRONMENT) as process:
                while provider.requests < kill_at:
                    if process.poll() is not None:
                        raise SystemExit("the run ended before it could be killed")
                    time.sleep(0.01)
                process.kill()
            provider.note_stored(rough)
        measure(score_command(notes, server, rough, *FLAGS))
        expected, found = ((folder / "verdicts.jsonl").read_bytes().splitlines() for folder in (clean, rough))

    print(f"{provider.requests} requests, of which {provider.faults.total()} failed: {dict(provider.faults)}")
    print(f"{len(found)} verdict lines, the same bytes as the clean run's: {found == expected}")
    print(f"{len(provider.stored)} replies stored before the kills, {provider.asked_though_stored} requested again")


if __name__ == "__main__":
    main()
