"""Split a sentence into clauses and list items that each keep their subject and negation.

A split that is not sure is not made: a long fact is checked less finely, but a broken one is checked wrongly.
"""

import re
from itertools import takewhile

VERBS = (
    r"is|are|was|were|has|have|had|will|would|can|cannot|could|should|may|might|must|does|do|did|"
    r"(?:is|was|has|does|did|do|have|ca|wo)n['’]t|denies|reports|states|endorses|complains|describes|admits|feels|"
    r"felt|takes|took|uses|smokes|drinks|lives|works|presents|continues|wants|needs|agrees|understands|appears|seems|"
    r"remains|shows?|reveals|demonstrates|includes|radiates|worsens|improves|helps|occurs|tries|tried|began|says|"
    r"notes|believes|thinks|expresses|acknowledges|recognizes|enjoys|eats|sleeps|gets|got|went|fell|saw|plans to|"
    r"(?:deni|report|stat|endors|describ|admitt|start|stopp|develop|notic|experienc|express|agre|acknowledg|"
    r"discuss|advis|recommend|prescrib|order|receiv|present|show|reveal|declin|encourag|identifi|explor|mention)ed"
)
_ADVERB = r"(?:(?:also|still|now|then|never|often|only|just|sometimes|\w{3,12}ly) )?"
_SUBJECT = r"he|she|they|it|we|i|there|(?:the )?(?:patient|client|therapist|doctor|pt)"
VERB = re.compile(rf"\b(?:{VERBS})\b", re.I)
STARTS_WITH_VERB = re.compile(rf"{_ADVERB}(?:{VERBS})\b", re.I)
IMPERATIVE = re.compile(
    r"(?:start|stop|continue|increase|decrease|reduce|refer|order|check|repeat|recheck|obtain|schedule|prescribe|"
    r"take|use|avoid|monitor|follow|return|call|begin|discontinue|hold|refill|encourage|advise|recommend|consider|"
    r"apply|book|arrange|review|add|switch|change|give|keep|drink|seek|try|provide|discuss|explore|educate|"
    r"initiate|resume|maintain|elevate|wear|limit|send|perform|assess|report|taper|come)\b(?![-:]| of\b| \w+ed$)",
    re.I,
)
_NEGATION = re.compile(
    r"\b(?:no|not|nil|never|neither|nor|none|nothing|without|denies|denied|negative for)\b|n['’]t\b", re.I
)
# What follows these depends on what comes before: "return if the pain worsens or she has a fever".
_DEPENDENT = re.compile(
    r"\b(?:if|unless|when|whenever|whether|because|until|in case|should|as long as|so that)\b", re.I
)
_JOINT = re.compile(r",? (?:and|but|however,?|although|though) |, (?:who |which )?", re.I)
_OWN_SUBJECT = re.compile(
    rf"(?:(?:{_SUBJECT})|(?:his|her|their|the) [\w-]+(?: [\w-]+){{0,2}}?) {_ADVERB}(?:{VERBS})\b", re.I
)
_REPORTING = re.compile(
    rf"(?:{_SUBJECT}) {_ADVERB}(?:reports|states|notes|says|reported|stated|noted|mentions|mentioned) "
    rf"(?:that |(?=(?:he|she|they) ))",
    re.I,
)
_DENIAL = re.compile(
    r"(.*?\b(?:denies|denied|negative for|no|nil|without|(?:not|n['’]t) (?:have|had|report|experienced?|noticed?))"
    r"(?: (?:having|experiencing))?(?: any| the)?"
    r"(?: (?:(?:family )?history|signs?|evidence|symptoms|use) of)?) (?!longer)(.+)",
    re.I,
)
_ENUMERATION = re.compile(
    r"([^,]*?\b(?:(?:significant|remarkable|notable|positive) for|consists? of|"
    r"history of|allergic to|complains of|presents with|includes?|including)"
    r"|.*?\b(?:reports|endorses|takes|is taking|was given|has|is on|(?:are|were)(?=:))):? (.+)",
    re.I,
)
_MODIFIER = re.compile(r" (?:over|in|for|since|during|at) (?:the (?:last|past)|this time|night|rest|present)\b.*", re.I)
_SHARED_HEAD = re.compile(
    r"\b(?:left|right|upper|lower|rate|alert|warm|soft|flexion|heart|head|signs|comes|on|off|pins|loose|he|she)$|"
    r"\w{3}(?:al|ic|ive|ous|ary|ar)$|\d$",
    re.I,
)
_INTRODUCTION = re.compile(
    r"([\w.' ]{2,40} )(is an? (?:\w+,? ){0,2}\d{1,3}[- ]years?[- ]old(?: [\w-]+){0,3}?)"
    r"(?:,? with ((?:an?|no) [\w ]{0,30}history.{1,300}?))?(?:,? who (.+))?"
)
_FINDING = re.compile(
    r"\d|normal|^non-?(?:tender|distended)|"
    r"\b(?:brisk|intact|clear|soft|supple|strong|good|full|descended|moist|regular|symmetric(?:al)?|without)\b",
    re.I,
)
_DENIES_WITHIN = re.compile(r"\b(?:no|nil|neither|without|negative for) ", re.I)
_DANGLING = re.compile(r"(?:which|who|but|with|especially|\w+ly|such|as|worse|for|in|at|on|since|a half)\b", re.I)
_SLASH = r"(?<=[A-Za-z]{2})(?<!\band) ?/ ?(?=[A-Za-z]{2})(?!(?i:dl|kg|ml|min|day|week)\b)"
_SHARED_NOUN = re.compile(r"\w+ (symptoms|sx|problems|issues|difficulties|abnormalities|complaints)", re.I)
_LONGEST_ITEM_WORDS = 7


