"""The words that people write for an expected answer and for importance."""

from typing import Literal

from clinjudge.judge.questions import Importance

Expected = Literal["yes", "no"]

_EXPECTED: dict[str, Expected] = {
    **dict.fromkeys(("", "yes", "y", "true", "1"), "yes"),
    **dict.fromkeys(("no", "n", "false", "0"), "no"),
}
_IMPORTANCE: dict[str, Importance] = {
    **dict.fromkeys(("critical", "c"), "critical"),
    **dict.fromkeys(("", "important", "non-critical", "noncritical", "non critical", "nc"), "important"),
    **dict.fromkeys(("optional", "irrelevant"), "optional"),
}


def read_expected(word: object) -> Expected:
    if (expected := _EXPECTED.get(_key(word))) is None:
        raise ValueError("'expected' must be yes or no, or blank for yes")
    return expected


def read_importance(word: object) -> Importance:
    if (importance := _IMPORTANCE.get(_key(word))) is None:
        raise ValueError("'importance' must be critical, important or optional, or blank for important")
    return importance


def _key(word: object) -> str:
    return str(word).strip().rstrip(".").casefold()
