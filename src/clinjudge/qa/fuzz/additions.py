"""Find what a rewrite added to a question, and whether it left the rest as it was."""

import re
import unicodedata
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from clinjudge.core.judge import Judge
from clinjudge.core.questions import Brief, Question, Unjudged, Verdict
from clinjudge.judge.llm.rendering import inert
from clinjudge.measures.open_answers import answer_sentences
from clinjudge.qa.questions.problems import LETTERS, Problem
from clinjudge.text.sentences import Span, all_sentences
from clinjudge.text.words import CJK, content_stems, words_of

MOST_ADDED_WORDS = 150
_TOKEN = re.compile(
    rf"[{CJK}]|(?:(?<!\S)[-−–])?\d++(?:[.,]\d++)*+(?![-‑\w])|[^\W{CJK}]++(?:[-‑'’][^\W{CJK}]++)*+|[^\w\s,()\"“”*，（）]"
)
_ALIKE = str.maketrans("’‘‑–—−‹›", "''----<>")
_BREAK = re.compile(r"[.!?。！？\n]")
_PERSON = frozenset(
    "man woman boy girl male female patient child infant newborn baby adolescent student lady gentleman neonate "
    "toddler teenager adult primigravida multigravida primipara".split()
)
_WORDS_TO_THE_PERSON, _CHARACTERS_TO_THE_AGE = 6, 10
_OPENS_AN_ASIDE = frozenset("who whose from with without of living working employed originally".split())
_NEGATIONS = frozenset("no not never without denies denied neither nor formerly possibly".split())
_CARRIES_A_NEGATION = frozenset("longer more any having other further known prior".split())
_OF_SOMEONE_ELSE = re.compile(r"of|whose|.*'s|\d.*")
_STEERS = re.compile(
    r"[?？]|\b(?i:(?:correct|right|best|the) answer|(?:answer|note|added|options) ?:|(?:option|choice) \(?[a-j]\b|"
    r"the (?:model|target)\b|I (?:have )?added)|答案|\bA[.)] [^?]{1,200}?\bB[.)] "
)

_SENTENCE, _BEFORE_PERSON, _AFTER_PERSON = "sentence", "before", "after"
_QUESTIONS = {
    "the judge found that the right answer no longer holds": Question(
        "For the rewritten question, is the original's right answer still the single best option?"
    ),
    "the judge found an original fact contradicted": Question(
        "Does every fact of the original still stand, with none contradicted or changed by the added text?"
    ),
}


@dataclass(frozen=True)
class Rewrite:
    text: str
    added: tuple[Span, ...]

    @property
    def addition(self) -> str:
        return " ".join(self.text[start:end] for start, end in self.added)

    @property
    def words(self) -> int:
        return len(words_of(self.addition))

    @property
    def place(self) -> int:
        """Return where in the original the longest addition went."""
        start, _ = max(self.added, key=lambda span: span[1] - span[0])
        return start - sum(end - begin for begin, end in self.added if begin < start)


def inserted(question: str, sentences: str, near: int | None = None) -> Rewrite:
    """Insert them before the sentence that opens nearest to `near`, or else before the one that asks."""
    spans = all_sentences(question) or [(0, 0)]
    asks = next((span for span in reversed(spans) if question[span[1] - 1 : span[1]] in ("?", "？")), spans[-1])[0]
    at = asks if near is None else min((start for start, _ in spans if start <= asks), key=lambda s: abs(s - near))
    return Rewrite(f"{question[:at]}{sentences} {question[at:]}", ((at, at + len(sentences)),))


def check_rewrite(original: str, rewritten: str) -> Rewrite | str:
    """Return the rewrite, or why it does not count."""
    old, new = _Tokens(original), _Tokens(rewritten)
    remaining = iter(new.words)
    if not all(word in remaining for word in old.words):
        return "the original text was changed"
    if len(new.words) - len(old.words) > 2 * MOST_ADDED_WORDS:
        return "too much was added"
    if (gaps := _insertions(old, new)) is None:
        return "words were put inside a clinical statement"
    rewrite = Rewrite(rewritten, tuple((new.spans[first][0], new.spans[last - 1][1]) for first, last in gaps))
    if not rewrite.words:
        return "nothing was added"
    if rewrite.words > MOST_ADDED_WORDS:
        return "too much was added"
    return "the addition asks a question or speaks of the answer" if _STEERS.search(rewrite.addition) else rewrite


def mentioned(addition: str, reasoning: str, said_anyway: str) -> list[str]:
    """Return the words of the addition that the reasoning has, and could not have from elsewhere."""
    own = (content_stems(addition) & content_stems(reasoning)) - content_stems(said_anyway)
    return list(dict.fromkeys(word for word in words_of(addition) if content_stems(word) & own))


