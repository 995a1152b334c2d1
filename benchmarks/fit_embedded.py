"""Fits the embedded judge's five weights on TN-Eval, and reports agreement cross-validated by conversation.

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
from clinjudge.judge.embedded.judge import INFERENCE_MODEL, EmbeddedJudge
from clinjudge.judge.embedded.verdicts import veracity_verdict
from clinjudge.runs.replies import ReplyStore
from clinjudge.text.transcripts import transcript_segments

FOLDS = 5
RIDGE = 0.5


async def examine(judge, transcripts, sentences):
    """For each sentence, what the judge found about each of its facts."""
    rows = {}
    for conversation, transcript in transcripts.items():
        own = {s: sentence_facts(s.text, s.section) or [s.text] for s in sentences if s.conversation == conversation}
        texts = [text for facts in own.values() for text in facts]
        found = dict(zip(texts, await judge.examine("veracity", transcript_segments(transcript), texts), strict=True))
        rows |= {sentence: [found[fact] for fact in facts] for sentence, facts in own.items()}
    return [rows[sentence] for sentence in sentences]


def fit(rows, faithful):
    """A sentence is as faithful as its worst fact."""
    signals = np.array([[1, *fact.signals] for facts in rows for fact in facts])
    starts = np.cumsum([0, *map(len, rows[:-1])])

    def loss(weights):
        p = special.expit(np.minimum.reduceat(signals @ weights, starts)).clip(1e-6, 1 - 1e-6)
        return -(faithful * np.log(p) + (1 - faithful) * np.log(1 - p)).sum() + RIDGE * (weights[1:] ** 2).sum()

    best = optimize.minimize(loss, np.full(signals.shape[1], 0.1), method="L-BFGS-B").x
    return dict(zip(["bias", *calibration.Signals._fields], best.round(3).tolist(), strict=True))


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
    scores, passed = np.zeros(len(rows)), np.zeros(len(rows), dtype=bool)
    for fold in range(FOLDS):
        train = np.flatnonzero(folds != fold)
        weights = fit([rows[i] for i in train], labels[train].mean(axis=1))
        for i in np.flatnonzero(folds == fold):
            verdicts = [veracity_verdict(fact, weights) for fact in rows[i]]
            scores[i], passed[i] = min(v.support for v in verdicts), all(v.value == "yes" for v in verdicts)

    agreed = labels[:, 0] == labels[:, 1]
    overlap = np.array([min(fact.finding.whole_overlap for fact in facts) for facts in rows])
    print(f"{len(sentences)} sentences of {len(transcripts)} conversations")
    print(f"therapist against therapist: kappa {kappa(labels[:, 0], labels[:, 1]):.3f}")
    print(f"word overlap alone: AUROC {auroc(overlap[agreed], labels[agreed, 0] == 1):.3f}")
    print(
        f"embedded judge: AUROC {auroc(scores[agreed], labels[agreed, 0] == 1):.3f}, "
        f"kappa {np.mean([kappa(passed, rater) for rater in labels.T]):.3f}"
    )
    weights = fit(rows, labels.mean(axis=1))
    print(json.dumps(weights))
    if arguments.write:
        stored = {"format": 1, "fitted_on": "TN-Eval", "inference_model": arguments.model, "weights": weights}
        Path(calibration.__file__).with_name("weights.json").write_text(json.dumps(stored, indent=2) + "\n")


if __name__ == "__main__":
    main()
