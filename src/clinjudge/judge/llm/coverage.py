"""Check that the facts which a model made of a sentence say all that the sentence says."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from clinjudge.core.questions import Fact
from clinjudge.judge.wording import plain, term
from clinjudge.text.headings import BODY_SYSTEMS, UNTITLED
from clinjudge.text.labels import LABEL, says_nothing
from clinjudge.text.segment import Segment
from clinjudge.text.titles import names_a_part
from clinjudge.text.words import EMPTY_WORDS, content_stems, stem_of, words_of

_NUMBER = re.compile(r"\d*\.?\d+")
_DENIAL = re.compile(
    r"\b(?:no|not|none|never|neither|nor|nil|without|den(?:y|ies|ied|ying)|negative|absen\w+|cannot|unable|nad)\b|"
    r"^- |[不无没未否]",
    re.I,
)
_DOUBT = re.compile(r"\b(?:may|might|could|possib\w+|probabl\w+|likely|suspect\w*|perhaps|maybe)\b|^\?", re.I)
_QUALIFIERS = (_DENIAL, _DOUBT)
_ABBREVIATION = re.compile(r"\b[A-Z]{2,6}\b")
_PART_EXAMINED = re.compile(rf"\b(?:{BODY_SYSTEMS.pattern})(?= exam(?:ination)? (?:reveal|show))", re.I)
# These only tie a sentence together or stand for something else in it, and a fact can do without them.
_CONNECTING = content_stems(
    """additionally along following follows given overall specifically besides furthermore moreover therefore thus
    addition based consisting characterized accompanied associated remarkable notable use via feel appears seems
    mr mrs ms miss dr medical clinical medication procedure problem complaint issue level reading value area
    vital sign provide perform undergo heard seen observed except"""
)
_ENDING = re.compile(r"(?<=\w{5})(?:i[acs]|al|ion|at|i[vz]|ous|[eiyt])$")
# These say little in general, but they decide a dose, a value or a name.
_DECISIVE = re.compile(r"\b(?:off|before|after|until)\b|[<>≤≥]|(?<=\w) ?\+(?!\S*\w)|(?<=[A-Za-z][a-z]{3} )[AI]\b")
_TOKEN = re.compile(r"\w+|\S")
_CONTRAST = re.compile(r";|\b(?:but|however|although|and (?=no\b|has\b|reports\b|denies\b))", re.I)
_PHRASE_END = re.compile(r"[,;] |\b(?:and|but|or)\b")
_VALUE = re.compile(rf"{_NUMBER.pattern}|\b(?:left|right)\b")
_UNITS = content_stems("mg mcg g ml units")
_STRUCTURAL_LABEL = re.compile(r"(?i)problem \d+")
_TITLE = r"M(?:r|rs|s|x|iss)\.? "
_INTRODUCED = re.compile(
    rf"(?:{_TITLE})?(?!The|This|He\b|She\b|Patient|Client|Pt\b)"
    r"((?:[A-Z][\w-]+ ){0,2}[A-Z][\w-]+) is an? (?:\w+,? ){0,2}\d+[- ]y"
)
_NARRATIVE_SECTIONS = {UNTITLED, "Subjective", "Objective", "History of present illness", "Plan", "Assessment and plan"}


def covering_facts(sentences: Sequence[Segment], extracted: Sequence[Sequence[str]]) -> list[Fact]:
    """Return each sentence's facts, or the sentence itself if they leave something out, so no claim goes unjudged."""
    name, facts = _patient_name(sentences), list[Fact]()
    for sentence, texts in zip(sentences, extracted, strict=True):
        # Once the patient is introduced, "the patient" may stand for the name.
        claim = name.sub("", sentence.statement) if name and not _patient_name([sentence]) else sentence.statement
        covered = _covers(texts, claim, sentence.topic or "") if texts else says_nothing(sentence.statement)
        facts += [Fact(text, sentence) for text in (texts if covered else [_with_heading(sentence)])]
    return facts


def _patient_name(sentences: Sequence[Segment]) -> re.Pattern[str] | None:
    """Return a pattern for the name that the note introduces, in the forms in which it opens a sentence."""
    introduced = next(filter(None, (_INTRODUCED.match(sentence.text) for sentence in sentences)), None)
    if introduced is None:
        return None
    first, *_, last = introduced[1].split() * 2
    return re.compile(rf"^(?:{_TITLE})?(?:{introduced[1]}|{first}|{last})\b")


