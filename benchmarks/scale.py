"""Time and peak memory for 1,000 and for 10,000 notes.

python -m benchmarks.scale DATA
"""

import tempfile
from pathlib import Path

from benchmarks.load import by_hash, measure, score_command, validation_file, write_notes
from tests.loopback import Loopback


def main():
    source = validation_file(__doc__)
    seconds = []
    with tempfile.TemporaryDirectory() as scratch, Loopback(by_hash, keep_calls=False) as server:
        for count in (1000, 10_000):
            notes = write_notes(source, count, Path(scratch, "notes.jsonl"))
            run = measure(score_command(notes, server, Path(scratch, str(count)), "--concurrency", "64"))
            seconds.append(run.seconds)
            print(f"{count} notes: {run.seconds:.0f} s, peak memory {run.peak_megabytes:.0f} MB")
    print(f"10 times the notes took {seconds[1] / seconds[0]:.1f} times as long")


if __name__ == "__main__":
    main()
