"""Puts tick boxes into words: "Nausea: ☐ Yes ☒ No" says "Nausea: no", and an empty box says nothing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from clinjudge.text.note.markup import has_words, plain_words
from clinjudge.text.sentences import Span, trim

BOX = re.compile(
    r"(?P<empty>[☐□◻▢❏❑⬜○◯⚪🔲🞎-🞓🗆]|\[[ _]{0,3}\]|\( {1,2}\)|\(_{1,2}\))\ufe0f?"
    r"|(?P<crossed>[✗✘❌]|\[N\])\ufe0f?"
    r"|(?:[☒☑⊠✅✓✔🗹🗷◉⦿🔘■◼●]|\[ ?[xXY✓✔√*] ?\](?![-\w])|\([xX✓✔•]\))\ufe0f?"
)
_YES_OR_NO = re.compile(r"(?i)\s*+(?:(?P<yes>yes|y)|(?P<no>no|n)|n/a|unknown|unsure)(?=\s*+$|\s*+[,;|/(—–-]|\s\s|\.)")
_YES_OR_NO_THEN_LABEL = re.compile(r"(?i)\s*+(?:yes|y|no|n)\b")
_LAST_YES_OR_NO = re.compile(r"(?i)\b(?:yes|y|no|n)\s*+$")
_OPTION_END = re.compile(r"[,;|]|\s\s| [-–—] ")
_NEXT_LABEL = re.compile(
    r"(?:[,;|]|\s\s)\s*+(?=[^,;|:]{1,60}+[:?][*_\s]*+$)|\s(?=[A-Z][a-z]++(?: [a-z]++){0,3}[:?][*_\s]*+$)"
)


@dataclass
class _Group:
    """A group is a label with its options."""

    start: int
    end: int
    label: str
    chosen: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    def add(self, box: re.Match[str], option: str, end: int) -> None:
        cut = found.end() if (found := _YES_OR_NO.match(option)) else len(option)
        if box["empty"] and not found and (stop := _OPTION_END.search(option.strip())):
            option, cut = option.strip(), stop.start()
        name, remark = plain_words(option[:cut]).strip(",;|/ "), plain_words(option[cut:]).strip(",;|/.—–- ")
        name = "yes" if (found and found["yes"]) or not has_words(name) else "no" if found and found["no"] else name
        if not box["empty"]:
            self.chosen.append(name if not box["crossed"] or found else "no" if name == "yes" else f"no {name}")
        self.remarks += [remark] * has_words(remark)
        self.end = end

    @property
    def meaning(self) -> str | None:
        said = "; ".join(filter(None, (", ".join(self.chosen), *self.remarks)))
        label = plain_words(self.label).strip(":?*_,;| ")
        if not said:
            return None
        return f"{label}: {said}" if has_words(label) else said


def box_groups(text: str, start: int, end: int, answers: Sequence[str]) -> list[tuple[Span, str | None]]:
    """Return each question in a sentence with boxes, with its answer, which is None where no box is ticked.

    `answers` stand above boxes that have no words of their own, as "Yes No" does above "☐ ☒ Fever".
    """
    boxes = list(BOX.finditer(text, start, end))
    if (
        boxes[1:]
        and not has_words(text, boxes[0].end(), boxes[-1].start())
        and text[boxes[0].end() : boxes[1].start()].isspace()
    ):
        label = plain_words(text[start : boxes[0].start()] + text[boxes[-1].end() : end]).strip(":? ")
        names = answers if len(answers) == len(boxes) else [f"box {n + 1} of {len(boxes)}" for n in range(len(boxes))]
        chosen = ", ".join(name for name, box in zip(names, boxes, strict=True) if not box["empty"])
        return [((start, end), f"{label}: {chosen}" if chosen else None)]
    if has_words(text, boxes[-1].end(), end):
        groups = _with_boxes_before(text, start, end, boxes)
    else:
        groups = _with_boxes_after(text, start, boxes)
    return [(trim(text, group.start, group.end), group.meaning) for group in groups]


def _with_boxes_before(text: str, start: int, end: int, boxes: list[re.Match[str]]) -> list[_Group]:
    groups = [_Group(start, start, text[start : boxes[0].start()])]
    for box, following in zip(boxes, [*boxes[1:], None], strict=True):
        stop = following.start() if following else end
        piece, cut = text[box.end() : stop], None
        if following and (answer := _YES_OR_NO_THEN_LABEL.match(piece)) and has_words(piece, answer.end()):
            # In "☐ Y ☒ N Cough ☒ Y ☐ N", the next question begins where its answers do.
            cut = answer.end() if _YES_OR_NO_THEN_LABEL.match(text, following.end(), end) else None
        if following and cut is None and (label := _NEXT_LABEL.search(piece, 2)):
            cut = label.start()
        groups[-1].add(box, piece[:cut], stop if cut is None else box.end() + cut)
        if cut is not None:
            groups.append(_Group(box.end() + cut, stop, piece[cut:]))
        elif following and not has_words(groups[-1].label) and not _YES_OR_NO.match(piece):
            groups.append(_Group(stop, stop, ""))  # without a label, each box is a claim of its own
    return groups


def _with_boxes_after(text: str, start: int, boxes: list[re.Match[str]]) -> list[_Group]:
    groups: list[_Group] = []
    for left, box in zip([start, *(box.end() for box in boxes)], boxes, strict=False):
        piece = text[left : box.start()]
        answer = _LAST_YES_OR_NO.search(piece)
        cut = answer.start() if answer else max(piece.rfind(":"), piece.rfind("?")) + 1
        is_alone = not answer and not (groups and has_words(groups[-1].label))
        if has_words(piece, 0, cut) or is_alone or not groups:
            groups.append(_Group(left, left, piece[:cut]))
        groups[-1].add(box, piece[cut:].strip(" ,;|/"), box.end())
    return groups
