"""Read the two replies that are lists: a note's facts, and a drafted checklist."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import cast

from clinjudge.core.questions import DraftedItem, Importance
from clinjudge.judge.llm.blocks import AT_LINES, numbers_at
from clinjudge.judge.llm.harm import category_in
from clinjudge.judge.llm.parsing import cited_lines, cited_segments, visible_text
from clinjudge.judge.wording import terms
from clinjudge.models.requests import Reply
from clinjudge.text.segment import Segment

_END = re.compile(r"^[ \t]*+END\.?[ \t]*+$", re.M | re.I)
_NUMBERED = re.compile(
    r"[ \t]*+(?:[-•][ \t]*+)?(?:line |sentence )?\[?(\d{1,6}+)"
    r"(?:\]:?|(?:[a-z]|\.\d{1,2})?[ \t]?[:|]|[a-z]?[.)](?=\s)|(?=\s))(.*)",
    re.I,
)
_SAME = re.compile(r"[ \t•-]*+(\d{1,6}+(?: ?[,–-] ?\d{1,6}+)*+)[:.)]?[ \t]*+same\.?[ \t]*+", re.I)
"""These sentences are judged as they stand, as in "2-4, 7: same"."""
_CONTINUED = re.compile(r"[ \t]*+[-•+][ \t]++(.*)")
_LAYOUT = re.compile(r"\W*+|[#\[(].*|.*:|\d++[,–-] ?\d++:.*")
_NO_FACT = re.compile(
    r"[(\[]?(?:none|same|no facts?(?: in this sentence)?|n/a|-)[)\]]?(?:\.? (?:\(.*\)|[-–—] .*))?\.?", re.I
)
_DRAFTED = re.compile(
    r"[ \t#]*+(?:[-•]|\d{1,3}[.)])?[ \t]*+\[?(critical|important|optional)(?: items?| facts?)?\]?"
    r"(?: ?[(\[]([a-z ]{1,20})[)\]])?[ \t]?(?::|$)(.*)",
    re.I,
)
_SOURCE = re.compile(r"(?:\[([^][]{1,100})\]|\(([^()]{0,40}?\blines? \d[^()]{0,60})\))\.?$", re.I)
"""A drafted item ends with its category and its lines, as in "[allergy; lines 12, 13]"."""
_AT = re.compile(rf"[ (\[]((?!@ ){AT_LINES})([^@]{{0,30}})$", re.I)
"""Or it ends with its lines and its category, as in "@12,13 allergy"."""
_LONGEST_SOURCE = 110
_DRAFT_FORM = "FACT @LINES CATEGORY"
_BULLET = re.compile(r"^[ \t]*+(?:[-•+]|\d{1,3}[.)])[ \t]++")
_CITED = re.compile(r"(?:\blines? |[;,] ?)(\d.*)", re.I)


class EndLineTracker:
    """Decides whether to trust a list that lacks its END line.

    Such a list may be cut off unreported. If a second one lacks the line too, that is the model's way.
    """

    _lacked_before = False

    def trusts(self, reply: Reply) -> bool:
        trusted = self._lacked_before and not reply.cut_off
        text, ended = _before_end(reply.text)
        is_list = any(form.fullmatch(line) for line in text.split("\n") for form in (_NUMBERED, _SAME, _DRAFTED))
        self._lacked_before |= is_list and not ended and not reply.cut_off
        return trusted


def without_misplaced(facts: dict[int, list[str]], sentences: Sequence[Segment]) -> dict[int, list[str]]:
    """Drop facts that stand under another sentence's number, so that both sentences are asked again.

    A model that numbers its facts, and not the sentences, leaves some sentences out unseen.
    """
    own = cache(lambda index: set(terms(sentences[index].statement)))
    doubtful = set()
    for index, found in facts.items():
        if found in ([], [sentences[index].statement]):
            continue
        # A fact of "Nil." has only the words of its headings.
        headings = terms(" ".join([sentences[index].section or "", *sentences[index].parents]))
        if (said := set(terms(" ".join(found))).difference(headings)) and not said & own(index):
            owners = [other for other in range(len(sentences)) if said <= own(other)]
            doubtful.update([index, *owners] if owners else [])
    return {index: found for index, found in facts.items() if index not in doubtful}


def without_examples(facts: dict[int, list[str]], sentences: Sequence[Segment], prompt: str) -> dict[int, list[str]]:
    """Drop facts that were copied from the instructions, and have no word of their sentence."""
    return {
        index: [own for own in found if own not in prompt or set(terms(own)) & set(terms(sentences[index].statement))]
        for index, found in facts.items()
    }


def parse_facts(reply: str, sentences: int, *, trust_ending: bool) -> dict[int, list[str]]:
    """Return the facts of each sentence whose list is known to be whole, by the sentence's index."""
    text, ended = _before_end(reply)
    facts: dict[int, list[str]] = {}
    index = None
    for line in text.split("\n"):
        if same := _SAME.fullmatch(line):
            runs = [[int(end) for end in re.findall(r"\d+", run)] for run in same[1].split(",")]
            if not all(0 < end <= sentences for run in runs for end in run):
                return {}
            facts = {at - 1: [] for run in runs for at in range(run[0], run[-1] + 1)} | facts
            index = None
            continue
        if numbered := _NUMBERED.fullmatch(line):
            index, fact = int(numbered[1]) - 1, numbered[2].strip().removeprefix("- ")
        elif index is not None and (continued := _CONTINUED.fullmatch(line)):
            fact = continued[1].strip()
        elif index is not None and ended and not _LAYOUT.fullmatch(line.strip()):
            fact = line.strip()  # a further fact without its number, which must not go unchecked
        else:
            continue
        if not 0 <= index < sentences:
            # The model numbered its facts rather than the sentences, so no number can be trusted.
            return {}
        if fact:
            facts.setdefault(index, []).extend(
                own for own in map(str.strip, fact.split(" | ")) if own and not _NO_FACT.fullmatch(own)
            )
    if index is not None and not ended and not trust_ending:
        facts.pop(index, None)  # the last sentence's list may have been cut off
    return facts


