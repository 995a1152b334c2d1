"""These commands copy prompts and models to a folder of the user's."""

from clinjudge.core.options import Names, OnePath, Options, flag, required
from clinjudge.judge.options import EMBEDDING_MODEL, INFERENCE_MODEL, THOROUGH_MODEL
from clinjudge.models.options import MODELS_VARIABLE


class FolderOptions(Options):
    folder: OnePath = required("DIR", "The folder to write to.", kw_only=False)


class FetchOptions(FolderOptions):
    also: Names = flag((), "NAME", "A further model.")
    thorough: bool = flag(False, "", "Also the large model that --thorough needs.")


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
