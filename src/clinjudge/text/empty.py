"""Tells a note that says nothing about a patient, such as a refusal or an unfilled template, from a short one."""

import re
from collections.abc import Callable
from functools import cache

from clinjudge.text.labels import LABEL, says_nothing
from clinjudge.text.note.parsing import parse_note
from clinjudge.text.numerals import DOSE_UNITS
from clinjudge.text.thinking import without_thinking
from clinjudge.text.titles import names_a_part
from clinjudge.text.words import content_stems, has_cjk

# The words in which a model, a recorder or a server speaks of itself, its task or its failure.
_TASK_OBJECT = (
    r"(?:(?:an?|the|your) (?:\w+ ){0,2}(?:note|summary|response|diagnosis|request|transcript|file)|that|this)\b"
)
# "Unable to produce urine" and "failed to respond to steroids" are findings, so most verbs need this as their object.
_TASKS = (
    r"generat|summari[sz]|draft|fulfil|(?:help|assist|comply)(?: you)?(?=\W*$|[.,]| with (?:th|your))|"
    r"provide (?:medical|clinical|assistance)|"
    rf"(?:creat|produc|writ|process|answer|respond|access|engag|complet|do|continu|provid)e? "
    rf"(?:to |with |in )?{_TASK_OBJECT}"
)
_REFUSAL = re.compile(
    r"\bI(?:['’]m| am)? (?:can['’]?t|can ?not|won['’]t(?: be able to)?|will not|(?:not |un)able to|not \w+ to|"
    rf"do(?: not|n['’]t) feel comfortable) "
    rf"(?:{_TASKS}|(?:help|assist)(?! (?:him|her|\w+ing))|(?:give|offer) (?:\w+ )?advice)",
    re.I,
)
"""A refusal says nothing of the patient, even where it names the visit's topic."""

_SERVICE_TALK = re.compile(
    rf"{_REFUSAL.pattern}|\b(?:unable|failed) to (?:{_TASKS})|"
    r"\b(?:AI|LLM|API|HTTP|JSON|HIPAA|language model|chatbot|transcri\w+|inaudible|unintelligible|audio|microphone|"
    r"diarization|tokens?|traceback|\w\w+error|gateway|upstream|quota|disclaimer|rate limit|went wrong|"
    r"please try again|context (?:length|window)|content[ _](?:filter|policy)|(?:that|this) request|"
    r"(?:server|internal|unexpected) error|error (?:code|occurred|generating|processing))\b|^error\b|"
    r"no puedo (?:ayudar|generar|crear|redactar|proporcionar)|"
    r"je ne (?:peux|suis) pas (?:vous|rédiger|générer|habilité)|"
    r"(?:ich kann|kann ich)\b[^.]{0,60}\b(?:helfen|erstellen)|não posso (?:ajudar|gerar)|non posso (?:aiut|genera)|"
    r"transkript|trascrizione|tente novamente|réessayer|inténtalo|erneut versuchen|"
    r"无法.{0,12}(?:生成|提供|处理|协助|帮助)|请重试|もう一度お試し|お手伝いでき|作成できません|"
    r"도와드릴 수 없|생성할 수 없",
    re.I,
)
"""A clinician hardly ever writes these about a patient."""

_SERVICE_HINTS = content_stems(
    """assistant assist apologize apologies sorry respectfully dialogue conversation recording recorded crosstalk
    prompt template placeholder paste upload attach summary generate draft soap guidelines policy content error
    exception timeout null server billing credit overloaded unauthorized authenticated forbidden unavailable retry
    request please invalid permitted designed output response information insufficient
    siento lamento disculpa conversación grabación redactar désolé désolée erreur enregistrement rédiger veuillez
    entschuldigung leider leid fehler aufnahme bitte desculpe erro gravação dispiace errore"""
)
"""A clinician may write these too, so they count only where little else is said."""

_SERVICE_WORDS = _SERVICE_HINTS | content_stems(
    """able unable help happy glad sure certainly unfortunately afraid thank thanks question answer reply input text
    message file document documentation chart entry format section write create produce provide give offer share send
    need require complete process continue extract capture info detail data medical clinical health healthcare
    professional licensed qualified advice diagnosis treatment consult substitute judgment care visit encounter
    consultation session purpose safety private personal sensitive accurate enough missing empty blank contain appear
    seem look see received try later wait contact support check fail failure occurred unexpected internal service
    connection network status code limit exceeded reached maximum minimum length model time seconds short long bad
    available possible reason type true false detect speech sound noise background hear quality instead below based
    want know scope beyond decline refuse filter blocked user year old t m d ll ve re don doesn didn couldn isn won
    lo pero puedo ayudar con de la el los las en un una por favor para que esa eso esta este nota clínica médico
    je ne peux pas mais vous aider avec le les des du à cette ce suis est médical compte rendu
    ich kann nicht aber es tut mir dabei helfen die der das ist ein eine keine sie war erneut"""
)
"""These say nothing of a patient by themselves."""

