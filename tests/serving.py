"""`clinjudge app` as a real process, and a person at its pages."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager


@contextmanager
def running_app(folder, *arguments, python=sys.executable, **variables):
    """Gives its address, and the file of its output. It is killed in the end, as by a power cut."""
    port = free_port()
    command = [python, "-m", "clinjudge", "app", *map(str, arguments), "--port", str(port)]
    with (log := folder / f"app-{port}.log").open("w") as output:
        process = subprocess.Popen(command, cwd=folder, env=os.environ | variables, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 120
        while not is_open("127.0.0.1", port):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}", log
    finally:
        process.kill()
        process.wait()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def is_open(host, port):
    with socket.socket() as probe:
        return probe.connect_ex((host, port)) == 0


class Person:
    """With a browser of their own, which keeps all that it asked for and all that the server sent."""

    def __init__(self, browser, address):
        self.page = page = browser.new_context(viewport={"width": 1400, "height": 900}).new_page()
        self.requested, self.received = [], []
        page.set_default_timeout(60_000)
        page.on("request", lambda request: self.requested.append(request.url))
        page.on("websocket", lambda connection: connection.on("framereceived", lambda data: self.received.append(data)))
        page.goto(address)

    def sees(self, text):
        self.page.get_by_text(text).first.wait_for()
        self.page.wait_for_selector("[data-test-script-state=notRunning]")

    def press(self, title):
        self.page.get_by_role("button", name=title, exact=True).click()

    def choose(self, text):
        self.page.get_by_text(text, exact=True).first.click()

    def write(self, title, text):
        field = self.page.get_by_label(title, exact=True)
        field.fill(text)
        field.blur()

    def answer(self, question, choice, nth=0):
        self.page.get_by_role("radiogroup", name=question).nth(nth).get_by_text(choice, exact=True).click()

    def chosen(self, question):
        groups = self.page.get_by_role("radiogroup", name=question)
        return groups.evaluate_all("all => all.map(g => g.querySelector('input:checked')?.closest('label').innerText)")

    def texts(self):
        return self.page.locator(".plain.box").all_inner_texts()
