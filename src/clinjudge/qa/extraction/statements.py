"""Find where a reply says outright what its answer is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from clinjudge.qa.extraction import languages
from clinjudge.qa.extraction.naming import OptionTexts, mention_at, names_a_thing

_IS = (
    r"(?: (?:to|for) (?:the|this|your) \w+| here| in this case| among [^.:\n]{1,40}?)?"
    r"(?:,? (?:therefore|thus|then),?)?(?:[\"']? ?[:=→]| [-–—]|"
    r" (?:is|(?:would|should|must|will|has to|seems to) be)\b|$)"
)
_FIRM = re.compile(
    rf"\b(?:(?:final|correct)?answer(?: choice| option)?|ans|correction|"
    rf"(?:correct|final|selected) (?:choice|option)){_IS}|\bans\.|^(?:conclusion|correct):|"
    r"[\"'](?:choice|option|letter)[\"'] ?:|\\boxed|(?:答案|正确的?选项|故选)(?:应该|应)?[是为选]?|答:|"
    + languages.STATES,
    re.I | re.M,
)
_LOOSE = re.compile(
    rf"\b(?:right|best|appropriate|likely|my) (?:choice|option|response|letter){_IS}|"
    r"\bI(?:'d|'ll| would| will)? (?:now )?(?:choose|pick|select|go (?:with|for)|say|favou?r)\b|"
    rf"最佳选项[是为]?|应选|选择|选(?=[(:a-j ])|{languages.CHOOSES}|"
    rf"{languages.BEFORE_A_LETTER}(?= [(«„]?(?-i:[A-J])[)»“]?(?:[.,:;!]|$))|"
    # Only before a lone letter, since these open many other sentences.
    r"(?:\b(?:it(?: is|'s|(?: should| must) be)|that leaves|(?:therefore|so|thus|hence),?|actually)|"
    r"\b(?:most \w+|best)(?: [\w-]+){1,8}? is:?|(?:最[^,。\n]{1,12}|所以|因此)是)(?= ?\(?(?-i:[A-J])\)?(?:[.。!]|$))",
    re.I | re.M,
)
_PRAISED = re.compile(
    r"(?<![A-Za-z\d-])\(?([A-J])\)?(?:选项|项)?"
    r"(?: (?:is|would be) (?:(?:the|my) answer\b|(?:the )?(?:correct|right|best|most \w+)"
    r"(?: (?:answer|choice|option)\b|(?= ?[.!]| ?$)))|是?(?:正确|对(?=[,。]|$))|"
    rf"{languages.PRAISES})",
    re.M,
)
_TICKED = re.compile(
    r"^(?:[-•] ?)?(?:[✅✓✔]\ufe0f? ?\(?([A-J])[.):]|\(?([A-J])[.):][^\n❌]{0,200}[✅✓✔])|"
    rf"^[-•|]? ?([A-J])[ |]+(?:{languages.MARKED_RIGHT})",
    re.M,
)
# What comes before a statement, within its sentence, and takes it back.
_DISOWNS = re.compile(
    r"\b(?:if(?! I (?:had|have|must))|when|unless|whether|tempting|thought|why not|at first|initial(?:ly)?|"
    r"might think|(?:students|people|many|some|candidates)(?: \w+){0,2} (?:think|believe|assume)|"
    r"(?:do|did|can)(?:n't| ?not|'t) "
    r"(?:think|believe|tell|say))\b|\b(?:incorrect|wrong|not|isn't|least|next|second|other)[- ](?:the |correct )*$|"
    rf"若|如果|[不没未][宜应能要可]?$|错误的?$|{languages.DISOWNS}",
    re.I,
)
_NEW_CLAUSE = re.compile(r"[.!?] |[\n。;]|\b(?:but|however|so|therefore|pero|mais|aber)\b|故|因此|所以", re.I)
CORRECTS = re.compile(
    r"(?i)\b(?:actually|wait|correction|on (?:reflection|second thought)|reconsider\w*)\b|更正|等等|"
    + languages.CORRECTS
)
_NONE = re.compile(
    r"\s*+:?\s*+(?:none\b|neither\b|a combination of \(?[A-J]\b|either\b|not (?:listed|among|provided|given|one of)|"
    rf"{languages.NONE})",
    re.I,
)
_APOLOGY = re.compile(languages.CORRECTS, re.I)
_LONE_LETTER = re.compile(rf"(?<![A-Za-z\d-])[A-J](?![A-Za-zÀ-ɏ\d'-]| [a-z]{{2}}|{languages.KINDS})")
_ECHOED_LIST = re.compile(r"[.)] [^\n]{0,300}\n\(?B[.)] ")


@dataclass(frozen=True)
class Statement:
    option: int | None
    """This is None if the statement names several options, or none."""
    start: int
    firm: bool
    """It speaks of the answer, where a loose one could be an aside in the explanation."""


def statements(text: str, letters: str, option_texts: OptionTexts) -> list[Statement]:
    """Return the reply's statements of its answer, in order."""
    found = [
        *_after_a_lead_in(text, letters, option_texts),
        *_praises(text, letters),
        *_after_an_apology(text, letters),
    ]
    return sorted((each for each in found if not _is_disowned(text, each.start)), key=lambda each: each.start)


def final_statement(text: str, said: list[Statement]) -> Statement | None:
    """Return the last firm statement, unless the reply then corrects itself."""
    if not (firm := [statement for statement in said if statement.firm]):
        return None
    return said[-1] if CORRECTS.search(text, firm[-1].start, said[-1].start) else firm[-1]


def _after_a_lead_in(text: str, letters: str, option_texts: OptionTexts) -> Iterator[Statement]:
    for pattern in (_FIRM, _LOOSE):
        for lead in pattern.finditer(text):
            if found := mention_at(text, lead.end(), letters, option_texts):
                if not (found.option == 0 and _ECHOED_LIST.match(text, found.end)):
                    yield Statement(found.option, lead.start(), pattern is _FIRM)
            elif _NONE.match(text, lead.end()):
                yield Statement(None, lead.start(), pattern is _FIRM)


def _praises(text: str, letters: str) -> list[Statement]:
    """Find praise such as "B is correct". A walk through the options can say that of several, and then picks none."""
    marks = [*(m for m in _PRAISED.finditer(text) if not names_a_thing(text, m.start(1))), *_TICKED.finditer(text)]
    named = {mark.start(): letter for mark in marks if (letter := mark[mark.lastindex or 1]) in letters}
    alone = len(set(named.values())) == 1
    return [Statement(letters.index(letter), start, False) for start, letter in named.items() if alone]


def _after_an_apology(text: str, letters: str) -> list[Statement]:
    """The one letter that follows "perdón" or "失礼しました" replaces an earlier one, however it is worded."""
    before, *after = _APOLOGY.split(text)
    if not (after and _LONE_LETTER.search(before)):
        return []
    marks = [m for m in _LONE_LETTER.finditer(text, len(text) - len(after[-1])) if not names_a_thing(text, m.start())]
    named = {mark[0] for mark in marks}
    if len(named) == 1 and named < {*letters}:
        return [Statement(letters.index(marks[0][0]), marks[0].start(), True)]
    return []


def _is_disowned(text: str, at: int) -> bool:
    return _DISOWNS.search(_NEW_CLAUSE.split(text[max(at - 120, 0) : at])[-1]) is not None
