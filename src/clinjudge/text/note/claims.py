"""Cuts a section's blocks into claims, each with what it stands under."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from clinjudge.text.headings import ASSESSMENT_SECTIONS, BODY_SYSTEMS, PLAN_SECTIONS
from clinjudge.text.labels import LABEL
from clinjudge.text.note.marks import BOX, box_groups, has_bare_signs, signs_in_words
from clinjudge.text.note.markup import has_words, plain_words
from clinjudge.text.note.remarks import opening_remark
from clinjudge.text.note.structure import Block, Part, Section
from clinjudge.text.note.tables import Cell, read_table
from clinjudge.text.segment import Segment
from clinjudge.text.sentences import Span, bounded_spans, line_spans, sentence_spans, trim
from clinjudge.text.titles import names_a_category, names_a_field, names_a_part

_MAX_WORDS = 90
_LONGEST_PARENT_WORDS, _LONGEST_LEAD_IN_WORDS = 12, 30
_BOLD, _LABELLED, _LISTED = 10, 20, 30
"""These ranks follow those of Markdown's six headings. What has a higher rank stands under what has a lower one."""
_BOLD_LINE = re.compile(r"(\*{1,3}|__?)(?:\d{1,2}\. )?[^*_.]{1,80}\1")
_BOLD_NUMBER = re.compile(r"(?:\*\*|__)\d{1,2}[.)](?:\*\*|__)? ++(?=\S)")
"""In "**1. Gout**" the number marks an item, though Markdown takes it for text."""
_LEADS_IN = re.compile(
    r"(?i)(?:left |right )?\w+ exam(?:ination)?|(?:patient )?(?:denies|reports|endorses)|(?:positive|negative) for"
)
_VERB = re.compile(r"\b(?:is|are|was|were|has|have|includes?|shows?|reports)\b")
_MARK_IN_A_CELL = re.compile(r"(?:[-•*]|\d{1,2}\.)\s++")
_ANSWERS = re.compile(r"(?i)(?:yes\s++no|no\s++yes)(?:\s++(?:n/a|unsure|unknown))?")
_THINGS_TO_DO = re.compile(r"(?i)plan|task|to.?do|action|next steps|order|follow|homework")

Found = Iterator[Segment | Part]


@dataclass
class _Parent:
    rank: int
    title: str
    has_children: bool = False


