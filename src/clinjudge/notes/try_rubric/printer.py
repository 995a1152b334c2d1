"""A rubric's check and its trial, for the terminal and for an author who does not program."""

from collections.abc import Sequence

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from clinjudge.measures.rubric import needs_an_llm
from clinjudge.notes.try_rubric.command import Tried, TriedVerdict
from clinjudge.report.console import make_console, print_sentences, print_table
from clinjudge.report.printable import one_line
from clinjudge.report.wording import WordTable, figure
from clinjudge.rubrics.answers import verdict_word
from clinjudge.rubrics.checking import Checked
from clinjudge.rubrics.checklists import Checklist
from clinjudge.text.phrases import counted, listed


def print_checked(checked: Checked) -> None:
    console = make_console()
    advice = [*checked.warnings, *(f"{found.place}: {found.text}" for found in checked.advice)]
    for heading, lines, style in (("To mend", checked.errors, "red"), ("Advice", advice, "yellow")):
        if lines:
            print_sentences(console, [heading], f"bold {style}")
            print_sentences(console, [*(f"- {line}" for line in lines), ""])
    if checked.errors:
        print_sentences(console, [f"{counted(len(checked.errors), 'error')}. Mend, save, and check again."], "bold")
    elif checked.checklist is not None:
        _print_checklist(console, checked.checklist)
    else:
        size = counted(len(checked.criteria), "question")
        print_sentences(console, [f"The rubric '{checked.name}' can be used: {size}, and no errors."], "bold")
        if beyond := [str(n) for n, criterion in enumerate(checked.criteria, start=1) if needs_an_llm(criterion)]:
            which = (
                "all of them"
                if len(beyond) == len(checked.criteria)
                else f"question{'s' * (len(beyond) > 1)} {listed(beyond)}"
            )
            print_sentences(
                console, [f"An LLM judge is needed for {which}. Give --judge MODEL when you try it or score."]
            )


def _print_checklist(console: Console, checklist: Checklist) -> None:
    rows = [
        [id or "every note", i.section or "", str(i.importance), i.text]
        for id, items in checklist.items()
        for i in items
    ]
    print_table(console, WordTable(["For", "Section", "Importance", "Judged as"], rows, words=4))
    print_sentences(console, [f"The checklist can be used: {counted(len(rows), 'item')}, and no errors."], "bold")


def print_tried(tried: Tried, *, with_text: bool) -> None:
    console, several = make_console(), len({system for _, system, _ in tried.scores}) > 1

    numbers = {id: number for number, id in enumerate(dict.fromkeys(id for id, _, _ in tried.scores), start=1)}

    def name(id: str, system: str) -> str:
        id = id if with_text else f"Note {numbers[id]}"
        return one_line(f"{id} ({system})" if several else id, 60)

    for number, criterion in enumerate(tried.criteria, start=1):
        print_sentences(console, [f"{number}. {criterion.question}"], "bold")
        if all(record.skipped for record in criterion.verdicts):
            console.print(
                Padding(
                    Text(one_line(f"Skipped: {criterion.verdicts[0].error}.", 300), "yellow"),
                    (0, 0, 0, 3),
                    expand=False,
                )
            )
        for record in (record for record in criterion.verdicts if not record.skipped):
            shown = record if with_text else record.model_copy(update={"explanation": None, "evidence": []})
            _print_verdict(console, name(record.id, record.system), shown)
        console.print()
    print_table(
        console, WordTable(["Note", "Score"], [[name(id, system), figure(score)] for id, system, score in tried.scores])
    )
    skipped = _numbers([any(record.skipped for record in criterion.verdicts) for criterion in tried.criteria])
    same = _numbers([criterion.discriminates is False for criterion in tried.criteria])
    differing = _numbers([any(record.mismatch for record in c.verdicts) for c in tried.criteria])
    sentences = [
        not with_text and "Reasons and evidence are in the report. --show-text prints them here too.",
        skipped and f"The scores are partial, since this judge skipped {skipped}.",
        same and f"Never discriminates: {same} gave every note the same answer. Try a note that should differ.",
        tried.expected
        and f"The judge matches {tried.expected - tried.mismatches} of your {counted(tried.expected, 'answer')}.",
        differing
        and f"Mismatch on {differing}: read the reason, then reword the question. An LLM judge also heeds examples.",
    ]
    print_sentences(console, [sentence for sentence in sentences if isinstance(sentence, str) and sentence], "bold")


def _print_verdict(console: Console, note: str, record: TriedVerdict) -> None:
    verdict = record.verdict
    word = "no verdict" if verdict is None else verdict_word(verdict)
    style = {True: "green", False: "red", None: "yellow"}[record.passed]
    outcome = {True: " (passes)", False: " (fails)", None: ""}[record.passed]
    mismatch = f"  MISMATCH: you expected {record.author}" if record.mismatch else ""
    lines = [Text.assemble(f"{note}: ", (one_line(word) + outcome, style), (one_line(f"x{mismatch}")[1:], "bold red"))]
    grounds = [
        record.explanation or record.error,
        *(f'{q.source.capitalize()}: "{q.text}"' for q in record.evidence[:2]),
    ]
    lines += [Text(f"  {one_line(line, 400)}", "dim") for line in grounds if line]
    for line in lines:
        console.print(Padding(line, (0, 0, 0, 3), expand=False))


def _numbers(chosen: Sequence[bool]) -> str:
    numbers = [str(number) for number, is_chosen in enumerate(chosen, start=1) if is_chosen]
    return f"question{'s' * (len(numbers) > 1)} {listed(numbers)}" if numbers else ""