def _covers(texts: Sequence[str], sentence: str, topic: str) -> bool:
    """Tell whether the facts have every number and word of the sentence, and deny or doubt only if it does."""
    if list(texts) == [sentence]:
        return True
    if (label := LABEL.match(sentence)) and (names_a_part(label[1]) or _STRUCTURAL_LABEL.fullmatch(label[1])):
        sentence = sentence[label.end() :]
    sentence = _PART_EXAMINED.sub("", sentence)
    said, each = plain(sentence).lower(), [plain(text).lower() for text in texts]
    facts, kept = " ".join(texts), " ".join(each)
    for marks in _QUALIFIERS:
        if bool(marks.search(said)) != bool(marks.search(kept)) and (marks.search(said) or not marks.search(topic)):
            return False
    # A synonym replaces a phrase only where it stands whole, so the words may match in either form.
    known = {root for text in (kept, facts) for word in _words(text) for root in _roots(word)}
    known |= _initials(facts) & {word.lower() for word in _ABBREVIATION.findall(sentence)}
    has_words = any(all(_is_kept(word, known) for word in _words(text)) for text in (said, sentence))
    has_marks = {mark.strip().lower() for mark in _DECISIVE.findall(sentence)} <= set(_TOKEN.findall(facts.lower()))
    return has_words and has_marks and _numbers(said) <= _numbers(kept) and _keep_their_places(said, each)


def _keep_their_places(sentence: str, facts: Sequence[str]) -> bool:
    """Tell whether each dose or side stays with the thing that it is said of, and each denial with its own clause."""
    for phrase, about in _with_their_facts(_PHRASE_END.split(sentence), facts):
        if not set(_VALUE.findall(phrase)) <= set(_VALUE.findall(" ".join(about))):
            return False
    return all(
        any(bool(_DENIAL.search(clause)) == bool(_DENIAL.search(fact)) for fact in about)
        for clause, about in _with_their_facts(_CONTRAST.split(sentence), facts)
    )


def _with_their_facts(parts: Sequence[str], facts: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
    """Yield each part of a sentence, with the facts that have one of the words which only this part has."""
    if len(parts) == 1:
        return
    stems = [content_stems(_VALUE.sub(" ", part)) - _CONNECTING - _UNITS for part in parts]
    counts, in_facts = Counter(stem for own in stems for stem in own), [content_stems(fact) for fact in facts]
    for part, own in zip(parts, stems, strict=True):
        telling = {stem for stem in own if counts[stem] == 1}
        if about := [fact for fact, has in zip(facts, in_facts, strict=True) if has & telling]:
            yield part, about


def _numbers(text: str) -> set[float]:
    return set(map(float, _NUMBER.findall(re.sub(r"(?<=\d),(?=\d{3}\b)", "", text))))


def _words(text: str) -> list[str]:
    return words_of(re.sub(r"\d+", " ", text))


def _roots(word: str) -> set[str]:
    """Return a word's roots. "Diabetes" and "diabetic" share one, and "prednisone" and "prednisolone" do not."""
    stem = term(word) or word
    return {stem, _ENDING.sub("", stem)}


def _initials(text: str) -> set[str]:
    """Return every abbreviation that the text could be spelling out."""
    letters = "".join(word[0] for word in _words(text) if word not in EMPTY_WORDS)
    return {letters[at : at + size] for size in range(2, 7) for at in range(len(letters))}


def _is_kept(word: str, known: set[str]) -> bool:
    says_little = word in EMPTY_WORDS or stem_of(word) in _CONNECTING or any(m.fullmatch(word) for m in _QUALIFIERS)
    return says_little or word in known or not known.isdisjoint(_roots(word))


def _with_heading(sentence: Segment) -> str:
    """Prefix a sentence with its headings: "Penicillin" says one thing under Allergies, another under Medications."""
    section = None if sentence.section in _NARRATIVE_SECTIONS or sentence.section == sentence.text else sentence.section
    return ": ".join(dict.fromkeys(filter(None, (section, *sentence.parents, " ".join(sentence.statement.split())))))
