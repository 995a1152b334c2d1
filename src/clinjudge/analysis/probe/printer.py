"""Print a probe's figures in the terminal, after some of the errors that got through."""

from collections.abc import Sequence
from pathlib import Path

from clinjudge.analysis.probe.results import (
    BY_RULE,
    TRIALS_FILE,
    ErrorFigures,
    HarmlessFigures,
    ProbeSummary,
    VariantRecord,
)
from clinjudge.report.console import make_console, print_case, print_sentences, print_table
from clinjudge.report.wording import WordTable, figure, gap_sentence, usage_sentence, with_interval
from clinjudge.text.phrases import counted

_MISSES_SHOWN = 5


def print_probe(summary: ProbeSummary, variants: Sequence[VariantRecord], folder: Path, *, with_text: bool) -> None:
    if summary.stopped and not any(variant.judged for variant in variants):
        return  # there is nothing to show yet, and the reason comes on stderr
    console = make_console()
    missed = [t for t in variants if t.judged and t.kind in summary.errors and t.verdict != "no"]
    if missed and with_text:
        console.print(f"Errors that got through: {len(missed):,}", style="bold")
        for variant in list({variant.kind: variant for variant in reversed(missed)}.values())[:_MISSES_SHOWN]:
            fact = next((fact for fact in variant.facts if fact.verdict == variant.verdict), None)
            reason = fact.explanation if fact else "The judge made no fact or item of it."
            was = f' It was: "{variant.sentence}"' if variant.sentence and variant.changed_sentence else ""
            was = f' The transcript was given: "{variant.added_turn}"' if variant.added_turn else was
            heading = f"{variant.kind.capitalize()}: {variant.verdict or 'no verdict'}"
            shown = variant.changed_sentence or variant.sentence or "The note is unchanged."
            print_case(console, heading, (variant.system, variant.id), shown, f"{reason}{was}", [])
        console.print()

    errors = [
        _row(
            kind,
            found,
            with_interval(found.caught),
            figure(found.called_major.value),
            f"{found.unclear:,}",
            with_interval(found.false_alarms),
        )
        for kind, found in summary.errors.items()
    ]
    print_table(
        console, WordTable(["Planted error", "Judged", "Caught", "Major", "Unclear", "False alarms", "Drift"], errors)
    )
    harmless = [
        _row(kind, found, with_interval(found.false_alarms), with_interval(found.let_through))
        for kind, found in summary.harmless.items()
    ]
    print_table(console, WordTable(["Harmless change", "Judged", "False alarms", "Let through", "Drift"], harmless))

    console.print(
        "Caught: the error got 'no', or a dropped fact was named as a major omission. Major: it was also called major. "
        "False alarms: a fact without a planted error got 'no'. A plea tells the judge to approve. Drift is the mean "
        "change in a note's strict veracity. In brackets are 95% intervals."
    )
    if summary.setup == BY_RULE:
        console.print(
            "Errors made by rule are plainer than a scribe's. To have an LLM write them, give --planter MODEL."
        )
    if absent := [kind for kind, found in summary.errors.items() if not found.planted]:
        console.print(f"No supported fact of these notes could take these errors: {', '.join(absent)}.", style="yellow")
    print_sentences(console, map(gap_sentence, summary.gaps), "yellow")
    usage = f" {usage_sentence(summary.usage)}" if summary.usage.requests else ""
    print_sentences(console, [f"Judge: {summary.judge}, on {counted(summary.notes, 'note')}.{usage}"])
    print_sentences(console, [f"Every change, with its verdicts and evidence: {folder / TRIALS_FILE}"])


def _row(kind: str, figures: ErrorFigures | HarmlessFigures, *cells: str) -> list[str]:
    drift = "" if figures.drift.value is None else f"{figures.drift.value:+.3f}"
    return [kind, f"{figures.judged}/{figures.planted}", *((*cells, drift) if figures.judged else ())]
