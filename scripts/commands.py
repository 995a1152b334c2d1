"""Prints docs/commands.md, which is made from the command line's own help."""

import re
from collections import Counter

import typer

from clinjudge.cli.main import app


def commands(group, path="clinjudge"):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{path} {name}")
        else:
            yield f"{path} {name}", command


def row(parameter):
    is_flag = parameter.opts[0].startswith("--")
    shown = " ".join(filter(None, (is_flag and parameter.opts[0], parameter.metavar))).replace("|", "\\|")
    meaning = re.sub(r"  \[default: (.*)\]", r" Default: \1.", parameter.help)
    return f"| `{shown}` | {meaning}{' Required.' * (is_flag and parameter.required)} |"


def page():
    found = dict(commands(typer.main.get_command(app)))
    uses = Counter(row(own) for command in found.values() for own in command.params if own.opts[0].startswith("--"))
    yield "# Commands\n"
    yield "`python scripts/commands.py > docs/commands.md` makes this page from `--help`."
    for name, command in found.items():
        arguments = [own.metavar for own in command.params if not own.opts[0].startswith("--")]
        yield f"\n## `{name}`\n\n`{' '.join([name, *arguments])}`: {command.help}"
        if own := [row(parameter) for parameter in command.params if uses[row(parameter)] < 2]:
            yield from ("\n| | Meaning |\n|---|---|", *own)
        if shared := [f"`{parameter.opts[0]}`" for parameter in command.params if uses[row(parameter)] > 1]:
            yield f"\n[Shared flags](#shared-flags): {', '.join(shared)}"
    yield "\n## Shared flags\n\n| | Meaning |\n|---|---|"
    yield from sorted(line for line, count in uses.items() if count > 1)


if __name__ == "__main__":
    print(*page(), sep="\n")
