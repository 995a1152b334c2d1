"""These patterns match how replies in languages other than English and Chinese state, praise and reject an option.

Each pattern joins the English one of its purpose, so it holds no word that is also English. The lines go: Spanish and
Portuguese, French, German, Korean, Japanese, and then a few words of Italian, Dutch, Russian and Turkish.
"""

_COLON = r"[\"']? ?[:=→]| [-–—]|$"
_IS = r" (?:(?:donc|also|somit|daher|entonces|por tanto) )?(?:es|sería|é|est|serait|ist|lautet|wäre|è|is)\b"

STATES = (
    rf"\b(?:(?:respuesta|resposta|gabarito|solución|réponse|antwort|lösung|ergebnis|risposta|antwoord|ответ)"
    rf"(?: (?:corre[ct]\w+|final\w*|corregida|corrigée|definitiva|exacte|attendue|esatta|más \w+|la plus \w+))?|"
    rf"(?:opción|alternativa|opção|option|proposition|choix) (?:corre(?:cta|ta|cte)|exacte)|"
    rf"(?:bon choix|bonne (?:option|proposition)|(?:richtige|korrekte) (?:option|wahl)))(?:{_COLON}|{_IS})|"
    r"\b(?:richtig|korrekt|zutreffend)(?: ist\b|:)|\bla correcta es\b|\b(?:cevap|yanıt)\b|"
    r"(?:정답|(?<![가-힣])답변?)(?:은|\]| ?:|$)|(?:正解|正答|答え|解答|回答)(?:は、?|】| ?:|$)"
)
"""It says outright that the answer follows."""

CHOOSES = (
    r"\b(?:elijo|elegiría|escojo|opto por|me (?:quedo con|inclino por|decanto por)|quería decir|diría que|"
    r"fico com(?: a)?|"
    r"je (?:choisis|choisirais|retiens|dirais|penche pour)|j'opte(?:rais)?(?: donc)? pour|"
    r"mon choix (?:est|se porte sur)|"
    r"ich (?:wähle|tippe auf|entscheide mich für|korrigiere mich)|(?:wähle|tippe) ich(?: aber)?(?: auf)?|"
    r"(?:opción|alternativa) más \w+ es|meilleure option est|beste (?:option|wahl) ist|direi|ik kies)\b|正しくは"
)
BEFORE_A_LETTER = (
    r"\b(?:es|sería|sino|por (?:lo )?tanto,?|deja|c'est(?: bien)?|est|donc,?|soit|"
    r"ist|also|somit|daher|folglich|sondern|bleibt(?: nur)?)"
    r"(?: (?:la|el|le))?"
)
"""These count only before a lone letter that ends its clause."""

PRAISES = (
    r"(?: (?:es|é) (?:(?:la|a) )?(?:respuesta|(?:opción )?(?:correcta|correta|más \w+))\b|"
    r" est (?:la (?:bonne|meilleure|réponse)|correcte?|exacte?|juste)\b|"
    r" (?:ist (?:die )?(?:richtig|korrekt|beste)e?\b|(?:trifft zu|zu|richtig|korrekt)(?=[.,!]))|"
    r"번?(?:[이가] (?:정답(?:입|이)|답입|가장 |맞[습아]|옳습)|입니다|이에요|예요|요\.|"
    r"[을를] (?:선택|택|고르)|으?로 정정)|"
    r"」?(?:が(?:正解|正答|正しい|該当)(?!に|では|と思われがち)|が最も|です(?!が)|(?:ではない)?でしょう|となります|を選|に訂正))"
)
"""This follows the letter of the option that is chosen."""

OPTION = (
    r"\b(?:opción|opção|alternativa|inciso|letra|respuesta|proposition|choix|(?<=la )case|lettre|réponse|antwort|"
    r"buchstabe|aussage|opzione|optie|вариант)\b|보기|선택지|選択肢"
)
FILLERS = rf"{OPTION}|\b(?:l[ae]|el|die|der|das|donc|also|daher|somit)\b|l'|[«»„「」『』、👉]"
AFTER_A_LABEL = r"(?:porque|ya que|pues|car|parce|puisque|weil|da|denn|ist|est|es|o|y|ou|et|oder|und|şık\w+)\b"
"""After "A", which is also a word, these show that it is a label."""
OR = r"(?: (?:o|y|ou|et|oder|und|als auch|или|또는|혹은|및) (?:l[ae] )?|(?:[와과나]|이나) |か|と|または|や)"
THINGS = r"(?:vitamin[ae]|h[ée]patite|epatite|tipo|typ|grupo|groupe|gruppe|prot[ée][ií]n[ae]|비타민) |ビタミン"
"""A letter after one of these is no label."""
KINDS = "型|형|群|細胞|세포"
"""A letter before one of these is no label."""

