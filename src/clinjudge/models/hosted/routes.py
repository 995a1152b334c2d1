"""Look up what litellm knows of a model id, and so where its text ends up."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from clinjudge.core.errors import ClinjudgeError, missing_extra
from clinjudge.models.hosted.gateway.process import call
from clinjudge.models.hosted.network import is_loopback
from clinjudge.models.options import HF_PREFIX
from clinjudge.models.settings import ModelSettings

_ENDPOINT_VARIABLES = {
    "openai": ("OPENAI_BASE_URL", "OPENAI_API_BASE"),
    "anthropic": ("ANTHROPIC_API_BASE", "ANTHROPIC_BASE_URL"),
    "bedrock": ("AWS_BEDROCK_RUNTIME_ENDPOINT",),
    "ollama_chat": ("OLLAMA_API_BASE",),
}
_KEY_VARIABLES = {
    "openai": ("OPENAI_API_KEY",),
    "anthropic": ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    "azure": ("AZURE_API_KEY", "AZURE_OPENAI_API_KEY", "AZURE_AD_TOKEN", "AZURE_CLIENT_ID"),
    "gemini": ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
    "fireworks_ai": ("FIREWORKS_API_KEY", "FIREWORKS_AI_API_KEY", "FIREWORKSAI_API_KEY", "FIREWORKS_AI_TOKEN"),
}
_OWN_CREDENTIALS = {"bedrock": "your AWS credentials", "vertex_ai": "GOOGLE_APPLICATION_CREDENTIALS"}
_RETIREMENT_NOTICE = timedelta(weeks=8)
# Without an endpoint, litellm's OpenAI-compatible routes could fall back on OpenAI's own.
_SELF_HOSTED = ("azure", "hosted_vllm", "openai_like", "custom_openai", "lm_studio", "litellm_proxy")
_OWN_SERVERS = (*_SELF_HOSTED[1:], "ollama_chat")
_GATEWAYS = ("litellm_proxy", "openai", "anthropic", "azure", "bedrock")


@dataclass(frozen=True)
class Route:
    provider: str
    model: str
    """This is the provider's own name for the model."""
    endpoint: str | None
    facts: Mapping[str, Any]
    """This is the model's entry in litellm's list, which is empty for a model that it does not know."""
    key_variables: tuple[str, ...]
    """One of these must be set. There are none where the provider needs no key, or finds its own credentials."""

    @property
    def key_hint(self) -> str:
        default = _OWN_CREDENTIALS.get(self.provider, f"{self.provider.upper()}_API_KEY")
        return self.key_variables[0] if self.key_variables else default

    @property
    def key_variable(self) -> str | None:
        """Return the variable that holds the credentials, if one is set."""
        return next((name for name in self.key_variables or [self.key_hint] if os.environ.get(name, "").strip()), None)

    @property
    def sends_no_key(self) -> bool:
        return self.provider in _OWN_SERVERS and not self.key_variable

    def key(self) -> str | None:
        """Return the key, without a pasted line break. Tokens in the other variables are left to litellm."""
        return None if self.key_hint in _OWN_CREDENTIALS.values() else os.environ.get(self.key_hint, "").strip() or None

    def setup_problem(self) -> str | None:
        """Name any fault in the endpoint or key. Dry runs, batch files and stored replies need neither."""
        if self.endpoint is None and self.provider in _SELF_HOSTED:
            return f"its server's address is missing. Give --api-base, or set {_endpoint_variables(self.provider)[0]}"
        if not re.fullmatch(r"[!#-&(-~]*", self.key() or ""):
            return f"{self.key_hint} holds quotes, spaces or other characters that no key has. Set it again"
        if self.key_variables and not self.key_variable:
            keyless = ", or name the model hosted_vllm/NAME if its server needs none" if self.endpoint else ""
            return f"there is no key. Set {self.key_hint}{keyless if self.provider == 'openai' else ''}"
        if self.provider.startswith("vertex_ai"):
            return _lacking("google.auth", "Vertex AI's sign-in", "vertex")
        if self.key_variable == "AZURE_CLIENT_ID":
            return _lacking("azure.identity", "Entra's sign-in", "azure")
        return None

    def retirement(self) -> str | None:
        """Say so if the model has been retired, or will be within some weeks."""
        today, retires = date.today(), str(self.facts.get("deprecation_date") or "")
        if not retires or retires > (today + _RETIREMENT_NOTICE).isoformat():
            return None
        successor = self.facts.get("successor_model")
        advice = f"Its successor is {successor}" if successor else "Choose a current model"
        if retires <= today.isoformat():
            return f"{self.model} was retired on {retires}, so its provider may refuse it. {advice}."
        return f"{self.model} will be retired on {retires}. {advice}, and a baseline must then be scored again."

    @property
    def host(self) -> str | None:
        return urlsplit(self.endpoint).hostname if self.endpoint else None

    @property
    def litellm_id(self) -> str:
        return f"{self.provider}/{self.model}"

    @property
    def public_endpoint(self) -> str | None:
        """Return the endpoint without the password or query that a URL can carry."""
        if self.endpoint is None:
            return None
        url = urlsplit(self.endpoint)
        return f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path.rstrip('/')}"


def _lacking(module: str, purpose: str, extra: str) -> str | None:
    if find_spec(module.partition(".")[0]) and find_spec(module):
        return None
    return str(missing_extra(purpose, extra)).removesuffix(".")


def find_route(settings: ModelSettings) -> Route:
    if settings.model.startswith("vllm/"):
        raise ClinjudgeError(f"Name a model on a vLLM server as hosted_{settings.model}, and give --api-base.")
    provider, model, facts = _look_up(settings.model)
    keys = (settings.api_key_env,) if settings.api_key_env else _KEY_VARIABLES.get(provider, ())
    return Route(provider, model, _endpoint(settings, provider), facts, keys)


@lru_cache(maxsize=256)
def _look_up(name: str) -> tuple[str, str, Mapping[str, Any]]:
    found: tuple[str, str, Mapping[str, Any]] = call("look_up", name).result()
    return found


def _endpoint_variables(provider: str) -> tuple[str, ...]:
    return _ENDPOINT_VARIABLES.get(provider, (f"{provider.upper()}_API_BASE",))


def _endpoint(settings: ModelSettings, provider: str) -> str | None:
    # Read here rather than left to litellm, so that stored replies are keyed on where they really came from.
    endpoint = settings.api_base or next(filter(None, map(os.environ.get, _endpoint_variables(provider))), None)
    if endpoint is None:
        return None
    try:
        url = urlsplit(endpoint)
        usable = url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise ClinjudgeError(f"The endpoint of {settings.model} is not a URL. Write it like http://localhost:8000/v1.")
    return endpoint


@dataclass(frozen=True)
class Destination:
    leaves: bool | None
    """This is none where the text goes to another program here, which could pass it on."""
    sentence: str


STAYS_HERE = Destination(False, "No text leaves the computer that runs this app. The judge runs there too.")


def destination_of(settings: ModelSettings) -> Destination:
    if settings.model.startswith(HF_PREFIX):
        return STAYS_HERE
    route = find_route(settings)
    host = route.host or "localhost" * (route.provider == "ollama_chat")
    if not host or not is_loopback(host) or route.model.endswith(("-cloud", ":cloud")):
        where = host if host and not is_loopback(host) else f"the provider '{route.provider.removesuffix('_chat')}'"
        return Destination(True, f"Text will leave this computer. It is sent to {where}.")
    likely = "may well pass" if route.provider in _GATEWAYS else "could pass"
    return Destination(None, f"Text goes to another program on this computer, which {likely} it on. Ask who set it up.")
