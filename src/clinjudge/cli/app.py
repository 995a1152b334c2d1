"""`clinjudge app` starts the clinicians' app."""

import sys
import threading
import webbrowser
from pathlib import Path
from typing import Annotated

from pydantic import Field

from clinjudge.cli.outcome import resumable, say
from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.options import AnyPath, Names, OnePath, flag
from clinjudge.models.options import EndpointOptions
from clinjudge.service.address import NOT_ENCRYPTED, listen, url_of

_DEMO = Path("runs/demo")


class AppOptions(EndpointOptions):
    run: AnyPath = flag(None, "[RUN]", "A run's folder.  [default: the demo]", kw_only=False)
    port: Annotated[int, Field(ge=1, le=65535)] = flag(8501, "N", "The port.")
    host: str = flag("127.0.0.1", "ADDRESS", "Any other address needs a password in CLINJUDGE_APP_PASSWORD.")
    for_raters: bool = flag(False, "", "Offer only the pages that name no system.")
    rubrics: OnePath = flag(Path("rubrics"), "DIR", "Where rubrics are saved.")
    runs: OnePath = flag(Path("runs/app"), "DIR", "Where the app scores notes. It shows every run in there.")
    judge: Names = flag((), "J", "Offer this judge too. --api-base is its endpoint.")


def serve_app(options: AppOptions) -> None:
    """Open a web app in which clinicians score notes, write rubrics, rate blind and review the judge."""
    from clinjudge.app.judges import Judges
    from clinjudge.app.launch import password_for, serve
    from clinjudge.app.settings import AppSettings
    from clinjudge.results.files import RunFiles
    from clinjudge.results.ratings import RatingStore
    from clinjudge.results.run import read_summary, run_files

    run, judges, password = options.run, Judges(options.judge, options), password_for(options.host)
    with listen(options.host, options.port) as listener:
        for name in judges.names:
            judges.destination(name)  # a misspelt one is better refused here than on a clinician's page
        options.check_needed("judge", "api_base")
        if options.for_raters and run is None:
            raise ClinjudgeError("--for-raters needs a run's folder. Name the one to rate.")
        if folder := _demo(options.models) if run is None else run_files(run).folder:
            read_summary(RunFiles(folder))
            RatingStore(folder)
        address = url_of(options.host, options.port)
        say(f"The app is at {address}. Ctrl-C stops it.")
        if password:
            say(NOT_ENCRYPTED)
        elif sys.stderr.isatty():
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        shown = folder, run is None, options.for_raters
        serve(AppSettings(judges, options.rubrics, options.runs, *shown, password), listener)


def _demo(models: Path | None) -> Path | None:
    from clinjudge.notes.demo import write_inputs
    from clinjudge.notes.score.command import score
    from clinjudge.results.files import edition

    if edition(_DEMO) is None:
        say("Scoring the demo's fictional notes first. This happens once.")
        try:
            with resumable():
                notes, checklist = write_inputs(_DEMO)
                score(notes, checklist=checklist, out=_DEMO, models=models)
        except ClinjudgeError as error:
            say(f"Warning: {error}\nThe app opens without notes to rate.")
            return None
    return _DEMO
