"""Read multiple-choice questions: MedExQA, MedQA, MedMCQA, MMLU, Diabetica, and a user's own table."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from clinjudge.core.errors import ClinjudgeError, each_read
from clinjudge.files.columns import Row, cell_text, header_key
from clinjudge.files.tables import Table, read_table
from clinjudge.qa.questions.keys import KEY_HEADERS, read_keys
from clinjudge.qa.questions.problems import HEADERS, LETTERS, Problem, common_fields, question_columns

_LABELS = LETTERS + "K"
"""The extra letter shows that a question has too many options."""
_OPTION_HEADERS = {
    letter: (letter, *(f"{word}{label}" for word in ("option", "op", "choice") for label in (letter, number)))
    for number, letter in enumerate(_LABELS, start=1)
}
_EXPLANATION_HEADERS = {
    "explanations": ("explanations", "explanation", "exp", "rationale"),
    **{f"explanation_{number}": (f"explanation_{number}", f"exp{number}") for number in range(4)},
}
_HEADERS = {
    **HEADERS,
    **KEY_HEADERS,
    "options": ("options", "choices"),
    "option_0": ("option_0", "choice_0"),
    **_OPTION_HEADERS,
    **_EXPLANATION_HEADERS,
}
_HEADERLESS = (
    ("question", *"ABCD", "answer"),  # MMLU
    ("question", *"ABCD", "explanation_1", "explanation_2", "answer"),  # MedExQA
)
_LABEL = r"(?:(?i:option) ?)?[(（]?{}(?:[.．:：、)）])"
_KEY_LINE = re.compile(r"\n(?:(?:Correct )?[Aa]nswer|答案) ?[:：][^\n]*$")
_STEM_LABEL = re.compile(r"^Question ?[:：]\s*")


def read_choices(table: Table, renamed: Mapping[str, str], key_base: str | None) -> list[Problem]:
    return choices_in(choice_rows(table, renamed), key_base, strict=True)


def choice_rows(table: Table, renamed: Mapping[str, str]) -> list[Row]:
    return read_table(table, replace(question_columns(_HEADERS, renamed, ["question"]), implied=_implied_header))


def has_options(row: Row) -> bool:
    in_columns = any(row.cells.get(name) for name in ("options", *_OPTION_HEADERS))
    return in_columns or bool(split_options(row.text("question"))[1])


def choices_in(rows: Sequence[Row], key_base: str | None, *, strict: bool) -> list[Problem]:
    """Read each row's question and key. With `strict`, two key columns must agree."""
    problems = each_read(rows, _problem)
    keyed = [(row, problem.options) for row, problem in zip(rows, problems, strict=True)]
    keys = read_keys(keyed, key_base, strict=strict)
    return [
        replace(problem, key=key, second_key=second, key_base=keys.base)
        for problem, key, second in zip(problems, keys.first, keys.second, strict=True)
    ]


def _implied_header(cells: Sequence[str]) -> Sequence[str] | None:
    cells = list(cells)
    while cells and not cells[-1].strip():
        cells.pop()
    is_header = {*map(header_key, cells)} & {*HEADERS["question"]} or [*"ABCD"] == [c.strip() for c in cells[-4:]]
    # A question has words, where the first of some unknown headers is a name.
    if is_header or cells[-1].strip().upper() not in tuple("ABCD") or (cells[0].isascii() and " " not in cells[0]):
        return None
    return next((header for header in _HEADERLESS if len(header) == len(cells)), None)