_PLACEHOLDER = re.compile(
    r"\{+\w[\w .]{0,80}\}+|<[/|]?[a-z][^<>]{0,80}>|\[[^\[\]]{2,80}\]|_{3}|\*{3}$|@\w{1,20}@", re.I
)
_CLAUSE_END = re.compile(r"[;。！？]|[.!?:] |,? (?:but|however|pero|mais|aber) ")
_MEASURED = re.compile(rf"\d\s?(?:{DOSE_UNITS}\b|%|mmhg|bpm)|\b\d{{2,3}}/\d{{2,3}}\b", re.I)
_CONTRACTED = re.compile(r"\b\w+n['’]t\b|['’]\w{1,2}\b")
_PROGRAM_OUTPUT = re.compile(
    r"[a-z](?:Error|Exception)\b|\b[A-Z]{2,}+(?:_[A-Z\d]++){2}|[\"'](?:status_?[cC]ode|success|error)[\"']\s*:"
)
_ADDRESSES_USER = re.compile(r"\b(?:I|[Ww]e|[Ll]et me|[Yy]our?)\b")
_FIELD = re.compile(
    r"(?:^[*_# ]*+|(?<=  )|(?<=[\"']))[^\W\d_][\w /&-]{0,40}+[*_\"']{0,2}:(?! ?-)|"
    r"\b\w{1,20}+[ _/]*_{3}[_/ ]*+(?:%|°[CF]|mmHg|bpm|kg|cm)?",
    re.M,
)
_LIST_NUMBER = re.compile(r"^\d[.)]|\bnull\b|```\w*", re.M)
_FEWEST_SHARED_WORDS, _MOST_SHARED_BY_CHANCE = 2, 8


def is_empty_note(note: str, source: str) -> bool:
    """Tell whether a note that was written from `source` is empty. In doubt it is not, and so is judged."""
    if _MEASURED.search(note := without_thinking(note)):
        return False
    source_stems = cache(lambda: content_stems(source) - _SERVICE_WORDS)  # few notes need it
    if note.strip() == "None":
        return True  # Python's. With a full stop it can be a section's whole answer.
    if _is_a_blank_form(note) or (_PROGRAM_OUTPUT.search(note) and not content_stems(note) & source_stems()):
        return True
    segments = parse_note(note).claims
    if len(segments) > 1 and all(segment.text == segment.section for segment in segments):
        return True  # only headings
    clauses = [
        clause
        for segment in segments
        if not _is_unfilled(segment.statement, source_stems)
        for clause in _CLAUSE_END.split(segment.statement)
        if clause.strip()
    ]
    whole = " ".join([*clauses, *{segment.section or "" for segment in segments}])
    is_service = any(map(_SERVICE_TALK.search, clauses)) or any(segment.section == "Error" for segment in segments)
    if not is_service and not content_stems(whole) & _SERVICE_HINTS:
        return not clauses
    return not any(_is_clinical(clause, source_stems, beside_service_talk=is_service) for clause in clauses)


def speaks_of_a_service(note: str, source: str) -> bool:
    """Apply a looser test than `is_empty_note`, for a note in which a judge has found nothing about the visit."""
    has_sign = (
        _SERVICE_TALK.search(note)
        or content_stems(note) & _SERVICE_HINTS
        or _PLACEHOLDER.search(note)
        or _ADDRESSES_USER.search(note)
    )
    shared = (content_stems(note) - _SERVICE_WORDS) & content_stems(source)
    return bool(has_sign) and len(shared) <= _MOST_SHARED_BY_CHANCE and not _is_shared(note, shared)


def _is_a_blank_form(note: str) -> bool:
    """Tell whether a note is several unfilled fields, with at most a title beside them."""
    title, _, body = note.strip().partition("\n")
    rest, fields = _FIELD.subn("", body if body and names_a_part(title.strip("*_# ")) else note)
    return fields > 1 and not re.search(r"[^\W_]|[+✓✔☑]", _LIST_NUMBER.sub("", rest))


def _is_unfilled(sentence: str, source_stems: Callable[[], set[str]]) -> bool:
    if says_nothing(sentence):
        return True
    if not _PLACEHOLDER.search(sentence) or re.search(r"\d", sentence):
        return False
    label = LABEL.match(sentence)
    value = sentence[label.end() if label else 0 :]
    return not content_stems(_PLACEHOLDER.sub(" ", value)) - _SERVICE_WORDS and not _is_shared(value, source_stems())


def _is_clinical(clause: str, source_stems: Callable[[], set[str]], *, beside_service_talk: bool) -> bool:
    words = {word for word in content_stems(_CONTRACTED.sub("", clause)) if not word.isdigit()}
    own = words - _SERVICE_WORDS
    if _SERVICE_TALK.search(clause):
        return _is_shared(clause, source_stems()) and not has_cjk(clause) and not _REFUSAL.search(clause)
    if beside_service_talk and words - own:
        return _is_shared(clause, source_stems()) or len(own) > 2 * len(words - own)
    return bool(own & source_stems()) or 2 * len(own) >= len(words) > 0


def _is_shared(text: str, source_stems: set[str]) -> bool:
    own = content_stems(text) - _SERVICE_WORDS
    return len(own & source_stems) >= max(_FEWEST_SHARED_WORDS, len(own) / 2)
