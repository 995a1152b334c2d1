"""These figures show what a mean hides: each judge's own mean, the broken rules, and whether length pays."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from clinjudge.core.items import CODE, Origin, fact_key
from clinjudge.core.records import JudgedNote, VerdictRecord
from clinjudge.core.shares import Share
from clinjudge.core.summary import FORMAT, AnswerInsights, BrokenRule, Figure
from clinjudge.measures.open_answers import CATEGORY
from clinjudge.results.scored import ScoredRun
from clinjudge.stats.bootstrap import bootstrap
from clinjudge.stats.concordance import pearson, spearman
from clinjudge.stats.intervals import points_interval

_RULES_LISTED = 10


@dataclass
class _SystemTally:
    by_judge: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    lengths: dict[str, tuple[float, float]] = field(default_factory=dict)
    """Each question has its answer's number of words and its score here."""
    rules: dict[str, str] = field(default_factory=dict)
    judged: Counter[str] = field(default_factory=Counter)
    broken: Counter[str] = field(default_factory=Counter)


def answer_insights(run: ScoredRun, seed: int, *, with_text: bool) -> dict[str, AnswerInsights]:
    systems: dict[str, _SystemTally] = defaultdict(_SystemTally)
    name, measure = next(iter(run.measures.items()))
    judges = list(dict.fromkeys(judge for note in run.notes for judge in _scores_by_judge(run.load(note.position), [])))
    for note in run.notes:
        found, judged = systems[note.system], run.load(note.position)
        for judge, score in _scores_by_judge(judged, judges).items():
            found.by_judge[judge].append(score)
        if (whole := judged.note.scores[name].score) is not None:
            found.lengths[note.id] = note.words, whole
        for record in (r for r in judged.verdicts if with_text and r.origin == Origin.RULE and r.passed is not None):
            key = fact_key(record.item).rstrip("。")
            found.rules.setdefault(key, record.item)
            found.judged[key] += 1
            found.broken[key] += not record.passed
    return {system: _insights(found, measure.score, seed) for system, found in systems.items()}


def item_lines(run: ScoredRun) -> Iterator[str]:
    """Give the lines of items.jsonl, each of which has an answer with its score and its rules."""
    for scored in run.notes:
        judged = run.load(scored.position)
        note, overall = judged.note, next((record for record in judged.verdicts if record.scale), None)
        score = next(iter(note.scores.values())).score
        fields = {"verdict", "passed", "points", "explanation", "evidence", "error"}
        reasons = [*note.errors.values(), *(r.error for r in ([overall] if overall else judged.verdicts))]
        line = {
            "format": FORMAT,
            "id": note.id,
            "system": note.system,
            "category": note.columns.get(CATEGORY),
            "question": note.transcript,
            "response": note.note,
            "score": score,
            "explanation": overall.explanation if overall else None,
            "judges": _scores_by_judge(judged, []),
            "rules": [{"rule": r.item, **r.model_dump(include=fields)} for r in judged.verdicts if r is not overall],
            "error": next(filter(None, reasons), None) if score is None else None,
        }
        yield json.dumps(line) + "\n"


def _scores_by_judge(judged: JudgedNote, judges: Sequence[str]) -> dict[str, float]:
    """`judges` share the score of an empty answer, which code gives."""
    records = [record for record in judged.verdicts if record.points is not None]
    votes = [_votes(record, judges) for record in records]
    scores = {}
    for judge in (name for name in (votes[0] if votes else ()) if all(name in cast for cast in votes)):
        if records[0].scale:
            scores[judge] = float(votes[0][judge])
        else:
            points = [record.points or 0 for record in records]
            met = sum(worth for worth, cast in zip(points, votes, strict=True) if cast[judge] == "yes")
            scores[judge] = met / sum(worth for worth in points if worth > 0)
    return scores


def _votes(record: VerdictRecord, judges: Sequence[str]) -> Mapping[str, str | float]:
    if record.judge == CODE and record.verdict is not None:
        return dict.fromkeys(judges, record.verdict)
    cast = [(member.judge, member.verdict) for member in record.members or ()] or [(record.judge, record.verdict)]
    return {judge: verdict for judge, verdict in cast if verdict is not None}


def _insights(found: _SystemTally, share: Share, seed: int) -> AnswerInsights:
    correlations = dict.fromkeys(("pearson", "spearman"), Figure(value=None, interval=None))
    if found.lengths:
        words, scores = np.array(list(found.lengths.values()), float).T
        correlations = bootstrap(
            lambda rows: {
                "pearson": pearson(words[rows], scores[rows]),
                "spearman": spearman(words[rows], scores[rows]),
            },
            list(found.lengths),
            seed,
        )
    worst = sorted(+found.broken, key=lambda key: (-found.broken[key], found.judged[key]))[:_RULES_LISTED]
    return AnswerInsights(
        by_judge={judge: _mean(scores, share) for judge, scores in found.by_judge.items()},
        length_correlation=correlations,
        broken_rules=[BrokenRule(rule=found.rules[k], broken=found.broken[k], judged=found.judged[k]) for k in worst],
    )


def _mean(scores: Sequence[float], share: Share) -> Figure:
    low, high = share.span
    clusters = [((score - low) / (high - low), 1.0) for score in scores]
    mean = min(max(sum(part for part, _ in clusters) / len(clusters), 0), 1)
    return Figure(value=share.shown(mean), interval=share.shown_interval(points_interval(clusters)))
