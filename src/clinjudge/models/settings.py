"""How a chat model is reached."""

from pydantic import BaseModel, ConfigDict, PositiveFloat, PositiveInt


class ModelSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    model: str
    api_base: str | None = None
    context_tokens: PositiveInt | None = None
    output_tokens: PositiveInt | None = None
    concurrency: PositiveInt = 8
    timeout: PositiveFloat = 300
