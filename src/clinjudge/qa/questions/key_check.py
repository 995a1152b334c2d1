"""Check an answer key against what else points at an option: explanations, a second key, or models' answers."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from clinjudge.qa.extraction.choice import ASKS_FOR_THE_ODD_ONE
from clinjudge.qa.extraction.naming import OptionTexts
from clinjudge.qa.extraction.statements import final_statement, statements
from clinjudge.qa.questions.problems import Problem
from clinjudge.text.phrases import counted, listed
from clinjudge.text.words import content_stems

OFFSETS = (0, 1, -1, 2, -2, 3, -3)
# In log odds: a shift from the first row needs 22,000 to 1, and one that starts or ends later needs more.
_FROM_THE_START, _MIDWAY = 10.0, 14.0
_CHANGE = 0.002
"""In a file that is known to have a shift, this is the chance that a row's offset is not the last row's."""

LogOdds = Sequence[dict[int, float]]
"""Each row and offset has the log odds that the key there is this row's own, against one drawn by chance."""
SECOND_KEY, STATED, NAMED, RESEMBLED, CHOSEN = "second key", "stated", "named", "resembled", "chosen"
_RELIABILITY = {SECOND_KEY: 0.97, STATED: 0.95, NAMED: 0.85, RESEMBLED: 0.6, CHOSEN: 0.6}
"""Each kind of clue points at a sound key this often. The values are low, since they are the odds for a shift too."""
_SOURCES = {SECOND_KEY: "the words in a second key column", CHOSEN: "the answers"}
_SURE = 0.98
_LONGEST_READ, _ROWS_BEYOND = 3000, 500
_LEAST_SHARED, _LEAST_LEAD = 0.5, 0.34
_OF_OTHER_OPTIONS = re.compile(r"(?i)^(?:all|none|both|neither)\b|\b[a-e],? (?:and|or|&) [a-e]\b|以上")


def shifted_runs(log_odds: LogOdds) -> list[tuple[range, int]]:
    """Return each shifted run with its offset. Where none fits, as with a weak model's answers, the key stands."""
    runs, start = [], 0
    for offset, run in groupby(_likeliest_path(log_odds)):
        rows = range(start, start := start + len(list(run)))
        if offset and sum(log_odds[at][offset] for at in rows) >= _FROM_THE_START:
            runs.append((rows, offset))
    return runs


def offset_chances(log_odds: LogOdds) -> list[dict[int, float]]:
    """Weigh each row's offsets by forward-backward. The chances spread out at a shift's edges, and far from clues."""
    likelihoods = np.array([[math.exp(own[offset]) for offset in OFFSETS] for own in log_odds])

    def from_earlier(rows: np.ndarray) -> np.ndarray:
        beliefs, belief = [], np.full(len(OFFSETS), 1 / len(OFFSETS))
        for row in rows:
            beliefs.append(belief)
            belief = (1 - _CHANGE) * belief * row / (belief @ row) + _CHANGE / len(OFFSETS)
        return np.array(beliefs)

    joint = from_earlier(likelihoods) * likelihoods * from_earlier(likelihoods[::-1])[::-1]
    return [dict(zip(OFFSETS, row / row.sum(), strict=True)) for row in joint]


def _likeliest_path(log_odds: LogOdds) -> list[int]:
    """Return each row's offset on the likeliest path, by the Viterbi algorithm."""
    scores, steps = {offset: -_FROM_THE_START * bool(offset) for offset in OFFSETS}, []
    for own in log_odds:
        best = max(scores, key=scores.__getitem__)
        steps.append({to: to if scores[to] >= scores[best] - _MIDWAY else best for to in OFFSETS})
        scores = {to: scores[came] - _MIDWAY * (came != to) + own[to] for to, came in steps[-1].items()}
    path = [max(scores, key=scores.__getitem__)]
    for step in reversed(steps[1:]):
        path.append(step[path[-1]])
    return path[::-1]


@dataclass(frozen=True, slots=True)
class Clue:
    """A clue is something besides the key that points at an option."""

    option: int
    kind: str