class SectionReader:
    """This reads one section's claims. `text` is the note with its markup and its frame blanked out."""

    def __init__(self, note: str, text: str, source: str, section: Section) -> None:
        self._note, self._text, self._source, self._section = note, text, source, section
        self._parents: list[_Parent] = []
        self._answers: list[str] = []
        self._has_ticks = any(not box["empty"] for box in BOX.finditer(text, section.start, section.end))

    def read(self) -> Found:
        blocks = self._section.blocks
        yield from self._heading()
        ranks = _ranks(self._text, blocks)
        for at, (block, rank) in enumerate(zip(blocks, ranks, strict=True)):
            following = (blocks[at + 1], ranks[at + 1]) if at + 1 < len(blocks) else None
            self._close_parents(block, rank, blocks[at - 1] if at else None)
            if block.rows:
                for found in read_table(self._text, block):
                    yield from self._cell(found) if isinstance(found, Cell) else [found]
            elif answers := _ANSWERS.fullmatch(self._text, block.start, block.end):
                self._answers = answers[0].lower().split()
                yield Part(block.start, block.end, "table header")
            else:
                yield from self._block(block, rank, following)

    def _heading(self) -> Found:
        section = self._section
        title = re.compile(r"[^\W_](?:.*[\w)])?").search(self._text, section.heading_start, section.start)
        if title and not names_a_field(section.name):
            yield self._claim(title.span())
            return
        yield Part(section.heading_start, section.start, "heading")
        if title and not names_a_part(section.name):
            self._parents.append(_Parent(0, section.name))

    def _close_parents(self, block: Block, rank: int | None, before: Block | None) -> None:
        if rank is None:
            # A label holds for a paragraph's lines or for a list, and an item for the lines that are set under it.
            is_under_item = block.depth or (before and not block.after_gap and (before.is_numbered or not before.mark))
            is_after_list = before is not None and bool(before.mark) and not is_under_item
            is_after_table = before is not None and bool(before.rows)
            ends_label = (block.after_gap or is_after_list or is_after_table) and not block.depth
            while self._parents and (
                (self._parents[-1].rank >= _LISTED and not is_under_item)
                or (self._parents[-1].rank >= _BOLD and ends_label and self._parents[-1].has_children)
            ):
                self._parents.pop()
        else:
            while self._parents and self._parents[-1].rank >= rank:
                self._parents.pop()
        for parent in self._parents:
            parent.has_children = True

    def _block(self, block: Block, rank: int | None, following: tuple[Block, int | None] | None) -> Found:
        if number := _BOLD_NUMBER.match(self._text, block.start, block.end):
            yield Part(*number.span(), "markup")
            block = replace(block, start=number.end())
        words = self._text[block.start : block.end]
        label, title = LABEL.match(words), plain_words(words).strip("*_:：# ")
        is_label = _is_label(words)
        heads_something = following is not None and (following[1] is None or following[1] > (rank or _LABELLED))
        if block.mark and following and following[1] is None:
            heads_something = following[0].depth > 0 or (block.is_numbered and not following[0].after_gap)
        if is_label and block.mark and following and following[1] == rank:
            rank, heads_something = _LABELLED + 1, True  # "- Denies:" above "- fever", where the indent was lost
        is_title = is_label or (rank is not None and not block.mark) or heads_something
        if is_title and rank is not None and self._claims_nothing(title, is_label, heads_something):
            found: list[Segment | Part] = [Part(block.start, block.end, "heading")]
        else:
            found = list(self._sentences((block.start, block.end), is_item=bool(block.mark)))
        yield from found
        if rank is not None and heads_something and found:
            first = found[-1 if is_label else 0]
            if isinstance(first, Segment):
                title = label[1] if label and not is_label and len(found) > 1 else first.statement.strip("*_:：#. ")
            is_a_name = not first.meaning if isinstance(first, Segment) else first.kind == "heading"
            if is_a_name and len(title.split()) <= (_LONGEST_LEAD_IN_WORDS if is_label else _LONGEST_PARENT_WORDS):
                self._parents = [*(own for own in self._parents if own.rank < rank), _Parent(rank, title)]

    def _claims_nothing(self, title: str, is_label: bool, heads_something: bool) -> bool:
        """Tell whether a title is no claim. In a plan or an assessment, even "Imaging" is one if it heads nothing."""
        if _LEADS_IN.fullmatch(title):
            return heads_something or is_label
        if is_label or self._section.name not in PLAN_SECTIONS | ASSESSMENT_SECTIONS:
            return names_a_field(title)
        return heads_something and names_a_category(title)

    def _cell(self, cell: Cell) -> Found:
        if cell.plain or cell.meaning:
            found: Found = iter([replace(self._claim(cell.span), plain=cell.plain, meaning=cell.meaning)])
        else:
            found = self._lines_of_a_cell(cell.span)
        for own in found:
            if isinstance(own, Segment):
                parents = (*own.parents, cell.group) if cell.group else own.parents
                section = cell.section or own.section
                own = replace(own, row=cell.row, column=cell.column, section=section, parents=parents)
            yield own

    def _lines_of_a_cell(self, span: Span) -> Found:
        lines = [trim(self._text, *line) for line in line_spans(self._text, *span)]
        lead_in: tuple[str, ...] = ()
        are_signed = any(self._text.startswith("+ ", start) for start, _ in lines)
        for start, end in lines:
            mark = _MARK_IN_A_CELL.match(self._text, start, end) if lines[1:] and not are_signed else None
            yield from [Part(*mark.span(), "markup")] if mark else []
            for own in self._sentences((mark.end() if mark else start, end), is_item=are_signed):
                yield replace(own, parents=(*own.parents, *lead_in)) if mark and isinstance(own, Segment) else own
            if not mark:
                lead_in = (plain_words(self._text[start:end]).strip("*_: "),)

    def _sentences(self, span: Span, *, is_item: bool) -> Found:
        text, label = self._text, None
        is_signed = has_bare_signs(text[slice(*span)]) or (
            is_item and re.match(r"[-–−] ?[^\W\d]", text[span[0] : span[0] + 3])
        )
        for start, end in _sentence_spans(text, span):
            if remark := opening_remark(text[start:end]):
                yield Part(start, start + remark[0], remark[1])
                start, end = trim(text, start + remark[0], end)
            if BOX.search(text, start, end) and has_words(text, start, end):
                yield from self._boxes(start, end, label)
            elif has_words(text, start, end):
                own_label = LABEL.match(text, start, end)
                for piece in bounded_spans(text, (start, end), _MAX_WORDS):
                    claim = self._claim(piece, None if own_label and piece[0] == start else label)
                    meaning = signs_in_words(claim.words, bare=bool(is_signed))
                    yield replace(claim, meaning=meaning) if meaning else claim
                    if own_label:
                        # "Left knee:" names what follows, while "Her vital signs are:" only opens its own sentence.
                        is_name = len(own_label[1].split()) <= 5 and not (
                            _VERB.search(own_label[1]) or _LEADS_IN.fullmatch(own_label[1])
                        )
                        label = own_label[1] if is_name else None

    def _boxes(self, start: int, end: int, label: str | None) -> Found:
        first, *others = BOX.finditer(self._text, start, end)
        under = " ".join((self._section.name, *(parent.title for parent in self._parents)))
        is_task = first[0] == "[ ]" and self._text[max(0, start - 2) : start] in ("- ", "* ")
        is_a_bullet = first["empty"] and first.start() == start and not others and (is_task or not self._has_ticks)
        if is_a_bullet and (self._section.name in PLAN_SECTIONS or _THINGS_TO_DO.search(under)):
            yield self._claim(trim(self._text, first.end(), end), label)  # it is planned, and not yet done
            return
        for span, meaning in box_groups(self._text, start, end, self._answers):
            yield replace(self._claim(span, label), meaning=meaning) if meaning else Part(*span, "empty box")

    def _claim(self, span: Span, label: str | None = None) -> Segment:
        own, seen = self._note[slice(*span)], self._text[slice(*span)]
        plain = plain_words(seen) if own != seen or "&" in own or "\\" in own else None
        parents = (*(parent.title for parent in self._parents), *filter(None, [label]))
        if plain is not None and plain == " ".join(own.split()):
            plain = None
        return Segment(self._source, *span, own, section=self._section.name, parents=parents, plain=plain)


