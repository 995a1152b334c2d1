"""`clinjudge app` and `clinjudge serve` as real processes."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

_DIRECT = build_opener(ProxyHandler({}))


@contextmanager
def running_app(folder, *arguments, python=sys.executable, port=None, **variables):
    """Gives its address, and the file of its output. It is killed in the end, as by a power cut."""
    with _running(folder, python, ["app", *arguments], variables, partial(is_open, "127.0.0.1"), port) as found:
        yield found[:2]


@contextmanager
def running_service(folder, *arguments, python=sys.executable, **variables):
    """Gives its address, the file of its output, and its process, once it is ready."""

    def is_ready(port):
        return is_open("127.0.0.1", port) and send(f"http://127.0.0.1:{port}/health")[0] == 200

    with _running(folder, python, ["serve", *arguments], variables, is_ready) as found:
        yield found


def send(url, body=None, **headers):
    """Return the status and the JSON. It is a plain client, which sends all of its body before it reads."""
    data = body if isinstance(body, bytes | Iterator | None) else json.dumps(body).encode()
    headers = {"Content-Type": "application/json"} | {n.replace("_", "-").title(): v for n, v in headers.items()}
    try:
        with _DIRECT.open(Request(url, data, headers), timeout=400) as reply:
            return reply.status, json.load(reply)
    except HTTPError as refusal:
        with refusal:
            return refusal.code, json.load(refusal)


@contextmanager
def _running(folder, python, arguments, variables, is_ready, port=None):
    port = port or free_port()
    command = [python, "-m", "clinjudge", *map(str, arguments), "--port", str(port)]
    with (log := folder / f"{arguments[0]}-{port}.log").open("w") as output:
        process = subprocess.Popen(command, cwd=folder, env=os.environ | variables, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 120
        while not is_ready(port):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}", log, process
    finally:
        process.kill()
        process.wait()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def is_open(host, port):
    with socket.socket() as probe:
        return probe.connect_ex((host, port)) == 0


def die(_):
    """End this process as a lack of memory would."""
    os.kill(os.getpid(), signal.SIGKILL)
