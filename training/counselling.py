"""Fits the four weights for counselling, on therapists' labels of TN-Eval's tuning conversations."""

import numpy as np
from scipy import optimize, special

from benchmarks.labelled import tn_eval
from benchmarks.marks import saved_marks
from clinjudge.judge.embedded.calibration import counselling_signals
from clinjudge.judge.embedded.facts import sentence_facts
from clinjudge.text.transcripts import transcript_segments
from training.cases import Case, Example
from training.evidence import searched


def counselling_weights(public, embedder, ranker, read):
    """`read` gives the inference for each pair. A sentence is as good as its worst fact."""
    notes, cases, faithful = tn_eval(public), {}, []
    for note in (note for note in notes if saved_marks("sentences (tuning)", [note])):
        case = cases.setdefault(note.id, Case(note.id, "tn-eval", "veracity", transcript_segments(note.transcript)))
        for sentence in note.sentences:
            case.examples += [Example(fact, None, (), len(faithful)) for fact in sentence_facts(sentence.text)]
            faithful.append(np.mean(sentence.labels))
    pairs, findings = [], []
    for own in (searched(case, embedder) for case in cases.values()):
        for claim, vector, chances in zip(own.claims, own.vectors, own.chances(ranker), strict=True):
            findings.append(own.index.select(claim, vector, chances))
            pairs.append({"premise": own.index.premise(findings[-1].positions), "claim": claim})
    signals = np.array(list(map(counselling_signals, read(pairs), findings)))
    lines = np.array([example.line for case in cases.values() for example in case.examples])

    def loss(weights):
        worst = np.full(len(faithful), np.inf)
        np.minimum.at(worst, lines, signals @ weights)
        return -(special.log_expit(-worst) + faithful * worst).sum()

    return optimize.minimize(loss, np.full(signals.shape[1], 0.1)).x.round(3).tolist()
