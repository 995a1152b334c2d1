"""The pages are put together here from their templates."""

import base64
import hashlib
import posixpath
from collections.abc import Iterator
from functools import cache
from importlib import resources

import jinja2

from clinjudge.report import differences, wording
from clinjudge.report.contents import Contents
from clinjudge.report.details import detail_tables
from clinjudge.report.page import boards
from clinjudge.report.page.notes import CASES_SHOWN, gather_notes
from clinjudge.text.phrases import counted

_VIEWER = ("elements.js", "texts.js", "viewer.js")


def render_page(contents: Contents, banner: str = "") -> Iterator[str]:
    """`banner` stands at the top, where the app shows the page."""
    script = joined_scripts(page_file("listing.js"))
    template = page_environment().get_template("page.html.j2")
    yield from template.generate(
        contents=contents,
        banner=banner,
        notes=gather_notes(contents),
        stylesheet=page_file("page.css"),
        script=script,
        # The browser runs this script and no other, whatever a note may hold.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def render_plain(template: str, **variables: object) -> Iterator[str]:
    """Render a page without scripts."""
    stylesheet = page_file("page.css") + page_file("plain.css")
    return page_environment().get_template(template).generate(stylesheet=stylesheet, **variables)


def joined_scripts(*scripts: str) -> str:
    """Return the viewer's script, followed by these."""
    return "".join(['(() => {\n"use strict";\n', *map(page_file, _VIEWER), *scripts, "})();"])


def page_file(name: str) -> str:
    return (resources.files(__package__) / name).read_text(encoding="utf-8")


@cache
def page_environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(page_file),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["basename"] = posixpath.basename
    environment.globals.update(
        wording=wording,
        differences=differences,
        boards=boards,
        detail_tables=detail_tables,
        counted=counted,
        cases_shown=CASES_SHOWN,
    )
    return environment
