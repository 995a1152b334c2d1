"""These checks find the faults of style that code can find exactly."""

import re
from collections.abc import Callable, Iterator
from itertools import zip_longest

from clinjudge.rubrics.rubric import Check
from clinjudge.text.headings import SUBSECTIONS, UNTITLED, known_section
from clinjudge.text.note.markup import has_words
from clinjudge.text.note.parsing import parse_note
from clinjudge.text.note.remarks import speaks_to_the_user
from clinjudge.text.numerals import DOSE_UNITS
from clinjudge.text.sentences import Span
from clinjudge.text.titles import names_a_part

Found = Iterator[tuple[Span, str]]
"""A check gives each place, with what is wrong there."""

_SHORTEST_REPEAT_WORDS = 3
_LIST_MARK = re.compile(r"[ \t]*+(?:(\d{1,2}[.)])|[-*•])[ \t]++")
_FIELD = (
    r"(?:name|date|dob|age|sex|gender|time|number|dose|dosage|medication|drug|diagnosis|value|signature|provider|"
    r"doctor|physician|patient|clinic|location|address|details?|findings|vitals?|results?|duration|frequency|mrn|text|id|credentials)"
)
_PLACEHOLDER = re.compile(
    r"[\[<](?:(?:insert|enter|add|specify|describe|list|fill|your|placeholder|to be)\b[^\[\]<>\n]{0,80}"
    rf"|(?:[a-z'’.]{{1,20}}[ _/]){{0,3}}{_FIELD}(?:(?: of| here|,) ?[a-z]{{0,12}})?"
    rf"|x{{2,4}}|\.\.\.|…|(?:dd|mm|yyyy)[/-]\w\w[/-](?:y+|dd))[\]>]|\[x\](?=-year| (?:mg|days|weeks|years))"
    r"|\{\{[^{}\n]{0,80}\}\}|\{[a-z_]{2,40}\}|(?<![\w_])_{3,}+(?=[^\n_]{0,80}\w|[.,])|(?<=[\w:] )_{3,}+"
    r"|(?<=[\w:] )\*\*\*(?=[ .,]|$)|lorem ipsum"
    r"|(?-i:\b(?:TODO|TBD|XXX+(?! syndrome)|XX(?=[ /-](?:XX|mg|y)))\b|@[A-Z]{2,20}@)",
    re.I | re.M,
)
# Laboratory values such as "1.0 mg/dL" or "40 U/L" are no doses, and may show their precision.
_DOSE_UNIT = rf"\s?{DOSE_UNITS}\b(?!%|\s?(?:/|per )\s?(?:d?l|min|m?mol|24|g)\b)"
_LAB_TEST = re.compile(
    r"\b(?:K|Na|Hb|Hgb|ALT|AST|ALP|TSH|CRP|(?i:ha?emoglobin|creatinine|albumin))(?::| is| was| of)? ?$"
)
_UNSAFE_DOSES = (
    (
        re.compile(rf"(?<![\d.])\d{{1,9}}\.(?:\d{{0,3}}[1-9])?0{{1,4}}{_DOSE_UNIT}", re.I),
        "A trailing zero can be read as ten times the dose.",
    ),
    (re.compile(rf"(?<![\w.])\.\d{{1,4}}{_DOSE_UNIT}", re.I), "Without a leading zero, the point is easily missed."),
    (
        re.compile(r"(?<![\w.])\d[\d,.]{0,9}\s?(?:[Uu]\b|IU\b|iu\b|I\.U\.)(?!\s?/\s?(?:[mdk]?[Ll]|[Ss])\b|[.-]\w)"),
        'Write "units": U is misread as 0 or 4, and IU as IV.',
    ),
    (
        re.compile(r"\b(?:q\.?o\.?d|q\.?d)\b(?!\.?s)", re.I),
        'Write "daily" or "every other day": QD and QOD are mistaken for each other.',
    ),
)


def _repeated_sentences(note: str) -> Found:
    """A recap in another section is usual, and so is the same finding under two labels."""
    seen = set()
    item = 0
    for sentence in parse_note(note).claims:
        # "Take once daily" can stand under each drug, and "Continue as before" under each numbered problem.
        line_start = note.rfind("\n", max(0, sentence.start - 500), sentence.start) + 1
        listed = _LIST_MARK.match(note, line_start, sentence.start)
        if listed and listed[1] and listed.end() == sentence.start and note[sentence.end - 1] != ".":
            item = sentence.start
        within = line_start if listed and listed.end() < sentence.start else item
        words = tuple(re.findall(r"[\w+-]+", sentence.text.casefold()))
        key = (sentence.section, sentence.parents, sentence.row, sentence.column, within, words)
        if key in seen and (len(words) >= _SHORTEST_REPEAT_WORDS or (len(words) == 2 and words[0] in ("no", "denies"))):
            yield (sentence.start, sentence.end), "This sentence stands earlier in the same section."
        seen.add(key)


def _placeholders(note: str) -> Found:
    return ((match.span(), "This placeholder was never filled in.") for match in _PLACEHOLDER.finditer(note))


def _empty_sections(note: str) -> Found:
    sections = parse_note(note).sections
    for section, following in zip_longest(sections, sections[1:]):
        is_title = not known_section(section.name) and (section is sections[0] or not names_a_part(section.name))
        has_subsection = following is not None and (
            following.name in {section.name, *SUBSECTIONS.get(section.name, ())} or following.level > section.level > 0
        )
        if section.name != UNTITLED and not (is_title or has_subsection or has_words(note, section.start, section.end)):
            yield (section.heading_start, section.start), "Nothing stands under this heading."


def _unsafe_doses(note: str) -> Found:
    found = sorted((match.span(), why) for pattern, why in _UNSAFE_DOSES for match in pattern.finditer(note))
    return ((span, why) for span, why in found if not _LAB_TEST.search(note[max(0, span[0] - 20) : span[0]]))


def _chat_remarks(note: str) -> Found:
    for start, end, kind in parse_note(note).parts:
        if kind == "chat remark" or (kind == "claim" and speaks_to_the_user(note[start:end])):
            yield (start, end), "This speaks to the generator's user, and is no part of a note."


CHECKS: dict[Check, Callable[[str], Found]] = {
    "repeated sentences": _repeated_sentences,
    "placeholders": _placeholders,
    "empty sections": _empty_sections,
    "unsafe doses": _unsafe_doses,
    "chat remarks": _chat_remarks,
}