def _problem(row: Row) -> Problem:
    problem = common_fields(row)
    question, options = problem.question, _listed(row) or _in_columns(row)
    if not options:
        question, options = split_options(_KEY_LINE.sub("", _STEM_LABEL.sub("", question)))
    if not 2 <= len(options) <= len(LETTERS) or not all(options):
        cause = "an option is blank" if not all(options) else f"it has {len(options)} options"
        raise ClinjudgeError(
            f"{row.place}: {cause}. Give 2 to {len(LETTERS)}, in the columns A, B and so on, or as a list in 'options'."
        )
    if any(re.search(rf"\n{_LABEL.format('[C-K]')} ", option) for option in options):
        raise ClinjudgeError(f"{row.place}: its options skip a letter. Label them A, B, C and so on.")
    explanations = (cell_text(text).strip() for name in _EXPLANATION_HEADERS for text in texts_in(row, name))
    return replace(problem, question=question, options=tuple(options), references=tuple(filter(None, explanations)))


def texts_in(row: Row, column: str) -> list[object]:
    """Read a cell as a list, or as one text that may have several lines."""
    is_list = isinstance(row.cells.get(column), list) or re.match(r"\s*\[\s*[\"'\]]", row.text(column))
    return (row.items(column) or []) if is_list else [row.text(column)]


def _listed(row: Row) -> list[str]:
    value = row.cells.get("options")
    if isinstance(value, str) and value.lstrip().startswith("{"):
        [value, *_] = Row(row.place, {"options": f"[{value}]"}).items("options") or [None]
    if isinstance(value, Mapping) and {"label", "text"} <= value.keys():
        value = dict(zip(value["label"], value["text"], strict=False))
    if isinstance(value, str) and not value.lstrip().startswith("[") and (labelled := split_options(value)[1]):
        return labelled
    entries = value if isinstance(value, Mapping) else row.items("options") or []
    if isinstance(entries, list) and (pairs := [entry for entry in entries if isinstance(entry, Mapping)]):
        entries = {pair.get("key", pair.get("label")): pair.get("value", pair.get("text")) for pair in pairs}
    if isinstance(entries, Mapping):
        return _by_letter({str(label).strip().upper(): cell_text(text).strip() for label, text in entries.items()}, row)
    texts = [cell_text(entry).strip() for entry in entries]
    unlabelled = [
        re.sub(rf"^{_LABEL.format(letter)}\s*", "", text) for letter, text in zip(LETTERS, texts, strict=False)
    ]
    return unlabelled if len(texts) == len(unlabelled) and all(map(str.__ne__, texts, unlabelled)) else texts


def _by_letter(options: Mapping[str, str], row: Row) -> list[str]:
    labels = sorted(options)
    if "".join(labels) != _LABELS[: len(labels)]:
        raise ClinjudgeError(
            f"{row.place}: the options are not labelled A, B, C and so on. Label them so, or list them."
        )
    texts = [options[label] for label in labels]
    while texts and not texts[-1]:
        texts.pop()
    return texts


def _in_columns(row: Row) -> list[str]:
    texts = {letter: row.text(letter).strip() for letter in _OPTION_HEADERS if letter in row.cells}
    if "option_0" in row.cells:
        texts = dict(zip(_LABELS, [row.text("option_0").strip(), *texts.values()], strict=False))
    return _by_letter(texts, row)


def split_options(text: str) -> tuple[str, list[str]]:
    """Return what stands before the options, and the options. They open lines, or else follow a space."""
    # Within a line, the letters of "vitamin B." and "E. coli" are no labels.
    for lead in (r"(?m)^[ \t]*", r"(?<!\S)(?<![Vv]itamin )(?<![Hh]epatitis )(?![C-J]\. (?:coli|diff|pylori|influ))"):
        # The last A, since the stem can have one too.
        marks = list(re.finditer(lead + _LABEL.format("A"), text))[-1:]
        for letter in _LABELS[1:] if marks else ():
            if not (mark := re.compile(lead + _LABEL.format(letter)).search(text, marks[-1].end())):
                break
            marks.append(mark)
        if len(marks) > 1:
            ends = [*(mark.start() for mark in marks[1:]), len(text)]
            options = [text[mark.end() : end].strip() for mark, end in zip(marks, ends, strict=True)]
            return text[: marks[0].start()].strip(), options
    return text, []