def split_clauses(sentence: str) -> list[str]:
    parts = (part for piece in _pieces(sentence) for part in _coordinated(piece.strip()))
    return [item for part in parts if part for item in _listed(part)]


def _pieces(sentence: str) -> list[str]:
    # Age and sex stand apart, so that a wrong one counts once.
    if introduction := _INTRODUCTION.fullmatch(sentence):
        subject, description, history, visit = introduction.groups()
        return [
            subject + description,
            *([f"{subject}has {history}"] if history else []),
            *([subject + visit] if visit else []),
        ]
    return _split_outside_brackets(sentence, r";\s*| [-–] (?=(?:no|nil) )")


def has_subject(clause: str) -> bool:
    verb = VERB.search(clause) or re.match(r"(?:he|she|they|we|i|(?:the )?(?:client|therapist)) ", clause, re.I)
    return verb is not None and not STARTS_WITH_VERB.match(clause) and not IMPERATIVE.match(clause)


def _split_outside_brackets(text: str, separator: str) -> list[str]:
    return re.split(rf"(?:{separator})(?![^()]{{0,200}}\))", text)


def _coordinated(sentence: str) -> list[str]:
    if reporting := _REPORTING.match(sentence):
        sentence = sentence[reporting.end() :]
    clauses, start, subject = [], 0, ""
    for joint in _JOINT.finditer(sentence):
        left, right = subject + sentence[start : joint.start()], sentence[joint.end() :]
        verb = VERB.search(left)
        subordinate = re.match(r"(?:but )?(?:now that|although|while|since|after|as) ", left, re.I)
        if subordinate or _DEPENDENT.search(left) or left.count("(") > left.count(")"):
            continue
        word = joint.group().strip(", ").lower()
        if verb and word not in ("who", "which") and _OWN_SUBJECT.match(right):
            following = ""
        elif verb and word != "which" and STARTS_WITH_VERB.match(right) and _shares_subject(left, verb, right, word):
            following = re.sub(rf"\b{_ADVERB}$", "", left[: verb.start()])
            passive = re.match(r"(?:is|was) (?:also )?(?:\w+ed|given)\b", left[verb.start() :])
            following += f"{verb.group()} " if passive and re.match(r"(?:advis|encourag|prescrib)ed", right) else ""
        elif _starts_afresh(left, word, right):
            following = ""
        else:
            continue
        clauses.append(left)
        start, subject = joint.end(), following
    return [*clauses, subject + sentence[start:]]


def _starts_afresh(left: str, word: str, right: str) -> bool:
    """Tell whether `right` is a clause of its own, as in "Start metformin and check A1c", or "Cough but no fever"."""
    if word == "but":
        return re.match(r"(?:no|denies) ", right) is not None
    return word in ("and", "") and " " in left and all(map(IMPERATIVE.match, (left, right)))


def _shares_subject(left: str, verb: re.Match[str], right: str, word: str) -> bool:
    if re.search(r"\b(?:that|which|who)\b", left) or len(left[: verb.start()].split()) > 6 or verb.end() == len(left):
        return False
    if word == "who":
        return re.match(r"(?:is|was) an? ", left[verb.start() :]) is not None
    # In "has not fainted and noticed blood", the negation may reach the second verb.
    return not (re.match(r"\w+ed\b|have\b|do\b", right) and re.search(r"\b(?:not|to|will)\b", left))


