"""A check's outcome is shown here: as text, in a terminal, and as the marked note in a notebook."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from rich.text import Text

from clinjudge.core.risk import CAUTION
from clinjudge.notes.check.record import CheckFinding, CheckRecord
from clinjudge.report.console import make_console
from clinjudge.report.page.render import render_plain
from clinjudge.report.printable import one_line, printable
from clinjudge.report.wording import figure, gap_sentence, gate_sentence, judge_sentence, usage_sentence

_INDENT = "   "


def plain_text(record: CheckRecord) -> str:
    return "\n".join(line for line, _ in _lines(record, [*_remarks(record), *record.warnings]))


def print_check(record: CheckRecord, *, with_text: bool) -> None:
    """The warnings are left out, since they were logged."""
    console, is_hidden = make_console(), bool(record.findings) and not with_text
    closing = ["--show-text adds each finding's text, reason and evidence."] * is_hidden + [*_remarks(record)]
    for line, style in _lines(record, closing, with_text=with_text):
        console.print(Text(line, style), soft_wrap=True)


def _lines(record: CheckRecord, closing: Sequence[str], *, with_text: bool = True) -> Iterator[tuple[str, str]]:
    """Give each line with its style in a terminal."""

    def line(text: str, style: str = "", indent: str = "") -> tuple[str, str]:
        return indent + one_line(text, None), style

    yield line(_headline(record), "bold green" if record.passed else "bold red")
    yield from (line(reason, indent=_INDENT) for reason in record.reasons)
    for number, finding in enumerate(record.findings, start=1):
        yield from [line("")] * (with_text or number == 1)
        yield line(
            f"{number}. {finding.label} ({_place(finding, record.note)})",
            "red" if _tone(finding) == "bad" else "yellow",
        )
        if with_text:
            yield line(finding.item, indent=_INDENT)
            yield from (line(own, "dim", _INDENT) for own in _grounds(finding))
    yield from map(line, ("", *closing))


def _remarks(record: CheckRecord) -> Iterator[str]:
    """Give the scores, and what they rest on."""
    scores = (
        f"{name} not judged"
        if own.score is None
        else f"{name} {figure(own.score)}{' (partial)' * bool(own.skipped or own.judged < own.total)}"
        for name, own in record.scores.items()
    )
    yield f"Scores: {', '.join(scores)}."
    yield from (gate_sentence(gate) for gate in record.gates if gate.passed)
    skips = (gap_sentence(gap, None) for gap in record.gaps if gap.kind == "skipped")
    yield from (sentence for sentence in skips if sentence not in record.reasons)
    usage = f" {usage_sentence(record.usage)}" * bool(record.usage.requests)
    yield judge_sentence(record.judge) + usage + f" {CAUTION}" * bool(record.risk)


def marked_note(record: CheckRecord) -> str:
    return "".join(
        render_plain(
            "check.html.j2",
            record=record,
            headline=_headline(record),
            pieces=_pieces(record),
            findings=[(own, _tone(own), _place(own, record.note), list(_grounds(own))) for own in record.findings],
            remarks=[*_remarks(record), *record.warnings],
            printable=printable,
            one_line=one_line,
        )
    )


def _headline(record: CheckRecord) -> str:
    risk = f" Risk: {record.risk}." if record.risk else ""
    return f"{'Passed' if record.passed else 'Not passed'}.{risk}"


def _place(finding: CheckFinding, note: str) -> str:
    line = note.count("\n", 0, finding.note_span[0]) + 1 if finding.note_span else None
    return ", ".join(filter(None, (finding.measure, finding.category, f"line {line}" if line else None)))


def _tone(finding: CheckFinding) -> str:
    return "doubt" if finding.passed or finding.verdict == "unclear" else "bad"


def _grounds(finding: CheckFinding) -> Iterator[str]:
    """Give the judge's reason, and then each turn or text that it cites."""
    if finding.explanation:
        yield f"Reason: {finding.explanation}"
    for (source, speaker), quotes in groupby(finding.evidence, lambda own: (own.source, own.speaker)):
        yield f'{source.capitalize()}{f", {speaker}" * bool(speaker)}: "{" ".join(own.text for own in quotes)}"'


@dataclass
class _Piece:
    """A piece is a stretch of the note, with the numbers of the findings in it."""

    start: int
    end: int
    numbers: list[int]


def _pieces(record: CheckRecord) -> Iterator[tuple[str, str, list[int]]]:
    """Cut the note into texts, each with its tone and its findings' numbers. Findings that overlap share a mark."""
    marks: list[_Piece] = []
    spans = sorted((own.note_span, number) for number, own in enumerate(record.findings, start=1) if own.note_span)
    for (start, end), number in spans:
        if not marks or start >= marks[-1].end:
            marks.append(_Piece(start, end, []))
        marks[-1].end = max(marks[-1].end, end)
        marks[-1].numbers.append(number)
    position = 0
    for mark in marks:
        tones = {_tone(record.findings[number - 1]) for number in mark.numbers}
        yield record.note[position : mark.start], "", []
        yield record.note[mark.start : mark.end], "bad" if "bad" in tones else "doubt", sorted(mark.numbers)
        position = mark.end
    yield record.note[position:], "", []
