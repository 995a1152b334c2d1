"""Reads the two replies that are lists: a note's facts, and a drafted checklist."""

import re
from typing import cast

from clinjudge.judge.parsing import visible_text
from clinjudge.judge.questions import DraftedItem, Importance

_END = re.compile(r"^[ \t]*+END\.?[ \t]*+$", re.M | re.I)
_NUMBERED = re.compile(
    r"[ \t]*+(?:[-•][ \t]*+)?(?:line |sentence )?\[?(\d{1,6})(?:\]:?|[ \t]?[:|]|[.)](?=\s)|(?=\s))(.*)", re.I
)
_CONTINUED = re.compile(r"[ \t]*+[-•][ \t]++(.*)")
_NO_FACT = re.compile(r"[(\[]?(?:none|no facts?|n/a|-)[)\]]?\.?(?: \(.*\))?", re.I)
_DRAFTED = re.compile(
    r"^[ \t]*+(?:[-•]|\d{1,3}[.)])?[ \t]*+\[?(critical|important|optional)\]?[ \t]?:(.+)$", re.M | re.I
)


def parse_facts(reply: str, sentences: int, *, trust_ending: bool) -> dict[int, list[str]]:
    """The facts of each sentence whose list is known to be whole, by the sentence's index."""
    text, ended = _before_end(reply)
    facts: dict[int, list[str]] = {}
    answered: set[int] = set()
    index = None
    for line in text.split("\n"):
        if numbered := _NUMBERED.fullmatch(line):
            index, fact = int(numbered[1]) - 1, numbered[2].strip().removeprefix("- ")
        elif index is not None and (continued := _CONTINUED.fullmatch(line)):
            fact = continued[1].strip()
        else:
            continue
        if not 0 <= index < sentences:
            # The model numbered its facts rather than the sentences, so no number can be trusted.
            return {}
        if fact:
            answered.add(index)
            facts.setdefault(index, []).extend([] if _NO_FACT.fullmatch(fact) else [fact])
    if not ended and not trust_ending:
        answered.discard(index)
    return {index: facts[index] for index in answered}


def parse_draft(reply: str, *, trust_ending: bool) -> list[DraftedItem] | None:
    """None unless the list is whole."""
    text, ended = _before_end(reply)
    items = [
        DraftedItem(m[2].strip(), cast("Importance", m[1].lower())) for m in _DRAFTED.finditer(text) if m[2].strip()
    ]
    return items if (ended or trust_ending) and (items or _NO_FACT.fullmatch(text.strip())) else None


def _before_end(reply: str) -> tuple[str, bool]:
    text = visible_text(reply)
    end = _END.search(text)
    return (text[: end.start()], True) if end else (text, False)
