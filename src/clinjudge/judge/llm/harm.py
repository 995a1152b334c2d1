"""Read a severity and a category from a judge's reply."""

import re

from clinjudge.core.questions import Category, Severity

_STEMS: dict[Category, str] = {
    "medication": r"medicat|medicine|drug",
    "allergy": r"allerg",
    "diagnosis": r"diagnos",
    "safety net": r"safety",
    "plan": r"plan|follow",
    "finding": r"finding|exam",
    "history": r"history|symptom",
    "identity": r"identi",
    "other": r"other",
}
# A field opens a line, or follows a sentence or another field. In "pain severity: minor" it is only a word.
FIELD = re.compile(
    r"(?:^[ \t>•-]{0,8}|(?<=[.!?;\d] )|(?<=contradicted )|(?<=unsupported ))"
    r"(severity|category)[ \t]{0,3}[:=–—-]((?:(?!\b(?:fault|evidence|response \w):)[^.\n]){0,120}+)\.?",
    re.I | re.M,
)


def category_in(words: str) -> Category | None:
    """Return the first category that these words name."""
    named = ((re.search(rf"(?<![a-z])(?:{stems})", words, re.I), category) for category, stems in _STEMS.items())
    return min(((found.start(), category) for found, category in named if found), default=(0, None))[1]


def harm_in(block: str) -> tuple[Severity | None, Category | None]:
    """Two severities that differ are none, so that a doubt is never taken for minor."""
    if not (said := " ".join(field[2] for field in FIELD.finditer(block))):
        return None, None
    grades = set(re.findall(r"\b(?:major|minor)\b", said.lower()))
    is_denied = re.search(r"(?i)\bnot m(?:aj|in)or", said)
    severity: Severity | None = "major" if grades == {"major"} else "minor" if grades == {"minor"} else None
    return None if is_denied else severity, category_in(said)
