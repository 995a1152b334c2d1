"""Measure a run's judge against people's labels."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypedDict, cast

from clinjudge.analysis.agree.correcting import ScoredItem, corrections, is_outdated, scored_items, seems_targeted
from clinjudge.analysis.agree.findings import major_findings
from clinjudge.analysis.agree.labels import Labelled, match_labels, read_labels
from clinjudge.analysis.agree.results import Comparison, JudgeAgreement
from clinjudge.analysis.agree.severity import compare_severity
from clinjudge.analysis.agree.statistics import compare, disagreements
from clinjudge.analysis.options import AgreeOptions
from clinjudge.core.errors import ClinjudgeError
from clinjudge.core.messages import log
from clinjudge.core.options import keywords
from clinjudge.core.summary import FORMAT
from clinjudge.measures.catalog import measures_of
from clinjudge.results.run import read_summary, run_files
from clinjudge.stats.bootstrap import FEWEST_ENCOUNTERS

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
    major_findings: dict[str, Any] | None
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
    measures, marks = measures_of(summary), [label for label in labels if label.marked_as]
    labelled, unmatched = match_labels(files, [label for label in labels if not label.marked_as])
    findings, misplaced = major_findings(files, measures, marks, labelled, options.seed)
    unmatched += misplaced
    if len(unmatched) == len(labels):
        raise ClinjudgeError(
            f"{labels[0].place}: neither this label nor any other names an item of {files.folder}. {_WHY_UNMATCHED} "
            "Take item_id, or id, system, measure and item, from the run's verdicts.jsonl."
        )
    if len(misplaced) == len(marks) and all(item.verdict is None for item in labelled):
        raise ClinjudgeError(
            f"{files.folder}: none of the labelled items has a verdict. Finish the run, or name another."
        )

    scored = scored_items(files, [item for item in labelled if not item.targeted])
    comparisons, differing, warnings = [], [], list(_left_out(labelled, unmatched))
    for group in _groups(labelled):
        if not (items := [item for item in group if item.verdict is not None]):
            continue
        measure = measures[items[0].measure]
        runs = {} if items[0].targeted else scored.get(measure.name, {})
        corrected = [found for system, run in runs.items() for found in corrections(measure, system, run, items)]
        comparison = compare(items, len(group) - len(items), corrected, options.seed)
        if measure.grades_harm and items[0].record:
            comparison = comparison.model_copy(update={"severity": compare_severity(items, options.seed)})
        comparisons.append(comparison)
        differing += [] if options.no_text else disagreements(items)
        warnings += _caveats(comparison, items, runs.values())
    warnings = list(dict.fromkeys(warnings))
    for warning in warnings:
        log.warning("%s", warning)
    return JudgeAgreement(
        format=FORMAT,
        judge=summary.judge,
        signature=summary.signature,
        labels=len(labels),
        unmatched=unmatched,
        comparisons=comparisons,
        major_findings=findings and findings.model_copy(update={"missed": []} if options.no_text else {}),
        disagreements=differing,
        warnings=warnings,
    )


def _groups(items: Sequence[Labelled]) -> Iterable[list[Labelled]]:
    """Group by measure, unit and sample. A rubric's graded criteria stand apart, since their statistics differ."""
    groups: dict[tuple[str, bool, bool, bool], list[Labelled]] = {}
    for item in items:
        graded = bool(item.record and (item.record.options or item.record.scale))
        groups.setdefault((item.measure, item.record is None, item.targeted, graded), []).append(item)
    return groups.values()


def _left_out(items: Sequence[Labelled], unmatched: Sequence[str]) -> Iterator[str]:
    if unmatched:
        which = f"{len(unmatched):,}, from {unmatched[0]}"
        yield f"Labels that name nothing in the run are left out ({which}). {_WHY_UNMATCHED}"
    if unjudged := sum(item.verdict is None for item in items):
        yield f"Labelled items that have no verdict are left out ({unjudged:,})."


def _caveats(comparison: Comparison, items: Sequence[Labelled], runs: Iterable[list[ScoredItem]]) -> Iterator[str]:
    measure, sample = comparison.measure, comparison.sample
    if comparison.encounters < FEWEST_ENCOUNTERS:
        yield f"{measure}: the {sample} labels are of under {FEWEST_ENCOUNTERS} encounters, too few to resample."
    if sample == "random" and is_outdated(items):
        yield f"{measure}: labelled items are now worded differently, so no score is corrected. Label a new sample."
    elif any(seems_targeted(run, items) for run in runs):
        yield (
            f"{measure}: the judge fails far more of the labelled items than of the rest, so they may not be a "
            "random sample. If they were picked, set 'sample' to targeted: these figures would then be biased."
        )
