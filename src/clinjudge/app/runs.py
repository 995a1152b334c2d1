"""The app shows these runs: the one that it was started with, and those in its own folder."""

import threading
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache
from pathlib import Path

from clinjudge.app.ratings.study import Study
from clinjudge.app.scoring.setups import SETUP_FILE, Setup
from clinjudge.app.settings import AppSettings
from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.hashing import digest
from clinjudge.core.summary import Summary
from clinjudge.measures.catalog import measures_of
from clinjudge.results.files import SUMMARY_FILE, RunFiles, edition
from clinjudge.results.run import read_summary
from clinjudge.text.phrases import NOUNS, counted

_STUDIES_KEPT = 4
_opening = defaultdict[Path, threading.Lock](threading.Lock)


@dataclass(frozen=True)
class ShownRun:
    folder: Path
    usual_title: str

    @property
    def key(self) -> str:
        """Addresses hold this, since the folder's name may give away a system's."""
        return digest(str(self.folder.resolve()), length=12)

    @cached_property
    def setup(self) -> Setup | None:
        return Setup.open(self.folder)

    @property
    def title(self) -> str:
        return self.setup.choices.title if self.setup else self.usual_title

    @property
    def time(self) -> datetime:
        return self.setup.choices.created if self.setup else datetime.fromtimestamp((edition(self.folder) or 0) / 1e9)

    @cached_property
    def summary(self) -> Summary | None:
        return read_summary(RunFiles(self.folder)) if edition(self.folder) else None

    @property
    def size(self) -> str:
        assert self.summary
        notes = (
            max((own.notes_total for own in scores.values()), default=0) for scores in self.summary.systems.values()
        )
        return counted(sum(notes), NOUNS[self.summary.kind].note)

    def pages(self, for_raters: bool) -> dict[str, str]:
        """Return the titles of the pages that suit this run, by their paths."""
        measures = measures_of(self.summary).values() if self.summary else ()
        offered = {
            "report": not for_raters and "Report",
            "rate": "Rate blind",
            "review": any(own.asks_a_judge for own in measures) and "Review the judge",
            "mark": any(own.grades_harm for own in measures) and "Mark errors",
            "checklist": not for_raters and self.summary and self.summary.kind == "notes" and "Checklists",
            "results": not for_raters and "Results",
        }
        return {path: title for path, title in offered.items() if isinstance(title, str)}

    @cached_property
    def study(self) -> Study:
        if (stamp := edition(self.folder)) is None:
            raise ClinjudgeError("These notes are being scored. Try again in a moment.")
        with _opening[self.folder]:
            return _study(self.folder, stamp)


def shown_runs(settings: AppSettings) -> dict[str, ShownRun]:
    """Return the runs by their keys. The one that was named comes first."""
    title = "Fictional notes, to try the app on" if settings.is_demo else "The run that the app was started with"
    runs = [ShownRun(settings.run, title)] if settings.run else []
    for folder in () if settings.for_raters else sorted(settings.runs.glob("*/"), reverse=True):
        if (folder / SETUP_FILE).is_file() or (folder / SUMMARY_FILE).is_file():
            runs.append(ShownRun(folder, folder.name))
    found: dict[str, ShownRun] = {}
    for run in runs:
        found.setdefault(run.key, run)
    return found


@lru_cache(maxsize=_STUDIES_KEPT)
def _study(folder: Path, edition: int) -> Study:
    return Study(folder)
