"""A rubric's trial is printed here, for an author who does not program."""

from collections.abc import Iterator

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from clinjudge.notes.check_rubric import question_numbers
from clinjudge.notes.try_rubric.command import Tried, TriedVerdict
from clinjudge.report.console import make_console, print_sentences, print_table
from clinjudge.report.printable import one_line
from clinjudge.report.wording import WordTable, figure
from clinjudge.rubrics.answers import verdict_word
from clinjudge.text.phrases import counted


def print_tried(tried: Tried, *, with_text: bool) -> None:
    console, several = make_console(), len({system for _, system, _ in tried.scores}) > 1
    numbers = {id: number for number, id in enumerate(dict.fromkeys(id for id, _, _ in tried.scores), start=1)}

    def name(id: str, system: str) -> str:
        id = id if with_text else f"Note {numbers[id]}"
        return one_line(f"{id} ({system})" if several else id, 60)

    for number, criterion in enumerate(tried.criteria, start=1):
        print_sentences(console, [f"{number}. {criterion.question}"], "bold")
        if all(record.skipped for record in criterion.verdicts):
            _print_indented(console, Text(one_line(f"Skipped: {criterion.verdicts[0].error}.", 300), "yellow"))
        for record in (record for record in criterion.verdicts if not record.skipped):
            shown = record if with_text else record.model_copy(update={"explanation": None, "evidence": []})
            _print_verdict(console, name(record.id, record.system), shown)
        console.print()
    scores = [[name(id, system), figure(score)] for id, system, score in tried.scores]
    print_table(console, WordTable(["Note", "Score"], scores))
    print_sentences(console, _remarks(tried, with_text=with_text), "bold")


def _remarks(tried: Tried, *, with_text: bool) -> Iterator[str]:
    if not with_text:
        yield "Reasons and evidence are in the report. --show-text prints them here too."
    if skipped := question_numbers(any(record.skipped for record in c.verdicts) for c in tried.criteria):
        yield f"The scores are partial, since this judge skipped {skipped}."
    if same := question_numbers(c.discriminates is False for c in tried.criteria):
        yield f"Never discriminates: {same} gave every note the same answer. Try a note that should differ."
    if tried.expected:
        yield f"The judge matches {tried.expected - tried.mismatches} of your {counted(tried.expected, 'answer')}."
    if differing := question_numbers(any(record.mismatch for record in c.verdicts) for c in tried.criteria):
        yield f"Mismatch on {differing}: read the reason, then reword the question. An LLM judge also heeds examples."


def _print_verdict(console: Console, note: str, record: TriedVerdict) -> None:
    word = "no verdict" if record.verdict is None else verdict_word(record.verdict)
    style = {True: "green", False: "red", None: "yellow"}[record.passed]
    outcome = {True: " (passes)", False: " (fails)", None: ""}[record.passed]
    mismatch = " " + one_line(f"MISMATCH: you expected {record.author}", 198) if record.mismatch else ""
    _print_indented(console, Text.assemble(f"{note}: ", (one_line(word) + outcome, style), (mismatch, "bold red")))
    quotes = (f'{quote.source.capitalize()}: "{quote.text}"' for quote in record.evidence[:2])
    for line in filter(None, (record.explanation or record.error, *quotes)):
        _print_indented(console, Text(f"  {one_line(line, 400)}", "dim"))


def _print_indented(console: Console, line: Text) -> None:
    console.print(Padding(line, (0, 0, 0, 3), expand=False))
