"""Recognise questions for a kind of content, such as "vital signs", whose own words need not be in the note."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache

from clinjudge.judge.embedded.mismatches import drugs_in
from clinjudge.judge.wording import plain, terms
from clinjudge.text.headings import ASSESSMENT_SECTIONS, PLAN_SECTIONS
from clinjudge.text.segment import Segment
from clinjudge.text.vocabulary import vocabulary

_RELATIVES = (
    r"mother|father|sister|brother|parents?|siblings?|son|daughter|aunt|uncle|cousin|grand(?:mother|father|parents?)|"
    r"mom|mum|dad|wife|husband|partner"
)


@dataclass(frozen=True)
class Kind:
    name: str
    asked_as: str
    sections: Collection[str]
    """Whatever stands under these headings is of this kind."""
    cues: str
    """This pattern matches wording that shows the kind anywhere else."""
    not_under: frozenset[str] = frozenset()

    def holds(self, segment: Segment) -> bool:
        cued = segment.section not in self.not_under and re.search(rf"(?i)\b(?:{self.cues})", segment.text)
        of_another = self.not_under >= _FAMILY and re.search(_OF_A_RELATIVE, segment.text)
        return segment.section in self.sections or bool(cued and not of_another)


_SMOKING = r"smok(?:er|e[sd]|ing)|(?:not|n.t) smoke|tobacco|cigar|vap(?:e|ing)|pack[- ]years?|non-?smok"
_ALCOHOL = (
    r"alcohol(?! (?:wipe|swab|gel|rub))|etoh|teetotal|beers?\b|wine|units (?:a|per) week|(?:non-?|social )drinker|"
    r"drinks? socially"
)
_FAMILY = frozenset({"Family history"})
_OF_A_RELATIVE = rf"(?i)\b(?:{_RELATIVES}) (?:is|was|has|had|smok|drinks)"
_KINDS = (
    Kind(
        "the reason for the visit",
        r"reasons? for (?:the |this )?(?:visit|consultation|attendance|encounter)|(?:chief|presenting|main) "
        r"(?:complaint|problem|concern)s?",
        ("Chief complaint", "History of present illness", "Subjective"),
        r"present(?:s|ed|ing)\b|complain|c/o|(?:here|seen|in|attends?) (?:today )?(?:for|with)\b|history of|hx of",
        PLAN_SECTIONS,
    ),
    Kind(
        "examination findings",
        r"(?:(?:physical|clinical) )?exam(?:ination)?(?: findings)?|(?:physical|objective) findings",
        ("Physical exam", "Mental status exam", "Objective"),
        r"(?:on|physical) exam|o/e\b|exam(?:ination)? (?:show|reveal|is|was)|auscultat|palpation|heart sounds",
        PLAN_SECTIONS,
    ),
    Kind(
        "vital signs",
        r"vital signs|vitals|observations",
        ("Vitals",),
        r"vital signs|vitals|afebrile|(?:bp|blood pressure|pulse|hr|heart rate|temp(?:erature)?|rr|"
        r"resp(?:iratory)? rate|spo2|"
        r"sats?|saturation)\b\D{0,30}(?:\d|(?:is|was|are|were) (?:normal|high|low|elevated|raised))",
        PLAN_SECTIONS,
    ),
    Kind(
        "past medical history",
        r"(?:past )?medical history|past history|pmh",
        ("Past medical history", "Surgical history"),
        r"pmh|medical history|h/o\b|(?<!family )(?<!day )(?<!week )(?<!month )(?<!year )(?<!/\d )history of|"
        r"diagnosed with|known to have|(?:otherwise|previously) (?:well|healthy|fit)",
        PLAN_SECTIONS | _FAMILY,
    ),
    Kind(
        "current medications",
        r"(?:current|regular|home|usual) (?:medications?|medicines?|meds)|(?:medication|drug) (?:history|list)",
        ("Medications",),
        r"(?<!new )(?:medications?|medicines?|meds)\b(?! prescribed)|refill|"
        r"tak(?:es|ing)\b(?! (?:an? |deep|time|part|place|care|longer|up|walks))|"
        r"continu\w+ (?:to take|.{1,40}\d ?(?:mg|mcg|units))|"
        r"(?:on|uses|using) \w+ \d+ ?(?:mg|mcg|units)",
        frozenset({"Allergies"}),
    ),
    Kind(
        "social history",
        r"social history",
        ("Social history",),
        rf"{_SMOKING}|{_ALCOHOL}|lives (?:with|alone|in|at)|works (?:as|in|at)|occupation|retired|married|unemployed",
        _FAMILY,
    ),
    Kind("smoking", r"(?:smoking|tobacco)(?: (?:status|history|use))?", (), _SMOKING, _FAMILY),
    Kind("alcohol", r"alcohol(?: (?:status|history|use|intake|consumption))?", (), _ALCOHOL, _FAMILY),
    Kind(
        "family history",
        r"family history",
        ("Family history",),
        rf"family (?:history|hx)|fhx?\b|(?!wife|husband|partner)(?:{_RELATIVES}|grand\w+) "
        r"(?:has|had|have|died|with|was diagnosed)",
    ),
    Kind(
        "an assessment",
        r"assessment|(?:working |likely )?diagnosis|(?:clinical )?impression",
        ASSESSMENT_SECTIONS,
        r"diagnosis|impression|likely|probabl|consistent with|suggestive of|suspect",
    ),
    Kind(
        "a plan",
        r"(?:treatment |management )?plan",
        PLAN_SECTIONS,
        r"plan\b|prescrib|advised|recommend|refer(?:red|ral)|ordered|will (?:start|order|check)",
    ),
    Kind(
        "follow-up",
        r"follow[- ]?up(?: (?:plans?|arrangements?|instructions|appointment|visit))?",
        ("Follow-up",),
        r"follow[- ]?up|f/u\b|rtc\b|re-?(?:view|check|assess|evaluat)\w*\b.{0,40}\b(?:in|if|after|next)\b|"
        r"return (?:in|to (?:the )?(?:clinic|office)|if)|(?:come|call) back|see \w+ (?:back|again)|"
        r"check\b.{0,40}\bin \w+ (?:day|week|month)",
        frozenset({"Chief complaint", "History of present illness", "Subjective"}),
    ),
)

# Any of countless words can be an instance of these, so only a language model can tell that one is there.
_ABSTRACT = re.compile(
    r"(?:^|\s)(?:onset|duration|severity|frequency|timing|time ?line|course|location|site|character|nature|cause|"
    r"triggers?|factors?|flags?|symptoms|signs|findings|features|doses?|dosage|route|directions|advice|instructions|"
    r"education|precautions|net(?:ting)?|rationale|reasoning|reasons?|goals?|concerns|expectations|ideas|options|"
    r"risks|benefits|comorbidities|differentials?|diagnoses|interventions?|treatments?|occupation|age|sex|gender|name|"
    r"job|negatives|positives|structure|layout|flow|date|indication|prognosis|steps|referrals|tests|medications?|medicines?|drugs?)$",
    re.I,
)
_HEAD_ENDS = re.compile(r" (?:of|for|in|on|to|about|that|which|such as) ", re.I)
_ARTICLE = re.compile(r"^(?:the patient['’]s|the|any|an?|his|her|their) ", re.I)
_A_CLASS = re.compile(
    r"\b(?:an?|any|new) (?:new )?(?:medicine|medication|drug|antibiotic|opioid|analgesic|painkiller|steroid|"
    r"anticoagulant|test|investigation|procedure|symptom|complaint|child|adult)s?\b|\bimaging\b",
    re.I,
)


def names_a_class(text: str) -> bool:
    """Tell whether the text names a class, such as "an antibiotic", where a note would say "amoxicillin"."""
    return _A_CLASS.search(text) is not None


def kind_named(thing: str) -> Kind | None:
    return next((kind for kind in _KINDS if re.fullmatch(kind.asked_as, _ARTICLE.sub("", thing), re.I)), None)


def is_abstract(thing: str) -> bool:
    """Tell "the severity of the pain" from "a dose of 10 mg" or "no red flags", which name what to look for."""
    head = _HEAD_ENDS.split(thing, maxsplit=1)[0]
    named = re.search(r"(?i)\d|\b(?:no|denies|is|are|was|were|has|have|had|takes)\b", thing)
    return not named and _ABSTRACT.search(head) is not None


def has_clinical_words(text: str) -> bool:
    return bool(_clinical_terms().intersection(terms(plain(text))) or drugs_in(text))


@cache
def _clinical_terms() -> frozenset[str]:
    return frozenset(terms(" ".join(vocabulary("clinical words"))))
