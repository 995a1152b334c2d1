"""Choose which environment variables litellm may see for a request."""

import re
from collections.abc import Collection, Mapping

_OF_LITELLM = re.compile(r"(?!LITELLM_OFFLINE_MODE$).*LITELLM|EXPERIMENTAL_")
# Many of litellm's routes fall back on OpenAI's variables, and some on other providers' keys.
_PRIVATE = re.compile(r"OPENAI_|.*(?:API_?KEY|API_TOKEN|AUTH_TOKEN|AD_TOKEN)$")
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_OWN_PREFIXES = {
    **dict.fromkeys(("openai", "text-completion-openai", "aiohttp_openai"), "OPENAI_(?!LIKE_)"),
    "openai_like": "OPENAI_LIKE_",
    "litellm_proxy": "LITELLM_PROXY_API_",
    "azure": "AZURE_(?!AI_)",
}


def shared_variables(environment: Mapping[str, str]) -> dict[str, str]:
    """Return what every request may see: no provider's key, and none of litellm's switches."""
    shared = {n: v for n, v in environment.items() if not (_OF_LITELLM.match(n) or _PRIVATE.match(n))}
    has_proxy = any(name.lower().endswith("_proxy") for name in shared)
    # Otherwise litellm fetches a price list and tokenizers, and loads any .env file that it finds.
    switches = {"LITELLM_OFFLINE_MODE": shared.get("LITELLM_OFFLINE_MODE", "true"), "LITELLM_MODE": "PRODUCTION"}
    return shared | switches | (no_proxy_variables(shared, *_THIS_MACHINE) if has_proxy else {})


def own_variables(environment: Mapping[str, str], provider: str, providers: Collection[str]) -> dict[str, str]:
    """Return the keys that are this provider's, or that are named after none, as GOOGLE_API_KEY is."""
    own = re.compile(_OWN_PREFIXES.get(provider) or f"{_family(provider)}_")
    claimed = {_family(other) for other in providers}
    return {
        name: value
        for name, value in environment.items()
        if (_PRIVATE.match(name) or _OF_LITELLM.match(name))
        and (own.match(name) or not (_OF_LITELLM.match(name) or name.partition("_")[0] in claimed))
    }


def no_proxy_variables(environment: Mapping[str, str], *hosts: str) -> dict[str, str]:
    earlier = environment.get("no_proxy") or environment.get("NO_PROXY")
    return dict.fromkeys(
        ("no_proxy", "NO_PROXY"), earlier if earlier == "*" else ",".join(filter(None, (earlier, *hosts)))
    )


def _family(provider: str) -> str:
    return re.split("[_-]", provider.removeprefix("text-completion-").upper())[0]
