"""Tells English, which the embedded judge's models and rules are made for, from other text."""

import re

_ENGLISH = frozenset("the and is of to you with has for was have it that not i she he on are your".split())
_OTHER = frozenset(
    "el la los las que y una por con del tiene le les des et est une pas vous je du der das und ist nicht ich sie "
    "eine keine il di che non sono uma não com het een niet och att inte nie się jest ve bir".split()
)


def is_latin_script(text: str) -> bool:
    """Without the words that the rules put around a fragment, as in "The patient has ..."."""
    words = re.findall(r"[^\W\d_]+", text.lower())
    letters = "".join(word for word in words if word not in _ENGLISH and word != "patient")
    return sum(letter < "\u0250" for letter in letters) * 2 >= len(letters)


def seems_english(text: str) -> bool:
    """Shorthand has few function words of any language, so it passes."""
    words = re.findall(r"[^\W\d_]+", text.lower())
    foreign = [word for word in words if word in _OTHER]
    outnumbered = len(set(foreign)) >= 3 and len(foreign) > sum(word in _ENGLISH for word in words)
    return is_latin_script(text) and not outnumbered
