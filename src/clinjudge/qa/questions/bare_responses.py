"""Read stored responses that are a bare number or letter, which only their whole column makes clear."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from clinjudge.core.errors import ClinjudgeError
from clinjudge.qa.extraction.choice import WORDS, Choice
from clinjudge.qa.extraction.languages import STATES
from clinjudge.qa.questions.keys import (
    LETTER,
    MEANINGS,
    NUMBER_BASES,
    TEXT,
    by_letter,
    by_number,
    by_words,
    readings_shown,
)
from clinjudge.qa.questions.problems import Problem
from clinjudge.text.thinking import without_thinking

NUMBER = "number"
_BARE_NUMBER = re.compile(
    rf"(?:(?:the |la |die )?(?:final |correct )?(?:answer(?: is)?|答案[是为]?|{STATES}))?"
    r"[\s:*(\[]*+(?:(?:option|choice) )?(-?\d{1,9}(?:\.0+)?)(?:번|番)?(?:입니다|です)?[\s.。*)\]]*",
    re.I,
)


def with_response_bases(problems: Sequence[Problem], key_base: str | None) -> list[Problem]:
    """Each system's responses are read in one way throughout."""
    systems: dict[str, list[Problem]] = {}
    for problem in problems:
        if problem.options and problem.response:
            systems.setdefault(problem.system, []).append(problem)
    bases = {system: _base_of(own, key_base) for system, own in systems.items()}
    return [replace(problem, response_base=bases.get(problem.system, "")) for problem in problems]


def bare_choice(problem: Problem, response: str) -> Choice | None:
    """Return the option that a bare response names, or None if it is to be read as a free reply."""
    base, options = problem.response_base, problem.options
    if base in NUMBER_BASES and (number := _number_in(response)):
        option = by_number(number, options, base)
        return Choice(option, None if option is None else WORDS if base == TEXT else NUMBER)
    if base == TEXT and by_letter(response, options) is not None and (spelt := by_words(response, options)) is not None:
        return Choice(spelt, WORDS)
    return None


def _number_in(response: str | None) -> str | None:
    """Return the number that stands alone on the first line. An explanation may follow."""
    text = unicodedata.normalize("NFKC", without_thinking(response or "")).strip()
    found = _BARE_NUMBER.fullmatch(text.partition("\n")[0])
    return found[1] if found else None


def _base_of(problems: Sequence[Problem], given: str | None) -> str:
    of_keys = given or problems[0].key_base
    numbers = [(problem, number) for problem in problems if (number := _number_in(problem.response))]
    if 2 * len(numbers) > len(problems):
        return _base_of_numbers(numbers, of_keys)
    # A few numbers among other replies count as the keys do, unless they spell an option.
    if numbers and of_keys in ("0", "1") and all(by_number(n, p.options, TEXT) is None for p, n in numbers):
        return of_keys
    shown = readings_shown((problem.response or "", problem.options) for problem in problems) or {of_keys}
    return TEXT if shown == {TEXT} else LETTER


def _base_of_numbers(numbers: Sequence[tuple[Problem, str]], of_keys: str) -> str:
    misses = {base: [p for p, n in numbers if by_number(n, p.options, base) is None] for base in NUMBER_BASES}
    fewest = min(map(len, misses.values()))
    best = [base for base in NUMBER_BASES if len(misses[base]) == fewest]
    if of_keys in best:
        return of_keys
    if TEXT in best:
        return TEXT
    if of_keys in ("0", "1"):
        raise ClinjudgeError(
            f"{misses[of_keys][0].place}: the keys {MEANINGS[of_keys]}, and the responses seem to {MEANINGS[best[0]]}. "
            "Number both alike, or give the responses as letters."
        )
    if len(best) > 1:
        raise ClinjudgeError(
            f"{numbers[0][0].place}: the responses are numbers, which could count from 0 or from 1. "
            "Say which with --key-base 0 or --key-base 1."
        )
    return best[0]
