"""Tell English, which the embedded judge's models are made for, from other text."""

import re
from functools import lru_cache

import py3langid

_SAMPLE_CHARACTERS = 2000
# Shorthand and drug names look a little like many languages, so another one must lead by this much in log odds.
_LEAST_LEAD, _LEAST_LEAD_FOR_A_CHARACTER = 25, 0.7


def is_latin_script(text: str) -> bool:
    letters = re.findall(r"[^\W\d_]", text)
    return sum(letter < "\u0250" for letter in letters) * 2 >= len(letters)


@lru_cache(maxsize=256)
def seems_english(text: str) -> bool:
    sample = text[:_SAMPLE_CHARACTERS]
    odds = dict(py3langid.rank(sample.lower()))
    lead = max(own for language, own in odds.items() if language != "la") - odds["en"]  # many diagnoses are Latin
    return is_latin_script(sample) and lead < max(_LEAST_LEAD, _LEAST_LEAD_FOR_A_CHARACTER * len(sample))
