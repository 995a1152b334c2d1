"""Veracity against clinicians' labels, for each judge and for the baselines.

python -m benchmarks.accuracy DATA [--thorough]

TN-Eval's tuning conversations served in development, so read the judges' figures on the final ones.
The baselines' thresholds and the second opinion's weights are cross-validated by conversation.
The LLM judge's verdicts come from model_labels/llm_verdicts.json.
"""

import argparse
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import optimize, special

from benchmarks.labelled import primock, tn_eval
from benchmarks.marks import Mark, agreement, judged, saved_marks, sentence_marks
from benchmarks.shorthand import shorthand
from clinjudge.core.questions import Verdict
from clinjudge.judge.second_opinion import combined, opinion_signals
from clinjudge.stats.concordance import kappa

BINS = (0, 0.2, 0.4, 0.6, 0.8, 0.9, 1.001)
FOLDS, RIDGE = 5, 0.3


def words(text):
    return set(re.findall(r"\w+", text.lower()))


BASELINES = {
    "word overlap": lambda note, s: len(words(s.text) & words(note.transcript)) / max(len(words(s.text)), 1),
    "length (shorter is better)": lambda note, s: -len(s.text.split()),
}
# The set's authors released these for each section, so a sentence takes its section's.
RELEASED = {
    "AlignScore": lambda note, s: note.released["align_score"][s.section],
    "Llama 3.1 70B": lambda note, s: note.released["metrics_llama31_70B"][s.section]["likert_faithfulness"],
    "Mistral Large": lambda note, s: note.released["metrics_mistral_large_v2"][s.section]["likert_faithfulness"],
}


def thresholded(notes, score):
    """Each fold is cut where kappa is best in the others."""
    marks = [Mark(n.id, n.system, s.labels, "no", score(n, s)) for n in notes for s in n.sentences]
    scores, labels, fold_of = np.array([m.score for m in marks]), np.array([m.labels for m in marks]), folds(marks)
    cuts = []
    for fold in range(FOLDS):
        rows = np.array([fold_of[mark.conversation] != fold for mark in marks])
        tried = np.unique(np.quantile(scores[rows], np.linspace(0, 1, 41), method="nearest"))
        kappas = [np.mean([kappa(1.0 * (scores[rows] >= cut), r) or 0 for r in labels[rows].T]) for cut in tried]
        cuts.append(tried[np.argmax(kappas)])
    return [replace(m, verdict="yes" if m.score >= cuts[fold_of[m.conversation]] else "no") for m in marks]


def with_second_opinion(first, second):
    fold_of, pairs = folds(first), list(zip(first, second, strict=True))
    weights = [
        fit_second_opinion(*zip(*(pair for pair in pairs if fold_of[pair[0].conversation] != fold), strict=True))
        for fold in range(FOLDS)
    ]
    return [
        combined(Verdict(a.verdict, ""), Verdict(b.verdict, "", support=b.score), weights[fold_of[a.conversation]])
        for a, b in pairs
    ]


def calibration(marks):
    scores, faithful = np.array([m.score for m in marks]), np.array([np.mean(m.labels) for m in marks])
    bins = [rows for at in range(1, len(BINS)) if (rows := np.digitize(scores, BINS) == at).any()]
    error = sum(abs(scores[rows].mean() - faithful[rows].mean()) * rows.mean() for rows in bins)
    shown = ", ".join(f"{scores[rows].mean():.2f}: {faithful[rows].mean():.2f} of {rows.sum()}" for rows in bins)
    return f"expected calibration error {error:.3f}; support and share faithful: {shown}"


def folds(marks):
    return {conversation: at % FOLDS for at, conversation in enumerate(sorted({mark.conversation for mark in marks}))}


def fit_second_opinion(llm_marks, embedded_marks):
    pairs = zip(llm_marks, embedded_marks, strict=True)
    rows = [{"bias": 1, **opinion_signals(Verdict(first.verdict, ""), second.score)} for first, second in pairs]
    signals, faithful = np.array([list(row.values()) for row in rows], float), [np.mean(m.labels) for m in llm_marks]

    def loss(weights):
        odds = signals @ weights
        return -(special.log_expit(-odds) + faithful * odds).sum() + RIDGE * weights[1:] @ weights[1:]

    return dict(zip(rows[0], optimize.minimize(loss, np.zeros(len(rows[0]))).x.round(3).tolist(), strict=True))


