"""Find the option that a reply names, by its letter or by its own words."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz

from clinjudge.qa.extraction import languages
from clinjudge.qa.extraction.languages import PARTICLES
from clinjudge.text.words import CJK, words_of

FUZZY_THRESHOLD, _FUZZY_LEAD = 88, 4
_SHORTEST_FUZZY = 8
# A near match that differs in one of these means something else.
_DECISIVE = re.compile(
    r"m[ia]cro|a[bd]duc|[ae]fferent|\b(?:in(?:tra|ter)|ex[ot]|endo|pre|post|sub|supra|infra|un)|\d+|"
    r"\b(?:hypo|hyper|increas|decreas|left|right|no\b|not\b|non|anti|only|[ivx]+\b|[b-h]\b)"
)
_FILLER = re.compile(
    r"(?:[\s:.…\"'“”‘’{\[(<>【】→✅✓✔☑\ufe0f]|[-–—](?!\d)|\b(?:most likely|likely|probably|clearly|therefore|"
    r"actually|I think|I believe|I'm going with|the|option|choice|letter)\b|选项|"
    rf"{languages.FILLERS})*+",
    re.I,
)
_LETTER = re.compile(rf"([A-Ja-j])(?![A-Za-zÀ-ɏ\d]|\.[eg]\.|-[A-Za-z\d]|['’][a-zà-ÿ]|{languages.KINDS})")
# After "A" or "I", only these show that it is a label and no word.
_ENDS_A_LABEL = re.compile(
    r" ?(?:$|[\n)\]}>.:,;!\"'”’(\-–—/]|[^\x00-\x7fÀ-ɏ]|"
    rf"{languages.AFTER_A_LABEL}|"
    r"(?:because|since|as|is|which|or|and|with|for|in|given|due|here|based|but|though|according)\b)"
)
_SHORT_SPECIES = re.compile(r"[A-J]\. ?[a-z]{4,}")
_ANOTHER = re.compile(
    r"\)?(?: ?\([^()\n]{1,60}\))?"
    rf"(?:,? (?:or|and|&) |, ?|/|[、和或与]|번?{languages.OR})(?i:option )?\(?([A-J])"
    r"(?![A-Za-zÀ-ɏ\d]|['’][a-z]| [a-z]+ (?:is|are)| (?:is|was)\b)|"
    r"[.)] [^,.()\n]{1,60}(?:,| and| or) ([A-J])[.)] (?![a-z]{4})"
)
_THINGS = re.compile(
    rf"(?i)(?:(?:vitamin|hepatitis|type|group|protein|class|factor|and|or) |°|{languages.THINGS}|[A-J]{languages.OR})$"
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


@dataclass(frozen=True)
class Mention:
    option: int | None
    """This is None if several options are named."""
    start: int
    end: int
    """The letter ends here. For an option's words, this is the same as the start."""


def names_a_thing(text: str, at: int) -> bool:
    return _THINGS.search(text[max(at - 14, 0) : at]) is not None


def mention_at(text: str, at: int, letters: str, option_texts: OptionTexts) -> Mention | None:
    filler = _FILLER.match(text, at)
    assert filler is not None
    start = filler.end()
    rest, letter = text[start : start + 600].partition("\n")[0], _LETTER.match(text, start)
    index = letters.find(letter[1].upper()) if letter else -1
    own_words = index >= 0 and option_texts.opening(rest[1:]) == index
    # "C. difficile" and "B cells" are options' words, whatever letters those options have.
    worded = option_texts.opening(rest, longer_than=1 if letter else 0)
    if worded is None and not own_words and (species := _SHORT_SPECIES.match(rest)):
        worded = option_texts.species(species[0])
    if worded is not None and not own_words and not (letter and rest[1:2] == ")"):
        clause = re.split(r"[.;]\s|, (?:which|as|since|not|but|while)\b|\bbecause\b", rest)[0]
        several = option_texts.within(clause) - {worded} and re.search(r" (?:or|and) ", clause)
        return Mention(None if several else worded, start, start)
    if not letter or index < 0:
        return None
    if not (
        own_words
        or _ENDS_A_LABEL.match(text, letter.end())
        or (letter[1] in "BCDEFGHJ" and (rest[2:3].isupper() or text[at - 1 : at] == ":"))
    ):
        return None
    another = _ANOTHER.match(text, letter.end())
    other = another and (another[1] or another[2])
    return Mention(None if other and other in letters.replace(letters[index], "") else index, start, letter.end())
