"""The files that a command writes on request: a Markdown summary, and exports."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from clinjudge.core.errors import ClinjudgeError
from clinjudge.files.tables import PathLike
from clinjudge.files.writing import check_replaceable, check_target, make_private_folder, write_atomically
from clinjudge.report.contents import Contents
from clinjudge.report.exports import export_paths, is_an_export, write_export
from clinjudge.report.markdown import is_a_summary, markdown_summary

Paths: TypeAlias = PathLike | Sequence[PathLike]


@dataclass(frozen=True)
class Outputs:
    with_text: bool = True
    markdown: Path | None = None
    exports: tuple[Path, ...] = ()

    @classmethod
    def read(cls, no_text: bool, markdown: PathLike | None, export: Paths, inputs: Iterable[Path] = ()) -> "Outputs":
        """Checks the names first, so that no long run ends on a bad one. `inputs` must not be replaced."""
        inputs = list(inputs)
        exports = tuple(
            Path(path).expanduser() for path in ([export] if isinstance(export, str | os.PathLike) else export)
        )
        summary = None if markdown is None else Path(markdown).expanduser()
        for path in exports:
            if path.suffix.lower() not in (".csv", ".xlsx"):
                raise ClinjudgeError(f"--export {path}: name a file that ends in .csv or .xlsx.")
            for written in export_paths(path):
                _check(written, "--export", inputs, is_an_export)
        if summary:
            if summary.suffix.lower() not in ("", ".md", ".markdown", ".txt"):
                raise ClinjudgeError(f"--markdown {summary}: name a file that ends in .md.")
            _check(summary, "--markdown", inputs, is_a_summary)
        return cls(not no_text, summary, exports)

    def write(self, contents: Contents) -> None:
        for path in filter(None, (self.markdown, *self.exports)):
            make_private_folder(path.parent)
        if self.markdown:
            write_atomically(self.markdown, markdown_summary(contents))
        for path in self.exports:
            write_export(path, contents)


def _check(path: Path, flag: str, inputs: Sequence[Path], is_ours: Callable[[Path], bool]) -> None:
    check_target(path, flag, inputs)
    check_replaceable(path, flag, is_ours)
