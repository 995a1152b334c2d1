"""The `clinjudge` command."""

import gc
import io
import logging
import os
import sys
import traceback
from pathlib import Path
from typing import Annotated

import typer

from clinjudge.cli import agree, compare, demo, generate, models, probe, prompts, qa, report, rubric, score
from clinjudge.cli import app as web_app
from clinjudge.cli.options import with_encoding_flag
from clinjudge.cli.outcome import Exit, say
from clinjudge.core.errors import ClinjudgeError, ResumableError
from clinjudge.core.messages import log
from clinjudge.version import __version__

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # its tracebacks show local variables, and so patient text
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("demo")(demo.command)
app.command("generate")(with_encoding_flag(generate.command))
app.command("score")(with_encoding_flag(score.command))
app.command("compare")(compare.command)
app.command("report")(report.command)
app.command("agree")(with_encoding_flag(agree.command))
app.command("probe")(with_encoding_flag(probe.command))
app.command("app")(web_app.command)
app.command("prompts")(prompts.command)
app.add_typer(rubric.app, name="rubric")
app.add_typer(qa.app, name="qa")
app.add_typer(models.app, name="models")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"clinjudge {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Tells whether a generated clinical note can be trusted. An evaluation tool, not a medical device."""


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(f"{'Warning: ' * (record.levelno >= logging.WARNING)}{record.getMessage()}")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # an old console must not lose the run to one character
    # By default the collector walks a large run's many objects over and over.
    gc.set_threshold(50_000)
    log.handlers, log.propagate = [_Messages()], False
    log.setLevel(logging.INFO)
    try:
        app(prog_name="clinjudge")
    except ClinjudgeError as error:
        say(f"Error: {error}")
        sys.exit(Exit.STOPPED if isinstance(error, ResumableError) else Exit.BAD_INPUT)
    except MemoryError:
        say("Error: this machine's memory is used up. Split the input, or give --limit N. Stored replies are kept.")
        sys.exit(Exit.BAD_INPUT)
    except Exception as error:
        if isinstance(error, OSError) and error.filename:
            say(f"Error: {str(error.filename)[:200]}: {error.strerror}. Check the name and its permissions.")
            sys.exit(Exit.BAD_INPUT)
        if os.environ.get("CLINJUDGE_DEBUG"):
            raise
        # The error's own message may quote patient text.
        origin = traceback.extract_tb(error.__traceback__)[-1]
        say(
            f"Error: clinjudge failed unexpectedly ({type(error).__name__} in {Path(origin.filename).name}, line "
            f"{origin.lineno}). Stored replies are kept. CLINJUDGE_DEBUG=1 shows details, and may show patient text."
        )
        sys.exit(Exit.BUG)
