"""Fits the embedded judge's six weights on TN-Eval, and reports agreement cross-validated by conversation.

python -m benchmarks.fit_embedded DATA [--write]
"""

import argparse
import asyncio
import json
from pathlib import Path

import numpy as np
from scipy import optimize, special, stats

from benchmarks.labelled import tn_eval
from clinjudge.judge.embedded import calibration
from clinjudge.judge.embedded.facts import sentence_facts
from clinjudge.judge.embedded.judge import INFERENCE_MODEL, YES_FROM, EmbeddedJudge
from clinjudge.runs.replies import ReplyStore
from clinjudge.text.transcripts import transcript_segments

FOLDS = 5
RIDGE = 0.5


async def examine(judge, transcripts, sentences):
    """For each sentence, the signals of its facts and whether a rule refutes one."""
    rows = {}
    for conversation, transcript in transcripts.items():
        own = {s: sentence_facts(s.text, s.section) or [s.text] for s in sentences if s.conversation == conversation}
        texts = [text for facts in own.values() for text in facts]
        found = dict(zip(texts, await judge.examine("veracity", transcript_segments(transcript), texts), strict=True))
        for sentence, facts in own.items():
            signals = np.array([[1, *found[fact].signals] for fact in facts])
            rows[sentence] = signals, any(found[fact].mismatch() for fact in facts)
    return [rows[sentence] for sentence in sentences]


def predict(weights, rows):
    """A sentence is as faithful as its worst fact."""
    return np.array([special.expit((signals @ weights).min()) for signals, _ in rows])


def fit(rows, faithful):
    def loss(weights):
        p = predict(weights, rows).clip(1e-6, 1 - 1e-6)
        return -(faithful * np.log(p) + (1 - faithful) * np.log(1 - p)).sum() + RIDGE * (weights[1:] ** 2).sum()

    return optimize.minimize(loss, np.full(rows[0][0].shape[1], 0.1), method="L-BFGS-B").x


def auroc(scores, faithful):
    return stats.mannwhitneyu(scores[faithful], scores[~faithful]).statistic / faithful.sum() / (~faithful).sum()


def kappa(first, second):
    chance = first.mean() * second.mean() + (1 - first.mean()) * (1 - second.mean())
    return ((first == second).mean() - chance) / (1 - chance)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default=INFERENCE_MODEL)
    parser.add_argument("--store", type=Path, default=Path("runs/fit"), help="keeps the model's outputs between runs")
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    arguments = parser.parse_args()
    arguments.store.mkdir(parents=True, exist_ok=True)

    transcripts, sentences = tn_eval(arguments.data)
    judge = EmbeddedJudge(ReplyStore(arguments.store), inference_model=arguments.model)
    rows = asyncio.run(examine(judge, transcripts, sentences))
    labels = np.array([sentence.labels for sentence in sentences])
    folds = np.array([sorted(transcripts).index(sentence.conversation) % FOLDS for sentence in sentences])
    scores = np.zeros(len(rows))
    for fold in range(FOLDS):
        train, test = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        scores[test] = predict(fit([rows[i] for i in train], labels[train].mean(axis=1)), [rows[i] for i in test])
    refuted = np.array([refuted for _, refuted in rows])
    scores[refuted] = np.minimum(scores[refuted], 0.05)

    agreed = labels[:, 0] == labels[:, 1]
    overlap = np.array([signals[:, -1].min() for signals, _ in rows])
    print(f"{len(sentences)} sentences, {len(transcripts)} conversations, {refuted.sum()} refuted by a rule")
    print(f"therapist against therapist: kappa {kappa(labels[:, 0], labels[:, 1]):.3f}")
    print(f"word overlap alone: AUROC {auroc(overlap[agreed], labels[agreed, 0] == 1):.3f}")
    print(
        f"embedded judge: AUROC {auroc(scores[agreed], labels[agreed, 0] == 1):.3f}, "
        f"kappa {np.mean([kappa(scores >= YES_FROM, rater) for rater in labels.T]):.3f}"
    )
    weights = dict(zip(["bias", *calibration.Signals._fields], fit(rows, labels.mean(axis=1)).round(3), strict=True))
    print(json.dumps(weights))
    if arguments.write:
        stored = {"format": 1, "fitted_on": "TN-Eval", "inference_model": arguments.model, "weights": weights}
        Path(calibration.__file__).with_name("weights.json").write_text(json.dumps(stored, indent=2) + "\n")


if __name__ == "__main__":
    main()
