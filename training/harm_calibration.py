"""Fits, on the development split, when speech counts as left out of a note."""

import asyncio
import random

import numpy as np
from scipy import optimize, special

from clinjudge.judge.embedded.calibration import Calibration, bounded_odds
from clinjudge.judge.embedded.omissions import coverage_signs, drafted_items, spoken_words
from clinjudge.judge.embedded.retrieval import Index, passage_texts
from clinjudge.judge.embedded.verdicts import CheckedClaim
from clinjudge.judge.wording import readable
from clinjudge.text.note.parsing import parse_note

FALSE_OMISSIONS = 0.05
"""The share of critical items that may be called missed, of those that whole visits' notes do not lack."""
_OF_A_SHORT_VISIT, _SHRINKING = 0.4, 0.1


def coverage_rows(visit, triage, embedder, ranker, seed):
    """Each drafted item against each note, and against that note without one of the item's facts."""
    items, draw = drafted_items(visit.segments, triage, Calibration()), random.Random(f"{seed} {visit.id}")
    claims = [readable(spoken_words(item.text)) for item in items]
    vectors, keys = asyncio.run(embedder.embed(claims)), triage.key_terms(claims)
    for name, note in visit.notes.items():
        lines = parse_note(note).sentences
        texts = passage_texts(lines)
        of_lines = asyncio.run(embedder.embed(texts))
        for item, claim, vector, own_keys in zip(items, claims, vectors, keys, strict=True):
            said = {visit.segments.index(own) for own in item.evidence}
            facts = [fact for fact in visit.facts if any(said.intersection(own) for own in fact.said)]
            facts = [fact for fact in facts if fact.major] or facts
            trials = [(range(len(lines)), any(name not in fact.lines for fact in facts))]
            if recorded := [fact for fact in facts if name in fact.lines]:
                dropped = draw.choice(recorded)
                trials.append(([at for at, line in enumerate(lines) if not dropped.is_in(name, line)], True))
            for kept, is_missing in (trial for trial in trials if trial[0]):
                index = Index([lines[at] for at in kept], [texts[at] for at in kept], of_lines[list(kept)])
                finding = index.select(claim, vector, ranker.chances(index.features(claim, vector)))
                yield {
                    "premise": index.premise(finding.positions),
                    "claim": claim,
                    "signs": coverage_signs(CheckedClaim(claim, index, finding, keys=own_keys)),
                    "missing": is_missing,
                    "has_a_fact": bool(facts),
                    "critical": item.importance == "critical",
                    "whole": visit.is_recorded,
                }


def coverage_weights(rows, inferences):
    signs = np.array([[bounded_odds(own), *row["signs"], 1] for row, own in zip(rows, inferences, strict=True)])
    missing, has_a_fact, critical, whole = (
        np.array([row[name] for row in rows]) for name in ("missing", "has_a_fact", "critical", "whole")
    )
    counts = has_a_fact * np.where(whole, 1, _OF_A_SHORT_VISIT)

    def loss(weights):
        return _SHRINKING * weights @ weights - counts @ special.log_expit(np.where(missing, 1, -1) * (signs @ weights))

    weights = optimize.minimize(loss, np.zeros(signs.shape[1])).x
    weights[-1] -= np.quantile((signs @ weights)[critical & whole & ~missing], 1 - FALSE_OMISSIONS)
    return [round(float(own), 3) for own in weights]
