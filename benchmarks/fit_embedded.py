"""Fits the weights of the embedded judge and of the second opinion.

python -m benchmarks.fit_embedded DATA

It replaces the shipped weights. benchmarks.accuracy has the cross-validated figures.
"""

import argparse
import asyncio
import json
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy import optimize, special

from benchmarks.labelled import mts_dialog, tn_eval
from benchmarks.marks import Mark, saved_marks
from benchmarks.shorthand import shorthand
from clinjudge.judge.embedded import calibration
from clinjudge.judge.embedded.facts import split_facts
from clinjudge.judge.embedded.judge import EmbeddedJudge, claims_in
from clinjudge.judge.embedded.statements import Statement, to_statement
from clinjudge.judge.embedded.verdicts import veracity_verdict
from clinjudge.judge.options import INFERENCE_MODEL, JudgeOptions
from clinjudge.judge.questions import Question, Verdict
from clinjudge.judge.second_opinion import opinion_signals
from clinjudge.models.calls import Calls
from clinjudge.runs.replies import ReplyStore
from clinjudge.tasks import together
from clinjudge.text.note.parsing import parse_note
from clinjudge.text.transcripts import transcript_segments

STORE = Path("runs/benchmarks")
"""Keeps the inference model's outputs, so that a second run takes minutes less."""
FOLDS, RIDGE = 5, 0.3
SUPPORTED_SHARE = 0.75
"""Foreign clauses were mixed into the shorthand set, so it is weighted back to about the share in generated notes."""
COMMON = ["similarity", "overlap", "agreeing", "outright", "opposed", "absent", "mismatch", "suspected"]
READ = ["entailment", "contradiction", "unexplained"]
SIGNALS = {"medical": COMMON, "counselling": [*COMMON, "terms", "goal", "plan", "observation", "manner"]}


@dataclass(frozen=True)
class Case:
    """A labelled sentence, with what the thorough judge found about each of its claims."""

    conversation: str
    system: str
    labels: tuple
    claims: list

    def verdict(self, weights, thorough=False):
        if not self.claims:
            return Verdict("yes", "It holds no fact.", support=1.0)
        unread = [replace(claim, inference=None) for claim in self.claims]
        staged = [c if thorough or u.needs_reading(weights) else u for c, u in zip(self.claims, unread, strict=True)]
        return veracity_verdict(staged, weights)

    def mark(self, verdict):
        return Mark(self.conversation, self.system, self.labels, verdict.value, verdict.support)


def examined(notes, pipeline=False):
    """`pipeline`: the claims are the facts that the judge finds in the whole note."""

    async def cases(judge, note):
        if pipeline:
            facts = split_facts(parse_note(note.text).claims)
            texts = [
                [f.text for f in facts if f.sentence.start < s.span[1] and s.span[0] < f.sentence.end]
                for s in note.sentences
            ]
        else:
            texts = [claims_in(Question(s.text, atomic=False, section=s.section.title())) for s in note.sentences]
        source = transcript_segments(note.transcript)
        found = iter(await judge.examine("veracity", source, [Statement(text) for own in texts for text in own]))
        return [
            Case(note.id, note.system, sentence.labels, [next(found) for _ in own])
            for sentence, own in zip(note.sentences, texts, strict=True)
        ]

    return [case for own in with_thorough_judge(cases, notes) for case in own]


def examined_references(rows):
    """For each summary, its reference's facts, each with what the judge found about it in the summary."""

    async def facts(judge, row):
        texts = dict.fromkeys(fact.text for fact in split_facts(parse_note(row["reference"]).claims))
        statements = [replace(statement, by_gist=True) for statement in map(to_statement, texts) if statement]
        return list(
            zip(statements, await judge.examine("recall", parse_note(row["note"]).claims, statements), strict=True)
        )

    return with_thorough_judge(facts, rows)


def with_thorough_judge(work, items):
    STORE.mkdir(parents=True, exist_ok=True)
    with closing(ReplyStore(STORE)) as store:
        judge = EmbeddedJudge(JudgeOptions(thorough=True), Calls(store))
        return asyncio.run(together(work(judge, item) for item in items))


