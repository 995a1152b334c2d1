"""Tick boxes and plus and minus signs are put into words: "Nausea: ☐ Yes ☒ No" says "Nausea: no"."""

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
_ANY_SIGN = re.compile("[-+−–⊕⊖➕➖°Øø]")
_MINUS = re.compile("[-−–°Øø⊖➖]")
_IN_BRACKETS = r"[(\[](?:[-+−–]|\+{2,3})[)\]]"
_OPENS_AN_ITEM = r"(?:^|(?<=[:,;./]\s)|(?<=[:,;])|(?<=:\*\*\s))"
_FINDING = r"(?=(?!ve\b)[^\W\d_])"
_WORD_BEFORE = r"(?:(?<=[^\W\d_]{3})|(?<=\b[A-Z]{2})(?<!AB))"  # and not a blood group
_SYMBOL_BEFORE = rf"(?<![^\s,;:])(?:{_IN_BRACKETS}|[⊕⊖➕➖]\ufe0f?|(?<!\d )[°Øø](?![CF]\b)) ?{_FINDING}"
_SYMBOL_AFTER = rf"{_WORD_BEFORE}:? ?(?:{_IN_BRACKETS}|[+-]ve\b(?! for))[,;]?"
_BARE_BEFORE = rf"(?:{_OPENS_AN_ITEM}[-+−–] |(?<![^\s,;:])[-+−–]){_FINDING}"
_BARE_BETWEEN = re.compile(rf"(?<=\s)[-+−–] {_FINDING}")
_BARE_AFTER = rf"{_WORD_BEFORE}:? ?[-+−](?=[,;.]|$)[,;]?"
_GLUED_AFTER = rf"{_WORD_BEFORE}[-+−](?= )"
_SHOWS_SIGNS = re.compile(
    rf"(?:{_OPENS_AN_ITEM}\+ ?|(?<=\s)\+|(?<=, )[-−–] ?){_FINDING}|"
    rf"{_WORD_BEFORE}(?: ?\+(?:[,;.]|$)|: ?[-+](?:[,;]|$)| -, )"
)
_FEWEST_WITHOUT_COMMAS = 3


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


def has_bare_signs(text: str) -> bool:
    """Tell whether a text marks findings with plus and minus. Elsewhere a plus means "and", and a minus is a dash."""
    return ("+" in text or re.search(r"[,:] ?[-−–]|-,", text) is not None) and _SHOWS_SIGNS.search(text) is not None


def signs_in_words(sentence: str, *, bare: bool) -> str | None:
    """Return a sentence with its signs in words, or None if it has none. With `bare`, they need no brackets."""
    if not _ANY_SIGN.search(sentence):
        return None
    before = {sign.start(): sign for sign in re.finditer(_SYMBOL_BEFORE + f"|{_BARE_BEFORE}" * bare, sentence)}
    between = {sign.start(): sign for sign in _BARE_BETWEEN.finditer(sentence)} if bare and before else {}
    if between and min(before) <= min(between) and len(before | between) >= _FEWEST_WITHOUT_COMMAS:
        before = between | before
    if re.search(rf"\w ?{_IN_BRACKETS}\W*+$", sentence):
        before = {}  # in "fever (-) cough (+)" they follow their findings
    pieces, at = [], 0
    for start, sign in sorted(before.items()):
        words = sentence[at:start]
        # A semicolon keeps a denial from reaching further than its own finding.
        is_after_another = re.search(r"[\w,)/]\s*+$", words) and not re.search(r"\b(?:but|and|with) $", words)
        pieces += [f"{words.rstrip(',/ ')}; " if is_after_another else words, "no " * bool(_MINUS.search(sign[0]))]
        at = sign.end()
    # Many write "work- ongoing" for a dash, so that is a sign only in a list that ends with one.
    is_a_list = bare and re.search(r"\w[-+]\.?$", sentence) is not None
    after = _SYMBOL_AFTER + f"|{_BARE_AFTER}" * bare + f"|{_GLUED_AFTER}" * is_a_list
    said = re.sub(after, _as_result, "".join(pieces) + sentence[at:])
    return " ".join(re.sub(r";(?=[.);]|$)", "", said).split()) if said != sentence else None


def _as_result(sign: re.Match[str]) -> str:
    return f"{':' * sign[0].startswith(':')} {'negative' if _MINUS.search(sign[0]) else 'positive'};"
