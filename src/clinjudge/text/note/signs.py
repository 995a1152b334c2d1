"""Puts plus and minus signs into words: "+ fever, - chills" says "fever; no chills"."""

import re

_ANY_SIGN = re.compile("[-+−–⊕⊖➕➖°Øø]")
_MINUS = re.compile("[-−–°Øø⊖➖]")
_IN_BRACKETS = r"[(\[](?:[-+−–]|\+{2,3})[)\]]"
_OPENS_AN_ITEM = r"(?:^|(?<=[:,;./]\s)|(?<=[:,;])|(?<=:\*\*\s))"
_FINDING = r"(?=(?!ve\b)[^\W\d_])"
_WORD_BEFORE = r"(?:(?<=[^\W\d_]{3})|(?<=\b[A-Z]{2})(?<!AB))"  # and not a blood group
_SYMBOL_BEFORE = rf"(?<![^\s,;:])(?:{_IN_BRACKETS}|[⊕⊖➕➖]\ufe0f?|(?<!\d )[°Øø](?![CF]\b)) ?{_FINDING}"
_SYMBOL_AFTER = rf"{_WORD_BEFORE}:? ?(?:{_IN_BRACKETS}|[+-]ve\b(?! for))[,;]?"
_BARE_BEFORE = rf"(?:{_OPENS_AN_ITEM}[-+−–] |(?<![^\s,;:])[-+−–]){_FINDING}"
_BARE_BETWEEN = re.compile(rf"(?<=\s)[-+−–] {_FINDING}")
_BARE_AFTER = rf"{_WORD_BEFORE}:? ?[-+−](?=[,;.]|$)[,;]?"
_GLUED_AFTER = rf"{_WORD_BEFORE}[-+−](?= )"
_SHOWS_SIGNS = re.compile(
    rf"(?:{_OPENS_AN_ITEM}\+ ?|(?<=\s)\+|(?<=, )[-−–] ?){_FINDING}|"
    rf"{_WORD_BEFORE}(?: ?\+(?:[,;.]|$)|: ?[-+](?:[,;]|$)| -, )"
)
_FEWEST_WITHOUT_COMMAS = 3


def has_bare_signs(text: str) -> bool:
    """Tell whether a text marks findings with plus and minus. Elsewhere a plus means "and", and a minus is a dash."""
    return ("+" in text or re.search(r"[,:] ?[-−–]|-,", text) is not None) and _SHOWS_SIGNS.search(text) is not None


def signs_in_words(sentence: str, *, bare: bool) -> str | None:
    """Return a sentence with its signs in words, or None if it has none. With `bare`, they need no brackets."""
    if not _ANY_SIGN.search(sentence):
        return None
    before = {sign.start(): sign for sign in re.finditer(_SYMBOL_BEFORE + f"|{_BARE_BEFORE}" * bare, sentence)}
    between = {sign.start(): sign for sign in _BARE_BETWEEN.finditer(sentence)} if bare and before else {}
    if between and min(before) <= min(between) and len(before | between) >= _FEWEST_WITHOUT_COMMAS:
        before = between | before
    if re.search(rf"\w ?{_IN_BRACKETS}\W*+$", sentence):
        before = {}  # in "fever (-) cough (+)" they follow their findings
    pieces, at = [], 0
    for start, sign in sorted(before.items()):
        words = sentence[at:start]
        # A semicolon keeps a denial from reaching further than its own finding.
        is_after_another = re.search(r"[\w,)/]\s*+$", words) and not re.search(r"\b(?:but|and|with) $", words)
        pieces += [f"{words.rstrip(',/ ')}; " if is_after_another else words, "no " * bool(_MINUS.search(sign[0]))]
        at = sign.end()
    # Many write "work- ongoing" for a dash, so that is a sign only in a list that ends with one.
    is_a_list = bare and re.search(r"\w[-+]\.?$", sentence) is not None
    after = _SYMBOL_AFTER + f"|{_BARE_AFTER}" * bare + f"|{_GLUED_AFTER}" * is_a_list
    said = re.sub(after, _as_result, "".join(pieces) + sentence[at:])
    return " ".join(re.sub(r";(?=[.);]|$)", "", said).split()) if said != sentence else None


def _as_result(sign: re.Match[str]) -> str:
    return f"{':' * sign[0].startswith(':')} {'negative' if _MINUS.search(sign[0]) else 'positive'};"
