"""Print a comparison in the terminal, with the conclusion last, where it stays in view."""

from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from clinjudge.report import differences
from clinjudge.report.console import make_console, print_case, print_gates, print_sentences, print_table
from clinjudge.report.printable import one_line
from clinjudge.results.pairs.comparison import Change, Comparison, JudgePair, Pair
from clinjudge.text.phrases import counted

_CASES_SHOWN = 4


def print_comparison(comparison: Comparison) -> None:
    console = make_console()
    for pair in comparison.pairs:
        _print_pair(console, pair)
    for judges in comparison.judges:
        _print_judges(console, judges)
    if any(pair.differences for pair in comparison.pairs):
        print_sentences(console, [differences.method(comparison.pairs[0]), ""], "dim")
    print_sentences(console, comparison.conclusions, "bold")
    print_gates(console, comparison.gates)


def _print_pair(console: Console, pair: Pair) -> None:
    heading = f"{pair.candidate} against {pair.baseline}, on {counted(pair.encounters, pair.nouns.encounter)}"
    print_sentences(console, [heading, ""], "bold")
    for table in (differences.difference_table(pair), differences.part_table(pair)):
        print_table(console, table)
    if sentence := differences.changes_sentence(pair):
        print_sentences(console, [sentence])
        _print_changes(console, "Lost", pair.lost, pair.nouns.encounter)
        _print_changes(console, "Gained", pair.gained, pair.nouns.encounter)
    print_sentences(console, pair.notices, "yellow")
    console.print()


def _print_changes(console: Console, kind: str, changes: Sequence[Change], unit: str) -> None:
    for first, *others in differences.by_item(changes)[:_CASES_SHOWN]:
        where = counted(len(others) + 1, unit) if others else one_line(first.id, 40)
        heading = f"  {kind}{', critical' if first.importance == 'critical' else ''}: "
        console.print(
            Text.assemble((heading, "bold"), one_line(first.item, 100), (f" ({where})", "dim")), soft_wrap=True
        )


def _print_judges(console: Console, pair: JudgePair) -> None:
    print_sentences(console, [f"The judges {' and '.join(pair.judges)}, on {counted(pair.notes, 'note')}"], "bold")
    for flip in pair.flips[:_CASES_SHOWN]:
        heading = ". ".join(f"{judge}: {verdict}" for judge, verdict in zip(pair.judges, flip.verdicts, strict=True))
        reasons = " / ".join(filter(None, flip.explanations))
        print_case(console, heading, (flip.system, flip.id, flip.measure), flip.item, reasons, flip.evidence)
    console.print()
    for table in (differences.agreement_table(pair), differences.ranking_table(pair)):
        print_table(console, table)
    print_sentences(console, pair.notices, "yellow")
    console.print()
