"""Judges every note of a plan, several at a time."""

import asyncio
from collections.abc import Callable

from clinjudge.judge.questions import Judge
from clinjudge.notes.encounters import Note
from clinjudge.notes.items import RECALL, VERACITY, Measured
from clinjudge.notes.plan import Plan
from clinjudge.notes.recall import measure_recall
from clinjudge.notes.style import measure_rubric
from clinjudge.notes.veracity import measure_veracity
from clinjudge.tasks import together
from clinjudge.text.notes import note_segments

OnJudged = Callable[[int, dict[str, Measured]], None]
"""Gets the note's position in the plan, and its items by measure."""


async def judge_notes(plan: Plan, judge: Judge, on_judged: OnJudged) -> None:
    first_seen: dict[str, int] = {}
    for position, note in enumerate(plan.notes):
        first_seen.setdefault(note.id, position)
    # An encounter's notes go together, while its transcript is still indexed here or cached by the provider.
    waiting = iter(sorted(range(len(plan.notes)), key=lambda position: first_seen[plan.notes[position].id]))

    async def work() -> None:
        for position in waiting:
            on_judged(position, await _judge_note(plan.notes[position], plan, judge))
            await asyncio.sleep(0)  # stored replies never wait, and Ctrl-C must still get its turn

    try:
        await together(work() for _ in range(min(judge.notes_at_once, len(plan.notes))))
    finally:
        await judge.close()


async def _judge_note(note: Note, plan: Plan, judge: Judge) -> dict[str, Measured]:
    sentences = note_segments(note.text)

    async def measure(name: str) -> Measured:
        if name == RECALL:
            return await measure_recall(note, sentences, judge)
        if name == VERACITY:
            return await measure_veracity(note, sentences, judge, shared=note.transcript in plan.shared_transcripts)
        return await measure_rubric(note, sentences, judge, plan.rubrics[name])

    measures = note.measures or plan.measures
    return dict(zip(measures, await together(map(measure, measures)), strict=True))
