"""These are the choices with which the app was started."""

from dataclasses import dataclass
from pathlib import Path

from clinjudge.app.judges import Judges

PASSWORD_VARIABLE = "CLINJUDGE_APP_PASSWORD"


@dataclass(frozen=True)
class AppSettings:
    judges: Judges
    rubrics: Path
    runs: Path
    """The notes that are scored in the app have their run folders here, beside people's drafts."""
    run: Path | None = None
    is_demo: bool = False
    for_raters: bool = False
    password: str | None = None
