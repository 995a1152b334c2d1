"""These models define what the service takes and sends, beside a check's own record."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from clinjudge.core.questions import Importance

MAX_BODY_BYTES = 16 * 2**20
MAX_CHARACTERS = {"note": 100_000, "reference": 100_000, "transcript": 1_000_000, "context": 1_000_000}
"""One far longer text would hold up every request that shares the model with it."""
_MOST_ITEMS = 1000

_Text = str | list[Any] | dict[str, Any]
_Line = Annotated[str, Field(max_length=2000)]


class ChecklistEntry(BaseModel):
    model_config = ConfigDict(extra="forbid")

    question: _Line = Field(validation_alias=AliasChoices("question", "fact", "item"))
    expected: Literal["yes", "no"] | None = None
    importance: Importance | None = None
    section: _Line | None = None
    parent: _Line | None = None


class CheckRequest(BaseModel):
    """A text is a string in any format that a table's cell can have, or JSON such as a list of turns."""

    model_config = ConfigDict(extra="forbid")

    note: _Text
    transcript: _Text | None = None
    reference: _Text | None = None
    context: _Text | None = None
    checklist: Annotated[list[_Line | ChecklistEntry], Field(max_length=_MOST_ITEMS)] | None = None
    only: list[str] | str | None = Field(None, description="Some of the server's measures. The default is all.")

    @property
    def items(self) -> list[object]:
        return [own if isinstance(own, str) else own.model_dump(exclude_none=True) for own in self.checklist or ()]


class Health(BaseModel):
    status: Literal["ready", "loading"]


class Refusal(BaseModel):
    detail: str = Field(description="The cause and the fix. It never quotes the request.")


NOT_A_REQUEST = 'The body must be a JSON object in UTF-8, such as {"transcript": "...", "note": "..."}.'
_FIXES = {
    "checklist": f"'checklist' must be a list of up to {_MOST_ITEMS:,} items of up to 2,000 characters. Each is a "
    "text, or has a 'question' and any of 'expected' (yes or no), 'importance' (critical, important or optional), "
    "'section' and 'parent'.",
    "only": "'only' must be a list of measures' names.",
}


def complaint(errors: Sequence[Mapping[str, Any]]) -> str:
    """Word a request's faults. Pydantic's own words quote the input, and an unknown field's name may be text too."""
    found = []
    for error in errors:
        field = error["loc"][1] if error["loc"][1:] else None
        if error["type"] == "json_invalid":
            found.append(f"The JSON breaks at character {field} ({error['ctx']['error'].removesuffix(' at')}).")
        if not isinstance(field, str):
            found.append(NOT_A_REQUEST)
        elif field not in CheckRequest.model_fields:
            known = ", ".join(CheckRequest.model_fields)
            found.append(f"A request can have only these fields: {known}. All else is set when the server starts.")
        else:
            found += [f"Item {at + 1} is wrong." for at in error["loc"][2:3] if isinstance(at, int) and not found]
            found.append(_FIXES.get(field, f"'{field}' must be given as a text, a list or an object."))
    return " ".join(dict.fromkeys(found))