def parse_draft(reply: str, transcript: Sequence[Segment], *, trust_ending: bool) -> list[DraftedItem] | None:
    """Return the drafted checklist's items, or None unless the list is whole."""
    text, ended = _before_end(reply)
    lines = [line for line in text.split("\n") if line.strip() != _DRAFT_FORM]
    cites = any(map(_cited_at, lines))
    items, importance, is_a_group = [], None, False
    for line in lines:
        if ranked := _DRAFTED.fullmatch(line):
            importance, is_a_group = cast("Importance", ranked[1].lower()), not ranked[3].strip()
        elif _cited_at(line) and not importance:
            return None  # its heading was not understood
        # Among items that cite their lines, a bare line is a subheading or a remark.
        is_bare = is_a_group and not cites and not _LAYOUT.fullmatch(line.strip())
        is_listed = is_bare or _BULLET.match(line) or _cited_at(line)
        item = (ranked[3] if ranked else _BULLET.sub("", line) if is_listed else "").strip()
        if importance and item and not _NO_FACT.fullmatch(item):
            items.append(_drafted(item, importance, ranked[2] or "" if ranked else "", transcript))
    return items if (ended or trust_ending) and (items or _NO_FACT.fullmatch(text.strip())) else None


def _cited_at(item: str) -> re.Match[str] | None:
    return _AT.search(item, max(len(item) - _LONGEST_SOURCE, 0))


def _drafted(item: str, importance: Importance, label: str, transcript: Sequence[Segment]) -> DraftedItem:
    source = _SOURCE.search(item, max(len(item) - _LONGEST_SOURCE, 1))
    if (at := _cited_at(item)) and not (source and source.start() > at.start()):
        evidence = cited_segments(cited_lines(f"Evidence: {numbers_at(at[1])}"), transcript)
        return DraftedItem(item[: at.start()].rstrip(" ,;|"), importance, category_in(f"{at[2]} {label}"), evidence)
    said = source[1] or source[2] if source else ""
    category, cited = category_in(f"{label} {said}"), _CITED.search(said)
    lines = cited_lines(f"Evidence: {cited[1]}") if cited else ()
    # Other brackets are a part of the item, as in "[3 days]".
    text = item[: source.start()].strip() if source and (category_in(said) or "line" in said.lower()) else item
    return DraftedItem(text, importance, category, cited_segments(lines, transcript))


@lru_cache(maxsize=1)  # its ending is looked at, and then it is parsed
def _before_end(reply: str) -> tuple[str, bool]:
    text = visible_text(reply)
    end = _END.search(text)
    return (text[: end.start()], True) if end else (text, False)
