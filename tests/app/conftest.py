import socket
import threading
from pathlib import Path

import pytest

from clinjudge.app.judges import Judges
from clinjudge.app.runs import shown_runs
from clinjudge.app.settings import AppSettings
from clinjudge.app.web.server import build_app
from clinjudge.app.web.site import Site
from clinjudge.models.options import EndpointOptions
from clinjudge.service.server import Server
from tests.pages import Person
from tests.samples import APP_JUDGE


class App:
    """The real server, in a thread of the test's, which is much quicker to start than a process."""

    def __init__(self, request, api_base):
        self._request, self._judges = request, Judges([APP_JUDGE], EndpointOptions(api_base=api_base))
        self._server, self._port, self.people = None, 0, []

    def start(self, run=None, **settings):
        listener = socket.create_server(("127.0.0.1", self._port))
        self._port = listener.getsockname()[1]
        self.address = f"http://127.0.0.1:{self._port}"
        self.site = Site(AppSettings(self._judges, Path("rubrics"), Path("runs/app"), run and run.folder, **settings))
        self._server = Server(build_app(self.site, self._port))
        self._thread = threading.Thread(target=self._server.run, args=[[listener]])
        self._thread.start()
        return self

    def stop(self):
        if self._server:
            self._server.should_exit = True
            self._thread.join()

    def url(self, page):
        return f"{self.address}/runs/{next(iter(shown_runs(self.site.settings)))}/{page}"

    def person(self, page="/", name="Ann", **options):
        address = page if page.startswith("http") else self.address + page if page.startswith("/") else self.url(page)
        self.people.append(Person(self._request.getfixturevalue("browser"), address, name, **options))
        return self.people[-1]


@pytest.fixture
def app(request, server):
    yield (running := App(request, server.url))
    for person in running.people:
        person.page.context.close()
        running.site.cancel(person.name)
    running.stop()
    assert [error for person in running.people for error in person.errors] == []
