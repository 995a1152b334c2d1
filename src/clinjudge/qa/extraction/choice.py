"""Find a free reply's option by pattern, then by the option's words, and otherwise give none."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from clinjudge.qa.extraction import languages
from clinjudge.qa.extraction.naming import Mention, OptionTexts, mention_at, names_a_thing
from clinjudge.qa.extraction.statements import CORRECTS, final_statement, statements
from clinjudge.qa.questions.problems import LETTERS
from clinjudge.text.thinking import without_thinking

STATED, OPENING, LABEL, WORDS, FUZZY = "stated", "opening", "label", "words", "fuzzy"
_LONGEST_READ, _LONGEST_SENTENCE = 50_000, 1000
_SHORT_REPLY_SENTENCES = 4
_MARKUP = re.compile(r"[*_`$#]|\\(?:text|textbf|mathrm|mathbf)\b|\\[()\[\]]|</?answer>", re.I)
_NEXT_QUESTION = re.compile(r"\n(?:Question|Q) ?\d{0,3} ?:")
_LISTED = re.compile(r"^[-•\d.]{0,3} ?(?:(?i:option|choice) \(?([A-J])\b|\(?([A-J])(?:[.)] |: ?|、))", re.M)
_LABELLED = re.compile(
    rf"(?:(?i:option|choice|answer) \(?|选项 ?|(?i:{languages.OPTION}) ?[(«„「]? ?)([A-J])(?![A-Za-zÀ-ɏ\d])|"
    r"(?:^|(?<=[\s(:]))([A-J])(?:\)|选项|项|번)"
)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b[A-Z]\.) +|(?<=。)|\n+")
_CLAUSE_END = re.compile(
    r";|, (?=but|while|whereas|as|which|because|since|not|so)\b|"
    r" (?=but|because|since|rather than|instead of)\b|,(?=而)|" + languages.CLAUSE_ENDS
)
_REJECTS = re.compile(
    r"\b(?:not|never|neither|nor|cannot|unlikely|incorrect|wrong|inappropriate|contraindicated|less likely|rules? out|"
    r"ruled out|eliminated?|excluded?|rather than|instead of|avoid|either|whether|unsure)\b|n['’]t\b|"
    r"distractor|tempting|poor choice|no role|reserved for|不是|不正确|不对|错误|排除|不[能宜应]?选|"
    + languages.REJECTS,
    re.I,
)
_DISMISSES = re.compile(r"(?i)\b(?:not the (?:correct |right )?answer|eliminated?|ruled? out|cannot be)\b")
ASKS_FOR_THE_ODD_ONE = re.compile(
    r"(?i)\b(?:not|except|false|incorrect|untrue|least|never|contraindicated)\b|不|错误|除|"
    + languages.ASKS_FOR_THE_ODD_ONE
)
_SUMS_UP = re.compile(
    r"(?i)^(?:therefore|thus|hence|so\b|in conclusion|in summary|based on|the answer:|因此|所以|综上|"
    rf"{languages.SUMS_UP})"
)
_PICKS_OUT = re.compile(
    r"(?i)\b(?:is|be) the (?:correct|best|right|most (?:likely|appropriate|probable))\b|\W correct\.?$|"
    + languages.PICKS_OUT
)
_THE_OTHERS = re.compile(
    rf"(?im)\n(?:(?:why )?(?:not )?(?:the )?(?:others?|incorrect|remaining)\b|{languages.THE_OTHERS})[^\n]{{0,40}}[:?]$"
)
_DECLINES = re.compile(
    r"(?i)(?:(?:I'm )?sorry,? (?:but )?)?(?:as an AI[^.,]{0,20}, )?"
    r"I(?: can't| cannot|'m unable to| am unable to) (?:answer|help|provide|determine|say)|"
    r"none of the (?:\w+ )?(?:options|choices|answers)|" + languages.DECLINES
)
_NONE_FITS = re.compile(languages.NONE_FITS, re.I)
_PARTICLE = re.compile("번?[은는을를도의]|[はをもの]")
_PICKED = "The list's best is"
_CONCLUDES = re.compile(
    r"^(?:so|based on)\b|\b(?:therefore|thus|hence|in conclusion|in summary|answer|correct|best|"
    r"most (?:\w+ly|appropriate|probable|common|\w+ive|useful|"
    r"accurate|important|suitable|consistent))\b|因此|所以|综上|最|" + languages.CONCLUDES,
    re.I,
)

_Find = Callable[[str], set[int]]


@dataclass(frozen=True)
class Choice:
    option: int | None
    rule: str | None = None


def extract_choice(reply: str, options: Sequence[str], question: str = "", *, cut_off: bool = False) -> Choice:
    """A reply that was cut off must have said its answer outright, since it may not have reached a conclusion."""
    letters, option_texts, text = LETTERS[: len(options)], OptionTexts(options), _readable(reply)
    said = statements(text, letters, option_texts)
    if said and (invented := _NEXT_QUESTION.search(text, said[0].start)):
        said = [statement for statement in said if statement.start < invented.start()]
    if stated := final_statement(text, said):
        return _choice(stated.option, STATED)
    text = _without_the_others(text)
    if _NONE_FITS.search(text) and not said:
        return Choice(None)
    listing = len({match[1] or match[2] for match in _LISTED.finditer(text)}) > 1
    corrected = said and CORRECTS.search(text, 0, said[-1].start + 10)
    opening = _opening(text, letters, option_texts, listing)
    if opening and not (corrected or (said and opening.option is None)) and (not cut_off or "\n" in text):
        return _choice(opening.option, OPENING)
    if cut_off or (_DECLINES.match(text) and not said):
        return Choice(None)
    if said:
        return _choice(said[-1].option, STATED)
    sentences = list(_sentences(text, listing))
    rules: dict[str, _Find] = {
        LABEL: lambda clause: _labels(clause, letters),
        WORDS: option_texts.within,
        FUZZY: option_texts.resembled,
    }
    odd_one = ASKS_FOR_THE_ODD_ONE.search(question.strip()[-150:].rpartition(". ")[2]) is not None
    named = {rule: [_named(s, find, options, odd_one) for s in sentences] for rule, find in rules.items()}
    return _concluded(sentences, named)


def _choice(option: int | None, rule: str) -> Choice:
    return Choice(option, None if option is None else rule)


def _readable(reply: str) -> str:
    text = without_thinking(reply)
    if len(text) > _LONGEST_READ:
        text = f"{text[: _LONGEST_READ // 2]}\n{text[-_LONGEST_READ // 2 :]}"
    text = _MARKUP.sub(lambda m: "Answer: " * (m[0].lower() == "<answer>"), unicodedata.normalize("NFKC", text))
    text = text.replace("’", "'")
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.splitlines())))


def _without_the_others(text: str) -> str:
    """An answer is often followed by why the other options are wrong."""
    others = _THE_OTHERS.search(text)
    concludes = others and _SUMS_UP.search(text.rpartition("\n")[2])
    return text[: others.start()] if others and not concludes else text


def _opening(text: str, letters: str, option_texts: OptionTexts, listing: bool) -> Mention | None:
    """Find the option that the reply opens with, as in "B", "B. Metformin, since ..." or "Metformin."."""
    first, _, rest = text.partition("\n")
    found = mention_at(first, 0, letters, option_texts)
    if found is None or found.end == found.start:
        opening = re.split(r"[.!,。] ", first, maxsplit=1)[0]
        stands_alone = found and not listing and option_texts.is_whole(opening)
        return found if stands_alone and not option_texts.is_whole(rest.partition("\n")[0]) else None
    after, next_listed = first[found.end :], _LISTED.match(rest)
    is_a_subject = after.strip(" .):,")[:1].islower() or _PARTICLE.match(after)
    if is_a_subject and option_texts.opening(after) != found.option:
        return None
    # A walk through the options has a remark on the first, or the second right below it.
    is_set_apart = option_texts.is_whole(after) and not re.match(r"\(?B[.):]", rest)
    goes_on_listing = listing and (
        not is_set_apart if found.option == 0 else next_listed and "A" not in next_listed.groups()
    )
    rejected = _REJECTS.search(_SENTENCE_END.split(first)[0]) and option_texts.opening(after) != found.option
    return found if not after.strip(" .):]") or not (goes_on_listing or rejected) else None


def _sentences(text: str, listing: bool) -> Iterator[str]:
    """Yield the reply's sentences. Of a walk through the options, keep only what picks one out."""
    lines = text.split("\n")
    for at, line in enumerate(lines):
        label = _LISTED.match(line)
        if label and at and lines[at - 1].endswith(":") and not _LISTED.search("\n".join(lines[at + 1 : at + 4])):
            line = f"The answer: {line}"
        elif label and listing:
            picks = any(_PICKS_OUT.search(part) and not _REJECTS.search(part) for part in _SENTENCE_END.split(line))
            line = f"{_PICKED} option {label[1] or label[2]}" if picks else ""
        for sentence in _SENTENCE_END.split(line):
            if sentence and not sentence.endswith("?"):
                yield sentence[:_LONGEST_SENTENCE]


