"""Give the embedded judge's failed verdicts a severity and a category."""

from collections.abc import Sequence
from dataclasses import replace

from clinjudge.core.questions import Answer, Brief, Verdict
from clinjudge.judge.embedded.calibration import Calibration
from clinjudge.judge.embedded.omissions import spoken_words
from clinjudge.judge.embedded.triage import Triage
from clinjudge.judge.wording import readable


def graded(brief: Brief, answers: Sequence[Answer], triage: Triage, calibration: Calibration) -> list[Answer]:
    """An error's harm is weighed by the chance that the fact is wrong, so a mere doubt is seldom major."""
    asked, found = brief.questions, list(answers)
    failed = {at: own for at, own in enumerate(answers) if isinstance(own, Verdict) and own.value != asked[at].expected}
    rows = [[readable(spoken_words(asked[at].text) or asked[at].text)] for at in failed]
    if brief.task == "veracity":
        evidence = (readable(" ".join(quote.text for quote in own.evidence)) for own in failed.values())
        harms = triage.harms("error", [[*row, said] for row, said in zip(rows, evidence, strict=True)])
        least = calibration.major_error_from
    else:
        harms, least = triage.harms("omission", rows), calibration.major_omission_from
    for (at, verdict), harm in zip(failed.items(), harms, strict=True):
        is_major = harm.major * (1 - (verdict.support or 0)) >= least
        found[at] = replace(verdict, severity="major" if is_major else "minor", category=harm.category)
    return found
