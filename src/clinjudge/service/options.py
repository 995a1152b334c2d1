"""These are the options of `clinjudge serve`."""

from typing import Annotated

from pydantic import Field, NonNegativeInt

from clinjudge.core.options import Paths, flag
from clinjudge.models.options import Amount
from clinjudge.models.settings import Positive
from clinjudge.notes.check.options import CheckerOptions

TOKEN_VARIABLE = "CLINJUDGE_SERVE_TOKEN"


class ServeOptions(CheckerOptions):
    port: Annotated[int, Field(ge=0, le=65535)] = flag(8000, "N", "The port, or 0 for any that is free.")
    host: str = flag("127.0.0.1", "ADDRESS", f"Any other address needs a bearer token in {TOKEN_VARIABLE}.")
    queue: NonNegativeInt = flag(32, "N", "Most requests that wait, beside those that are being judged.")
    timeout: Positive = flag(300, "SECONDS", "How long a request may take, with its wait.")
    max_cost: Amount | None = flag(None, "USD", "The most that one request may spend.")
    checklist: Paths = flag((), "FILE", "What every note must record.")
