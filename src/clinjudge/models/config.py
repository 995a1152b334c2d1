"""Read the named judges from clinjudge.toml."""

import difflib
import os
import re
import tomllib
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from clinjudge.core.errors import ClinjudgeError, raise_problems
from clinjudge.files.decoding import read_document
from clinjudge.files.limits import SETTINGS_FILE
from clinjudge.models.settings import ModelSettings

CONFIG_FILE = "clinjudge.toml"
CONFIG_VARIABLE = "CLINJUDGE_CONFIG"
_FORMAT = 1


class _Config(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: Annotated[int, Field(ge=1)] = _FORMAT
    judges: dict[str, ModelSettings] = {}


def named_models(given: Path | None) -> dict[str, ModelSettings]:
    """Return the models in the file that the user named, or else in the working folder's."""
    path = given or Path(os.environ.get(CONFIG_VARIABLE) or CONFIG_FILE).expanduser()
    if given is None and not os.environ.get(CONFIG_VARIABLE) and not path.exists():
        return {}
    try:
        document = tomllib.loads(read_document(path, SETTINGS_FILE).replace("\xa0", " "))
    except (ValueError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        raise ClinjudgeError(
            f"{path}{f', line {line[1]}' if line else ''}: not valid TOML. Write each setting once, "
            'as in model = "gpt-6.1-terra", with straight quotes, under a line such as [judges.NAME].'
        ) from None
    if isinstance(version := document.get("format"), int) and version > _FORMAT:
        raise ClinjudgeError(f"{path} was written for a newer clinjudge. Upgrade to use it.")
    try:
        return _Config.model_validate(document).judges
    except ValidationError as error:
        raise_problems([f"{path}, {'.'.join(map(str, p['loc']))}: {_cause(p)}." for p in error.errors()])
        raise


def _cause(problem: ErrorDetails) -> str:
    key = str(problem["loc"][-1])
    if problem["type"] == "missing":
        return 'this is missing. Add it, as in model = "gpt-6.1-terra"'
    if problem["type"] != "extra_forbidden":
        return problem["msg"].removeprefix("Value error, ")
    if key in ("api_key", "key"):
        return "keys do not belong in this file. Put it in an environment variable, and name that in api_key_env"
    known = list((ModelSettings if len(problem["loc"]) > 1 else _Config).model_fields)
    alike = difflib.get_close_matches(key, known, n=1)
    return f"no such setting. {f'Use {alike[0]} if you meant that' if alike else 'Use one of: ' + ', '.join(known)}"
