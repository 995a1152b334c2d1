"""Measures a run's judge against people's labels."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, TypedDict, cast

from clinjudge.analysis.agree.correcting import Counted, corrections, counted_items, is_outdated, seems_targeted
from clinjudge.analysis.agree.labels import Labelled, match_labels, read_labels
from clinjudge.analysis.agree.results import Comparison, JudgeAgreement
from clinjudge.analysis.agree.statistics import compare, disagreements
from clinjudge.analysis.options import AgreeOptions
from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.measure import Measure
from clinjudge.core.messages import log
from clinjudge.core.options import keywords
from clinjudge.core.summary import FORMAT
from clinjudge.measures.catalog import measures_of
from clinjudge.results.run import read_summary, run_files
from clinjudge.stats.bootstrap import FEWEST_ENCOUNTERS

_Group = tuple[str, Literal["items", "notes"], Literal["random", "targeted"], bool]
"""The last part tells a rubric's graded criteria from its yes/no ones, since their statistics differ."""
_WHY_UNMATCHED = (
    "An item_id changes when its note or its item does, each judge words its own facts, and a spreadsheet can turn "
    "ids into numbers."
)


class AgreementDict(TypedDict):
    format: int
    judge: str
    signature: str
    labels: int
    unmatched: list[str]
    comparisons: list[dict[str, Any]]
    disagreements: list[dict[str, Any]]
    warnings: list[str]


@keywords(AgreeOptions)
def agree(options: AgreeOptions) -> AgreementDict:
    """Measure how far a run's verdicts agree with people's labels, as `clinjudge agree --json` prints it.

    `labels` is a file, a DataFrame or a list of dicts. No model is called, and nothing is written.
    """
    return cast("AgreementDict", measure_agreement(options).model_dump(mode="json"))


def measure_agreement(options: AgreeOptions) -> JudgeAgreement:
    files = run_files(options.run)
    summary, labels = read_summary(files), read_labels(options.labels)
    matched = match_labels(files, labels)
    if not matched.items:
        raise ClinjudgeError(
            f"{labels[0].place}: neither this label nor any other names an item of {files.folder}. {_WHY_UNMATCHED} "
            "Take item_id, or id, system, measure and item, from the run's verdicts.jsonl."
        )
    groups: dict[_Group, list[Labelled]] = {}
    for item in matched.items:
        unit: Literal["items", "notes"] = "items" if item.record else "notes"
        graded = bool(item.record and (item.record.options or item.record.scale))
        groups.setdefault((item.measure, unit, "targeted" if item.targeted else "random", graded), []).append(item)
    judged = {group: kept for group, items in groups.items() if (kept := [i for i in items if i.verdict is not None])}
    if not judged:
        raise ClinjudgeError(
            f"{files.folder}: none of the labelled items has a verdict. Finish the run, or name another."
        )

    counted = counted_items(files, [item for item in matched.items if not item.targeted])
    measures = measures_of(summary)
    comparisons = [
        _comparison(measures[group[0]], group, items, len(groups[group]), counted, options.seed)
        for group, items in judged.items()
    ]
    warnings = list(dict.fromkeys([*_left_out(matched.items, matched.unmatched), *_doubts(judged, counted)]))
    for warning in warnings:
        log.warning("%s", warning)
    return JudgeAgreement(
        format=FORMAT,
        judge=summary.judge,
        signature=summary.signature,
        labels=len(labels),
        unmatched=matched.unmatched,
        comparisons=comparisons,
        disagreements=[] if options.no_text else [found for items in judged.values() for found in disagreements(items)],
        warnings=warnings,
    )


def _comparison(
    measure: Measure,
    group: _Group,
    items: Sequence[Labelled],
    labelled: int,
    counted: Mapping[tuple[str, str], list[Counted]],
    seed: int,
) -> Comparison:
    _, unit, sample, _ = group
    runs = {system: run for (name, system), run in counted.items() if name == measure.name and sample == "random"}
    return Comparison(
        measure=measure.name,
        unit=unit,
        sample=sample,
        items=len(items),
        encounters=len({item.id for item in items}),
        unjudged=labelled - len(items),
        **compare(items, seed),
        corrections=[found for system, run in runs.items() for found in corrections(measure, system, run, items)],
    )


def _left_out(items: Sequence[Labelled], unmatched: Sequence[str]) -> Iterator[str]:
    if unmatched:
        which = f"{len(unmatched):,}, from {unmatched[0]}"
        yield f"Labels that name nothing in the run are left out ({which}). {_WHY_UNMATCHED}"
    if unjudged := sum(item.verdict is None for item in items):
        yield f"Labelled items that have no verdict are left out ({unjudged:,})."


def _doubts(judged: Mapping[_Group, list[Labelled]], counted: Mapping[tuple[str, str], list[Counted]]) -> Iterator[str]:
    for (measure, _, sample, _), items in judged.items():
        if len({item.id for item in items}) < FEWEST_ENCOUNTERS:
            yield f"{measure}: the {sample} labels are of under {FEWEST_ENCOUNTERS} encounters, too few to resample."
        if sample == "random" and is_outdated(items):
            yield f"{measure}: labelled items are now worded differently, so no score is corrected. Label a new sample."
        elif sample == "random" and any(
            seems_targeted(run, items) for (of, _), run in counted.items() if of == measure
        ):
            yield (
                f"{measure}: the judge fails far more of the labelled items than of the rest, so they may not be a "
                "random sample. If they were picked, set 'sample' to targeted: these figures would then be biased."
            )
