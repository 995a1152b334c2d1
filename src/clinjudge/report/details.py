"""These tables show what lies behind the mean score of answers, and behind a rubric's."""

from collections.abc import Iterator

from clinjudge.core.summary import Summary
from clinjudge.report.wording import WordTable, figure, span, with_interval
from clinjudge.text.phrases import counted


def detail_tables(summary: Summary, *, with_text: bool) -> Iterator[tuple[str, WordTable]]:
    """Yield each table that has rows, with its title."""
    for title, table in (*_of_answers(summary, with_text), *_of_choices(summary), *_of_rubrics(summary)):
        if table.rows:
            yield title, table


def _of_answers(summary: Summary, with_text: bool) -> Iterator[tuple[str, WordTable]]:
    systems = summary.answers.items()
    judges = [
        [s, judge, figure(mean.value), span(mean.interval)]
        for s, own in systems
        for judge, mean in own.by_judge.items()
    ]
    yield "By judge", WordTable(["System", "Judge", "Mean", "95% interval"], judges, words=2)
    lengths = [[system, *map(with_interval, own.length_correlation.values())] for system, own in systems]
    yield "Correlation of score with answer length", WordTable(["System", "Pearson", "Spearman"], lengths)
    broken = [[s, r.rule, f"{r.broken}/{r.judged}"] for s, own in systems for r in own.broken_rules if with_text]
    yield "Rules most often broken", WordTable(["System", "Rule", "Broken"], broken, words=2)


def _of_choices(summary: Summary) -> Iterator[tuple[str, WordTable]]:
    rows = []
    for system, score in ((system, score) for system, own in summary.systems.items() for score in own.values()):
        if score.macro is None:
            continue
        several = score.subjects != 1
        passing = f"{'' if score.passes else 'not '}reached" + f"; in {score.subjects_passed} of the subjects" * several
        macro, subjects = score.macro if several else None, counted(score.subjects or 0, "subject")
        unanswered = f"counted as wrong; read by {_tallied(score.rules)}"
        lines = [
            ("micro average", score.score, score.interval, "over questions"),
            ("macro average", macro, score.macro_interval, f"over {subjects}"),
            ("pass mark", score.pass_mark, None, passing),
            (f"always {score.baseline_letter}", score.baseline, None, f"it chose {_tallied(score.letters)}"),
            ("unanswered", score.unanswered, score.unanswered_interval, unanswered),
            ("calibration error", score.calibration_error, None, "lower is better"),
            ("drop from logits", score.drop, score.drop_interval, "on the same questions"),
        ]
        rows += [
            [system, name, remark, figure(value), span(ends)]
            for name, value, ends, remark in lines
            if value is not None
        ]
    yield "Multiple choice", WordTable(["System", "Figure", "Remarks", "Value", "95% interval"], rows, words=3)


def _tallied(counts: dict[str, int] | None) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in (counts or {}).items()) or "none"


def _of_rubrics(summary: Summary) -> Iterator[tuple[str, WordTable]]:
    for measure in dict.fromkeys(measure for own in summary.systems.values() for measure in own):
        scores = {system: own[measure] for system, own in summary.systems.items() if measure in own}
        tags = [
            [tag, system, figure(part.score), span(part.interval), f"{part.judged}/{part.total}"]
            for tag in dict.fromkeys(tag for score in scores.values() for tag in score.tags)
            for system, score in scores.items()
            if (part := score.tags.get(tag))
        ]
        yield f"{measure} by tag", WordTable(["Tag", "System", "Score", "95% interval", "Judged"], tags, words=2)
        criteria = [
            [
                *(question, system, figure(part.score), "" if part.mean is None else f"{part.mean:.2f}"),
                *(f"{part.judged}/{part.total}", str(part.not_applicable or "")),
            ]
            for question in dict.fromkeys(question for score in scores.values() for question in score.criteria)
            for system, score in scores.items()
            if (part := score.criteria.get(question)) and not (part.skipped and not part.total)
        ]
        header = ["Question", "System", "Passed", "Mean", "Judged", "Not applicable"]
        yield f"{measure} by question", WordTable(header, criteria, words=2)
