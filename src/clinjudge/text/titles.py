"""Tells a title that could stand in any patient's note from one that says something of this patient."""

import re
from functools import lru_cache

from clinjudge.text.headings import BODY_SYSTEMS, known_section
from clinjudge.text.vocabulary import vocabulary

_PARTS = ("parts of a note", "everyday words")
_FIELDS = (*_PARTS, "fields")
_SYSTEM = re.compile(rf"\b(?:{BODY_SYSTEMS.pattern})\b(?= (?:exam|system|history|findings|review|assessment))", re.I)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
DATE = re.compile(
    r"(?:\d{1,4}[/.-]\d{1,2}[/.-]\d{1,4}|\d{1,2}/\d{1,2}|(?:day|week|visit) \d{1,2}|\d\d?:\d\d|"
    rf"\d{{1,2}}(?:st|nd|rd|th)?[ -]{_MONTH}(?:[ -]\d{{2,4}})?|{_MONTH} \d{{1,4}}(?:, \d{{4}})?)"
    r"(?:[, T]++\d\d?:?\d\d)?",
    re.I,
)
# "Hospital course" names a part of a note, but "Hospital admission" is something that is done.
_ORDER = re.compile(
    r"(?!reason|history|response|plan|what|on\b|at\b).+ (?:admission|referral|consult|consultation|therapy|exercise|"
    r"(?<!and )counsell?ing|test|home|work|surgery|change|now|needed|completed|again|overnight|well)|"
    r"(?:discharge|admission|review|return|exercise|therapy|referral) today|well|full code"
)
_CATEGORY = re.compile(
    r"\b(?:plans?|\w{3,}s|education|advice|netting|net|reasoning|rationale|making|summary|information|disposition|"
    r"treatment|testing|management|monitoring|history|assessment|impression|discussion|up|lifestyle|therapy|do|next|"
    r"counsell?ing|help|homework|workup|diet|activity|safety|other|today|medication|maintenance|formulation|arrange)$"
)


def is_generic_heading(title: str) -> bool:
    """Tell whether a title is a usual name for a section."""
    return _is_known(title) or _is_made_of(title, "parts of a note")


@lru_cache(maxsize=4096)
def names_a_part(title: str) -> bool:
    """Tell whether a title names a part of a note, as "Hospital course" and "What we talked about" do.

    What stands under such a title is clear without it.
    """
    return _is_known(title) or (_is_made_of(title, *_PARTS) and not _is_an_order(title))


@lru_cache(maxsize=4096)
def names_a_field(title: str) -> bool:
    """Tell whether a title names a part of a note, or a field such as "Tobacco use" that needs its value."""
    return _is_known(title) or (_is_made_of(_SYSTEM.sub("", title), *_FIELDS) and not _is_an_order(title))


def names_a_category(title: str) -> bool:
    """Tell whether a title can head a part of a plan, where a single word such as "Referral" may be the plan itself."""
    return _is_known(title) or (names_a_field(title) and _CATEGORY.search(" ".join(title_words(title))) is not None)


def names_a_column(title: str) -> bool:
    title = re.sub(r"\((?:[^()]{0,8}/[^()]{0,8}|[^()\s]{1,5})\)", "", title).strip("*_ ")  # a unit
    return bool(DATE.fullmatch(title)) or _is_made_of(title, *_FIELDS, "columns")


def names_a_document(title: str) -> bool:
    """Tell whether a title is like "Cardiology Clinic Note". "Annual diabetes review" says the patient has diabetes."""
    words = title_words(title)
    if len(words) < 2 or words[0] == "reason" or known_section(title):
        return words in (["note"], ["addendum"])
    return words[-1] in vocabulary("documents") and _is_made_of(title, *_FIELDS, "settings", "roles")


def title_words(title: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"['’]", "", title.casefold()).replace("&", " and "))


def _is_known(title: str) -> bool:
    return bool(known_section(title) or BODY_SYSTEMS.fullmatch(title))


def _is_made_of(title: str, *lists: str) -> bool:
    words = title_words(title)
    return vocabulary(*lists).issuperset(words) and words[:2] != ["here", "is"]  # which opens a chat model's remark


def _is_an_order(title: str) -> bool:
    return _ORDER.fullmatch(" ".join(title_words(title))) is not None
