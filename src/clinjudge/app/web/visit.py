"""A visit is one request by a person who has been let in, with its form and the ways to answer it."""

import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Annotated
from urllib.parse import quote

from fastapi import Depends, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.datastructures import FormData, UploadFile

from clinjudge.app.drafts import Draft, Drafts
from clinjudge.app.messages import reworded
from clinjudge.app.runs import ShownRun, shown_runs
from clinjudge.app.storage import MAX_FILES, MAX_UPLOAD_MB, Upload
from clinjudge.app.web.rendering import address, render
from clinjudge.app.web.site import Site
from clinjudge.core.errors import ClinjudgeError
from clinjudge.files.decoding import unify_line_endings

_MOST_FIELDS = 100_000
_RUNS_REMEMBERED = 30


@dataclass
class Visit:
    request: Request
    form: FormData = field(default_factory=FormData)

    @property
    def site(self) -> Site:
        site: Site = self.request.app.state.site
        return site

    @property
    def is_let_in(self) -> bool:
        return self.site.settings.password is None or bool(self.request.scope.get("session", {}).get("let in"))

    @property
    def name(self) -> str:
        return str(self.request.scope.get("session", {}).get("name", "")) if self.is_let_in else ""

    @property
    def here(self) -> str:
        return f"{self.request.url.path}?{self.request.url.query}".removesuffix("?")

    @property
    def drafts(self) -> Drafts:
        return Drafts(self.site.settings.runs / "drafts", self.name)

    @property
    def opened(self) -> int:
        """Return the time at which the window was opened, which its forms carry."""
        return self.number("opened") or time.time_ns()

    def keep(self, name: str, draft: Draft) -> str | None:
        """Store a draft. If that fails, return why, since the form can still be saved or downloaded."""
        try:
            self.drafts.keep(name, draft.model_copy(update={"opened": self.opened}))
        except ClinjudgeError as error:
            return reworded(str(error))
        return None

    def run(self, key: str) -> ShownRun:
        if not (found := shown_runs(self.site.settings).get(key)):
            raise HTTPException(404, "The app no longer has these notes. It may have been started with others.")
        return found

    def may_see_systems(self, run: ShownRun) -> bool:
        return run.key in self.request.session.get("unblinded", ())

    def unblind(self, run: ShownRun) -> None:
        self.request.session["unblinded"] = [run.key, *self.request.session.get("unblinded", ())][:_RUNS_REMEMBERED]

    def text(self, name: str) -> str:
        return unify_line_endings(value) if isinstance(value := self.form.get(name), str) else ""

    def number(self, name: str) -> int:
        return int(text) if (text := self.text(name)[:20]).isdecimal() else 0

    def rows(self, prefix: str) -> list[dict[str, str]]:
        """Gather fields such as "row.3.points" by their numbers."""
        found: dict[str, dict[str, str]] = {}
        for name in (name for name in self.form if name.startswith(f"{prefix}.")):
            number, _, column = name.removeprefix(f"{prefix}.").partition(".")
            found.setdefault(number, {})[column] = self.text(name)
        return list(found.values())

    def uploads(self, name: str) -> list[Upload]:
        found = []
        for own in self.form.getlist(name):
            if isinstance(own, UploadFile) and own.filename:
                own.file.seek(0)
                found.append(Upload(own.filename, own.file.read()))
        return found

    def page(self, template: str, status: int = 200, *, run: ShownRun | None = None, **variables: object) -> Response:
        return HTMLResponse(render(template, page=template, visit=self, run=run, **variables), status)


def go_to(path: str, **query: object) -> Response:
    return RedirectResponse(address(path, **query), 303)


def download(name: str, content: bytes) -> Response:
    disposition = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}"}
    return Response(content, headers=disposition, media_type="application/octet-stream")


async def _admitted(request: Request) -> AsyncIterator[Visit]:
    """No form is read before its sender is known."""
    visit = Visit(request)
    if not visit.name and request.method == "GET":
        raise HTTPException(303, headers={"Location": address("/who", then=visit.here)})
    if not visit.name:
        raise HTTPException(401, "You are signed out. Open the app in another tab, sign in, and try again here.")
    async with request.form(max_files=MAX_FILES, max_fields=_MOST_FIELDS, max_part_size=MAX_UPLOAD_MB << 20) as form:
        visit.form = form
        if request.method == "POST" and (rater := visit.text("rater")).casefold() != visit.name.casefold():
            raise HTTPException(409, f"This page was opened by {rater}, and you are now {visit.name}. Reload it.")
        yield visit


Admitted = Annotated[Visit, Depends(_admitted)]
