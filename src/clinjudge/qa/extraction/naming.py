"""Find the option that stands at a place in a reply, by its letter or its words."""

import re
from dataclasses import dataclass

from clinjudge.qa.extraction import languages
from clinjudge.qa.extraction.wording import OptionTexts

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
