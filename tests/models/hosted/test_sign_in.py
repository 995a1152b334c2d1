"""Entra's and Google's sign-ins, through their own libraries, with the loopback server as the authority too."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from aiohttp import web
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.certificates import authority_file, serving
from tests.loopback import Loopback, watched
from tests.samples import visit, write_csv


class Authority(Loopback):
    is_refusing = False

    async def _handle(self, request):
        if request.path.endswith("/openid-configuration"):
            paths = {"token_endpoint": "token", "authorization_endpoint": "authorize", "issuer": ""}
            return web.json_response({name: f"{self.url}/adfs/{path}" for name, path in paths.items()})
        if not request.path.endswith("/token"):
            return await super()._handle(request)
        if self.is_refusing:
            return web.json_response({"error": "invalid_client", "error_description": "No such client"}, status=401)
        return web.json_response({"access_token": "granted", "expires_in": 3600, "token_type": "Bearer"})


def entra(url):
    # For any other tenant, the library would first ask Microsoft about the authority.
    client = {"AZURE_TENANT_ID": "adfs", "AZURE_CLIENT_ID": "ours", "AZURE_CLIENT_SECRET": "secret"}
    return "azure/ours", client | {"AZURE_AUTHORITY_HOST": url, "AZURE_API_KEY": ""}


def google(url):
    key = rsa.generate_private_key(65537, 2048).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    account = {"type": "service_account", "project_id": "ours", "client_email": "judge@ours.invalid"}
    Path("account.json").write_text(json.dumps(account | {"private_key": key.decode(), "token_uri": f"{url}/token"}))
    return "vertex_ai/gemini-3.8-flash", {"GOOGLE_APPLICATION_CREDENTIALS": "account.json", "NO_GCE_CHECK": "true"}


@pytest.mark.parametrize("is_refusing", [False, True])
@pytest.mark.parametrize("sign_in", [entra, google])
def test_the_token_is_fetched_and_used(sign_in, is_refusing):
    with Authority(tls=serving()) as server:
        server.is_refusing, (judge, variables) = is_refusing, sign_in(server.url)
        trust = dict.fromkeys(("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"), authority_file())
        flags = ["--judge", judge, "--api-base", server.url, "--only", "style"]
        ended = subprocess.run(
            [sys.executable, "-m", "clinjudge", "score", write_csv("n.csv", [visit()]), *flags],
            env=os.environ | variables | trust | watched(server),
            capture_output=True,
            text=True,
        )
    if is_refusing:
        assert (ended.returncode, "signing in failed" in ended.stderr, server.calls) == (2, True, []), ended.stderr
    else:
        assert (ended.returncode, [call.headers["authorization"] for call in server.calls]) == (
            0,
            ["Bearer granted"],
        ), ended.stderr
