"""An authority of our own, as a hospital has, and its certificates for the loopback server."""

import ssl
from pathlib import Path

import trustme

AUTHORITY = trustme.CA()


def serving(name="127.0.0.1", **validity):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    AUTHORITY.issue_cert(name, **validity).configure_cert(context)
    return context


def authority_file():
    AUTHORITY.cert_pem.write_to_path("authority.pem")
    return str(Path("authority.pem").resolve())
