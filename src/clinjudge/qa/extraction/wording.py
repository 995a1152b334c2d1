"""Find where a reply has an option's own words."""

import re
import unicodedata
from collections.abc import Sequence

from rapidfuzz import fuzz

from clinjudge.qa.extraction.languages import PARTICLES
from clinjudge.text.words import CJK, words_of

FUZZY_THRESHOLD, _FUZZY_LEAD = 88, 4
_SHORTEST_FUZZY = 8
# A near match that differs in one of these means something else.
_DECISIVE = re.compile(
    r"m[ia]cro|a[bd]duc|[ae]fferent|\b(?:in(?:tra|ter)|ex[ot]|endo|pre|post|sub|supra|infra|un)|\d+|"
    r"\b(?:hypo|hyper|increas|decreas|left|right|no\b|not\b|non|anti|only|[ivx]+\b|[b-h]\b)"
)


def _comparable(text: str) -> str:
    """Return the words with a space around each. A number keeps its point and its sign of comparison."""
    text = re.sub(r"(?<=\d)\.(?=\d)", "point", unicodedata.normalize("NFKC", text))
    text = re.sub(PARTICLES, "", text)
    text = re.sub("[<≤]", " under ", re.sub("(?<!-)[>≥]", " over ", text))
    text = re.sub(r"(?<![\w.)])[-−](?=\d)", " minus ", re.sub(r"(?<=\b[ABO])-(?!\w)", "neg", text))
    return f" {' '.join(word for word in words_of(text) if word not in ('the', 'an'))} "


class OptionTexts:
    def __init__(self, options: Sequence[str]) -> None:
        self._texts = [re.sub(r"^ a (?=\w\w)", " ", _comparable(option)) for option in options]

    def opening(self, text: str, *, longer_than: int = 0) -> int | None:
        """Return the option whose words the text opens with."""
        said = _comparable(text[:600])
        fitting = [
            at
            for at, own in enumerate(self._texts)
            if len(own) - 2 > longer_than and said.startswith((own, f" a{own}"))
        ]
        longest = [at for at in fitting if len(self._texts[at]) == max(len(self._texts[n]) for n in fitting)]
        return longest[0] if len(longest) == 1 else None

    def is_whole(self, text: str) -> bool:
        return _comparable(text) in self._texts

    def species(self, short: str) -> int | None:
        """Return the option that a name such as "E. coli" is short for."""
        initial, species = _comparable(short).split()[:2]
        found = [at for at, own in enumerate(self._texts) if re.search(rf" {initial}\w+ {re.escape(species)} ", own)]
        return found[0] if len(found) == 1 else None

    def within(self, text: str) -> set[int]:
        """Return the options that stand in the text, apart from inside a longer one."""
        said, found = _comparable(text), set()
        for own in sorted(set(self._texts), key=len, reverse=True):
            # A letter or a small number can turn up anywhere by chance.
            if (len(own) > 4 or re.search(f"[{CJK}]|[가-힣]{{2}}", own) or said == own) and own.strip() and own in said:
                found |= {at for at, other in enumerate(self._texts) if other == own}
                said = said.replace(own, " | ")
        return found

    def resembled(self, text: str) -> set[int]:
        """Return the one option that the text nearly has, if no other comes close."""
        said = _comparable(text)
        ranked = sorted(((_likeness(own, said), at) for at, own in enumerate(self._texts)), reverse=True)
        (best, at), (second, _) = ranked[:2]
        return {at} if best >= FUZZY_THRESHOLD and best - second >= _FUZZY_LEAD else set()


def _likeness(option: str, said: str) -> float:
    if len(option) < _SHORTEST_FUZZY or not said.strip():
        return 0
    if len(said) <= len(option):
        score, part = max(fuzz.ratio(option, said), fuzz.token_sort_ratio(option, said)), said
    elif found := fuzz.partial_ratio_alignment(option, said):
        start, end = said.rfind(" ", 0, found.dest_start + 1), said.find(" ", found.dest_end - 1)
        score, part = found.score, said[max(start, 0) : end if end >= 0 else None]
    else:
        return 0
    return score if sorted(_DECISIVE.findall(option)) == sorted(_DECISIVE.findall(part)) else 0
