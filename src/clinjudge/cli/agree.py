"""`clinjudge agree`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from clinjudge.cli.options import AsJson, NoText, RunFolder, Seed, ShowText
from clinjudge.cli.outcome import may_quote, print_json
from clinjudge.core.errors import ClinjudgeError


def command(
    run: RunFolder,
    labels: Annotated[Path, Argument(metavar="LABELS", help="A table with item_id, rater and label.")],
    disagreements: Annotated[Path | None, Option(metavar="FILE", help="Write all disagreements, as CSV.")] = None,
    no_text: NoText = False,
    show_text: ShowText = False,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Measure a run's judge against people's labels."""
    from clinjudge.analysis.agree.command import measure_agreement
    from clinjudge.analysis.agree.printer import disagreement_rows, is_a_disagreement_file, print_agreement
    from clinjudge.files.sheets import write_csv
    from clinjudge.files.writing import check_new_file, check_replaceable, make_private_folder
    from clinjudge.results.run import run_files

    if disagreements and no_text:
        raise ClinjudgeError("--disagreements writes patient text. Give it or --no-text, and not both.")
    target = disagreements.expanduser() if disagreements else None
    if target:
        check_new_file(target, "--disagreements", (".csv",), [labels.expanduser()], overwrite=True)
        check_replaceable(target, "--disagreements", is_a_disagreement_file)
    agreement = measure_agreement(run_files(run), labels, seed, with_text=not no_text)
    if target:
        make_private_folder(target.parent)
        write_csv(target, disagreement_rows(agreement))
    if as_json:
        print_json(agreement.model_dump(mode="json"))
    else:
        print_agreement(agreement if may_quote(show_text) else agreement.model_copy(update={"disagreements": []}))