@dataclass(frozen=True)
class Shift:
    """The keys of a run of rows stand `offset` rows further down."""

    problems: Sequence[Problem]
    offset: int
    keys: Sequence[int | None]
    """These are the realigned keys. One is None where no row holds the key, or the row may lie outside the shift."""
    clues: int
    fit_own: int
    fit_shifted: int
    sources: Sequence[str]

    @property
    def sentence(self) -> str:
        first, last = self.problems[0], self.problems[-1]
        subjects = list(dict.fromkeys(problem.subject for problem in self.problems if problem.subject))
        rows, side = counted(abs(self.offset), "row"), "below" if self.offset > 0 else "above"
        whose = f" of {subjects[0]}" if len(subjects) == 1 else ""
        unsure = self.keys.count(None)
        return (
            f"{first.file}, rows {first.row} to {last.row}: the key{whose} "
            f"is shifted by {rows}. Of {self.clues:,} rows where {listed(self.sources)} point to one option, "
            f"{self.fit_own:,} fit their own key and {self.fit_shifted:,} fit the key {rows} {side}."
        ) + (f" For {unsure:,} rows, the clues do not tell the true key." if unsure > 3 else "")


def clue_in(problem: Problem) -> Clue | None:
    if problem.second_key is not None:
        return Clue(problem.second_key, SECOND_KEY)
    if not (texts := [" ".join(text[:_LONGEST_READ].split()) for text in problem.references if problem.options]):
        return None
    if any(option.strip() in tuple(problem.letters) for option in problem.options):
        return None  # among blood groups, "the answer is B" could mean either
    option_texts = OptionTexts(problem.options)
    stated = {
        said.option
        for text in texts
        if (said := final_statement(text, statements(text, problem.letters, option_texts)))
    }
    if len(stated) == 1 and (option := stated.pop()) is not None:
        return Clue(option, STATED)
    if len(named := set[int]().union(*map(option_texts.within, texts))) == 1:
        return Clue(named.pop(), NAMED)
    return _resembled(problem, content_stems(" ".join(texts)))


def contradicts(problem: Problem, clue: Clue) -> bool:
    if problem.options[clue.option] == problem.options[problem.key] or clue.kind in (RESEMBLED, CHOSEN):
        return False
    return clue.kind != NAMED or not _is_explained_by_the_others(problem)


def is_beyond_doubt(problem: Problem, clue: Clue) -> bool:
    return clue.kind == SECOND_KEY or (clue.kind == STATED and not _is_explained_by_the_others(problem))


def most_chosen(chosen: Iterable[tuple[Problem, int | None]]) -> dict[str, Clue]:
    """Return, for each question, the option that models chose most."""
    votes: dict[str, Counter[int]] = {}
    for problem, option in chosen:
        votes.setdefault(problem.id, Counter()).update([] if option is None else [option])
    return {id: Clue(own.most_common(1)[0][0], CHOSEN) for id, own in votes.items() if own}


def find_shifts(problems: Sequence[Problem], clues: Sequence[Clue | None]) -> Iterator[Shift]:
    files: dict[tuple[str, str], list[int]] = {}
    for at, problem in enumerate(problems):
        files.setdefault((problem.file, problem.system), []).append(at)
    for own in files.values():
        if any(clues[at] for at in own):
            yield from _shifts_in([problems[at] for at in own], [clues[at] for at in own])


def shift_warnings(
    problems: Sequence[Problem], scored: Sequence[Problem], clue: Callable[[Problem], Clue | None] = clue_in
) -> list[str]:
    """Warn of the shifts that touch a scored question. With --limit, only the rows near those are read."""
    ids = {problem.id for problem in scored}
    near = problems[: max(at for at, problem in enumerate(problems) if problem.id in ids) + _ROWS_BEYOND]
    shifts = {
        tuple(problem.id for problem in shift.problems): shift
        for shift in find_shifts(near, list(map(clue, near)))
        if any(problem.id in ids for problem in shift.problems)
    }
    advice = "Scores there say nothing of a model. 'clinjudge qa audit --clean FILE' writes a realigned copy."
    return [f"{shift.sentence} {advice}" for shift in shifts.values()]


