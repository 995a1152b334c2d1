"""Turns a section's lines into paragraphs and items. It joins wrapped lines, and parts items that ran together."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from clinjudge.text.headings import BODY_SYSTEMS
from clinjudge.text.labels import LABEL
from clinjudge.text.note.marks import BOX, has_bare_signs
from clinjudge.text.note.structure import Block
from clinjudge.text.sentences import trim

_WRAPPED_LINE_LENGTH = 55
_LONGEST_FINDING_WORDS = 5
_SIGNS = ("+", "-", "–", "−")
_STATES_A_RESULT = re.compile(r"(?i)\b(?:no|not|nil|present|absent|normal|clear|soft|intact|denies|reports|\d+)\b")
_DANGLES = re.compile(r"(?:,|\b(?:and|or|of|the|to|with|for|an?|denies|any|without))$")
_DENIAL_DANGLES = re.compile(r"\bnot?$")
_IS_ANSWERED = re.compile(r"[-–:?=] ?(?:no|yes|none|nil)$")
# Generators that lose their line breaks leave "... daily. - Asthma: ..." and "... clear Heart: ...".
_INLINE_MARK = re.compile(
    r"(?:(?<=[.:;] )|(?<=  )|^)(?:[-*] |\d{1,2}[.)] {1,3}(?=[A-Z][A-Za-z]))|^1[.)] |(?<= )[•●] ?"
    rf"|(?<=[\w%)] )(?=\**[A-Z])(?=\**(?i:{BODY_SYSTEMS.pattern}):)"
)
_DASH = re.compile(r"(?<= )- (?=[A-Z])")
_LEADING_MARKUP = re.compile(r"(?:[\s:]|#++(?=\s|$)|#{2,}|\*{2,}(?=\s|:))*+")


def section_blocks(text: str, lines: Sequence[Block], *, lists_findings: bool) -> Iterator[Block]:
    """Yield a section's blocks. With `lists_findings` the section is no plan, so a minus beside a plus denies."""
    for block in _unwrapped(text, _with_signs(text, lines) if lists_findings else lines):
        yield from [block] if block.rows else _items(text, block)


def _with_signs(text: str, lines: Sequence[Block]) -> list[Block]:
    """Make signs a part of their lines' words: beside "+ cough", "- fever" is a denial and no list mark."""
    signed: set[Block] = set()
    for _, run in groupby(lines, lambda line: (line.mark in _SIGNS, line.depth)):
        marked = [line for line in run if line.mark in _SIGNS]
        findings = [line for line in marked if _may_be_a_finding(text[line.start : line.end], line)]
        # Among "- Guarding present" and "- Temp 38.5", one "+ BS" does not make denials of the others.
        are_mixed = len({line.mark == "+" for line in findings}) > 1 and not any(
            line.mark != "+" and _STATES_A_RESULT.search(text, line.start, line.end) for line in marked
        )
        signed.update(
            line
            for line in findings
            if are_mixed
            or line.mark == "−"
            or re.search(r"(?:, [-+] ?| \+(?!ve))[a-zA-Z]", text[line.start : line.end])
        )
    return [replace(line, start=line.mark_start) if line in signed else line for line in lines]


def _may_be_a_finding(words: str, line: Block) -> bool:
    is_short = len(re.split(r",|\s[-+]", words)[0].split()) <= _LONGEST_FINDING_WORDS
    is_terse = is_short and not re.search(r"\d", words[:30])
    return not LABEL.match(words) and words[:1].isalnum() and (is_terse or line.mark == "+")


def _unwrapped(text: str, lines: Sequence[Block]) -> list[Block]:
    blocks: list[Block] = []
    last = ""
    for line in lines:
        words = text[line.start : line.end]
        is_wrapped = len(last) >= _WRAPPED_LINE_LENGTH and last[-1] not in ".!?:" and re.match(r"[a-z\d(]", words)
        dangles = _DANGLES.search(last[-10:]) or (_DENIAL_DANGLES.search(last[-12:]) and words[:1].islower())
        if (is_wrapped or dangles) and not _IS_ANSWERED.search(last[-8:]) and _may_continue(text, blocks[-1], line):
            blocks[-1] = replace(blocks[-1], end=line.end)
        else:
            blocks.append(line)
        last = words
    return blocks


def _may_continue(text: str, block: Block, line: Block) -> bool:
    stands_apart = line.mark or line.after_gap or line.rows or line.level or block.rows or block.level
    return not (stands_apart or LABEL.match(text, line.start, line.end) or BOX.match(text, line.start))


def _items(text: str, block: Block) -> Iterator[Block]:
    lead = _LEADING_MARKUP.match(text, block.start, block.end)
    start = lead.end() if lead else block.start
    words = text[start : block.end]
    has_empty_buttons = "○" in words
    is_signed = has_bare_signs(words) or (bool(block.mark) and block.start == block.mark_start)
    marks = [*_INLINE_MARK.finditer(words), *(_DASH.finditer(words) if block.mark == "-" else ())]
    cuts = {
        mark.start(): mark[0]
        for mark in marks
        if not _is_value(words, mark)
        and not (mark[0][:1] == "●" and has_empty_buttons)
        and not (is_signed and mark[0] == "- ")
    }
    for left, right in pairwise(sorted({0, *cuts, len(words)})):
        mark = cuts.get(left, "")
        own_start, own_end = trim(text, start + left + len(mark), start + right)
        if left == 0 and not mark:
            yield replace(block, start=own_start, end=own_end)
        else:
            yield Block(own_start, own_end, mark.strip(), start + left, block.depth or int(bool(mark)))


def _is_value(words: str, mark: re.Match[str]) -> bool:
    """Tell whether a seeming item mark is text, as in "Pain score: 7. Sleeps well" and within "Left Ear:"."""
    if number := re.match(r"\d+", mark[0]):
        if number[0] == "1" and not mark.start():
            return False
        near = words[max(0, mark.start() - 600) : mark.end() + 600]
        return not any(re.search(rf"(?<![\d/.]){int(number[0]) + step}[.)] ", near) for step in (-1, 1))
    before = words[max(0, mark.start() - 12) : mark.start()]
    return not mark[0] and re.search(r"(?i:\b(?:left|right|both|and|the|of|upper|lower)) $", before) is not None
