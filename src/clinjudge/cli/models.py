"""`clinjudge models`."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(no_args_is_help=True, help="Prepare the embedded judge's models.")


@app.command()
def fetch(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    also: Annotated[list[str] | None, typer.Option(metavar="NAME", help="A further model. Repeatable.")] = None,
    thorough: Annotated[bool, typer.Option("--thorough", help="Also the large model that --thorough needs.")] = False,
) -> None:
    """Copy the embedded judge's models to a folder, for a machine without a network."""
    from clinjudge.judge.options import EMBEDDING_MODEL, INFERENCE_MODEL, THOROUGH_MODEL
    from clinjudge.models.local.checkpoints import MODELS_VARIABLE, copy_checkpoint, require_local_extra

    require_local_extra("Fetching models")
    for name in (EMBEDDING_MODEL, INFERENCE_MODEL, *[THOROUGH_MODEL] * thorough, *(also or ())):
        print(f"Fetched {copy_checkpoint(name, folder.expanduser()).label}")
    print(f"Copy {folder} to the other machine. There, give --models {folder} or set {MODELS_VARIABLE}={folder}.")