def llm_marks(trial, notes):
    """Of the tuning and the final conversations, in the notes' order."""
    return [mark for note in notes for name in (trial, f"{trial} (tuning)") for mark in saved_marks(name, [note])]


def report_embedded(notes, *, given, thorough):
    rows = [note.row_with_sentences() if given else note.row() for note in notes]
    marks = sentence_marks(judged(rows, "veracity", thorough=thorough), notes)
    print(f"  embedded: {agreement(marks)}\n    {calibration(marks)}", flush=True)
    return marks


def report_llm(trial, notes, embedded):
    first, final = llm_marks(trial, notes), {mark.note for mark in saved_marks(trial, notes)}
    verdicts = with_second_opinion(first, embedded)
    both = [replace(mark, verdict=v.value, score=v.support) for mark, v in zip(first, verdicts, strict=True)]
    for name, marks in {"embedded": embedded, "LLM": first, "LLM with a second opinion": both}.items():
        print(f"  {name}, final conversations: {agreement([mark for mark in marks if mark.note in final])}")
        print(f"    {calibration([mark for mark in marks if mark.note in final])}")
    wrong = [(m.verdict == "yes") != m.labels[0] for m in first]
    for name, flagged in (("marked for review", True), ("not marked", False)):
        rows = [
            w for w, v, m in zip(wrong, verdicts, first, strict=True) if v.review == flagged and len(set(m.labels)) == 1
        ]
        print(f"    {name}: the LLM is wrong on {sum(rows)} of {len(rows)} where the raters agree")


def report_batching(notes):
    again, few = saved_marks("again", notes), saved_marks("few", notes)
    first = [mark for mark in saved_marks("sentences", notes) if mark.note in {mark.note for mark in few}]
    for name, marks in {"asked again": again, "three questions a call": few}.items():
        same = np.mean([a.verdict == b.verdict for a, b in zip(first, marks, strict=True)])
        print(f"  {name}: {same:.1%} the same verdict as with all questions in one call; {agreement(marks)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--thorough", action="store_true")
    given = parser.parse_args()
    data, thorough = given.data, given.thorough
    marked, trainable = primock(data), (data / "primock57" / "trainable.txt").read_text().split()
    print("primock57, the clinician's clauses")
    for name, score in BASELINES.items():
        marks = [Mark(n.id, n.system, s.labels, "no", score(n, s)) for n in marked for s in n.sentences]
        print(f"  {name}: {agreement(marks).partition('  kappa')[0]}")
    report_embedded(marked, given=True, thorough=thorough)
    print("primock57, the clinician's clauses, whole pipeline")
    report_embedded(marked, given=False, thorough=thorough)

    notes = tn_eval(data)
    print("TN-Eval, given sentences")
    labels = np.array([sentence.labels for note in notes for sentence in note.sentences], float)
    print(f"  therapist with therapist: kappa {kappa(*labels.T):.3f}")
    final = {mark.note for mark in saved_marks("sentences", notes)}
    for name, score in (BASELINES | RELEASED).items():
        print(f"  {name}, final conversations: {agreement([m for m in thresholded(notes, score) if m.note in final])}")
    report_llm("sentences", notes, embedded := report_embedded(notes, given=True, thorough=thorough))
    print(f"  the second opinion's weights: {fit_second_opinion(llm_marks('sentences', notes), embedded)}")
    report_batching(notes)
    print("TN-Eval, whole pipeline")
    report_llm("pipeline", notes, report_embedded(notes, given=False, thorough=thorough))

    mixed = [note for note in shorthand(data) if note.id not in trainable]
    print("primock57, mixed clauses, model-labelled")
    print(f"  word overlap: {agreement(thresholded(mixed, BASELINES['word overlap']))}")
    report_embedded(mixed, given=True, thorough=thorough)


if __name__ == "__main__":
    main()
