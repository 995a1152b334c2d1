"""Read the confidence that a reply states for each option."""

import re
from itertools import islice, pairwise

_HEADING = re.compile(r"(?i)\bconfidences?(?: scores?| levels?)?\b[^\n:：]{0,20}[:：\n]")
_ENDS_THE_LIST = re.compile(r"(?im)^\W{0,4}(?:final )?answer\b|\banswer\W{0,2}[:：]|\bthe answer is\b|答案")
_LONGEST_LIST = 2000
_NUMBER = r"(0,\d{1,9}|\d{1,3}(?:\.\d{1,9})?|\.\d{1,9})(?!\d)"
_LETTER = r"(?:[Oo]ption )?[*_(\"']{0,3}\b([A-J])\b[*_\"']{0,3}"
_ENTRY = re.compile(
    rf"(?:^|[,;，；{{|])[ \t*•|>-]{{0,8}}{_LETTER}(?= ?[.):：=|(–—-]| [\d.]++%?(?![\w-]))|{_LETTER}(?= ?=)", re.M
)
_AT_ONCE = re.compile(rf"\)?[*_ ]{{0,3}}[=:：][ *_(≈~<>]{{0,4}}{_NUMBER}(?! ?[a-zA-Zµ/])")
_PERCENTAGE, _ANY_NUMBER = re.compile(rf"{_NUMBER} ?\\?%"), re.compile(_NUMBER)
_NUMBER_FIRST = re.compile(rf"{_NUMBER} ?% (?:for )?\(?([A-J])\b")
_SLACK = 0.1


def split_confidences(reply: str, letters: str) -> tuple[str, list[float] | None]:
    """Return the reply without its last list of confidences, and that list as shares of 1."""
    for heading in islice(reversed(list(_HEADING.finditer(reply))), 3):
        listed = _ENDS_THE_LIST.split(reply[heading.end() : heading.end() + _LONGEST_LIST])[0]
        given, end = _read(listed)
        total = sum(given.values())
        # Options may be left out only if the rest make a whole.
        is_whole = len(given) == len(letters) or any(abs(total / whole - 1) <= _SLACK for whole in (1, 100))
        if len(given) > 1 and given.keys() <= set(letters) and total and is_whole:
            rest = reply[: heading.start()].rstrip("*_# ") + "\n" + reply[heading.end() + end :]
            return rest, [given.get(letter, 0) / total for letter in letters]
    return reply, None


def _read(listed: str) -> tuple[dict[str, float], int]:
    """Return each letter's number, and where the list ends. An option's words can hold letters and numbers too."""
    given: dict[str, float] = {}
    end = 0
    for entry, following in pairwise([*_ENTRY.finditer(listed), None]):
        assert entry is not None
        said = listed[entry.end() : following.start() if following else None].split("\n")[0]
        numbers = [*_PERCENTAGE.finditer(said)] or [*_ANY_NUMBER.finditer(said)]
        found = _AT_ONCE.match(said) or next(reversed(numbers), None)
        if found and (letter := entry[1] or entry[2]) not in given:
            given[letter], end = float(found[1].replace(",", ".")), entry.end() + len(said)
    if len(given) < 2 and (pairs := list(_NUMBER_FIRST.finditer(listed))):
        return {pair[2]: float(pair[1].replace(",", ".")) for pair in pairs}, pairs[-1].end()
    return given, end
