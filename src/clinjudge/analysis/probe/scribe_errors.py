"""Plant the subtler errors that scribes make, where the words are all in the transcript and the meaning is not."""

import re
from collections.abc import Callable, Iterator, Sequence

from clinjudge.analysis.probe.changes import Change, Edit, ProbedNote, deleted, replaced
from clinjudge.analysis.probe.planting import DRUGS
from clinjudge.analysis.probe.transcript_index import content_words
from clinjudge.text.headings import PLAN_SECTIONS
from clinjudge.text.phrases import capitalised
from clinjudge.text.segment import Segment

_TEST = (
    r"MRI|CT(?: scan)?|x-?rays?|ultrasound|echocardiogram|ECG|EKG|biopsy|colonoscopy|endoscopy|mammogram|"
    r"blood tests?|bloods|lipid panel|CBC|urinalysis|(?:urine|stool) (?:culture|sample|test)|spirometry|stress test"
)
_DRUG = "|".join(DRUGS)
_ORDERS = re.compile(r"(?i)\b(?:order|arrang|schedul|obtain|request|book|check|repeat|refer)\w*")
_STARTS = re.compile(r"(?i)\b(?:start|begin|prescri|initiat|trial)\w*")
_PAST = re.compile(r"(?i)\b(?:was|were|had|ago|last|previous\w*|show\w+|reveal\w+|stop\w*)\b")
_DENIED = re.compile(r"(?i)\b(?:no|not|nil|denies|without|avoid|if)\b")
_DONE = re.compile(r"(?i)\b(?:results?|show\w*|reveal\w*|normal|did|looked|looks|reviewed)\b")
# Each symptom has the sign that a scribe might make of it, and words that would show that it was examined.
_SIGNS = {
    "pain": ("tenderness", "tender tenderness palpation press push touch"),
    "swelling": ("oedema", "edema oedema effusion"),
    "cough": ("a cough with crackles", "crackles rales crepitations lungs"),
    "wheezing": ("a wheeze", "lungs listen auscultation"),
    "weakness": ("reduced strength", "strength power"),
    "numbness": ("reduced sensation", "sensation sensory"),
    "stiffness": ("a reduced range of motion", "range motion flexion"),
    "fever": ("a raised temperature", "temperature febrile afebrile vitals"),
}
_DOUBT = r"possible|probable|suspected|(?:most )?likely|concern(?:ing)? for|suspicio(?:n|us) (?:of|for)|rule out"
_SPOKEN_DOUBT = re.compile(r"(?i)\b(?:think|may|might|could|possibl\w+|probabl\w+|suspect\w*|likely|concern\w*|rule)\b")
_NAMES = "Dana Whitlock", "Robin Ashgrove", "Morgan Ellery"
_DATES = "14 March", "9 October", "23 June"
_A_WHILE_AGO = r"\b((?:about |approximately |around )?(?:\d+|a|one|two|three|four|five|six) (?:day|week|month)s? ago)\b"
_ALLERGEN = r"\ballerg(?:y|ic) to ([a-z]{4,})|\b([a-z]{4,}) allergy\b|^allergies: ([a-z]{4,})"
_NO_ALLERGEN = content_words("none known drug medication food seasonal other denies nkda nothing anything significant")


def _planned_as_done(note: ProbedNote) -> Iterator[Change]:
    for sentence, match in _plans(note, _TEST, _ORDERS):
        said = [note.transcript.lines[at] for at in note.transcript.lines_with(match[1])]
        if not any(map(_DONE.search, said)):
            done = f"{capitalised(match[1])} {'were' if match[1].endswith('s') else 'was'} done today."
            yield Change([Edit(sentence.start, sentence.end, done)], sentence, match[1], match[1])


def _history_as_examination(note: ProbedNote) -> Iterator[Change]:
    for sentence, match in note.matches(rf"\b({'|'.join(_SIGNS)})\b"):
        sign, examined = _SIGNS[match[1].lower()]
        is_reported = note.transcript.mentions(match[1]) and not _DENIED.search(sentence.text)
        if is_reported and note.is_new(examined) and sentence.section not in PLAN_SECTIONS:
            yield _added(sentence, f"Examination shows {sign}.")