def _labels(clause: str, letters: str) -> set[int]:
    found = (m for m in _LABELLED.finditer(clause) if m[1] or not names_a_thing(clause, m.start(2)) or " or " in clause)
    return {letters.index(letter) for match in found if (letter := match[1] or match[2]) in letters}


def _named(sentence: str, find: _Find, options: Sequence[str], asks_for_the_odd_one: bool) -> set[int]:
    """Return the options that it names and does not reject. An option's or the question's own "not" rejects nothing."""
    clauses = [sentence] if any(_CLAUSE_END.search(option) for option in options) else _CLAUSE_END.split(sentence)
    echoes = asks_for_the_odd_one and _SUMS_UP.search(sentence) is not None and not _DISMISSES.search(sentence)
    return {
        at
        for clause in clauses
        for at in find(clause)
        if len(_REJECTS.findall(clause)) <= len(_REJECTS.findall(options[at])) + echoes
    }


def _concluded(sentences: Sequence[str], named: dict[str, list[set[int]]]) -> Choice:
    """Choose by the last conclusion that names an option, or else take the only option that is named at all."""
    picked = [sentence for sentence in sentences if sentence.startswith(_PICKED)]
    for at in reversed([at for at, sentence in enumerate(sentences) if _CONCLUDES.search(sentence)]):
        rule = next((rule for rule, found in named.items() if found[at]), None)
        if rule and len(named[rule][at]) == 1 and not (sentences[at] in picked and len(set(picked)) > 1):
            return Choice(min(named[rule][at]), rule)
        if rule and (_SUMS_UP.search(sentences[at]) or at == len(sentences) - 1):
            return Choice(None)
    for rule, found in named.items():
        if anywhere := set[int]().union(*found):
            # Deep in a long reply, an option's words are more often an aside than its answer.
            prominent = rule == LABEL or len(found) <= _SHORT_REPLY_SENTENCES or found[0] or found[-1]
            return Choice(min(anywhere), rule) if len(anywhere) == 1 and prominent else Choice(None)
    return Choice(None)
