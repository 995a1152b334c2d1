"""Turn a checklist's or a rubric's question into something that the embedded judge can look for."""

import re
from dataclasses import dataclass

from clinjudge.core.questions import YES_NO, Question
from clinjudge.judge.embedded.clauses import has_subject
from clinjudge.judge.embedded.kinds import Kind, has_clinical_words, is_abstract, kind_named, names_a_class
from clinjudge.text.headings import known_section
from clinjudge.text.numerals import HIGH_RISK

_RECORDS = (
    r"(?:mention|say|state|document|record|include|note|report|list|describe|indicate|contain|capture|specify|"
    r"cover|give|name|show|identify|address|reflect|have|refer to|advise|recommend|suggest|explain|confirm|"
    r"acknowledge|discuss|provide|detail|outline|prescribe|call for)"
)
_RECORDED = r"(?:mentioned|stated|documented|recorded|included|noted|reported|listed|described|captured|specified)"
_NOTE = r"(?:(?:the|this) (?:\w+ )?(?:note|summary|documentation|section|plan|assessment|hpi)|it)"
_IN_THE_NOTE = rf"(?: (?:anywhere )?in {_NOTE})?"
_ABOUT_THE_NOTE = [
    re.compile(pattern, re.I)
    for pattern in (
        rf"(?:does|did|do) {_NOTE} (?:\w+ly )?{_RECORDS} (.+)",
        rf"(?:is|was) it {_RECORDED}{_IN_THE_NOTE} (.+)",
        rf"(?:is|are|was|were) there (?:a |any )?(?:mention|record|documentation) (?:of |that )(.+?){_IN_THE_NOTE}",
        rf"(?:is|are|was|were|has|have) (.+?) (?:been )?{_RECORDED}{_IN_THE_NOTE}",
        rf"(?:(?:the )?note )?(?:(?:should|must) {_RECORDS}|mentions|documents|records|includes|lists) (.+)",
        rf"(?!no )(.+?) (?:(?:is|are|was|were|should be|must be) )?"
        rf"(?:documented|recorded|mentioned|listed){_IN_THE_NOTE}",
        r"(?:the )?note (?:says|states|reports|notes|describes) (.+)",
    )
]
_INVERTED = re.compile(
    r"(is|are|was|were|has|have|had|does|do|did|will|can|should) "
    r"(?:((?:the )?(?:patient|client|doctor|clinician|therapist)(?:['’]s \w+)?|he|she|they|there) )?(.+)",
    re.I,
)
_OPINION = re.compile(
    r"\b(?:concise|appropriate(?:ly)?|adequate(?:ly)?|accurate(?:ly)?|sufficient(?:ly)?|thorough(?:ly)?|coherent|"
    r"well[- ](?:written|organi[sz]ed|structured)|readable|professional|logical(?:ly)?|reasonable|justified)\b|"
    rf"^(?:is|was) {_NOTE} |^(?:does|did) the note (?!(?:\w+ly )?{_RECORDS}\b)|"
    r"^(?:what|why|how|when|where|which|who)\b|\b(?:all|every) (?:of )?(?:the )?(?:relevant|important|key|pertinent)\b",
    re.I,
)
_PART_OF_THE_NOTE = re.compile(r"\bthe (\w+)(?: section)? ", re.I)
_A_TIME = r"\b(?:minute|hour|day|week|month|year|night|morning|yesterday|today|since|ago)|day\b"
_ANSWERED_BY = {
    **dict.fromkeys(("whether", "if"), ""),
    **dict.fromkeys(("when", "how long"), _A_TIME),
    **dict.fromkeys(("how much", "how many"), r"\d"),
    "how often": r"\b(?:once|twice|times|daily|nightly|weekly|every|each|per|needed)\b|\d ?(?:a |/ ?)(?:day|week)",
}
_ORDERED = re.compile(
    r"((?:\S+ ){1,5}?)(?:is|are) (?:(start|stop|order)p?ed|(continue|discontinue|prescribe)d)( .+)?", re.I
)
_ALLERGIES = re.compile(r"(?:drug |medication )?allerg(?:y|ies)(?: status)?", re.I)
_DEFINED = re.compile(
    r"(?:(?:does|is) (?:the )?(?:(?P<section>\w+) section)?[^?]{0,50}\? )?"
    r"(?P<topic>[^:.?]{3,50}: (?P<meaning>(?:\S+ ){3}.+))",
    re.I,
)
_ABSTRACT = re.compile(
    r"^(?:any|what|whether|how)\b|\b(?:description|information|observations|results|evaluation|interpretation|reason|"
    r"response|progress|techniques|quotes|assignments|scheduling|reviewing|goals|interventions|stage|details)\b",
    re.I,
)
_OF_THE_WRITING = re.compile(
    r"\b(?:transcript|conversation|reference|said|discussed|sentences?|statements?|headings?|sections?|word(?:s|ing)?|"
    r"abbreviations?|jargon|language|tone|spelling|grammar|typos?|errors?|mistakes?|format\w*|twice|repe[at]\w+|"
    r"(?:in)?correct\w*|(?:in)?consistent\w*|contradict\w*|invent\w*|hallucinat\w*|fabricat\w*|unclear|clearly|"
    r"(?:un)?necessary|(?:ir)?relevant|unsafe|enough|good|proper\w*|information|anything|filler|bias\w*|"
    r"every|each|all|only|more than|fewer|less than|at least|without|written|organi[sz]ed)\b",
    re.I,
)
_LONGEST_SOUGHT_WORDS = 16


