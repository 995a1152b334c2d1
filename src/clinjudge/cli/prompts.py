"""`clinjudge prompts`."""

from pathlib import Path
from typing import Annotated

import typer


def command(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Copy the templates of the LLM judge, of 'generate' and of 'qa' to a folder, to edit them."""
    from clinjudge.files.writing import write_unless_edited
    from clinjudge.prompts.loader import FUZZ, GENERATE, QA, builtin_templates

    write_unless_edited(folder.expanduser(), builtin_templates())
    for command in (GENERATE, QA):
        write_unless_edited(folder.expanduser() / command, builtin_templates(command))
    editable = builtin_templates(FUZZ) | builtin_templates(FUZZ, ".csv")
    write_unless_edited(folder.expanduser() / FUZZ, {n: text for n, text in editable.items() if n != "rewriter.j2"})
    print(f"Edit the templates in {folder}, delete those that you leave as they are, and give --prompts {folder}.")
    print(f"Those in {folder / GENERATE} and {folder / QA} are for those commands, which take one as --prompt FILE.")
    print(f"Those in {folder / FUZZ} are for the --prompt, --assumption and --details of 'qa fuzz'.")
