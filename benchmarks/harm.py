"""The embedded judge's omissions and severity, on visits that it was not trained on.

python -m benchmarks.harm DATA [--split dev]
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.labelled import read_csv
from benchmarks.marks import judged, lines_by_note, shown
from clinjudge.judge.embedded.calibration import TRAINED, Calibration, fitted
from clinjudge.judge.embedded.triage import Triage
from clinjudge.judge.options import EMBEDDING_MODEL
from clinjudge.judge.wording import readable
from clinjudge.models.local.checkpoints import find_checkpoint
from clinjudge.stats.bootstrap import bootstrap
from clinjudge.stats.concordance import auroc, kappa
from training.triage import error_rows, omission_rows
from training.visits import read_visits
from training.withdrawals import withdrawal_rows


def omissions(visits):
    """Each visit's first note as it is, and without its first or its last major fact."""
    rows, counts = {}, Counter()
    for visit in visits:
        name, note = next(iter(visit.notes.items()))
        facts = [fact for fact in visit.facts if fact.major and name in fact.lines]
        for at, fact in enumerate([None, *facts[:1], *facts[1:][-1:]]):
            text = note
            for start, end in sorted(fact.lines[name], reverse=True) if fact else ():
                text = text[:start] + text[end:]
            rows[visit.id, str(at)] = visit, name, fact, text
    table = [
        {"id": id, "system": at, "transcript": own[0].transcript, "note": own[3]} for (id, at), own in rows.items()
    ]
    lines = lines_by_note(judged(table, "recall"))
    for key, (visit, name, fact, _) in rows.items():
        starts = [
            quote["start"] for line in lines.get(key, ()) if line["severity"] == "major" for quote in line["evidence"]
        ]
        flagged = {at for at, own in enumerate(visit.segments) if own.start in starts}
        if fact:
            counts.update(removed=1, named=any(flagged.intersection(said) for said in fact.said))
        elif all(name in own.lines for own in visit.facts if own.major):
            counts.update({"whole notes": 1, "with a major omission": bool(flagged)})
            if visit.withdrawn:
                counts.update(
                    {"with a withdrawal": 1, "told to record it": bool(flagged.intersection(visit.withdrawn))}
                )
    return dict(counts)


def graded(triage, head, rows, least):
    harms, (_, major, categories) = triage.harms(head, [row[0] for row in rows]), zip(*rows, strict=True)
    chances, major = np.array([own.major for own in harms]), np.array(major)
    same = np.mean([own.category == category for own, category in zip(harms, categories, strict=True)])
    called = [f"{np.mean(chances[major == own] >= least):.0%} of {np.sum(major == own)}" for own in (True, False)]
    return f"AUROC {auroc(chances, major * 1.0):.2f}, major {called[0]}, minor {called[1]}, category {same:.0%}"


def clinicians_items(public):
    """The marked items of the consultations that are not for training, each under the items that it is a detail of."""
    trainable, above = (public / "primock57/trainable.txt").read_text().split(), []
    for row in read_csv(public / "primock57/derived/checklist_items.csv"):
        text = row["item"].strip()
        depth = len(text) - len(text.lstrip("*"))
        above = [*above[:depth], text.lstrip("* ")]
        if row["importance"] in ("c", "nc", "i") and row["consultation"] not in trainable:
            yield row["consultation"], ": ".join(above), row["importance"] == "c"


def against_clinicians(public, triage, least):
    visits, texts, critical = zip(*clinicians_items(public), strict=True)
    chances = np.array([own.major for own in triage.harms("omission", [[readable(text)] for text in texts])])
    critical, called = np.array(critical, float), 1.0 * (chances >= least)

    def statistics(rows):
        return {"AUROC": auroc(chances[rows], critical[rows]), "kappa": kappa(called[rows], critical[rows])}

    print(f"PriMock57: {len(texts)} items of {len(set(visits))} visits, {critical.mean():.0%} critical")
    print(f"  {shown(bootstrap(statistics, visits, seed=0))}")
    print(f"  {called.mean():.0%} are called major, and {critical[called > 0].mean():.0%} of those are critical")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="test")
    given = parser.parse_args()
    triage = Triage(find_checkpoint(EMBEDDING_MODEL), TRAINED)
    calibration, visits = Calibration(**fitted()["triage"]), list(read_visits(given.data, given.split))
    for title, is_recorded in (("Whole visits", True), ("Short visits", False)):
        own = [visit for visit in visits if visit.is_recorded == is_recorded]
        print(f"{title}, {len(own)}: {omissions(own)}")
        print(f"  Errors: {graded(triage, 'error', error_rows(own), calibration.major_error_from)}")
        print(f"  Statements: {graded(triage, 'omission', omission_rows(own), calibration.major_omission_from)}")
    texts, withdrawn, _ = zip(*withdrawal_rows(visits, given.split, seed=0), strict=True)
    dropped, withdrawn = np.array(triage.withdrawals(texts)) >= calibration.withdrawn_from, np.array(withdrawn)
    for name, own in (("withdrawn", withdrawn), ("standing", ~withdrawn)):
        print(f"Taken for withdrawn: {dropped[own].sum()} of {own.sum()} {name} statements")
    if given.split == "test":
        against_clinicians(given.data, triage, calibration.major_omission_from)


if __name__ == "__main__":
    main()
