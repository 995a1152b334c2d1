"""Puts plus and minus signs into words: "+ fever, - chills" says "fever; no chills"."""

import re

_IN_BRACKETS = r"[(\[](?:[-+−–]|\+{2,3})[)\]]"
_SYMBOL = rf"(?:{_IN_BRACKETS}|[⊕⊖➕➖]\ufe0f?|(?<![\w°])(?<!\d )[°Øø](?![CF]\b))"
_OPENS_AN_ITEM = r"(?:^|(?<=[:,;./]\s)|(?<=[:,;])|(?<=:\*\*\s))"
_FINDING = r"(?=(?!ve\b)[^\W\d_])"
_WORD_BEFORE = r"(?:(?<=[^\W\d_]{3})|(?<=\b[A-Z]{2})(?<!AB))"  # and not a blood group
_BEFORE = re.compile(rf"(?:{_OPENS_AN_ITEM}[-+−–] |(?<![^\s,;:])(?:[-+−–]|{_SYMBOL} ?)){_FINDING}")
_BETWEEN = re.compile(rf"(?<=\s)[-+−–] {_FINDING}")
_AFTER = re.compile(
    rf"{_WORD_BEFORE}(?::? ?(?:{_IN_BRACKETS}|[+-]ve\b|[-+−](?=[,;.]|$))|[-+−](?= (?!and |or |to )))(?! for)[,;]?"
)
# Elsewhere a plus means "and", and a minus is a dash.
_SURE = re.compile(rf"{_SYMBOL}|(?:{_OPENS_AN_ITEM}\+ ?|(?<=\s)\+|(?<=, )[-−–] ?){_FINDING}|\w ?[+-]ve\b")
_MINUS = re.compile("[-−–°Øø⊖➖]")
_FEWEST_WITHOUT_COMMAS = 3


def has_signs(text: str) -> bool:
    if _SURE.search(text):
        return True
    after = [sign[0] for sign in _AFTER.finditer(text)] if re.search(r"[-+−](?:[\s,;.]|$)", text) else []
    return len(after) > 1 or any(":" in sign for sign in after)


def signs_in_words(sentence: str) -> str | None:
    """For a sentence among findings with signs. None if it has none itself."""
    signs = {sign.start(): sign for sign in _BEFORE.finditer(sentence)}
    between = {sign.start(): sign for sign in _BETWEEN.finditer(sentence)}
    if signs and min(signs) <= min(between, default=0) and len(signs | between) >= _FEWEST_WITHOUT_COMMAS:
        signs = between | signs
    if re.search(rf"\w ?{_IN_BRACKETS}\W*+$", sentence):
        signs = {}  # in "fever (-) cough (+)" they follow their findings
    pieces, at = [], 0
    for start, sign in sorted(signs.items()):
        before = sentence[at:start]
        # A semicolon keeps a denial from reaching further than its own finding.
        is_after_another = re.search(r"[\w,)/]\s*+$", before) and not re.search(r"\b(?:but|and|with) $", before)
        pieces += [f"{before.rstrip(',/ ')}; " if is_after_another else before, "no " * bool(_MINUS.search(sign[0]))]
        at = sign.end()
    said = _AFTER.sub(
        lambda sign: " negative;" if _MINUS.search(sign[0]) else " positive;", "".join(pieces) + sentence[at:]
    )
    return " ".join(re.sub(r";(?=[.);]|$)", "", said).split()) if said != sentence else None
