"""Trains the embedded judge: its search for passages, its inference model's adapter, and its calibration.

Each step keeps its result in the work folder, so the same command goes on where it was stopped.
"""

import argparse
import asyncio
import json
import shutil
from contextlib import closing
from pathlib import Path

from safetensors.torch import save_file

from clinjudge.judge.embedded.calibration import TRAINED
from clinjudge.judge.embedded.ranker import trained_ranker
from clinjudge.judge.options import EMBEDDING_MODEL, INFERENCE_MODEL, THOROUGH_MODEL
from clinjudge.models.checkpoints import find_checkpoint
from clinjudge.models.encoders import BULK_TOKENS, Embedder, Entailer
from clinjudge.runs.replies import ReplyStore
from training.adapter import Recipe, Tuned, save_adapter
from training.calibration import calibrated, calibrated_together
from training.cases import is_for_the_second_round, read_cases
from training.counselling import counselling_weights
from training.embedder import tuned_embedder
from training.evidence import for_embedder, pairs_of, searched, train_ranker

FIRST, SECOND = Recipe(rate=5e-4), Recipe(rate=2.5e-4)
HARDEST, REST = 0.1, 16
"""The second round repeats this share of the first one's pairs, and one in so many of the rest."""
LINES_FOR_THE_LARGE = 3
"""The large model is slow, so --thorough is calibrated on one line in so many."""


def kept(path, make):
    if not path.exists():
        print(f"Making {path}", flush=True)
        path.with_suffix(".part").write_text(json.dumps(make()), encoding="utf-8")
        path.with_suffix(".part").replace(path)
    return json.loads(path.read_text(encoding="utf-8"))


def make_pairs(public, work, seed):
    checkpoint, adapter, ranker = (
        find_checkpoint(EMBEDDING_MODEL),
        work / "embedder.safetensors",
        work / "ranker.safetensors",
    )
    cases = [case for case in read_cases(public, "train", "dev") if case.examples]
    first = [case for case in cases if case.split == "train" and not is_for_the_second_round(case.file)]
    if not adapter.exists():
        tuned_embedder(checkpoint.folder, for_embedder(first), adapter, seed)
    embedder = Embedder(checkpoint, BULK_TOKENS, adapter)
    found = {case.number: searched(case, embedder) for case in cases}
    save_file(train_ranker([found[case.number] for case in first], seed).state_dict(), ranker)
    return [pair for own in found.values() for pair in pairs_of(own, trained_ranker(ranker), seed)]


def tune(pairs, work, seed):
    model = Tuned(find_checkpoint(INFERENCE_MODEL).folder, seed)
    first = [pair for pair in pairs if not is_for_the_second_round(pair["file"])]
    losses = model.fit(first, FIRST, work / "first.pt")
    order, hardest = sorted(range(len(first)), key=lambda at: -losses[at]), int(HARDEST * len(first))
    repeated = [first[at] for at in (*order[:hardest], *order[hardest::REST])]
    model.fit(
        [*repeated, *(pair for pair in pairs if is_for_the_second_round(pair["file"]))], SECOND, work / "second.pt"
    )
    save_adapter(model.model, work / "inference.safetensors")


def read(pairs, name, adapter, work):
    """As the judge reads them."""
    with closing(ReplyStore(work)) as store:
        entailer = Entailer(find_checkpoint(name), store, adapter)
        return asyncio.run(entailer.infer([(pair["premise"], pair["claim"]) for pair in pairs]))


def calibrate(pairs, public, work):
    # The twins that were written apart have no note around them.
    pairs = [pair for pair in pairs if pair["file"] != "claim-twins"]
    lines = set(list(dict.fromkeys(pair["twins"] for pair in pairs))[::LINES_FOR_THE_LARGE])
    fewer, adapter = [pair for pair in pairs if pair["twins"] in lines], work / "inference.safetensors"
    default = calibrated(pairs, read(pairs, INFERENCE_MODEL, adapter, work))
    both = read(fewer, INFERENCE_MODEL, adapter, work), read(fewer, THOROUGH_MODEL, None, work)
    embedder = Embedder(find_checkpoint(EMBEDDING_MODEL), BULK_TOKENS, work / "embedder.safetensors")
    ranker = trained_ranker(work / "ranker.safetensors")
    shared = {
        "counselling": counselling_weights(
            public, embedder, ranker, lambda own: read(own, INFERENCE_MODEL, adapter, work)
        )
    }
    return {"format": 1, "default": default | shared, "thorough": calibrated_together(fewer, *both) | shared}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The folder of public sets, as for the benchmarks.")
    parser.add_argument("--work", type=Path, default=Path("runs/training"), help="For checkpoints.")
    parser.add_argument("--out", type=Path, default=TRAINED, help="By default, the shipped judge is replaced.")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    work, seed = given.work, given.seed
    work.mkdir(parents=True, exist_ok=True)
    pairs = kept(work / "pairs.json", lambda: make_pairs(given.data, work, seed))
    tune([pair for pair in pairs if pair["split"] == "train"], work, seed)
    fitted = calibrate([pair for pair in pairs if pair["split"] == "dev"], given.data, work)
    given.out.mkdir(parents=True, exist_ok=True)
    for name in ("embedder", "ranker", "inference"):
        shutil.copyfile(work / f"{name}.safetensors", given.out / f"{name}.safetensors")
    (given.out / "calibration.json").write_text(json.dumps(fitted, indent=2) + "\n", encoding="utf-8")
    print(f"Wrote {given.out}: {fitted}")


if __name__ == "__main__":
    main()
