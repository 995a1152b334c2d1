"""The app's server is started here."""

import os
import socket
from importlib.util import find_spec

from clinjudge.app.settings import PASSWORD_VARIABLE, AppSettings
from clinjudge.core.errors import ClinjudgeError, missing_extra
from clinjudge.models.hosted.network import is_loopback

_SHORTEST_PASSWORD = 8


def password_for(host: str) -> str | None:
    """Check that the app can be served on this host, and return the password if there is one."""
    if not all(map(find_spec, ("fastapi", "uvicorn", "itsdangerous", "python_multipart"))):
        raise missing_extra("The app", "app")
    password = os.environ.get(PASSWORD_VARIABLE) or None
    if (password or not is_loopback(host)) and len(password or "") < _SHORTEST_PASSWORD:
        raise ClinjudgeError(
            f"The app shows patient text, so any address but this computer's own needs a password. Set "
            f"{PASSWORD_VARIABLE} to one of {_SHORTEST_PASSWORD} characters or more."
        )
    return password


def serve(settings: AppSettings, listener: socket.socket) -> None:
    """Serve until SIGTERM or Ctrl-C. Runs that are under way go on at the next start."""
    from clinjudge.app.web.server import build_app
    from clinjudge.app.web.site import Site
    from clinjudge.service.server import Server

    site = Site(settings)
    site.resume_runs()
    server = Server(build_app(site, listener.getsockname()[1]))
    server.stop_on_signals()
    server.run([listener])
