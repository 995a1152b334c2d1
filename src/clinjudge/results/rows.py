"""A run's scores as rows, for DataFrames and exports."""

from collections.abc import Iterable, Iterator, Mapping

from clinjudge.core.records import NoteRecord
from clinjudge.core.summary import Score, Systems

Row = dict[str, object]


def score_rows(systems: Systems) -> Iterator[Row]:
    for system, scores in systems.items():
        yield from (_row(score, system=system, measure=measure) for measure, score in scores.items())


def part_rows(systems: Systems, parts: str, name: str) -> Iterator[Row]:
    """For `sections`, `tags` or `criteria`, each under `name`."""
    for system, scores in systems.items():
        for measure, whole in scores.items():
            yield from (
                _row(part, system=system, measure=measure, **{name: key}) for key, part in getattr(whole, parts).items()
            )


def slice_rows(slices: Mapping[str, Mapping[str, Systems]]) -> Iterator[Row]:
    for column, values in slices.items():
        for value, systems in values.items():
            yield from ({"column": column, "value": value, **row} for row in score_rows(systems))


def note_rows(notes: Iterable[NoteRecord]) -> Iterator[Row]:
    for note in notes:
        for measure, score in note.scores.items():
            row = _row(score, id=note.id, system=note.system, measure=measure) | {"error": note.errors.get(measure)}
            row["no_content"] = note.no_content
            taken = {*row, *Score.model_fields}
            yield row | {f"input_{name}" if name in taken else name: value for name, value in note.columns.items()}


def _row(score: Score, **keys: str) -> Row:
    return {**keys, **score.model_dump(exclude_unset=True, exclude={"sections", "tags", "criteria"})}
