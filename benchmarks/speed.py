"""The embedded judge's CPU time and peak memory on ACI-Bench's 40 GPT-4 notes, with and without omissions.

python -m benchmarks.speed DATA [--beside SRC]
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from benchmarks.labelled import read_csv
from benchmarks.load import ENVIRONMENT, measure


def cpu_seconds(source, notes, only):
    """Each transcript has one note and no reference, so a checklist is drafted for every note."""
    ENVIRONMENT["PYTHONPATH"] = str(source.resolve())
    with tempfile.TemporaryDirectory() as folder:
        rows = [
            {"id": row["encounter_id"], "transcript": row["Dialogues"], "note": row["note"]} for row in read_csv(notes)
        ]
        (table := Path(folder, "notes.json")).write_text(json.dumps(rows), encoding="utf-8")
        used = measure(
            [sys.executable, "-m", "clinjudge", "score", table, "--only", only, "--out", Path(folder, "run")]
        )
    print(
        f"{source}, {only}: {used.seconds:.0f} s, {used.cpu_seconds:.0f} s of CPU, {used.peak_megabytes:.0f} MB",
        flush=True,
    )
    return used.cpu_seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--beside", type=Path, help="The src folder of another release.")
    given = parser.parse_args()
    notes, source = given.data / "aci-bench" / "predictions" / "test1GPT-4_.csv", Path(__file__).parents[1] / "src"
    alone = cpu_seconds(source, notes, "veracity")
    print(f"CPU time with omissions over that without: {cpu_seconds(source, notes, 'veracity,recall') / alone:.2f}")
    if given.beside:
        print(f"CPU time of veracity over the other's: {alone / cpu_seconds(given.beside, notes, 'veracity'):.2f}")


if __name__ == "__main__":
    main()
