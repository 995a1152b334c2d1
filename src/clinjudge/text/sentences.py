"""Finds sentences in clinical text.

General splitters expect capitals and tidy punctuation. Speech recognisers write "any fever ? no ." and
clinicians write "10 mg p.o. b.i.d. for 3/7", so the rules are our own.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from clinjudge.text.numerals import SPOKEN_POINT

Span = tuple[int, int]

_NEVER_FINAL = frozenset("dr mr mrs ms mx prof vs e.g i.e approx st incl cf".split())
# These end a sentence only before a capital.
_ABBREVIATIONS = frozenset(
    "pt pts hx dx rx tx sx etc tab tabs cap caps mg ml mcg min hr hrs wk wks yr yrs mo lb lbs oz ft abd resp temp "
    "neg pos prn bid tid qid po jan feb aug sept oct nov dec".split()
)
_STOP = re.compile(r"(?<![.?!…])[.?!…]++[\"'”’)\]*_]*+(?=\s)|[。？！]++[”’）]*+")
_LINE = re.compile(r"[^\n\r\u2028\u2029\x0b\x0c\x85]+")
_WORD_BEFORE = re.compile(r"[\w.]{1,12}$")
_NEXT_CHARACTER = re.compile(r"\s*+(\S)")
_LIST_NUMBER = re.compile(r"\W{0,6}\d{1,3}[.．]")
_WORD = re.compile(r"\S{1,60}")
_CLAUSE_OPENERS = frozenset("so okay ok but and alright now um uh well because then".split())


def trim(text: str, start: int, end: int) -> Span:
    piece = text[start:end]
    left = len(piece) - len(piece.lstrip())
    return start + left, start + max(left, len(piece.rstrip()))


def line_spans(text: str, start: int = 0, end: int | None = None) -> Iterator[Span]:
    for line in _LINE.finditer(text, start, len(text) if end is None else end):
        if line.group().strip():
            yield line.span()


def sentence_spans(text: str, start: int, end: int) -> list[Span]:
    stops = [stop.end() for stop in _STOP.finditer(text, start, end) if _ends_sentence(text, stop, start, end)]
    spans = (trim(text, left, right) for left, right in pairwise([start, *stops, end]))
    return [(left, right) for left, right in spans if left < right]


def all_sentences(text: str) -> list[Span]:
    """Return every sentence, even the headings and greetings that the note parser passes over."""
    spans = []
    for line in line_spans(text):
        own = sentence_spans(text, *line)
        if len(own) > 1 and _LIST_NUMBER.fullmatch(text, *own[0]):
            own[:2] = [(own[0][0], own[1][1])]
        spans += own
    return spans


def _ends_sentence(text: str, stop: re.Match[str], start: int, end: int) -> bool:
    following = _NEXT_CHARACTER.match(text, stop.end(), end)
    if following is None:
        return True
    before_capital = following.group(1).isupper() or following.group(1) in "-•*#"
    if stop.group().startswith(("..", "…")):
        return before_capital
    if stop.group() != "." or text[stop.start() - 1 : stop.start()] == " ":
        return not SPOKEN_POINT.match(text, stop.start(), end)
    before = _WORD_BEFORE.search(text[max(start, stop.start() - 12) : stop.start()])
    if before is None:
        return True
    word = before.group().lower()
    if word in _NEVER_FINAL and before.group() not in ("MS", "MR"):  # multiple sclerosis, mitral regurgitation
        return False
    if word in _ABBREVIATIONS or re.fullmatch(r"([a-z]\.)*[a-z]", word):
        return before_capital
    return True


def bounded_spans(text: str, span: Span, max_words: int) -> list[Span]:
    """Break a run-on sentence into pieces of at most `max_words`, where a new clause seems to begin."""
    if span[1] - span[0] <= 2 * max_words:
        return [span]
    words = list(_WORD.finditer(text, *span))
    pieces, first = [], 0
    while len(words) - first > max_words:
        candidates = range(first + max_words // 2, min(first + max_words, len(words) - 4) + 1)
        cut = max(candidates, key=lambda at: (_break_quality(words[at - 1].group(), words[at].group()), at))
        pieces.append((words[first].start(), words[cut - 1].end()))
        first = cut
    return [*pieces, (words[first].start(), span[1])] if words else []


def _break_quality(before: str, after: str) -> int:
    opens_clause = after.lower() in _CLAUSE_OPENERS and before.lower() not in _CLAUSE_OPENERS
    return 2 * opens_clause + before.endswith((",", ";", "，", "；")) - after[0].isdigit() - before[-1].isdigit()