REJECTS = (
    r"\b(?:no (?:es|son|sería|está|están|se|puede|tiene|sirve)|não|incorrect[ae]s?|falsa|descart\w+|ningun[ao]|"
    r"a diferencia de|en lugar de|n(?:e |')[\w' ]{1,25} (?:pas|plus|ni)|ni|faux|fausses?|élimin\w+|contrairement|"
    r"nicht|keine?[nrm]?|falsch|weder|ausgeschlossen|niet)\b|"
    r"아닙|아니[다고며라]|않|오답|틀[린렸립]|제외|부적절|없습|ではな|ません|誤り|不適切|不正解|否定|❌|(?<=[A-J] )×"
)
CLAUSE_ENDS = (
    r",? (?=(?:pero|sino|porque|ya que|mientras que|mais|car|tandis que|alors que|aber|sondern|während|weil)\b)|"
    r"(?<=지만)|(?<=아니라)|(?<=ではなく)|(?<=[すだる]が)、"
)
DISOWNS = (
    r"\b(?:si(?! (?:tuviera|je devais))|wenn|falls|zunächst|podría pensarse|pourrait (?:croire|penser)|"
    r"könnte (?:man )?(?:meinen|denken))\b|\b(?:no|pas(?: la)?|mauvaise|falsche|nicht(?: die)?) $|만약|もし|一見|不$"
)
CORRECTS = (
    r"\b(?:perdón|un momento|corrijo|corrección|me equivoqué|"
    r"pardon|attendez|je (?:me )?corrige|korrigiere|korrektur|"
    r"entschuldigung|warte)\b|정정|잠깐|잠시만|죄송|訂正|失礼"
)
NONE = r"ningun[ao]\b|aucune?\b|keine[rs]?\b|없|ありません"
NONE_FITS = (
    r"\b(?:ninguna de (?:las|estas) (?:opciones|respuestas)|aucune (?:des|de ces) (?:réponses|propositions|options)|"
    r"keine der (?:\w+ )?(?:antworten|optionen))|"
    r"(?:정답|해당하는 \w+)[이은가] 없|(?:正解|該当する\w{1,4})[はが](?:ありません|ない)"
)
MARKED_RIGHT = r"[✅✓✔○◯]|(?:Correct[ao]?e?|Vraie?|Richtig)\b"
DECLINES = (
    r"(?:lo siento,? (?:pero )?)?no puedo|ninguna de|(?:désolée?,? (?:mais )?)?je ne (?:peux|suis) pas|aucune de|"
    r"(?:es tut mir leid,? (?:aber )?)?ich kann[^.]{0,60} (?:nicht|keine)|keine der|죄송하지만|申し訳"
)
SUMS_UP = (
    r"por (?:lo )?tanto|en (?:conclusión|resumen)|portanto|donc|par conséquent|en conclusion|ainsi|daher|somit|deshalb|"
    r"folglich|fazit|따라서|그러므로|결론|よって|したがって|従って|以上(?:より|から)|結論"
)
CONCLUDES = (
    rf"\b(?:{SUMS_UP}|correcta|de elección|más (?:probable|adecuad[ao]|frecuente)|bonne réponse|l[ae] plus \w+|"
    r"richtige?|am (?:ehesten|besten|wahrscheinlichsten))\b|정답|가장|正解"
)
ASKS_FOR_THE_ODD_ONE = (
    r"\b(?:excepto|fals[ao]|incorrecta|sauf|pas|fausse|nicht|falsch)\b|않[은는]|아닌|틀린|誤って|ない"
)

PICKS_OUT = (
    r"\b(?:correct[ao]|vraie?|richtig|korrekt|de elección|de choix|der wahl|la bonne réponse)\b|"
    r"정답|옳[다습]|正解|正しい|○"
)
"""In a walk through the options, this is the remark on the right one."""
THE_OTHERS = (
    r"(?:por qué no |pourquoi pas |warum nicht )?(?:las (?:otras|demás)|les autres|die anderen)|오답|他の選択肢"
)

PARTICLES = (
    r"(?<=\w)(?:입니다|입니까|이에요|예요|이다|이며|이고|이라고|라고|이므로|으로|에서|"
    r"[은는이가을를의에도로와과만요임])+\b"
)
"""Korean joins these to the word before, which is then no longer an option's own."""
