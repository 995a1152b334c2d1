"""How often the embedded judge finds the passages that decide a fact, on the test split of training/data.

python -m benchmarks.evidence DATA
"""

import argparse
from collections import defaultdict
from pathlib import Path
from unittest.mock import patch

import numpy as np

from clinjudge.judge.embedded.calibration import TRAINED
from clinjudge.judge.embedded.ranker import trained_ranker
from clinjudge.judge.options import EMBEDDING_MODEL
from clinjudge.models.local.checkpoints import find_checkpoint
from clinjudge.models.local.encoders import BULK_TOKENS, Embedder
from training.cases import read_cases
from training.evidence import searched

COLUMNS = "one is read", "all are read", "one is shown", "words read"


def findings(own, ranker):
    for at, (example, chances) in enumerate(zip(own.case.examples, own.chances(ranker), strict=True)):
        if example.is_a_fact and example.evidence:
            found, deciding = own.index.select(own.claims[at], own.vectors[at], chances), set(example.evidence)
            yield (
                bool(deciding & set(found.positions)),
                set(own.needed(at)) <= set(found.positions),
                bool(deciding & set(found.evidence)),
                len(" ".join(own.index.texts(found.positions)).split()),
            )


class Remembering(Embedder):
    """Each case is searched twice, with the same vectors."""

    last = None

    async def embed(self, texts):
        if not self.last or self.last[0] != texts:
            self.last = texts, await super().embed(texts)
        return self.last[1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    embedder = Remembering(find_checkpoint(EMBEDDING_MODEL), BULK_TOKENS, TRAINED / "embedder.safetensors")
    ranker, found = trained_ranker(TRAINED / "ranker.safetensors"), defaultdict(list)
    for case in read_cases(parser.parse_args().data, "test"):
        if case.task == "veracity" and case.examples:
            found[case.file] += (rows := list(findings(searched(case, embedder), ranker)))
            found["all"] += rows
            with patch("clinjudge.judge.wording._rewrites", list):
                found["all, without the synonyms"] += findings(searched(case, embedder), ranker)
    for name, rows in sorted(found.items()):
        shown = ", ".join(f"{column} {mean:.3f}" for column, mean in zip(COLUMNS, np.mean(rows, axis=0), strict=True))
        print(f"{name}, {len(rows)} facts: {shown}")


if __name__ == "__main__":
    main()
