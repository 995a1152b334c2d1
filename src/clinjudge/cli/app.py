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
from clinjudge.service.address import NOT_ENCRYPTED, url_of

_DEMO = Path("runs/demo")
_SECONDS_TO_START = 2


class AppOptions(EndpointOptions):
    run: AnyPath = flag(None, "[RUN]", "A run's folder.  [default: the demo]", kw_only=False)
    port: Annotated[int, Field(ge=1, le=65535)] = flag(8501, "N", "The port.")
    host: str = flag("127.0.0.1", "ADDRESS", "Any other address needs a password in CLINJUDGE_APP_PASSWORD.")
    for_raters: bool = flag(False, "", "Offer only the pages that name no system.")
    rubrics: OnePath = flag(Path("rubrics"), "DIR", "Where rubrics are saved.")
    judge: Names = flag((), "J", "Offer this judge too. --api-base is its endpoint.")


def serve_app(options: AppOptions) -> None:
    """Open a web app in which clinicians write rubrics, rate blind and review the judge."""
    from clinjudge.app.authoring.trials import Judges
    from clinjudge.app.launch import AppSettings, check_address, serve
    from clinjudge.results.files import RunFiles
    from clinjudge.results.ratings import RatingStore
    from clinjudge.results.run import read_summary, run_files

    run, host, port, judges = options.run, options.host, options.port, Judges(options.judge, options)
    password = check_address(host, port)
    for name in judges.names:
        judges.destination(name)  # a misspelt one is better refused here than on a clinician's page
    options.check_needed("judge", "api_base")
    if options.for_raters and run is None:
        raise ClinjudgeError("--for-raters needs a run's folder. Name the one to rate.")
    if folder := _demo(judges.options.models) if run is None else run_files(run).folder:
        read_summary(RunFiles(folder))
        RatingStore(folder)
    address = url_of(host, port)
    say(f"The app is at {address}. Ctrl-C stops it.")
    if password:
        say(NOT_ENCRYPTED)
    elif sys.stderr.isatty():
        threading.Timer(_SECONDS_TO_START, webbrowser.open, [address]).start()
    serve(AppSettings(folder, options.rubrics, judges, options.for_raters, password), host, port)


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
