"""Veracity against clinicians' labels, for each judge and for the baselines.

python -m benchmarks.accuracy DATA

Every fitted figure is cross-validated by conversation. The LLM judge's come from model_labels/llm_verdicts.json.
"""

import argparse
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.fit_embedded import (
    FOLDS,
    examined,
    fit_embedded,
    fit_second_opinion,
    folds,
    held_out_weights,
    llm_marks,
)
from benchmarks.labelled import primock, tn_eval
from benchmarks.marks import Mark, agreement, saved_marks
from benchmarks.shorthand import shorthand
from clinjudge.judge.questions import Verdict
from clinjudge.judge.second_opinion import combined
from clinjudge.metrics.concordance import kappa

BINS = (0, 0.2, 0.4, 0.6, 0.8, 0.9, 1.001)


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


def report_embedded(cases, weights_for):
    marks = [case.mark(case.verdict(weights_for(case))) for case in cases]
    thorough = [case.mark(case.verdict(weights_for(case), thorough=True)) for case in cases]
    print(f"  embedded: {agreement(marks)}\n    {calibration(marks)}\n  embedded, thorough: {agreement(thorough)}")
    return marks


def report_llm(trial, notes, embedded):
    first, final = llm_marks(trial, notes), {mark.note for mark in saved_marks(trial, notes)}
    verdicts = with_second_opinion(first, embedded)
    both = [replace(mark, verdict=v.value, score=v.support) for mark, v in zip(first, verdicts, strict=True)]
    for name, marks in {"embedded": embedded, "LLM": first, "LLM with a second opinion": both}.items():
        print(f"  {name}, final conversations: {agreement([mark for mark in marks if mark.note in final])}")
    print(f"    {calibration(both)}")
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
    data = parser.parse_args().data
    notes, mixed, marked = tn_eval(data), shorthand(data), primock(data)
    therapy, clauses = examined(notes), examined(mixed)
    held_out, shipped = held_out_weights(therapy, clauses), fit_embedded(therapy, clauses)

    print("TN-Eval, given sentences")
    print(f"  therapist with therapist: kappa {kappa(*np.array([case.labels for case in therapy], float).T):.3f}")
    for name, score in (BASELINES | RELEASED).items():
        print(f"  {name}: {agreement(thresholded(notes, score))}")
    report_llm("sentences", notes, report_embedded(therapy, lambda case: held_out[case.conversation]))
    report_batching(notes)
    print("TN-Eval, whole pipeline")
    report_llm("pipeline", notes, report_embedded(examined(notes, pipeline=True), lambda c: held_out[c.conversation]))

    print("primock57, the clinician's clauses, which no weight is fitted on")
    for name, score in BASELINES.items():
        marks = [Mark(n.id, n.system, s.labels, "no", score(n, s)) for n in marked for s in n.sentences]
        print(f"  {name}: {agreement(marks).partition('  kappa')[0]}")
    report_embedded(examined(marked), lambda _: shipped)
    print("primock57, the clinician's clauses, whole pipeline")
    report_embedded(examined(marked, pipeline=True), lambda _: shipped)
    print("primock57, mixed clauses, model-labelled")
    print(f"  word overlap: {agreement(thresholded(mixed, BASELINES['word overlap']))}")
    report_embedded(clauses, lambda case: held_out[case.conversation])


if __name__ == "__main__":
    main()
