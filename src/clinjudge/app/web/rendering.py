"""The app's templates, script and styles are put together here. They build on those of the report."""

from functools import cache
from importlib import resources
from urllib.parse import urlencode

import jinja2

from clinjudge.app.judges import judge_title
from clinjudge.app.scoring.columns import COLUMN_TITLES
from clinjudge.app.storage import MAX_FILES, MAX_UPLOAD_MB
from clinjudge.core.hashing import digest
from clinjudge.report.page.render import joined_scripts, page_environment, page_file
from clinjudge.text.phrases import capitalised


def render(template: str, **variables: object) -> str:
    return _environment().get_template(f"{template}.html.j2").render(**variables)


def address(path: str, **query: object) -> str:
    given = urlencode({name: value for name, value in query.items() if value})
    return f"{path}?{given}" if given else path


@cache
def script() -> str:
    """It loads before the page, so that nothing can be typed or pressed that it does not see."""
    joined = joined_scripts(*map(static_file, ("parts.js", "forms.js", "marking.js", "start.js")))
    return f'addEventListener("DOMContentLoaded", () => {{\n{joined}\n}});'


@cache
def stylesheet() -> str:
    return page_file("page.css") + static_file("header.css") + static_file("app.css")


def static_file(name: str) -> str:
    return (resources.files("clinjudge.app") / "static" / name).read_text(encoding="utf-8")


@cache
def _environment() -> jinja2.Environment:
    environment = page_environment().overlay(loader=jinja2.PackageLoader("clinjudge.app"))
    limits = {"max_upload_mb": MAX_UPLOAD_MB, "max_files": MAX_FILES}
    own = {
        "edition": digest(script(), stylesheet()),
        "address": address,
        "static_file": static_file,
        "column_titles": COLUMN_TITLES,
    }
    environment.globals = environment.globals | limits | own
    environment.filters = environment.filters | {"judge": judge_title, "capitalised": capitalised, "n": "{:,}".format}
    return environment
