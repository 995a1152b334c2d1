"""Writes a note that is stored by section as Markdown."""

import re
from collections.abc import Iterator, Mapping

from clinjudge.core.errors import ClinjudgeError
from clinjudge.files.columns import cell_text, header_key
from clinjudge.files.documents.bookkeeping import WRAPPER, key_words, without_bookkeeping
from clinjudge.files.documents.json_fields import by_header_key
from clinjudge.text.headings import SOAP_LETTERS, known_section
from clinjudge.text.phrases import capitalised
from clinjudge.text.titles import is_generic_heading, names_a_field, names_a_part

_TITLES = ("title", "heading", "name", "section", "sectionname", "key", "label")
_BODIES = (
    *("text", "content", "body", "value", "items", "sections", "subsections", "summarizedsegment"),
    *("lines", "bullets", "points", "statements", "sentences", "statement", "markdown"),
)
_BULLET = re.compile(r"[-*•] |\d{1,2}[.)] ")
_INNER_CAPITAL = re.compile(r"(?:(?<=[a-z]{2})|(?<=[a-z][AOIT][fnos]))([A-Z])(?=[a-z])")
_BODY_ORDER = ("text", "content", "sections")
_DEEPEST = 12


def note_text(value: object, place: str) -> str:
    return "\n".join(_lines(without_bookkeeping(value), 0, place)).strip()


def _lines(value: object, depth: int, place: str) -> Iterator[str]:
    _check_depth(depth, place)
    value = _unwrapped(value)
    if isinstance(value, list):
        title = None
        for item in value:
            if section := _title_and_body(item):
                # Each statement of a list may name its own section.
                yield from (
                    _lines(section[1], depth + 1, place) if section[0] == title else _section(*section, depth, place)
                )
                title = section[0]
            elif (
                not depth
                and isinstance(item, Mapping)
                and (len(value) == 1 or any(map(_is_wrapper, item, item.values())))
            ):
                yield from _lines(item, depth, place)
            elif said := _inline(item, depth, place):
                yield said if _BULLET.match(said) else f"- {said}"
    elif isinstance(value, Mapping):
        has_sections = not depth and any(
            _is_wrapper(name, body) and not isinstance(body, str) for name, body in value.items()
        )
        # What follows a heading belongs to it, so the lines without one come first.
        for name, body in sorted(
            value.items(), key=lambda pair: _is_wrapper(*pair) or _is_heading(pair[0], pair[1], depth)
        ):
            if _is_wrapper(name, body) or (header_key(str(name)) in _BODIES and isinstance(body, str)):
                yield from _lines(body, depth, place)
            elif body is not None and not (has_sections and _is_its_title(name, body)):
                yield from _section(str(name), body, depth, place, is_a_key=True)
    else:
        yield _scalar(value)


def _check_depth(depth: int, place: str) -> None:
    if depth > _DEEPEST:
        raise ClinjudgeError(f"{place}: the note's sections are over {_DEEPEST} levels deep. Flatten them.")


def _unwrapped(value: object) -> object:
    """Return the text of {"text": "..."}, and any other value as it is."""
    [(name, part), *others] = (value.items() if isinstance(value, Mapping) else ()) or [("", None)]
    return part if header_key(str(name)) in _BODIES and not others else value


def _is_heading(name: object, body: object, depth: int) -> bool:
    """Tell whether a key is a heading. Any other labels its value, and is judged with it: "Warfarin: 5 mg"."""
    title = _readable(str(name))
    if depth:
        return is_generic_heading(title)
    return title in SOAP_LETTERS or names_a_part(title) or isinstance(_unwrapped(body), list | Mapping)


def _is_its_title(name: object, body: object) -> bool:
    return key_words(name) == "title" and isinstance(body, str) and names_a_field(re.sub(r"\d+$", "", body))


def _is_wrapper(name: object, body: object) -> bool:
    is_whole = isinstance(body, list | Mapping) or key_words(name) not in ("response", "result", "data", "section")
    return WRAPPER.fullmatch(key_words(name)) is not None and is_whole


def _title_and_body(item: object) -> tuple[str, object] | None:
    """Return the title and the body of an item such as {"title": "Plan", "text": "..."}, or None for another."""
    fields = by_header_key(item)
    titles = [own for name in _TITLES if isinstance(own := fields.get(name), str) and own.strip()]
    names = (*_BODIES, "summary")
    bodies = [fields[name] for name in names if fields.get(name) is not None]
    if not titles or not bodies:
        return None
    others = fields.keys() - {*_TITLES, *names} - ({"code"} if is_generic_heading(titles[0]) else set())
    if others or len(bodies) > len(_BODY_ORDER) or any(" " in own and not names_a_part(own) for own in titles[1:]):
        return None
    return titles[0], bodies[0] if len(bodies) == 1 else dict(zip(_BODY_ORDER, bodies, strict=False))


def _section(name: str, body: object, depth: int, place: str, *, is_a_key: bool = False) -> Iterator[str]:
    title, body = SOAP_LETTERS.get(name.upper()) if not depth else None, _unwrapped(body)
    title = title or _readable(name)
    if _is_heading(title, body, depth) or not (depth or is_a_key):
        yield from ("", f"{'#' * min(depth + 2, 6)} {title}")
        yield from _lines(body, depth + 1, place)
    elif isinstance(body, list):
        yield from ("", f"{title}:")
        yield from _lines(body, depth + 1, place)
    elif said := _inline(body, depth, place):
        yield f"{title}: {said}"


def _inline(item: object, depth: int, place: str) -> str:
    """Write a list's item, such as a drug with its dose, on one line."""
    _check_depth(depth, place)
    if isinstance(item := _unwrapped(item), Mapping):
        parts = ((_readable(str(name)), _inline(part, depth + 1, place)) for name, part in item.items())
        return ", ".join(_labelled(name, said) for name, said in parts if said)
    return ", ".join(_inline(part, depth + 1, place) for part in item) if isinstance(item, list) else _scalar(item)


def _labelled(name: str, said: str) -> str:
    """Put a label before its value. With a colon, "Plan" would open a section in the middle of the line."""
    return said if header_key(name) in _BODIES else f"{name}{' -' if known_section(name) else ':'} {said}"


def _scalar(value: object) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else cell_text(value).strip()


def _readable(name: str) -> str:
    """Make a title of a key such as "chief_complaint" or "chiefComplaint". "SpO2" and "HbA1c" stay as they are."""
    spaced = _INNER_CAPITAL.sub(lambda found: f" {found[1].lower()}", cell_text(name))
    title = " ".join(spaced.replace("_", " ").split()).rstrip(":")
    return title.capitalize() if title.islower() or (title.isupper() and " " in title) else capitalised(title)
