"""Reads the text in FHIR DocumentReference resources. It never follows a URL."""

import base64
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeGuard

from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.messages import log
from clinjudge.files.columns import Records, cell_text
from clinjudge.files.decoding import unify_line_endings
from clinjudge.files.documents.documents import file_text, without_formatting
from clinjudge.files.limits import SOURCE_FILE

_DOCUMENT = "DocumentReference"
_BEST_FIRST = "text/plain markdown vtt html json wordprocessingml rtf pdf msword octet-stream".split()
_WITHDRAWN = ("entered-in-error", "superseded")
_TRANSCRIPT = re.compile(r"(?i)\btranscript\b")

_Resource = Mapping[str, Any]


class Recordings(tuple[str, ...]):
    """These are an encounter's transcripts. Each can be in a format of its own."""


def is_resource(value: object) -> TypeGuard[_Resource]:
    return isinstance(value, Mapping) and isinstance(value.get("resourceType"), str)


def document_text(resource: _Resource, column: str, place: str) -> str:
    """Return the text of a DocumentReference, or of a Bundle that holds one. It may hold a note and its transcript."""
    resources = [own for _, own in _resources(resource, place)]
    given = [own for own in resources if own["resourceType"] == _DOCUMENT]
    documents = [own for own in given if not _is_withdrawn(own)]
    if given and not documents:
        raise ClinjudgeError(
            f"{place}: the {_DOCUMENT} is superseded or in error. Give the current one, or drop the row."
        )
    if documents[1:] and column in ("note", "transcript"):
        documents = [own for own in documents if _is_transcript(own) == (column == "transcript")] or documents
    if len(documents) != 1:
        raise ClinjudgeError(f"{place}: expected one FHIR {_DOCUMENT}, and found {len(documents)}. Give one at a time.")
    return _text(documents[0], _binaries(resources), place)


def fhir_rows(records: Records) -> Records:
    """Turn FHIR resources into a row for each note, with its encounter's transcript. Other records pass through."""
    resources: list[tuple[str, _Resource]] = []
    for place, record in records:
        if is_resource(record):
            resources += _resources(record, place)
        else:
            yield place, record
    binaries = _binaries([own for _, own in resources])
    documents = [(place, own) for place, own in resources if own["resourceType"] == _DOCUMENT]
    if resources and not documents:
        raise ClinjudgeError(f"{resources[0][0]}: the FHIR data has no {_DOCUMENT}. Export the notes as those.")
    if withdrawn := [place for place, own in documents if _is_withdrawn(own)]:
        log.warning(
            "Left out: %d documents that are superseded or in error, first at %s.", len(withdrawn), withdrawn[0]
        )
    current = [(place, own) for place, own in documents if not _is_withdrawn(own)]
    transcripts: dict[str | None, dict[str, None]] = {}
    for place, own in sorted(current, key=lambda pair: str(pair[1].get("date") or "")):
        if _is_transcript(own):
            transcripts.setdefault(_encounter(own), {})[_text(own, binaries, place)] = None
    notes = [(place, own) for place, own in current if not _is_transcript(own)]
    counts = Counter(_encounter(own) for _, own in notes)
    if unused := [
        place for place, own in current if not (counts[_encounter(own)] and _encounter(own)) and _is_transcript(own)
    ]:
        log.warning(
            "Left out: %d transcripts that share no encounter with a note, first at %s.", len(unused), unused[0]
        )
    for place, own in notes:
        encounter = _encounter(own)
        id = encounter if encounter and counts[encounter] == 1 else own.get("id")
        transcript = Recordings(transcripts[encounter]) if encounter and encounter in transcripts else None
        yield place, {"id": id, "note": _text(own, binaries, place), "transcript": transcript}


def _resources(resource: _Resource, place: str) -> Iterator[tuple[str, _Resource]]:
    if resource["resourceType"] != "Bundle":
        yield place, resource
    for number, entry in enumerate(_objects(resource.get("entry")), start=1):
        if is_resource(inner := entry.get("resource")):
            yield from _resources({"fullUrl": entry.get("fullUrl"), **inner}, f"{place}, entry {number}")


def _objects(value: object) -> list[Any]:
    """Return a field's objects as a list, since FHIR's releases differ in which fields repeat."""
    return [own for own in (value if isinstance(value, list) else [value]) if isinstance(own, Mapping)]


def _binaries(resources: Sequence[_Resource]) -> dict[str, _Resource]:
    binaries = [own for own in resources if own["resourceType"] == "Binary"]
    return {name: own for own in binaries for name in (f"Binary/{own.get('id')}", str(own.get("fullUrl")))}


def _encounter(document: _Resource) -> str | None:
    for context in _objects(document.get("context")):
        for link in (*_objects(context.get("encounter")), context):
            # A reference that opens with "#" means something else in each document.
            if isinstance(reference := link.get("reference"), str) and not reference.startswith("#"):
                return re.split(r"[/:]", reference.split("/_history")[0])[-1]
            for identifier in _objects(link.get("identifier")):
                return cell_text(identifier.get("value")) or None
    return None


def _is_withdrawn(document: _Resource) -> bool:
    return any(document.get(name) in _WITHDRAWN for name in ("status", "docStatus"))


def _is_transcript(document: _Resource) -> bool:
    return _TRANSCRIPT.search(cell_text([document.get(name) for name in ("type", "category")])) is not None


def _text(document: _Resource, binaries: Mapping[str, _Resource], place: str) -> str:
    """Return a document's text. Several attachments are one document in several formats, or the pages of one."""
    contained = {f"#{own.get('id')}": own for own in _objects(document.get("contained"))}
    given = [own for content in _objects(document.get("content")) for own in _objects(content.get("attachment"))]
    found = [{**own, **(contained.get(url := str(own.get("url"))) or binaries.get(url) or {})} for own in given]
    if not (held := [own for own in found if isinstance(own.get("data"), str)]):
        raise ClinjudgeError(
            f"{place}: the {_DOCUMENT} has no text of its own, and links are not followed. "
            "Export it with the text in content.attachment.data."
        )
    kinds = [str(own.get("contentType") or "octet-stream").split(";")[0].lower() for own in held]
    for wanted in _BEST_FIRST:
        if alike := [own for own, kind in zip(held, kinds, strict=True) if wanted in kind]:
            first, *others = dict.fromkeys(_decoded(own, place) for own in alike)
            return "\n\n".join(without_formatting(page, place) for page in (first, *others)) if others else first
    raise ClinjudgeError(
        f"{place}: the {_DOCUMENT} holds no text, HTML, Word, RTF or PDF file. Export it as one of those."
    )


def _decoded(attachment: _Resource, place: str) -> str:
    charset = re.search(r"(?i)^text/(?!rtf).*charset=\"?([\w-]+)", kind := str(attachment.get("contentType")))
    try:
        encoded = "".join(attachment["data"].split()).rstrip("=")
        raw = base64.b64decode(encoded + "=" * (-len(encoded) % 4), altchars=b"-_", validate=True)
        if len(raw) > SOURCE_FILE.size:
            raise ClinjudgeError(f"{place}: the attachment is over the limit of {SOURCE_FILE.words}.")
        text = raw.decode(charset[1]) if charset and not raw.startswith((b"%PDF", b"PK")) else file_text(raw, place)
    except (ValueError, LookupError):
        raise ClinjudgeError(f"{place}: the attachment is not of its stated kind in base64. Export it again.") from None
    text = cell_text(unify_line_endings(text.lstrip("\ufeff")))
    return f"<html>{text}" if "html" in kind and "<html" not in text.lower() else text
