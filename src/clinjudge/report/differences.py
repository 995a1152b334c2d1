"""A comparison becomes rows of words here, the same in the terminal, in Markdown and in the report."""

from collections.abc import Iterator, Sequence

from clinjudge.report.wording import WordTable, figure, with_interval
from clinjudge.results.pairs.comparison import Change, Difference, JudgePair, Pair, Part
from clinjudge.text.phrases import counted, signed


def method(pair: Pair) -> str:
    unit = pair.nouns.encounter
    return (
        f"Differences are paired by {unit}, with 95% intervals. p is from a permutation test, corrected for all the "
        f"figures compared. W-T-L counts the {unit}s won, tied and lost. "
        f"'Needs' is about how many {unit}s it would take to tell."
    )


def difference_header(pair: Pair) -> list[str]:
    return ["Figure", pair.baseline, pair.candidate, "Change", "95% interval", "p", "W-T-L", "Result"]


def difference_cells(found: Difference) -> list[str]:
    return [
        found.label,
        figure(found.baseline),
        figure(found.candidate),
        signed(found.difference),
        " to ".join(map(signed, found.interval)),
        _p(found.p_corrected),
        f"{found.wins}-{found.ties}-{found.losses}",
        f"needs {found.notes_needed:,}" if found.notes_needed else found.outcome,
    ]


def length_cells(pair: Pair) -> Iterator[list[str]]:
    each = "a note" if pair.kind == "notes" else "an answer"
    for unit, digits in (("facts", 1), ("words", 0)):
        values = [getattr(length, f"{unit}_per_note") for length in pair.lengths or ()]
        if values and None not in values:
            yield [f"{unit} {each}", *(f"{v:,.{digits}f}" for v in values), f"{values[1] - values[0]:+,.{digits}f}"]


def difference_table(pair: Pair) -> WordTable:
    return WordTable(difference_header(pair), [*map(difference_cells, pair.differences), *length_cells(pair)])


def part_name(part: Part) -> str:
    return f"{part.column}: {part.value}" if part.column else f"Section: {part.value}"


def named_parts(pair: Pair, *, clear_only: bool = False) -> list[tuple[str, list[Difference]]]:
    kept = ((part, [d for d in part.differences if d.is_clear or not clear_only]) for part in pair.parts)
    return [(part_name(part), found) for part, found in kept if found]


def part_table(pair: Pair) -> WordTable:
    """List every slice, since those were asked for, and the sections that clearly differ."""
    rows = []
    for part in pair.parts:
        if shown := [found for found in part.differences if part.column or found.is_clear]:
            size = counted(max(found.encounters for found in shown), pair.nouns.encounter)
            rows.append([f"{part_name(part)} ({size})"])
            rows += [[f"· {figure}", *cells] for figure, *cells in map(difference_cells, shown)]
    return WordTable(["Where", *difference_header(pair)[1:]], rows)


def changes_sentence(pair: Pair) -> str | None:
    if pair.items_gained is None or pair.items_lost is None:
        return None

    def critical(changes: Sequence[Change]) -> str:
        found = sum(change.importance == "critical" for change in changes)
        return f" ({found:,} critical)" if found else ""

    gained = counted(pair.items_gained, "item") + critical(pair.gained)
    lost = f"{pair.items_lost:,}{critical(pair.lost)}"
    return f"Against {pair.baseline}, {pair.candidate} gains {gained} and loses {lost}."


def by_item(changes: Sequence[Change]) -> list[list[Change]]:
    """An item that many encounters share stands once. Critical ones come first, and then the commonest."""
    groups: dict[tuple[str, str], list[Change]] = {}
    for change in changes:
        groups.setdefault((change.measure, change.item), []).append(change)
    return sorted(groups.values(), key=lambda group: (group[0].importance != "critical", -len(group)))


def agreement_table(pair: JudgePair) -> WordTable:
    rows = [
        [measure, f"{found.items:,}", with_interval(found.agreement), with_interval(found.kappa), f"{found.flips:,}"]
        for measure, found in pair.measures.items()
    ]
    return WordTable(["Measure", "Items", "Same verdict", "Kappa", "Flips"], rows)


def ranking_table(pair: JudgePair) -> WordTable:
    rows = [
        [
            ranking.label,
            *(", ".join(f"{system} {figure(value)}" for system, value in side.items()) for side in ranking.scores),
            {True: "holds", False: "changes", None: ""}[ranking.holds],
        ]
        for ranking in pair.rankings
    ]
    return WordTable(["Figure", *(f"By {judge}" for judge in pair.judges), "Ranking"], rows, words=4)


def _p(value: float) -> str:
    if value < 0.001:
        return "<0.001"
    # Rounding must not carry a value across 0.05.
    return f"{min(value, 0.049):.3f}" if value < 0.05 else f"{value:.2f}"
