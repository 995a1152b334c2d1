"""Judges every note of a plan, several at a time."""

from collections.abc import Awaitable, Callable
from functools import partial

from clinjudge.core.items import RECALL, VERACITY, Measured
from clinjudge.core.questions import Judge
from clinjudge.core.tasks import in_turn, together
from clinjudge.measures.rated import judge_rated
from clinjudge.measures.recall import measure_recall
from clinjudge.measures.rubric import measure_rubric
from clinjudge.measures.text_metrics import metric_items
from clinjudge.measures.veracity import measure_veracity
from clinjudge.notes.reading import Note
from clinjudge.runs.plan import Plan
from clinjudge.text.empty import is_empty_note
from clinjudge.text.note.parsing import parse_note

OnJudged = Callable[[int, dict[str, Measured]], None]
"""Gets the note's position in the plan, and its items by measure."""


JudgeNote = Callable[[Note, Judge], Awaitable[dict[str, Measured]]]


async def judge_notes(plan: Plan, judge: Judge, on_judged: OnJudged, judge_one: JudgeNote | None = None) -> None:
    """`judge_one` stands in for the measures of notes."""
    first_seen: dict[str, int] = {}
    for position, note in enumerate(plan.notes):
        first_seen.setdefault(note.id, position)
    # An encounter's notes go together, while its transcript is still indexed here or cached by the provider.
    order = sorted(range(len(plan.notes)), key=lambda position: first_seen[plan.notes[position].id])

    async def work(position: int) -> None:
        note = plan.notes[position]
        on_judged(position, await (judge_one(note, judge) if judge_one else _judge_note(note, plan, judge)))

    try:
        await in_turn(work, order, judge.notes_at_once)
    finally:
        await judge.close()


async def _judge_note(note: Note, plan: Plan, judge: Judge) -> dict[str, Measured]:
    parsed = parse_note("" if is_empty_note(note.text, f"{note.transcript} {note.reference}") else note.text)

    async def measure(name: str, of: Note) -> Measured:
        if name == RECALL:
            return await measure_recall(of, parsed.sentences, judge)
        if name == VERACITY:
            return await measure_veracity(of, parsed.claims, judge, shared=of.transcript in plan.shared_transcripts)
        return await measure_rubric(of, parsed.sentences, judge, plan.rubrics[name])

    async def with_rated(name: str) -> Measured:
        return await judge_rated(note, name, await measure(name, note), partial(measure, name))

    measures = [name for name in note.measures or plan.measures if name not in plan.metrics.names]
    judged = dict(zip(measures, await together(map(with_rated, measures)), strict=True))
    return judged | metric_items(await plan.metrics.measure(note.text, [note.reference], None))