def _listed(clause: str) -> list[str]:
    if _DEPENDENT.search(clause) or IMPERATIVE.match(clause):
        return [clause]
    denial = _DENIAL.fullmatch(re.sub(r"\b(has|reports) neither (?!(?:\w+ed|had|been|an?)\b)", r"\1 no ", clause))
    # A list that "and" closes after a long opening is prose, and its items need that opening.
    pieces = clause.split(",")[0 if ", and " in clause else 1 :]
    terse = all(len(piece.split()) <= _LONGEST_ITEM_WORDS for piece in pieces)
    if (
        terse
        and not VERB.search(clause)
        and not has_subject(clause)
        and (denial is None or "," in denial[1] or re.match(r"n(?:o|il) ", clause, re.I))
    ):
        return _fragments(clause)
    if denial and denial[1].lower().endswith("with no") and not re.search(r"\bn?or\b", denial[2]):
        return [clause]  # "resection with no recurrence, glaucoma"
    if denial:
        return _distributed(denial[1], denial[2], negative=True) or [clause]
    if (listing := _ENUMERATION.fullmatch(clause)) and not _NEGATION.search(clause):
        return _distributed(listing[1], listing[2], negative=False) or [clause]
    return [clause]


def _distributed(lead: str, listing: str, *, negative: bool) -> list[str] | None:
    """Repeat `lead` before each item, so that "denies" and "fever, cough or rash" give three denials."""
    modifier = _MODIFIER.search(listing) if negative else None
    ending = modifier.group() if modifier and "," not in modifier.group() else ""
    items = _list_items(listing.removesuffix(ending), negative=negative)
    if len(items) < 2 or (not negative and re.search(r"\bor\b|^(?:been|had|to|quit|\w+ed)\b", listing)):
        return None
    return [f"{lead} {re.sub(r'(?i)^(?:no|nil|any) ', '', item) if negative else item}{ending}" for item in items]


def _list_items(listing: str, *, negative: bool) -> list[str]:
    """Return the items, or none if it may be no list. From an item that may need later ones, the rest stays whole."""
    separator = r",? (?:and/or|and|or|nor) |, " + (f"|{_SLASH}" if negative else "")
    parts = _split_outside_brackets(listing, f"({separator})")
    items = parts[::2]
    if len(items) > 1 and (head := _SHARED_NOUN.fullmatch(items[-1])):
        items = [item if " " in item else f"{item} {head[1]}" for item in items]  # "no bowel or urinary symptoms"
    measured = all(re.search(r"[a-z] \d", item, re.I) for item in items)
    if any(not item.strip() or _DANGLING.match(item) or ":" in item or VERB.search(item) for item in items):
        return []
    for at, item in enumerate(items):
        # "left and right knee", "pain in the neck or back"
        needs_next = " " not in item and _SHARED_HEAD.search(item) and not item.lower().endswith(("itis", "rrhea"))
        governs_next = not measured and re.search(r"\b(?:in|of|on|to|with|from)\b(?! (?:breath|appetite|motion))", item)
        if len(item.split()) > _LONGEST_ITEM_WORDS or (at < len(items) - 1 and (needs_next or governs_next)):
            # In "vision, hearing or visual problems", the first items may need the last too.
            return [*items[:at], "".join(parts[2 * at :])] if at > 1 and not needs_next else []
    return items


def _fragments(clause: str) -> list[str]:
    """Split shorthand that has no verb, such as "cough, no fever or rash" or "BP 120/80, pulse 72"."""
    groups: list[str] = []
    last_and = r"(?:and )?" if clause.count(",") > 1 and not _NEGATION.search(clause) else ""
    pieces = _split_outside_brackets(clause, rf",\s+{last_and}")
    for at, piece in enumerate(pieces):
        denies = re.match(r"(?:no|nil|not) ", piece, re.I)
        continues_denial = groups and _denial_reaches(groups[-1], pieces[at : at + 8])
        qualifies = re.match(
            r"(?:\d|(?:and|or|but|with|which|for|in|at|on|since|worse|once|twice|\w+ly)\b)", piece, re.I
        )
        if groups and not denies and (continues_denial or qualifies or _SHARED_HEAD.fullmatch(groups[-1])):
            groups[-1] += f", {piece}"
        else:
            groups.append(piece)
    items = []
    for group in groups:
        denial = re.fullmatch(r"(?:(.+), with )?(no|nil|without|negative for) (.+)", group, re.I)
        if denial and (denied := _distributed(re.sub("(?i)without", "no", denial[2]), denial[3], negative=True)):
            items += [*filter(None, [denial[1]]), *denied]
        else:
            items.append(group)
    return items


def _denial_reaches(group: str, following: list[str]) -> bool:
    """Tell whether a denial covers the next piece. In "in no distress, cooperative", no "or" makes it a list."""
    if not (denial := _DENIES_WITHIN.search(group)):
        return False
    is_closed = re.search(r"\bn?or\b", group[denial.end() :])
    listed = [] if is_closed else list(takewhile(lambda piece: not _DENIES_WITHIN.search(piece), following))
    if _FINDING.search(following[0]):
        return any(re.match(r"n?or ", piece) for piece in listed)
    return not denial.start() or any(re.search(r"\bn?or\b", piece) for piece in listed)