def _is_explained_by_the_others(problem: Problem) -> bool:
    """Tell whether the key is explained by way of the other options, as "all of the above" or the odd one out is."""
    return bool(
        ASKS_FOR_THE_ODD_ONE.search(problem.question[-150:]) or _OF_OTHER_OPTIONS.search(problem.options[problem.key])
    )


def _resembled(problem: Problem, explained: set[str]) -> Clue | None:
    """Find the option whose own words, which neither the question nor the others have, the explanation uses most."""
    stems, asked = list(map(content_stems, problem.options)), content_stems(problem.question)
    counts = Counter(stem for own in stems for stem in own)
    telling = [{stem for stem in own if counts[stem] == 1} - asked for own in stems]
    shares = [(len(own & explained) / (len(own) or 1), at) for at, own in enumerate(telling)]
    (best, at), (second, _) = sorted(shares, reverse=True)[:2]
    return Clue(at, RESEMBLED) if best >= _LEAST_SHARED and best - second >= _LEAST_LEAD else None


def _shifts_in(problems: Sequence[Problem], clues: Sequence[Clue | None]) -> Iterator[Shift]:
    keys, log_odds = [problem.key for problem in problems], _log_odds(problems, clues)
    if not (runs := shifted_runs(log_odds)):
        return
    chances, taken = offset_chances(log_odds), {at for rows, _ in runs for at in rows}
    for rows, offset in runs:
        told = {at: clue for at in rows if (clue := clues[at])}
        subjects = {problem.subject for problem in problems[min(told) : max(told) + 1]}
        reached = []
        for at, step in ((min(told) - 1, -1), (max(told) + 1, 1)):
            # Past its outermost clues, a shift may go on as far as its subjects do.
            while 0 <= at < len(keys) and problems[at].subject in subjects and (at in rows or at not in taken):
                if chances[at][0] >= _SURE:
                    break
                taken.add(at)
                at += step
            reached.append(at - step)
        concerned = range(reached[0], reached[1] + 1)
        own_keys = [key if problem.subject in subjects else None for key, problem in zip(keys, problems, strict=True)]
        yield Shift(
            [problems[at] for at in concerned],
            offset,
            [_realigned(problems[at], clues[at], _key_chances(own_keys, at, chances[at])) for at in concerned],
            len(told),
            sum(clue.option == keys[at] for at, clue in told.items()),
            sum(0 <= at + offset < len(keys) and clue.option == keys[at + offset] for at, clue in told.items()),
            sorted({_SOURCES.get(clue.kind, "the explanations") for clue in told.values()}),
        )


def _key_chances(keys: Sequence[int | None], at: int, offsets: Mapping[int, float]) -> dict[int | None, float]:
    """Return the chance of each key. None stands for one that lies outside the file or the subjects."""
    chances: dict[int | None, float] = {}
    for offset, chance in offsets.items():
        key = keys[at + offset] if 0 <= at + offset < len(keys) else None
        chances[key] = chances.get(key, 0) + chance
    return chances


def _realigned(problem: Problem, clue: Clue | None, chances: Mapping[int | None, float]) -> int | None:
    key = max(chances, key=chances.__getitem__)
    if key is not None and chances[key] >= _SURE and key < len(problem.options):
        return key
    return clue.option if clue and clue.kind in (SECOND_KEY, STATED) else None


def _log_odds(problems: Sequence[Problem], clues: Sequence[Clue | None]) -> LogOdds:
    keys = [problem.key for problem in problems]
    counts, log_odds = Counter(keys), []
    for at, (problem, clue) in enumerate(zip(problems, clues, strict=True)):
        own = dict.fromkeys(OFFSETS, 0.0)
        if clue:
            chance = (counts[clue.option] + 1) / (len(keys) + len(problem.options))
            fits = _RELIABILITY[clue.kind] + (1 - _RELIABILITY[clue.kind]) * chance * (clue.kind == CHOSEN)
            for offset in (offset for offset in OFFSETS if 0 <= at + offset < len(keys)):
                same = keys[at + offset] == clue.option
                own[offset] = math.log(max(fits, chance) / chance if same else (1 - max(fits, chance)) / (1 - chance))
        log_odds.append(own)
    return log_odds
