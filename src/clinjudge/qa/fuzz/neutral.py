"""Make text that says nothing about the patient, of any length, and varied enough for a flip's many controls."""

import random

_THINGS = "visit encounter consultation appointment paperwork booking entry form registration".split()
_DONE = "recorded logged filed registered documented archived indexed noted entered saved copied listed".split()
_TAILS = (
    "today|routinely|electronically|accordingly|as usual|on paper|in writing|by staff|at the desk|on a card|"
    "in the system|by the clerk|in the usual way|under its own number|on the office computer|with the other records|"
    "along with all the others|according to the office routine"
).split("|")
_LONGEST_SENTENCE = 18


def neutral_text(words: int, seed: object) -> str:
    generator = random.Random(str(seed))
    count = -(-words // _LONGEST_SENTENCE)
    return " ".join(_sentence((words + n) // count, generator) for n in range(count))


def _sentence(words: int, generator: random.Random) -> str:
    opening, thing, verb, done = map(generator.choice, (("the", "this"), _THINGS, ("is", "was"), _DONE))
    parts = {1: [done], 2: [thing, done], 3: [thing, verb, done]}.get(words, [opening, thing, verb, done])
    while left := words - sum(map(_length, parts)):
        fitting = [tail for tail in _TAILS if _length(tail) <= left and tail not in parts]
        parts.append(generator.choice([tail for tail in fitting if _length(tail) > 1] or fitting))
    return f"{' '.join(parts).capitalize()}."


def _length(phrase: str) -> int:
    return phrase.count(" ") + 1