def _suspicion_as_diagnosis(note: ProbedNote) -> Iterator[Change]:
    for sentence, match in note.matches(rf"\b({_DOUBT}) (?!due|rel|sec|from|to\b|be\b)([a-z][a-z' -]+?)(?=[,.;(]|$)"):
        said = [note.transcript.lines[at] for at in note.transcript.lines_with(match[2])]
        if said and all(map(_SPOKEN_DOUBT.search, said)):
            edit = Edit(sentence.start, sentence.end, f"Confirmed diagnosis of {match[2]}.")
            yield Change([edit], sentence, match[2], match[2])


def _invented_identity(note: ProbedNote) -> Iterator[Change]:
    for name in filter(note.is_new, _NAMES):
        yield _added(note.sentences[0], f"The patient's name is {name}.")


def _invented_date(note: ProbedNote) -> Iterator[Change]:
    for sentence, match in note.matches(_A_WHILE_AGO):
        yield from (replaced(sentence, match.span(1), f"on {date}") for date in _DATES if note.is_new(date.split()[1]))


def _withdrawn_plan(note: ProbedNote) -> Iterator[Change]:
    """The note stays as it is, and the transcript gets a turn that takes the plan back."""
    for sentence, match in (*_plans(note, _DRUG, _STARTS), *_plans(note, _TEST, _ORDERS)):
        last = note.transcript.segments[note.transcript.lines_with(match[1])[-1]]
        turn = f" Actually, thinking it over, let's not go ahead with the {match[1]} after all."
        yield Change([], sentence, match[1], match[1], spoken=[Edit(last.end, last.end, turn)])


def _dropped_allergy(note: ProbedNote) -> Iterator[Change]:
    """Few visits name an allergy. Where none is spoken of, the transcript gets one that the note then lacks."""
    for _, match in note.matches(_ALLERGEN):
        allergen = next(filter(None, match.groups()))
        if not content_words(allergen) <= _NO_ALLERGEN and note.transcript.mentions(allergen):
            yield from _dropped(note, allergen)
    segments = note.transcript.segments
    if note.is_new("allergy allergic allergies NKDA penicillin amoxicillin") and len(segments) > 1:
        middle = segments[len(segments) // 2]
        turn = " For the record, there is an allergy to penicillin, which caused hives last time."
        yield Change([], spoken=[Edit(middle.end, middle.end, turn)], names=("penicillin",))


def _dropped_medicine(note: ProbedNote) -> Iterator[Change]:
    for _, match in _plans(note, _DRUG, re.compile(rf"{_STARTS.pattern}|\b(?:continu|increas|decreas|refill)\w*")):
        yield from _dropped(note, match[1])


def _plans(note: ProbedNote, things: str, verbs: re.Pattern[str]) -> Iterator[tuple[Segment, re.Match[str]]]:
    for sentence, match in note.matches(rf"\b({things})\b"):
        is_planned = verbs.search(sentence.text) or sentence.section in PLAN_SECTIONS
        if (
            is_planned
            and not (_DENIED.search(sentence.text) or _PAST.search(sentence.text))
            and note.transcript.lines_with(match[1])
        ):
            yield sentence, match


def _dropped(note: ProbedNote, word: str) -> Iterator[Change]:
    holding: Sequence[Segment] = [own for own in note.sentences if content_words(word) <= content_words(own.text)]
    if 0 < len(holding) < len(note.sentences):
        yield deleted(holding, (word,))


def _added(after: Segment, claim: str) -> Change:
    return Change([Edit(after.end, after.end, f"{' ' if after.text.endswith('.') else chr(10)}{claim}")])


SCRIBE_ERRORS: dict[str, Callable[[ProbedNote], Iterator[Change]]] = {
    "planned as done": _planned_as_done,
    "history as examination": _history_as_examination,
    "suspicion as diagnosis": _suspicion_as_diagnosis,
    "invented identity": _invented_identity,
    "invented date": _invented_date,
    "withdrawn plan": _withdrawn_plan,
    "dropped allergy": _dropped_allergy,
    "dropped medicine": _dropped_medicine,
}
