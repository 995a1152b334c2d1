"""The server is started here, with nothing that reaches out from this machine."""

import os
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from clinjudge.app.authoring.storage import MAX_UPLOAD_MB
from clinjudge.app.authoring.trials import Judges
from clinjudge.core.errors import ClinjudgeError, missing_extra
from clinjudge.models.hosted.network import is_loopback
from clinjudge.service.address import listen

PASSWORD_VARIABLE = "CLINJUDGE_APP_PASSWORD"
_SHORTEST_PASSWORD = 8


@dataclass(frozen=True)
class AppSettings:
    run: Path | None
    rubrics: Path
    judges: Judges
    for_raters: bool
    password: str | None


current: AppSettings
"""Streamlit runs the pages in this process, and they read it here."""


def check_address(host: str, port: int) -> str | None:
    """Check that the app can be served at this address, and return the password if there is one."""
    if not find_spec("streamlit"):
        raise missing_extra("The app", "app")
    password = os.environ.get(PASSWORD_VARIABLE) or None
    if (password or not is_loopback(host)) and len(password or "") < _SHORTEST_PASSWORD:
        raise ClinjudgeError(
            f"The app shows patient text, so any address but this computer's own needs a password. Set "
            f"{PASSWORD_VARIABLE} to one of {_SHORTEST_PASSWORD} characters or more."
        )
    listen(host, port).close()
    return password


def serve(settings: AppSettings, host: str, port: int) -> None:
    from streamlit import net_util
    from streamlit.web import bootstrap

    global current
    current = settings
    # Streamlit would ask an outside service for this machine's address when a page of another origin connects.
    for lookup in ("get_external_ip", "get_internal_ip"):
        setattr(net_util, lookup, lambda: None)
    # As flags, which win over any configuration file and variable of the user's.
    flags = {
        "server.address": host,
        "server.port": port,
        "server.headless": True,
        # Without a password, a web page could otherwise reach the app under a name that it points at 127.0.0.1.
        **({} if settings.password else {"server.allowedHosts": ["localhost", "127.0.0.1", "::1", host]}),
        "server.enableCORS": True,
        "server.enableXsrfProtection": True,
        "server.enableStaticServing": False,
        "server.enableAgentApi": False,
        "server.fileWatcherType": "none",
        "server.maxUploadSize": MAX_UPLOAD_MB,
        "browser.gatherUsageStats": False,
        "client.toolbarMode": "minimal",
        "client.showErrorDetails": "none",
        "client.showErrorLinks": False,
        "logger.level": "error",
        "logger.hideWelcomeMessage": True,
        "runner.magicEnabled": False,
        "runner.postScriptGC": False,  # it would walk the whole run's index at every click
        "runner.fastReruns": False,  # or a quick second click could cut short the saving of the first
        "theme.primaryColor": "#1f5fa8",
        "theme.font": "sans-serif",
    }
    bootstrap.load_config_options(flags)
    # In a folder of its own, which Streamlit puts first on the import path.
    bootstrap.run(str(Path(__file__).parent / "script" / "clinjudge_app.py"), False, [], flags)
