"""What the doctor finds is kept here, in words that are safe to paste into a bug report."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

State = Literal["ok", "note", "FAIL"]
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD", re.I)
_SHORTEST_SECRET = 12


@dataclass(frozen=True)
class Finding:
    state: State
    topic: str
    text: str
    """A failure's text ends with its fix."""


def shareable(text: str) -> str:
    """Remove what a message may have of keys, of passwords in URLs, and of the user's name in paths."""
    for name, value in os.environ.items():
        if _SECRET_NAME.search(name) and len(value.strip()) >= _SHORTEST_SECRET:
            text = text.replace(value.strip(), f"${name}")
    text = re.sub(r"://(?!USER:PASSWORD@)\S*@", "://", text)
    return re.sub(rf"{re.escape(str(home))}\b", "~", text) if (home := Path.home()).name else text
