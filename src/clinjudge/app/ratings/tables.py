"""The tables of the results page are made here, from the same figures as `agree` gives."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from clinjudge.analysis.agree.command import measure_agreement
from clinjudge.analysis.agree.results import Comparison, JudgeAgreement, RaterAgreement
from clinjudge.analysis.options import AgreeOptions
from clinjudge.app.messages import collected_warnings
from clinjudge.app.ratings.outcomes import Outcomes
from clinjudge.app.ratings.scales import Scale
from clinjudge.app.ratings.study import Study
from clinjudge.report.wording import WordTable, figure, with_interval
from clinjudge.results.files import edition


@dataclass(frozen=True)
class Section:
    title: str
    table: WordTable
    remark: str = ""


def agreement_of(study: Study, labels: list[dict[str, object]]) -> JudgeAgreement | None:
    return _agreement(study.folder, edition(study.folder), json.dumps(labels)) if labels else None


def progress_table(study: Study, outcomes: Outcomes, scale: Scale | None) -> WordTable:
    reviewed = ["Reviewed at random", "Reviewed otherwise", "Changed after seeing the judge"]
    rows = [
        [
            p.rater,
            f"{p.rated:,} of {len(study.outputs):,}",
            *(f"{n:,}" for n in (p.random, p.doubtful, p.changed, p.marks)),
        ]
        for p in outcomes.progress(scale)
    ]
    return WordTable(["Rater", "Rated blind", *reviewed, "Marks"], rows)


def review_sections(study: Study, agreement: JudgeAgreement, blind: JudgeAgreement | None) -> Iterator[Section]:
    """`blind` is by the answers that were given before the judge's were seen."""
    before = {_kind(own): own for own in (blind.comparisons if blind else ())}
    for found in (own for own in agreement.comparisons if (own.unit, own.sample) == ("items", "random")):
        statistic = "kappa" if "kappa" in found.statistics else "icc"
        pairs = {f"The judge and {name}": rater for name, rater in found.raters.items()}
        if len(pairs) > 1:
            pairs["The judge and a rater, on average"] = _pooled(found)
        if (first := before.get(_kind(found))) is None or _pooled(first) != _pooled(found):
            none = RaterAgreement(items=0, statistics={}, agreed=0)
            pairs["Only answers given before seeing the judge's"] = _pooled(first) if first else none
        if found.among_raters:
            pairs["The raters with each other"] = found.among_raters
        rows = [
            [who, f"{own.agreed:,} of {own.items:,}", with_interval(own.statistics[statistic]) if own.items else "none"]
            for who, own in pairs.items()
        ]
        title = study.measures[found.measure].title_for_raters
        yield Section(
            f"Can the judge be trusted? {title}",
            WordTable(["Who", "Agreed on", "Kappa" if statistic == "kappa" else "ICC"], rows),
            "From the random sample alone, with unclear counted as no. The last figure is 1 for full agreement, and 0 "
            "for no more than chance would give. It says little while nearly all answers are the same.",
        )
        corrected = [
            [c.system, _score_title(study, found.measure, c.figure), figure(c.judge), with_interval(c.corrected)]
            for c in found.corrections
        ]
        yield Section("", WordTable(["System", "Score", "By the judge", "As the raters would give it"], corrected, 2))


def rating_sections(study: Study, outcomes: Outcomes, scale: Scale, found: Sequence[Comparison]) -> Iterator[Section]:
    found = [comparison for comparison in found if comparison.unit == "notes"]
    rows = [[r.system, with_interval(r.mean), f"{r.cases:,}", f"{r.ratings:,}"] for r in outcomes.by_system(scale)]
    among = max((c.among_raters for c in found if c.among_raters), key=lambda own: own.items, default=None)
    yield Section(
        "Blind ratings",
        WordTable(["System", "Mean, from {} to {}".format(*scale.span), "Cases", "Ratings"], rows),
        f"Agreement between the raters (ICC, at most 1): {with_interval(among.statistics['icc'])}" if among else "",
    )
    rows = [
        [
            _score_title(study, c.measure),
            f"{c.items:,}",
            *(with_interval(c.statistics[n]) for n in ("pearson", "spearman")),
        ]
        for c in found
        if c.statistics["pearson"].value is not None
    ]
    yield Section(
        "Do the automatic scores follow the ratings?",
        WordTable(["Automatic score", "Rated", "Correlation (Pearson)", "Of ranks (Spearman)"], rows),
        "1 means that they rise and fall together, and 0 that they are unrelated.",
    )


@lru_cache(maxsize=4)
def _agreement(folder: Path, edition: int | None, labels: str) -> JudgeAgreement:
    with collected_warnings():
        return measure_agreement(AgreeOptions(folder, json.loads(labels)))


def _kind(comparison: Comparison) -> tuple[object, ...]:
    return comparison.measure, comparison.unit, comparison.sample, "kappa" in comparison.statistics


def _pooled(comparison: Comparison) -> RaterAgreement:
    raters = comparison.raters.values()
    items, agreed = sum(own.items for own in raters), sum(own.agreed or 0 for own in raters)
    return RaterAgreement(items=items, statistics=comparison.statistics, agreed=agreed)


def _score_title(study: Study, measure: str, figure: str = "score") -> str:
    [share] = (share for share in study.measures[measure].shares if share.figure == figure)
    return f"{share.meaning} ({share.label})"
