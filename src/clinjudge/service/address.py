"""A server's port is opened here."""

import errno
import socket

from clinjudge.core.errors import ClinjudgeError

NOT_ENCRYPTED = "Its traffic is not encrypted. Beyond a network that you trust, put it behind a proxy with HTTPS."


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError, ValueError, TypeError) as error:
        in_use = getattr(error, "errno", None) == errno.EADDRINUSE
        cause = "is in use. Choose another with --port N" if in_use else "cannot be opened. Check --host and --port"
        raise ClinjudgeError(f"Port {port} on {host} {cause}.") from None
    # Connections inherit this. Without it, a reply's body can wait 40 ms for its head to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(host: str, port: int) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"