@dataclass(frozen=True)
class Statement:
    """Says what to look for in a text: a claim that it must bear out, or a topic that it must cover."""

    text: str
    is_topic: bool = False
    """The note need only touch on it, as with "allergies", where a denial counts."""
    section: str | None = None
    defined: bool = False
    """The topic comes with its definition: "Homework: Any activities for the client between sessions"."""
    within: str | None = None
    """Only this section is searched."""
    kind: Kind | None = None
    needs: str = ""
    """For a question such as "how often", the passage on the topic must match this pattern."""
    is_speech: bool = False
    """It quotes the transcript, and the note need only hold its gist."""


def _bare(item: str) -> str:
    return " ".join(item.split()).rstrip("?.:! ")


def _about_the_note(text: str) -> re.Match[str] | None:
    """Match a question such as "Does the note mention X". The first group is X."""
    return next(filter(None, (pattern.fullmatch(text) for pattern in _ABOUT_THE_NOTE)), None)


def _is_definition(text: str) -> bool:
    concrete = re.search(r"\d\s?[a-z%/]", text) or has_clinical_words(text)
    return not concrete and _ABSTRACT.search(text) is not None and not has_subject(" ".join(text.split()[:3]))


def to_statement(item: str) -> Statement | None:
    """Return what to look for, or None for an opinion, an open or an abstract question, which no entailment answers."""
    text = _bare(item)
    if (defined := _DEFINED.fullmatch(text)) and _is_definition(defined["meaning"]):
        return Statement(defined["topic"], is_topic=True, defined=True, within=known_section(defined["section"] or ""))
    asks = item.rstrip().endswith("?") or re.match(r"(?:is|are|was|were|does|did|do|has) (?:the|it|there) ", text, re.I)
    if not re.search(r"[^\W_]", text) or (asks and _OPINION.search(text)):
        return None
    within = None
    if about := _about_the_note(text):
        part = _PART_OF_THE_NOTE.search(text[: about.start(1)])
        text, within = about[1], known_section(part[1]) if part else None
        if either_way := re.fullmatch(
            r"(whether|if|how(?: long| often| many| much)?|when(?: to)?|where|what|which)"
            r"(?: or not)? (.+?)(?: or not)?",
            text,
            re.I,
        ):
            needs = _ANSWERED_BY.get(either_way[1].lower())
            return None if needs is None else Statement(either_way[2], is_topic=True, within=within, needs=needs)
        text = re.sub(r"^(?:that|any) ", "", text, flags=re.I)
    elif asks and (inverted := _INVERTED.fullmatch(text)):
        verb, subject, rest = inverted.groups()
        text = f"{subject} {verb.lower()} {rest}" if subject else rest
    thing = re.sub(r"^(?:the patient['’]s|the|an?|his|her|their) ", "", text, flags=re.I)
    if (kind := kind_named(thing)) or known_section(thing) or _ALLERGIES.fullmatch(thing):
        return Statement(thing, is_topic=True, section=known_section(thing), within=within, kind=kind)
    if about and is_abstract(thing):
        return None
    if (order := _ORDERED.fullmatch(text)) and not re.match(r"(?i)(?:the )?(?:patient|client|s?he|they|no)\b", text):
        # The model takes "lisinopril is started" for an act that is done, which a plan does not bear out.
        return Statement(f"{(order[2] or order[3]).capitalize()} {order[1].strip()}{order[4] or ''}.", within=within)
    return Statement(text if has_subject(text) else thing, within=within)


def _is_clinical(text: str) -> bool:
    return bool(has_clinical_words(text) or known_section(text) or kind_named(text) or HIGH_RISK.search(text))


def asks_what_a_note_holds(criterion: str) -> bool:
    """Tell whether the embedded judge can answer a rubric's criterion by looking in the note.

    This is stricter than for a checklist, since a rubric mostly asks how a note is written.
    """
    text = _bare(criterion)
    asks = "?" in criterion or _INVERTED.fullmatch(text) or re.match(r"(?:the |this )?note\b", text, re.I)
    about = _about_the_note(text)
    sought = about[1] if about else text
    if not about and not (has_subject(text) or _is_clinical(text)):
        return False  # such as "Easy to read"
    if names_a_class(sought) or (" or " in sought and not sought.lower().startswith(("whether", "if"))):
        return False
    if (asks and not about) or _OF_THE_WRITING.search(sought) or _OPINION.search(f"of {sought}"):
        return False
    return len(sought.split()) <= _LONGEST_SOUGHT_WORDS and to_statement(criterion) is not None


def can_look_up(question: Question) -> bool:
    is_plain = question.answers == YES_NO and question.sees == ("note",)
    return is_plain and not question.needs_llm and asks_what_a_note_holds(question.text)
