"""Whether a sentence affirms or denies each thing that it names."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from clinjudge.judge.embedded.wording import term, tokens

Polarity = Literal["affirmed", "denied", "open"]
"""`open`: only asked about or supposed."""

_DENIALS = frozenset("no not never without denies denied deny denying none neither nor cannot negative nothing".split())
_SUPPOSITIONS = frozenset("if unless whether case watch".split())
_SCOPE_ENDS = frozenset(
    ". ; : ! ? but however although though except just only because so which since until listening otherwise".split()
)
_SUBJECTS = frozenset("i he she it we you they there my his her your".split())
_FRESH_STARTS = _SUBJECTS | set(
    "patient please normal brisk intact clear soft supple regular strong good full palpable".split()
)
_CLOSING_WORDS = frozenset("okay ok here there today".split())
_TAKES_AN_OBJECT = re.compile(
    r"think|believe|feel|see|hear|look|seem|sound|mean|want|need|remember|recall|know|help|bother|wake|use|move|"
    r"keep|stop|find|check|tell|give|put|bend|lift|affect|miss|\w+(?:ed|ing)"
)
_NAMED_DENIAL = re.compile(
    r"\b(?:no|without|denies|negative for|not (?:\w+ ){0,5}any(?:thing like)?) (?:(?:evidence|signs?|history) of )?"
    r"(?:(?!(?:in|on|of|to|with|for|from|at|when|while|during|after|your|the|drug) )[\w,]+ ){0,6}$"
)
_ASKING = frozenset("do did are have".split())
_LONGEST_QUESTION = 18
_NOT_A_DENIAL = frozenset("only just sure know worry worried".split())
_QUESTION = re.compile(
    r"\?|^(?:(?:okay|ok|so|and|all right|alright|now|well|good)\W+){0,4}"
    r"(?:any\b|(?:do|did|are|have|were) you\b|(?:is|was|does|has) (?:it|there|that|your)\b|(?:what|how) about\b)",
    re.I,
)
_LEAD_IN = r"\W*(?:(?:well|oh|so|okay|hmm|mm|actually)\W+){0,2}"
_NO = re.compile(
    rf"{_LEAD_IN}(?:no|nope|nah|never|none|nothing|not (?:really|that|at all)|i (?:do|have|did) not)\b", re.I
)
_YES = re.compile(
    rf"{_LEAD_IN}(?:yes|yeah|yep|yup|mm-hmm|uh-huh|right|correct|that's (?:right|correct)|a (?:little|bit)|"
    r"i (?:do|have|did|am)\b(?! not))",
    re.I,
)


def is_question(plain_text: str) -> bool:
    if _QUESTION.search(plain_text):
        return True
    words = tokens(plain_text)
    return words[-1:] != ["."] and any(len(words) - at <= _LONGEST_QUESTION for at in question_starts(words))


def question_starts(words: Sequence[str]) -> Iterator[int]:
    """Speech recognisers write no question marks, but "do you" asks, and so does "any" outside a denial."""
    for at, (word, polarity) in enumerate(zip(words[:-1], polarities(words), strict=False)):
        if (word in _ASKING and words[at + 1] == "you") or (word == "any" and polarity == "affirmed"):
            yield at


def short_answer(plain_text: str) -> Polarity:
    """What the opening of a reply makes of the question before it."""
    if _NO.match(plain_text):
        return "denied"
    if _YES.match(plain_text):
        return "denied" if re.match(r"\W*\w+\W+no\b", plain_text) else "affirmed"  # "yeah, no"
    return "open"


def polarities(words: Sequence[str]) -> list[Polarity]:
    """For each token of a statement."""
    found: list[Polarity] = []
    state: Polarity = "affirmed"
    clause_start = 0
    for index, word in enumerate(words):
        following = words[index + 1] if index + 1 < len(words) else "."
        if word in _SCOPE_ENDS or (word in (",", "and") and following in _FRESH_STARTS):
            state, clause_start = "affirmed", index + 1
        elif state == "denied" and word in _SUBJECTS and _could_end_a_clause(words[index - 1]):
            state, clause_start = "affirmed", index  # speech without stops: "no bruits your lungs are clear"
        elif word in _SUPPOSITIONS or (word == "long" and following == "as"):
            state = "open"
        elif word == "no" and (following in _SUBJECTS or following == "normal"):
            state = "affirmed"  # a reply without its comma: "no I fell"
        elif word in _DENIALS and state != "open":
            if word in ("negative", "none", "no", "denied") and following in (".", ";") and index > clause_start:
                # "Strep test was negative."
                found[clause_start:] = ["denied"] * (index - clause_start)
            elif following not in _NOT_A_DENIAL and following != "," and (word != "negative" or following == "for"):
                state = "denied"
        found.append(state)
    return found


def denies_by_name(words: Sequence[str], stem: str) -> bool:
    """ "No fracture" and "I do not see any fracture", unlike "I do not mind the pain"."""
    before = (" ".join(words[max(0, at - 8) : at]) for at, word in enumerate(words) if term(word) == stem)
    return any(_NAMED_DENIAL.search(f"{lead} ") for lead in before)


def _could_end_a_clause(word: str) -> bool:
    return word in _CLOSING_WORDS or (term(word) is not None and not _TAKES_AN_OBJECT.fullmatch(word))


def stances(words: Sequence[str], found: Sequence[Polarity]) -> dict[str, set[Polarity]]:
    by_term: dict[str, set[Polarity]] = {}
    for word, polarity in zip(words, found, strict=True):
        if stem := term(word):
            by_term.setdefault(stem, set()).add(polarity)
    return by_term
