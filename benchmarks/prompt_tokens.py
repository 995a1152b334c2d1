"""Requests and prompt tokens for veracity on ACI-Bench's validation notes.

The loopback judge returns each note's sentences as its facts.

python -m benchmarks.prompt_tokens DATA
"""

import argparse
import tempfile
from pathlib import Path

import clinjudge
from clinjudge.models.tokens import count_tokens
from tests.loopback import Loopback

TARGET_TOKENS = 3600


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    notes = parser.parse_args().data / "aci-bench" / "challenge_data" / "valid.csv"
    with Loopback() as server, tempfile.TemporaryDirectory() as folder:
        run = clinjudge.score(notes, only="veracity", judge="hosted_vllm/judge", api_base=server.url, out=folder)
        [figures] = run.summary.itertuples()
    tokens = sum(count_tokens(call.prompt) for call in server.calls) / figures.notes_total
    print(f"{figures.notes_judged}/{figures.notes_total} notes judged, {figures.facts_per_note:.1f} facts a note")
    print(f"{len(server.calls) / figures.notes_total:.2f} requests and {tokens:.0f} prompt tokens (o200k) a note")
    print(f"{tokens / TARGET_TOKENS:.2f} of the target of {TARGET_TOKENS}")


if __name__ == "__main__":
    main()
