"""Finds the label that opens a statement, and the values that record nothing."""

import re

from clinjudge.text.titles import names_a_field

LABEL = re.compile(r"[*_]{0,2}([^\W\d_][^:：.!?\n]{0,60}?)[*_]{0,2}[:：][*_]{0,2}(?=\s|$|[^\W\d_]|(?<!\d:)\d)")

_UNRECORDED = r"(?:discussed|mentioned|documented|specified|recorded|addressed|available|stated|assessed|provided)"
_NO_VALUE = re.compile(
    r"(?:n/?a|tbd|tbc|todo|null|nan|undefined|unknown|not applicable|not obtained|"
    r"click (?:or tap )?(?:here )?to enter (?:text|a date)|choose an item|"
    r"no consta|non renseigné|keine angaben?|não informado|"
    r"(?:(?P<subject>[a-z /-]{1,40}?) (?:was |were )?)?(?:not|none|nothing) (?:(?:was|were|explicitly|specifically) )?"
    rf"{_UNRECORDED}|no (?P<lacking>[\w ,/-]{{1,60}}?)(?: was| were)? (?:{_UNRECORDED}|captured)|"
    r"no (?:\w+ )?(?:information|details|data))"
    r"(?: (?:in|during|at) (?:the|this) \w+)?",
    re.I,
)
_OF_ONE_THING = re.compile(r"(?i)\b(?:dos\w+|frequency|duration|route|strength|timing|date|severity|type|name)\b")
_BRACKETED = re.compile(r"\[(?:(?:insert|enter|add|specify|describe|list|fill in|include) )?([^\[\]]{0,80})\]", re.I)


def says_nothing(sentence: str) -> bool:
    """Tell whether a sentence records nothing, as "N/A", "Allergies: not discussed" and "[Patient name]" do.

    "Allergies: none" and "[Codeine]" say something.
    """
    label = LABEL.match(sentence)
    value = sentence[label.end() if label else 0 :].strip(" .*-–—")
    if bracketed := _BRACKETED.fullmatch(value):
        value = bracketed[1]
        if names_a_field(re.sub(r"(?i)\b(?:x{2,4}|dd|mm|y{2,4}|if any|if applicable)\b", "", value)):
            return not label or names_a_field(label[1])
    if (found := _NO_VALUE.fullmatch(value)) is None:
        return False
    about = found["subject"] or found["lacking"] or ""
    # "Warfarin: dose not specified" still says that the patient takes it.
    named = f"{label[1] if label else ''} {about}" if _OF_ONE_THING.search(about) else about
    return names_a_field(named)
