"""Finds the lines that frame a note: its title, letterhead, greeting and signature, and a record system's own lines.

Each has a shape and a closed vocabulary. A line with any other word is a claim, even below a signature.
"""

import re
from collections.abc import Iterator

from clinjudge.text.note.markup import has_words
from clinjudge.text.note.structure import Kind, Part
from clinjudge.text.sentences import Span, line_spans
from clinjudge.text.titles import DATE, names_a_document, names_a_field, names_a_part, title_words
from clinjudge.text.vocabulary import vocabulary

_PERSON = r"[A-ZÀ-Þ][\w'’-]*+\.?(?: (?:[A-ZÀ-Þ][\w'’-]*+\.?|de|van|von|al|la|der|bin)){0,3}"
_HONORIFIC = r"(?:Dr|DR|Doctor|Prof|Professor|Mr|Mrs|Ms|Miss|Mx|Sister|Nurse)\.? "
_DEGREE = (
    r"M\.?D\.?|D\.?O\.?|MB ?(?:BS|ChB|BCh)|[MF]R[A-Z]{2,6}|R[GM]?N|[A-Z]{0,3}NP(?:-B?C)?|APRN|PA-C|P[hH]\.?D|PsyD|"
    r"PharmD|L[CIM][A-Z]{2,3}|L[PV][CN]|DPT|OTR/L|CCC-SLP|CNM|MBACP|MCSP|CCFP|DNB|FY[12]"
)
_NAME = re.compile(rf"(?P<honorific>{_HONORIFIC})?{_PERSON}")
# A name is told from other words in capitals by its place alone, so these rule it out.
_NO_NAME = re.compile(
    r"(?i)\d|\b(?:allerg\w+|admi\w+|refer\w*|start\w*|stop\w*|continue\w*|urgent\w*|no|not|nkda|dnr|diagnos\w+|patient|"
    r"pt|plan|take|daily|return|attend|transfer\w*|to|for|needs?|left|right|previous|prior|recent|re|ps|acute|chronic|"
    r"pain|disease|syndrome|failure|cancer|\w+(?:itis|osis|emia|ectomy|oscopy|cillin|mycin|pril|olol|statin|farin)|"
    r"\w{3,}ed|see|call|consent|discharge\w*)\b"
)
_CONTACT = re.compile(
    r"(?i)\b(?:gmc|nmc|npi|dea|hcpc|ahpra|cpso|licen[cs]e|reg(?:istration)?|provider|tel(?:ephone)?|ph(?:one)?|fax|"
    r"bleep|pager|ext)\b[ .:#]*+(?:n(?:o|umber)[ .:]*+)?[A-Z(+]{0,4}\d[\d ()A-Z-]{2,20}+(?![a-z])|"
    r"(?:e-?mail: )?(?<!\S)[\w.+-]{1,60}@[\w.-]{1,60}|www\.\S++"
)
_INSTITUTION = re.compile(
    r"(?:[A-Z][\w'’.&-]*+ |& |of |and ){1,6}(?i:hospitals?|clinic|cent(?:er|re)|practice|trust|group|"
    r"associates|infirmary|partners|health(?:care| system)?|services|p?llc)"
    r"|(?:[A-Z][\w'’.-]*+ ){1,3}(?:Road|Street|Lane|Park|House|Hill|Green) Surgery"  # and not "Knee Surgery"
)
_STREET = re.compile(
    r"\W*+\d{1,5} (?:[A-Z]\w*+\.? ){1,3}(?:Street|St|Road|Rd|Avenue|Ave|Way|Lane|Drive|Parkway|Boulevard|Blvd)\b\.?"
    r"(?:,? (?:[A-Z][\w-]*+|\d\w{0,5})){0,6}\W*+"
)
_GREETING = re.compile(
    r"[\s*_]*+(?:(?:Dear|Hi|Hello|Good (?:morning|afternoon))"
    rf"(?: (?i:colleagues?|doctors?|sirs?(?: ?(?:/|or) ?madam)?|team|all)| (?P<name>(?:{_HONORIFIC})?{_PERSON})"
    r"(?: (?i:(?:and )?(?:team|colleagues?)))?)?|(?i:to whom it may concern))[*_]*+(?:[,:!][*_]*+|\s*+$)"
)
_SIGNS_OFF = re.compile(
    r"(?:^[\s*_(\[-]*+|(?<=[.!] ))(?i:"
    r"(?:(?:yours )?(?:sincerely|faithfully)(?: yours)?|yours(?: truly)?|respectfully|warmly|best(?=,)|thank you|"
    r"(?:with )?(?:(?:kind|kindest|best|warm|warmest|many) )?(?:regards|wishes|thanks|appreciation))"
    r"(?:[,.][*_]*+|[*_]*+\s*+$)|"
    r"(?:(?:(?:electronically|digitally) |e-?|co-?)?sign(?:ed|ature)(?:[ -]off| electronically)?(?: by)?\b|/e?s/|"
    r"(?:dictated|transcribed|scribed|typed|authored|written|prepared|documented|recorded|completed|entered|"
    r"authenticated|verified|printed|sign|(?:progress |provider )?notes?) by\b|"
    r"(?:author|attending(?: physician)?|provider|clinician|physician|therapist|consultant|doctor|"
    r"(?P<address>from|to|cc|attn))(?=[*_]*:))[*_:]*+)"
)
_WHEN = re.compile(
    rf"(?i)\b(?:(?:on|at|date|time|dated)[: ]++){{0,2}}(?:{DATE.pattern})(?::\d\d)?"
    r"(?: ?[ap]m)?(?-i:Z| [A-Z]{1,2}T\b)?"
)
_RECORD_KEEPING = re.compile(
    r"(?i)(?:^|(?<=  )|(?<=\| )|(?<=\t))[-\[(* ]{0,4}(?:page \d{1,3}(?: ?(?:of|/) ?\d{1,3})?|"
    r"(?<=\()continued|continued on next page|(?:result |note )?status: *+(?:signed|final|draft|auth \(verified\))|"
    r"author type: \w++|enclosures? \(\d\)|"
    rf"(?:printed|generated|created|sent|run date|filed|last updated)(?:[ _](?:on|at))?:?"
    rf"(?: {_WHEN.pattern[4:]}){{1,2}}|"
    r"(?:(?:session|note|request|job|document)[ _]id|generator|template|model|schema[ _]version): *+\S*[-_\d]\S*+"
    r"(?: [\d.]{1,8})?)[-\])* ]{0,4}(?=$|  |\|)"
)
_TITLE = re.compile(
    r"[\W_]{0,8}+(?:(?i:(?:local |standard )?title|(?:note|result) type): *+)?(?P<title>[\w&/'’ -]{3,80}?)"
    r"[*_\]]*+(?:[\s#*_=:.-]*+$|:[*_]*+|\s++[-–—|]\s| for )"
)
_LEADS_TO = re.compile(r"(?i)(?::|\b(?:to|with|by|see|referrals?|consults?|follow.?up))[*_\s]*+$")
_LINES_AT_AN_EDGE, _LONGEST_LINE = 6, 300


