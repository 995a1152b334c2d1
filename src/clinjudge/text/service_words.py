"""The words in which a model, a recorder or a server speaks of itself, its task or its failure."""

import re

from clinjudge.text.stems import content_stems

_ITS_WORK = r"(?:(?:an?|the|your) (?:\w+ ){0,2}(?:note|summary|response|diagnosis|request|transcript|file)|that|this)\b"
# "Unable to produce urine" and "failed to respond to steroids" are findings, so most verbs need this as their object.
_TASKS = (
    r"generat|summari[sz]|draft|fulfil|(?:help|assist|comply)(?: you)?(?=\W*$|[.,]| with (?:th|your))|"
    r"provide (?:medical|clinical|assistance)|"
    rf"(?:creat|produc|writ|process|answer|respond|access|engag|complet|do|continu|provid)e? "
    rf"(?:to |with |in )?{_ITS_WORK}"
)
REFUSAL = re.compile(
    r"\bI(?:['’]m| am)? (?:can['’]?t|can ?not|won['’]t(?: be able to)?|will not|(?:not |un)able to|not \w+ to|"
    rf"do(?: not|n['’]t) feel comfortable) "
    rf"(?:{_TASKS}|(?:help|assist)(?! (?:him|her|\w+ing))|(?:give|offer) (?:\w+ )?advice)",
    re.I,
)
"""It says nothing of the patient, even where it names the visit's topic."""

SERVICE_TALK = re.compile(
    rf"{REFUSAL.pattern}|\b(?:unable|failed) to (?:{_TASKS})|"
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

HINTS = content_stems(
    """assistant assist apologize apologies sorry respectfully dialogue conversation recording recorded crosstalk
    prompt template placeholder paste upload attach summary generate draft soap guidelines policy content error
    exception timeout null server billing credit overloaded unauthorized authenticated forbidden unavailable retry
    request please invalid permitted designed output response information insufficient
    siento lamento disculpa conversación grabación redactar désolé désolée erreur enregistrement rédiger veuillez
    entschuldigung leider leid fehler aufnahme bitte desculpe erro gravação dispiace errore"""
)
"""A clinician may write these too, so they count only where little else is said."""

SERVICE_WORDS = HINTS | content_stems(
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