def logistic(groups, names, faithful, emphasis=1.0):
    """Each group of signals is as faithful as its worst member."""
    signals = np.array([[1, *(member[name] for name in names)] for group in groups for member in group], float)
    ends = np.cumsum([len(group) for group in groups])
    spans = list(zip([0, *ends[:-1]], ends, strict=True))

    def loss(weights):
        odds = signals @ weights
        worst = [start + odds[start:end].argmin() for start, end in spans]
        penalised = np.concatenate([[0], weights[1:]])
        value = (emphasis * (np.logaddexp(0, odds[worst]) - faithful * odds[worst])).sum()
        slope = signals[worst].T @ (emphasis * (special.expit(odds[worst]) - faithful))
        return value + RIDGE * penalised @ penalised, slope + 2 * RIDGE * penalised

    best = optimize.minimize(loss, np.full(signals.shape[1], 0.1), jac=True, method="L-BFGS-B").x
    return dict(zip(["bias", *names], best.round(3).tolist(), strict=True))


def fit_setting(setting, cases):
    groups = [[claim.signals() for claim in case.claims] for case in cases]
    faithful = np.array([np.mean(case.labels) for case in cases])
    emphasis = 1.0
    if setting == "medical":
        emphasis = np.where(faithful, SUPPORTED_SHARE / faithful.mean(), (1 - SUPPORTED_SHARE) / (1 - faithful.mean()))
    return {
        f"{setting} quick": logistic(groups, SIGNALS[setting], faithful, emphasis),
        f"{setting} read": logistic(groups, [*SIGNALS[setting], *READ], faithful, emphasis),
    }


def fit_embedded(therapy, clauses):
    return fit_setting("counselling", therapy) | fit_setting("medical", clauses)


def fit_recall(rows, references):
    """Only whole summaries were scored, so the mean over a reference's facts is fitted to the manual recall."""
    names = ["entailment", "similarity", "agreeing"]
    read = [(at, f.signals()) for at, facts in enumerate(references) for _, f in facts if f and f.inference]
    owners, signals = [at for at, _ in read], np.array([[1, *map(found.get, names)] for _, found in read])
    counts = np.bincount(owners, minlength=len(rows))
    manual = np.array([float(row["manual"]["FactualRecall"]) for row in rows])

    def loss(weights):
        recall = np.bincount(owners, special.expit(signals @ weights), len(rows)) / counts.clip(1)
        return ((recall - manual)[counts > 0] ** 2).sum() + RIDGE / 100 * (weights[1:] ** 2).sum()

    return dict(zip(["bias", *names], optimize.minimize(loss, np.zeros(4)).x.round(3).tolist(), strict=True))


def fit_second_opinion(llm_marks, embedded_marks):
    groups = [
        [opinion_signals(Verdict(first.verdict, ""), second.score)]
        for first, second in zip(llm_marks, embedded_marks, strict=True)
    ]
    return logistic(groups, ["yes", "no", "embedded"], np.array([np.mean(mark.labels) for mark in llm_marks]))


def folds(cases):
    conversations = sorted({case.conversation for case in cases})
    return {conversation: at % FOLDS for at, conversation in enumerate(conversations)}


def held_out_weights(therapy, clauses):
    """For each conversation of either set, weights that were fitted without it."""
    fold_of = folds(therapy) | folds(clauses)
    by_fold = [
        fit_embedded(*([case for case in cases if fold_of[case.conversation] != fold] for cases in (therapy, clauses)))
        for fold in range(FOLDS)
    ]
    return {conversation: by_fold[fold] for conversation, fold in fold_of.items()}


def llm_marks(trial, notes):
    """Of the tuning and the final conversations, in the notes' order."""
    return [mark for note in notes for name in (trial, f"{trial} (tuning)") for mark in saved_marks(name, [note])]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    notes = tn_eval(data)
    therapy, clauses = examined(notes), examined(shorthand(data))
    weights, held_out = fit_embedded(therapy, clauses), held_out_weights(therapy, clauses)
    embedded = [case.mark(case.verdict(held_out[case.conversation])) for case in therapy]
    weights["second opinion"] = fit_second_opinion(llm_marks("sentences", notes), embedded)
    summaries = mts_dialog(data)
    weights["recall"] = fit_recall(summaries, examined_references(summaries))
    stored = {"format": 1, "inference_model": INFERENCE_MODEL, "weights": weights}
    Path(calibration.__file__).with_name("weights.json").write_text(json.dumps(stored, indent=2) + "\n")
    print(json.dumps(weights))


if __name__ == "__main__":
    main()