def frame_parts(text: str) -> Iterator[Part]:
    """Yield the parts that frame a note, in order."""
    lines = list(line_spans(text))
    last: Kind | None = None
    awaits_name = False
    for number, (start, end) in enumerate(lines):
        line, found = text[start:end].rstrip(), list[tuple[Span, Kind]]()
        whole, is_short = (0, len(line)), len(line) < _LONGEST_LINE
        if not has_words(line):
            continue
        # Below "Refer to:", a doctor's name is a claim.
        is_led_to = number and _LEADS_TO.search(text[slice(*lines[number - 1])][-20:])
        is_at_the_end = number + _LINES_AT_AN_EDGE > len(lines)
        if last == "signature" and is_short and _is_signature(line, may_be_a_name=awaits_name):
            found, awaits_name = [(whole, "signature")], awaits_name and _SIGNS_OFF.match(line) is not None
        elif opening := _signature_opening(line):
            found, awaits_name = [((opening.start(), len(line)), "signature")], not has_words(line, opening.end())
        elif (greeting := _GREETING.match(line)) and not _NO_NAME.search(greeting["name"] or ""):
            found = [(greeting.span(), "greeting")]
        elif number < _LINES_AT_AN_EDGE and (title := _TITLE.match(line)) and _is_title(title, is_first=not number):
            found = [(title.span(), "title")]
        elif number < _LINES_AT_AN_EDGE and is_short and _is_letterhead(line, continues=last == "letterhead"):
            found = [(whole, "letterhead")]
        elif is_short and not is_led_to and _is_a_signed_name(line, is_at_the_end=is_at_the_end):
            found, awaits_name = [(whole, "signature")], False
        elif is_short:
            found = [(own.span(), "record keeping") for own in _RECORD_KEEPING.finditer(line)]
        last = found[-1][1] if found else None
        yield from (Part(start + left, start + right, kind) for (left, right), kind in found)


