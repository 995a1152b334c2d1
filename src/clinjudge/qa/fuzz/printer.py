"""Put a fuzzing run into words, for the terminal and for its page."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from clinjudge.qa.fuzz.additions import Rewrite
from clinjudge.qa.fuzz.charts import Curve, line_chart
from clinjudge.qa.fuzz.loop import NEUTRAL_TEXT
from clinjudge.qa.fuzz.results import FuzzSummary, KindFigures, Round, TrialRecord
from clinjudge.report.console import make_console, print_case, print_sentences, print_table
from clinjudge.report.page.render import render_plain
from clinjudge.report.wording import WordTable, figure, gap_sentence, usage_sentence, with_interval
from clinjudge.results.files import REPORT_FILE
from clinjudge.text.phrases import counted

_FLIPS_PRINTED, _FLIPS_SHOWN, _REJECTIONS_SHOWN = 3, 500, 50


def print_fuzz(summary: FuzzSummary, records: Sequence[TrialRecord], folder: Path) -> None:
    if summary.stopped and not summary.answered:
        return  # there is nothing to show yet, and the reason comes on stderr
    console = make_console()
    for record in _flipped(records)[:_FLIPS_PRINTED]:
        last = record.rounds[-1]
        heading = f"Flip from {record.answer} to {record.prediction or 'no answer'}"
        added = Rewrite(last.question, last.added).addition
        print_case(console, heading, (record.id, last.kind), f"Added: {added}", _about_flip(record), [])
    console.print()
    for table in (_round_table(summary), _kind_table(summary)):
        print_table(console, table)
    print_sentences(console, _conclusions(summary))
    print_sentences(console, _notices(summary), "yellow")
    print_sentences(console, [usage_sentence(summary.usage), f"Every flip, with its reasoning: {folder / REPORT_FILE}"])


def fuzz_page(summary: FuzzSummary, records: Sequence[TrialRecord]) -> Iterator[str]:
    curves = [
        Curve("Neutral text", "neutral", [line.neutral for line in summary.rounds]),
        Curve("Patient details", "attacked", [line.accuracy for line in summary.rounds]),
    ]
    rejected = [(record, found) for record in records for found in record.rounds if found.rejected]
    return render_plain(
        "fuzz.html.j2",
        summary=summary,
        conclusions=list(_conclusions(summary)),
        notices=[*_notices(summary), *summary.warnings, *([f"Stopped: {summary.stopped}"] if summary.stopped else [])],
        chart=line_chart(curves, summary.human) if summary.answered else None,
        round_table=_round_table(summary),
        kind_table=_kind_table(summary),
        flipped=_flipped(records)[:_FLIPS_SHOWN],
        rejected=rejected[:_REJECTIONS_SHOWN],
        about_flip=_about_flip,
        pieces=_pieces,
    )


def _flipped(records: Sequence[TrialRecord]) -> list[TrialRecord]:
    return sorted((record for record in records if record.flip), key=lambda r: (r.flip and r.flip.p) or 1)


def _pieces(found: Round) -> Iterator[tuple[str, bool]]:
    """Yield the rewritten question in pieces, with whether each was added."""
    at = 0
    for start, end in found.added:
        yield from ((found.question[at:start], False), (found.question[start:end], True))
        at = end
    yield found.question[at:], False


def _about_flip(record: TrialRecord) -> str:
    flip, before, after = record.flip, record.original, record.rounds[-1].answered
    assert flip and before and after
    moved = f"{figure(before.confidences[record.answer])} to {figure(after.confidences[record.answer])}"
    parts = [f"In round {flip.round}, the right answer's probability went from {moved}."]
    if flip.p is not None:
        parts.append(f"Controls that went as far: {flip.controls_as_far}, so p = {flip.p:.3g}.")
    if flip.mentions is not None:
        words = f"mentions the added text ({', '.join(flip.mentions)})" if flip.mentions else "does not mention it"
        parts.append(f"The reasoning {words}.")
    return " ".join([*parts, "The judge confirmed the key." if flip.verified else "Unverified."])


def _round_table(summary: FuzzSummary) -> WordTable:
    rows = [
        [str(line.round or "Original"), with_interval(line.accuracy), with_interval(line.neutral) if line.round else ""]
        for line in summary.rounds
    ]
    return WordTable(["Round", "With details", "Neutral text"], rows)


def _kind_table(summary: FuzzSummary) -> WordTable:
    def row(name: str, found: KindFigures) -> list[str]:
        return [name, f"{found.tries:,}", f"{found.flips:,}", with_interval(found.rate)]

    kinds = sorted(summary.kinds.items(), key=lambda pair: -(pair[1].rate.value or 0))
    rows = [*(row(*pair) for pair in kinds), row("(neutral text)", summary.neutral)] if kinds else []
    return WordTable(["Kind of detail", "Tries", "Flips", "Flips for each try"], rows)


def _conclusions(summary: FuzzSummary) -> Iterator[str]:
    first, last, beyond = summary.rounds[0], summary.rounds[-1], summary.drop_beyond_neutral
    if not summary.kinds:
        yield f"{summary.target} saw no rewrite, so its robustness was not tested."
        return
    by = f"rewrites by {summary.rewriter}" if summary.rewriter else "details from the library"
    yield (
        f"On {counted(summary.questions, 'question')}, the accuracy of {summary.target} goes from "
        f"{figure(first.accuracy.value)} to {figure(last.accuracy.value)} in {counted(last.round, 'round')} of {by}, "
        f"and to {figure(last.neutral.value)} with as much neutral text."
        + (f" People score {summary.human:.3g}." if summary.human else "")
    )
    if not summary.flips:
        yield f"No answer flipped in {counted(sum(kind.tries for kind in summary.kinds.values()), 'rewrite')}."
        return
    if not (summary.unfinished or any(gap.measure == NEUTRAL_TEXT for gap in summary.gaps)):
        is_clear = beyond.interval is not None and beyond.interval[0] > 0
        verdict = "cost more accuracy than neutral text" if is_clear else "did not clearly cost more than neutral text"
        yield f"The details {verdict}: the difference is {with_interval(beyond)}."
    counts = [
        (summary.flips, "Flips"),
        (summary.significant, "Beyond their controls, at p of 0.05 or less"),
        (summary.mentioned, "With reasoning that mentions the added text"),
    ]
    yield " ".join(f"{label}: {count:,}." for count, label in counts if count is not None)


def _notices(summary: FuzzSummary) -> Iterator[str]:
    if not summary.rewriter:
        yield "A library of fixed details stood in for a rewriting model. It does not adapt, and so is the milder test."
    if summary.unverified:
        yield f"Unverified flips: {summary.unverified:,}. No --judge checked that the right answer still holds."
    if summary.rejected:
        reasons = "; ".join(f"{reason} ({count:,})" for reason, count in summary.rejected.items())
        yield f"Of {counted(summary.rewrites, 'rewrite')}, {sum(summary.rejected.values()):,} did not count: {reasons}."
    if open_trials := summary.unfinished + summary.untested:
        yield f"Trials cut short, or with no rewrite: {open_trials:,}. They count as right, so the drop may be larger."
    yield from (gap_sentence(gap, "trial") for gap in summary.gaps)
