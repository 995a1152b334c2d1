"""Write a summary for a pull request. Many people can read those, so it holds no patient text and no ids."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from clinjudge.files.decoding import read_bytes
from clinjudge.report import differences
from clinjudge.report.contents import Contents
from clinjudge.report.details import detail_tables
from clinjudge.report.printable import one_line
from clinjudge.report.wording import (
    DISCLAIMER,
    WordTable,
    gate_sentence,
    judge_sentence,
    risk_sentences,
    risk_table,
    score_table,
    slice_table,
    usage_sentence,
)

_TITLE = "## clinjudge"
_LONGEST = 60_000
"""GitHub takes comments of up to 65,536 characters."""
_MARKUP = re.compile(r"[\\`*_\[\]|~$]|^[#=]|^[-+](?![\d])|(?:(?<=^\d)|(?<=^\d\d))[.)](?= )")
# A mention would notify someone, and the others would become links.
_LIVE = re.compile(r"[@#](?=\w)|:(?=//|\w+:)|(?<=www)\.", re.I)


def markdown_summary(contents: Contents) -> str:
    footer = "\n\n".join(_footer(contents))
    blocks, room = [], _LONGEST - len(footer)
    for block in filter(None, _blocks(contents)):
        room -= len(block) + 2
        if room < 0:
            blocks.append("The rest is too long for a comment. It is in report.html.")
            break
        blocks.append(block)
    return "\n\n".join([*blocks, footer]) + "\n"


def is_a_summary(path: Path) -> bool:
    return read_bytes(path).startswith(_TITLE.encode())


def _blocks(contents: Contents) -> Iterator[str]:
    failed = sum(not gate.passed for gate in contents.gates)
    state = (
        f": {failed} of {len(contents.gates)} gates failed" if failed else ": gates passed" if contents.gates else ""
    )
    yield _TITLE + state
    yield _list(map(gate_sentence, sorted(contents.gates, key=lambda gate: gate.passed)))
    if risks := contents.risks:
        yield from (_table(risk_table(risks)), _text(" ".join(risk_sentences(risks.values()))))
    yield from map(_text, contents.conclusions)
    yield _list(contents.notices())
    for name, run in contents.named_runs.items():
        yield f"### Scores of {_text(name)}" if len(contents.runs) > 1 else "### Scores"
        yield _table(score_table(run.summary.systems, run.measures))
    for pair in contents.pairs:
        yield f"### {_text(pair.candidate)} against {_text(pair.baseline)}"
        yield from map(_table, (differences.difference_table(pair), differences.part_table(pair)))
        yield _list(filter(None, (differences.changes_sentence(pair), *pair.notices)))
    yield differences.method(contents.pairs[0]) if contents.pairs else ""
    for judges in contents.judges:
        yield f"### The judges {_text(' and '.join(judges.judges))}"
        yield from map(_table, (differences.agreement_table(judges), differences.ranking_table(judges)))
        yield _list(judges.notices)
    for name, run in contents.named_runs.items():
        for column, values in run.summary.slices.items():
            yield f"### {_text(f'{name} by' if len(contents.runs) > 1 else 'By')} {_text(column)}"
            yield _table(slice_table(column, values, run.measures))
        for title, table in detail_tables(run.summary, with_text=False):
            yield f"### {_text(f'{name}: {title}' if len(contents.runs) > 1 else title)}"
            yield _table(table)


def _footer(contents: Contents) -> Iterator[str]:
    for run in contents.runs:
        summary = run.summary
        yield _text(f"{judge_sentence(summary.judge)} {usage_sentence(summary.usage)} Signature: {summary.signature}")
    yield DISCLAIMER


def _list(sentences: Iterable[str]) -> str:
    return "\n".join(f"- {_text(sentence)}" for sentence in sentences)


def _table(table: WordTable) -> str:
    alignment = ["---" if column < table.words else "---:" for column in range(len(table.header))]
    rows = [map(_text, table.header), alignment, *(map(_text, row) for row in table.rows)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows) if table.rows else ""


def _text(text: str) -> str:
    line = _LIVE.sub(lambda match: f"{match.group()}\u200b", one_line(text, _LONGEST // 20))
    return _MARKUP.sub(r"\\\g<0>", line).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
