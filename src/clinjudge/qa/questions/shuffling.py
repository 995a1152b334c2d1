"""Put a question's options in another order, and keep those right that point at others."""

import random
import re
from dataclasses import replace

from clinjudge.qa.questions.problems import Problem

_BY_PLACE = re.compile(
    r"(?i)\b(?:all|none|both|neither|any|either) (?:of )?(?:the )?(?:\w+ )?(?:these|them|below|options|previous)\b|"
    r"^(?:all|none|both|neither)(?: of\b|\W*$)|\babove\W*$|"
    r"\b[oe]f? the above\b|\ball (?:are|of the following)\b|以上|上述"
)
_JOINING_WORDS = re.compile(
    r"(?i)\b(?:both|only|and|or|neither|nor|either|options?|answers?|but|not|above|are|"
    r"is|correct|true)\b|[\W和与及或]"
)


def shuffled(problem: Problem, seed: object, *, must_differ: bool = True) -> tuple[Problem, list[int]]:
    """Also return each new place's old index. With `must_differ`, the order changes if any option can move."""
    runs = _free_runs(problem)
    generator, order = random.Random(f"{seed} {problem.id}"), list(range(len(problem.options)))
    while any(len(run) > 1 for run in runs) and order == sorted(order):
        for run in runs:
            for place, old in zip(run, generator.sample(run, len(run)), strict=True):
                order[place] = old
        if not must_differ:
            break
    return replace(problem, options=tuple(problem.options[old] for old in order), key=order.index(problem.key)), order


def _free_runs(problem: Problem) -> list[list[int]]:
    """Group the places whose options can swap. No group crosses "all of the above", and "A and B" pins A and B."""
    pinned, runs = set[int](), [list[int]()]
    for at, option in enumerate(problem.options):
        named = _JOINING_WORDS.sub(" ", option).upper().split()
        if named and set(named) <= set(problem.letters) and len(option.strip()) > 2:
            pinned |= {at, *map(problem.letters.index, named)}
    for at, option in enumerate(problem.options):
        if _BY_PLACE.search(option):
            runs.append([])
        elif at not in pinned:
            runs[-1].append(at)
    return runs
