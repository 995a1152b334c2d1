"""Turns a note's sentences into atomic facts by rule."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from clinjudge.judge.embedded.clauses import IMPERATIVE, STARTS_WITH_VERB, VERB, has_subject, split_clauses
from clinjudge.judge.questions import Fact
from clinjudge.text.headings import ASSESSMENT_SECTIONS, BODY_SYSTEMS, HEADING_WORDS, PLAN_SECTIONS, known_section
from clinjudge.text.labels import LABEL, says_nothing
from clinjudge.text.segment import Segment
from clinjudge.text.titles import names_a_field, names_a_part

RELATIVES = (
    r"mother|father|sister|brother|parents?|siblings?|son|daughter|aunt|uncle|cousin|grand(?:mother|father|parents?)|"
    r"mom|mum|dad|wife|husband|partner"
)
_TITLE = r"M(?:r|rs|s|x|iss)\.? "
_INTRODUCED = re.compile(
    rf"(?:{_TITLE})?(?!The|This|He\b|She\b|Patient|Client|Pt\b)"
    r"((?:[A-Z][\w-]+ ){0,2}[A-Z][\w-]+) is an? (?:\w+,? ){0,2}\d+[- ]y"
)
_NONE = re.compile(
    r"(?:none|nil|no|n|neg|negative|absent|denies|denied)(?: (?:known|reported|noted|of note|regular))?", re.I
)
_STRUCTURAL_LABEL = re.compile(
    r"medical (?:reasoning|treatment)|additional testing|patient agreements?|treatment|testing|problem \d+", re.I
)
_BARE_LABEL = re.compile(r"^(pmhx?|[dfs]hx?|fmhx?|hpc|pc|imp|ddx)(?: ?[-–:] ?| (?!of\b))(?=\w)", re.I)
_TURNS_THE_SENSE = re.compile(r"(?i)\b(?:den(?:y|ie[sd])|not|negatives?|ruled out|discontinued|stop\w*|avoid|if)\b")
"""In a heading, these say that what stands under it is not so, or not yet."""
_LEADS_IN = re.compile(r"denies|reports|(?:positive|negative) for", re.I)
_STATUS = re.compile(
    r"(?:(?:well|poorly|not)[- ])?(?:(?:un)?(?:stable|controlled|changed)|improv|worse|resolv|doing|mild|severe)", re.I
)
_FRAMES = {
    "Allergies": "The patient is allergic to {}",
    "Medications": "The patient takes {}",
    "Past medical history": "The patient has a history of {}",
    "Surgical history": "The patient has had {}",
    "Family history": "The patient has a family history of {}",
    "Chief complaint": "The patient presents with {}",
    "Assessment": "The doctor's assessment is {}",
    "Differential diagnosis": "The doctor considers {} possible",
    "Immunizations": "The patient's immunizations: {}",
    "Results": "The patient's results show {}",
}
_OPENING = r"^(?:on examination, )?(?:the (?:patient(?:'s| has| is)?|plan (?:is to|includes)|doctor's assessment is) )?"
_NONE_OF = {
    "Allergies": "known allergies",
    "Medications": "medications",
    "Family history": "family history of illness",
    "Past medical history": "past medical problems",
    "Surgical history": "past surgery",
}
_LONGEST_FRAGMENT_WORDS, _LONGEST_TOPIC_WORDS = 14, 6
_EXAMINED = {"Physical exam", "Objective", "Vitals", "Mental status exam"}


def without_frame(fact: str) -> str:
    """All facts open alike, which would make any two seem related."""
    return re.sub(_OPENING, "", fact, flags=re.I)


def split_facts(sentences: Sequence[Segment]) -> list[Fact]:
    facts = []
    about_relative = False
    name = patient_name(sentences)
    for sentence, following in zip_longest(sentences, sentences[1:]):
        # After "Her mother has diabetes", "she" may not be the patient.
        keep_pronoun = about_relative or sentence.section == "Family history"
        text = name.sub("The patient", sentence.words) if name else sentence.words
        # A heading that is a claim of its own would only blur each fact below it.
        topic = sentence.place or (
            sentence.topic if len((sentence.topic or "").split()) <= _LONGEST_TOPIC_WORDS else None
        )
        if sentence.place and LABEL.match(text):
            text = text.replace(":", "", 1)  # or the label would take the place of the row
        texts = (
            []
            if says_nothing(sentence.statement)
            else sentence_facts(text, sentence.section or "", topic, keep_pronoun=keep_pronoun)
        )
        context = [own for own in (sentence.section, *sentence.parents) if own and own != sentence.text]
        if texts and any(
            _TURNS_THE_SENSE.search(own) for own in context if own != topic or not _LEADS_IN.fullmatch(own)
        ):
            texts = [": ".join([*(own for own in context if not names_a_part(own)), sentence.statement])]
        is_passed_on = following is not None and following.topic == text.strip("*_: ")
        if not (texts or is_passed_on or says_nothing(sentence.statement)):
            texts = [" ".join(sentence.statement.split())]  # no rule could word it, and it is still a claim
        facts += [Fact(text, sentence) for text in dict.fromkeys(texts)]
        about_relative = re.match(rf"(?:his|her|the patient's) (?:{RELATIVES})\b", sentence.text, re.I) is not None
    return facts


def patient_name(sentences: Sequence[Segment]) -> re.Pattern[str] | None:
    """The name that the note introduces, in the forms in which it opens a sentence."""
    introduced = next(filter(None, (_INTRODUCED.match(sentence.text) for sentence in sentences)), None)
    if introduced is None:
        return None
    first, *_, last = introduced[1].split() * 2
    return re.compile(rf"^(?:{_TITLE})?(?:{introduced[1]}|{first}|{last})\b")


def sentence_facts(text: str, section: str = "", topic: str | None = None, *, keep_pronoun: bool = False) -> list[str]:
    text = " ".join(re.sub(r"(?<!\d)\*+|\*+(?!\d)|__|`", "", text).split())
    text = re.sub(r"\[([^\[\]]*)\](?=\W*$)", r"\1", text)
    text = _BARE_LABEL.sub(r"\1: ", text)
    if opening := re.match(r"(?i)(on exam(?:ination)?, )|the plan is to (?=.*, )", text):
        text, section = text[opening.end() :], "Physical exam" if opening[1] else "Plan"
    if topic and _LEADS_IN.fullmatch(topic):
        text, topic = f"{'no ' if topic.lower().startswith(('d', 'n')) else ''}{_lower_first(text)}", None
    facts = []
    label = LABEL.match(text)
    if label and not VERB.search(label[1]):
        topic, text = label[1].strip(), text[label.end() :].strip()
        if section in ASSESSMENT_SECTIONS and not is_structural_label(topic) and not known_section(topic):
            facts.append(_FRAMES.get(section, _FRAMES["Assessment"]).format(_lower_first(topic)))
    if topic and (named := known_section(topic)) and section not in PLAN_SECTIONS | ASSESSMENT_SECTIONS:
        section = named
    if topic and (known_section(topic) or is_structural_label(topic)):
        topic = None
    text = text.rstrip(".:;, ") if not re.search(r"\b[a-z]\.[a-z]\.$", text) else text
    said, comma, rest = text.rpartition(", ")
    if comma and says_nothing(rest):
        text = said  # "Lisinopril 40 mg, frequency not specified"
    if re.search(r"[^\W_]", text):
        facts += [_framed(clause, section, topic, keep_pronoun) for clause in split_clauses(text) if clause.strip()]
    return [f"{fact[0].upper()}{fact[1:].rstrip('.')}." for fact in facts if fact]


def is_structural_label(label: str) -> bool:
    is_a_heading = HEADING_WORDS.fullmatch(label.split()[-1]) and names_a_field(label)
    return bool(_STRUCTURAL_LABEL.fullmatch(label) or is_a_heading)


def _framed(clause: str, section: str, topic: str | None, keep_pronoun: bool) -> str:
    """The clause as a sentence that is clear without its heading."""
    clause = clause.strip(", ")
    is_a_value = _NONE.fullmatch(clause) or re.match(r"(?i)[<>]?\d|yes$", clause)
    if section in ASSESSMENT_SECTIONS and not (_STATUS.match(clause) or is_a_value):
        topic = None  # the diagnosis is a fact of its own, and its plan is clear without it
    if _NONE.fullmatch(clause) and topic and re.fullmatch(RELATIVES, topic, re.I):
        return f"The patient's {topic.lower()}: no known illness"
    if topic and re.match(r"no\b", topic, re.I):
        return f"The patient has {topic.lower()} ({clause})"
    if _NONE.fullmatch(clause):
        lacking = _lower_first(topic) if topic else _NONE_OF.get(section)
        return f"The patient has no {lacking}" if lacking else ""
    names_a_system = topic is not None and BODY_SYSTEMS.fullmatch(topic) is not None
    if has_subject(clause) or STARTS_WITH_VERB.match(clause):
        sentence = _with_subject(clause, section, keep_pronoun)
        return f"{topic}: {_lower_first(sentence)}" if topic and not names_a_system else sentence
    body = _lower_first(re.sub(r"(?i)^positive for ", "", re.sub(r"(?i)^(?:nil|negative for)\b", "no", clause)))
    denies = re.match(r"no\b", body) is not None
    if topic and not (names_a_system and (denies or len(body.split()) > 3)):
        body = f"{_lower_first(topic)}: {body}"
        if not re.fullmatch(RELATIVES, topic, re.I):
            planned = section in PLAN_SECTIONS - ASSESSMENT_SECTIONS
            lead = "On examination, " if section in _EXAMINED else "The plan for " if planned else ""
            return (lead or "The patient's ") + body
    if kin := re.fullmatch(rf"((?:maternal |paternal )?(?:{RELATIVES}))(?::| with| -)? (?!and )(.+)", body, re.I):
        return f"The patient's {kin[1]} {'' if re.match(r'(?:died|passed|alive)', kin[2]) else 'has '}{kin[2]}"
    if section in PLAN_SECTIONS and (IMPERATIVE.match(body) or section not in ASSESSMENT_SECTIONS):
        return f"The plan {'is to' if IMPERATIVE.match(body) else 'is' if denies else 'includes'} {body}"
    if section in _EXAMINED:
        return f"On examination, {'the patient has ' if denies else ''}{body}"
    if denies and section == "Family history" and "family" not in body:
        return f"The patient has no family history of {body[3:]}"
    if re.fullmatch(r"nkd?a", body, re.I) or (section == "Allergies" and "allerg" in body):
        return f"The patient is {body}" if body.startswith("allergic") else f"The patient has {body}"
    frame = _FRAMES.get("Assessment" if section == "Assessment and plan" else section)
    if frame and not denies:
        return frame.format(body)
    if IMPERATIVE.match(body):
        return f"The plan is to {body}"
    if re.match(r"(?:patient|client|pt|therapist|doctor|he|she|they|your?|the|his|her|this|it|if)\b", body, re.I):
        return _with_subject(clause, section, keep_pronoun)
    if re.search(r"\b(?:patient|client)\b", body) or len(body.split()) > _LONGEST_FRAGMENT_WORDS:
        return clause
    if re.match(r"(?:used|tried|seen|worked|lived|smoked|vomited|noticed) ", body):
        return f"The patient {body}"
    is_state = re.match(
        r"not |able|unable|allergic|\d+[- ](?:y/?o|year)|(?:non|ex)-|(?:eat|drink|feel|tak|liv|work)ing", body
    )
    return f"The patient {'is' if is_state else 'has'} {body}"


def _with_subject(clause: str, section: str, keep_pronoun: bool) -> str:
    if STARTS_WITH_VERB.match(clause):
        by_doctor = re.match(
            r"(?:discussed|advised|recommended|prescribed|ordered|encouraged|explored)\b", clause, re.I
        )
        planned = section in PLAN_SECTIONS and re.match(r"will\b", clause, re.I)
        return f"{'The doctor' if by_doctor or planned else 'The patient'} {_lower_first(clause)}"
    clause = re.sub(r"^(?:I|we) (?=will|would|\w+ed\b)", "The doctor ", clause, flags=re.I)
    clause = re.sub(r"^(?:I|we) (recommend|believe|think|suspect|want|advise)\b", r"The doctor \1s", clause, flags=re.I)
    clause = re.sub(r"^(?:patient|pt)\b", "The patient", clause, flags=re.I)
    clause = re.sub(r"^(?=(?:client|therapist|doctor)\b)(\w)", lambda m: f"The {m[1].lower()}", clause, flags=re.I)
    clause = re.sub(r"^your\b", "The patient's", clause, flags=re.I)
    if keep_pronoun:
        return clause
    clause = re.sub(r"^(?:he|she)\b(?!['’])", "The patient", clause, flags=re.I)
    return re.sub(r"^(?:his|her)\b", "The patient's", clause, flags=re.I)


def _lower_first(text: str) -> str:
    return text[0].lower() + text[1:] if re.match(r"[A-Z][a-z]+\b(?<!^Dr)|A ", text) else text
