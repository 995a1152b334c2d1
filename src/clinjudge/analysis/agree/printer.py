"""Show the judge against people's labels, in the terminal and in a spreadsheet."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from rich.console import Console
from rich.text import Text

from clinjudge.analysis.agree.results import Comparison, Disagreement, JudgeAgreement
from clinjudge.core.summary import Figure
from clinjudge.files.decoding import read_text
from clinjudge.report.console import make_console, make_table, print_case
from clinjudge.report.printable import one_line
from clinjudge.report.wording import figure, span, with_interval
from clinjudge.text.phrases import counted

_DISAGREEMENTS_SHOWN = 8
_DISAGREEMENT_HEADER = "item_id id system measure item verdict support explanation labels evidence".split()
_NAMES = {
    "kappa": "Kappa",
    "pearson": "Pearson",
    "spearman": "Spearman",
    "icc": "ICC",
    "alpha": "Krippendorff's alpha",
    "balanced_accuracy": "Balanced accuracy",
    "auroc": "AUROC",
    "fault_precision": "Precision on faults",
    "fault_recall": "Recall on faults",
}


def print_agreement(agreement: JudgeAgreement) -> None:
    console, found = make_console(), agreement.disagreements
    if found:
        more = f": {_DISAGREEMENTS_SHOWN} of {len(found):,}. --disagreements FILE writes all"
        console.print("Disagreements" + (more if len(found) > _DISAGREEMENTS_SHOWN else ""), style="bold")
    for case in found[:_DISAGREEMENTS_SHOWN]:
        heading = f"Judge: {_mark(case.verdict)}. {_labels(case)}"
        where = case.system, case.id, case.measure
        print_case(console, heading, where, case.item or "The whole note", case.explanation, case.evidence)
    for comparison in agreement.comparisons:
        _print_comparison(console, comparison)
    console.print(f"\nJudge: {one_line(agreement.judge)}. In brackets are 95% intervals, by encounter.", soft_wrap=True)


def disagreement_rows(agreement: JudgeAgreement) -> Iterator[list[object]]:
    yield list(_DISAGREEMENT_HEADER)
    for case in agreement.disagreements:
        own = (getattr(case, column) for column in _DISAGREEMENT_HEADER[:-2])
        yield [*own, _labels(case), "\n".join(quote.text for quote in case.evidence)]


def is_a_disagreement_file(path: Path) -> bool:
    """With a further column it holds someone's work, and is no longer ours to replace."""
    return read_text(path).partition("\n")[0].replace('"', "") == ",".join(_DISAGREEMENT_HEADER)


def _print_comparison(console: Console, comparison: Comparison) -> None:
    size = f"{counted(comparison.items, comparison.unit[:-1])} of {counted(comparison.encounters, 'encounter')}"
    console.print(f"\n{one_line(comparison.measure, 40)}: {size}, {comparison.sample} sample", style="bold")
    if comparison.sample == "targeted":
        console.print("These were picked, so their figures do not hold for the run and correct no score.")

    raters, among = comparison.raters, comparison.among_raters
    paired = list((among or next(iter(raters.values()))).statistics)
    table = make_table(["Agreement"], ["Items", *(_NAMES[name] for name in paired)])

    def add(who: str, items: int, statistics: Mapping[str, Figure]) -> None:
        cells = (with_interval(statistics[name]) if name in statistics else "" for name in paired)
        table.add_row(*map(Text, (who, f"{items:,}", *cells)))

    for name, rater in raters.items():
        add(f"Judge with {one_line(name, 30)}", rater.items, rater.statistics)
    if len(raters) > 1:
        add("Judge with a rater, on average", comparison.items, comparison.statistics)
    if among:
        add("Raters with each other", among.items, among.statistics)
    console.print("", table, sep="")

    if comparison.confusion:
        whom = "raters' majority" if len(raters) > 1 else "rater"
        table = make_table([f"Against the {whom}"], ["", "95% interval"])
        for name, value in comparison.statistics.items():
            if name not in paired:
                table.add_row(_NAMES[name], figure(value.value), span(value.interval))
        console.print("", table, sep="")
        table = make_table([whom.capitalize()], [f"Judge: {verdict}" for verdict in comparison.confusion["yes"]])
        for label, counts in comparison.confusion.items():
            table.add_row(label, *(f"{count:,}" for count in counts.values()))
        console.print("", table, sep="")
    if comparison.corrections:
        table = make_table(["System", "Figure"], ["By the judge", "Corrected for its bias", "Labelled"])
        for c in comparison.corrections:
            cells = one_line(c.system, 40), c.figure, figure(c.judge), with_interval(c.corrected), f"{c.labelled:,}"
            table.add_row(*map(Text, cells))
        console.print("", table, sep="")


def _mark(mark: str | float) -> str:
    return mark if isinstance(mark, str) else f"{round(mark, 2):g}"


def _labels(case: Disagreement) -> str:
    return ", ".join(f"{rater}: {_mark(mark)}" for rater, mark in case.labels.items())
