"""These commands examine a set-up, and copy prompts and models to a folder of the user's."""

import logging
from dataclasses import asdict
from itertools import groupby

import typer

from clinjudge.cli.options import JsonOptions
from clinjudge.cli.outcome import Exit, print_json
from clinjudge.core.messages import log
from clinjudge.core.options import Names, OnePath, Options, flag, required
from clinjudge.judge.options import EMBEDDING_MODEL, INFERENCE_MODEL, THOROUGH_MODEL
from clinjudge.models.options import MODELS_VARIABLE
from clinjudge.notes.doctor.options import DoctorOptions
from clinjudge.report.printable import one_line
from clinjudge.text.phrases import counted


class FolderOptions(Options):
    folder: OnePath = required("DIR", "The folder to write to.", kw_only=False)


class FetchOptions(FolderOptions):
    also: Names = flag((), "NAME", "A further model.")
    thorough: bool = flag(False, "", "Also the large model that --thorough needs.")


def doctor(options: DoctorOptions, mode: JsonOptions) -> None:
    """Say whether this set-up will work, before any patient text moves. The output is safe to share."""
    from clinjudge.notes.doctor.command import examine

    log.setLevel(logging.ERROR)  # the findings say what the warnings would
    found = []
    for subject, findings in groupby(examine(options), lambda pair: pair[0]):
        if not mode.as_json:
            print(one_line(subject))
        for _, finding in findings:
            found.append({"subject": subject, **asdict(finding)})
            if not mode.as_json:
                print(f"  {finding.state:<5}{finding.topic:<13}{one_line(finding.text, None)}", flush=True)
    failures = sum(own["state"] == "FAIL" for own in found)
    if mode.as_json:
        print_json({"format": 1, "passed": not failures, "findings": found})
    else:
        print(f"{counted(failures, 'failure')}." if failures else "Nothing failed.")
    raise typer.Exit(Exit.GATE_FAILED if failures else Exit.DONE)


def prompts(options: FolderOptions) -> None:
    """Copy the templates of the LLM judge, of 'generate' and of 'qa' to a folder, to edit them."""
    from clinjudge.files.writing import write_unless_edited
    from clinjudge.prompts.loader import FUZZ, GENERATE, QA, builtin_templates

    folder = options.folder
    for command in ("", GENERATE, QA):
        write_unless_edited(folder / command, builtin_templates(command))
    editable = builtin_templates(FUZZ) | builtin_templates(FUZZ, ".csv")
    write_unless_edited(folder / FUZZ, {name: text for name, text in editable.items() if name != "rewriter.j2"})
    print(f"Edit the templates in {folder}, delete those that you leave as they are, and give --prompts {folder}.")
    print(f"Those in {folder / GENERATE} and {folder / QA} are for those commands, which take one as --prompt FILE.")
    print(f"Those in {folder / FUZZ} are for the --prompt, --assumption and --details of 'qa fuzz'.")


def fetch(options: FetchOptions) -> None:
    """Copy the embedded judge's models to a folder, for a machine without a network."""
    from clinjudge.models.local.checkpoints import copy_checkpoint, require_local_extra

    folder = options.folder
    require_local_extra("Fetching models")
    for name in (EMBEDDING_MODEL, INFERENCE_MODEL, *[THOROUGH_MODEL] * options.thorough, *options.also):
        print(f"Fetched {copy_checkpoint(name, folder).label}")
    print(f"Copy {folder} to the other machine. There, give --models {folder} or set {MODELS_VARIABLE}={folder}.")