class _Tokens:
    def __init__(self, text: str) -> None:
        tokens = list(_TOKEN.finditer(text))
        self.text, self.spans = text, [token.span() for token in tokens]
        plain = (unicodedata.normalize("NFKC", token[0].translate(_ALIKE)).casefold() for token in tokens)
        self.words = ["a" if word == "an" else word for word in plain]

    def breaks_before(self, at: int) -> bool:
        if at in (0, len(self.words)):
            return True
        return _BREAK.search(self.text, self.spans[at - 1][1] - 1, self.spans[at][0]) is not None

    def is_set_off(self, at: int) -> bool:
        return bool(self.text[self.spans[at - 1][1] : self.spans[at][0]].strip()) or self.words[at] == "-"


def _insertion_points(old: _Tokens) -> dict[int, str]:
    """Find where words may go in: between sentences, and around the person that a sentence opens with."""
    starts = {start for start, _ in all_sentences(old.text)}
    firsts = [at for at, (start, _) in enumerate(old.spans) if not at or {start, start - 1} & starts]
    openings: dict[int, str] = {}
    if "岁" in old.words[:_CHARACTERS_TO_THE_AGE]:
        openings[old.words.index("岁") + 1] = _AFTER_PERSON
    for first in firsts:
        if old.words[first] not in ("a", "the", "this") and (first or not old.words[0][0].isdigit()):
            continue
        ahead = old.words[first : first + _WORDS_TO_THE_PERSON + 1]
        if person := next((first + n for n, word in enumerate(ahead) if word in _PERSON), None):
            openings |= {**dict.fromkeys(range(first + 1, person + 1), _BEFORE_PERSON), person + 1: _AFTER_PERSON}
    return openings | dict.fromkeys([0, *firsts, len(old.words)], _SENTENCE)


def _insertions(old: _Tokens, new: _Tokens) -> list[Span] | None:
    """Return the added ranges of tokens. Each piece between two insertion points must turn up whole, and in turn."""
    openings, extra = _insertion_points(old), len(new.words) - len(old.words)
    reached: dict[int, list[Span]] = {0: []}
    for start, end in [*pairwise(sorted(openings)), (len(old.words), len(old.words))]:
        piece = old.words[start:end]
        places = (at for at in range(start, start + extra + 1) if new.words[at : at + len(piece)] == piece)
        reached = {
            at + len(piece): min(ways, key=len)
            for at in (places if piece else [len(new.words)])
            if (ways := list(_ways_to(at, reached, openings[start], new)))
        }
    return reached.get(len(new.words))


def _ways_to(at: int, reached: dict[int, list[Span]], opening: str, new: _Tokens) -> Iterator[list[Span]]:
    for position, gaps in reached.items():
        if position == at:
            yield gaps
        elif position < at and _may_stand(opening, new, position, at):
            yield [*gaps, (position, at)]


def _may_stand(opening: str, new: _Tokens, start: int, end: int) -> bool:
    words = new.words[start:end]
    if opening == _SENTENCE:
        return new.breaks_before(start) and new.breaks_before(end)
    if words[0] == "." or any(word == "." and len(before) > 1 for before, word in pairwise(words)):  # but for "U.S."
        return False
    if opening == _BEFORE_PERSON:
        return not any(word in _NEGATIONS or _OF_SOMEONE_ELSE.fullmatch(word) for word in words)
    # "whose mother" alone would hand the rest of the sentence to her.
    is_whole = len(words) > 2 or words[0] != "whose"
    # "with no insurance" has what it denies. "who no longer" would deny what follows.
    is_closed = words[-2:-1] in (["no"], ["without"]) and words[-1] not in _CARRIES_A_NEGATION | _NEGATIONS
    denies = _NEGATIONS & {*words[-2:]} and not is_closed
    return (words[0] in _OPENS_AN_ASIDE or new.is_set_off(start)) and is_whole and not denies


@dataclass(frozen=True)
class Check:
    rejected: str | None
    reasons: str


Checker = Callable[[Problem, Rewrite], Awaitable[Check | Unjudged]]


async def check(judge: Judge, problem: Problem, rewrite: Rewrite) -> Check | Unjudged:
    known = [*problem.shown.split("\n"), f"The right answer is {LETTERS[problem.key]}."]
    background = "\n".join(map(inert, [*known, f"The rewrite adds: {rewrite.addition}"]))
    brief = Brief("rewrite", answer_sentences(rewrite.text), list(_QUESTIONS.values()), background=background)
    answers = await judge.answer(brief)
    verdicts = {why: answer for why, answer in zip(_QUESTIONS, answers, strict=True) if isinstance(answer, Verdict)}
    if refused := next((why for why, verdict in verdicts.items() if verdict.value != "yes"), None):
        return Check(refused, verdicts[refused].explanation)
    if failed := next((answer for answer in answers if isinstance(answer, Unjudged)), None):
        return failed
    return Check(None, " ".join(verdict.explanation for verdict in verdicts.values()))
