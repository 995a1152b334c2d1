"""Every measure is applied to every case here, several cases at a time."""

from collections.abc import Callable, Sequence

from clinjudge.core.case import Case
from clinjudge.core.items import Measured
from clinjudge.core.judge import Judge
from clinjudge.core.measure import Measure
from clinjudge.core.tasks import in_turn, together
from clinjudge.models.forecast import RESTS_ON_STAND_INS


async def judge_cases(
    cases: Sequence[Case],
    measures: Sequence[Measure],
    judge: Judge,
    on_judged: Callable[[int, dict[str, Measured]], None],
) -> None:
    """Give each case's position and its items by measure to `on_judged`, as soon as it is judged."""
    first_seen: dict[str, int] = {}
    for position, case in enumerate(cases):
        first_seen.setdefault(case.id, position)
    # An encounter's notes go together, while its transcript is still indexed here or cached by the provider.
    order = sorted(range(len(cases)), key=lambda position: first_seen[cases[position].id])

    async def work(position: int) -> None:
        case = cases[position]
        RESTS_ON_STAND_INS.set(case.is_stand_in)
        own = [measure for measure in measures if not case.only or measure.name in case.only]
        found = await together(measure.items(case, judge) for measure in own)
        on_judged(position, {measure.name: items for measure, items in zip(own, found, strict=True)})

    try:
        await in_turn(work, order, judge.notes_at_once)
    finally:
        await judge.close()
