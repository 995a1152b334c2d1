"""Show the judge against people's labels, in the terminal and in a spreadsheet."""

from collections.abc import Iterator
from pathlib import Path

from rich.console import Console

from clinjudge.analysis.agree.results import Comparison, Disagreement, JudgeAgreement, MajorFindings, RaterAgreement
from clinjudge.files.decoding import read_text
from clinjudge.report.console import make_console, print_case, print_sentences, print_table
from clinjudge.report.printable import one_line
from clinjudge.report.wording import WordTable, evidence_text, figure, span, with_interval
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
    "major_recall": "Recall on major faults",
    "major_precision": "Precision on major faults",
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
    console.print()
    for comparison in agreement.comparisons:
        _print_comparison(console, comparison)
    if agreement.major_findings:
        print_sentences(console, [" ".join(findings_sentences(agreement.major_findings)), ""])
    print_sentences(console, [f"Judge: {one_line(agreement.judge)}. In brackets are 95% intervals, by encounter."])


def findings_sentences(own: MajorFindings) -> Iterator[str]:
    if own.total:
        share = with_interval(own.share)
        yield f"The judge had {own.found:,} of the raters' {counted(own.total, 'major finding')}: {share}."
        if not own.marked:
            yield "All are the judge's own items, so this cannot show what it never raised."
        elif own.marked < own.total:
            yield f"Of the {own.marked:,} that they marked in the texts themselves, it had {own.marked_found:,}."
        yield f"It called {own.called_major:,} major."
        yield "This holds for the run only if they read whole notes, and named every major fault in them."
    if own.unjudged:
        yield f"{counted(own.unjudged, 'mark')} left out, since the judge did not look for all such faults there."


def disagreement_rows(agreement: JudgeAgreement) -> Iterator[list[object]]:
    yield list(_DISAGREEMENT_HEADER)
    for case in agreement.disagreements:
        own = (getattr(case, column) for column in _DISAGREEMENT_HEADER[:-2])
        yield [*own, _labels(case), evidence_text(case.evidence)]


def is_a_disagreement_file(path: Path) -> bool:
    """With a further column it holds someone's work, and is no longer ours to replace."""
    return read_text(path).partition("\n")[0].replace('"', "") == ",".join(_DISAGREEMENT_HEADER)


def _print_comparison(console: Console, comparison: Comparison) -> None:
    size = f"{counted(comparison.items, comparison.unit[:-1])} of {counted(comparison.encounters, 'encounter')}"
    console.print(f"{one_line(comparison.measure, 40)}: {size}, {comparison.sample} sample", style="bold")
    if comparison.sample == "targeted":
        console.print("These were picked, so their figures do not hold for the run and correct no score.")
    console.print()
    for table in _tables(comparison):
        print_table(console, table)


def _tables(comparison: Comparison) -> Iterator[WordTable]:
    raters, among = comparison.raters, comparison.among_raters
    paired = list((among or next(iter(raters.values()))).statistics)

    def row(who: str, found: RaterAgreement | Comparison) -> list[str]:
        cells = (with_interval(found.statistics[name]) if name in found.statistics else "" for name in paired)
        agreed = found.agreed if isinstance(found, RaterAgreement) else None
        return [who, f"{found.items:,}" if agreed is None else f"agreed on {agreed:,} of {found.items:,}", *cells]

    rows = [row(f"Judge with {one_line(name, 30)}", rater) for name, rater in raters.items()]
    if len(raters) > 1:
        rows.append(row("Judge with a rater, on average", comparison))
    if among:
        rows.append(row("Raters with each other", among))
    header = ["Agreement", "Items", *(_NAMES[name] for name in paired)]
    # Four figures with their intervals fill a narrow terminal, unless they wrap as words do.
    yield WordTable(header, rows, words=len(header) if len(paired) > 2 else 1)

    if confusion := comparison.confusion:
        whom, found = "raters' majority" if len(raters) > 1 else "rater", comparison.statistics
        rows = [[_NAMES[name], figure(f.value), span(f.interval)] for name, f in found.items() if name not in paired]
        yield WordTable([f"Against the {whom}", "", "95% interval"], rows)
        rows = [[label, *(f"{count:,}" for count in counts.values())] for label, counts in confusion.items()]
        yield WordTable([whom.capitalize(), *(f"Judge: {verdict}" for verdict in confusion["yes"])], rows)
    if severity := comparison.severity:
        figures = {_NAMES[name]: own for name, own in severity.statistics.items()}
        if severity.among_raters:
            figures["Kappa of raters with each other"] = severity.among_raters.statistics["kappa"]
        lacking = f", and {severity.ungraded:,} that the judge gave none" * bool(severity.ungraded)
        header = [f"Severity, on {counted(severity.items, 'fault')}{lacking}", "", "95% interval"]
        yield WordTable(header, [[name, figure(own.value), span(own.interval)] for name, own in figures.items()])
    rows = [
        [one_line(c.system, 40), c.figure, figure(c.judge), with_interval(c.corrected), f"{c.labelled:,}"]
        for c in comparison.corrections
    ]
    yield WordTable(["System", "Figure", "By the judge", "Corrected for its bias", "Labelled"], rows, words=2)


def _mark(mark: str | float) -> str:
    return mark if isinstance(mark, str) else f"{round(mark, 2):g}"


def _labels(case: Disagreement) -> str:
    return ", ".join(f"{rater}: {_mark(mark)}" for rater, mark in case.labels.items())
