"""Installed packages offer measures and judges through entry points."""

import os
from collections.abc import Callable
from dataclasses import replace
from importlib.metadata import entry_points
from numbers import Real
from typing import TypeVar, get_args

from clinjudge.core.errors import ClinjudgeError, where_raised
from clinjudge.core.questions import Answer, Fault, Question, Scale, Unjudged, Verdict
from clinjudge.text.phrases import listed
from clinjudge.text.segment import Segment

T = TypeVar("T")
MEASURES, JUDGES = "clinjudge.measures", "clinjudge.judges"


def installed(group: str) -> list[str]:
    """Return the names that are offered. No package's code is run."""
    return sorted(entry_points(group=group).names)


def load_plugin(group: str, name: str, kind: type[T]) -> T:
    """An entry point names an instance, or else a class or function that makes one without arguments."""
    offered = {point.value: point for point in entry_points(group=group, name=name)}
    if len(offered) > 1:
        raise ClinjudgeError(f"'{name}' is offered by {listed(sorted(offered))}. Uninstall all but one.")
    [(home, point)] = offered.items()
    try:
        loaded = point.load()
        made = loaded if isinstance(loaded, kind) else loaded()
    except Exception as error:
        raise ClinjudgeError(f"'{name}' ({home}) cannot be loaded: {failure_of(error)}. Mend its package.") from None
    if not isinstance(made, kind):
        raise ClinjudgeError(f"'{name}' ({home}) is no clinjudge.{kind.__name__}. Make it a subclass of that.")
    if getattr(made, "name", None) != name:
        raise ClinjudgeError(f"'{name}' ({home}) calls itself otherwise. Give it and its entry point the same name.")
    return made


def failure_of(error: Exception) -> str:
    """Say how a user's code failed, or let the traceback through where that is asked for."""
    if isinstance(error, ClinjudgeError) or os.environ.get("CLINJUDGE_DEBUG"):
        raise error
    return f"its code raised {where_raised(error)}"


def if_valid(question: Question, answer: object, shown: Callable[[Segment], bool]) -> Answer:
    """Pass on an answer from a user's code if it is well formed. Nothing else may become a score or evidence."""
    if isinstance(answer, Unjudged):
        return answer
    if not isinstance(answer, Verdict):
        return Unjudged("the code gave neither a Verdict nor an Unjudged")
    if isinstance(offered := question.answers, Scale):
        is_offered = isinstance(answer.value, Real) and offered.low <= float(answer.value) <= offered.high
    else:
        is_offered = answer.value in [option.value for option in offered]
    if not is_offered:
        return Unjudged("the code gave an answer that the question does not offer")
    if not all(isinstance(own, Segment) and shown(own) for own in answer.evidence):
        return Unjudged("the code cited evidence that is no segment of the text")
    support = answer.support
    if not (support is None or (isinstance(support, Real) and 0 <= float(support) <= 1)):
        return Unjudged("the code gave a support that is not between 0 and 1")
    if answer.fault not in (None, *get_args(Fault)):
        return Unjudged("the code named a fault that is neither 'contradicted' nor 'unsupported'")
    return replace(
        answer,
        value=float(answer.value) if isinstance(offered, Scale) else str(answer.value),
        explanation=str(answer.explanation),
        evidence=tuple(answer.evidence),
        support=None if support is None else float(support),
    )
