"""`clinjudge app`."""

import sys
import threading
import webbrowser
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from clinjudge.cli.outcome import resumable, say
from clinjudge.core.errors import ClinjudgeError

_DEMO = Path("runs/demo")
_SECONDS_TO_START = 2


def command(
    run: Annotated[Path | None, Argument(metavar="[RUN]", help="A run's folder.  [default: the demo]")] = None,
    port: Annotated[int, Option(metavar="N", min=1, max=65535, help="The port.")] = 8501,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Any other address needs a password in CLINJUDGE_APP_PASSWORD.")
    ] = "127.0.0.1",
    for_raters: Annotated[bool, Option("--for-raters", help="Offer only the pages that name no system.")] = False,
    rubrics: Annotated[Path, Option(metavar="DIR", help="Where rubrics are saved.")] = Path("rubrics"),
    judge: Annotated[list[str] | None, Option(metavar="J", help="Offer this judge too. Repeatable.")] = None,
    api_base: Annotated[str | None, Option(metavar="URL", help="The endpoint of those judges.")] = None,
    config: Annotated[Path | None, Option(metavar="FILE", help="Named models.  [default: clinjudge.toml]")] = None,
    models: Annotated[Path | None, Option(metavar="DIR", help="Where 'models fetch' put the models.")] = None,
) -> None:
    """Open a web app in which clinicians write rubrics, rate blind and review the judge."""
    from clinjudge.app.authoring.trials import Judges
    from clinjudge.app.launch import AppSettings, check_address, serve
    from clinjudge.models.options import ModelOptions
    from clinjudge.results.files import RunFiles
    from clinjudge.results.ratings import RatingStore
    from clinjudge.results.run import read_summary, run_files

    password = check_address(host, port)
    judges = Judges(judge or (), ModelOptions.read({"api_base": api_base, "config": config, "models": models}))
    for name in judges.names:
        judges.whereabouts(name)  # a misspelt one is better refused here than on a clinician's page
    if api_base and not judge:
        raise ClinjudgeError("--api-base needs --judge. Add that, or leave it out.")
    if for_raters and run is None:
        raise ClinjudgeError("--for-raters needs a run's folder. Name the one to rate.")
    if folder := _demo(judges.options.models) if run is None else run_files(run).folder:
        read_summary(RunFiles(folder))
        RatingStore(folder)
    address = f"http://{f'[{host}]' if ':' in host else host}:{port}"
    say(f"The app is at {address}. Ctrl-C stops it.")
    if password:
        say("Its traffic is not encrypted. Beyond a network that you trust, put it behind a proxy with HTTPS.")
    elif sys.stderr.isatty():
        threading.Timer(_SECONDS_TO_START, webbrowser.open, [address]).start()
    serve(AppSettings(folder, rubrics.expanduser(), judges, for_raters, password), host, port)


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
