"""Writes spoken numbers and clinicians' fractions as digits."""

import re
from itertools import groupby

_SMALL = {
    word: value
    for value, word in enumerate(
        "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
        "seventeen eighteen nineteen".split()
    )
}
_TENS = {word: 10 * n for n, word in enumerate("twenty thirty forty fifty sixty seventy eighty ninety".split(), 2)}
_WORD = "|".join(sorted([*_SMALL, *_TENS], key=len, reverse=True))
_SPOKEN = re.compile(
    rf"\b(?:{_WORD}|(?:an? )?(?:hundred|thousand))\b"
    rf"(?:[ -](?:{_WORD}|hundred|thousand|(?<=[dD] )and(?= (?:{_WORD})\b)|(?:point|oh)(?= (?:{_WORD}|oh)\b))\b){{0,9}}",
    re.I,
)
_AFTER_A_NUMBER = "|".join(rf"(?<=\b{word} )" for word in (*_SMALL, *_TENS))
_DIGIT = "|".join(word for word, value in _SMALL.items() if value < 10)
_OPENS_A_SENTENCE = r"one (?:in|at|of|thing|more|other)|\w+ (?:day|week|month|year)s? ago"
SPOKEN_POINT = re.compile(rf"(?=\. (?!(?:{_OPENS_A_SENTENCE})\b)(?:{_DIGIT})\b)(?:{_AFTER_A_NUMBER})\.")
"""Some speech recognisers write the word "point" as a full stop: "twelve . five milligrams"."""
# "the last one", "one of them", "no one"
_PRONOUN_BEFORE = re.compile(r"\b(?:the|that|this|no|which|any|last|other|good|new|every|first|next|a|some) $", re.I)
_DURATION = re.compile(r"(?<![\d/])(\d{1,2})/(7|52|12)(?![\d/])")
_DURATION_UNITS = {"7": "days", "52": "weeks", "12": "months"}
_NO_DURATION = re.compile(
    r"(?:\b(?:scor(?:e[sd]?|ing)(?: of| is| was)?:?|on) \d+|\b(?:vision|acuity|va)\b[^.;]{0,25}(?<!for )\b6)$", re.I
)
DOSE_UNITS = r"(?:mg|mcg|[µμ]g|g|ml|units?|meq|(?:milli|micro)?grams?)"
_BARE_POINT = re.compile(
    rf"(?:\b(this|that|some|one|which|the|any) )?\b(?:nought )?point(?=(?: (?:{_WORD}|oh)){{1,4}} {DOSE_UNITS}\b)", re.I
)


def with_digits(text: str) -> str:
    text = _SPOKEN.sub(_spoken_number, _BARE_POINT.sub(_with_zero, SPOKEN_POINT.sub("point", text)))
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text)
    text = re.sub(r"(?<![\w.])\.(?=\d)", "0.", text)
    text = re.sub(r"\b(\d+)((?: [a-z]+)?) and a half\b", r"\1.5\2", text)
    text = re.sub(r"\ban? (hour|day|week|month|year) and a half\b", r"1.5 \1s", text)
    text = re.sub(r"\b(\d+) point (\d+)\b", r"\1.\2", text)
    text = _DURATION.sub(_duration, text)
    text = re.sub(r"\b(\d{1,2}) ?([dw])\b(?![&+/])", lambda m: f"{m[1]} {'days' if m[2] == 'd' else 'weeks'}", text)
    text = re.sub(r"\b(\d) ?x(?: a | per | ?/ ?| )(day|week)\b", r"\1 times a \2", text)
    text = re.sub(r"(?<=\d) (?:over|out of) (?=\d)", "/", text)
    return re.sub(r"(?<=\d) ?(?:percent|per cent)\b", "%", text)


def _with_zero(match: re.Match[str]) -> str:
    """Add the zero to "point five mg", but not to "at this point five mg" or "two point five mg"."""
    before = match.string[max(0, match.start() - 12) : match.start()]
    return match[0] if match[1] or re.search(rf"(?i)(?:\d|\b(?:{_WORD}|hundred)) $", before) else "zero point"


def _duration(match: re.Match[str]) -> str:
    """Write "3/7" as three days, unless it is a score, a date or a Snellen fraction."""
    is_other = _NO_DURATION.search(match.string[max(0, match.start() - 40) : match.end(1)])
    is_past = re.match(r" (?:ago|hx|history)\b", match.string[match.end() : match.end() + 9])
    return match[0] if is_other and not is_past else f"{match[1]} {_DURATION_UNITS[match[2]]}"


def _spoken_number(match: re.Match[str]) -> str:
    words = [word for word in re.split(r"[ -]", match.group().lower()) if word not in ("a", "an")]
    before, after = match.string[max(0, match.start() - 8) : match.start()], match.string[match.end() :][:8]
    counts_time = re.match(r" (?:day|week|month|year)", after)
    if words == ["one"] and not counts_time and (_PRONOUN_BEFORE.search(before) or after.startswith(" of ")):
        return match.group()
    if "point" in words:
        at = words.index("point")
        return f"{_whole(words[:at])}.{_decimals(words[at + 1 :])}"
    return _whole(words)


def _decimals(words: list[str]) -> str:
    """Read decimals that are said digit by digit, as in "oh two five", or as a number, as in "twenty five"."""
    runs = groupby(words, key=lambda word: word in ("oh", "zero"))
    return "".join("0" * len(list(run)) if zeros else _whole(list(run)).replace(" ", "") for zeros, run in runs)


def _whole(words: list[str]) -> str:
    """Read "two hundred and ten" as 210 and "one forty" as 140. "two three" stays two numbers."""
    groups: list[int] = []
    previous = ""
    for word in words:
        value = _SMALL.get(word, _TENS.get(word, 0))
        last = groups[-1] if groups else 0
        if word in ("and", "point") and previous not in ("hundred", "thousand"):
            previous = word
            continue
        if word == "and":
            continue
        if word == "hundred":
            groups[-1:] = [last - last % 1000 + (last % 1000 or 1) * 100]
        elif word == "thousand":
            groups[-1:] = [(last or 1) * 1000]
        elif previous in ("hundred", "thousand", "oh") or (previous in _TENS and 0 < value < 10):
            groups[-1] += value
        elif previous in _SMALL and 0 < last < 10 and (value >= 10 or word == "oh") and value != last + 1:
            groups[-1] = last * 100 + value
        else:
            groups.append(value)
        previous = word
    return " ".join(map(str, groups))


HIGH_RISK = re.compile(rf"allerg|\d\s?{DOSE_UNITS}\b|\b(?:left|right)\b", re.I)
"""This finds an allergy, a dose or a side, where a mistake does the most harm."""
