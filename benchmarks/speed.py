"""The embedded judge's CPU time and peak memory on ACI-Bench's 40 GPT-4 notes, beside those of another checkout.

python -m benchmarks.speed DATA [--beside SRC]
"""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.load import ENVIRONMENT, measure


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--beside", type=Path, help="The src folder of another release.")
    given = parser.parse_args()
    notes, spent = given.data / "aci-bench" / "predictions" / "test1GPT-4_.csv", []
    for source in filter(None, (Path(__file__).parents[1] / "src", given.beside)):
        ENVIRONMENT["PYTHONPATH"] = str(source.resolve())
        with tempfile.TemporaryDirectory() as folder:
            used = measure([sys.executable, "-m", "clinjudge", "score", notes, "--only", "veracity", "--out", folder])
        spent.append(used.cpu_seconds)
        print(
            f"{source}: {used.seconds:.0f} s, {used.cpu_seconds:.0f} s of CPU, {used.peak_megabytes:.0f} MB", flush=True
        )
    if given.beside:
        print(f"CPU time over the other's: {spent[0] / spent[1]:.2f}")


if __name__ == "__main__":
    main()
