"""Recall against clinicians: K-QA's claims, TN-Eval's rubric items, and MTS-Dialog's manual recall.

python -m benchmarks.recall DATA
"""

import argparse
import json
import re
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.labelled import mts_dialog, tn_eval
from benchmarks.marks import Mark, agreement, item_marks, judged, saved_marks, shown
from clinjudge.stats.bootstrap import bootstrap
from clinjudge.stats.concordance import kappa, pearson, spearman

RELEASED = {"Llama 3.1 70B": "metrics_llama31_70B", "Mistral Large": "metrics_mistral_large_v2"}


def released_marks(notes, key):
    def mark(note, item):
        present = note.released[key][item.section.split("-")[0]]["rubric_completeness_raw"][item.section]
        return Mark(note.id, note.system, item.labels, "yes" if present else "no", present)

    return [mark(note, item) for note in notes for item in note.items]


def rouge_recall(row):
    wanted, held = (Counter(re.findall(r"\w+", row[name].lower())) for name in ("reference", "note"))
    return (wanted & held).total() / max(wanted.total(), 1)


def report_rubric(notes):
    llm = saved_marks("recall", notes)
    final = [note for note in notes if f"{note.id} {note.system}" in {mark.note for mark in llm}]
    print("TN-Eval's rubric items, final conversations")
    print(f"  therapist with therapist: kappa {kappa(*np.array([mark.labels for mark in llm], float).T):.3f}")
    print(f"  LLM: {agreement(llm)}")
    for name, key in RELEASED.items():
        print(f"  {name}: {agreement(released_marks(final, key))}")
    run = judged([note.row_with_items() for note in final], "recall")
    print(f"  embedded: {agreement(item_marks(run, final))}; {run.verdicts.skipped.sum()} skipped")


def report_answers(data):
    rows = [json.loads(line) for line in (data / "k-qa" / "recall.jsonl").read_text(encoding="utf-8").splitlines()]
    run = judged([{name: row[name] for name in ("id", "note", "checklist")} for row in rows], "recall")
    verdicts = {(line.id, line.item): line.verdict for line in run.verdicts.itertuples()}
    marks = [
        Mark(row["id"], "", (label,), verdict := verdicts[row["id"], " ".join(item.split())], float(verdict == "yes"))
        for row in rows
        for item, label in zip(row["checklist"], row["recalled"], strict=True)
    ]
    shares = np.mean([(mark.score, *mark.labels) for mark in marks], axis=0)
    print(
        f"K-QA: {agreement(marks)}; recall by the judge {shares[0]:.2f}, by the annotators {shares[1]:.2f}", flush=True
    )


def report_summaries(rows):
    run = judged([{name: row[name] for name in ("id", "system", "note", "reference")} for row in rows], "recall")
    by_note = {(note.id, note.system): note.score for note in run.notes.itertuples()}
    scores = np.array([by_note[row["id"], row["system"]] for row in rows], float)  # NaN where a reference has no facts
    rows = [row for row, score in zip(rows, scores, strict=True) if not np.isnan(score)]
    manual = np.array([float(row["manual"]["FactualRecall"]) for row in rows])
    print(f"MTS-Dialog's manual recall, {len(rows)} of {len(scores)} summaries")
    print(f"  mean recall: the experts {manual.mean():.2f}, embedded {np.nanmean(scores):.2f}")
    for name, values in {
        "embedded": scores[~np.isnan(scores)],
        "ROUGE-1 recall": np.array([rouge_recall(row) for row in rows]),
        "length over the reference's": np.array([len(r["note"].split()) / len(r["reference"].split()) for r in rows]),
    }.items():

        def correlations(at, values=values):
            return {"Pearson": pearson(values[at], manual[at]), "Spearman": spearman(values[at], manual[at])}

        print(f"  {name}: {shown(bootstrap(correlations, [row['id'] for row in rows], seed=0))}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    report_answers(data)
    report_summaries(mts_dialog(data))
    report_rubric(tn_eval(data))


if __name__ == "__main__":
    main()
