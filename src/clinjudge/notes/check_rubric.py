"""`clinjudge rubric check` prints its findings here, for an author who does not program."""

from collections.abc import Iterable

from rich.console import Console

from clinjudge.measures.rubric import needs_an_llm
from clinjudge.report.console import make_console, print_sentences, print_table
from clinjudge.report.wording import WordTable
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
        if any(needs := list(map(needs_an_llm, checked.criteria))):
            which = "all of them" if all(needs) else question_numbers(needs)
            sentence = f"An LLM judge is needed for {which}. Give --judge MODEL when you try it or score."
            print_sentences(console, [sentence])


def question_numbers(chosen: Iterable[bool]) -> str:
    """Name the chosen questions, as in "questions 1 and 3", or return a blank if there are none."""
    numbers = [str(number) for number, is_chosen in enumerate(chosen, start=1) if is_chosen]
    return f"question{'s' * (len(numbers) > 1)} {listed(numbers)}" if numbers else ""


def _print_checklist(console: Console, checklist: Checklist) -> None:
    rows = [
        [id or "every note", i.section or "", str(i.importance), i.text]
        for id, items in checklist.items()
        for i in items
    ]
    print_table(console, WordTable(["For", "Section", "Importance", "Judged as"], rows, words=4))
    print_sentences(console, [f"The checklist can be used: {counted(len(rows), 'item')}, and no errors."], "bold")
