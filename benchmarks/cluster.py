"""The embedded judge on two Ray workers of one core each, against one process on one core.

.ci/loopback-only python -m benchmarks.cluster DATA
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.load import ENVIRONMENT, measure, validation_file, write_notes
from tests.ray_cluster import ray_cluster
from tests.samples import lines

FEW, MANY = 4, 64


def timed(source, scratch, name, *flags):
    """For each further note, and so without the start: seconds, and the command's own CPU seconds."""
    runs = []
    for count in (FEW, MANY):
        notes = write_notes(source, count, scratch / "notes.jsonl", mark_sentences=True)
        command = ["-m", "clinjudge", "score", notes, "--only", "veracity", "--out", scratch / f"{name}{count}"]
        runs.append(measure([sys.executable, *command, *flags]))
    return [(getattr(runs[1], part) - getattr(runs[0], part)) / (MANY - FEW) for part in ("seconds", "cpu_seconds")]


def main():
    source = validation_file(__doc__)
    ENVIRONMENT["OMP_NUM_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as folder:
        alone, _ = timed(source, scratch := Path(folder), "alone")
        with ray_cluster(2) as cluster:
            spread, own_cpu = timed(source, scratch, "ray", "--ray", cluster.address)
        first, second = (lines(scratch / f"{name}{MANY}") for name in ("alone", "ray"))
        same = sum(
            (a["verdict"], a["evidence"]) == (b["verdict"], b["evidence"]) for a, b in zip(first, second, strict=True)
        )
        gap = max(abs((a["support"] or 0) - (b["support"] or 0)) for a, b in zip(first, second, strict=True))
        stored = sum(path.stat().st_size for path in (scratch / f"ray{MANY}").iterdir() if path.suffix != ".html")
    print(f"One process: {alone:.2f} s a note, with {len(first) / MANY:.0f} facts")
    print(f"Two workers: {spread:.2f} s a note, {alone / spread:.2f} times as fast")
    print(f"The command itself: {own_cpu * 1000:.0f} ms of CPU and {stored / MANY / 1000:.0f} kB of disk a note")
    print(f"The same verdict and evidence: {same} of {len(first)}. Support differs by up to {gap:.3f}")


if __name__ == "__main__":
    main()
