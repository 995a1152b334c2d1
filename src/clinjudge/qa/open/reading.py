"""Open questions are read here, from a table with rules such as Diabetica's, or HealthBench's JSON Lines."""

import json
import re
from collections.abc import Mapping, Sequence

from pydantic import ValidationError

from clinjudge.core.errors import ClinjudgeError, each_read
from clinjudge.core.hashing import digest
from clinjudge.files.columns import Row, cell_text, header_key
from clinjudge.files.limits import check_cell
from clinjudge.files.tables import Table, read_table, renamed_columns, system_names
from clinjudge.measures.cases import OpenAnswer
from clinjudge.measures.open_answers import CATEGORY
from clinjudge.models.requests import Turn
from clinjudge.qa.open.rules import split_rules
from clinjudge.rubrics.rubric import Criterion

_HEADERS = {
    "question": ("question", "prompt", "query"),
    "rules": ("rules", "rulehuman", "rubrics", "rubric", "rule", "criteria"),
    "response": ("response", "model_answer", "model_response", "completion", "output"),
    "id": ("id", "prompt_id", "question_id"),
    "system": ("system", "model"),
    CATEGORY: (CATEGORY, "class"),
    "tags": ("example_tags",),
}
_ROLES = {"user": "user", "assistant": "assistant", "system": "system", "developer": "system"}


def read_cases(tables: Sequence[Table], renamed: Mapping[str, str], limit: int | None) -> list[OpenAnswer]:
    columns = renamed_columns(_HEADERS, renamed, ("question", "rules"))
    cases: dict[tuple[str, str], OpenAnswer] = {}

    def read(row: Row, system: str) -> OpenAnswer:
        case = _case(row, system)
        if (first := cases.setdefault((case.id, case.system), case)) is not case:
            raise ClinjudgeError(f"{row.place}: the same system and id as {first.place}. Give each its own id.")
        return case

    named = zip(tables, system_names(tables), strict=True)
    rows = ((row, system) for table, system in named for row in read_table(table, columns))
    found = each_read(rows, lambda own: read(*own))
    if other := next((case for case in found if case.by_points != found[0].by_points), None):
        raise ClinjudgeError(
            f"{other.place}: some questions' rules have points and others' have none, and their scores do not "
            "mix. Give all of them points, or score them apart."
        )
    kept = set(list(dict.fromkeys(case.id for case in found))[:limit])
    return [case for case in found if case.id in kept]


def _case(row: Row, default_system: str) -> OpenAnswer:
    turns, (rules, by_points) = _turns(row), _rules(row)
    question = turns[0][1] if len(turns) == 1 else "\n\n".join(f"{role.capitalize()}: {text}" for role, text in turns)
    cell = row.cells.get("response")
    response = _messages(cell, row.place)[-1][1] if isinstance(cell, list) and cell else row.text("response")
    check_cell(max(question, response, key=len), "question or response", row.place)
    themes = [tag.removeprefix("theme:") for tag in map(str, row.items("tags") or ()) if tag.startswith("theme:")]
    others = {cell_text(header): cell_text(cell) for header, cell in row.others.items() if not isinstance(cell, dict)}
    category = row.name(CATEGORY) or ", ".join(themes)
    return OpenAnswer(
        row.name("id") or digest(question.split(), length=12),
        row.name("system") or default_system,
        response if response.strip() else "",
        question,
        columns={**others, CATEGORY: category} if category else others,
        place=row.place,
        turns=turns,
        rules=rules,
        by_points=by_points,
        has_response="response" in row.cells,
    )


def _turns(row: Row) -> tuple[Turn, ...]:
    value = row.cells.get("question")
    if isinstance(value, str) and value.lstrip().startswith(("[{", "[ {")):
        value = row.items("question")
    turns = _messages(value, row.place) if isinstance(value, list) else (("user", row.text("question").strip()),)
    if not turns or turns[-1][0] != "user" or not turns[-1][1].strip():
        raise ClinjudgeError(f"{row.place}: the question is blank, or does not end with the user's turn. Write it.")
    return turns


def _messages(messages: Sequence[object], place: str) -> tuple[Turn, ...]:
    turns = []
    for message in messages:
        role, text = (message.get("role"), message.get("content")) if isinstance(message, Mapping) else (None, None)
        if (role := str(role).strip().lower()) not in _ROLES or not isinstance(text, str):
            example = json.dumps({"role": "user", "content": "..."})
            raise ClinjudgeError(f"{place}: a message cannot be read. Write each one as {example}.")
        turns.append((_ROLES[role], cell_text(text)))
    return tuple(turns)


def _rules(row: Row) -> tuple[tuple[Criterion, ...], bool]:
    """Return the row's rules, and whether they have points."""
    value = row.cells.get("rules")
    is_list = isinstance(value, list) or row.text("rules").lstrip().startswith(('["', "['", "[{", "[]"))
    entries = (row.items("rules") if is_list else split_rules(row.text("rules"))) or []
    given = [entry if isinstance(entry, Mapping) else {"criterion": entry} for entry in entries]
    pointed = {entry.get("points") is not None for entry in given}
    if not given:
        raise ClinjudgeError(f"{row.place}: it has no rules. Write some.")
    if len(pointed) > 1:
        raise ClinjudgeError(f"{row.place}: only some of its rules have points. Give them to all, or to none.")
    # A rule worth nothing changes no score.
    rules = [
        _rule(entry, f"{row.place}, rule {n}") for n, entry in enumerate(given, start=1) if entry.get("points") != 0
    ]
    if not any(rule.points > 0 for rule in rules):
        raise ClinjudgeError(f"{row.place}: no rule has positive points, so there is nothing to earn. Add one.")
    if pointed == {False} and _has_loose_points(row, rules):
        raise ClinjudgeError(
            f"{row.place}: its points stand apart from its rules, where they cannot be counted. Give the rules as a "
            'list, such as [{"criterion": "...", "points": -5}], or take the points out.'
        )
    return tuple(rules), pointed == {True}


def _has_loose_points(row: Row, rules: Sequence[Criterion]) -> bool:
    """Without its negative points, a rule that describes a fault would reward the fault."""
    cells = {header_key(header): cell_text(cell).strip() for header, cell in row.others.items()}
    in_a_column = bool(cells.get("points")) or re.search(r"[-−]\d", cells.get("weight", "")) is not None
    return in_a_column or any(re.search(r"[(\[（][-−]\d+ ?(?:points?|pts|分)?[)\]）]", r.question) for r in rules)


def _rule(entry: Mapping[str, object], place: str) -> Criterion:
    text = cell_text(entry.get("criterion") or entry.get("rule"))
    try:
        return Criterion.model_validate(
            {"question": text, "points": entry.get("points") or 1, "tags": entry.get("tags") or ()}
        )
    except ValidationError as error:
        [problem, *_] = error.errors()
        name = {"question": "criterion"}.get(str(problem["loc"][0]), problem["loc"][0])
        raise ClinjudgeError(f"{place}, '{name}': {problem['msg'].removeprefix('Value error, ').lower()}.") from None
