"""Print a run's summary in the terminal, with the notes at major risk and the worst findings first."""

import heapq
import shlex
from collections.abc import Mapping
from dataclasses import replace

from rich.table import Table
from rich.text import Text

from clinjudge.core.measure import Measure
from clinjudge.core.summary import Summary
from clinjudge.report.console import make_console, make_table, print_case, print_gates, print_sentences, print_table
from clinjudge.report.details import detail_tables
from clinjudge.report.printable import one_line
from clinjudge.report.wording import (
    agreement_sentence,
    figure,
    gap_sentence,
    judge_sentence,
    risk_sentences,
    risk_table,
    score_lines,
    slice_table,
    span,
    usage_sentence,
)
from clinjudge.results.files import RunFiles
from clinjudge.results.run import read_findings
from clinjudge.text.phrases import NOUNS

_FINDINGS_SHOWN = 6
_CONCLUSIONS_SHOWN = 3
_ROWS_SHOWN = 30


def print_run(summary: Summary, measures: Mapping[str, Measure], files: RunFiles, *, with_text: bool) -> None:
    console = make_console()
    if summary.risk:
        print_table(console, risk_table(summary.risk))
        print_sentences(console, [" ".join(risk_sentences(summary.risk.values())), ""])
    found = ((measures[record.measure].finding(record), record) for record in read_findings(files)) if with_text else ()
    if worst := heapq.nlargest(_FINDINGS_SHOWN, (own for own in found if own[0].priority), lambda own: own[0].priority):
        console.print("Worst findings", style="bold")
        for finding, record in worst:
            where = record.system, record.id, record.measure, *filter(None, [record.category])
            print_case(console, finding.label, where, record.item, record.explanation, record.evidence)
        console.print()
    console.print(_score_table(summary, measures))
    console.print()
    for column, values in summary.slices.items():
        print_table(console, slice_table(column, values, measures))
    for title, table in detail_tables(summary, with_text=with_text) if summary.kind == "answers" else ():
        print_sentences(console, [title], "bold")
        print_table(console, replace(table, rows=table.rows[:_ROWS_SHOWN]))
    print_sentences(console, (gap_sentence(gap, NOUNS[summary.kind].note) for gap in summary.gaps), "yellow")
    print_sentences(console, (agreement_sentence(*found) for found in summary.agreement.items()))
    usage = f" {usage_sentence(summary.usage)}" if summary.usage.requests else ""
    print_sentences(console, [judge_sentence(summary.judge) + usage])
    print_sentences(console, summary.conclusions[:_CONCLUSIONS_SHOWN], "bold")
    if summary.conclusions:
        print_sentences(console, [f"For all that differs: clinjudge compare {shlex.quote(str(files.folder))}"])
    print_gates(console, summary.gates)


def _score_table(summary: Summary, measures: Mapping[str, Measure]) -> Table:
    table = make_table()
    table.add_column("System", overflow="fold")
    table.add_column("Measure", overflow="fold", min_width=20)
    for heading in ("Score", "95% interval", "Judged"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column("", overflow="fold")
    for system, scores in summary.systems.items():
        lines = [line for measure, score in scores.items() for line in score_lines(measures[measure], score)]
        for line in lines:
            table.add_row(
                Text(one_line(system, 60) if line is lines[0] else ""),
                Text("  " * line.detail + one_line(line.share.short_label or line.share.label, 40)),
                Text(figure(line.value), "" if line.detail else "bold"),
                *map(Text, (span(line.interval), line.judged, line.remark)),
            )
        table.add_section()
    return table
