"""The example package, and the classifier that its judge calls."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.loopback import words

EXAMPLE = Path(__file__).parents[1] / "examples" / "house_rules"


@contextmanager
def classifier():
    """It supports a claim whose words all stand in one sentence, and fails on any that holds a phrase in `broken`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.claims.append(asked["claim"])
            needed = words(asked["claim"].removeprefix("Plan: "))
            chances = [0.9 if needed <= words(sentence) else 0.1 for sentence in asked["sentences"]]
            self.send_response(500 if any(word in asked["claim"] for word in server.broken) else 200)
            self.end_headers()
            self.wfile.write(json.dumps(chances).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.claims, server.broken, server.url = [], set(), f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.shutdown()
