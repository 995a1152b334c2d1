"""The figures beside a multiple-choice accuracy are worked out here, and so are the lines of items.jsonl."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from clinjudge.core.items import Origin
from clinjudge.core.summary import FORMAT, Systems
from clinjudge.qa.benchmark.attempts import Attempt, short_answer
from clinjudge.qa.questions.problems import LETTERS
from clinjudge.qa.systems.responders import CHAT, LOGITS, Response
from clinjudge.qa.systems.selection import System
from clinjudge.results.scored import ScoredRun
from clinjudge.stats.intervals import macro_interval, wilson_interval
from clinjudge.stats.paired import Paired

PASS_MARK = 0.6
_CALIBRATION_BINS = 10
_MOST_CUT_OFF = 0.02
_LEAST_ON_LETTERS = 0.2


def with_choice_figures(systems: Systems, attempts: Sequence[Attempt], tested: Mapping[str, System]) -> Systems:
    by_system = _answered(attempts)
    by_logits = {own.model: by_system.get(name, []) for name, own in tested.items() if own.method == LOGITS}
    enriched = {}
    for system, scores in systems.items():
        own = by_system.get(system, [])
        (name, accuracy), *_ = scores.items()
        figures = _figures(own, accuracy.total) if own else {}
        if own and own[0].method == CHAT:
            figures |= _drop(by_logits.get(tested[system].model, []), own)
        enriched[system] = {**scores, name: accuracy.model_copy(update=figures)}
    return enriched


def run_warnings(attempts: Sequence[Attempt]) -> Iterator[str]:
    for system, own in _answered(attempts).items():
        responses = [attempt.responded for attempt in own if isinstance(attempt.responded, Response)]
        if (cut := sum(response.cut_off for response in responses)) > _MOST_CUT_OFF * len(own):
            yield f"{system}: {cut:,} of {len(own):,} replies were cut off. --answer-tokens gives more room."
        mass = fmean(sum(map(math.exp, response.log_probabilities)) for response in responses)
        if own[0].method == LOGITS and mass < _LEAST_ON_LETTERS:
            yield f"{system} gives the letters only {mass:.0%} of its probability, so its logits may say little."


def item_lines(run: ScoredRun, attempts: Sequence[Attempt]) -> Iterator[str]:
    for scored, attempt in zip(run.notes, attempts, strict=True):
        judged, problem = run.load(scored.position), attempt.problem
        keyed = next(record for record in judged.verdicts if record.origin == Origin.KEY)
        line: dict[str, Any] = {"format": FORMAT, "id": problem.id, "system": attempt.system}
        line |= {"subject": problem.subject or None, "question": problem.question, "response": judged.note.note}
        if problem.options:
            line |= {
                "options": problem.options,
                "answer": LETTERS[problem.key],
                "prediction": attempt.letter,
                "rule": attempt.choice.rule,
                "probabilities": attempt.probabilities or None,
            }
        else:
            line |= {"answers": problem.references, "prediction": short_answer(judged.note.note) or None}
        scores = {measure: score.score for measure, score in judged.note.scores.items()}
        yield json.dumps(line | {"correct": keyed.passed, "scores": scores, "error": keyed.error}) + "\n"


def _answered(attempts: Sequence[Attempt]) -> dict[str, list[Attempt]]:
    by_system: dict[str, list[Attempt]] = defaultdict(list)
    for attempt in (attempt for attempt in attempts if isinstance(attempt.responded, Response)):
        by_system[attempt.system].append(attempt)
    return by_system


def _figures(attempts: Sequence[Attempt], total: int) -> dict[str, Any]:
    subjects: dict[str, list[bool]] = defaultdict(list)
    for attempt in attempts:
        subjects[" ".join(attempt.problem.subject.casefold().split())].append(attempt.is_right)
    unanswered = fmean(attempt.choice.option is None for attempt in attempts)
    keys = Counter(LETTERS[attempt.problem.key] for attempt in attempts)
    commonest = max(sorted(keys), key=keys.__getitem__)
    figures = {
        "macro": fmean(map(fmean, subjects.values())),
        "macro_interval": macro_interval([(sum(marks), len(marks)) for marks in subjects.values()]),
        "pass_mark": PASS_MARK,
        "passes": sum(attempt.is_right for attempt in attempts) / total >= PASS_MARK,
        "subjects": len(subjects),
        "subjects_passed": sum(fmean(marks) >= PASS_MARK for marks in subjects.values()),
        "unanswered": unanswered,
        "unanswered_interval": wilson_interval(unanswered, len(attempts)),
        "baseline": keys[commonest] / len(attempts),
        "baseline_letter": commonest,
        "letters": dict(sorted(Counter(attempt.letter for attempt in attempts if attempt.letter).items())),
        "rules": dict(Counter(attempt.choice.rule for attempt in attempts if attempt.choice.rule).most_common()),
    }
    return figures | ({"calibration_error": _calibration_error(attempts)} if attempts[0].method == LOGITS else {})


def _calibration_error(attempts: Sequence[Attempt]) -> float:
    gaps: dict[int, float] = defaultdict(float)
    for attempt in attempts:
        confidence = max(attempt.probabilities.values())
        gaps[min(int(confidence * _CALIBRATION_BINS), _CALIBRATION_BINS - 1)] += confidence - attempt.is_right
    return round(sum(map(abs, gaps.values())) / len(attempts), 6)


def _drop(by_logits: Sequence[Attempt], by_chat: Sequence[Attempt]) -> dict[str, Any]:
    earlier = {attempt.problem.id: attempt for attempt in by_logits}
    pairs = [(attempt, earlier[attempt.problem.id]) for attempt in by_chat if attempt.problem.id in earlier]
    if not pairs:
        return {}
    chat, logits = (np.array([(pair[side].is_right, 1) for pair in pairs], float) for side in (0, 1))
    paired = Paired(chat, logits, np.arange(len(pairs)))
    return {"drop": round(paired.difference, 9), "drop_interval": paired.interval()}
