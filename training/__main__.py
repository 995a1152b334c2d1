"""Trains the embedded judge: its search for passages, its inference model, its triage network and its calibration.

Each step keeps its result in the work folder, so the same command goes on where it was stopped.
"""

import argparse
import asyncio
import json
import random
import shutil
from contextlib import closing
from pathlib import Path

from safetensors.torch import save_file

from clinjudge.judge.embedded.calibration import TRAINED, Calibration
from clinjudge.judge.embedded.ranker import trained_ranker
from clinjudge.judge.embedded.triage import WEIGHTS, WITHDRAWALS, Triage
from clinjudge.judge.options import EMBEDDING_MODEL, INFERENCE_MODEL, THOROUGH_MODEL
from clinjudge.models.local.checkpoints import find_checkpoint
from clinjudge.models.local.encoders import Embedder, Entailer
from clinjudge.models.store import ReplyStore
from training.adapter import Recipe, Tuned, save_adapter
from training.calibration import calibrated, calibrated_together
from training.cases import ROUNDS, read_cases
from training.embedder import tuned_embedder
from training.evidence import for_embedder, pairs_of, searched, train_ranker
from training.harm_calibration import coverage_rows, coverage_weights
from training.triage import tuned_triage, tuned_withdrawals
from training.visits import read_visits
from training.withdrawals import withdrawal_rows

VERDICT_MODELS = ("embedder", "ranker", "inference")
LINES_FOR_THE_LARGE = 3
"""The large model is slow, so --thorough is calibrated on one line in so many."""


def kept(path, make):
    if not path.exists():
        print(f"Making {path}", flush=True)
        path.with_suffix(".part").write_text(json.dumps(make()), encoding="utf-8")
        path.with_suffix(".part").replace(path)
    return json.loads(path.read_text(encoding="utf-8"))


def cases_of(name, public, split):
    return [case for case in read_cases(public, split, [name]) if case.examples]


def trained_search(public, work, seed):
    """The embedder and the ranker, from the first round's data."""
    checkpoint = find_checkpoint(EMBEDDING_MODEL)
    adapter, ranker = work / "embedder.safetensors", work / "ranker.safetensors"
    if not adapter.exists():
        tuned_embedder(checkpoint.folder, for_embedder(cases_of("first", public, "train")), adapter, seed)
    embedder = Embedder(checkpoint, adapter=adapter)
    if not ranker.exists():
        found = [searched(case, embedder) for case in cases_of("first", public, "train")]
        save_file(train_ranker(found, seed).state_dict(), ranker)
    return embedder, trained_ranker(ranker)


def pairs_in(name, split, public, work, seed):
    def make():
        embedder, ranker = trained_search(public, work, seed)
        found = (searched(case, embedder) for case in cases_of(name, public, split))
        return [pair for own in found for pair in pairs_of(own, ranker, seed)]

    return kept(work / f"{name}-{split}.json", make)


def hardest_first(pairs, losses):
    return [pairs[at] for at in sorted(range(len(pairs)), key=lambda at: -losses[at])]


def tune(public, work, seed):
    """Each later round repeats some earlier pairs, so that those are not forgotten."""
    model = Tuned(find_checkpoint(INFERENCE_MODEL).folder, seed)
    first, second, third, fourth = (pairs_in(name, "train", public, work, seed) for name in ROUNDS)
    by_loss, tenth = hardest_first(first, model.fit(first, Recipe(5e-4), work / "first.pt")), len(first) // 10
    model.fit(by_loss[:tenth] + by_loss[tenth::16] + second, Recipe(2.5e-4), work / "second.pt")
    pairs = random.Random(seed).sample(first + second, len(first + second) // 8) + third
    by_loss = hardest_first(pairs, model.fit(pairs, Recipe(4e-4), work / "third.pt"))
    repeated = random.Random(seed + 1).sample(first + second + third, len(first + second + third) // 4)
    model.fit(by_loss[: len(pairs) // 4] + repeated + fourth, Recipe(3e-4), work / "fourth.pt")
    save_adapter(model.model, work / "inference.safetensors")


def read(pairs, name, adapter, work):
    """As the judge reads them."""
    with closing(ReplyStore(work)) as store:
        entailer = Entailer(find_checkpoint(name), adapter)
        return asyncio.run(entailer.infer([(pair["premise"], pair["claim"]) for pair in pairs], store))


def calibrate(pairs, work):
    # The twins that were written apart have no note around them.
    pairs = [pair for pair in pairs if pair["file"] != "claim-twins"]
    lines = set(list(dict.fromkeys(pair["twins"] for pair in pairs))[::LINES_FOR_THE_LARGE])
    fewer, adapter = [pair for pair in pairs if pair["twins"] in lines], work / "inference.safetensors"
    default = calibrated(pairs, read(pairs, INFERENCE_MODEL, adapter, work))
    both = read(fewer, INFERENCE_MODEL, adapter, work), read(fewer, THOROUGH_MODEL, None, work)
    return {"format": 1, "default": default, "thorough": calibrated_together(fewer, *both)}


def trained_triage(public, work, seed):
    """The two networks, and the values that go with them."""
    checkpoint, visits = find_checkpoint(EMBEDDING_MODEL), list(read_visits(public, "train"))
    if not (work / WEIGHTS).exists():
        tuned_triage(checkpoint.folder, visits, work / WEIGHTS, seed)
    if not (work / WITHDRAWALS).exists():
        tuned_withdrawals(checkpoint.folder, withdrawal_rows(visits, "train", seed), work / WITHDRAWALS, seed)
    models = Triage(checkpoint, work), *trained_search(public, work, seed)
    rows = [row for visit in read_visits(public, "dev") for row in coverage_rows(visit, *models, seed)]
    checked = Calibration(**json.loads((work / "calibration.json").read_text(encoding="utf-8"))["default"]).checked
    found = zip(read(rows, INFERENCE_MODEL, work / "inference.safetensors", work), rows, strict=True)
    return {"coverage": coverage_weights(rows, [checked(own, row["premise"], row["claim"]) for own, row in found])}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The folder of public sets, as for the benchmarks.")
    parser.add_argument("--work", type=Path, default=Path("runs/training"), help="For checkpoints.")
    parser.add_argument("--out", type=Path, default=TRAINED, help="By default, the shipped judge is replaced.")
    parser.add_argument("--triage", action="store_true", help="Train that network alone, beside the shipped models.")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    work, seed = given.work, given.seed
    work.mkdir(parents=True, exist_ok=True)
    if given.triage:
        for name in (*(f"{own}.safetensors" for own in VERDICT_MODELS), "calibration.json"):
            shutil.copyfile(TRAINED / name, work / name)
    else:
        tune(given.data, work, seed)
    # Only the first round's data has whole notes.
    fitted = kept(work / "calibration.json", lambda: calibrate(pairs_in("first", "dev", given.data, work, seed), work))
    fitted["triage"] = trained_triage(given.data, work, seed)
    given.out.mkdir(parents=True, exist_ok=True)
    for name in (*VERDICT_MODELS, "triage", "withdrawals"):
        shutil.copyfile(work / f"{name}.safetensors", given.out / f"{name}.safetensors")
    (given.out / "calibration.json").write_text(json.dumps(fitted, indent=2) + "\n", encoding="utf-8")
    print(f"Wrote {given.out}: {fitted}")


if __name__ == "__main__":
    main()
