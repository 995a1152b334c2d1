"""Say what an audit could not check, so that a pass does not say more than it should."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from clinjudge.qa.audit.options import AuditOptions
from clinjudge.qa.audit.overlap import grouped
from clinjudge.qa.questions.gathering import lacks_an_image
from clinjudge.qa.questions.key_check import CHOSEN, Clue, find_shifts
from clinjudge.qa.questions.problems import Problem

_FEWEST_CLUES, _LONGEST_BLIND_RUN = 15, 50
_LEAST_LEAD_OVER_CHANCE = 0.15
_ADVICE = "Give a capable model's answers with --responses RUN/items.jsonl."
_MORE_ADVICE = f"--responses helps only with a capable model's answers to {_FEWEST_CLUES} or more rows of a file."


def not_checked(
    problems: Sequence[Problem], clues: Sequence[Clue | None], training: Sequence[Problem], options: AuditOptions
) -> Iterator[str]:
    files = grouped(zip(problems, clues, strict=True), lambda row: [row[0].file])
    if not any(problem.options for problem in problems):
        yield "The answers: keys are checked only for multiple choice."
    elif blind := list(filter(None, map(_blind_spot, files.values()))):
        advice = _MORE_ADVICE if options.responses else _ADVICE
        yield f"A shift of the key in {blind[0]}{f' That goes for {len(blind)} files.' if blind[1:] else ''} {advice}"
    if not training:
        yield "Leakage: give the training set with --against TRAIN."
    if options.no_models:
        yield "Questions in other words, and altered copies of images: --no-models was given."
    everything = [*problems, *training]
    if lacking := {name for problem in everything if lacks_an_image(problem) for name in problem.image_names}:
        yield f"Altered copies of {len(lacking):,} images, whose files are not found. They are compared by name alone."


def _blind_spot(rows: Sequence[tuple[Problem, Clue | None]]) -> str | None:
    file, told = rows[0][0].file, [(problem, clue) for problem, clue in rows if clue]
    if len(told) < _FEWEST_CLUES:
        return f"{file}: too few rows have an explanation that points to an option."
    for is_blind, run in groupby(rows, key=lambda row: row[1] is None):
        if is_blind and len(own := list(run)) > _LONGEST_BLIND_RUN:
            return f"{file}, rows {own[0][0].row} to {own[-1][0].row}: nothing there points to an option."
    fits = sum(clue.option == problem.key for problem, clue in told)
    lead = (fits - sum(1 / len(problem.options) for problem, _ in told)) / len(told)
    if lead < _LEAST_LEAD_OVER_CHANCE and not any(find_shifts(*zip(*rows, strict=True))):
        source = "responses" if any(clue.kind == CHOSEN for _, clue in told) else "explanations"
        return (
            f"{file}: the {source} fit the key in {fits:,} of {len(told):,} rows, which is near chance. Either they "
            "are poor, or the key is wrong in another way than by up to 3 rows."
        )
    return None
