"""A command writes a Markdown summary and exports on request."""

from collections.abc import Callable, Sequence
from pathlib import Path

from clinjudge.core.errors import ClinjudgeError
from clinjudge.files.writing import check_replaceable, check_target, make_private_folder, write_atomically
from clinjudge.report.contents import Contents
from clinjudge.report.exports import export_paths, is_an_export, write_export
from clinjudge.report.markdown import is_a_summary, markdown_summary
from clinjudge.report.options import OutputOptions


def check_outputs(options: OutputOptions, inputs: Sequence[Path] = ()) -> None:
    """Check the names first, so that no long run ends on a bad one. The `inputs` must not be replaced."""
    for path in options.export:
        if path.suffix.lower() not in (".csv", ".xlsx"):
            raise ClinjudgeError(f"--export {path}: name a file that ends in .csv or .xlsx.")
        for written in export_paths(path):
            _check(written, "--export", inputs, is_an_export)
    if summary := options.markdown:
        if summary.suffix.lower() not in ("", ".md", ".markdown", ".txt"):
            raise ClinjudgeError(f"--markdown {summary}: name a file that ends in .md.")
        _check(summary, "--markdown", inputs, is_a_summary)


def write_outputs(options: OutputOptions, contents: Contents) -> None:
    for path in filter(None, (options.markdown, *options.export)):
        make_private_folder(path.parent)
    if options.markdown:
        write_atomically(options.markdown, markdown_summary(contents))
    for path in options.export:
        write_export(path, contents)


def _check(path: Path, flag: str, inputs: Sequence[Path], is_ours: Callable[[Path], bool]) -> None:
    check_target(path, flag, inputs)
    check_replaceable(path, flag, is_ours)
