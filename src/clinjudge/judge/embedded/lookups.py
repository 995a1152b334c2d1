"""Decide which of a rubric's criteria the embedded judge can answer by looking in the note."""

import re

from clinjudge.judge.embedded.clauses import has_subject
from clinjudge.judge.embedded.kinds import has_clinical_words, kind_named, names_a_class
from clinjudge.judge.embedded.statements import INVERTED, OPINION, about_the_note, bare, to_statement
from clinjudge.text.headings import known_section
from clinjudge.text.numerals import HIGH_RISK

_OF_THE_WRITING = re.compile(
    r"\b(?:transcript|conversation|reference|said|discussed|sentences?|statements?|headings?|sections?|word(?:s|ing)?|"
    r"abbreviations?|jargon|language|tone|spelling|grammar|typos?|errors?|mistakes?|format\w*|twice|repe[at]\w+|"
    r"(?:in)?correct\w*|(?:in)?consistent\w*|contradict\w*|invent\w*|hallucinat\w*|fabricat\w*|unclear|clearly|"
    r"(?:un)?necessary|(?:ir)?relevant|unsafe|enough|good|proper\w*|information|anything|filler|bias\w*|"
    r"every|each|all|only|more than|fewer|less than|at least|without|written|organi[sz]ed)\b",
    re.I,
)
_LONGEST_SOUGHT_WORDS = 16


def _is_clinical(text: str) -> bool:
    return bool(has_clinical_words(text) or known_section(text) or kind_named(text) or HIGH_RISK.search(text))


def asks_what_a_note_holds(criterion: str) -> bool:
    """Tell whether the embedded judge can answer a rubric's criterion by looking in the note.

    This is stricter than for a checklist, since a rubric mostly asks how a note is written.
    """
    text = bare(criterion)
    asks = "?" in criterion or INVERTED.fullmatch(text) or re.match(r"(?:the |this )?note\b", text, re.I)
    about = about_the_note(text)
    sought = about[1] if about else text
    if not about and not (has_subject(text) or _is_clinical(text)):
        return False  # such as "Easy to read"
    if names_a_class(sought) or (" or " in sought and not sought.lower().startswith(("whether", "if"))):
        return False
    if (asks and not about) or _OF_THE_WRITING.search(sought) or OPINION.search(f"of {sought}"):
        return False
    return len(sought.split()) <= _LONGEST_SOUGHT_WORDS and to_statement(criterion) is not None
