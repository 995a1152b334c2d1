"""Trains the embedded judge: its ranker of passages, its adapters and its calibration.

Each step keeps its result in the work folder, so the same command goes on where it was stopped.
"""

import argparse
import json
import shutil
from pathlib import Path

from safetensors.torch import save_file

from clinjudge.judge.embedded.calibration import TRAINED
from clinjudge.judge.embedded.ranker import trained_ranker
from clinjudge.judge.options import EMBEDDING_MODEL, INFERENCE_MODEL, THOROUGH_MODEL
from clinjudge.models.checkpoints import find_checkpoint
from clinjudge.models.encoders import BULK_TOKENS, Embedder
from training.adapter import BASE, LARGE, Tuned, save_adapter, with_targets
from training.calibration import calibrated
from training.cases import read_cases, unlabelled_cases
from training.embedder import tuned_embedder
from training.evidence import for_embedder, pairs_of, searched, train_ranker


def kept(path, make):
    if not path.exists():
        print(f"Making {path}", flush=True)
        path.with_suffix(".part").write_text(json.dumps(make()), encoding="utf-8")
        path.with_suffix(".part").replace(path)
    return json.loads(path.read_text(encoding="utf-8"))


def make_pairs(public, work, seed):
    checkpoint, adapter = find_checkpoint(EMBEDDING_MODEL), work / "embedder.safetensors"
    labelled = [case for case in read_cases(public) if case.examples]
    if not adapter.exists():
        tuned_embedder(checkpoint.folder, for_embedder(labelled), adapter, seed)
    embedder = Embedder(checkpoint, BULK_TOKENS, adapter)
    cases = [searched(case, embedder) for case in (*labelled, *unlabelled_cases(public, labelled)) if case.examples]
    ranker = train_ranker([own for own in cases if own.case.split == "train"], seed)
    save_file(ranker.state_dict(), work / "ranker.safetensors")
    return [pair for own in cases for pair in pairs_of(own, trained_ranker(work / "ranker.safetensors"), seed)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The folder of public sets, as for the benchmarks.")
    parser.add_argument("--work", type=Path, default=Path("runs/training"), help="For checkpoints.")
    parser.add_argument("--out", type=Path, default=TRAINED, help="By default, the shipped judge is replaced.")
    parser.add_argument("--large", action="store_true", help="Also train the large model, which teaches the base one.")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    work, seed = given.work, given.seed
    work.mkdir(parents=True, exist_ok=True)
    pairs = kept(work / "pairs.json", lambda: make_pairs(given.data, work, seed))
    train, dev = ([pair for pair in pairs if pair["split"] == split] for split in ("train", "dev"))

    def large_logits():
        model = Tuned(find_checkpoint(THOROUGH_MODEL).folder, LARGE, seed)
        if given.large:
            model.fit(list(with_targets(train)), work / "large.pt")
        else:
            model.load(TRAINED / "large.safetensors")
        save_adapter(model.model, work / "large.safetensors")
        return {"train": model.logits(train, work / "teacher.json"), "dev": model.logits(dev)}

    def base_logits():
        model = Tuned(find_checkpoint(INFERENCE_MODEL).folder, BASE, seed)
        model.fit(list(with_targets(train, large["train"])), work / "base.pt")
        save_adapter(model.model, work / "base.safetensors")
        return {"dev": model.logits(dev)}

    large = kept(work / "large.json", large_logits)
    base = kept(work / "base.json", base_logits)
    both = [[(a + b) / 2 for a, b in zip(*rows, strict=True)] for rows in zip(base["dev"], large["dev"], strict=True)]
    fitted = {"format": 1, "default": calibrated(dev, base["dev"]), "thorough": calibrated(dev, both)}
    given.out.mkdir(parents=True, exist_ok=True)
    for name in ("embedder", "ranker", "base", "large"):
        shutil.copyfile(work / f"{name}.safetensors", given.out / f"{name}.safetensors")
    (given.out / "calibration.json").write_text(json.dumps(fitted, indent=2) + "\n", encoding="utf-8")
    print(f"Wrote {given.out}: {fitted}")


if __name__ == "__main__":
    main()
