"""Define and check the settings that say how a chat model is reached."""

import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, AliasChoices, BaseModel, ConfigDict, Field, PositiveInt, model_validator

REQUEST_SECONDS = 300
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Concurrency = Annotated[int, Field(ge=1, le=1024)]
ContextTokens = Annotated[int, Field(ge=1024)]
OutputTokens = Annotated[int, Field(ge=256)]
_Price = Annotated[float, Field(ge=0, allow_inf_nan=False)]

_SECRET = re.compile(r"(?:key|secret|password|token|credentials?|headers|authorization)(?:_id)?$", re.I)
# These would send text elsewhere, invent replies, or undo the client's own limits.
_RESERVED = re.compile(
    r"model|messages|max_tokens|max_completion_tokens|n|stream|api_base|base_url|timeout|\w*retries|drop_params|"
    r"\w*fallback\w*|\w*callbacks?|mock_\w+|custom_llm_provider|model_list|caching|\w*endpoint"
)


def _names_within(value: object) -> Iterator[str]:
    if isinstance(value, Mapping):
        yield from value
    for inner in value.values() if isinstance(value, Mapping) else value if isinstance(value, list) else ():
        yield from _names_within(inner)


def _checked_parameters(parameters: Mapping[str, Any]) -> Mapping[str, Any]:
    if not isinstance(parameters.get("extra_body", {}), Mapping):
        raise ValueError("write 'extra_body' as a table, as in extra_body = { top_k = 20 }")
    for name in _names_within(parameters):
        if _SECRET.search(name):
            raise ValueError(f"'{name}' would be stored with the results. Name the key's variable in api_key_env")
        if _RESERVED.fullmatch(name) and (name in parameters or name == "model"):
            raise ValueError(f"'{name}' is not a parameter that can be passed on. Delete it")
    return parameters


def _checked_variable(name: str) -> str:
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]{0,79}", name):
        raise ValueError("give the name of an environment variable, such as WARD_KEY, and not the key itself")
    return name


class ModelSettings(BaseModel):
    """Holds a judge's table in clinjudge.toml."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    model: Annotated[str, Field(min_length=1)]
    api_base: str | None = Field(None, validation_alias=AliasChoices("api_base", "endpoint"))
    api_key_env: Annotated[str, AfterValidator(_checked_variable)] | None = None
    context_tokens: ContextTokens | None = None
    output_tokens: OutputTokens | None = None
    concurrency: Concurrency = 8
    rpm: Positive | None = None
    tpm: PositiveInt | None = None
    timeout: Positive = REQUEST_SECONDS
    input_price: _Price | None = None
    """Like the other prices, this is in US dollars per million tokens."""
    output_price: _Price | None = None
    cached_input_price: _Price | None = None
    parameters: Annotated[Mapping[str, Any], AfterValidator(_checked_parameters)] = {}

    @model_validator(mode="after")
    def _prices_are_whole(self) -> "ModelSettings":
        given = {self.input_price is None, self.output_price is None}
        if len(given) > 1 or (self.cached_input_price is not None and self.input_price is None):
            raise ValueError("give both input_price and output_price, or no price at all")
        return self