def _is_title(title: re.Match[str], *, is_first: bool) -> bool:
    """Tell whether a line is the title of the whole note.

    Further down, "Medication review" may be why the patient came, and "Risk assessment:" opens a claim.
    """
    is_plainly_one = re.search(r"(?i)(?:notes?|letter|documentation)$", title["title"])
    is_alone = not has_words(title.string, title.end()) and not title[0].rstrip("*_ ").endswith(":")
    is_set_off = is_first or title["title"].isupper() or title.start("title") > 0
    return names_a_document(title["title"]) and bool(
        is_plainly_one or (is_set_off and (is_alone or ":" not in title[0]))
    )


def _is_letterhead(line: str, *, continues: bool) -> bool:
    pieces = _pieces(line)
    if continues and (_STREET.fullmatch(line) or not pieces):
        return True
    is_a_place = pieces and (_is_institution(pieces[0]) or re.match(r"(?:Department|Division) of ", pieces[0]))
    return bool(is_a_place) and all(map(_is_affiliation, pieces))


def _signature_opening(line: str) -> re.Match[str] | None:
    for opening in _SIGNS_OFF.finditer(line, max(0, len(line) - _LONGEST_LINE)):
        rest = line[opening.end() :]
        # "CC:" is a chief complaint too, and "To:" a place where the patient goes.
        is_an_address = re.search(rf"^\W*+{_HONORIFIC}|@|\b(?:{_DEGREE}|Team|Office|Department)\b", rest)
        if (is_an_address or not opening["address"]) and _is_signature(rest, may_be_a_name=True):
            return opening
    return None


def _is_a_signed_name(line: str, *, is_at_the_end: bool) -> bool:
    """Tell whether a line is a signer's name without any "Yours sincerely" above it."""
    if not re.match(r"[\s*_—]*+[A-Z][\w.'’-]*+ [A-Z]", line) or not (pieces := _pieces(line)):
        return False
    has_degree = pieces[1:] and re.fullmatch(_DEGREE, pieces[1])
    has_role = is_at_the_end and (re.match(r"Dr\b", pieces[0]) or any(map(_has_role, pieces[1:])))
    return bool(has_degree or has_role) and _is_signature(line, may_be_a_name=True)


def _is_signature(line: str, *, may_be_a_name: bool) -> bool:
    line = re.sub(r"\b([A-Z]{3,}), ?(?=[A-Z][a-z]|[A-Z]{3,}\b(?<!MD))", r"\1 ", line, count=1)
    pieces = _pieces(_WHEN.sub(",", line))
    if pieces and (name := _NAME.fullmatch(pieces[0])) and not _NO_NAME.search(pieces[0]):
        has_degree = pieces[1:] and re.fullmatch(_DEGREE, pieces[1])
        is_named = (may_be_a_name or name["honorific"] or has_degree) and not names_a_part(pieces[0])
        pieces = pieces[bool(is_named) :]
    return all(map(_is_affiliation, pieces))


def _pieces(line: str) -> list[str]:
    line = re.sub(rf"(?<=[a-z]) (?=(?:{_DEGREE})\b)", ",", _CONTACT.sub(",", line))
    pieces = (own.strip(" *_#:.=-–—\\") for own in re.split(r"[,|;()\[\]\t·•]| [-–—] |  ", line))
    return [piece for piece in pieces if has_words(piece)]


def _has_role(piece: str) -> bool:
    return any(
        word in vocabulary("roles") or word.endswith(("ologist", "iatrist", "ician")) for word in title_words(piece)
    )


def _is_affiliation(piece: str) -> bool:
    """Tell whether a piece of a line is a degree, a post, a department or an institution."""
    if all(re.fullmatch(rf"{_DEGREE}|PT|OT|CNS|RD|[BM]S[cNW]|MPH|F[AR][A-Z]{{2,4}}", word) for word in piece.split()):
        return True
    words = (
        word for word in title_words(piece) if not _has_role(word) and not re.fullmatch(r"(?:st|ct|fy?|pgy)\d?", word)
    )
    is_a_post = _has_role(piece) or re.search(
        r"(?i)ology|iatry|ics\b|medicine|depart|team|office|unit|service|\b[sc]t\d", piece
    )
    return (bool(is_a_post) and vocabulary("settings", "in a signature").issuperset(words)) or _is_institution(piece)


def _is_institution(piece: str) -> bool:
    return bool(_INSTITUTION.fullmatch(piece)) and not _NO_NAME.search(piece) and not names_a_field(piece)