def _ranks(text: str, blocks: tuple[Block, ...]) -> list[int | None]:
    """Return each block's rank, or None for a paragraph or a table, which nothing stands under."""
    ranks: list[int | None] = []
    styles: list[tuple[int, str]] = []
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        words = text[block.start : block.end]
        if block.mark:
            # "1. Asthma" above "- inhaler" is a list within a list, even without an indent.
            style = block.depth, re.sub(r"[a-z]+", "a", re.sub(r"\d+", "1", block.mark)) if block.is_numbered else "-"
            outer = [own for own in styles if own[0] < block.depth or (own[0] == block.depth and own[1] != "-")]
            styles = [*outer[: outer.index(style) if style in outer else None], style]
            ranks.append(_LISTED + len(styles))
            continue
        label = LABEL.match(words)
        if block.rows:
            ranks.append(None)
        elif block.level or _BOLD_LINE.fullmatch(words):
            ranks.append(block.level or _BOLD)
        elif _is_label(words) or BODY_SYSTEMS.fullmatch(words):
            ranks.append(_LISTED + len(styles) + 1 if block.depth else _LABELLED)
        else:
            ranks.append(_LABELLED if following and not label and _is_bare_title(text, block, following) else None)
        if ranks[-1] is not None and not block.depth:
            styles = []
    return ranks


def _is_label(words: str) -> bool:
    """Tell whether a line leads to those below it, as "Left knee:" and "Come back if you have any of these:" do."""
    return words.rstrip("*_ ").endswith((":", "：")) and not BOX.search(words)


def _is_bare_title(text: str, block: Block, following: Block) -> bool:
    """Tell whether a bare line, such as "Tobacco Use", is the title of what follows it."""
    words = text[block.start : block.end]
    if block.depth or not re.fullmatch(r"[^\W\d_]++(?:[ /&'’-]{1,3}[^\W\d_]++){0,4}", words):
        return False
    is_a_list = following.mark or BOX.match(text, following.start)
    return bool(is_a_list and not following.after_gap) or ((is_a_list or bool(following.rows)) and names_a_field(words))


def _sentence_spans(text: str, span: Span) -> list[Span]:
    """Split a span into sentences, but keep a question with its answer or its boxes."""
    spans: list[Span] = []
    for start, end in sentence_spans(text, *span):
        is_answer = (
            spans and text[spans[-1][1] - 1] == "?" and re.match(rf"(?i:yes|no|y|n)\b|{BOX.pattern}", text[start:end])
        )
        spans.append((spans.pop()[0] if is_answer else start, end))
    return spans
