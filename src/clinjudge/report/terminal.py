"""A run's summary for the terminal, worst findings first."""

from pathlib import Path

from rich.table import Table
from rich.text import Text

from clinjudge.report.console import make_console, make_table, print_case
from clinjudge.report.findings import finding_label, worst_findings
from clinjudge.report.printable import one_line, printable
from clinjudge.report.wording import agreement_sentence, figure, gap_sentence, score_lines, span, usage_sentence
from clinjudge.runs.run import REPORT_FILE, read_findings, read_summary
from clinjudge.runs.summary import Summary

_FINDINGS_SHOWN = 6


def print_run(folder: Path) -> None:
    console, summary = make_console(), read_summary(folder)
    if summary.stopped and not any(score.judged for scores in summary.systems.values() for score in scores.values()):
        return  # there is nothing to show yet, and the reason comes on stderr
    if findings := worst_findings(read_findings(folder), _FINDINGS_SHOWN):
        console.print("Worst findings", style="bold")
        for record in findings:
            where = record.system, record.id, record.measure
            print_case(console, finding_label(record), where, record.item, record.explanation, record.evidence)
        console.print()
    console.print(_score_table(summary))
    console.print()
    for gap in summary.gaps:
        console.print(printable(gap_sentence(gap)), style="yellow", soft_wrap=True)
    for measure, agreement in summary.agreement.items():
        console.print(printable(agreement_sentence(measure, agreement)), soft_wrap=True)
    usage = f" {usage_sentence(summary.usage)}" if summary.usage.requests else ""
    console.print(printable(f"Judge: {summary.judge}.{usage}"), soft_wrap=True)
    console.print(printable(f"Every verdict, with its evidence: {folder / REPORT_FILE}"), soft_wrap=True)


def _score_table(summary: Summary) -> Table:
    table = make_table(["System"], [])
    table.add_column("Measure", overflow="fold", min_width=20)
    for heading in ("Score", "95% interval", "Judged"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column("", overflow="fold")
    for system, scores in summary.systems.items():
        lines = [line for measure, score in scores.items() for line in score_lines(measure, score)]
        for line in lines:
            table.add_row(
                Text(one_line(system, 60) if line is lines[0] else ""),
                Text("  " * line.detail + one_line(line.label, 40)),
                Text(figure(line.value), "" if line.detail else "bold"),
                *map(Text, (span(line.interval), line.judged, line.remark)),
            )
        table.add_section()
    return table
