"""Say where the text that a model is sent ends up."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from clinjudge.models.hosted.network import is_loopback
from clinjudge.models.hosted.routes import find_route
from clinjudge.models.local.text import HF_PREFIX
from clinjudge.models.settings import ModelSettings

_GATEWAYS = ("litellm_proxy", "openai", "anthropic", "azure", "bedrock")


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
    host = urlsplit(route.endpoint).hostname if route.endpoint else "localhost" * (route.provider == "ollama_chat")
    if not host or not is_loopback(host) or route.model.endswith(("-cloud", ":cloud")):
        where = host if host and not is_loopback(host) else f"the provider '{route.provider.removesuffix('_chat')}'"
        return Destination(True, f"Text will leave this computer. It is sent to {where}.")
    likely = "may well pass" if route.provider in _GATEWAYS else "could pass"
    return Destination(None, f"Text goes to another program on this computer, which {likely} it on. Ask who set it up.")
