"""Takes out of a note's JSON what a program keeps about it: ids, models, token counts, evidence and thinking.

A field goes only if its name and the shape of its value both say so. "status": "completed" is bookkeeping beside the
note, and a claim beside a vaccine.
"""

import re
from collections.abc import Mapping

WRAPPER = re.compile(
    r"(?:(?:soap|clinical|generated|structured|final) )?(?:note|documentation|document)|soap|sections?|statements|data|"
    r"result|response|output|payload|choices|candidates|message|content|parts|blocks"
)
_TECHNICAL_KEY = re.compile(
    r"(?:\w+ )*(?:ids?|uuid|guid|ref|url|uri|hash|version|locale|fingerprint|tokens|offsets?|ms|"
    r"millis|timestamp)|"
    r"(?:\w+ )?(?:created|updated|generated|modified|completed|processed|signed|finished|started)(?: at| time| by)|"
    r"(?:finish|stop) (?:reason|sequence)|(?:\w+ )?token count|index|(?:sort|display) order|sort|is \w+|seed|top [pk]|"
    r"verified|edited|logprobs|latency(?: \w+)?|turn|(?:audio|recording|processing) \w+(?: \w+)?|word count|"
    r"(?:\w+ )?eval \w+|load duration|done reason"
)
_CLINICAL_KEY = re.compile(
    r"\b(?:qtc?|pr|qrs|interval|latency ms)\b|^is (?!final|stream|draft|edited|ai|partial|generated)"
)
_TOP_LEVEL_KEY = re.compile(
    r"(?:\w+ )?(?:model|engine|language|lang|template|format|schema|event|object|tier|cost|usd)(?: name| type)?|"
    r"created|updated|(?:note|document) type|type|tags|vendor|success|ok|done|total duration|specialty|mrn"
)
_OTHER_TEXT_KEY = re.compile(
    r"(?:source |raw )?transcripts?|(?:source |supporting |transcript )?quotes?|source text|prompt|thinking|"
    r"reasoning content|chain of thought|scratchpad|safety ratings"
)
_EVIDENCE_KEY = re.compile(
    r"(?:\w+ )?(?:evidence|citations?|sources?|spans?|usage|provenance|annotations)(?: \w+)?|order"
)
_METADATA_KEY = re.compile(r"meta(?: ?data)?|audit|debug|config|settings|params|parameters|generation|\w+ metadata")
_PATIENT_KEY = re.compile(
    r"patient|^(?:age|sex|gender|dob)$|birth|(?:visit|encounter|service) date|date of|allerg|diagnos"
)
_TECHNICAL_VALUES = frozenset(
    """ai assistant auto bullet complete completed done draft final finished generated list llm markdown message
    model ok output_text paragraph section sentence statement succeeded success text transcript unsigned""".split()
)


def key_words(name: object) -> str:
    return " ".join(re.findall(r"[A-Z]++(?![a-z])|[A-Z]?[^\WA-Z_]+", str(name))).lower()


def without_bookkeeping(value: object, *, beside_the_note: bool = True) -> object:
    if isinstance(value, list):
        kept = [own for own in value if not (isinstance(own, Mapping) and _is_thinking(own))]
        return [without_bookkeeping(own, beside_the_note=beside_the_note) for own in kept]
    return _fields(value, beside_the_note=beside_the_note) if isinstance(value, Mapping) else value


def _fields(value: Mapping[object, object], *, beside_the_note: bool) -> dict[object, object]:
    fields: dict[object, object] = {}
    for name, part in value.items():
        key = key_words(name)
        if (key == "confidence" and "text" in value) or (key == "reasoning" and "role" in value):
            continue
        if _METADATA_KEY.fullmatch(key) and isinstance(part, Mapping):
            claims = {n: own for n, own in part.items() if _PATIENT_KEY.search(key_words(n)) or _is_prose(own)}
            fields |= _fields(claims, beside_the_note=True)
        elif not _is_bookkeeping(key, part, beside_the_note=beside_the_note):
            fields[name] = without_bookkeeping(part, beside_the_note=beside_the_note and bool(WRAPPER.fullmatch(key)))
    return fields


def _is_bookkeeping(key: str, value: object, *, beside_the_note: bool) -> bool:
    values = value if isinstance(value, list) else [value]
    is_a_code = all(not isinstance(own, Mapping | list) and len(str(own).split()) < 2 for own in values)
    if _OTHER_TEXT_KEY.fullmatch(key):
        return beside_the_note or "transcript" in key or key.startswith(("source", "supporting"))
    if _EVIDENCE_KEY.fullmatch(key) and not any(
        isinstance(own, str) and not re.search(r"^\S*\d\S*$", own) for own in values
    ):
        return key != "order" or not any(isinstance(own, Mapping | str) for own in values)
    if key.endswith("confidence") or (key == "context" and beside_the_note):
        return all(isinstance(own, int | float) for own in values)  # in words, it may be the patient's
    may_be_either = key in ("origin", "source", "role", "kind", "type", "author") or (
        key == "status" and beside_the_note
    )
    if may_be_either and str(value).lower() in _TECHNICAL_VALUES:
        return True
    if _TECHNICAL_KEY.fullmatch(key) and not _CLINICAL_KEY.search(key):
        return is_a_code or key.endswith((" at", "timestamp", " by"))
    is_a_setting = key == "temperature" and isinstance(value, int | float) and value <= 2
    return beside_the_note and (
        is_a_setting or (bool(_TOP_LEVEL_KEY.fullmatch(key)) and (is_a_code or key.endswith(("model", "template"))))
    )


def _is_thinking(block: Mapping[object, object]) -> bool:
    return block.get("type") in ("thinking", "reasoning") or block.get("thought") is True


def _is_prose(value: object) -> bool:
    return isinstance(value, str) and len(value.split()) > 3
