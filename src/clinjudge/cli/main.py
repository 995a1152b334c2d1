"""The `clinjudge` command is put together here, and turns errors into exit statuses."""

import gc
import io
import logging
import os
import sys
from collections.abc import Callable, Mapping
from typing import Annotated

import typer

from clinjudge.cli import analysis, notes, qa, rubric, setup
from clinjudge.cli.app import serve_app
from clinjudge.cli.check import check, serve
from clinjudge.cli.options import with_flags
from clinjudge.cli.outcome import Exit, say
from clinjudge.core.errors import ClinjudgeError, ResumableError, where_raised
from clinjudge.core.messages import log
from clinjudge.qa.options import options_of_other_tasks
from clinjudge.version import __version__

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # its tracebacks show local variables, and so patient text
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _add(group: typer.Typer, commands: Mapping[str, Callable[..., None]]) -> None:
    for name, command in commands.items():
        group.command(name)(with_flags(command))


def _group(name: str, help: str) -> typer.Typer:
    app.add_typer(group := typer.Typer(no_args_is_help=True, help=help), name=name)
    return group


_add(app, {"demo": notes.demo, "generate": notes.generate, "score": notes.score, "check": check})
app.command("serve")(with_flags(serve, without=["cache", "id"]))
_add(app, {"compare": analysis.compare, "report": analysis.report, "agree": analysis.agree, "probe": analysis.probe})
_add(app, {"app": serve_app, "prompts": setup.prompts})
_FOR_RUNS = ["repeat", "cache", "batch_size", "concurrency", "rpm", "tpm", "max_cost"]
app.command("doctor")(with_flags(setup.doctor, without=_FOR_RUNS))
_rubric = _group("rubric", "Write, check and try rubrics and checklists.")
_add(_rubric, {"new": rubric.new, "check": rubric.check, "try": rubric.try_out, "draft": rubric.draft})
_add(_rubric, {"convert": rubric.convert, "schema": rubric.schema})
_qa = _group("qa", "Score answers to medical questions, and test the benchmarks themselves.")
for _task, _help in qa.BENCHMARKS.items():
    _qa.command(_task, help=_help)(with_flags(qa.benchmark, options_of_other_tasks(_task), task=_task))
_add(_qa, {"open": qa.open_questions, "fuzz": qa.fuzz, "audit": qa.audit})
_add(_group("models", "Prepare the embedded judge's models."), {"fetch": setup.fetch})


def _show_version(asked: bool) -> None:
    if asked:
        print(f"clinjudge {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Tells whether a generated clinical note can be trusted. An evaluation tool, not a medical device."""


class _StderrHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(f"{f'{record.levelname.capitalize()}: ' * (record.levelno >= logging.WARNING)}{record.getMessage()}")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # an old console must not lose the run to one character
    # By default the collector walks a large run's many objects over and over.
    gc.set_threshold(50_000)
    log.handlers, log.propagate = [_StderrHandler()], False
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
        say(
            f"Error: clinjudge failed unexpectedly ({where_raised(error)}). Stored replies are kept. "
            "CLINJUDGE_DEBUG=1 shows details, and may show patient text."
        )
        sys.exit(Exit.BUG)
