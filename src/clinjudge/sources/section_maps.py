"""Writes a note that is stored by section as Markdown."""

import re
from collections.abc import Iterator, Mapping

from clinjudge.errors import ClinjudgeError
from clinjudge.files.columns import cell_text, header_key
from clinjudge.text.headings import SOAP_LETTERS, is_generic_heading, known_section

_TITLES = ("title", "heading", "name", "section", "sectionname", "key", "label")
_BODIES = ("text", "content", "body", "value", "items", "sections", "subsections", "summarizedsegment")
_WRAPPERS = ("note", "sections", "soap", "soapnote", "clinicalnote", "clinicaldocumentation")
_ABOUT_THE_RECORD = re.compile(
    r"(?:note|document|section|encounter|template|interaction)?(?:id|ref)|title|name|version|locale|(?:output)?language|"
    r"template|(?:created|updated)at|metadata|isstream|usage(?:info)?|model"
)
_ABOUT_THE_TEXT = ("order", "sort", "index", "confidence", "evidence", "evidencelinks", "citations", "sources", "spans")
_BULLET = re.compile(r"[-*•] |\d{1,2}[.)] ")
_DEEPEST = 12


def note_text(value: object, place: str) -> str:
    return "\n".join(_lines(value, 0, place)).strip()


def _lines(value: object, depth: int, place: str) -> Iterator[str]:
    _check_depth(depth, place)
    value = _bare(value)
    if isinstance(value, list):
        for item in value:
            if section := _titled(item):
                yield from _section(*section, depth, place)
            elif said := _inline(item, depth, place):
                yield said if _BULLET.match(said) else f"- {said}"
    elif isinstance(value, Mapping):
        is_wrapper = not depth and any(_wraps(*pair) for pair in value.items())
        # What follows a heading belongs to it, so the lines without one come first.
        for name, body in sorted(value.items(), key=lambda pair: bool(depth) and _is_heading(*pair)):
            key = header_key(str(name))
            if _wraps(name, body) or (key in _BODIES and isinstance(body, str)):
                yield from _lines(body, depth, place)
            elif not (is_wrapper and _ABOUT_THE_RECORD.fullmatch(key)) and body is not None:
                yield from _section(str(name), body, depth, place)
    else:
        yield _scalar(value)


def _check_depth(depth: int, place: str) -> None:
    if depth > _DEEPEST:
        raise ClinjudgeError(f"{place}: the note's sections are over {_DEEPEST} levels deep. Flatten them.")


def _bare(value: object) -> object:
    """A text, without the confidence or the evidence that a scribe stores beside it."""
    fields = {header_key(str(name)): part for name, part in value.items()} if isinstance(value, Mapping) else {}
    [name, *others] = [name for name, part in fields.items() if not _is_about_the_text(name, part)] or [""]
    return fields[name] if name in _BODIES and not others else value


def _is_about_the_text(name: str, value: object) -> bool:
    """In words, an order or the evidence is part of the note."""
    is_in_words = any(isinstance(own, str) for own in (value if isinstance(value, list) else [value]))
    return name == "confidence" or (name in _ABOUT_THE_TEXT and not is_in_words)


def _is_heading(name: object, body: object) -> bool:
    return _wraps(name, body) or is_generic_heading(_readable(str(name)))


def _wraps(name: object, body: object) -> bool:
    return header_key(str(name)) in _WRAPPERS and isinstance(body, list | Mapping)


def _titled(item: object) -> tuple[str, object] | None:
    """As {"title": "Plan", "text": "..."} is."""
    fields = {header_key(str(name)): part for name, part in item.items()} if isinstance(item, Mapping) else {}
    title = next((own for name in _TITLES if isinstance(own := fields.get(name), str) and own.strip()), None)
    names = (*_BODIES, "summary")
    bodies = [fields[name] for name in names if fields.get(name) is not None]
    others = [name for name in fields.keys() - {*_TITLES, *names} if not _is_about_the_text(name, fields[name])]
    if title is None or not bodies:
        return None
    if not all(_ABOUT_THE_RECORD.fullmatch(name) or (name == "code" and is_generic_heading(title)) for name in others):
        return None
    return title, bodies[0] if len(bodies) == 1 else dict(zip(("text", "sections"), bodies, strict=False))


def _section(name: str, body: object, depth: int, place: str) -> Iterator[str]:
    title, body = SOAP_LETTERS.get(name.upper()) if not depth else None, _bare(body)
    title = title or _readable(name)
    if not depth or is_generic_heading(title):
        yield from ("", f"{'#' * min(depth + 2, 6)} {title}")
        yield from _lines(body, depth + 1, place)
    elif isinstance(body, list):
        yield from ("", f"{title}:")
        yield from _lines(body, depth + 1, place)
    elif said := _inline(body, depth, place):
        yield f"{title}: {said}"


def _inline(item: object, depth: int, place: str) -> str:
    """A list's item, such as a drug with its dose, stays on one line."""
    _check_depth(depth, place)
    if isinstance(item := _bare(item), Mapping):
        parts = ((_readable(str(name)), _inline(part, depth + 1, place)) for name, part in item.items())
        return ", ".join(_labelled(name, said) for name, said in parts if said)
    return ", ".join(_inline(part, depth + 1, place) for part in item) if isinstance(item, list) else _scalar(item)


def _labelled(name: str, said: str) -> str:
    """With a colon, "Plan" would open a section in the middle of the line."""
    return said if header_key(name) in _BODIES else f"{name}{' -' if known_section(name) else ':'} {said}"


def _scalar(value: object) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else cell_text(value).strip()


def _readable(name: str) -> str:
    """From "chief_complaint" or "chiefComplaint". "SpO2" and "HbA1c" stay."""
    spaced = re.sub(
        r"(?:(?<=[a-z]{2})|(?<=[a-z][AOIT][fnos]))([A-Z])(?=[a-z])",
        lambda found: f" {found[1].lower()}",
        cell_text(name),
    )
    title = " ".join(spaced.replace("_", " ").split()).rstrip(":")
    return (
        title.capitalize() if title.islower() or (title.isupper() and " " in title) else title[:1].upper() + title[1:]
    )
