"""Read verdicts from a judge's reply. Whatever is ambiguous gives no verdict, and is asked again."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from clinjudge.core.questions import Category, Fault, Option, Question, Scale, Severity
from clinjudge.judge.llm.alignment import question_indexes
from clinjudge.judge.llm.blocks import RESPONSE, UNIT, numbered_blocks
from clinjudge.judge.llm.harm import FIELD, harm_in
from clinjudge.text.segment import Segment
from clinjudge.text.thinking import without_thinking

_MAX_EVIDENCE = 12
_MAX_EXPLANATION = 1500

# A verdict opens a line or follows a full sentence. Elsewhere it is being quoted or discussed.
_VERDICT_POSITION = re.compile(
    r"(?:^|\n)[ \t#>•-]*(?:\d\.\s*)?(?:(?:final )?(?:answer|verdict)\s*:\s*)?$|[.!?][\"”)]? +$|[。！？] *$", re.I
)
_LINE_END = re.compile(r"[.!]?[ \t]*+(?:\n|$)")
_NUMBER = r"\d{1,4}(?:\.\d{1,3})?"
_SCORE = re.compile(r"\b(?:(?:final|overall) )?score[ \t]{0,3}:\s{0,4}|(?=\[\[)", re.I)
_ANY_VERDICT = re.compile(f"{RESPONSE.pattern}|{_SCORE.pattern}", re.I)
_SCORE_VALUE = re.compile(
    rf"(?:\[\[)?({_NUMBER})(?:\]\])?(?:[ \t]*+(?:/|out of)[ \t]*+({_NUMBER}))?(?:\]\])?"
    r"(?:[ \t]?(?:points?|分))?[ \t]*+(?=$|\n|[。!（]|\.(?!\d)|\((?!\s*(?:or|to|out of)\b)|[,;–—-] +[^\W\d](?!r\b))",
    re.I,
)
_EVIDENCE = re.compile(
    r"(?:^|(?<=[.!?] ))[ \t>•-]{0,8}evidence[ \t]{0,3}:([^\n]*?)(?=\b(?:fault|severity|response \w):|$)", re.I | re.M
)
_REFERENCE = re.compile(
    r"[\s,;&\[(#]*+(?:and\s)?(?:(?:lines?|segments?)\s)?(\d{1,6}+)(?:\s?(?:[-–]|to|through)\s?(\d{1,6}+))?+"
    rf"(?!{UNIT})[\])]?"
    r"(?:\s?(?:\([^()]{0,400}\)|\"[^\"]{0,400}\"))?",
    re.I,
)
_FAULT = re.compile(
    r"\bfault[ \t]{0,3}[:=–—-][ \t\"']{0,4}(?:(contradict\w*+|unsupported|not supported)\b(?! or)|none|n/a)[\"']?\.?",
    re.I,
)


@dataclass(frozen=True, slots=True)
class ParsedVerdict:
    value: str | float
    explanation: str
    evidence: tuple[int, ...]
    """These are segment numbers as the reply gives them, whether or not they exist."""
    fault: Fault | None
    severity: Severity | None = None
    category: Category | None = None


@dataclass(frozen=True, slots=True)
class _Mention:
    """Marks a place in a block that looks like a verdict."""

    start: int
    end: int
    value: str | float | None
    """This is None if the verdict is not a valid one."""
    stated: bool
    """It stands where a verdict does, and is not being quoted or discussed."""
    bare: bool
    """Nothing follows it on its line."""


def visible_text(reply: str) -> str:
    """Return the reply without its hidden reasoning, code fences and emphasis."""
    text = without_thinking(reply)
    if any(mark in text for mark in "*`_"):
        text = re.sub(r"^[ \t]*+\* ", "- ", text, flags=re.M)
        text = re.sub(r"^[ \t]*+```\w*+[ \t]*+$|`++|\b_++|(?<!_)_++\b", "", text, flags=re.M)
        text = re.sub(r"(\d ?\* ?(?=\d))|\*++", lambda match: match[1] or "", text)  # "2*5 mg" is no emphasis
    return text.translate({0x2019: "'", 0xFF1A: ":", 0xA0: " ", 0x202F: " "})


def parse_reply(reply: str, questions: Sequence[Question], *, cut_off: bool = False) -> dict[int, ParsedVerdict] | None:
    """Return the readable verdicts by question index, or None if it is in doubt which question each one answers."""
    text = visible_text(reply)
    if cut_off and not re.search(r"[^\d\s]\.[ \t]*$", text[-40:]):
        text = text[: text.rfind("\n") + 1]  # "Score: 1" may have been "Score: 10"
    if (numbered := numbered_blocks(text, len(questions))) is None:
        return None
    # A heading with no verdict below it may only echo the prompt, and shows nothing about the answers' numbers.
    answered = [n for at, (n, block) in enumerate(numbered, 1) if at == len(numbered) or _ANY_VERDICT.search(block)]
    if (indexes := question_indexes(answered, len(questions), cut_off=cut_off)) is None:
        return None
    blocks: dict[int, list[str]] = {}
    for number, block in numbered:
        if number in indexes:
            blocks.setdefault(indexes[number], []).append(block)

    verdicts = {}
    for index, question in enumerate(questions):
        next_is_missing = index + 1 < len(questions) and index + 1 not in blocks
        candidates = [(block, _mentions(block, question)) for block in blocks.get(index, [])]
        found = [
            _read_block(block, mentions, question, next_is_missing)
            for block, mentions in candidates
            if any(mention.stated for mention in mentions)
        ]
        if found and found[-1] and all(verdict and verdict.value == found[-1].value for verdict in found):
            verdicts[index] = found[-1]
    return verdicts


def _read_block(
    block: str, mentions: list[_Mention], question: Question, next_is_missing: bool
) -> ParsedVerdict | None:
    stated = [mention for mention in mentions if mention.stated]
    closing = stated[-1]
    if closing.value is None or _echoes_options(block, stated, question):
        return None
    if any(m.start > closing.start and m.value not in (None, closing.value) for m in mentions):
        return None
    # Without its heading, the next question's answer would pass for this one's closing line.
    if next_is_missing and any(mention.value not in (None, closing.value) for mention in stated):
        return None
    rest = block[: closing.start] + block[closing.end :].lstrip(".,;:!-–— ")
    prose, fault = _EVIDENCE.sub("", FIELD.sub("", rest)), None
    if "fault" in block.lower():
        prose, fault = _FAULT.sub("", prose), next((m[1].lower() for m in _FAULT.finditer(block) if m[1]), None)
    explanation = re.sub(r"^reason(?:ing)?[:.] ?", "", " ".join(prose.split()).strip("-#> "), flags=re.I)
    return ParsedVerdict(
        closing.value,
        explanation[:_MAX_EXPLANATION] if re.search(r"[^\W\d]", explanation) else "",
        cited_lines(block),
        None if fault is None else "contradicted" if fault.startswith("c") else "unsupported",
        *harm_in(block),
    )


def _echoes_options(block: str, stated: list[_Mention], question: Question) -> bool:
    def adjacent(run: Sequence[_Mention]) -> bool:
        return all(block[a.end : b.start].strip().count("\n") == 0 for a, b in pairwise(run))

    if len(stated) > 1 and stated[-2].value != stated[-1].value:
        between = block[stated[-2].end : stated[-1].start]
        if not re.search(r"\w", between) or ("\n" not in between and stated[-2].value is not None and len(between) < 8):
            return True
    if isinstance(question.answers, Scale):
        return False
    last = stated[-len(question.answers) :]
    in_offered_order = [mention.value for mention in last] == [option.value for option in question.answers]
    # With two options, that order is also what a change of mind looks like.
    return in_offered_order and (len(last) > 2 or (not last[0].bare and not last[1].bare and adjacent(last)))


def _mentions(block: str, question: Question) -> list[_Mention]:
    answers = question.answers
    mentions: list[_Mention] = []
    for lead in (_SCORE if isinstance(answers, Scale) else RESPONSE).finditer(block):
        value, end = _score(block, lead, answers) if isinstance(answers, Scale) else _option(block, lead, answers)
        before = block[max(0, lead.start() - 40) : lead.start()]
        in_brackets = not lead.group()
        if in_brackets and mentions and lead.start() < mentions[-1].end:
            continue
        stated = in_brackets or _VERDICT_POSITION.search(before if lead.start() <= 40 else "x" + before) is not None
        bare = _LINE_END.match(block, end) is not None
        mentions.append(_Mention(lead.start(), end, value, stated, bare))
    return mentions


def _option(block: str, lead: re.Match[str], options: tuple[Option, ...]) -> tuple[str | None, int]:
    pattern, values = _labels(options)
    label = pattern.match(block, lead.end())
    if label is None:
        return None, lead.end()
    value = values[" ".join(label.group().lower().split())]
    position = ord(lead[1].upper()) - ord("A")
    rest = block[label.end() : label.end() + 80].split("\n")[0]
    closed = re.match(r"[ \t]*(?:$|[.,;:!(–—。，；（]|-\s)", rest) is not None
    lists_more = len(rest) > 2 and re.search(rf"\b[a-z]\s?:\s?(?:{pattern.pattern})|^\W+or\b", rest, re.I) is not None
    valid = position < len(options) and options[position].value == value and closed and not lists_more
    return (value if valid else None), label.end()


@functools.cache
def _labels(options: tuple[Option, ...]) -> tuple[re.Pattern[str], dict[str, str]]:
    values = {label.lower(): option.value for option in options for label in option.labels}
    # Longest first, or "Definitely not" would be read as "Definitely".
    written = sorted({*values, *(label for option in options for label in option.labels)}, key=lambda w: (-len(w), w))
    spelled = (r"\s{1,4}".join(map(re.escape, label.split())) for label in written)
    return re.compile(rf"(?:{'|'.join(spelled)})(?![\w'])", re.I | re.A), values


def _score(block: str, lead: re.Match[str], scale: Scale) -> tuple[float | None, int]:
    bracketed = re.compile(rf"\[\[({_NUMBER})\]\]()").match(block, lead.end()) if not lead.group() else None
    number = bracketed or _SCORE_VALUE.match(block, lead.end())
    if number is None:
        return None, lead.end()
    value = float(number[1])
    valid = scale.low <= value <= scale.high and (not number[2] or float(number[2]) == scale.high)
    return (value if valid else None), number.end()


def cited_segments(numbers: Sequence[int], segments: Sequence[Segment]) -> tuple[Segment, ...]:
    """Return the segments with these numbers, in order. A number that none has is dropped."""
    return tuple(segments[number - 1] for number in sorted(numbers) if 1 <= number <= len(segments))


def cited_lines(block: str) -> tuple[int, ...]:
    numbers: list[int] = []
    for line in _EVIDENCE.finditer(block):
        position = 0
        while len(numbers) < 100 and (reference := _REFERENCE.match(line[1], position)):
            first = int(reference[1])
            numbers += range(first, min(int(reference[2] or first), first + _MAX_EVIDENCE) + 1)
            position = reference.end()
    return tuple(dict.fromkeys(numbers))[:_MAX_EVIDENCE]
